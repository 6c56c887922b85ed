// SPDX-License-Identifier: MIT
//
// Connections, sessions and links that ended, or never began.
#pragma once

#include "analysis/diagnosis/catalogue/rows/columns.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr auto ending_kinds = std::to_array<KindInfo>({
    {.kind = Kind::peer_error,
     .name = "peer_error",
     .severity = Severity::error,
     .rank = Rank::ending,
     .summary = "One side closed something with an error",
     .roles = {Role::complaint, Role::ending},
     .evidence = Evidence::stated,
     .meaning = "A `detach`, `end` or `close` carries an error, or the broker cancels a consumer. In FireMQ: "
                "a fatal `error`, `cancelled`, or a `close` with an error code.",
     .usual_causes = "Whatever the error says",
     .what_to_do = "Start from the error. The log of the side that sent it may say more."},
    {.kind = Kind::peer_closed,
     .name = "peer_closed",
     .severity = Severity::note,
     .rank = Rank::ending,
     .summary = "One side closed something in a routine way",
     .roles = {Role::ending},
     .evidence = Evidence::stated,
     .meaning = "A routine ending: `amqp:connection:forced`, `amqp:link:detach-forced`, a redirect, or the "
                "reply code 320 (connection-forced). Also a client that leaves without a close, when no "
                "answer is due from either side."},
    {.kind = Kind::connection_lost,
     .name = "connection_lost",
     .severity = Severity::warning,
     .rank = Rank::ending,
     .summary = "A connection was cut without a close frame",
     .roles = {Role::ending},
     .meaning = "A TCP FIN or reset came without a close frame. That is always a finding if it came from the "
                "broker. From a client, it is one only if the client had unfinished work, was in its "
                "handshake or in the middle of a message, or had long been silent.",
     .usual_causes = "A process that was killed; a proxy's idle limit",
     .what_to_do = "See whether a process died at that time, or a proxy dropped the connection."},
    {.kind = Kind::link_stolen,
     .name = "link_stolen",
     .severity = Severity::warning,
     .rank = Rank::ending,
     .summary = "Another attach took the link",
     .roles = {Role::explained_ending},
     .protocols = amqp_only,
     .evidence = Evidence::stated,
     .meaning = "The broker detached a link with `amqp:link:stolen`. The text names the other receiver, if "
                "its attach is in the capture.",
     .usual_causes = "Event Hubs consumers that rebalance; two links of one name",
     .what_to_do = "Look for two consumers that claim the same work."},
    {.kind = Kind::auth_failed,
     .name = "auth_failed",
     .severity = Severity::error,
     .rank = Rank::fault,
     .summary = "The login was refused",
     .roles = {Role::explained_ending, Role::credentials},
     .is_refusal = true,
     .evidence = Evidence::stated,
     .meaning = "`sasl-outcome` is not ok, or the broker answered a login with 403.",
     .usual_causes = "A wrong password; a mechanism that the broker does not offer",
     .what_to_do = "Check the credentials, and that the broker offers the client's SASL mechanism."},
    {.kind = Kind::connect_failed,
     .name = "connect_failed",
     .severity = Severity::warning,
     .rank = Rank::fault,
     .summary = "A client could not connect",
     .meaning = "Attempts to reach a broker's port were refused or unanswered, or the TLS handshake failed. "
                "No attempt succeeded within the stall time.",
     .usual_causes = "A broker that is down; a firewall; an untrusted certificate",
     .what_to_do =
         "See whether the broker is running, and whether a firewall or the TLS settings stop the client."},
});

