// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/rpc.hpp"
#include "core/problem.hpp"

#include <mqlens/firemq/header.hpp>

#include <deque>
#include <unordered_set>

namespace mqlens::analysis {

struct Settings {
    Time stall = std::chrono::seconds(10);
    std::uint32_t max_frame_size = 256U << 20U;
    std::uint32_t max_message_size = 256U << 20U;
    Limits limits = {};
};

/// Owns all that is learnt from one capture. Nothing in it moves or goes away before the ledger does.
class Ledger {
public:
    /// One copy of each address and content type, however many messages name it.
    const std::string* intern(std::string_view text) {
        const auto found = texts_.find(text);
        return &*(found != texts_.end() ? found : texts_.emplace(text).first);
    }

    DeliveryDetails& details_of(Delivery& delivery) {
        if (delivery.details == nullptr) {
            delivery.details = &details.emplace_back();
        }
        return *delivery.details;
    }

    std::deque<Facts> frames;
    std::deque<Link> links;
    std::deque<Delivery> deliveries;
    std::deque<DeliveryDetails> details;
    std::deque<Transaction> transactions;
    std::deque<Finding> findings;
    std::deque<Mark> marks;
    RpcIndex rpc;
    /// Working memory for the frame in hand.
    firemq::Header header;

private:
    struct TextHash : std::hash<std::string_view> {
        using is_transparent = void; // NOLINT(readability-identifier-naming): the standard's name.
    };

    std::unordered_set<std::string, TextHash, std::equal_to<>> texts_;
};

} // namespace mqlens::analysis
