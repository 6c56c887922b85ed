// SPDX-License-Identifier: MIT
#include "analysis/system/system.hpp"

#include "analysis/findings/words.hpp"
#include "analysis/system/node_kinds.hpp"

namespace mqlens::analysis {
namespace {

bool is_failure(Kind kind) {
    return kind == Kind::link_refused || kind == Kind::auth_failed || kind == Kind::peer_error ||
           kind == Kind::link_stolen;
}

std::string takeover_text(const Consumer& consumer, std::uint64_t unsettled, const Roster& roster) {
    const std::string which =
        unsettled == 1 ? "it was"
        : consumer.taken_over >= unsettled
            ? "all were"
            : words(consumer.taken_over, " of them ", consumer.taken_over == 1 ? "was" : "were");
    return words(which, " delivered again, to ",
                 consumer.has_several_heirs ? "several consumers" : roster.client(consumer.taken_over_by));
}

} // namespace

System::System(Options options, Sink& sink, Observer& observer)
    : table(std::move(options), *this, observer), sink_(sink),
      sightings_(table.options().remembered_messages) {}

void System::see_connection(const FrameRef& frame) {
    if (roster_.see_frame(frame.connection) && frame.type == greeting_type) [[unlikely]] {
        patterns_.resources.on_connection_open(frame);
    }
}

void System::see_link(const TrackedFrame& frame) {
    const Link& link = *frame.link;
    if (link.index >= next_link_) {
        next_link_ = link.index + 1;
        thefts_.on_attach(frame, link);
    }
    patterns_.resources.on_frame(frame);
    if (link.sender == Side::server) {
        if (const Consumer* consumer = queues_.consumer_on(link)) {
            patterns_.dispatch.on_change(*consumer, frame.time, frame.has_credit());
        }
    } else if (frame_.has_message && link.carries_work()) {
        patterns_.throttling.on_publish(frame, link, frame.credit_left == 0U);
    } else if (frame.side == Side::server && frame.credit_left > 0U) {
        patterns_.throttling.on_credit(frame, link, frame.credit_left.value_or(0));
    }
}

void System::on_frame(const TrackedFrame& frame) {
    see_connection(frame);
    if (frame.link != nullptr) {
        see_link(frame);
    }
    frame_ = {};
    for (Finding& news : patterns_.news) {
        news.frame = frame;
        news.link = news.link != nullptr && news.link->connection == frame.connection ? news.link : nullptr;
        news.standing = Finding::Standing::provisional;
        if (roster_.can_prove(news)) {
            sink_.on_finding(news);
        }
    }
    patterns_.news.clear();
    sink_.on_frame(frame);
}

JourneyStep System::see_publish(const Message& message, const Content& content, const Journeys::Key& key) {
    auto* const seen = sightings_.add<SeenPublish>(message, content.carrier);
    if (seen == nullptr) {
        return {};
    }
    SeenPublish& publish = *seen;
    publish.is_presettled = content.is_presettled;
    publish.destination = &queues_.destination_of(message);
    publish.is_scheduled = content.is_scheduled;
    publish.time_to_live =
        static_cast<std::uint32_t>(content.time_to_live.value_or(std::chrono::milliseconds()).count());
    const PublishMatch match = journeys_.on_publish(publish, content, key);
    patterns_.duplicates.on_publish(publish, content);
    queues_.on_publish(match);
    return {publish.journey};
}

JourneyStep System::see_delivery(const Message& message, const Content& content, const Journeys::Key& key) {
    auto* const seen = sightings_.add<SeenDelivery>(message, content.carrier);
    if (seen == nullptr) {
        return {};
    }
    SeenDelivery& delivery = *seen;
    delivery.is_presettled = content.is_presettled;
    Consumer* consumer = queues_.consumer_on(*message.link, &message);
    delivery.queue = consumer != nullptr ? consumer->queue : nullptr;
    const DeliveryMatch match = journeys_.on_delivery(delivery, content, key);
    if (consumer != nullptr) {
        queues_.on_delivery(match, content, *consumer);
        patterns_.loops.on_delivery(match, content);
        patterns_.backlogs.on_delivery(delivery);
        patterns_.expiries.on_delivery(match, content);
    }
    return {.journey = delivery.journey,
            .attempt = delivery.attempt,
            .publish = delivery.publish,
            .published =
                match.publish != nullptr ? Moment{match.publish->packet, match.publish->time} : Moment{},
            .retries = match.failed != nullptr ? match.failed->id : no_message,
            .is_guess = delivery.is_guess};
}

void System::on_content(const Message& message, const Content& content) {
    const Journeys::Key key = Journeys::key_of(content);
    sightings_.prefetch(key.value_or(0));
    frame_.has_message = true;
    patterns_.resources.on_message(message);
    const JourneyStep step = !message.link->carries_work()       ? JourneyStep{}
                             : message.sent.side == Side::client ? see_publish(message, content, key)
                                                                 : see_delivery(message, content, key);
    sink_.on_journey(message, content, step);
    for (Sink* listener : listeners_) {
        listener->on_journey(message, content, step);
    }
}

void System::change_fate(MessageId message, const auto& change) {
    const auto* batch = sightings_.find<SeenBatch>(message);
    const auto apply = [&](MessageId id) {
        Sighting* sighting = sightings_.get(id);
        if (sighting == nullptr) {
            return;
        }
        change(*sighting);
        if (auto* publish = sightings_.find<SeenPublish>(id)) {
            (publish->is_delivered ? frame_.settles_delivered : frame_.settles_undelivered) = true;
            publish->is_refused() ? Queues::discount(*publish) : void();
        } else if (const auto* delivery = sightings_.find<SeenDelivery>(id)) {
            patterns_.loops.on_fate(*delivery);
        }
    };
    for (MessageId member = batch != nullptr ? batch->first_member : no_message;
         batch != nullptr && member <= batch->last_member; ++member) {
        apply(member);
    }
    apply(message);
}

void System::on_settlement(const Message& message, Outcome outcome, const FrameRef& by) {
    change_fate(message.id, [&](Sighting& sighting) {
        sighting.is_settled = true;
        sighting.outcome = sighting.outcome != Outcome::none ? sighting.outcome : outcome;
    });
    // One frame may settle the messages of several links.
    if (const Consumer* consumer =
            message.link->unsettled.size() == 0 ? queues_.known_consumer(*message.link) : nullptr) {
        patterns_.dispatch.on_change(*consumer, by.time, std::nullopt);
    }
    sink_.on_settlement(message, outcome, by);
    for (Sink* listener : listeners_) {
        listener->on_settlement(message, outcome, by);
    }
}

void System::on_return(const Message& message, const FrameRef& by) {
    change_fate(message.id, [](Sighting& sighting) { sighting.outcome = Outcome::returned; });
    sink_.on_return(message, by);
    for (Sink* listener : listeners_) {
        listener->on_return(message, by);
    }
}

void System::on_transaction(const TransactionStep& step, const FrameRef& frame) {
    if (step.kind == TransactionStep::Kind::joined) {
        transactions_[step.transaction].push_back(step.message);
        change_fate(step.message, [](Sighting& sighting) { sighting.is_uncommitted = true; });
    }
    sink_.on_transaction(step, frame);
}

void System::on_transaction_end(TransactionId transaction, bool is_committed) {
    const auto work = transactions_.extract(transaction);
    for (const MessageId message : work ? work.mapped() : std::vector<MessageId>()) {
        change_fate(message, [&](Sighting& sighting) {
            sighting.is_uncommitted = false;
            sighting.is_undone = !is_committed;
        });
        for (Sink* listener : listeners_) {
            is_committed ? void() : listener->on_undone(message);
        }
    }
}

void System::on_finding(const Finding& finding) {
    // A router gives the publisher its consumer's outcome.
    const bool is_relayed =
        finding.kind == Kind::unroutable && frame_.settles_delivered && !frame_.settles_undelivered;
    frame_.is_excused = is_relayed || !roster_.can_prove(finding);
    if (frame_.is_excused) {
        return;
    }
    if (is_failure(finding.kind)) {
        patterns_.resources.on_failure(finding);
    }
    if (Consumer* consumer = finding.kind == Kind::link_refused && finding.link != nullptr
                                 ? queues_.known_consumer(*finding.link)
                                 : nullptr) {
        consumer->is_refused = true;
    }
    if (finding.kind == Kind::link_stolen) {
        Finding amended = finding;
        thefts_.name_thief(amended);
        return pass_on(amended);
    }
    pass_on(finding);
}

void System::pass_on(const Finding& finding) {
    sink_.on_finding(finding);
    for (Sink* listener : listeners_) {
        listener->on_finding(finding);
    }
}

void System::on_echo(FrameId frame) {
    if (!frame_.is_excused) {
        sink_.on_echo(frame);
    }
}

void System::on_channel_open(const FrameRef& frame) {
    patterns_.resources.on_channel_open(frame);
}

void System::on_channel_end(ConnectionId connection, FrameId opened_in) {
    patterns_.resources.on_channel_end(connection, opened_in, roster_.latest_time(connection));
}

void System::on_link_end(const Link& link) {
    const Time now = roster_.latest_time(link.connection);
    if (Consumer* consumer = queues_.known_consumer(link); consumer != nullptr && !consumer->has_left) {
        patterns_.dispatch.on_leave(*consumer, now);
        consumer->has_left = true;
    }
    patterns_.resources.on_link_end(link, now);
}

void System::on_connection_end(ConnectionId connection, std::span<Link* const> links) {
    if (roster_.see_end(connection)) {
        patterns_.resources.on_connection_end(connection, roster_.latest_time(connection));
        for (const Link* link : links) {
            on_link_end(*link);
        }
    }
}

void System::on_binding(const std::string& queue, std::string_view exchange, std::string_view key,
                        bool is_bound) {
    if (is_bound) {
        return bindings_.bind(queue, exchange, key);
    }
    bindings_.unbind(queue, exchange, key);
    queues_.lose_track_of(queue);
}

void System::on_loss(ConnectionId connection) {
    roster_.see_loss(connection);
    patterns_.resources.on_loss(connection);
}

std::vector<Finding> System::conclude(Time capture_end) const {
    std::vector<Finding> findings = patterns_.conclude(capture_end);
    std::ranges::move(missed_meetings(table.shared().catalog, roster_), std::back_inserter(findings));
    std::erase_if(findings, [&](const Finding& finding) { return !roster_.can_prove(finding); });
    return findings;
}

void System::amend(Conclusion& conclusion) const {
    for (auto& [frame, finding] : conclusion.findings) {
        const Consumer* consumer = finding.kind == Kind::unsettled && finding.link != nullptr
                                       ? queues_.known_consumer(*finding.link)
                                       : nullptr;
        if (consumer != nullptr && consumer->taken_over > 0) {
            finding.sequel = takeover_text(*consumer, finding.count, roster_);
        }
    }
}

} // namespace mqlens::analysis
