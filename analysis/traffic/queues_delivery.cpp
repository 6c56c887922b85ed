// SPDX-License-Identifier: MIT
//
// What consumers take out of queues, and put back.
#include "analysis/traffic/queues.hpp"

namespace mqlens::analysis::traffic {
namespace {

// Where a message of this link was sent to, as far as its frames say.
std::optional<Node> origin_of(const Link& link, const Content& content, const stream::Protocol& protocol) {
    if (content.routing) {
        return node_of(*content.routing);
    }
    return link.seen_address != nullptr ? std::optional(protocol.node_at(*link.seen_address)) : std::nullopt;
}

// The link's own address, or else that of a message which was sent straight to its queue.
const Text* queue_address_of(const Link& link, const Content* delivery, const stream::Protocol& protocol) {
    if (link.address != nullptr || delivery == nullptr || delivery->routing || link.seen_address == nullptr) {
        return link.address;
    }
    return protocol.node_at(*link.seen_address).is_queue() ? link.seen_address : nullptr;
}

void put_back(Queue& queue, std::uint32_t messages, Time now) {
    if (messages > 0 && !queue.is_topic && !queue.deleted) {
        queue.put_back += messages;
        queue.put_back_at = now;
    }
}

// A broker may dead-letter it instead, as when it has reached a delivery limit.
bool may_be_dropped(const SeenDelivery& delivery) {
    return delivery.outcome == Outcome::modified || delivery.is_undone || delivery.attempt > 1;
}

} // namespace

Consumer* Queues::consumer_on(const Link& link, const Content* delivery) {
    std::unique_ptr<Consumer>& consumer = consumers_[link.index];
    if (consumer && (consumer->queue->address != nullptr || delivery == nullptr)) {
        return consumer.get();
    }
    // An AMQP 1.0 link that was attached to no address joins two routers.
    const bool is_known_by_messages = delivery != nullptr && (!link.name || delivery->routing);
    if (!link.carries_work() || link.kind == LinkKind::browse ||
        (link.address == nullptr && !is_known_by_messages)) {
        return nullptr;
    }
    const Text* address = queue_address_of(link, delivery, connections_.protocol(link.connection));
    if (consumer) {
        if (address != nullptr) {
            merge(queue_at(address, link.connection), *consumer->queue);
        }
        return consumer.get();
    }
    Queue& queue = queue_at(address, link.connection);
    consumer = std::make_unique<Consumer>(Consumer{&link, &queue});
    queue.address = queue.consumers.empty() && link.address != nullptr ? link.address : queue.address;
    queue.consumers.push_back(consumer.get());
    // A queue that goes with its consumer is declared by that consumer, just before.
    const bool shows_declare =
        !connections_.has_late_start(link.connection) ||
        connections_.latest_time(link.connection) - connections_.opened_at(link.connection) >= reaction_time;
    queue.has_lasted = queue.has_lasted || (delivery == nullptr && shows_declare && queue.consuming == 0 &&
                                            !queue.has_unseen_consumers);
    ++queue.consuming;
    queue.deserted.reset();
    queue.unconsumed_since.reset();
    queue.settings.is_auto_deleted = queue.settings.is_auto_deleted || link.kind == LinkKind::temporary;
    queue.is_unshared = queue.is_unshared || link.gets_copies;
    queue.is_topic = queue.is_topic || link.gets_copies || connections_.is_to_router(link.connection);
    return consumer.get();
}

Queue* Queues::deserted_on(const Route& route) const {
    const auto found = deserted_.find(route.index);
    Queue* queue = found != deserted_.end() ? &found->second->current() : nullptr;
    return queue != nullptr && queue->address == nullptr && queue->consuming == 0 ? queue : nullptr;
}

void Queues::on_consumer_change(Consumer& consumer, Time now, std::optional<bool> has_credit) {
    consumer.has_credit = has_credit.value_or(consumer.has_credit);
    consumer.has_had_credit = consumer.has_had_credit || consumer.has_credit || consumer.delivered > 0;
    if (!consumer.has_credit || consumer.held > 0 || consumer.link->filter != nullptr) {
        consumer.idle_since.reset();
    } else if (!consumer.idle_since) {
        consumer.idle_since = now;
    }
}

void Queues::on_consumer_left(Consumer& consumer, const FrameRef& frame) {
    Queue& queue = *consumer.queue;
    consumer.has_left = true;
    if (consumer.idle_since && frame.time - *consumer.idle_since >= reaction_time && !consumer.is_void) {
        queue.empty_at = std::max(queue.empty_at, frame.time - reaction_time);
    }
    if (--queue.consuming > 0 || consumer.is_void) {
        return;
    }
    queue.deserted = frame;
    if (queue.address == nullptr) {
        for (const auto& [index, feed] : queue.feeds) {
            deserted_[index] = &queue;
        }
    }
    if (queue.settings.is_auto_deleted && !queue.has_unseen_consumers) {
        remove(queue, frame);
    }
}

void Queues::on_consumer_gone(Consumer& consumer, Time now) const {
    if (std::exchange(consumer.has_given_back, true) || consumer.held == 0) {
        return;
    }
    if (consumer.link->may_be_presettled || connections_.has_lost_frames(consumer.link->connection)) {
        consumer.queue->doubt(now);
    } else {
        put_back(*consumer.queue, consumer.held, now);
    }
}

void Queues::on_outcome(const SeenDelivery& delivery, Time now) const {
    Consumer* consumer = delivery.queue != nullptr ? known_consumer(*delivery.link) : nullptr;
    if (consumer == nullptr || delivery.is_presettled) {
        return;
    }
    Queue& queue = *consumer->queue;
    const bool is_given_back = delivery.outcome == Outcome::requeued || delivery.outcome == Outcome::released;
    if (delivery.is_undone || delivery.outcome == Outcome::none ||
        ((is_given_back || delivery.outcome == Outcome::modified) && may_be_dropped(delivery))) {
        queue.doubt_number(now);
    } else if (is_given_back) {
        put_back(queue, 1, now);
    }
    if (!delivery.is_undone && consumer->held > 0) {
        --consumer->held;
        queue.put_back -= consumer->has_given_back && queue.put_back > 0 ? 1 : 0;
    }
}

void Queues::on_delivery(const DeliveryMatch& match, const Content& content, Consumer& consumer) {
    const SeenDelivery& delivery = match.delivery;
    Queue& queue = *consumer.queue;
    if (queue.deleted && !consumer.has_left && delivery.time - queue.deleted->time > reaction_time) {
        bring_back(queue); // A client outside the capture has declared it again.
        queue.is_published_known = false;
    }
    ++consumer.delivered;
    consumer.latest_delivery = delivery.time;
    consumer.idle_since.reset();
    consumer.held += delivery.is_presettled ? 0 : 1;
    put_back(queue, consumer.has_given_back && !delivery.is_presettled ? 1 : 0, delivery.time);
    ++queue.delivered;
    queue.latest_delivery = delivery.sent();
    queue.most_attempts = std::max(queue.most_attempts, delivery.is_guess ? 1 : delivery.attempt);
    queue.most_attempts_with_guesses = std::max(queue.most_attempts_with_guesses, delivery.attempt);
    queue.is_topic = queue.is_topic || content.is_from_stream || match.is_copy;
    queue.is_unshared = queue.is_unshared || queue.is_topic || content.is_grouped;
    if (content.routing) {
        queue.exchange_bits |= std::uint64_t{1} << hash_of(content.routing->exchange) % 64;
    }

    queue.gets_dead_letters = queue.gets_dead_letters || match.is_dead_letter;
    const bool is_retry =
        content.dead_letter && content.dead_letter->queue == queue.name && !queue.name.empty();
    const bool is_again =
        match.failed != nullptr || is_retry || (content.is_redelivered == true && !match.is_dead_letter);
    queue.redelivered += is_again ? 1 : 0;
    if (match.failed != nullptr) {
        if (queue.put_back > 0) {
            queue.put_back -= match.is_dead_letter ? 0 : 1;
        } else if (queue.older > 0U) {
            // It came back unseen, perhaps before the broker counted its messages.
            queue.doubt_number(delivery.time);
        }
        note_takeover(*match.failed, delivery.link->connection);
    } else if (match.is_dead_letter) {
        count_dead_letter(match, content);
        queue.older = queue.older > 0U ? std::nullopt : queue.older;
    } else if (match.publish == nullptr) {
        count_older(match, content, queue);
    } else if (match.publish->is_counted && !match.is_copy) {
        count_first_delivery(match, queue);
    }
}

void Queues::on_publish_found(const DeliveryMatch& match) {
    if (const Consumer* consumer = known_consumer(*match.delivery.link); consumer != nullptr) {
        consumer->queue->older.reset();
        count_first_delivery(match, *consumer->queue);
    }
}

void Queues::count_older(const DeliveryMatch& match, const Content& content, Queue& queue) const {
    const SeenDelivery& delivery = match.delivery;
    queue.recent.add(delivery.time, connections_.stall(delivery.link->connection), 1);
    queue.older = queue.older > 0U ? std::optional(*queue.older - 1) : std::nullopt;
    queue.is_delivering_older = !queue.older;
    // Its publish may be one that is taken to be waiting.
    if (!content.body || messages_.forgotten() > 0) {
        queue.doubt(delivery.time);
    }
    if (delivery.time < queue.next_search_for_routes || routes_.all().empty()) {
        return;
    }
    queue.next_search_for_routes = delivery.time + reaction_time / 10;
    const std::optional<Node> origin =
        origin_of(*delivery.link, content, connections_.protocol(delivery.link->connection));
    for (const Route* route : origin ? routes_.to(*origin) : std::vector<Route*>()) {
        if (route->virtual_host().may_be(queue.virtual_host())) {
            queue.feed_from(*route, Feed::Evidence::same_address);
        }
    }
}

// One that expired, or was pushed out, has left its first queue without a delivery.
void Queues::count_dead_letter(const DeliveryMatch& match, const Content& content) {
    if (match.publish == nullptr || !match.publish->is_counted || !match.is_first_dead_letter ||
        match.delivery.is_guess || !content.dead_letter) {
        return;
    }
    const Route& route = *match.publish->route;
    const bool is_named = !content.dead_letter->queue.empty();
    if (!is_named && (route.address == nullptr || !route.node.is_queue())) {
        return;
    }
    const std::string name = is_named ? std::string(content.dead_letter->queue) : route.node.key;
    Queue& source = queue_named(name, HeldText::make(name), route.virtual_host());
    source.has_let_any_expire = source.has_let_any_expire || content.dead_letter->has_expired;
    Feed& feed = source.feed_from(route, Feed::Evidence::deliveries);
    if (!Journeys::was_delivered_from(source, *match.publish, messages_) &&
        match.publish->ordinal > feed.known_through) {
        feed.take(*match.publish);
    }
}

void Queues::count_first_delivery(const DeliveryMatch& match, Queue& queue) {
    SeenDelivery& delivery = match.delivery;
    const SeenPublish& publish = *match.publish;
    const Route& route = *publish.route;
    queue.guessed += delivery.is_guess ? 1 : 0;
    if (delivery.is_guess && !queue.is_fed_by(route)) {
        return queue.doubt(delivery.time);
    }
    Feed& feed = queue.feed_from(route, Feed::Evidence::deliveries);
    queue.is_delivering_older = false;
    const Time stall = connections_.stall(delivery.link->connection);
    const Time waited = std::max(delivery.time - publish.time, Time{});
    // One of a higher priority passes those that wait, and says nothing of how far the queue has got.
    const bool overtakes = publish.ordinal > feed.newest_ordinal + 1 &&
                           queue.latest_wait >= noticeable_wait && waited < queue.latest_wait / 2 &&
                           delivery.time - queue.latest_timed.time < stall;
    delivery.is_timed = !delivery.is_guess && !publish.is_scheduled;
    if (delivery.is_timed) {
        queue.waits.add(waited);
        queue.latest_wait = overtakes ? queue.latest_wait : waited;
        queue.latest_timed = overtakes ? queue.latest_timed : delivery.sent();
    }
    // A guess is wrong if that publish came before the queue was bound or purged.
    if (!publish.is_scheduled && (!delivery.is_guess || publish.ordinal > feed.after)) {
        queue.longest_wait_with_guesses = std::max(queue.longest_wait_with_guesses, waited);
    }
    if (publish.ordinal <= feed.known_through) {
        return queue.doubt(delivery.time); // It was taken to be gone.
    }
    if (publish.ordinal > feed.last()) {
        // It has a binding that the capture does not show.
        feed.until.reset();
        feed.evidence = Feed::Evidence::deliveries;
    }
    // After a late start, a message that looks like others may be one from before the capture.
    if (publish.ordinal <= feed.after ||
        (delivery.is_guess && connections_.has_lost_frames(delivery.link->connection))) {
        queue.older.reset();
        queue.is_delivering_older = delivery.is_guess;
    }
    feed.taken += overtakes ? 1 : 0;
    queue.recent.add(delivery.time, stall, overtakes ? 1 : feed.take(publish));
    if (!overtakes && !delivery.is_guess) {
        queue.empty_at = std::max(queue.empty_at, publish.time);
    }
}

void Queues::note_takeover(const SeenDelivery& failed, ConnectionId successor) const {
    if (!failed.is_settled && known_consumer(*failed.link) != nullptr) {
        Consumer& consumer = *known_consumer(*failed.link);
        consumer.taken_over_by = consumer.taken_over++ == 0 ? successor : consumer.taken_over_by;
        consumer.was_taken_over_by_several =
            consumer.was_taken_over_by_several || consumer.taken_over_by != successor;
    }
}

} // namespace mqlens::analysis::traffic