inline constexpr auto ending_variants = std::to_array<Variant>({
    {.id = FindingId::peer_error_channel_closed,
     .wording = "{Party} closed channel {channel}{preceding}: {reason}."},
    {.id = FindingId::peer_error_connection_closed,
     .wording = "{Party} closed the connection{preceding}: {reason}."},
    {.id = FindingId::peer_error_consumer_cancelled,
     .wording =
         "{Party} cancelled the consumer of {place}. Its channel stays open, but it gets no more messages.",
     .advice = "See who deleted the queue, or whether the queue's node went down. The client must then "
               "consume again."},
    {.id = FindingId::peer_error_fatal, .wording = "{Party} ended the connection{preceding}: {reason}."},
    {.id = FindingId::peer_error_link_detached, .wording = "{Party} detached {place}{preceding}: {reason}."},
    {.id = FindingId::peer_error_refused_link_detached,
     .wording = "{Party} detached {place} with that error."},
    {.id = FindingId::peer_error_refused_publish_channel,
     .wording = "{Party} closed channel {channel} with that error."},
    {.id = FindingId::peer_error_session_ended,
     .wording = "{Party} ended the session on channel {channel}{preceding}: {reason}."},
    {.id = FindingId::peer_error_subscription_cancelled,
     .wording = "{Party} cancelled the subscription to {place}: {reason}.",
     .advice = "See who deleted the queue."},
    {.id = FindingId::peer_error_virtual_host_refused,
     .wording = "{Party} closed the connection{preceding}: {reason}.",
     .advice = "Check the name of the virtual host, and that the user has access to it."},
    {.id = FindingId::peer_error_no_such_violation,
     .wording =
         "That complaint is false: the capture has every frame, and {peer} kept within the "
         "limit.{granted_in|| The flow in {granted_in} still left it credit for {credit_left:message}.}",
     .advice = "Send this report to the authors of the library that complains. It has counted wrongly."},
    {.id = FindingId::peer_error_asked_for_durability,
     .wording =
         "The attach had asked for a {is_source|target|source} that is {is_durable|not durable|durable}.",
     .advice = "Set the field durable of that {is_source|target|source} to fit the queue. Or use an address "
               "that does not declare the queue."},
    {.id = FindingId::peer_error_queue_deleted_by,
     .wording = "Client {client} had deleted the queue in {deleted_in}.",
     .advice = "See why that client deleted it. The consumer must declare the queue and consume again."},

    {.id = FindingId::peer_closed_aborted,
     .wording = "{Party} says that its client left without a close frame. The capture does not show that."},
    {.id = FindingId::peer_closed_consumer_in_doubt,
     .wording = "{Party} cancelled the consumer of {place}. The capture does not show whether the client "
                "itself deleted the queue."},
    {.id = FindingId::peer_closed_consumer_of_deleted_queue,
     .wording = "{Party} cancelled the consumer of {place}, because the client itself deleted that queue in "
                "{deleted_in}."},
    {.id = FindingId::peer_closed_no_free_session,
     .wording = "{Party} had no free session on {place} for the attach in {attach}. That is usual on an idle "
                "queue."},
    {.id = FindingId::peer_closed_subscription_of_deleted_queue,
     .wording = "{Party} cancelled the subscription to {place}, because the client itself deleted that queue "
                "in {deleted_in}."},
    {.id = FindingId::peer_closed_unseen_attach_timed_out,
     .wording = "{Party} timed out an attach for {place} that is not in the capture. That is usual if the "
                "attach asked for any free session on an idle queue."},
    {.id = FindingId::peer_closed_without_close, .wording = "{Party} left without a close frame."},
    {.id = FindingId::peer_closed_idle_despite_renewals,
     .wording = "The client had renewed a lock {renewals:time}, starting in {first_renewal}. The renewals "
                "did not name the link, so the broker counted the link as idle.",
     .advice = "Set associated-link-name in each renewal, or update the library."},

    {.id = FindingId::connection_lost_after_credentials,
     .advice = "Check the credentials. Some brokers refuse a login by hanging up."},
    {.id = FindingId::connection_lost_after_silence,
     .wording = "{Party} {is_reset|hung up|reset the connection} without a close frame. Before that it had "
                "sent nothing for {silence}, since {last_frame}.",
     .advice = "See whether its process was frozen, and then killed."},
    {.id = FindingId::connection_lost_at_risk_deliveries,
     .wording = "In the last {span}, the client had got {messages:message} from {address}{is_certain| and "
                "acknowledged none. If it consumes without acknowledgements, any|, with no acknowledgement "
                "needed. Any} that it had not finished are lost."},
    {.id = FindingId::connection_lost_at_risk_publishes,
     .wording =
         "In the last {span}, the client had published {messages:message} to {address} {is_certain|that were "
         "not seen to be confirmed|without confirms}. Any that were still on their way are lost."},
    {.id = FindingId::connection_lost_awaiting_outcomes,
     .wording = "{Party} {is_reset|hung up|reset the connection} without a close frame. It was still waiting "
                "for {uses_acks|the outcome|the confirm} of {messages:message} to {place}.",
     .advice = "See whether its process died at that time."},
    {.id = FindingId::connection_lost_broker_in_handshake,
     .wording = "{Party} {is_reset|hung up|reset the connection} in the handshake{preceding}.",
     .advice = "Look in the broker's log. Brokers hang up on a client that skips SASL, and on a user, "
               "virtual host or number of connections that they do not allow.",
     .is_refusal = true},
    {.id = FindingId::connection_lost_broker_owes_answer,
     .wording = "{Party} {is_reset|hung up|reset the connection} instead of answering {request}.",
     .advice = "Compare the SASL and TLS settings of both sides, and look in the broker's log.",
     .is_refusal = true},
    {.id = FindingId::connection_lost_by_broker,
     .wording = "{Party} {is_reset|hung up|reset the connection} without a close frame{preceding}.",
     .advice = "See whether the broker's process died at that time. If not, look for a proxy on the way that "
               "dropped the connection."},
    {.id = FindingId::connection_lost_client_in_handshake,
     .wording = "{Party} {is_reset|hung up|reset the connection} in the handshake{preceding}.",
     .advice = "Look in the client's log. It may have failed on what the broker sent, or given up waiting."},
    {.id = FindingId::connection_lost_client_owes_answer,
     .wording = "{Party} {is_reset|hung up|reset the connection} instead of answering {request}.",
     .advice = "If this is a health check, do nothing. Otherwise, see whether the client has a SASL "
               "mechanism in common with the broker, or refuses PLAIN without TLS."},
    {.id = FindingId::connection_lost_data_unread,
     .wording = "{Party} {is_reset|hung up|reset the connection} before it had read all the data.",
     .advice = "See whether its process was killed at that time."},
    {.id = FindingId::connection_lost_encrypted_after_silence,
     .wording = "{Party} {is_reset|hung up|reset the connection} without a close frame, {silence} after its "
                "last data.",
     .advice = "Look in its log, and have the client send heartbeats. Either the process died, or an idle "
               "timeout ran out in it or in a device on the way."},
    {.id = FindingId::connection_lost_holding_messages,
     .wording = "{Party} {is_reset|hung up|reset the connection} without a close frame while it held "
                "{messages:message} from {place}.",
     .advice = "See whether its process died at that time."},
    {.id = FindingId::connection_lost_idle_client,
     .wording = "{Party} {is_reset|hung up|reset the connection} without a close frame. The client had sent "
                "nothing for {silence}, since {last_frame}. The capture shows no heartbeats being agreed.",
     .advice = "Turn heartbeats on in the client. Either the broker died, or an idle timeout ran out in it "
               "or in a device on the way."},
    {.id = FindingId::connection_lost_in_transaction,
     .wording = "{Party} {is_reset|hung up|reset the connection} without a close frame, in the middle of a "
                "transaction.",
     .advice = "See whether its process died at that time."},
    {.id = FindingId::connection_lost_in_message,
     .wording = "{Party} {is_reset|hung up|reset the connection} in the middle of a message, after "
                "{last_frame}. That message never reached the broker.",
     .advice = "Wait for a confirm, and close the connection, before the program exits. Now it exits or "
               "destroys its socket before all is written.",
     .is_fault = true},
    {.id = FindingId::connection_lost_no_sasl_mechanism,
     .wording = "{Party} {is_reset|hung up|reset the connection}, because {peer} offered no SASL mechanism "
                "in {offer}.",
     .advice = "Look at the SASL settings of the broker's listener. See whether its SASL library has any "
               "mechanisms installed.",
     .is_refusal = true},
    {.id = FindingId::connection_lost_open_request,
     .wording = "{Party} {is_reset|hung up|reset the connection} without a close frame, while {request} had "
                "no answer yet.",
     .advice = "See whether its process died at that time, or it gave up waiting."},
    {.id = FindingId::connection_lost_small_frame_max,
     .wording = "The client had asked for a frame-max of {frame_max} in {asked_in}.",
     .advice = "Raise frame-max, or update the library. RabbitMQ 4.1 and later want at least 8192."},
    {.id = FindingId::connection_lost_after_same_time,
     .wording = "It mostly happened after {time} {is_silence|from the start of the connection|of silence}.",
     .advice = "{is_silence|Look for a proxy or a load balancer that limits the age of a connection to "
               "{time}|Have the client send heartbeats, at an interval well under {time}. This is an idle "
               "timeout of {time}, most likely in a proxy or a load balancer}."},

    {.id = FindingId::link_stolen_by_attach,
     .wording = "{is_same_client|Client {client}|The same client} took it with the attach in {attach}.",
     .advice =
         "Look for two consumers that claim the same work. This is routine only while consumers rebalance."},

    {.id = FindingId::auth_failed_login,
     .wording = "{Party} refused the login{user|| of user \"{user}\"} by {peer}: {reason}.",
     .advice = "Check the credentials."},
    {.id = FindingId::auth_failed_sasl,
     .wording = "{Party} refused the {mechanism||{mechanism} }login{user|| of user \"{user}\"} by {peer}, "
                "with SASL code {code}.",
     .advice = "{has_bad_credentials|Look in the broker's log|Check the credentials}."},

    {.id = FindingId::connect_failed_broker_tls_alert,
     .wording = "{Party} could not connect to {server}. The broker ended the TLS handshake with {alert} in "
                "{alert_in}.",
     .advice = "Compare the TLS versions and ciphers of both sides. See whether the broker wants a client "
               "certificate.",
     .is_refusal = true},
    {.id = FindingId::connect_failed_client_tls_alert,
     .wording = "{Party} could not connect to {server}. The client ended the TLS handshake with {alert} in "
                "{alert_in}.",
     .advice = "Check that the client trusts the broker's certificate, and that the certificate's name and "
               "dates are right."},
    {.id = FindingId::connect_failed_broker_certificate,
     .wording = "{Party} could not connect to {server}. It refused the broker's certificate with {alert} in "
                "{alert_in}.",
     .advice = "Renew the certificate of the broker, or of the proxy in front of it. If its dates are right, "
               "check the client's clock."},
    {.id = FindingId::connect_failed_refused,
     .wording = "{Party} could not connect: {server} refused {count:attempt}.",
     .advice = "See whether the broker is running and listens on that port, or whether a firewall rejects "
               "the connection."},
    {.id = FindingId::connect_failed_tls_certificate,
     .wording = "{Party} could not connect to {server}. It ended the TLS handshake after it got the broker's "
                "certificate.",
     .advice = "Check that the client trusts that certificate, and that the certificate's name and dates are "
               "right."},
    {.id = FindingId::connect_failed_tls_hello_refused,
     .wording = "{Party} could not connect: {server} hung up in {hung_up_in}, after the client's TLS hello.",
     .advice = "See whether that port takes TLS and this server name, or whether a firewall or proxy blocks "
               "the connection."},
    {.id = FindingId::connect_failed_tls_hello_unanswered,
     .wording = "{Party} could not connect: {server} accepted the TCP connection, but left the TLS hello "
                "unanswered for {duration}.{was_acknowledged| TCP never acknowledged the hello.|}",
     .advice = "{was_acknowledged|Look for a firewall that lets no TLS through on that port, or a path that "
               "drops large packets|Look for a broker that is stuck, or a proxy with no broker behind it}."},
    {.id = FindingId::connect_failed_unanswered,
     .wording = "{Party} could not connect for {duration}: {server} left {count:attempt} unanswered.",
     .advice = "Look for a firewall that drops packets to that port, or a host that is down."},

    {.id = FindingId::consumer_known_from_state,
     .wording =
         "The name of the queue comes from the broker's state. The state also says that the consumer "
         "{acknowledges|need not|must} acknowledge{has_never_done_so||, and that it has never done so}."},
    {.id = FindingId::repeated,
     .wording = "This happened {times} times{connections||| on {connections} connections}{period||, about "
                "every {period}}. The last time was in {last}."},
    {.id = FindingId::wrong_port,
     .wording = "Port {port} is the usual one for {service}, and not for AMQP.",
     .advice = "Correct the port in the client's address. AMQP is on 5672, or on 5671 with TLS."},
});

} // namespace mqlens::analysis::diagnosis::rows
