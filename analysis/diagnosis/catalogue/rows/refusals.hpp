// SPDX-License-Identifier: MIT
//
// Requests and messages that a peer did not take, or whose time ran out.
#pragma once

#include "analysis/diagnosis/catalogue/rows/columns.hpp"
#include "analysis/diagnosis/catalogue/rows/product_advice.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto refusal_kinds = std::to_array<KindInfo>({
    {.kind = Kind::link_refused,
     .name = "link_refused",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "The request to open a link was refused",
     .roles = {Role::complaint},
     .is_refusal = true,
     .protocols = amqp_only,
     .evidence = Evidence::stated,
     .meaning = "An attach was answered without a source or target, and then detached. The finding is on the "
                "request. It is not raised when Service Bus has no session available.",
     .usual_causes = "A missing queue; no permission; an unsupported settle mode",
     .what_to_do = "Start from the broker's error. Its log may say more."},
    {.kind = Kind::request_failed,
     .name = "request_failed",
     .severity = Severity::warning,
     .rank = Rank::fault,
     .summary = "A request failed",
     .roles = {Role::complaint},
     .is_refusal = true,
     .meaning =
         "The broker refused a request: a management request (on Azure, RabbitMQ, Artemis or a router), an "
         "AMQP 0-9-1 method, or a FireMQ op. A 404 to a passive declare does not count in FireMQ. The text "
         "adds what other frames show, such as who holds an exclusive queue, or the history of a lock.",
     .usual_causes = "A bad token; a conflicting declaration",
     .what_to_do =
         "Compare the request with the reason that the broker gives. The broker's log may say more."},
    {.kind = Kind::rejected,
     .name = "rejected",
     .severity = Severity::warning,
     .rank = Rank::fault,
     .summary = "A message was rejected",
     .roles = {Role::complaint},
     .is_refusal = true,
     .evidence = Evidence::stated,
     .meaning = "The outcome is `rejected` (1.0) or `nacked` (0-9-1, FireMQ), or a publisher got `modified`. "
                "Or the broker refused a settlement, as for a lost lock. The text says if all the messages "
                "came from one publisher, or if the queue was not full.",
     .usual_causes = "A full queue; a consumer that refuses the content",
     .what_to_do = "See why the receiver refuses the message. Its log may say more."},
    {.kind = Kind::unroutable,
     .name = "unroutable",
     .severity = Severity::warning,
     .rank = Rank::fault,
     .summary = "A message reached no queue",
     .is_refusal = true,
     .evidence = Evidence::stated,
     .meaning =
         "The broker returned a published message. Or it `released` one, and no consumer was seen to get it.",
     .usual_causes = "No binding matches",
     .what_to_do = "Check the exchange and the routing key."},
    {.kind = Kind::dead_lettered,
     .name = "dead_lettered",
     .severity = Severity::note,
     .rank = Rank::context,
     .summary = "A message was dead-lettered",
     .roles = {Role::context},
     .evidence = Evidence::stated,
     .meaning = "A consumer gave the outcome `com.microsoft:dead-letter`, or nacked or rejected a message "
                "without `requeue`."},
    {.kind = Kind::rolled_back,
     .name = "rolled_back",
     .severity = Severity::note,
     .rank = Rank::context,
     .summary = "The work of a transaction was undone",
     .roles = {Role::unfinished_work},
     .protocols = amqp_and_amqp091,
     .log_must_show = {Omission::payloads},
     .meaning = "The work of a transaction was undone. The report still gives each message the outcome that "
                "was sent for it."},
    {.kind = Kind::lock_expired,
     .name = "lock_expired",
     .severity = Severity::warning,
     .rank = Rank::fault,
     .summary = "A message was settled after its lock ran out",
     .roles = {Role::missed_deadline},
     .protocols = amqp_only,
     .log_must_show = {Omission::time_zone},
     .meaning =
         "A message was settled after its `x-opt-locked-until`, with renewals taken into account. It is not "
         "raised if the broker accepts the settlement, or if the broker's clock clearly differs.",
     .usual_causes = "A slow handler; a large prefetch",
     .what_to_do = "Renew the lock, or prefetch less."},
    {.kind = Kind::token_expired,
     .name = "token_expired",
     .severity = Severity::warning,
     .rank = Rank::fault,
     .summary = "A token had already expired",
     .roles = {Role::missed_deadline, Role::credentials},
     .protocols = amqp_only,
     .log_must_show = {Omission::time_zone, Omission::payloads},
     .meaning = "A token had expired before its `put-token`, or it expired while its links were in use.",
     .usual_causes = "A wrong clock; a cached token; no renewal",
     .what_to_do = "Check the client's clock, and how it renews tokens."},
});

