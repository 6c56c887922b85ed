// SPDX-License-Identifier: MIT
//
// Dispositions, outcomes and transactions.
#include "analysis/amqp/tracker.hpp"
#include "analysis/words.hpp"

namespace mqlens::analysis {
namespace {

using amqp::Composite;
using amqp::Descriptor;

// The unwrapped ids from `first` to `last`.
std::pair<std::int64_t, std::int64_t> range_of(const Session::Half& half, const Composite& disposition) {
    const std::uint32_t first = disposition.number("disposition.first").value_or(0);
    const std::int64_t start = unwrap(first, half.latest_delivery_id);
    const std::uint32_t last = disposition.number("disposition.last").value_or(first);
    return {start, last >= first ? start + (last - first) : unwrap(last, start)};
}

Outcome outcome_of(const Composite& outcome) {
    switch (outcome.definition() != nullptr ? outcome.definition()->code : amqp::schema::no_code) {
    case Descriptor::accepted: return Outcome::accepted;
    case Descriptor::rejected: return Outcome::rejected;
    case Descriptor::released: return Outcome::released;
    case Descriptor::modified: return Outcome::modified;
    case Descriptor::declared: return Outcome::declared;
    default: return Outcome::none;
    }
}

} // namespace

bool covers_delivery(const Session::Half& half, const Composite& disposition) {
    const auto [first, last] = range_of(half, disposition);
    const auto found = half.deliveries.lower_bound(first);
    return found != half.deliveries.end() && found->first <= last;
}

void AmqpTracker::on_disposition(Session& session, const Composite& disposition) {
    const auto from_receiver = disposition["disposition.role"].as_bool();
    if (!from_receiver || !disposition.number("disposition.first")) {
        return lose_track();
    }
    const Composite state(disposition["disposition.state"]);
    const Composite outcome = amqp::outcome_in(disposition["disposition.state"]);
    const bool is_settled = disposition.flag("disposition.settled");
    if (!is_settled && (!*from_receiver || outcome_of(outcome) == Outcome::none)) {
        return;
    }
    Session::Half& half =
        *from_receiver ? half_settled_by(session, disposition) : session.halves[journal_.side()];
    const auto [first, last] = range_of(half, disposition);
    // Each delivery leaves the index as it is visited, so the width of a range costs nothing.
    for (auto at = half.deliveries.lower_bound(first); at != half.deliveries.end() && at->first <= last;
         at = half.deliveries.erase(at)) {
        Delivery& delivery = *at->second;
        if (!*from_receiver) {
            Journal::stop_awaiting(delivery); // Its sender has stopped caring.
        } else {
            journal_.settle(delivery, outcome_of(outcome));
            join_transaction(delivery, state);
            management_.on_settled(delivery);
        }
    }
    // In an exact session, a disposition that settles nothing repeats one that did.
    if (*from_receiver && (journal_.frame().settled() != nullptr || !session.is_exact || !journal_.two_way)) {
        judge_outcome(outcome);
    } else if (!*from_receiver && outcome.is(Descriptor::rejected)) {
        judge_refused_settlement(disposition, Composite(outcome["rejected.error"]));
    }
}

// Azure answers a consumer's outcome with one of its own, which is a rejection if the lock was lost.
void AmqpTracker::judge_refused_settlement(const Composite& disposition, const Composite& error) {
    const std::string_view condition = error.text("error.condition");
    if (journal_.side() == Side::server && condition.starts_with("com.microsoft:") &&
        condition.ends_with("-lost")) {
        journal_.raise({Kind::rejected,
                        words("Broker rejected the consumer's settlement of delivery ",
                              disposition.number("disposition.first").value_or(0), ": ",
                              reason(condition, error.text("error.description"))),
                        nullptr, clipped(condition)});
    }
}

// After a late start the halves may have been paired wrongly, or not at all.
Session::Half& AmqpTracker::half_settled_by(Session& session, const Composite& disposition) {
    const Side sender = other(journal_.side());
    Session::Half& own = session.halves[sender];
    if (session.is_paired || session.is_exact || own.has_been_settled || covers_delivery(own, disposition)) {
        own.has_been_settled = own.has_been_settled || covers_delivery(own, disposition);
        return own;
    }
    std::size_t looked_at = 0;
    for (const auto& [channel, slot] : live_->peers[sender].channels.slots) {
        if (++looked_at > max_unpaired) {
            break;
        }
        if (Session::Half* half = slot.state ? &slot.state->halves[sender] : nullptr;
            half != nullptr && !slot.state->is_paired && !half->has_been_settled &&
            covers_delivery(*half, disposition)) {
            session.is_guessed = slot.state->is_guessed = true;
            return *half;
        }
    }
    return own;
}

void AmqpTracker::judge_outcome(const Composite& outcome) {
    if (outcome.is(Descriptor::rejected)) {
        const Composite error(outcome["rejected.error"]);
        const std::string_view condition = error.text("error.condition");
        if (condition == "com.microsoft:dead-letter") {
            const amqp::Value& details = error["error.info"];
            journal_.raise_for_settled(
                Kind::dead_lettered, "dead-lettered", condition,
                words(": ", reason(look_up(details, "DeadLetterReason").as_text().value_or(""),
                                   look_up(details, "DeadLetterErrorDescription").as_text().value_or(""))));
            return;
        }
        const bool may_be_full = condition.empty() && journal_.side() == Side::server;
        journal_.raise_for_settled(Kind::rejected, "rejected", condition,
                                   words(": ", reason(condition, error.text("error.description")),
                                         may_be_full ? "; the queue may be full" : ""));
    } else if (outcome.is(Descriptor::released) && journal_.side() == Side::server) {
        journal_.raise_for_settled(Kind::unroutable, "released", "",
                                   ", so it reached no queue; check the address and its bindings");
    } else if (outcome.is(Descriptor::declared) && journal_.frame().settled() != nullptr) {
        Transaction& transaction = journal_.ledger.transactions.emplace_back();
        live_->transactions[std::string(as_text(outcome["declared.txn-id"].content()))] = &transaction;
        transaction.declared_in = &journal_.frame();
        journal_.ledger.details_of(*journal_.frame().delivery).transaction = &transaction;
    }
}

Transaction& AmqpTracker::transaction_named(const amqp::Value& id) {
    Transaction*& transaction = live_->transactions[std::string(as_text(id.content()))];
    if (transaction == nullptr) {
        transaction = &journal_.ledger.transactions.emplace_back();
    }
    return *transaction;
}

void AmqpTracker::join_transaction(Delivery& delivery, const Composite& state) {
    if (state.is(Descriptor::transactional_state) &&
        (delivery.details == nullptr || delivery.details->transaction == nullptr)) {
        journal_.ledger.details_of(delivery).transaction =
            &transaction_named(state["transactional-state.txn-id"]);
    }
}

} // namespace mqlens::analysis
