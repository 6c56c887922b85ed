// SPDX-License-Identifier: MIT
//
// What a History keeps. These are plain values at stable addresses. A later frame may add to an earlier one
// (its answer, its outcome), and nothing else changes them. There is one for each frame and message, so they
// are small.
#pragma once

#include "analysis/model/finding.hpp"
#include "analysis/model/message.hpp"

#include <mqlens/bytes.hpp>

namespace mqlens::analysis::traffic {

struct FrameRecord;
struct MessageRecord;

struct TransactionRecord {
    const FrameRecord* declared_in = nullptr;
    const MessageRecord* discharge = nullptr;
    bool rolls_back = false;
};

/// What few messages have.
struct MessageDetails {
    struct Part {
        const FrameRecord* frame = nullptr;
        std::uint32_t size = 0;
    };

    /// Of a message sent in several transfers. The bytes are kept only if all of them were captured.
    std::vector<Part> parts;
    Buffer bytes;
    const MessageRecord* rpc_request = nullptr;
    const MessageRecord* rpc_response = nullptr;
    const FrameRecord* returned_in = nullptr;
    const TransactionRecord* transaction = nullptr;
    /// Of a batch. Each has only its journey, and the frame.
    std::vector<const MessageRecord*> members;
};

/// Where a message stands in its journey.
struct JourneyRecord {
    /// 0 if it has none.
    std::uint32_t number = 0;
    /// 0 for a publish.
    std::uint32_t attempt = 0;
    const MessageRecord* publish = nullptr;
    const MessageRecord* next_attempt = nullptr;
    /// From a publish, this leads through all its deliveries.
    const MessageRecord* next_delivery = nullptr;
    MessageRecord* last_delivery = nullptr;
};

struct MessageRecord : MessageTraits {
    /// As in JourneyStep. Here it fits in the bytes that the traits leave over.
    bool is_timed = false;
    /// The frame that completes it, or the latest so far.
    FrameRecord* sent = nullptr;
    const FrameRecord* settled_by = nullptr;
    /// The next of the messages that the same frame settled.
    const MessageRecord* next_settled = nullptr;
    MessageDetails* details = nullptr;
    JourneyRecord journey = {};
};

/// A finding on a frame, the latest first.
struct Mark {
    const Finding* finding = nullptr;
    const Mark* next = nullptr;
    Finding::Standing standing{};
};

struct FrameRecord : FrameRef {
    enum class Role : std::uint8_t {
        other,
        request,    ///< `partner` is its answer.
        response,   ///< `partner` is its request, as it also is for a message that answers one.
        part,       ///< It carries some of `message`.
        message,    ///< It completes `message`.
        settlement, ///< `message` is the first that it settles.
        bounce,     ///< It hands `message` back.
    };

    // These fit in the byte that a FrameRef leaves over.
    Role role : 3 = Role::other;
    bool has_findings : 1 = false;
    bool knows_credit : 1 = false;
    bool knows_window : 1 = false;
    std::uint32_t credit = 0;
    std::uint32_t window = 0;
    Link* link = nullptr;
    const MessageRecord* message = nullptr;
    const FrameRecord* partner = nullptr;

    /// What the sender may still send after this frame, where that is known.
    [[nodiscard]] std::optional<std::uint32_t> credit_left() const {
        return knows_credit ? std::optional(credit) : std::nullopt;
    }
    [[nodiscard]] std::optional<std::uint32_t> window_left() const {
        return knows_window ? std::optional(window) : std::nullopt;
    }
    /// The message that this frame carries all or part of.
    [[nodiscard]] const MessageRecord* carried() const {
        return role == Role::part || role == Role::message ? message : nullptr;
    }
    /// The message that it completes.
    [[nodiscard]] const MessageRecord* completed() const { return role == Role::message ? message : nullptr; }
    /// The first of the messages that it settles.
    [[nodiscard]] const MessageRecord* settled() const {
        return role == Role::settlement ? message : nullptr;
    }
};

/// Of a message that has been settled. A receiver may settle one before its last transfer.
inline Time settle_time(const MessageRecord& message) {
    return std::max(message.settled_by->time - message.sent->time, Time{});
}

} // namespace mqlens::analysis::traffic
