// SPDX-License-Identifier: GPL-2.0-or-later
#include "plugin/transport/sniff.hpp"

#include "core/hunt.hpp"

namespace mqlens::plugin {
namespace {

using Of = Scent::Of;

// "AMQP" and "FMQ1".
constexpr std::size_t name_size = 4;

// Where frames start in the buffer, if they can be told from chance and from frames that merely lie inside
// some other protocol.
std::optional<std::size_t> find_frames(const Syntax& syntax, Bytes bytes, std::uint32_t max_frame_size,
                                       bool is_expected) {
    const Trail trail = hunt(syntax, bytes, max_frame_size);
    const Bytes found = bytes.subspan(trail.offset);
    if (found.empty() || syntax.recognise(found) != Match::yes) {
        return std::nullopt;
    }
    const bool is_only_a_heartbeat = found.size() <= syntax.head_size();
    const bool is_convincing =
        is_expected || (!is_only_a_heartbeat && (trail.offset == 0 || trail.frames >= 2));
    return is_convincing ? std::optional(trail.offset) : std::nullopt;
}

} // namespace

Scent sniff(const Dissector& dissector, const Call& call, bool is_expected) {
    const Bytes bytes = call.bytes;
    if (call.carrier == Carrier::websocket && dissector.frames_are_messages()) {
        const bool is_ours =
            is_expected || dissector.websocket_syntax(false).carries(bytes, bytes.size()) == Match::yes;
        return {is_ours ? Of::greeting : Of::nothing};
    }
    const Syntax& syntax = dissector.syntax();
    const Match opens = syntax.opens(bytes);
    // Other versions of AMQP open with the same name.
    if (opens == Match::yes) {
        return syntax.recognise(bytes) == Match::yes ? Scent{Of::greeting, dissector.sender_of(bytes)}
                                                     : Scent{};
    }
    if (opens == Match::maybe && bytes[0] != 0 && (is_expected || bytes.size() >= name_size)) {
        return {Of::part_of_greeting};
    }
    const std::uint32_t max_frame_size = dissector.settings.max_frame_size;
    if (call.carrier == Carrier::tcp) {
        if (const auto at = find_frames(dissector.websocket_syntax(false), bytes, max_frame_size, true)) {
            const bool is_masked = (bytes[*at + 1] & 0x80U) != 0;
            return {Of::websocket_frames, is_masked ? Side::client : Side::server};
        }
    }
    if (const auto at = find_frames(syntax, bytes, max_frame_size, is_expected)) {
        return {Of::frames, dissector.sender_of(bytes.subspan(*at)), *at > 0};
    }
    return {};
}

} // namespace mqlens::plugin
