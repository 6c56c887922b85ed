// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/cause_rules.hpp"

#include "analysis/diagnosis/catalogue/catalogue.hpp"
#include "analysis/diagnosis/sentence.hpp"
#include "analysis/model/link.hpp"

namespace mqlens::analysis::diagnosis {
namespace {

using enum Kind;
using Scope = CauseRule::Scope;
using Kinds = std::vector<Kind>;

bool always(const Finding& /*cause*/, const Finding& /*effect*/) {
    return true;
}

bool is_same_party(const Finding& cause, const Finding& effect) {
    return cause.subject() == effect.subject();
}

bool is_same_frame(const Finding& cause, const Finding& effect) {
    return cause.frame.id == effect.frame.id;
}

bool is_its_detach(const Finding& cause, const Finding& effect) {
    return cause.ended_by == effect.frame.id;
}

bool lasts_until_effect(const Finding& cause, const Finding& effect) {
    return cause.held_at(effect.frame.time, reaction_time);
}

// The cause was there for most of the wait.
bool lasts_through_wait(const Finding& cause, const Finding& effect) {
    return cause.held_at(effect.frame.time + effect.duration / 2);
}

bool lasts_through_wait_of_same_party(const Finding& cause, const Finding& effect) {
    return is_same_party(cause, effect) && lasts_through_wait(cause, effect);
}

bool follows_ignored_ending(const Finding& cause, const Finding& effect) {
    const bool is_about_its_messages =
        effect.kind == unsettled || effect.kind == unconfirmed || effect.kind == pending;
    return variant_of(cause.id).is_ignored_ending && !variant_of(effect.id).is_ignored_ending &&
           (cause.link == nullptr || cause.link == effect.link) && effect.end() >= cause.frame.time &&
           (is_about_its_messages || effect.frame.side == cause.subject());
}

bool breaks_settle_mode(const Finding& cause, const Finding& effect) {
    return cause.frame.type == effect.frame.type && cause.frame.side == effect.frame.side;
}

// The error says what it answers.
bool is_what_error_complains_of(const Finding& cause, const Finding& effect) {
    const Time since =
        cause.kind == token_expired ? cause.frame.time + cause.duration - reaction_time : cause.frame.time;
    // A peer lets many a bad field pass, so a later complaint may well be of something else.
    const bool is_stale = cause.kind == bad_field && (cause.link == nullptr || cause.link != effect.link) &&
                          !cause.held_at(effect.episode().end, reaction_time) &&
                          !lasts_until_effect(cause, effect);
    const bool is_of_another = cause.kind == unsettled && cause.link != effect.link;
    return effect.meaning != nullptr && effect.meaning->may_answer(cause.kind) && !is_stale &&
           !is_of_another && !is_same_party(cause, effect) && since <= effect.end();
}

// A peer that cannot take a frame gives up at once, and may not say why.
bool is_unexplained_end_just_after(const Finding& cause, const Finding& effect) {
    const bool is_vague = effect.meaning == nullptr || effect.meaning->fault == Condition::Fault::vague;
    return is_vague && !is_same_party(cause, effect) && lasts_until_effect(cause, effect);
}

// What was pipelined behind an attach meets a handle that its refusal has freed.
bool is_handle_error_after_refusal(const Finding& cause, const Finding& effect) {
    return effect.meaning != nullptr && effect.meaning->may_answer(bad_handle) && effect.link == nullptr &&
           is_same_party(cause, effect) && lasts_until_effect(cause, effect);
}

// A client that has freed a link takes the broker's reasons for ending it as a frame for no link.
bool is_handle_error_about_detach(const Finding& cause, const Finding& effect) {
    return effect.meaning != nullptr && effect.meaning->may_answer(bad_handle) &&
           !is_same_party(cause, effect) &&
           std::ranges::count(related_packets(effect), cause.frame.packet) > 0;
}

// The answer came, but under a number that ties it to no request.
bool is_answer_with_wrong_number(const Finding& cause, const Finding& effect) {
    return is_same_party(cause, effect) && cause.frame.id > effect.frame.id &&
           cause.frame.time - effect.frame.time <= reaction_time;
}

bool is_timeout_after_wait(const Finding& cause, const Finding& effect) {
    return effect.link == nullptr && lasts_until_effect(cause, effect);
}

bool is_failed_token_renewal(const Finding& cause, const Finding& effect) {
    return cause.link != nullptr && cause.link->carries_secrets && cause.frame.time > effect.frame.time &&
           cause.frame.time <= effect.frame.time + effect.duration;
}

bool is_auth_error_after_failed_token(const Finding& cause, const Finding& effect) {
    return cause.link != nullptr && cause.link->carries_secrets && cause.link != effect.link &&
           effect.meaning != nullptr && effect.meaning->may_answer(token_expired) &&
           cause.frame.time <= effect.frame.time;
}

// A router tells the publisher at once when the consumer rejects its message, or vanishes with it.
bool is_relayed_by_router(const Finding& cause, const Finding& effect) {
    return effect.is_relayed && cause.subject() == Side::client && cause.end() <= effect.frame.time &&
           lasts_until_effect(cause, effect);
}

bool are_about_consumers_at_same_time(const Finding& cause, const Finding& effect) {
    return cause.subject() == Side::client && effect.subject() == Side::client &&
           effect.frame.time - cause.end() <= reaction_time &&
           (cause.link == nullptr || cause.link->sender == Side::server) &&
           (effect.link == nullptr || effect.link->sender == Side::server);
}

// A consumer that has stopped leaves the queue to grow, and its messages to age.
bool is_consumer_stalled_until_end(const Finding& cause, const Finding& effect) {
    // A consumer that only falls behind is still at work.
    return cause.subject() == Side::client && effect.end() - cause.end() <= reaction_time &&
           effect.id != FindingId::backlog_in_consumer;
}

bool is_why_consumer_left(const Finding& cause, const Finding& effect) {
    return effect.id == FindingId::undelivered_no_consumer && cause.held_at(effect.frame.time, reaction_time);
}

bool is_the_repeated_failure(const Finding& cause, const Finding& effect) {
    return effect.condition == info(cause.kind).name;
}

bool is_limit_error_from_broker(const Finding& cause, const Finding& effect) {
    return effect.meaning != nullptr && effect.meaning->may_answer(leak) &&
           effect.subject() == Side::server &&
           (cause.frame.connection == effect.frame.connection || cause.condition == "connection");
}

bool is_not_routine_close_by_client(const Finding& cause, const Finding& /*effect*/) {
    return cause.kind != peer_closed || cause.subject() == Side::server;
}

bool is_about_same_request(const Finding& cause, const Finding& effect) {
    return lasts_until_effect(cause, effect) && is_same_party(cause, effect) &&
           std::ranges::count(related_packets(effect), cause.frame.packet) > 0;
}

bool ends_its_coordinator(const Finding& cause, const Finding& effect) {
    const bool is_about_transaction =
        effect.kind == rolled_back ||
        (effect.meaning != nullptr && effect.meaning->name.starts_with("amqp:transaction:"));
    return cause.link != nullptr && cause.link->kind == LinkKind::coordinator && is_about_transaction &&
           cause.frame.time <= effect.end();
}

bool is_broker_blocked_too(const Finding& cause, const Finding& effect) {
    return cause.frame.connection != effect.frame.connection && effect.kind != cause.kind &&
           effect.subject() == Side::server && lasts_through_wait(cause, effect);
}

bool is_of_leaked_link(const Finding& cause, const Finding& effect) {
    return cause.frame.connection == effect.frame.connection && is_same_party(cause, effect);
}

bool has_hung(const Finding& cause, const Finding& effect) {
    const bool holds_on = cause.id == FindingId::unsettled_by_stopped_consumer ||
                          cause.id == FindingId::unsettled_by_open_consumer ||
                          (cause.kind == credit_stall && cause.duration > effect.duration + reaction_time);
    return holds_on && cause.end() >= effect.end();
}

// Each message that it passes over takes a place in its window for good.
bool fills_its_window(const Finding& cause, const Finding& /*effect*/) {
    return cause.id == FindingId::unsettled_passed_over;
}

bool waits_for_its_credit(const Finding& cause, const Finding& effect) {
    return !fills_its_window(effect, cause) && lasts_through_wait_of_same_party(cause, effect);
}

// A side that has counted wrongly takes its peer for the one at fault.
bool is_complaint_about_own_count(const Finding& cause, const Finding& effect) {
    return cause.id == FindingId::bad_sequence_guessed_delivery_count && effect.meaning != nullptr &&
           effect.meaning->may_answer(cause.kind);
}

bool is_not_explained_by_hang(const Finding& cause, const Finding& effect) {
    return are_about_consumers_at_same_time(cause, effect) && !has_hung(effect, cause);
}

bool is_about_same_deletion(const Finding& cause, const Finding& effect) {
    const std::vector<std::uint32_t> packets = related_packets(cause);
    return effect.id == FindingId::undelivered_queue_removed &&
           std::ranges::find_first_of(packets, related_packets(effect)) != packets.end();
}

bool ended_its_consumer(const Finding& cause, const Finding& effect) {
    return effect.id == FindingId::not_resumed_consumer && cause.held_at(effect.frame.time, reaction_time);
}

bool is_of_one_publisher(const Finding& cause, const Finding& effect) {
    return cause.id == FindingId::rejected_of_one_publisher && effect.id != cause.id &&
           effect.subject() == Side::client;
}

bool is_consumers_limit(const Finding& cause, const Finding& /*effect*/) {
    return cause.link != nullptr && cause.link->sender == Side::server;
}

bool is_refusal_just_before(const Finding& cause, const Finding& effect) {
    return effect.id == FindingId::stopped_after_trouble &&
           cause.held_at(effect.frame.time + reaction_time, 10 * reaction_time);
}

bool goes_on_meanwhile(const Finding& cause, const Finding& effect) {
    return cause.end() >= effect.frame.time;
}

using Rules = std::vector<CauseRule>;

template <typename T>
std::vector<T> operator+(std::vector<T> some, const std::vector<T>& more) {
    some.insert(some.end(), more.begin(), more.end());
    return some;
}

template <typename Predicate>
Kinds kinds_where(Predicate holds) {
    Kinds kinds;
    for (const KindInfo& row : all_kinds()) {
        if (holds(row)) {
            kinds.push_back(row.kind);
        }
    }
    return kinds;
}

Kinds with_role(Role role) {
    return kinds_where([&](const KindInfo& row) { return row.roles.has(role); });
}

Kinds blocking(Resource resource) {
    return kinds_where([&](const KindInfo& row) { return row.blocks.has(resource); });
}

Kinds waiting_for(Resource resource) {
    return kinds_where([&](const KindInfo& row) { return row.waits_for.has(resource); });
}

Kinds all_endings() {
    return with_role(Role::ending) + with_role(Role::explained_ending);
}

Kinds abnormal_endings() {
    return kinds_where(
        [](const KindInfo& row) { return row.roles.has(Role::ending) && row.severity != Severity::note; });
}

// Two findings that describe one event. No other explanation can be better.
Rules rules_for_one_event() {
    return {
        {with_role(Role::ending), with_role(Role::complaint), Scope::link, is_its_detach},
        {{message_too_large}, {frame_too_large}, Scope::connection, is_same_frame},
        {{rolled_back}, {rejected}, Scope::connection, is_same_frame},
        {{rejected, peer_error}, {bad_field, bad_handle, bad_channel}, Scope::connection, is_same_frame},
        {{unanswered}, {bad_handle, bad_channel}, Scope::connection, is_answer_with_wrong_number},
        {abnormal_endings(), {header_mismatch}, Scope::connection, always},
    };
}

// A peer reacts to what the other did wrong.
Rules rules_by_role() {
    return {
        {with_role(Role::complaint), with_role(Role::violation) + with_role(Role::missed_deadline),
         Scope::connection, is_what_error_complains_of},
        {abnormal_endings(), with_role(Role::violation), Scope::connection, is_unexplained_end_just_after},
        {with_role(Role::wait) + with_role(Role::violation),
         {unanswered},
         Scope::connection,
         follows_ignored_ending},
    };
}

// The exceptions: mechanisms that tie only these kinds.
Rules rules_for_pairs() {
    return {
        {{peer_error}, {link_refused}, Scope::connection, is_handle_error_after_refusal},
        {{peer_error}, {peer_error, peer_closed}, Scope::connection, is_handle_error_about_detach},
        {{token_expired},
         {link_refused, request_failed, unanswered},
         Scope::connection,
         is_failed_token_renewal},
        {{peer_error, link_refused}, {request_failed}, Scope::connection, is_auth_error_after_failed_token},
        {{rejected, unroutable}, {rejected, unsettled}, Scope::address, is_relayed_by_router},
        {{rejected}, {unanswered}, Scope::connection, follows_ignored_ending},
        {{peer_error}, {bad_sequence}, Scope::connection, is_complaint_about_own_count},
        {{credit_stall}, {unsettled}, Scope::link, fills_its_window},
        {{connection_lost}, {unanswered}, Scope::connection, is_about_same_request},
        {{rejected, rolled_back}, all_endings(), Scope::connection, ends_its_coordinator},
        {{rejected, dead_lettered}, {rejected}, Scope::address, is_of_one_publisher},
        {{undelivered}, {peer_error}, Scope::broker, is_about_same_deletion},
        {{unsettled, pending, unconfirmed}, {terms_differ}, Scope::link, breaks_settle_mode},
        {{not_reading}, {publish_paused}, Scope::connection, lasts_through_wait_of_same_party},
        // A broker that has stopped reading keeps the client's heartbeats back too.
        {{idle_timeout}, {publish_paused}, Scope::connection, lasts_through_wait},
    };
}

// What waits for a resource is explained by what blocks that resource, or else by the ending that cut it
// short.
Rules rules_by_resource() {
    using enum Resource;
    return {
        {with_role(Role::ending), blocking(socket) + blocking(peer), Scope::connection,
         is_timeout_after_wait},
        {waiting_for(outcome), blocking(outcome), Scope::link, is_same_party},
        {waiting_for(socket), blocking(socket), Scope::connection, lasts_through_wait},
        {waiting_for(peer), blocking(peer), Scope::connection, lasts_through_wait_of_same_party},
        {waiting_for(session_window), blocking(session_window), Scope::connection,
         lasts_through_wait_of_same_party},
        {waiting_for(credit), blocking(credit), Scope::link, waits_for_its_credit},
        {with_role(Role::unfinished_work), all_endings(), Scope::ending, always},
        // An alarm blocks every publisher, also those that the broker does not tell.
        {waiting_for(session_window) + Kinds{not_reading, window_stall},
         {publish_paused},
         Scope::broker,
         is_broker_blocked_too},
    };
}

// What causes each pattern, and what follows from it.
Rules rules_for_patterns() {
    return {
        {{churn}, with_role(Role::complaint) + all_endings(), Scope::connection, is_the_repeated_failure},
        {with_role(Role::complaint), {leak}, Scope::anywhere, is_limit_error_from_broker},
        {{duplicate},
         all_endings() + blocking(Resource::outcome),
         Scope::origin,
         is_not_routine_close_by_client},
        {{duplicate}, blocking(Resource::outcome), Scope::link, lasts_through_wait},
        {{uneven_dispatch}, {credit_stall, unsettled}, Scope::link, has_hung},
        {{unsettled, pending, credit_stall}, {uneven_dispatch}, Scope::link, is_not_explained_by_hang},
        {{credit_stall}, {leak}, Scope::address, is_of_leaked_link},
        {{not_resumed},
         abnormal_endings() + Kinds{unsettled, request_failed},
         Scope::connection,
         ended_its_consumer},
        {{credit_stall}, {not_resumed}, Scope::link, always},
        {{undelivered, backlog, expired}, {not_resumed}, Scope::address, always},
        {{backlog, expired}, {slow_link}, Scope::address, is_consumers_limit},
        {{unsettled, pending, rejected, dead_lettered, rolled_back, backlog, churn, connection_lost},
         {redelivery_loop},
         Scope::address,
         are_about_consumers_at_same_time},
        {waiting_for(Resource::queue), blocking(Resource::queue), Scope::address,
         is_consumer_stalled_until_end},
        {{expired, backlog}, {undelivered}, Scope::address, always},
        {{expired}, {backlog}, Scope::address, always},
        {{backlog, expired}, {unsettled}, Scope::address, is_consumer_stalled_until_end},
        {{undelivered}, abnormal_endings(), Scope::connection, is_why_consumer_left},
        {{duplicate}, {undelivered}, Scope::link, is_same_frame},
        {{pending}, {backlog}, Scope::address, are_about_consumers_at_same_time},
        {{pending}, {throttled}, Scope::link, is_same_party},
    };
}

// All but the last of these make the fallback needless.
Rules rules_for_fallbacks() {
    const Kinds fallbacks = with_role(Role::fallback);
    const Kinds explanations = kinds_where([](const KindInfo& row) {
        return row.severity != Severity::note && row.rank != Rank::fault && !row.roles.has(Role::fallback);
    });
    return {
        {fallbacks, explanations, Scope::connection, goes_on_meanwhile},
        {fallbacks, explanations, Scope::address, goes_on_meanwhile},
        {fallbacks, {undelivered, publish_paused}, Scope::broker, goes_on_meanwhile},
        {fallbacks, {rejected, unroutable, request_failed}, Scope::link, is_refusal_just_before},
    };
}

} // namespace

std::span<const CauseRule> cause_rules() {
    static const Rules all = rules_for_one_event() + rules_by_role() + rules_for_pairs() +
                             rules_by_resource() + rules_for_patterns() + rules_for_fallbacks();
    return all;
}

} // namespace mqlens::analysis::diagnosis
