// SPDX-License-Identifier: MIT
//
// A path, a peer or a flow control that holds a sender back.
#pragma once

#include "analysis/diagnosis/catalogue/rows/columns.hpp"
#include "analysis/diagnosis/catalogue/rows/product_advice.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto stall_kinds = std::to_array<KindInfo>({
    {.kind = Kind::unreachable,
     .name = "unreachable",
     .severity = Severity::warning,
     .rank = Rank::stall,
     .summary = "Packets stopped getting through",
     .blocks = {Resource::socket},
     .meaning =
         "One side retransmitted, or sent TCP keepalives, and for the stall time nothing was acknowledged.",
     .usual_causes = "A dropped route or NAT entry; a dead host; a path that drops large packets",
     .what_to_do = "Look at the network path, and send heartbeats."},
    {.kind = Kind::not_reading,
     .name = "not_reading",
     .severity = Severity::warning,
     .rank = Rank::stall,
     .summary = "One side stopped reading its socket",
     .blocks = {Resource::socket},
     .meaning = "One side kept its TCP window closed for the stall time.",
     .usual_causes = "A blocked event loop; a slow consumer with no prefetch; a broker with an alarm",
     .what_to_do = "Look at the process of that side."},
    {.kind = Kind::idle_timeout,
     .name = "idle_timeout",
     .severity = Severity::warning,
     .rank = Rank::stall,
     .summary = "One side stayed silent for too long",
     .roles = {Role::missed_deadline},
     .blocks = {Resource::peer},
     .waits_for = {Resource::socket},
     .log_must_show = {Omission::heartbeats},
     .meaning = "One side was silent for over 1.5 times the other's `idle-time-out`. In 0-9-1 and FireMQ, it "
                "was silent for two heartbeat timeouts. Also raised when the other side ends the connection "
                "just as its timeout runs out.",
     .usual_causes = "A blocked event loop; a dropped route",
     .what_to_do = "See why the silent side sends no heartbeats."},
    {.kind = Kind::credit_stall,
     .name = "credit_stall",
     .severity = Severity::warning,
     .rank = Rank::stall,
     .summary = "The receiver allowed no more messages",
     .roles = {Role::wait},
     .blocks = {Resource::credit, Resource::queue},
     .waits_for = {Resource::socket, Resource::peer, Resource::session_window},
     .log_must_show = {Omission::credit},
     .meaning = "A link had no credit for the stall time. In 0-9-1, a consumer's prefetch window stayed full "
                "that long. It is not raised after a consumer's drain, on a link that is not meant to carry "
                "messages, or for one long job with nothing waiting behind it.",
     .usual_causes = "A consumer whose handler blocks, or that never grants new credit; a full queue; a "
                     "router with no consumer",
     .what_to_do = "Look at the receiver: the consumer's handler, or the broker's queue."},
    {.kind = Kind::window_stall,
     .name = "window_stall",
     .severity = Severity::warning,
     .rank = Rank::stall,
     .summary = "A session window stayed closed",
     .blocks = {Resource::session_window, Resource::queue},
     .waits_for = {Resource::socket, Resource::peer},
     .protocols = amqp_only,
     .log_must_show = {Omission::credit},
     .meaning = "A session window stayed closed for the stall time while a link was sending.",
     .usual_causes = "A memory or disk alarm on RabbitMQ; a receiver that stopped reading the session",
     .what_to_do = "Clear the alarm, or raise the session's window. More link credit will not help."},
    {.kind = Kind::publish_paused,
     .name = "publish_paused",
     .severity = Severity::warning,
     .rank = Rank::stall,
     .summary = "The broker paused publishers",
     .blocks = {Resource::session_window},
     .protocols = amqp091_and_firemq,
     .meaning = "The broker paused publishers with `connection.blocked` or a `flow`.",
     .usual_causes = "A memory or disk alarm",
     .what_to_do = "Look at the broker's memory and disk."},
});

inline constexpr std::string_view consumer_stopped = "A consumer stopped taking messages";

