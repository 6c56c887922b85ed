// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "plugin/transport/call.hpp"

namespace mqlens::plugin {

/// What a buffer shows of one protocol, on a connection that nobody has claimed.
struct Scent {
    enum class Of : std::uint8_t { nothing, part_of_greeting, greeting, frames, websocket_frames };
    Of of = Of::nothing;
    std::optional<Side> sender = {};
    bool follows_other_bytes = false;
};

/// On a port that is not the protocol's own, `is_expected` is false, and more evidence is needed.
Scent sniff(const Dissector& dissector, const Call& call, bool is_expected);

} // namespace mqlens::plugin
