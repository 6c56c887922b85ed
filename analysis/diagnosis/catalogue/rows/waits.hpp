// SPDX-License-Identifier: MIT
//
// Messages and requests that wait for an answer.
#pragma once

#include "analysis/diagnosis/catalogue/rows/columns.hpp"
#include "analysis/diagnosis/catalogue/rows/product_advice.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto wait_kinds = std::to_array<KindInfo>({
    {.kind = Kind::unconfirmed,
     .name = "unconfirmed",
     .severity = Severity::warning,
     .rank = Rank::stall,
     .summary = "A message was not confirmed in time",
     .roles = {Role::wait},
     .blocks = {Resource::outcome},
     .waits_for = {Resource::socket, Resource::peer, Resource::session_window},
     .meaning = "A publish waited for the stall time for its outcome or confirm. Or an outcome waited that "
                "long for the settlement that its link's mode requires.",
     .usual_causes = "Producer flow control; a queue without a quorum; a slow disk",
     .what_to_do = "Look at the queue on the broker."},
    {.kind = Kind::unsettled,
     .name = "unsettled",
     .severity = Severity::warning,
     .rank = Rank::ending,
     .summary = "Messages were neither acknowledged nor rejected",
     .roles = {Role::wait, Role::missed_deadline, Role::unfinished_work},
     .waits_for = {Resource::socket, Resource::peer, Resource::session_window, Resource::credit,
                   Resource::outcome},
     .meaning = "A message had no outcome or ack when its link, channel or connection ended. Or it was "
                "passed over while later ones were settled. Or the broker took it back after its consumer "
                "timeout. While a consumer is still open, it is raised in two cases. The consumer has "
                "settled nothing at all for three times the stall time. Or its acks have stopped for longer "
                "than both twice the stall time and ten times its longest earlier wait.",
     .usual_causes = "A handler that throws; closing without waiting for confirms",
     .what_to_do = "Start with the oldest message, and see what its receiver did with it."},
    {.kind = Kind::unanswered,
     .name = "unanswered",
     .severity = Severity::warning,
     .rank = Rank::stall,
     .summary = "A request got no answer in time",
     .roles = {Role::wait, Role::unfinished_work},
     .waits_for = {Resource::socket, Resource::peer, Resource::session_window, Resource::outcome},
     .meaning = "A request waited for its answer for the stall time, or until the connection ended: an open, "
                "begin, attach, drain, hello, `rid` or management request. Or a detach, end or close waited "
                "for the stall time. Or a protocol header or SASL step never got its answer. Or the reply to "
                "an application's request lacks its correlation id, or goes to another address.",
     .usual_causes = "An unknown virtual host; the port of another service; a broker that is overloaded or "
                     "at its limit of connections; a client that ignores a remote close",
     .what_to_do = "Look in the log of the side that did not answer, at that time."},
    {.kind = Kind::pending,
     .name = "pending",
     .severity = Severity::note,
     .rank = Rank::context,
     .summary = "The capture ends while something waits",
     .roles = {Role::wait},
     .waits_for = {Resource::socket, Resource::peer, Resource::session_window, Resource::credit,
                   Resource::outcome},
     .log_must_show = {Omission::credit},
     .meaning = "The capture ends while a message, a request or an attempt to connect still waits. Or it "
                "ends while a session window is closed, or a publisher has no credit."},
});

