// SPDX-License-Identifier: MIT
//
// The advice for a finding that quotes an error condition or a reply code, and has no advice of its own. The
// names are those of the trackers' tables of conditions.
#pragma once

#include "analysis/diagnosis/catalogue/catalogue.hpp"

namespace mqlens::analysis::diagnosis::rows {

inline constexpr std::string_view check_rights =
    "Check the user's permissions, or the claims and expiry of its token.";
inline constexpr std::string_view report_bug =
    "Send this report to the authors of the library that the error is about.";
inline constexpr std::string_view go_there =
    "Have the client connect to the address that the redirect names.";

inline constexpr auto condition_advice = std::to_array<ConditionAdvice>({
    {"amqp:not-found", "Check the address, and that the queue or topic exists."},
    {"amqp:unauthorized-access", check_rights},
    {"com.microsoft:auth-failed", check_rights},
    {"amqp:decode-error", report_bug},
    {"amqp:illegal-state", report_bug},
    {"amqp:not-implemented", "Do not use that feature with this peer."},
    {"amqp:resource-locked", "Look for another client that holds the queue or link."},
    {"amqp:frame-size-too-small", "Raise the max-frame-size."},
    {"amqp:session:window-violation", report_bug},
    {"amqp:session:errant-link", report_bug},
    {"amqp:session:handle-in-use", report_bug},
    {"amqp:session:unattached-handle", report_bug},
    {"amqp:link:transfer-limit-exceeded", report_bug},
    {"amqp:link:message-size-exceeded", "Make the message smaller, or raise the limit."},
    {"amqp:transaction:unknown-id", "See whether the transaction timed out. It had already ended."},
    {"amqp:transaction:timeout", "Commit sooner, or raise the broker's transaction timeout."},
    {"com.microsoft:message-lock-lost", "Renew the lock, or prefetch less."},
    {"com.microsoft:session-lock-lost", "Renew the session's lock."},
    {"com.microsoft:session-cannot-be-locked", "Look for another receiver that holds that session."},
    {"amqp:resource-limit-exceeded", "Look at the limit that the error names."},
    {"amqp:resource-deleted", "See who deleted the queue or topic."},
    {"com.microsoft:server-busy", "Send less for a while, or add capacity. The service is throttling."},
    {"com.microsoft:entity-disabled", "Enable the queue, topic or subscription."},
    {"amqp:link:stolen", "Look for another receiver, or another link of the same name. This is routine only "
                         "while consumers rebalance."},
    {"amqp:connection:redirect", go_there},
    {"amqp:link:redirect", go_there},
    {"403", "Check the user's permissions."},
    {"404", "Check the name of the queue or exchange, and that it has been declared."},
    {"405", "Look for another connection that holds the queue."},
    {"504", "Look for a channel that is used after its close, or by two threads."},
    {"505", "Give each thread a channel of its own."},
    {"506", "Look at the broker's memory and disk."},
    {"540", "Compare the versions of the client and the broker."},
    {container_id_taken_condition, "Give each connection its own container-id (in JMS, the client id). "
                                   "Another connection has the same one."},
    {consumer_timeout_condition, "Acknowledge sooner, or raise the queue's consumer timeout."},
});

} // namespace mqlens::analysis::diagnosis::rows
