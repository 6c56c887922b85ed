// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace mqlens::analysis {

using Time = std::chrono::nanoseconds;

enum class Protocol : std::uint8_t { amqp, firemq };
enum class Severity : std::uint8_t { error, warning, note };

enum class Kind : std::uint8_t {
    auth_failed,
    peer_error,
    link_refused,
    header_mismatch,
    malformed,
    bad_field,
    frame_too_large,
    message_too_large,
    credit_exceeded,
    window_exceeded,
    bad_handle,
    bad_channel,
    bad_sequence,
    unexpected_frame,
    request_failed,
    unknown_delivery,
    unknown_op,
    rejected,
    unroutable,
    unsettled,
    unanswered,
    credit_stall,
    window_stall,
    publish_paused,
    idle_timeout,
    lock_expired,
    token_expired,
    over_limit,
    peer_closed,
    dead_lettered,
    pending,
    gap,
    truncated,
};

struct KindInfo {
    enum class In : std::uint8_t { both, amqp, firemq };

    Kind kind;
    std::string_view name;
    Severity severity;
    std::string_view summary;
    In in = In::both;

    [[nodiscard]] constexpr bool applies_to(Protocol protocol) const {
        return in == In::both || (in == In::amqp) == (protocol == Protocol::amqp);
    }
};

inline constexpr auto kinds = [] {
    using enum Kind;
    using enum Severity;
    using enum KindInfo::In;
    return std::to_array<KindInfo>({
        {auth_failed, "auth_failed", error, "The login was refused"},
        {peer_error, "peer_error", error, "A peer ended something with an error"},
        {link_refused, "link_refused", error, "An attach was refused", amqp},
        {header_mismatch, "header_mismatch", error, "The peers speak different protocols"},
        {malformed, "malformed", error, "The bytes do not decode"},
        {bad_field, "bad_field", error, "A field is missing or has the wrong type"},
        {frame_too_large, "frame_too_large", error, "A frame is over the announced maximum"},
        {message_too_large, "message_too_large", error, "A message is over the announced maximum"},
        {credit_exceeded, "credit_exceeded", error, "A message was sent without credit"},
        {window_exceeded, "window_exceeded", error, "A transfer is outside the session window", amqp},
        {bad_handle, "bad_handle", error, "A handle is not attached, in use or too high", amqp},
        {bad_channel, "bad_channel", error, "A channel is not begun, in use or too high", amqp},
        {bad_sequence, "bad_sequence", error, "A number is out of sequence"},
        {unexpected_frame, "unexpected_frame", error, "A frame is not allowed here"},
        {request_failed, "request_failed", warning, "A request failed"},
        {unknown_delivery, "unknown_delivery", warning, "A tag that is not open was settled", firemq},
        {unknown_op, "unknown_op", warning, "An op is not in version 1", firemq},
        {rejected, "rejected", warning, "A message was rejected"},
        {unroutable, "unroutable", warning, "A message reached no queue"},
        {unsettled, "unsettled", warning, "A message was never settled"},
        {unanswered, "unanswered", warning, "A request got no answer in time"},
        {credit_stall, "credit_stall", warning, "A link stayed without credit"},
        {window_stall, "window_stall", warning, "A session window stayed shut", amqp},
        {publish_paused, "publish_paused", warning, "The broker paused publishers", firemq},
        {idle_timeout, "idle_timeout", warning, "A peer stayed silent past the timeout"},
        {lock_expired, "lock_expired", warning, "A message was settled after its lock ran out", amqp},
        {token_expired, "token_expired", warning, "A token had already expired", amqp},
        {over_limit, "over_limit", warning, "Input is past one of the plugin's limits"},
        {peer_closed, "peer_closed", note, "A peer ended something routinely"},
        {dead_lettered, "dead_lettered", note, "A message was dead-lettered"},
        {pending, "pending", note, "The capture ends while something waits"},
        {gap, "gap", note, "Bytes are missing from the capture"},
        {truncated, "truncated", note, "The snap length cut a frame"},
    });
}();

constexpr const KindInfo& info(Kind kind) {
    return kinds[static_cast<std::size_t>(kind)];
}

static_assert([] {
    std::size_t row = 0;
    while (row < kinds.size() && static_cast<std::size_t>(kinds[row].kind) == row) {
        ++row;
    }
    return row == kinds.size();
}());

struct Link;

/// Its strings hold text from the wire as it came: whoever shows them escapes them.
struct Finding {
    /// The bytes at fault, counted from the start of the frame, or of the message that the frame completes.
    struct Place {
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
        bool in_message = false;
    };

    Kind kind{};
    std::string text = {};
    const Link* link = nullptr;
    std::string condition = {};
    /// Where that says more than the link's own.
    const std::string* address = nullptr;
    std::uint64_t count = 1;
    Time duration = {};
    Place place = {};

    [[nodiscard]] std::string_view sentence() const { return text.empty() ? info(kind).summary : text; }
};

} // namespace mqlens::analysis