inline constexpr auto wait_variants = std::to_array<Variant>({
    {.id = FindingId::unconfirmed_late,
     .wording = "{Party} took {duration} to {uses_acks|settle|confirm} the message that was published to "
                "{place} in {sent}.",
     .advice_by_product = outcome_withheld},
    {.id = FindingId::unconfirmed_publishes,
     .wording = "{Party} {uses_acks|gave no outcome for|did not confirm} {count:message} published to "
                "{place}. The oldest was sent in {oldest}, and waited {duration}.",
     .advice_by_product = outcome_withheld},
    {.id = FindingId::unconfirmed_settlement,
     .wording = "{Party} got an outcome on {place} in {began}, and did not settle the message for "
                "{duration}. The link's rcv-settle-mode is second, so the other side waits for that.",
     .advice = "{is_broker|Ask for rcv-settle-mode first. The client's send may be waiting for a settlement "
               "that the client itself must send|Look in the broker's log. The consumer cannot know whether "
               "its outcome counted, and the message may come again}."},
    {.id = FindingId::unconfirmed_so_far,
     .wording = "{Party} has {uses_acks|given no outcome|sent no confirm} for {duration} for the message "
                "that was published to {place} in {oldest}.",
     .advice_by_product = outcome_withheld},
    {.id = FindingId::unconfirmed_transaction,
     .wording = "{Party} was asked in {request} to begin or end a transaction, and did not answer for "
                "{duration}. The client cannot know whether its work counts.",
     .advice = "Look at the broker's journal and locks."},

    {.id = FindingId::unsettled_by_open_consumer,
     .wording = "{Party} has {uses_acks|settled|acknowledged} none of the {count:message} that it got from "
                "{place}. It got the oldest in {oldest}, {duration} ago.",
     .advice =
         "Look for a handler that neither acknowledges nor rejects. If it acknowledges in large batches, "
         "this may be normal. If the consumer ends now, the broker will deliver all those messages again."},
    {.id = FindingId::unsettled_in_state,
     .wording = "Consumer{name} on {place} has acknowledged nothing for at least {silence}. The broker's "
                "state says that it holds {held:message}, and has no prefetch limit.",
     .advice = "Look for a handler that is stuck, or that does not acknowledge. Set a prefetch limit, so "
               "that other consumers can take the rest."},
    {.id = FindingId::unsettled_by_stopped_consumer,
     .wording = "{Party} has stopped {uses_acks|settling|acknowledging} messages from {place}. It has held "
                "{count:message} for {duration}, since {oldest}. Before that, no message took it longer than "
                "{usual}.",
     .advice = "Look for a handler that is stuck."},
    {.id = FindingId::unsettled_delivered_again,
     .wording = "{is_one|{are_all|{delivered} of them {delivered|were|was|were}|All were}|It was} delivered "
                "again, to {to_several|{client}|several consumers}."},
    {.id = FindingId::unsettled_held_by_consumer,
     .wording = "{Party} {was_cut_short|never|had not yet} {uses_acks|settled|acknowledged} {count:message} "
                "from {place}. {is_one|The oldest|It} was sent in {oldest}, {duration} before the "
                "{uses_acks|link|consumer} ended.",
     .advice = "Look for a handler that neither acknowledges nor rejects."},
    {.id = FindingId::unsettled_later_message,
     .wording = "This message got no {uses_acks|outcome before its link or|ack or confirm before "
                "its{uses_prefetch|| channel or}} connection ended.",
     .advice = "Start with the finding on the oldest such message."},
    {.id = FindingId::unsettled_on_presettled_link,
     .wording = "{Party} {was_cut_short|never|had not yet} settled {count:message} on {place}. {is_one|The "
                "oldest|It} was sent in {oldest}, {duration} before the link ended. Both sides had agreed on "
                "a pre-settled link.",
     .advice = "Look at the sender's settle mode."},
    {.id = FindingId::unsettled_passed_over,
     .wording =
         "{Party} got a message from {place} in {oldest}, and left it {uses_acks|unsettled|unacknowledged} "
         "for {duration}. Meanwhile it {uses_acks|settled|acknowledged} later ones.",
     .advice = "Look for a path through its handler that neither acknowledges nor rejects."},
    {.id = FindingId::unsettled_past_consumer_timeout,
     .wording = "The wait was longer than the broker's consumer timeout.",
     .advice = "Acknowledge sooner, or raise the timeout."},
    {.id = FindingId::unsettled_prefetched,
     .wording = "{Party} {was_cut_short|never|had not yet} {uses_acks|settled|acknowledged} {count:message} "
                "from {place}. {is_one|The oldest|It} was sent in {oldest}, {duration} before the "
                "{uses_acks|link|consumer} ended.",
     .advice_by_product = closed_with_fresh_messages},
    {.id = FindingId::unsettled_consumer_timed_out,
     .wording =
         "{Party} cancelled the consumer of {place}. The consumer had held the message from {oldest} for "
         "{held} without acknowledging it. That is how RabbitMQ 4.3 and later enforce a consumer timeout.",
     .advice = "Acknowledge sooner, or raise the timeout. The client must then consume again."},
    {.id = FindingId::unsettled_taken_back,
     .wording = "{Party} took back {messages}, which the consumer had not settled in time. That is "
                "RabbitMQ's consumer timeout.",
     .advice = "Settle sooner, or raise the timeout. The consumer gets nothing more until it has settled "
               "those messages."},
    {.id = FindingId::unsettled_publish,
     .wording = "{Party} {was_cut_short|never|had not yet} {uses_acks|settled|confirmed} {count:message} to "
                "{place}. {is_one|The oldest|It} was sent in {oldest}, {duration} before the "
                "{uses_acks|link|{uses_prefetch||channel or }connection} ended. The publisher cannot know "
                "what was stored.",
     .advice = "Look in the broker's log. Publish those messages again, and expect duplicates."},
    {.id = FindingId::unsettled_publisher_left,
     .wording = "{Party} {was_cut_short|never|had not yet} {uses_acks|settled|confirmed} {count:message} to "
                "{place}. {is_one|The oldest|It} was sent in {oldest}, {duration} before the "
                "{uses_acks|link|{uses_prefetch||channel or }connection} ended. The publisher left without "
                "waiting, and cannot know what was stored.",
     .advice = "Have the publisher wait for every {uses_acks|outcome|confirm} before it closes."},

    {.id = FindingId::unanswered_ending,
     .wording = "{Party} {sent_since|left {request} unanswered for {duration}|ignored {request} for "
                "{duration}, and sent {sent_since:message} more on it}.",
     .advice = "{is_client|Look in the broker's log. A client that waits for the answer hangs while it "
               "closes|See how the client handles a close from the broker. It must answer, and open a new "
               "one if it wants to go on}.",
     .is_ignored_ending = true},
    {.id = FindingId::unanswered_request,
     .wording = "{Party} left {request} unanswered for {duration}.",
     .advice = "{is_drain|Look in its log for the reason|The sender must answer a drain, even if it has "
               "nothing to send. Otherwise the receiver waits for ever}."},
    {.id = FindingId::unanswered_until_end,
     .wording = "{Party} never answered {request}. It was still unanswered {duration} later, when the "
                "{uses_acks|link or |{uses_prefetch||channel or }}connection ended.",
     .advice = "{is_drain|Look in its log for the reason|The sender must answer a drain, even if it has "
               "nothing to send. Otherwise the receiver waits for ever}."},
    {.id = FindingId::unanswered_reply_without_id,
     .wording = "{Party} replied to {place} with {count:message} without a correlation id. The request in "
                "{request} has such an id, so the caller cannot match the reply to it.",
     .advice = "Copy the request's correlation id into the reply."},
    {.id = FindingId::unanswered_reply_sent_elsewhere,
     .wording = "{Party} published a reply to {place}, and it was never delivered. The request in {request} "
                "had asked for its reply at {reply_to}.",
     .advice = "Publish the reply to the default exchange, with the request's reply-to as the routing key."},
    {.id = FindingId::unanswered_while_others_are_served,
     .wording = "Meanwhile it went on serving {other}, which had connected earlier.",
     .advice = "Look for a limit on the number of connections, in the broker or in a proxy in front of it."},

    {.id = FindingId::pending_broker_window,
     .wording = "The {capture} ends {duration} after {party} closed its session window in {began}.",
     .advice_by_product = window_shut_to_publish},
    {.id = FindingId::pending_client_window,
     .wording = "The {capture} ends {duration} after {party} closed its session window in {began}."},
    {.id = FindingId::pending_connect,
     .wording = "The capture ends {duration} after {party} began to connect, and {server} has not answered.",
     .advice = "Look for a firewall that drops packets to that port, or a host that is down."},
    {.id = FindingId::pending_credit,
     .wording = "The {capture} ends {duration} after {party} left the publisher to {place} without credit in "
                "{began}.",
     .advice_by_product = no_credit_to_publish},
    {.id = FindingId::pending_outcomes,
     .wording = "The {capture} ends with {count:message} on {place} still waiting for {uses_acks|an "
                "outcome|an ack}. The oldest was sent in {oldest}, and has waited {duration}."},
    {.id = FindingId::pending_request, .wording = "The {capture} ends before {party} answers {request}."},
});

} // namespace mqlens::analysis::diagnosis::rows
