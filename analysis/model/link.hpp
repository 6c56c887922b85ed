// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/model/unsettled.hpp"

namespace mqlens::analysis::inline model {

/// Rises each time frames may have been missed. What was learnt in an earlier epoch blames nobody.
using Epoch = std::uint32_t;

enum class LinkKind : std::uint8_t {
    plain,
    presettled,
    anonymous,
    browse,
    temporary,
    coordinator,
    management
};

/// Empty for a plain one.
constexpr std::string_view link_kind_name(LinkKind kind) {
    constexpr auto names = std::to_array<std::string_view>(
        {"", "presettled", "anonymous", "browse", "temporary", "coordinator", "management"});
    return names[static_cast<std::size_t>(kind)];
}

/// What the messages of a link wait for.
enum class Limit : std::uint8_t { sender, credit, window, handler, broker, round_trip, timer, tcp };

inline constexpr auto limit_names = std::to_array<std::string_view>(
    {"sender", "credit", "window", "handler", "broker", "round_trip", "timer", "tcp"});

constexpr std::string_view limit_name(Limit limit) {
    return limit_names[static_cast<std::size_t>(limit)];
}

/// An AMQP link; a FireMQ subscription, queue read by `get`, or exchange published to.
struct Link {
    /// Unique in the capture.
    std::uint32_t index = 0;
    ConnectionId connection = 0;
    /// The frame that opened its session or channel, where that is known.
    FrameId channel = no_frame;
    /// The packet of its first frame in the capture.
    std::uint32_t opened_in = 0;
    /// Gets and drains that brought no message.
    std::uint32_t empty_polls = 0;
    std::optional<Side> sender = {};
    /// What it has waited for most. Empty unless it has been busy.
    std::optional<Limit> limited_by = {};
    std::optional<std::string> name = {};
    HeldText address = {};
    /// The terminus on the client's side. A request may name it as its reply-to.
    HeldText client_address = {};
    /// Where its latest message was sent to, if the capture lacks the frame that opened it.
    HeldText seen_address = {};
    /// Its filters with their values, which are free text; and the same without the values.
    HeldText filter = {};
    HeldText filter_names = {};
    LinkKind kind = LinkKind::plain;
    /// It carries tokens, so its bodies stay out of exports.
    bool carries_secrets = false;

    bool has_ended = false;
    /// It subscribes to a topic, so others on its address get the same messages.
    bool gets_copies = false;
    /// Its sender has said that it has messages to send.
    bool has_available = false;
    /// Both ends have agreed that the sender settles first, once it has the outcome.
    bool settles_second = false;
    /// Its messages can be settled by their lock tokens, even after it has ended.
    bool has_locks = false;
    /// It was opened before the capture, and nothing has shown yet that its messages get outcomes.
    bool may_be_presettled = false;
    /// It was opened before the capture, and the broker's state has given its queue and its settings.
    bool is_known_from_state = false;
    /// That state also says that its channel has never acknowledged a message.
    bool has_never_settled = false;
    /// Its client asks for each message.
    bool is_polled = false;
    /// It has had a message that its consumer is meant to hold until a later time.
    bool holds_on_purpose = false;
    /// Its consumer takes any number of messages at once.
    bool has_no_prefetch = false;
    /// Its receiver marks outcomes as not urgent, and so may send them on a timer.
    bool delays_outcomes = false;
    /// Whether its attach asked the broker to keep its terminus. Empty in other protocols.
    std::optional<bool> is_durable = {};
    /// How many messages it has had, counted only until its pace is measured.
    std::uint8_t first_messages = 0;
    /// For the OutcomeWatch.
    bool is_watched = false;
    bool is_overdue = false;
    /// How many of its messages were settled, counted no further than 255.
    std::uint8_t settlements = 0;
    /// The side that was done with it first, that side's frame, and the messages that came after.
    std::optional<Side> stopped_by = {};
    FrameId stopped_in = no_frame;
    std::uint32_t sent_since_stop = 0;
    /// When one side was first done with it, or cancelled it. It ends later, or never.
    std::optional<Time> left_at = {};
    Time ended_at = {};
    /// Of the messages that were settled: the one sent last, the longest wait, and the latest settlement.
    FrameId latest_settled = 0;
    Time longest_settle = {};
    Time latest_settlement_at = {};
    /// The packet in which its sender promised to send only settled messages, or 0.
    std::uint32_t presettled_in = 0;
    /// In which `unsettled` holds.
    Epoch epoch = 0;
    Unsettled unsettled = {};
    mutable std::uint32_t holders = 1;

    [[nodiscard]] bool is_management() const { return kind == LinkKind::management; }
    /// Its messages are the application's own, and no requests to the broker.
    [[nodiscard]] bool carries_work() const { return !is_management() && kind != LinkKind::coordinator; }
};

} // namespace mqlens::analysis::inline model
