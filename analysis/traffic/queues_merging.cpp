// SPDX-License-Identifier: MIT
//
// After a late start, two virtual hosts or two queues may prove to be one.
#include "analysis/traffic/queues.hpp"

namespace mqlens::analysis::traffic {
namespace {

// So far it only has consumers.
bool is_blank(const Queue& queue) {
    return queue.delivered == 0 && queue.feeds.empty() && !queue.declared && !queue.count && !queue.unbound &&
           queue.emptied_at == Time::min() && queue.exchanges.empty();
}

void merge_feed(Queue& queue, const Feed& another) {
    const auto [at, is_new] = queue.feeds.try_emplace(another.route->index, another);
    if (is_new) {
        return;
    }
    Feed& feed = at->second;
    if (feed.taken == 0 && !feed.until && feed.known_through == 0 && another.after < feed.after) {
        // The binding had only been declared again.
        feed = another;
        feed.evidence = Feed::Evidence::binding;
        return;
    }
    if (feed.after != another.after || feed.until != another.until) {
        queue.is_published_known = false;
    }
    feed.evidence = std::max(feed.evidence, another.evidence);
    feed.taken += another.taken;
    if (another.newest_ordinal > feed.newest_ordinal) {
        feed.newest_ordinal = another.newest_ordinal;
        feed.newest = another.newest;
    }
}

void merge_deliveries(Queue& kept, Queue& gone) {
    kept.delivered += gone.delivered;
    kept.redelivered += gone.redelivered;
    kept.most_attempts = std::max(kept.most_attempts, gone.most_attempts);
    kept.exchange_bits |= gone.exchange_bits;
    kept.waits.add(std::exchange(gone.waits, {}));
    if (gone.latest_delivery.id > kept.latest_delivery.id) {
        kept.latest_delivery = gone.latest_delivery;
        kept.is_delivering_older = gone.is_delivering_older;
    }
    if (gone.latest_timed.id > kept.latest_timed.id) {
        kept.latest_timed = gone.latest_timed;
        kept.latest_wait = gone.latest_wait;
    }
    kept.recent.add(gone.recent);
    kept.put_back += gone.put_back;
    kept.put_back_at = std::max(kept.put_back_at, gone.put_back_at);
    kept.empty_at = std::max(kept.empty_at, gone.empty_at);
    kept.doubted_at = std::max(kept.doubted_at, gone.doubted_at);
    kept.ages_doubted_at = std::max(kept.ages_doubted_at, gone.ages_doubted_at);
    kept.guessed += gone.guessed;
    kept.longest_wait_with_guesses = std::max(kept.longest_wait_with_guesses, gone.longest_wait_with_guesses);
    kept.most_attempts_with_guesses =
        std::max(kept.most_attempts_with_guesses, gone.most_attempts_with_guesses);
    kept.published_earlier += gone.published_earlier;
    kept.is_published_known = kept.is_published_known && gone.is_published_known;
}

// Each has had its count, purge or delete without the publishes and deliveries that only the other knew.
void merge_declarations(Queue& kept, const Queue& gone) {
    if (!kept.declared) {
        kept.declared = gone.declared;
        kept.settings = gone.settings;
    }
    kept.emptied_at = std::max(kept.emptied_at, gone.emptied_at);
    kept.purged_at = std::max(kept.purged_at, gone.purged_at);
    for (const auto& [name, time] : gone.exchanges) {
        kept.exchanges[name] = std::max(kept.exchanges[name], time);
    }
    kept.unconsumed_since.reset();
    kept.doubt(kept.emptied_at);
    kept.was_ever_deleted = kept.was_ever_deleted || gone.was_ever_deleted;
    kept.is_published_known = kept.is_published_known && kept.emptied_at == Time::min();
    kept.deleted.reset();
    kept.count.reset();
    kept.has_known_bindings = kept.has_known_bindings || gone.has_known_bindings;
    if (!kept.unbound) {
        kept.unbound = gone.unbound;
        kept.unbound_from = gone.unbound_from;
    }
    kept.gets_dead_letters = kept.gets_dead_letters || gone.gets_dead_letters;
    kept.has_unseen_consumers = kept.has_unseen_consumers || gone.has_unseen_consumers;
}

} // namespace

void Queues::merge(Queue& one, Queue& another) {
    const auto weight = [](const Queue& queue) {
        return std::tuple(queue.address != nullptr, !is_blank(queue),
                          queue.consumers.size() + queue.feeds.size());
    };
    Queue& kept = weight(one) >= weight(another) ? one : another;
    Queue& gone = &kept == &one ? another : one;
    if (&kept == &gone) {
        return;
    }
    const bool brings_news = !is_blank(gone);
    gone.merged_into = &kept;
    kept.address = kept.consumers.empty() && gone.address != nullptr ? gone.address : kept.address;
    for (Consumer* consumer : std::exchange(gone.consumers, {})) {
        consumer->queue = &kept;
        kept.consumers.push_back(consumer);
    }
    kept.consuming += gone.consuming;
    for (const auto& [index, feed] : std::exchange(gone.feeds, {})) {
        merge_feed(kept, feed);
    }
    kept.deserted = kept.consuming > 0 ? std::nullopt : kept.deserted ? kept.deserted : gone.deserted;
    kept.is_unshared = kept.is_unshared || gone.is_unshared;
    kept.has_lasted = kept.has_lasted || gone.has_lasted;
    kept.is_topic = kept.is_topic || gone.is_topic;
    if (brings_news) {
        merge_deliveries(kept, gone);
        merge_declarations(kept, gone);
    }
}

void Queues::join(VirtualHost& one, VirtualHost& another) {
    const auto weight = [](const VirtualHost& host) {
        return host.parts + host.queues.size() + host.routes.size();
    };
    VirtualHost& kept = weight(one) >= weight(another) ? one : another;
    VirtualHost& gone = &kept == &one ? another : one;
    if (&kept == &gone || !kept.may_be(gone)) {
        return;
    }
    gone.joined_to = &kept;
    kept.parts += gone.parts;
    kept.name = kept.name ? kept.name : gone.name;
    kept.broker = kept.broker->current().name.empty() && !gone.broker->current().name.empty() ? gone.broker
                                                                                              : kept.broker;
    kept.bindings.absorb(std::move(gone.bindings));
    kept.routes.merge(gone.routes);
    gone.routes.clear();
    const auto routes = std::exchange(gone.routes_to_queues, {});
    kept.routes_to_queues.insert(routes.begin(), routes.end());
    for (const auto& [name, queue] : std::exchange(gone.queues, {})) {
        Queue*& known = kept.queues.try_emplace(name, queue).first->second;
        merge(*known, *queue);
        known = &known->current();
        feed_by_name(*known);
    }
    for (const auto& [name, route] : routes) {
        if (const auto queue = kept.queues.find(name); queue != kept.queues.end()) {
            feed_by_name(*queue->second, *route);
        }
    }
}

} // namespace mqlens::analysis::traffic
