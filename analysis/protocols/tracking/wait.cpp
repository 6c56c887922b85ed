// SPDX-License-Identifier: MIT
#include "analysis/protocols/tracking/wait.hpp"

namespace mqlens::analysis::protocols {
namespace {

using For = Wait::For;

std::uint32_t held_in(const Wait& wait) {
    return wait.held.value_or(wait.link != nullptr ? wait.link->unsettled.size() : 0);
}

Finding describe_credit_stall(const Wait& wait) {
    const NoCreditSince since = wait.what == For::first_credit  ? NoCreditSince::link_opened
                                : wait.what == For::more_credit ? NoCreditSince::used_up
                                                                : NoCreditSince::set_to_zero;
    if (wait.owed_by == Side::server) {
        return finding(FindingId::credit_stall_publisher, since, wait.began);
    }
    if (const std::uint32_t held = held_in(wait); held > 0) {
        return finding(FindingId::credit_stall_consumer_busy, since, wait.began, held);
    }
    if (wait.what == For::first_credit) {
        return finding(FindingId::credit_stall_consumer_never_granted, since, wait.began,
                       wait.link->has_available);
    }
    return finding(FindingId::credit_stall_consumer_idle, since, wait.began, wait.link->settlements > 0);
}

Finding describe_window_stall(const Wait& wait) {
    if (const std::uint32_t held = held_in(wait); held > 0 && wait.owed_by == Side::client) {
        return finding(FindingId::window_stall_unsettled, wait.began, held);
    }
    return wait.owed_by == Side::server ? finding(FindingId::window_stall_broker, wait.began)
                                        : finding(FindingId::window_stall_client, wait.began);
}

OpenRequest request_of(const Wait& wait) {
    return {wait.request, wait.began.packet};
}

Finding describe_ignored_ending(const Wait& wait) {
    const std::uint32_t sent_since =
        wait.link != nullptr && wait.link->sender == wait.owed_by ? wait.link->sent_since_stop : 0;
    return finding(FindingId::unanswered_ending, request_of(wait), sent_since, wait.owed_by == Side::client);
}

Finding describe_unanswered(const Wait& wait, bool was_cut_short) {
    const bool is_drain = wait.request == "drain";
    return was_cut_short ? finding(FindingId::unanswered_until_end, request_of(wait), is_drain)
                         : finding(FindingId::unanswered_request, request_of(wait), is_drain);
}

Finding about(const Wait& wait, Time now, Finding finding) {
    // A window is its session's, whichever link used it up.
    return std::move(finding)
        .in(wait.began)
        .by(wait.owed_by)
        .on(wait.what != For::window ? wait.link : nullptr)
        .to(wait.address)
        .lasting(now - wait.began.time);
}

Finding describe(const Wait& wait, bool was_cut_short) {
    switch (wait.what) {
    case For::prefetch: return finding(FindingId::credit_stall_prefetch_full, wait.began);
    case For::window: return describe_window_stall(wait);
    case For::closing_reply: return describe_ignored_ending(wait);
    case For::settlement:
        return finding(FindingId::unconfirmed_settlement, wait.began, wait.owed_by == Side::server);
    case For::handshake:
    case For::answer: return describe_unanswered(wait, was_cut_short);
    default: return describe_credit_stall(wait);
    }
}

} // namespace

Finding overdue(const Wait& wait, Time now, bool was_cut_short) {
    return about(wait, now, describe(wait, was_cut_short));
}

std::optional<Finding> still_open(const Wait& wait, Time now) {
    if (wait.what == For::answer) {
        return about(wait, now, finding(FindingId::pending_request, request_of(wait)));
    }
    if (wait.what == For::window) {
        return about(wait, now,
                     wait.owed_by == Side::server ? finding(FindingId::pending_broker_window, wait.began)
                                                  : finding(FindingId::pending_client_window, wait.began));
    }
    if (wait.is_stall() && wait.owed_by == Side::server) {
        return about(wait, now, finding(FindingId::pending_credit, wait.began));
    }
    return std::nullopt;
}

} // namespace mqlens::analysis::protocols
