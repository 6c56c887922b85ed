// SPDX-License-Identifier: MIT
//
// A client that does less than it did before.
#pragma once

#include "analysis/diagnosis/catalogue/rows/columns.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto change_kinds = std::to_array<KindInfo>({
    {.kind = Kind::not_resumed,
     .name = "not_resumed",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "A client came back, and did not set everything up again",
     .roles = {Role::pattern},
     .log_must_show = {Omission::times},
     .meaning =
         "A client lost a consumer, and goes on for the stall time without it. Or it has come back without "
         "its credit, its binding, its durable subscription, or the queue that it still names for replies.",
     .not_raised_for = "A consumer that the client ended itself while nothing waits; one that another has "
                       "replaced; another program on the same host",
     .what_to_do = "Set everything up again after each reconnect."},
    {.kind = Kind::replayed,
     .name = "replayed",
     .severity = Severity::warning,
     .rank = Rank::pattern,
     .summary = "A consumer read the same messages again",
     .roles = {Role::pattern},
     .meaning = "A client resumes a stream at the position where it had begun before, and gets 10 messages "
                "again. If it resumes at another old position, the finding needs 100 repeated messages.",
     .not_raised_for = "The few messages since its last checkpoint; another reader",
     .what_to_do = "Store the position, and resume from it."},
    {.kind = Kind::stopped,
     .name = "stopped",
     .severity = Severity::warning,
     .rank = Rank::ending,
     .summary = "A steady flow of messages ended",
     .roles = {Role::pattern, Role::fallback},
     .evidence = Evidence::packets,
     .meaning = "A steady flow of messages stops while its link stays open. The stop is longer than both the "
                "stall time and ten times any earlier pause. A refusal came just before, or messages are "
                "waiting. No other finding explains it.",
     .not_raised_for = "A publisher that has finished; a consumer whose queue is empty",
     .what_to_do = "Look at the side that must act next."},
});

inline constexpr auto change_variants = std::to_array<Variant>({
    {.id = FindingId::not_resumed_consumer,
     .wording = "{Party} had consumed from {place} since {consumed_in}, and lost that consumer in "
                "{ended_in}. It {is_same_connection|has connected again|is still connected}, but for "
                "{duration} it has started no new consumer.",
     .advice = "Look at the client's recovery code. It must consume again after a reconnect, {uses_acks|a "
               "closed link|{uses_prefetch|an error|a closed channel}} or a cancel."},
    {.id = FindingId::not_resumed_binding,
     .wording = "{Party} came back and consumes from {place}, but has not bound that queue. It has got "
                "nothing for {duration}. Its earlier queue {bound_queue} was bound to {exchange}, and was "
                "deleted when the client left in {ended_in}.",
     .advice = "Bind the queue again after each reconnect. A temporary queue loses its bindings when it is "
               "deleted."},
    {.id = FindingId::not_resumed_credit,
     .wording =
         "{Party} {uses_acks|attached|subscribed} to {place} again, but for {duration} it has granted no "
         "credit. It did grant credit on its earlier {uses_acks|link|subscription}, from {consumed_in}.",
     .advice =
         "Grant credit again after each reconnect. A new {uses_acks|link|subscription} starts without any."},
    {.id = FindingId::not_resumed_reply_queue,
     .wording = "{Party} sent {count:request} with the reply address {queue}, but no reply can arrive there. "
                "That temporary queue had been deleted when its consumer left in {gone_in}.",
     .advice = "Declare the reply queue again after each reconnect, and use its new name."},
    {.id = FindingId::not_resumed_subscription,
     .wording = "{Party} subscribed to {place} again, but {is_durable|not durably|under another name}. So it "
                "does not get the messages kept for its durable subscription from {subscribed_in}.",
     .advice = "Keep the client id and the name of the subscription the same across reconnects."},

    {.id = FindingId::replayed_from_earlier_position,
     .wording = "{Party} resumed {place} in {resumed_in} from an earlier offset, and got {count:message} "
                "again. It went back to position {position}. Its earlier {uses_acks|link|consumer}, from "
                "{earlier_link}, had reached {reached}.",
     .advice = "Store the position of the last message that was handled, and resume after that."},

    {.id = FindingId::stopped_after_trouble,
     .wording = "{Party} had published {messages:message} to {place} at {rate}. Then the broker refused one "
                "in {refused_in}, and the client has sent none for {duration}. Its "
                "{uses_acks|link|connection} is still open, and nothing holds it back.",
     .advice = "See how its sending loop handles that error."},
    {.id = FindingId::stopped_with_work_waiting,
     .wording = "Consumer{name} had got {messages:message} from {place} at {rate}. It has got none for "
                "{duration}, though {waiting} more were published. It holds {held|none|{held:message} that "
                "it has not {uses_acks|settled|acknowledged}}. {is_clients_turn|It is the broker's turn to "
                "send|It is the consumer's turn to act}.",
     .advice = "{is_clients_turn|Look for a binding or a queue that has changed, or a consumer outside the "
               "capture that has taken over|Look for a handler that is stuck}."},
});

} // namespace mqlens::analysis::diagnosis::rows