inline constexpr auto refusal_variants = std::to_array<Variant>({
    {.id = FindingId::link_refused_attach,
     .wording = "{Party} refused {is_coordinator|{is_receiver|the sender to|the receiver from}|transactions "
                "on} {place} in {detach}: {reason}."},

    {.id = FindingId::request_failed_management,
     .wording = "{Party} refused the {operation} request in {request} on {place}{status|| with status "
                "{status}}: {reason}.",
     .advice = "{is_expiry_disputed||Check the clock of the client's host. By the capture's clock, the token "
               "had not expired.}"},
    {.id = FindingId::request_failed_method,
     .wording = "{Party} refused {request}: {reason}.",
     .advice =
         "{is_inequivalent||Declare it with the arguments that it already has, or declare it passively.}"},
    {.id = FindingId::request_failed_op, .wording = "{Party} refused {request}: {reason}."},
    {.id = FindingId::request_failed_publish,
     .wording = "{Party} refused the publish to {place} in {close}: {reason}.",
     .is_refusal = true},
    {.id = FindingId::request_failed_unpaired_error,
     .wording = "{Party} reported an error{preceding}: {reason}."},
    {.id = FindingId::request_failed_unseen_management,
     .wording = "{Party} refused a request on {place}{status|| with status {status}}: {reason}."},
    {.id = FindingId::request_failed_held_by_another,
     .wording = "Client {client} has {is_consumer|held that queue as exclusive|been consuming from that "
                "queue} since {since}.",
     .advice = "Give each client its own queue, or let the old client leave before the new one starts. Only "
               "one can have it at a time."},
    {.id = FindingId::request_failed_declared_otherwise,
     .wording = "Client {client} had declared it in {declared_in}.",
     .advice = "Make the two declarations agree, or make one of them passive."},
    {.id = FindingId::request_failed_lock_of_settled,
     .wording = "The client had already settled that message in {settled_in}, {earlier} before. It got the "
                "message in {sent}.",
     .advice = "Stop renewing a lock once its message is settled. Nothing is lost."},
    {.id = FindingId::request_failed_lock_history,
     .wording = "The client got that message in {sent}. It had held it for {held}, and had renewed its lock "
                "{renewals:time}.",
     .advice = "{renewals|Renew the lock before it runs out, or prefetch less|Renew the lock sooner, or "
               "raise the lock duration}."},

    {.id = FindingId::rejected_modified,
     .wording = "{Party} did not take {messages}. It answered with the outcome modified.",
     .advice_by_product = modified_to_publisher},
    {.id = FindingId::rejected_nacked,
     .wording = "{Party} nacked {messages}. It gave no reason.",
     .advice = "Look for a queue that is full and refuses publishes, or for a queue that has failed."},
    {.id = FindingId::rejected_nacked_with_reason, .wording = "{Party} nacked {messages}: {reason}."},
    {.id = FindingId::rejected_outcome, .wording = "{Party} rejected {messages}: {reason}."},
    {.id = FindingId::rejected_settlement,
     .wording = "{Party} refused the consumer's settlement of {messages}, so the settlement does not count: "
                "{reason}."},
    {.id = FindingId::rejected_without_condition,
     .wording = "{Party} rejected {messages}: {reason}.",
     .advice_by_product = refused_without_reason},
    {.id = FindingId::rejected_of_one_publisher,
     .wording = "Consumer {consumer} rejected {rejected} of the {sent:message} that client{name} published "
                "through {place}. In the same time it rejected {others_rejected|none|only {others_rejected}} "
                "of the {others} from other publishers.",
     .advice =
         "{is_other_protocol|Compare the messages of that publisher with those of the others: the body, its "
         "content type, and the headers|In AMQP 1.0, send the body as bytes in a data section. That "
         "publisher uses another protocol than the consumer, and the broker does not convert every body}."},
    {.id = FindingId::rejected_though_queue_has_room,
     .wording = "The queue {queue} was not full, because its consumer had room for more.",
     .advice = "Look for another queue on that route that is full. Or look for a broker plugin that refuses "
               "some messages, such as duplicates."},

    {.id = FindingId::unroutable_released,
     .wording = "{Party} released {messages}. A released message is not kept.",
     .advice_by_product = released_to_publisher},
    {.id = FindingId::unroutable_returned_message,
     .wording = "{Party} returned a message that was published to {place}: {code}.",
     .advice = "Check the routing key, and the bindings of the exchange."},
    {.id = FindingId::unroutable_returned_publish,
     .wording = "{Party} returned the message that was published to {place} in {sent}: {code}.",
     .advice = "Check the routing key, and the bindings of the exchange."},

    {.id = FindingId::dead_lettered_nacked,
     .wording = "{Party} nacked {messages} without requeue. The broker dead-letters or drops such messages."},
    {.id = FindingId::dead_lettered_rejected,
     .wording =
         "{Party} rejected {messages} without requeue. The broker dead-letters or drops such messages."},
    {.id = FindingId::dead_lettered_with_reason, .wording = "{Party} dead-lettered {messages}: {reason}."},

    {.id = FindingId::rolled_back_acknowledgements,
     .wording = "{Party} {reason}. That undoes {acknowledgements:acknowledgement} ({acknowledgements|||the "
                "first }in {first})."},
    {.id = FindingId::rolled_back_messages,
     .wording = "{Party} {reason}. That undoes the {is_publish|{uses_acks|outcome|acknowledgement}|sending} "
                "of {count:message} on {place} ({count|||the first }in {first})."},

    {.id = FindingId::lock_expired_at_settlement,
     .wording = "Consumer{name} on {place} got a message in {sent}, and settled it at {settled_at}. Its lock "
                "had run out at {locked_until}.",
     .advice = "{was_renewed|Renew the lock, or prefetch less|Renew the lock sooner, or for longer}."},

    {.id = FindingId::token_expired_not_renewed,
     .wording = "{Party} did not renew the token that it put in {put}. The token ran out at {expiry}, and "
                "{place} was still in use in {used_in}.",
     .advice = "Put a new token before the old one runs out."},
    {.id = FindingId::token_expired_when_put,
     .wording = "{Party} put a token that expired at {expiry}, but the time of the {capture} is {now}.",
     .advice = "Check the client's clock, and how it renews tokens."},
});

} // namespace mqlens::analysis::diagnosis::rows
