// SPDX-License-Identifier: MIT
//
// What no single frame shows. The checks raise these.
#pragma once

#include "analysis/diagnosis/catalogue/rows/columns.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto pattern_kinds = std::to_array<KindInfo>({
    {.kind = Kind::redelivery_loop,
     .name = "redelivery_loop",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "A message keeps coming back",
     .roles = {Role::pattern},
     .log_must_show = {Omission::outcomes},
     .meaning = "One message is delivered 5 times from a queue and never accepted. The count in its own "
                "headers is used too. The finding names the message that fails, not those behind it. Also "
                "raised for a message that its consumers publish to the same address 10 times.",
     .not_raised_for =
         "Retries that end well; fan-out; a stream read again; a message that was only prefetched",
     .what_to_do = "Fix the handler, and set a delivery limit."},
    {.kind = Kind::undelivered,
     .name = "undelivered",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "Published messages are never delivered",
     .roles = {Role::pattern},
     .evidence = Evidence::packets,
     .meaning =
         "The broker accepts messages that are never delivered, and the capture shows why. The queue has had "
         "no consumer for the stall time. Or it is deleted, unbound, or past its length or time to live. Or "
         "its consumer waits in another virtual host. Or the routing key has changed, or is nearly that of a "
         "binding. Or the broker dropped a message as a duplicate, because its id had been used before.",
     .not_raised_for = "A publisher alone in a capture; a queue that only delays messages; a subscriber's "
                       "temporary queue that is deleted when it leaves",
     .what_to_do = "Check the routing key, the bindings, and that the queue has a consumer."},
    {.kind = Kind::backlog,
     .name = "backlog",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "A queue is growing",
     .roles = {Role::pattern},
     .waits_for = {Resource::queue},
     .meaning = "Messages wait longer than the stall time, and at the end the rate of publishes is 10% above "
                "that of deliveries. Or the broker's count of a queue's messages keeps rising for that long. "
                "Or messages collect like that inside a consumer with a large prefetch.",
     .not_raised_for = "A burst that drains; messages that an unseen consumer may have had",
     .what_to_do = "Add consumers, or speed them up."},
    {.kind = Kind::uneven_dispatch,
     .name = "uneven_dispatch",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "One consumer holds the work while another is idle",
     .roles = {Role::pattern},
     .meaning = "A consumer holds two or more messages for the stall time. Another has room for messages, "
                "and is idle for three quarters of that time.",
     .not_raised_for = "A standby consumer that the broker passes over; a consumer that works on several "
                       "messages at once; topics, streams, groups and different filters",
     .what_to_do = "Lower the prefetch."},
    {.kind = Kind::duplicate,
     .name = "duplicate",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "A message was published twice",
     .roles = {Role::pattern},
     .log_must_show = {Omission::outcomes},
     .meaning = "The same id and body are published twice to one address of one broker, and the first was "
                "not refused.",
     .not_raised_for =
         "A publisher whose id never changes, or that keeps repeating itself; two publishers that number "
         "their messages alike; a second run of a tool, from its first message on; a forwarder",
     .what_to_do = "Drop repeats by their id."},
    {.kind = Kind::expired,
     .name = "expired",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "Messages expired",
     .roles = {Role::pattern},
     .waits_for = {Resource::queue},
     .log_must_show = {Omission::time_zone},
     .meaning = "Messages are dead-lettered as expired, or delivered over 100 ms past their expiry or time "
                "to live. Or a delay queue lets one out late.",
     .not_raised_for =
         "Scheduled messages; streams; a delay queue that is on time; reading a dead-letter queue late",
     .what_to_do = "Look for a missing or slow consumer."},
    {.kind = Kind::churn,
     .name = "churn",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "Connections, channels, publishers or consumers are opened and closed again and again",
     .roles = {Role::pattern},
     .meaning = "A host opens 20 connections, or a connection opens 20 sessions, channels or links, for one "
                "purpose. Each is closed after at most two messages, or each fails in the same way.",
     .not_raised_for = "A pool that closes together; health checks; temporary queues; Service Bus sessions",
     .what_to_do = "Keep one open. After a failure, wait before the next attempt."},
    {.kind = Kind::leak,
     .name = "leak",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "Connections, channels, publishers or consumers are opened and left idle",
     .roles = {Role::pattern},
     .log_must_show = {Omission::times},
     .meaning = "10 connections, sessions, channels or links are opened for one purpose while the earlier "
                "ones are idle.",
     .not_raised_for = "A pool that is opened quickly and then used; a pool that is used again and does not "
                       "grow; links to many different addresses",
     .what_to_do = "Close them, or use only one."},
    {.kind = Kind::throttled,
     .name = "throttled",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "A publisher mostly waits for credit",
     .roles = {Role::pattern},
     .protocols = amqp_only,
     .log_must_show = {Omission::times, Omission::credit},
     .meaning = "A publisher spends most of the stall time without credit, in 5 or more short waits.",
     .not_raised_for = "A publisher that does not use its credit at once",
     .what_to_do = "Look at the broker's flow control."},
});

