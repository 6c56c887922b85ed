// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/model/frame.hpp"

#include <optional>
#include <string_view>

namespace mqlens::analysis::inline model {

/// The words that the users of a protocol know. The defaults are those of AMQP 1.0, which the code uses.
struct Terms {
    /// The word for a link on which this side sends.
    [[nodiscard]] std::string_view link_from(std::optional<Side> sender) const {
        return sender == Side::client ? publishing_link : link;
    }

    std::string_view channel = "session";
    /// One that consumes.
    std::string_view link = "link";
    std::string_view publishing_link = "link";
    /// Messages are acknowledged or confirmed, and not settled with an outcome.
    bool uses_acks = false;
    /// A consumer has room again when it acknowledges, and grants no credit.
    bool uses_prefetch = false;
};

} // namespace mqlens::analysis::inline model
