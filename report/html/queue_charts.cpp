// SPDX-License-Identifier: MIT
#include "report/html/queue_charts.hpp"

#include "report/text_parts.hpp"

namespace mqlens::report {
namespace {

constexpr std::size_t most_queues = 8;
constexpr std::size_t most_cells_of_a_chart = 1'000;

/// A message begins or ends its wait.
struct QueueChange {
    Tick at = 0;
    /// 1 for a publish, and -1 for a delivery.
    int messages = 1;
    Tick wait = QueueCell::no_wait;
    std::uint32_t packet = 0;
};

struct QueueEvents {
    std::vector<QueueChange> changes;
    std::vector<QueueChange> undelivered;
};

bool is_first_delivery(const analysis::traffic::MessageRecord& message) {
    return message.journey.publish != nullptr && message.journey.attempt == 1;
}

bool may_still_wait(const analysis::traffic::MessageRecord& publish,
                    const analysis::traffic::MessageRecord& carrier) {
    return publish.journey.last_delivery == nullptr &&
           (carrier.outcome == Outcome::none || is_success(carrier.outcome));
}

class QueueEventCollector {
public:
    QueueEventCollector(const PageSource& source, const std::vector<const ReportedQueue*>& queues)
        : events(queues.size()), source_(source) {
        std::unordered_map<std::uint32_t, std::size_t> by_consumer;
        for (std::size_t at = 0; at < queues.size(); ++at) {
            by_consumer[queues[at]->consumers.front().link] = at;
        }
        for (const analysis::traffic::Queue& queue : source.analysis.traffic().queues().all()) {
            for (const analysis::traffic::Consumer* consumer : queue.consumers) {
                if (const auto chosen = by_consumer.find(consumer->link->index);
                    chosen != by_consumer.end()) {
                    by_queue_[&queue] = &events[chosen->second];
                    for (const auto& [index, feed] : queue.feeds) {
                        by_destination_.emplace(Destination(feed.route->address, &feed.route->virtual_host()),
                                                &events[chosen->second]);
                    }
                }
            }
        }
    }

    void see(const analysis::traffic::MessageRecord& message,
             const analysis::traffic::MessageRecord& carrier) {
        const analysis::traffic::FrameRecord& frame = *carrier.sent;
        const Tick now = source_.tick_of(frame);
        if (frame.side == Side::client) {
            const Destination destination(
                carrier.address,
                source_.analysis.traffic().connections().brokers.known_virtual_host(frame.connection));
            for (auto [fed, end] = by_destination_.equal_range(destination);
                 fed != end && may_still_wait(message, carrier); ++fed) {
                fed->second->undelivered.push_back({.at = now, .packet = frame.packet});
            }
        } else if (const analysis::traffic::Consumer* consumer =
                       source_.analysis.traffic().queues().known_consumer(*frame.link);
                   consumer != nullptr && by_queue_.contains(consumer->queue) && is_first_delivery(message)) {
            const analysis::traffic::FrameRecord& publish = *message.journey.publish->sent;
            const Tick published = std::min(source_.tick_of(publish), now);
            std::vector<QueueChange>& changes = by_queue_[consumer->queue]->changes;
            changes.push_back({.at = published, .packet = publish.packet});
            changes.push_back({.at = now,
                               .messages = -1,
                               .wait = message.is_timed ? now - published : QueueCell::no_wait,
                               .packet = frame.packet});
        }
    }

    std::vector<QueueEvents> events;

private:
    using Destination = std::pair<const std::string*, const analysis::traffic::VirtualHost*>;

    const PageSource& source_;
    std::unordered_map<const analysis::traffic::Queue*, QueueEvents*> by_queue_;
    std::multimap<Destination, QueueEvents*> by_destination_;
};

QueueChart chart_of(const ReportedQueue& queue, QueueEvents events) {
    const auto still_waiting = static_cast<std::size_t>(
        std::min<std::uint64_t>(queue.waiting.value_or(0), events.undelivered.size()));
    std::ranges::copy(std::span(events.undelivered).last(still_waiting), std::back_inserter(events.changes));
    std::ranges::stable_sort(events.changes, {}, &QueueChange::at);
    QueueChart chart{&queue, Buckets<QueueCell>(most_cells_of_a_chart)};
    std::int64_t waiting = 0;
    for (const QueueChange& change : events.changes) {
        waiting += change.messages;
        chart.cells.add({change.at, waiting, waiting, change.wait}, change.packet);
    }
    return chart;
}

} // namespace

void QueueCell::absorb(const QueueCell& later) {
    waiting = later.waiting;
    most_waiting = std::max(most_waiting, later.most_waiting);
    longest_wait = std::max(longest_wait, later.longest_wait);
}

std::vector<QueueChart> queue_charts_of(const PageSource& source) {
    std::vector<const ReportedQueue*> queues = pointers_to(source.report.queues);
    std::erase_if(queues, [](const ReportedQueue* queue) { return !can_be_charted(*queue); });
    std::ranges::stable_sort(queues, std::greater(), [&](const ReportedQueue* queue) {
        return std::tuple(source.addresses_with_findings.contains(queue->title), queue->waiting.value_or(0),
                          queue->seen_deliveries());
    });
    queues.resize(std::min(queues.size(), most_queues));

    QueueEventCollector collector(source, queues);
    source.for_each_frame([&](const analysis::traffic::FrameRecord& frame) {
        const analysis::traffic::MessageRecord* carrier = frame.completed();
        if (carrier == nullptr) {
            return;
        }
        if (carrier->details == nullptr || carrier->details->members.empty()) {
            return collector.see(*carrier, *carrier);
        }
        for (const analysis::traffic::MessageRecord* member : carrier->details->members) {
            collector.see(*member, *carrier);
        }
    });
    std::vector<QueueChart> charts;
    for (std::size_t at = 0; at < queues.size(); ++at) {
        charts.push_back(chart_of(*queues[at], std::move(collector.events[at])));
    }
    return charts;
}

} // namespace mqlens::report
