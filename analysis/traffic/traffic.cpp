// SPDX-License-Identifier: MIT
#include "analysis/traffic/traffic.hpp"

namespace mqlens::analysis::traffic {
namespace {

bool is_failure(Kind kind) {
    return kind == Kind::link_refused || kind == Kind::auth_failed || kind == Kind::peer_error ||
           kind == Kind::link_stolen;
}

JourneyStep step_of(const SeenDelivery& delivery, const SeenPublish* publish) {
    return {.journey = delivery.journey,
            .attempt = delivery.attempt,
            .publish = delivery.publish,
            .published = publish != nullptr ? Moment{publish->packet, publish->time} : Moment{},
            .is_guess = delivery.is_guess,
            .is_timed = delivery.is_timed};
}

} // namespace

void Traffic::see_link(const TrackedFrame& frame) {
    const Link& link = *frame.link;
    if (link.index >= next_link_) {
        next_link_ = link.index + 1;
        events.link_seen(frame, link);
    }
    resources_.on_frame(frame);
    if (message_began_ && link.carries_work()) {
        paces_.on_message(frame, *message_began_);
    } else if (link.sender == other(frame.side)) {
        paces_.on_receivers_frame(frame);
    }
    if (link.sender == Side::server) {
        if (Consumer* consumer = queues_.consumer_on(link)) {
            Queues::on_consumer_change(*consumer, frame.time, frame.has_credit());
            events.consumer_changed(*consumer, frame.time, frame.has_credit());
        }
    } else if (message_began_ && link.carries_work()) {
        events.publish_frame(frame);
    } else if (frame.side == Side::server && frame.credit_left > 0U) {
        events.publisher_has_credit(frame);
    }
}

void Traffic::on_frame(const TrackedFrame& frame) {
    if (connections_.see_frame(frame) && frame.type == greeting_type) {
        resources_.on_connection_open(frame);
    }
    if (frame.link != nullptr) {
        see_link(frame);
    }
    message_began_.reset();
    RelaySink::on_frame(frame);
}

const SeenMessage* Traffic::alike_on_other_path(const Journeys::Key& key) {
    return key && connections_.brokers.has_late_start_or_several_addresses() ? messages_.find_by_key(*key)
                                                                             : nullptr;
}

void Traffic::tie_early_deliveries(const PublishMatch& match) {
    constexpr unsigned most_tied = 32;
    SeenDelivery* delivery = match.early_delivery;
    for (unsigned step = 0; delivery != nullptr && step < most_tied; ++step) {
        Queues::join(match.publish.route->virtual_host(), delivery->queue->virtual_host());
        const DeliveryMatch tied = Journeys::on_publish_found(*delivery, match.publish);
        if (delivery->attempt == 1) {
            queues_.on_publish_found(tied);
        }
        RelaySink::on_publish_found(delivery->id, step_of(*delivery, &match.publish));
        delivery = messages_.find<SeenDelivery>(delivery->earlier);
    }
}

JourneyStep Traffic::see_publish(const Message& message, const Content& content, const Journeys::Key& key) {
    const SeenMessage* alike = alike_on_other_path(key);
    if (const SeenPublish* first_leg = alike != nullptr ? paths_.on_publish(message, *alike) : nullptr) {
        return {first_leg->journey};
    }
    auto* const seen = messages_.add<SeenPublish>(message, content.carrier);
    if (seen == nullptr) {
        return {};
    }
    SeenPublish& publish = *seen;
    publish.is_presettled = content.is_presettled;
    publish.route = &routes_.route_of(message, content);
    publish.is_scheduled = content.is_scheduled;
    publish.time_to_live =
        static_cast<std::uint32_t>(content.time_to_live.value_or(std::chrono::milliseconds()).count());
    const PublishMatch match = journeys_.on_publish(publish, content, key);
    if (match.is_relay) {
        Routes::discount(*match.earlier);
    }
    queues_.follow_bindings(*publish.route);
    routes_.count(publish, match.is_relay);
    if (publish.is_refused()) {
        Routes::discount(publish);
    }
    tie_early_deliveries(match);
    events.published(match, content);
    return {publish.journey};
}

JourneyStep Traffic::see_delivery(const Message& message, const Content& content, const Journeys::Key& key) {
    connections_.virtual_host_of(message.link->connection);
    const SeenMessage* alike = alike_on_other_path(key);
    if (const SeenDelivery* first_leg =
            alike != nullptr ? paths_.on_delivery(message, content, *alike) : nullptr) {
        if (Consumer* consumer = queues_.known_consumer(*message.link)) {
            consumer->is_void = true;
            see_consumer_leave(*consumer);
        }
        return step_of(*first_leg, messages_.find<SeenPublish>(first_leg->publish));
    }
    auto* const seen = messages_.add<SeenDelivery>(message, content.carrier);
    if (seen == nullptr) {
        return {};
    }
    SeenDelivery& delivery = *seen;
    delivery.is_presettled = content.is_presettled;
    Consumer* consumer = queues_.consumer_on(*message.link, &content);
    delivery.queue = consumer != nullptr ? consumer->queue : nullptr;
    const DeliveryMatch match = journeys_.on_delivery(delivery, content, key);
    if (consumer != nullptr) {
        queues_.on_delivery(match, content, *consumer);
        events.delivered(match, content);
    }
    JourneyStep step = step_of(delivery, match.publish);
    step.retries = match.failed != nullptr ? match.failed->id : no_message;
    return step;
}

void Traffic::on_content(const Message& message, const Content& content) {
    const Journeys::Key key = Journeys::key_of(content);
    messages_.prefetch(key.value_or(0));
    message_began_ = content.began.value_or(message.sent.time);
    resources_.on_message(message);
    JourneyStep step;
    if (message.link->carries_work()) {
        step = message.sent.side == Side::client ? see_publish(message, content, key)
                                                 : see_delivery(message, content, key);
    }
    RelaySink::on_journey(message, content, step);
}

void Traffic::change_message(MessageId message, const auto& change) {
    const auto apply = [&](MessageId id) {
        SeenMessage* seen = messages_.get(id);
        if (seen == nullptr) {
            return;
        }
        change(*seen);
        if (auto* publish = messages_.find<SeenPublish>(id)) {
            if (publish->is_refused()) {
                Routes::discount(*publish);
            }
            events.publish_changed(*publish);
        } else if (const auto* delivery = messages_.find<SeenDelivery>(id)) {
            events.delivery_changed(*delivery);
        }
    };
    if (const auto* batch = messages_.find<SeenBatch>(message)) {
        for (MessageId member = batch->first_member; member <= batch->last_member; ++member) {
            apply(member);
        }
    }
    apply(message);
}

void Traffic::on_settlement(const Message& message, Outcome outcome, const FrameRef& by) {
    change_message(message.id, [&](SeenMessage& seen) {
        seen.is_settled = true;
        seen.outcome = seen.outcome != Outcome::none ? seen.outcome : outcome;
        if (const auto* delivery = messages_.find<SeenDelivery>(seen.id)) {
            queues_.on_outcome(*delivery, by.time);
        }
    });
    paces_.on_settlement(message, by);
    // One frame may settle the messages of several links.
    if (Consumer* consumer =
            message.link->unsettled.size() == 0 ? queues_.known_consumer(*message.link) : nullptr) {
        consumer->held = 0; // Some may have been forgotten.
        const bool has_room =
            connections_.protocol(by.connection).terms.uses_prefetch && !message.link->is_polled;
        Queues::on_consumer_change(*consumer, by.time, has_room ? std::optional(true) : std::nullopt);
        events.consumer_changed(*consumer, by.time, std::nullopt);
    }
    RelaySink::on_settlement(message, outcome, by);
}

void Traffic::on_return(const Message& message, const FrameRef& by) {
    change_message(message.id, [](SeenMessage& seen) { seen.outcome = Outcome::returned; });
    RelaySink::on_return(message, by);
}

void Traffic::on_transaction(const TransactionStep& step, const FrameRef& frame) {
    if (step.kind == TransactionStep::Kind::joined) {
        transactions_[step.transaction].push_back(step.message);
        change_message(step.message, [](SeenMessage& seen) { seen.is_uncommitted = true; });
    }
    RelaySink::on_transaction(step, frame);
}

void Traffic::on_transaction_end(TransactionId transaction, bool is_committed) {
    const auto work = transactions_.extract(transaction);
    for (const MessageId message : work ? work.mapped() : std::vector<MessageId>()) {
        change_message(message, [&](SeenMessage& seen) {
            seen.is_uncommitted = false;
            seen.is_undone = !is_committed;
            if (const auto* delivery = is_committed ? nullptr : messages_.find<SeenDelivery>(seen.id)) {
                queues_.on_outcome(*delivery, connections_.latest_time(seen.link->connection));
            }
        });
        if (!is_committed) {
            RelaySink::on_undone(message);
        }
    }
    RelaySink::on_transaction_end(transaction, is_committed);
}

void Traffic::on_finding(const Finding& finding) {
    if (finding.kind == Kind::publish_paused) {
        connections_.see_pause(finding.frame.connection);
    }
    if (is_failure(finding.kind)) {
        resources_.on_failure(finding);
    }
    if (finding.kind == Kind::rejected || finding.kind == Kind::unroutable ||
        finding.kind == Kind::request_failed) {
        paces_.on_refusal(finding);
    }
    if (finding.kind == Kind::link_refused && finding.link != nullptr) {
        if (Consumer* consumer = queues_.known_consumer(*finding.link)) {
            consumer->is_void = true;
        }
    }
    RelaySink::on_finding(finding);
}

void Traffic::on_channel_end(ConnectionId connection, FrameId opened_in) {
    resources_.on_channel_end(connection, opened_in, connections_.latest_time(connection));
}

void Traffic::see_consumer_leave(Consumer& consumer) {
    if (!consumer.has_left) {
        const FrameRef frame = connections_.latest_frame(consumer.link->connection);
        events.consumer_left(consumer, frame.time);
        queues_.on_consumer_left(consumer, frame);
    }
}

void Traffic::on_link_end(const Link& link) {
    const Time now = connections_.latest_time(link.connection);
    if (Consumer* consumer = queues_.known_consumer(link)) {
        see_consumer_leave(*consumer);
        if (connections_.has_ended(link)) {
            queues_.on_consumer_gone(*consumer, now);
        }
    }
    resources_.on_link_end(link, now);
}

void Traffic::on_connection_end(ConnectionId connection, std::span<const Held<Link>> links) {
    if (connections_.see_end(connection)) {
        resources_.on_connection_end(connection, connections_.latest_time(connection));
        for (const Link* link : links) {
            on_link_end(*link);
        }
        queues_.on_connection_end(connections_.latest_frame(connection));
    }
}

void Traffic::on_discard(const Link& link, FrameId from) {
    messages_.for_each_on(link, [&](const SeenMessage& seen) {
        if (seen.frame >= from && !seen.is_settled) {
            change_message(seen.id, [](SeenMessage& ignored) { ignored.is_undone = true; });
        }
        return seen.frame >= from;
    });
}

void Traffic::on_broker_name(ConnectionId connection, std::string_view name) {
    for (const auto& [one, another] : connections_.see_broker_name(connection, name)) {
        Queues::join(one->current(), another->current());
    }
}

void Traffic::on_virtual_host(ConnectionId connection, const Peers& peers) {
    // In AMQP 1.0, a client may use its links before the broker's open has come.
    VirtualHost& named = connections_.see_virtual_host(connection, peers);
    Queues::join(named, connections_.virtual_host_of(connection));
    events.connection_opened(connection);
}

void Traffic::on_virtual_host_from_state(ConnectionId connection, const Peers& peers) {
    VirtualHost& own = connections_.virtual_host_of(connection);
    Queues::join(connections_.see_virtual_host(connection, peers), own);
}

void Traffic::on_topology(const FrameRef& frame, const TopologyChange& change) {
    // The names and numbers in a log's bodies are masked.
    if (const Queue* queue =
            connections_.is_from_log(frame.connection) ? nullptr : queues_.on_topology(frame, change)) {
        events.queue_changed(*queue);
    }
}

void Traffic::prepare_to_forget(Forgotten& forgotten, const std::unordered_set<const Text*>& kept_addresses) {
    resources_.forget(forgotten);
    messages_.forget_through([&](const SeenMessage& seen) {
        const auto* publish = messages_.find<SeenPublish>(seen.id);
        return forgotten.has(seen.link) || (publish != nullptr && publish->route->is_full());
    });
    routes_.add_unused_to(forgotten, kept_addresses);
    queues_.add_unused_to(forgotten, kept_addresses);
}

void Traffic::forget(const Forgotten& forgotten) {
    messages_.forget_links(forgotten);
    paces_.forget(forgotten);
    paths_.forget(forgotten);
    queues_.forget(forgotten);
    routes_.forget(forgotten);
    connections_.forget(forgotten);
    std::erase_if(transactions_,
                  [&](const auto& entry) { return !messages_.remembers(entry.second.back()); });
}

void Traffic::on_empty_poll(Link& link, const FrameRef& frame) {
    link.empty_polls += link.empty_polls < std::numeric_limits<std::uint32_t>::max() ? 1 : 0;
    events.poll_was_empty(link, frame);
}

void Traffic::on_loss(ConnectionId connection) {
    connections_.see_loss(connection);
    resources_.on_loss(connection);
}

} // namespace mqlens::analysis::traffic