inline constexpr auto stall_variants = std::to_array<Variant>({
    {.id = FindingId::unreachable_lost_publishes,
     .wording = "At least {messages:message} to {address} never arrived. The client does not use confirms, "
                "so it cannot know that."},
    {.id = FindingId::unreachable_no_acknowledgement,
     .wording = "{Party} kept sending {is_keepalive|the same bytes|TCP keepalives} to {peer}, and for "
                "{duration} TCP acknowledged none of them. {is_peer_alive|Nothing came back|{is_large|Other "
                "packets did come back|Smaller packets still got through}}.",
     .advice = "{is_peer_alive|Look for a dead host, a lost route, or a firewall or NAT that forgot the "
               "connection|{is_large|Look for a network path that is broken in one direction|Look for a "
               "network path that drops large packets. Lower the MTU, or clamp the MSS}}."},

    {.id = FindingId::not_reading_broker,
     .wording = "{Party} stopped reading its socket. Its TCP window stayed closed for {duration}.",
     .advice_by_product = broker_not_reading},
    {.id = FindingId::not_reading_client,
     .wording = "{Party} stopped reading its socket. Its TCP window stayed closed for {duration}.",
     .advice = "Look for a process that is stopped, or whose I/O thread is blocked."},
    {.id = FindingId::not_reading_no_prefetch,
     .wording = "It began to consume from {queue} in {consumed_in}{is_unacknowledged|, and has set no "
                "prefetch| without acknowledgements, so no prefetch applies}. The broker therefore sends it "
                "the whole queue at once.",
     .advice = "{is_unacknowledged|Set|Consume with acknowledgements, and set} a prefetch with basic.qos "
               "before the client starts to consume."},

    {.id = FindingId::idle_timeout_just_missed,
     .wording =
         "{Party} was silent for {duration} after {last_frame}. In {announced_in}, {peer} had asked it to "
         "send something every {interval}. As soon as that time ran out, {peer} ended the connection.",
     .advice = "Have {party} send heartbeats more often, or have {peer} ask for them at half of its real "
               "timeout. As it is, a heartbeat that is a little late ends the connection."},
    {.id = FindingId::idle_timeout_silent,
     .wording = "{Party} was silent for {duration} after {last_frame}. It had been asked in {announced_in} "
                "to send something every {interval}.",
     .advice = "Look for a blocked event loop, a frozen process or a dropped route."},

    {.id = FindingId::credit_stall_consumer_busy,
     .wording = "Consumer{name} on {place} granted no credit for {duration} after {since} in {began}. It "
                "still held {held:message} that it had not {uses_acks|settled|acknowledged}.",
     .advice = "Look for a handler that is stuck or slow.",
     .summary = consumer_stopped},
    {.id = FindingId::credit_stall_consumer_idle,
     .wording = "Consumer{name} on {place} granted no credit for {duration} after {since} in "
                "{began}.{has_settled_any|| It had {uses_acks|settled|acknowledged} the messages that it "
                "received.} Without credit, the broker may not send it more.",
     .advice = "See how the consumer grants new credit, or whether it has stopped asking for messages.",
     .summary = consumer_stopped},
    {.id = FindingId::credit_stall_consumer_never_granted,
     .wording = "Consumer{name} on {place} granted no credit for {duration} after {since} in {began}. "
                "Without credit, the broker may not send it anything.{has_available|| The broker said that "
                "it has messages.}",
     .advice = "See whether its prefetch is 0, or whether it never started to receive.",
     .summary = "A consumer never asked for messages"},
    {.id = FindingId::credit_stall_in_state,
     .wording =
         "Consumer{name} on {place} has acknowledged nothing for at least {silence}. The broker's state says "
         "that its prefetch window of {prefetch} is full, and that the queue has {ready:message} ready.",
     .advice = "Look for a handler that is stuck or slow, or that does not acknowledge.",
     .summary = consumer_stopped},
    {.id = FindingId::credit_stall_prefetch_full,
     .wording =
         "Consumer{name} on {place} kept its prefetch window full for {duration}, starting in {began}. The "
         "limit on unacknowledged messages was reached, so the broker could send it nothing.",
     .advice = "Look for a handler that is stuck or slow, or that does not acknowledge.",
     .summary = consumer_stopped},
    {.id = FindingId::credit_stall_publisher,
     .wording = "{Party} granted the publisher to {place} no credit for {duration} after {since} in {began}. "
                "Without credit, the publisher may not send.",
     .advice_by_product = no_credit_to_publish,
     .summary = "A publisher was not allowed to send"},

    {.id = FindingId::window_stall_broker,
     .wording = "{Party} kept its session window closed for {duration}, starting in {began}. In that time "
                "{peer} could send no message on the session.",
     .advice_by_product = window_shut_to_publish},
    {.id = FindingId::window_stall_client,
     .wording = "{Party} kept its session window closed for {duration}, starting in {began}. In that time "
                "{peer} could send no message on the session.",
     .advice = "Raise the session's incoming-window. More link credit will not help."},
    {.id = FindingId::window_stall_unsettled,
     .wording = "{Party} kept its session window closed for {duration}, starting in {began}. It held "
                "{held:message} that it had not settled.",
     .advice = "Settle each message. Some libraries open the window only as messages are settled. More link "
               "credit will not help."},
    {.id = FindingId::window_stall_held_delivery,
     .wording = "The consumer has held a message from {address} for {held}, since {sent}.",
     .advice = "Settle that message, or give the consumer of {address} a session of its own. In some "
               "libraries, one old unsettled message blocks all the links of its session."},

    {.id = FindingId::publish_paused_in_state,
     .wording =
         "The broker's state shows a memory or disk alarm. It says that the connection of {client} "
         "{is_blocked|will be blocked when it publishes|is blocked, so the broker reads nothing from it}.",
     .advice = "Run rabbitmq-diagnostics alarms, and free memory or disk space."},
    {.id = FindingId::publish_paused_start_unseen,
     .wording =
         "{Party} had paused all publishing until this frame. The start of the pause is not in the capture.",
     .advice = "Look for a memory or disk alarm on the broker."},
    {.id = FindingId::publish_paused_still,
     .wording = "{Party} paused all publishing{reason|| ({reason})}.",
     .advice = "Look for a memory or disk alarm on the broker."},
    {.id = FindingId::publish_paused_until,
     .wording = "{Party} paused all publishing{reason|| ({reason})} for {duration}, until {resumed_in}.",
     .advice = "Look for a memory or disk alarm on the broker."},
});

} // namespace mqlens::analysis::diagnosis::rows
