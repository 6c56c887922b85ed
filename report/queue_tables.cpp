// SPDX-License-Identifier: MIT
#include "report/queue_tables.hpp"

#include "report/text_parts.hpp"

#include <fmt/ranges.h>

#include <set>

namespace mqlens::report {
namespace {

constexpr std::size_t max_names = 3;
constexpr std::size_t max_consumers = 3;

// "worker-1 92%, worker-2 8%". A client that has come back is one consumer.
std::string shares_of(const ReportedQueue& queue) {
    std::vector<std::pair<std::uint64_t, std::string>> shares;
    const auto name_of = [](const ReportedConsumer* one) {
        return !one->client_name.empty() ? one->client_name
               : !one->client.empty()    ? one->client
                                         : stream_text(one->stream);
    };
    for (const auto& group : grouped(pointers_to(queue.consumers), 0, name_of)) {
        auto& [delivered, name] = shares.emplace_back(0, name_of(group.front()));
        for (const ReportedConsumer* consumer : group) {
            delivered += consumer->delivered;
        }
    }
    std::ranges::stable_sort(shares, std::greater(), [](const auto& share) { return share.first; });
    const std::uint64_t all = queue.seen_deliveries();
    std::string text;
    for (const auto& [delivered, name] : std::span(shares).first(std::min(shares.size(), max_consumers))) {
        text += words(text.empty() ? "" : ", ", name,
                      shares.size() > 1 && all > 0 ? words(" ", (delivered * 100 + all / 2) / all, "%") : "");
    }
    return shares.size() > max_consumers ? words(text, " and ", shares.size() - max_consumers, " more")
                                         : text;
}

std::string figure_text(std::optional<std::uint64_t> figure) {
    return figure ? words(*figure) : "?";
}

std::string waits_text(const ReportedQueue& queue, const Report& report) {
    const std::optional<Percentiles> waits = queue.wait_percentiles();
    return !waits && queue.seen_deliveries() > 0 ? "?" : percentiles_text(waits, report);
}

std::uint64_t ready_at_broker(const ReportedQueue& queue) {
    return queue.at_broker ? queue.at_broker->ready.value_or(0) : 0;
}

std::string at_broker_text(const ReportedQueue& queue) {
    return queue.at_broker ? words(figure_text(queue.at_broker->ready), " / ",
                                   figure_text(queue.at_broker->unacknowledged), " / ",
                                   figure_text(queue.at_broker->consumers))
                           : "-";
}

std::string names_text(const std::vector<std::string>& names) {
    const auto first = std::span(names).first(std::min(names.size(), max_names));
    return words(fmt::format("{}", fmt::join(first, ", ")), names.size() > max_names ? " and more" : "");
}

/// The table says where each row is only if they differ in that.
template <typename Item>
void add_locations(Table& table, const std::vector<const Item*>& items) {
    for (const auto& column :
         {std::pair("Virtual host", &Location::virtual_host), {"Broker", &Location::broker}}) {
        const auto name_of = [&](const Item* item) { return item->location.*column.second; };
        if (std::ranges::adjacent_find(items, std::not_equal_to(), name_of) != items.end()) {
            table.columns.insert(table.columns.begin() + 1, {column.first});
            for (std::size_t at = 0; at < items.size(); ++at) {
                const std::string name = name_of(items[at]);
                table.rows[at].insert(table.rows[at].begin() + 1, name.empty() ? "?" : name);
            }
        }
    }
}

void note_left_out(Table& table, std::size_t count, std::string_view noun) {
    if (count > 0) {
        table.notes.push_back(words("Left out: ", counted(count, noun), ". ", json_lists_all));
    }
}

std::vector<const ReportedQueue*> queues_worth_a_row(const Report& report) {
    std::vector<const ReportedQueue*> queues = pointers_to(report.queues);
    const auto is_quiet = [](const ReportedQueue& queue) {
        return (queue.lacks_publisher || queue.published == 0U) && queue.seen_deliveries() == 0 &&
               queue.waiting <= 0U && ready_at_broker(queue) == 0;
    };
    // One that has nothing may be the one that was meant, in another virtual host.
    std::set<std::string_view> busy;
    for (const ReportedQueue* queue : queues) {
        busy.insert(is_quiet(*queue) ? std::string_view() : queue->title);
    }
    std::erase_if(queues, [&](const ReportedQueue* queue) {
        return is_quiet(*queue) && (queue->consumers.empty() || !busy.contains(queue->title));
    });
    return queues;
}

} // namespace

Table queue_table_of(const Report& report, TableSize size) {
    std::vector<const ReportedQueue*> queues = queues_worth_a_row(report);
    const std::size_t omitted = keep_heaviest(queues, size.rows, [](const ReportedQueue* queue) {
        return std::tuple(std::max(queue->waiting.value_or(0), ready_at_broker(*queue)), queue->redelivered,
                          queue->seen_deliveries(), queue->published);
    });
    Table table{{{"Address"},
                 {"In", true},
                 {"Out", true},
                 {"Again", true, 3},
                 {"Waiting", true},
                 {"In queue p50 / p99 / max", true, 2},
                 {"Consumers", false, 1}}};
    for (const ReportedQueue* queue : queues) {
        table.rows.push_back({queue->title, figure_text(queue->published), figure_text(queue->delivered),
                              figure_text(queue->redelivered), figure_text(queue->waiting),
                              waits_text(*queue, report), shares_of(*queue)});
    }
    shorten_names(table.rows, 0, size.longest_address);
    add_locations(table, queues);
    note_left_out(table, omitted, "quieter queue");
    if (std::ranges::any_of(queues,
                            [](const ReportedQueue* queue) { return queue->at_broker.has_value(); })) {
        table.columns.insert(table.columns.end() - 1, {"At the broker", true});
        for (std::size_t at = 0; at < queues.size(); ++at) {
            table.rows[at].insert(table.rows[at].end() - 1, at_broker_text(*queues[at]));
        }
        table.notes.emplace_back(
            "At the broker: ready / unacknowledged / consumers, at the moment of the broker's state.");
    }
    if (report.forgotten > 0) {
        table.notes.push_back(words("The oldest ", counted(report.forgotten, "message"),
                                    " had to be forgotten (preference mqlens.remembered_messages). A later "
                                    "delivery of one is not matched to its publish."));
    }
    return table;
}

Table route_table_of(const Report& report, TableSize size) {
    std::vector<const ReportedRoute*> routes = pointers_to(report.routes);
    const std::size_t omitted = keep_heaviest(routes, size.rows, &ReportedRoute::weight);
    Table table{{{"Published to"},
                 {"Published", true},
                 {"Refused", true, 3},
                 {"Seen delivered", true},
                 {"Queues", false, 2},
                 {"Publishers", false, 1}}};
    for (const ReportedRoute* route : routes) {
        table.rows.push_back({route->address.value_or("?"), words(route->published), words(route->refused),
                              words(route->delivered),
                              route->queues.empty() ? "?" : names_text(route->queues),
                              names_text(route->publishers)});
    }
    constexpr std::size_t queues_column = 4;
    shorten_names(table.rows, 0, size.longest_address);
    shorten_names(table.rows, queues_column, size.longest_address);
    add_locations(table, routes);
    note_left_out(table, omitted, "other route");
    return table;
}

} // namespace mqlens::report
