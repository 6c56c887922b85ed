// SPDX-License-Identifier: MIT
//
// Settings that hold a link's rate down, or that do nothing.
#pragma once

#include "analysis/diagnosis/catalogue/rows/columns.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto pace_kinds = std::to_array<KindInfo>({
    {.kind = Kind::slow_link,
     .name = "slow_link",
     .severity = Severity::note,
     .rank = Rank::pattern,
     .summary = "A setting limits the rate of messages",
     .roles = {Role::pattern},
     .evidence = Evidence::packets,
     .meaning = "For over 2 s, messages mostly wait for one of these: round trips of 10 ms or more, outcomes "
                "that are sent on a timer, or delayed ACKs under Nagle's algorithm. The finding gives the "
                "rate that this allows. It is the cause of a `backlog` behind it."},
    {.kind = Kind::polling,
     .name = "polling",
     .severity = Severity::note,
     .rank = Rank::pattern,
     .summary = "A client keeps asking an empty queue for messages",
     .roles = {Role::pattern},
     .log_must_show = {Omission::times},
     .meaning = "100 or more gets or drains bring no message, at 10 a second or more. They are at least four "
                "in five of all."},
    {.kind = Kind::ignored_setting,
     .name = "ignored_setting",
     .severity = Severity::note,
     .rank = Rank::pattern,
     .summary = "A setting has no effect",
     .roles = {Role::context},
     .protocols = amqp091_only,
     .meaning = "A consumer has set a prefetch but does not acknowledge, and has got more messages than its "
                "prefetch."},
});

inline constexpr auto pace_variants = std::to_array<Variant>({
    {.id = FindingId::slow_link_round_trip,
     .wording = "{Party} {is_publisher|gets messages from|publishes to} {place} {is_one|{most} at a time|one "
                "at a time}. With a round trip of {round_trip}, that limits the rate to {rate}. The "
                "{is_publisher|handler|broker} takes at most {receiver_time} for each message.",
     .advice = "{is_publisher|Raise its prefetch{uses_prefetch| (credit)|} above {most}, so that more "
               "messages are on their way at once|Publish more messages before waiting for their confirms}."},
    {.id = FindingId::slow_link_gets,
     .wording = "{Party} asks for each message from {place} separately. With a round trip of {round_trip}, "
                "that limits the rate to {rate}.",
     .advice = "Use a consumer with a prefetch."},
    {.id = FindingId::slow_link_timer,
     .wording = "{Party} gets messages from {place} {is_one|{most} at a time|one at a time}. It holds each "
                "outcome back for about {delay}, to send it in a batch. That limits the rate to {rate}.",
     .advice = "Turn the batching of outcomes off, or shorten its interval."},
    {.id = FindingId::slow_link_nagle,
     .wording = "Each message of client{name} on {place} waits about {delay} for a delayed TCP ACK, as "
                "happens under Nagle's algorithm. That limits the rate to {rate}.",
     .advice = "Set TCP_NODELAY (no_delay) on the socket."},

    {.id = FindingId::polling_empty,
     .wording = "{Party} asked {place} for a message {count} times and got none. It asked at a rate of "
                "{rate}.{messages|| Its other attempts brought {messages:message}.}",
     .advice =
         "Use a consumer, so that the broker sends each message when it arrives. Or pause between attempts."},

    {.id = FindingId::ignored_setting_prefetch_without_acks,
     .wording = "{Party} set a prefetch of {prefetch} for {place}, but consumes with no-ack (auto-ack). No "
                "prefetch applies then. The broker sends it every message that is ready, and other consumers "
                "get none of those.",
     .advice = "Consume with acknowledgements if several workers are to share the queue."},
});

} // namespace mqlens::analysis::diagnosis::rows
