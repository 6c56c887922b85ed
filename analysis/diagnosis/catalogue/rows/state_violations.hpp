// SPDX-License-Identifier: MIT
//
// Frames that break a rule because of what came before them.
#pragma once

#include "analysis/diagnosis/catalogue/rows/columns.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto state_violation_kinds = std::to_array<KindInfo>({
    {.kind = Kind::credit_exceeded,
     .name = "credit_exceeded",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "A message was sent without credit",
     .roles = {Role::violation},
     .evidence = Evidence::whole_history,
     .log_must_show = {Omission::order, Omission::credit},
     .meaning = "A message was sent beyond all the credit that was granted.",
     .usual_causes = "Sending before the first `flow`",
     .what_to_do = "The sender must wait for credit. Report this to the authors of its library."},
    {.kind = Kind::window_exceeded,
     .name = "window_exceeded",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "A transfer is outside the session window",
     .roles = {Role::violation},
     .protocols = amqp_only,
     .evidence = Evidence::whole_history,
     .log_must_show = {Omission::order, Omission::credit},
     .meaning = "A transfer was sent beyond every session window that was opened.",
     .usual_causes = "A sender that counts messages, where it must count frames",
     .what_to_do = "Report this to the authors of the sender's library."},
    {.kind = Kind::bad_handle,
     .name = "bad_handle",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "A handle is not attached, in use or too high",
     .roles = {Role::violation},
     .protocols = amqp_only,
     .log_must_show = {Omission::order},
     .meaning = "A frame names a handle that is not attached. Or an attach names one that is in use, or over "
                "the announced maximum.",
     .usual_causes = "Using a link after closing it",
     .what_to_do = "Look for code that uses a link after it was closed, or from two threads."},
    {.kind = Kind::bad_channel,
     .name = "bad_channel",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "A channel is used in a way that is not allowed",
     .roles = {Role::violation},
     .protocols = amqp_and_amqp091,
     .log_must_show = {Omission::order},
     .meaning = "A frame is on a channel that is not open. Or a channel is opened that is in use, or over "
                "the announced maximum.",
     .usual_causes = "Using a session or channel after closing it",
     .what_to_do = "Look for code that uses a session or channel after it was closed, or from two threads."},
    {.kind = Kind::bad_sequence,
     .name = "bad_sequence",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "A number is out of sequence",
     .roles = {Role::violation},
     .log_must_show = {Omission::order},
     .meaning = "A delivery-id, `seq` or tag is out of order. Or a flow counts what was never sent. Or a "
                "later transfer of a message contradicts the first.",
     .usual_causes = "A counter shared by threads, or kept across a reconnect",
     .what_to_do = "Report this to the authors of the sender's library. A counter may be shared by threads, "
                   "or kept across a reconnect."},
    {.kind = Kind::unexpected_frame,
     .name = "unexpected_frame",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "A frame is not allowed here",
     .roles = {Role::violation},
     .log_must_show = {Omission::order},
     .meaning = "The frame is not allowed in this state, or from this side.",
     .usual_causes = "Frames before `open` or `hello`, or after `close`",
     .what_to_do = "Look at the order in which the sender starts and stops, or report this to the authors of "
                   "its library."},
    {.kind = Kind::header_mismatch,
     .name = "header_mismatch",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "The two sides speak different protocols",
     .roles = {Role::violation},
     .meaning =
         "The protocol headers differ, or one side speaks HTTP, TLS or PROXY where the other does not.",
     .usual_causes = "No SASL where it is required; `amqps://` or `ws://` on a plain port",
     .what_to_do = "Check the scheme and port of the client's URL."},
    {.kind = Kind::unknown_op,
     .name = "unknown_op",
     .severity = Severity::warning,
     .rank = Rank::fault,
     .summary = "The protocol does not define this method or op",
     .roles = {Role::violation, Role::undecoded},
     .protocols = amqp091_and_firemq,
     .meaning = "A peer sent a method or op that the protocol does not define.",
     .usual_causes = "A newer client",
     .what_to_do = "Compare the versions of the client and the broker."},
    {.kind = Kind::unknown_delivery,
     .name = "unknown_delivery",
     .severity = Severity::warning,
     .rank = Rank::fault,
     .summary = "An ack or nack is for an unknown tag",
     .roles = {Role::violation},
     .protocols = amqp091_and_firemq,
     .meaning = "A single `ack` or `nack` has a delivery tag that is unknown, or was already acknowledged.",
     .usual_causes = "A double ack; a `no_ack` delivery; a tag from an earlier connection",
     .what_to_do = "Acknowledge each delivery once, on the channel that it came on."},
    {.kind = Kind::terms_differ,
     .name = "terms_differ",
     .severity = Severity::warning,
     .rank = Rank::fault,
     .summary = "The two sides disagree on the settings of a link",
     .roles = {Role::violation},
     .protocols = amqp_only,
     .meaning = "The two sides disagree on something that matters: a filter is dropped, a settle mode is "
                "refused or broken, a closing detach is answered by one that does not close, a link cannot "
                "be resumed, or a queue is taken for a topic.",
     .usual_causes = "A feature that the broker lacks",
     .what_to_do = "Compare the two frames that the finding names."},
});

