// SPDX-License-Identifier: MIT
#include "report/queue_figures.hpp"

#include "analysis/model/words.hpp"
#include "analysis/traffic/doubts.hpp"
#include "report/report.hpp"
#include "report/state_figures.hpp"

#include <deque>
#include <numeric>

namespace mqlens::report {
namespace {

using analysis::traffic::Consumer;
using analysis::traffic::Queue;
using analysis::traffic::Route;
using analysis::traffic::VirtualHost;
using IsChosen = std::function<bool(ConnectionId)>;

struct QueueRow {
    ReportedQueue figures;
    const VirtualHost* host = nullptr;
    /// Empty if it is unknown.
    std::string_view name = {};
    bool is_chosen = false;
    /// Or deleted.
    bool was_purged = false;
    bool is_folded = false;

    /// Enough messages have gone from its own publishers to its own consumers. Had a row of the same name
    /// been of the same queue, some would have crossed.
    [[nodiscard]] bool stands_alone() const {
        constexpr std::uint64_t enough = 5;
        return figures.waits.size() >= enough;
    }
};

bool was_purged(const Queue& queue) {
    return queue.purged_at != Time::min();
}

// One that was only purged is not shown, but may be the same queue as another row of its name.
bool has_row(const Queue& queue) {
    return queue.merged_into == nullptr &&
           (queue.declared || queue.count || !queue.feeds.empty() || was_purged(queue) ||
            std::ranges::any_of(queue.consumers, [](const Consumer* one) { return !one->is_void; }));
}

bool is_used_by_chosen(const Queue& queue, const IsChosen& is_chosen) {
    const auto consumes = [&](const Consumer* one) { return is_chosen(one->link->connection); };
    const auto publishes = [&](const auto& entry) {
        return is_chosen(entry.second.route->latest_publish.connection);
    };
    return std::ranges::any_of(queue.consumers, consumes) || std::ranges::any_of(queue.feeds, publishes) ||
           (queue.declared && is_chosen(queue.declared->connection)) ||
           (queue.count && is_chosen(queue.count->frame.connection));
}

std::vector<ReportedConsumer> consumers_of(const Queue& queue,
                                           const analysis::diagnosis::Analysis& analysis) {
    std::vector<ReportedConsumer> consumers;
    for (const Consumer* consumer : queue.consumers) {
        if (!consumer->is_void || consumer->delivered > 0) {
            const ConnectionId id = consumer->link->connection;
            const auto& outer = analysis.table.connection(analysis.traffic().connections().outer_leg(id));
            consumers.push_back({analysis.table.connection(id).stream, consumer->link->index,
                                 outer.log() != nullptr ? "" : outer.endpoint(Side::client).text(),
                                 std::string(outer.peers().telling_name(Side::client)), consumer->delivered});
        }
    }
    return consumers;
}

ReportedQueue figures_of(const Queue& queue, const analysis::diagnosis::Analysis& analysis,
                         const analysis::traffic::Doubts& doubts, Time now) {
    const analysis::traffic::Account account = doubts.account_of(queue, now);
    const bool is_shared = queue.address != nullptr && doubts.may_have_more_consumers(queue);
    return {.address = reported_text(queue.address),
            .title = title_of(queue),
            .location = location_of(queue.virtual_host()),
            .published = account.published,
            .delivered = is_shared ? std::nullopt : std::optional(queue.delivered),
            .redelivered = is_shared ? std::nullopt : std::optional(queue.redelivered),
            .most_attempts = queue.most_attempts,
            .waiting = account.waiting,
            .oldest_waiting = account.waiting_since
                                  ? std::optional(std::max(now - *account.waiting_since, Time{}))
                                  : std::nullopt,
            // A few messages do not stand for the many that could not be timed.
            .waits = queue.guessed > queue.waits.size() ? Durations() : queue.waits,
            .longest_wait_with_guesses = queue.longest_wait_with_guesses,
            .most_attempts_with_guesses = queue.most_attempts_with_guesses,
            .consumers = consumers_of(queue, analysis),
            .lacks_publisher = queue.feeds.empty() && queue.published_earlier == 0,
            .gets_dead_letters = queue.gets_dead_letters};
}

void add_figure(std::optional<std::uint64_t>& sum, std::optional<std::uint64_t> more) {
    sum = sum && more ? std::optional(*sum + *more) : std::nullopt;
}

void fold_into(ReportedQueue& kept, ReportedQueue& another) {
    if (!kept.waits.empty() && !another.waits.empty()) {
        kept.published = kept.delivered = kept.redelivered = std::nullopt; // They may well be two queues.
    }
    add_figure(kept.published, another.published);
    add_figure(kept.delivered, another.delivered);
    add_figure(kept.redelivered, another.redelivered);
    kept.most_attempts = std::max(kept.most_attempts, another.most_attempts);
    kept.waiting.reset();
    kept.oldest_waiting = std::max(kept.oldest_waiting, another.oldest_waiting);
    kept.waits.add(another.waits);
    kept.longest_wait_with_guesses =
        std::max(kept.longest_wait_with_guesses, another.longest_wait_with_guesses);
    kept.most_attempts_with_guesses =
        std::max(kept.most_attempts_with_guesses, another.most_attempts_with_guesses);
    std::ranges::move(another.consumers, std::back_inserter(kept.consumers));
    kept.lacks_publisher = kept.lacks_publisher && another.lacks_publisher;
}

// Some of what the other row counts may belong in this one.
void doubt_for(ReportedQueue& row, const QueueRow& another) {
    const bool has_deliveries = another.figures.seen_deliveries() > 0;
    // A purge may have taken the message that would have shown a binding.
    if (!another.figures.lacks_publisher || has_deliveries || another.was_purged) {
        row.published.reset();
    }
    if (has_deliveries) {
        row.delivered.reset();
        row.redelivered.reset();
    }
    row.waiting.reset();
}

// Of one name. Those on one broker whose virtual host is unknown share a row.
void reconcile(const std::vector<QueueRow*>& namesakes) {
    std::map<std::pair<const void*, const void*>, QueueRow*> kept;
    std::vector<QueueRow*> without_virtual_host;
    for (QueueRow* row : namesakes) {
        const auto [at, is_new] = kept.try_emplace(
            {&row->host->broker->current(), row->host->name || row->stands_alone() ? row->host : nullptr},
            row);
        if (!is_new) {
            fold_into(at->second->figures, row->figures);
            at->second->is_chosen = at->second->is_chosen || row->is_chosen;
            at->second->was_purged = at->second->was_purged || row->was_purged;
            row->is_folded = true;
        } else if (constexpr std::size_t most = 64; !row->host->name && without_virtual_host.size() < most) {
            without_virtual_host.push_back(row);
        }
    }
    for (QueueRow* unplaced : without_virtual_host) {
        for (const auto& [place, row] : kept) {
            if (row != unplaced && row->host->may_be(*unplaced->host) &&
                !(row->stands_alone() && unplaced->stands_alone())) {
                doubt_for(row->figures, *unplaced);
                doubt_for(unplaced->figures, *row);
            }
        }
    }
}

} // namespace

std::uint64_t ReportedQueue::seen_deliveries() const {
    const auto add = [](std::uint64_t sum, const ReportedConsumer& one) { return sum + one.delivered; };
    return delivered.value_or(std::accumulate(consumers.begin(), consumers.end(), std::uint64_t{0}, add));
}

std::optional<Percentiles> ReportedQueue::wait_percentiles() const {
    const std::optional<Percentiles> timed = waits.percentiles();
    return timed && timed->max >= longest_wait_with_guesses ? timed : std::nullopt;
}

// An address whose messages came out elsewhere is that of a topic or a router, and no queue.
bool names_unseen_queue(const Route& route) {
    return route.address != nullptr && route.node.is_queue() && route.delivered == 0 &&
           route.refused < route.published && !route.virtual_host().queues.contains(route.node.key);
}

Location location_of(const VirtualHost& host) {
    const analysis::traffic::Broker& broker = host.broker->current();
    // Most longer names are made up when the broker starts.
    constexpr std::size_t longest_name = 35;
    const bool has_name =
        !broker.name.empty() && (broker.name.size() <= longest_name || broker.address.empty());
    return {has_name ? broker.name : broker.address, host.name.value_or("")};
}

std::string title_of(const Queue& queue) {
    const std::optional<std::string> address = reported_text(queue.nearest_address());
    return queue.address != nullptr ? address.value_or("") : unknown_queue_title(address);
}

std::vector<ReportedQueue> queues_of(const analysis::diagnosis::Analysis& analysis,
                                     const analysis::traffic::StateMatch& match, Time capture_end,
                                     const IsChosen& is_chosen) {
    const analysis::traffic::Traffic& traffic = analysis.traffic();
    const analysis::traffic::Doubts doubts(traffic.queues(), traffic.routes(), traffic.accounts(),
                                           traffic.connections());
    std::deque<QueueRow> rows;
    for (const Queue& queue : traffic.queues().all()) {
        if (has_row(queue)) {
            rows.push_back({figures_of(queue, analysis, doubts, capture_end), &queue.virtual_host(),
                            queue.name, is_used_by_chosen(queue, is_chosen), was_purged(queue)});
        }
    }
    for (const Route& route : traffic.routes().all()) {
        if (names_unseen_queue(route)) {
            Queue queue{.address = route.address, .first_virtual_host = route.first_virtual_host};
            queue.feed_from(route, analysis::traffic::Feed::Evidence::binding);
            rows.push_back({figures_of(queue, analysis, doubts, capture_end), &route.virtual_host(),
                            route.node.key, is_used_by_chosen(queue, is_chosen)});
        }
    }
    std::map<std::string_view, std::vector<QueueRow*>> by_name;
    for (QueueRow& row : rows) {
        if (row.figures.address) {
            by_name[row.name].push_back(&row);
        }
    }
    for (const auto& [name, namesakes] : by_name) {
        reconcile(namesakes);
    }
    std::vector<ReportedQueue> queues;
    for (QueueRow& row : rows) {
        if (row.is_chosen && !row.is_folded) {
            if (const analysis::state::Queue* known = match.queue(*row.host, row.name)) {
                row.figures.at_broker = *known;
            }
            queues.push_back(std::move(row.figures));
        }
    }
    add_queues_of_state(queues, traffic, match, is_chosen);
    return queues;
}

} // namespace mqlens::report
