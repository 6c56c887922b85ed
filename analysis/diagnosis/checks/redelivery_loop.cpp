// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/checks/check.hpp"

#include "analysis/model/words.hpp"

namespace mqlens::analysis::diagnosis {
namespace {

// More say nothing new.
constexpr std::size_t most_loops = 10'000;

std::string_view failure_of(const traffic::SeenDelivery& failed) {
    if (failed.is_undone) {
        return "rolled back";
    }
    return failed.is_refused() ? outcome_name(failed.outcome) : "unsettled";
}

/// Messages that are delivered again and again, and never accepted.
class RedeliveryLoops final : public Check {
public:
    static constexpr std::uint32_t least_attempts = 5;

    explicit RedeliveryLoops(const CheckContext& context) : Check(context) {
        context.events.delivered.subscribe(this, &RedeliveryLoops::on_delivery);
        context.events.delivery_changed.subscribe(this, &RedeliveryLoops::on_change);
    }

    void on_delivery(const traffic::DeliveryMatch& match, const Content& content);
    /// It has been given an outcome, or its transaction has ended.
    void on_change(const traffic::SeenDelivery& delivery);
    /// One for each queue.
    void conclude(Time capture_end, std::vector<Finding>& findings) const override;
    void forget(const Forgotten& forgotten) override;

private:
    struct Loop {
        const traffic::Queue* queue = nullptr;
        FrameRef first = {};
        HeldLink first_link = {};
        MessageName name = {};
        FrameRef latest = {};
        std::uint32_t attempts = 0;
        /// The attempts that a consumer turned down in so many words, and how it did the latest.
        std::uint32_t refusals = 0;
        std::string_view how = {};
        /// Its latest consumer had only prefetched it.
        bool was_only_prefetched = false;
        bool is_through_dead_letters = false;
        /// The dead-letter queue that has delivered it since its latest attempt, and when.
        HeldText moved_to = {};
        FrameRef moved_in = {};
    };

    void note_dead_letter(const traffic::SeenDelivery& delivery);
    [[nodiscard]] Finding describe(const Loop& loop, std::uint64_t others_refused) const;

    /// By the message's key and the queue's index.
    std::map<std::pair<std::uint64_t, std::uint32_t>, Loop> loops_;
    ByIndex<bool> is_announced_;
};

void RedeliveryLoops::on_delivery(const traffic::DeliveryMatch& match, const Content& content) {
    const traffic::SeenDelivery& delivery = match.delivery;
    if (match.is_dead_letter) {
        note_dead_letter(delivery);
    }
    const std::pair key(delivery.key, delivery.queue->index);
    const std::uint32_t attempts = std::max(delivery.attempt, content.earlier_failures + 1);
    if (attempts < least_attempts || match.failed == nullptr || delivery.is_guess ||
        (loops_.size() >= most_loops && !loops_.contains(key))) {
        return on_change(delivery);
    }
    const auto [at, is_new] = loops_.try_emplace(key);
    Loop& loop = at->second;
    if (is_new) {
        const auto* remembered = context_.messages.find<traffic::SeenDelivery>(delivery.first_attempt);
        const traffic::SeenDelivery& first = remembered != nullptr ? *remembered : delivery;
        loop = {delivery.queue, first.sent(), first.link, message_name(content, first.sent())};
    }
    loop.latest = delivery.sent();
    loop.moved_to = nullptr;
    loop.attempts = std::max(loop.attempts, attempts);
    loop.is_through_dead_letters = match.is_dead_letter && match.failed->outcome == Outcome::rejected;
    loop.refusals += match.failed->is_refused() ? 1 : 0;
    loop.how = failure_of(*match.failed);
    const Link& holder = *match.failed->link;
    loop.was_only_prefetched =
        !match.failed->is_refused() && holder.latest_settled > 0 &&
        (holder.stopped_by == Side::client || context_.connections.was_closed_by_client(holder.connection));
    if (!delivery.is_accepted() && !loop.was_only_prefetched &&
        !std::exchange(is_announced_[delivery.queue->index], true)) {
        context_.announced.push_back(describe(loop, 0));
    }
    on_change(delivery);
}

// If it loops in several queues, the capture does not show which of them let it go.
void RedeliveryLoops::note_dead_letter(const traffic::SeenDelivery& delivery) {
    const auto is_its_loop = [&](auto at) { return at != loops_.end() && at->first.first == delivery.key; };
    if (const auto at = loops_.lower_bound({delivery.key, 0});
        is_its_loop(at) && !is_its_loop(std::next(at)) &&
        &at->second.queue->current() != &delivery.queue->current()) {
        at->second.moved_to = delivery.queue->current().address;
        at->second.moved_in = delivery.sent();
    }
}

void RedeliveryLoops::on_change(const traffic::SeenDelivery& delivery) {
    if (!loops_.empty() && delivery.queue != nullptr && delivery.is_accepted()) {
        loops_.erase({delivery.key, delivery.queue->index});
        loops_.erase({delivery.key, delivery.queue->current().index});
    }
}

Finding RedeliveryLoops::describe(const Loop& loop, std::uint64_t others_refused) const {
    Finding found =
        finding(FindingId::redelivery_loop_message, context_.connections.client(loop.latest.connection),
                context_.connections.is_same_client(loop.first.connection, loop.latest.connection), loop.name,
                others_refused, loop.attempts, loop.latest, loop.how,
                loop.how == outcome_name(Outcome::requeued) || loop.how == outcome_name(Outcome::released))
            .in(loop.first)
            .by(Side::client)
            .on(loop.first_link)
            .to(loop.queue->current().address)
            .because(std::string(loop.how))
            .lasting(loop.latest.time - loop.first.time);
    if (loop.is_through_dead_letters) {
        found.add(FindingId::redelivery_loop_through_dead_letters);
    }
    if (loop.moved_to != nullptr) {
        found.add(FindingId::redelivery_loop_dead_lettered, shortened(*loop.moved_to), loop.moved_in);
    }
    return found;
}

void RedeliveryLoops::conclude(Time /*capture_end*/, std::vector<Finding>& findings) const {
    struct Worst {
        const Loop* loop = nullptr;
        std::uint64_t refused = 0;
    };
    // What is caught behind a bad message comes back with it, but later, and is never turned down itself.
    const auto suspicion = [](const Loop& loop) {
        return std::tuple(loop.refusals, loop.attempts, ~loop.first.id);
    };
    std::map<std::uint32_t, Worst> by_queue;
    for (const auto& [key, loop] : loops_) {
        if (loop.was_only_prefetched) {
            continue;
        }
        Worst& worst = by_queue[loop.queue->index];
        worst.loop = worst.loop == nullptr || suspicion(loop) > suspicion(*worst.loop) ? &loop : worst.loop;
        worst.refused += loop.refusals > 0 && loop.how != "rolled back" ? 1 : 0;
    }
    for (const auto& [queue, worst] : by_queue) {
        findings.push_back(describe(*worst.loop, std::max<std::uint64_t>(worst.refused, 1) - 1));
    }
}

void RedeliveryLoops::forget(const Forgotten& forgotten) {
    std::erase_if(loops_, [&](const auto& entry) {
        return forgotten.queues.contains(entry.first.second) || forgotten.has(entry.second.first_link);
    });
    is_announced_.erase(forgotten.queues);
}

} // namespace

std::unique_ptr<Check> new_redelivery_loop_check(const CheckContext& context) {
    return std::make_unique<RedeliveryLoops>(context);
}

} // namespace mqlens::analysis::diagnosis