inline constexpr auto state_violation_variants = std::to_array<Variant>({
    {.id = FindingId::credit_exceeded_on_link,
     .wording = "{Party} sent a message on {place} at delivery-count {delivery_count}. That is beyond all "
                "the credit that {peer} has granted."},
    {.id = FindingId::credit_exceeded_on_subscription,
     .wording =
         "{Party} delivered tag {tag} from {place}. That is beyond all the credit that {peer} has granted."},

    {.id = FindingId::window_exceeded_by_transfer,
     .wording = "{Party} sent transfer {transfer_id} on {place}. That is beyond every session window that "
                "{peer} has opened."},

    {.id = FindingId::bad_handle_detached,
     .wording = "{Party} sent {type} on handle {handle}, which it detached in {detached_in}."},
    {.id = FindingId::bad_handle_in_use,
     .wording = "{Party} attached handle {handle}, which {address|link \"{link_name}\"|{address}} has used "
                "since {attached_in}."},
    {.id = FindingId::bad_handle_not_attached,
     .wording = "{Party} sent {type} on handle {handle}, which it has not attached."},
    {.id = FindingId::bad_handle_over_maximum,
     .wording = "{Party} attached handle {handle}. That is over the handle-max of {limit} announced in "
                "{announced_in}.",
     .advice = "Open fewer links on one session, or raise the handle-max."},

    {.id = FindingId::bad_channel_closed,
     .wording = "{Party} sent {type} on channel {channel}, which was closed in {closed_in}.",
     .advice = "Open a new channel. A channel cannot be used after a close or an error."},
    {.id = FindingId::bad_channel_never_opened,
     .wording = "{Party} sent {type} on channel {channel}, which it never opened.",
     .advice = "Open each channel before it is used, also after a reconnect."},
    {.id = FindingId::bad_channel_no_begin_to_answer,
     .wording = "{Party} answered a begin on channel {channel}, but {peer} has no unanswered begin there."},
    {.id = FindingId::bad_channel_no_session,
     .wording = "{Party} sent {type} on channel {channel}, where it has begun no session."},
    {.id = FindingId::bad_channel_over_maximum,
     .wording = "{Party} opened channel {channel}. That is over the channel-max of {limit} that was agreed "
                "in {agreed_in}.",
     .advice = "Close the channels that are not needed, or raise the channel-max."},
    {.id = FindingId::bad_channel_session_ended,
     .wording = "{Party} sent {type} on channel {channel}, whose session it ended in {ended_in}."},
    {.id = FindingId::bad_channel_session_in_use,
     .wording = "{Party} began a session on channel {channel}, which has been in use since {begun_in}."},
    {.id = FindingId::bad_channel_session_over_maximum,
     .wording = "{Party} began a session on channel {channel}. That is over the channel-max of {limit} "
                "announced in {announced_in}.",
     .advice = "End the sessions that are not needed, or raise the channel-max."},
    {.id = FindingId::bad_channel_still_open,
     .wording = "{Party} opened channel {channel}, which has been open since {opened_in}.",
     .advice = "Look for two threads that open channels on one connection."},
    {.id = FindingId::bad_channel_wrong_for_method,
     .wording = "{Party} sent {method} on channel {channel}. {is_of_connection|That channel is only for the "
                "connection's own methods|That method belongs on channel 0}.",
     .advice = "Report this to the authors of the sender's library."},

    {.id = FindingId::bad_sequence_changed_in_delivery,
     .wording = "{Party} changed the {field} in the middle of a delivery on {place}. The delivery began in "
                "{began}."},
    {.id = FindingId::bad_sequence_delivery_count,
     .wording = "{Party} counts deliveries on {place} that were never sent. Its delivery-count is {stated}, "
                "but {peer} has only reached {sent}.",
     .advice = "Report this to the authors of its library. It may count each transfer of a split message, or "
               "guess where the count starts."},
    {.id = FindingId::bad_sequence_delivery_id,
     .wording = "{Party} sent delivery-id {id} on {place}, but the next id of its session is {expected}."},
    {.id = FindingId::bad_sequence_guessed_incoming_id,
     .wording = "{Party} sent next-incoming-id {stated} before it could have seen the begin in {begin}. That "
                "begin starts the count at {first_id}.",
     .advice = "A flow must leave that field out until the begin has arrived."},
    {.id = FindingId::bad_sequence_guessed_delivery_count,
     .wording =
         "{Party} sent delivery-count {guess} on {place} before it could have seen the attach in {attach}. "
         "That attach starts the count at {initial}, so the two sides disagree about the credit.",
     .advice = "A flow must leave that field out until the attach has arrived."},
    {.id = FindingId::bad_sequence_incoming_id,
     .wording = "{Party} counts transfers that were never sent. Its next-incoming-id is {stated}, but {peer} "
                "has only reached {sent}."},
    {.id = FindingId::bad_sequence_seq,
     .wording = "{Party} sent seq {seq}, but the next seq of the connection is {expected}. Confirms may now "
                "match the wrong messages."},
    {.id = FindingId::bad_sequence_tag,
     .wording = "{Party} sent tag {tag}, but the next tag of the connection is {expected}."},

    {.id = FindingId::unexpected_frame_after_close,
     .wording = "{Party} sent {type} after its close in {close}."},
    {.id = FindingId::unexpected_frame_after_sasl_outcome,
     .wording = "{Party} sent {type} after the SASL outcome."},
    {.id = FindingId::unexpected_frame_again,
     .wording = "{Party} sent {type} again. The first one is in {first}."},
    {.id = FindingId::unexpected_frame_before_challenge,
     .wording = "{Party} sent {type} before any challenge."},
    {.id = FindingId::unexpected_frame_before_login,
     .wording = "{Party} sent {type} before {is_client|welcome|hello}."},
    {.id = FindingId::unexpected_frame_before_open, .wording = "{Party} sent {type} before its open."},
    {.id = FindingId::unexpected_frame_before_sasl_init,
     .wording = "{Party} sent {type} before the sasl-init."},
    {.id = FindingId::unexpected_frame_content_without_method,
     .wording = "{Party} sent {sent} on channel {channel}, with no method before it.",
     .advice = "Look for two threads that share the channel."},
    {.id = FindingId::unexpected_frame_header_after_open,
     .wording = "{Party} sent another protocol header on a connection that is already open."},
    {.id = FindingId::unexpected_frame_header_again, .wording = "{Party} sent its protocol header again."},
    {.id = FindingId::unexpected_frame_inside_message,
     .wording = "{Party} sent {sent} on channel {channel} in the middle of a message. That message began in "
                "{began}.",
     .advice = "Look for two threads that share the channel."},
    {.id = FindingId::unexpected_frame_magic,
     .wording = "{Party} sent the magic bytes. Only a client sends those, at the start of a connection."},
    {.id = FindingId::unexpected_frame_not_subscribed,
     .wording = "{Party} delivered to sub {sub}, which is not subscribed."},
    {.id = FindingId::unexpected_frame_transfer_from_receiver,
     .wording = "{Party} sent a transfer on {place}, where it is the receiver."},
    {.id = FindingId::unexpected_frame_unknown_rid,
     .wording = "{Party} sent {type} for rid {rid}, but no open request has that rid."},
    {.id = FindingId::unexpected_frame_unrequested_reply,
     .wording = "{Party} sent {type} on channel {channel}, where no {request} waits for an answer."},
    {.id = FindingId::unexpected_frame_without_header,
     .wording = "{Party} sent {type} without the {is_sasl|AMQP|SASL} protocol header before it."},
    {.id = FindingId::unexpected_frame_wrong_side,
     .wording = "{Party} sent {type}, which only the other side may send."},

    {.id = FindingId::header_mismatch_amqp,
     .wording = "{Party} asked for {asked}, but {peer} answered with {answered}.",
     .advice = "{is_version_1|Enable AMQP 1.0 on the broker|{wants_sasl|Make the client's security settings "
               "match those of the port|Give the client credentials, or enable SASL ANONYMOUS}}."},
    {.id = FindingId::header_mismatch_amqp091,
     .wording = "{Party} refused the protocol header of {peer}, and {asks_for_091|asks for another version "
                "of AMQP|asks for AMQP 0-9-1}.",
     .advice = "Check the client's library and port."},
    {.id = FindingId::header_mismatch_foreign_client,
     .wording = "{Party} spoke {spoken} in {spoken_in}, but the broker answers in plain {protocol}."},
    {.id = FindingId::header_mismatch_foreign_peer,
     .wording = "{Party} speaks {spoken}, but {peer} speaks {protocol}."},
    {.id = FindingId::header_mismatch_proxy_header,
     .wording = "{Party} began with a PROXY header, and {peer} hung up in {hung_up_in}.",
     .advice = "Turn the PROXY protocol on in the broker, or off in the load balancer."},
    {.id = FindingId::header_mismatch_wrong_port,
     .wording = "{Party} spoke {spoken} on the port for {protocol}, and {peer} hung up in {hung_up_in}."},

    {.id = FindingId::unknown_op_firemq, .wording = "{Party} sent op {op}, which version 1 does not define."},
    {.id = FindingId::unknown_op_method,
     .wording = "{Party} sent method {class_id}.{method_id}, which neither AMQP 0-9-1 nor RabbitMQ defines."},

    {.id = FindingId::unknown_delivery_tag,
     .wording = "{Party} sent {method} for tag {tag}, which {was_delivered|was never delivered|does not wait "
                "for an ack}.",
     .advice = "{was_delivered|Look for a tag that was kept across a reconnect, or that belongs to another "
               "channel|Look for a double ack, or an ack of a no_ack delivery}."},

    {.id = FindingId::terms_differ_detach_not_closing,
     .wording = "{Party} was asked to close the link to {place} in {detach}. It answered with a detach that "
                "does not close the link.",
     .advice = "Upgrade the broker or the client. RabbitMQ 3 answers like this, and a client that waits for "
               "closed=true then hangs."},
    {.id = FindingId::terms_differ_filter_dropped,
     .wording = "{Party} dropped the filter {key} ({value}) that {peer} asked for on {place} in {attach}. So "
                "it sends every message.",
     .advice = "See whether the broker supports that filter on this kind of queue or topic."},
    {.id = FindingId::terms_differ_not_resumed,
     .wording = "{Party} knows of nothing unsettled on {place}, but {peer} resumed the link in {attach} with "
                "{unsettled:unsettled message}.",
     .advice = "Expect those messages to be lost or to come twice. Many brokers cannot resume a link."},
    {.id = FindingId::terms_differ_queue_or_topic,
     .wording = "{Party} waits on {place} as a {went_to_topic|topic|queue}, but the message in {publish} was "
                "sent to it as a {went_to_topic|queue|topic}. So the consumer gets nothing.",
     .advice = "Make the publisher and the consumer use the same kind. On Artemis, use the same routing type "
               "(anycast or multicast)."},
    {.id = FindingId::terms_differ_settle_mode_broken,
     .wording = "{Party} sent {is_settled|an unsettled|a settled} message on {place}. Its attach in {attach} "
                "had promised only {is_settled|settled|unsettled} messages.",
     .advice = "Make the transfers fit the settle mode. {is_settled|The receiver may never give an outcome, "
               "so a send that waits for one hangs|The receiver cannot refuse a settled message}."},
    {.id = FindingId::terms_differ_settle_mode_refused,
     .wording = "{Party} answered with {field} {granted} on {place}, but {peer} had asked for {asked} in "
                "{attach}. The client then gave up.",
     .advice = "Have the client ask for the mode that this broker offers."},
});

} // namespace mqlens::analysis::diagnosis::rows