inline constexpr auto pattern_variants = std::to_array<Variant>({
    {.id = FindingId::redelivery_loop_message,
     .wording = "Consumer {client}{is_same_client|, like others before it,|} failed again and again on "
                "{message} from {place}{others||, and on {others:other}}. It was delivered {attempts} times, "
                "the last time in {latest}, and was not accepted (outcome: {outcome}).",
     .advice = "See why the handler fails on it. {is_handed_back|Give the queue a delivery limit and a "
               "dead-letter address|After a few attempts, reject it without requeue. A delivery limit may "
               "not count a {uses_acks|release|nack}}."},

    {.id = FindingId::redelivery_loop_republished,
     .wording =
         "Clients keep publishing {message} again. In {duration} it was published to {place} {times} times, "
         "the last time in {latest}. Each time, a consumer such as {client} had just received it.",
     .advice =
         "Look for shovels or forwarders that feed each other, or a handler that retries without a limit."},
    {.id = FindingId::redelivery_loop_dead_lettered,
     .wording = "The loop is over: the broker dead-lettered the message, and it was delivered from {queue} "
                "in {delivered_in}.",
     .advice = "See why the handler fails on it. If that many attempts take too long, lower the queue's "
               "delivery limit.",
     .summary = "A message kept coming back until it was dead-lettered"},
    {.id = FindingId::redelivery_loop_through_dead_letters,
     .wording = "Each time, a dead-letter exchange brings it back.",
     .advice = "See why the handler fails on it. Let the handler give up after some attempts. The header "
               "x-death counts them."},

    {.id = FindingId::undelivered_dropped_in_state,
     .wording =
         "Client {client} published {count:message} to {place}, and none was delivered. The broker's state "
         "says that {is_to_queue|no binding has that key{keys|| (the exchange is bound with {keys})}|there "
         "is no such queue}. It also says that the broker has dropped {dropped:message} of this client.",
     .advice = "Correct the name, or add the {is_to_queue|binding|queue}. Publish with the flag mandatory, "
               "so that the broker returns such messages.",
     .is_last_resort = true},
    {.id = FindingId::undelivered_dropped_repeat,
     .wording =
         "Client {client} published {message} to {place} again. It had first published it in {original}. The "
         "broker accepted the repeat, but it was never delivered, though {later:later message} came out.",
     .advice =
         "Give each retry a new id. A broker with duplicate detection drops a repeated id without an error."},
    {.id = FindingId::undelivered_key_changed,
     .wording = "Client {client} published {count:message} to {place} in {duration}, and none was delivered. "
                "Until {last_earlier}, {earlier_count:message} went to {earlier_address} instead, and were "
                "delivered. Since then, the consumer {consumer} has got no message.",
     .advice = "Compare the new routing key with the queue's name and bindings. Publish with the flag "
               "mandatory, so that the broker returns what it cannot route."},
    {.id = FindingId::undelivered_misspelt,
     .wording = "Client {client} published {count:message} to {place} in {duration}, and none was delivered. "
                "The consumer of {queue} waits for nearly the same key, {key}, and has got nothing.",
     .advice = "Correct the spelling in the publisher or in the consumer."},
    {.id = FindingId::undelivered_no_consumer,
     .wording = "{is_counted|The last consumer of {place} left, and for {duration} no other came|The broker "
                "says that {place} has no consumer}. {is_waiting|Since then {messages:message} went to it, "
                "the first {oldest_age} ago. They wait there, or were dropped if the queue was deleted with "
                "its consumer|So {messages:message} wait there, the oldest for {oldest_age}}.",
     .advice = "See why its consumer stopped or never started."},
    {.id = FindingId::undelivered_no_consumer_in_state,
     .wording = "The broker's state says that {place} has no consumer, and {ready:message} ready. The "
                "capture shows {published:message} going to it.",
     .advice = "See whether its consumer is running, and whether it consumed again after it last connected.",
     .is_last_resort = true},
    {.id = FindingId::undelivered_over_length,
     .wording = "The queue {place} holds at most {limit:message}. To make room, it has dropped or "
                "dead-lettered {count} of the oldest.",
     .advice = "Add consumers or speed them up. Set x-overflow to reject-publish, so that the publisher is "
               "told when the queue is full."},
    {.id = FindingId::undelivered_over_time,
     .wording = "{count:message} to {place} did not reach a consumer within their time to live of {limit}. "
                "So the broker dropped or dead-lettered them.",
     .advice = "Add consumers or speed them up, or give the messages a longer time to live."},
    {.id = FindingId::undelivered_other_virtual_host,
     .wording = "Client {client} published {count:message} to {place} in the virtual host {virtual_host}, "
                "and none was delivered. Meanwhile {consumer} waits on {queue} in the virtual host "
                "{other_virtual_host}, and has got nothing.",
     .advice = "Connect both to the same virtual host."},
    {.id = FindingId::undelivered_queue_gone,
     .wording = "Client {client} published {count:message} to {place}, and the broker dropped them. The "
                "temporary queue {queue} had been deleted when its consumer left in {gone_in}.",
     .advice = "See why that consumer left. If it waited for a reply, it may have timed out."},
    {.id = FindingId::undelivered_queue_removed,
     .wording = "Client {client} published {count:message} to {place}, and none was delivered. Before that, "
                "{remover} had {is_deleted|unbound|deleted} the queue {queue} in {removed_in}. A broker "
                "drops what it cannot route.",
     .advice = "See why that client {is_deleted|unbound|deleted} the queue. Publish with the flag mandatory, "
               "so that the broker returns such messages."},

    {.id = FindingId::backlog_counted,
     .wording = "The backlog of {place} is growing. By the broker's own count, it went from {first_count} to "
                "{last_count} messages in {duration}. The last count is in {last_counted_in}.",
     .advice = "Add consumers, or speed up the handler."},
    {.id = FindingId::backlog_growing,
     .wording = "The backlog of {place} is growing: messages go in at {rate_in} and come out at {rate_out}. "
                "So {is_exact|at least |}{waiting:message} wait, the oldest for {oldest_age}.",
     .advice = "{is_consumed|See why its consumers have stopped taking messages|Add consumers, or speed up "
               "the handler}."},
    {.id = FindingId::backlog_in_consumer,
     .wording = "{Party} is falling behind on {place}: it gets messages at {rate_in} and finishes them at "
                "{rate_out}. So {waiting:message} wait inside the consumer, for up to {longest_wait}.",
     .advice = "Add consumers, or speed up the handler. Lower the prefetch, so that the messages wait in the "
               "queue."},

    {.id = FindingId::uneven_dispatch_idle_consumer,
     .wording =
         "Consumer {client} held {held:message} from {place} for {duration}. Meanwhile {idle_client|another "
         "of its consumers|{idle_client}} could take more messages, and had nothing to do.",
     .advice =
         "{has_settled_any|See whether {client} is stuck, because it has {uses_acks|settled|acknowledged} "
         "none. |}Lower the prefetch of {client}, so that the other messages stay in the queue."},

    {.id = FindingId::duplicate_publish,
     .wording =
         "Client {client} published {count:message} to {place} again. {are_several|It is|The first is} "
         "{message}, which was already published in {original}.{has_reconnected|| The client had reconnected "
         "in between.}{was_confirmed| The first publish had got no {uses_acks|outcome|confirm}.|}",
     .advice =
         "Have the consumers or the broker drop repeats by their id. Otherwise consumers may get both."},

    {.id = FindingId::expired_behind_longer_delay,
     .wording = "The delay queue {place} let {count:message} out late. {count|It|It|The first} is {message}, "
                "sent in {sent}. It was to wait {time_to_live}, and waited {waited}.",
     .advice = "Use one queue for each delay. A message expires only at the front of its queue, so a message "
               "with a longer time to live holds it back."},
    {.id = FindingId::expired_dead_lettered,
     .wording = "{count:message} expired{source|| in {source}} and went to {destination|a dead-letter "
                "queue|{destination}}. {count|It|It|The first} is {message}{time_to_live||, with a time to "
                "live of {time_to_live}}.",
     .advice = "Look for a consumer that is missing or slow, or a time to live that is too short."},
    {.id = FindingId::expired_when_delivered,
     .wording = "{count:message} from {place} had expired when delivered. {count|It|It|The first} is "
                "{message}{time_to_live||, with a time to live of {time_to_live}}. It was late by {late_by}.",
     .advice = "See why they waited, and compare the clocks of the hosts. The consumer's library may drop "
               "such messages without an error."},

    {.id = FindingId::churn_failing,
     .wording = "Client {client} opened and closed {opened} {resource}s{purpose} in {duration}. Each failed "
                "in the same way ({failure}).",
     .advice = "Have the client wait longer between attempts, or give up.",
     .summary = "A client keeps opening and closing {resource}s"},
    {.id = FindingId::churn_short_lived,
     .wording = "Client {client} opened and closed {opened} {resource}s{purpose} in {duration}, for "
                "{messages:message} in all.",
     .advice = "Keep one {resource} open, and use it again.",
     .summary = "A client keeps opening and closing {resource}s"},

    {.id = FindingId::leak_idle,
     .wording = "Client {client} opened {opened} {resource}s{purpose} in {duration}, and left the earlier "
                "ones open and idle.",
     .advice = "Close each {resource} after use, or keep one and use it again. Otherwise the client will "
               "reach the broker's limit.",
     .summary = "A client keeps opening {resource}s, and leaves them idle"},

    {.id = FindingId::throttled_publisher,
     .wording = "{Party} kept the publisher to {place} without credit for {waited} of {duration}, in {waits} "
                "waits. It granted credit for {credit} at a time.",
     .advice = "Look at the broker's flow control and limits. It slows the publisher to the rate of the "
               "queue or its consumers."},
});

} // namespace mqlens::analysis::diagnosis::rows
