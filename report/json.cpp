// SPDX-License-Identifier: MIT
#include "report/json.hpp"

#include "analysis/diagnosis/log_evidence.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace mqlens::report {
namespace {

using Json = nlohmann::ordered_json;
using log::Omission;

Json text_or_null(std::string_view text) {
    return text.empty() ? Json() : Json(text);
}

Json number_or_null(std::optional<std::uint64_t> number) {
    return number ? Json(*number) : Json();
}

double seconds(Time time) {
    return std::chrono::duration<double>(std::max(time, Time{})).count();
}

Json seconds_or_null(std::optional<Time> time) {
    return time ? Json(seconds(*time)) : Json();
}

// These count from 1.
Json ordinal_or_null(std::uint32_t number) {
    return number != 0 ? Json(number) : Json();
}

// ASCII, since JSON lets DEL and the C1 controls stand as they are, and a terminal would act on them.
std::string dumped(const Json& json) {
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

// What a frame log leaves out is null.
Json unless_lacking(Omission omission, const auto& source, const Json& value) {
    return source.lacks(omission) ? Json() : value;
}

Json timed(const auto& source, const Json& value) {
    return unless_lacking(Omission::times, source, value);
}

Json time_of(Time time, const auto& source) {
    constexpr std::size_t date_size = std::size("2026-01-31");
    const std::string whole = iso_time(time);
    const std::string_view local =
        std::string_view(whole).substr(0, whole.size() - (source.lacks(Omission::time_zone) ? 1 : 0));
    return timed(source, local.substr(source.lacks(Omission::dates) ? date_size : 0));
}

Json object_of(const std::optional<LogMark>& log) {
    if (!log) {
        return {};
    }
    Json unseen = Json::array();
    for (const analysis::diagnosis::BlindSpot* spot : analysis::diagnosis::blind_spots_of(log->omissions)) {
        unseen.push_back(spot->name);
    }
    return {{"format", format_title(*log)},
            {"written_by", party_name(log->is_brokers ? Party::server : Party::client)},
            {"unread_lines", log->unread},
            {"not_shown", std::move(unseen)}};
}

Json object_of(const std::optional<Earlier>& earlier) {
    return earlier ? Json{{"connections", earlier->connections},
                          {"links", earlier->links},
                          {"messages", earlier->messages},
                          {"findings", earlier->findings}}
                   : Json();
}

Json object_of(const std::optional<Percentiles>& times) {
    return times ? Json{{"p50", seconds(times->p50)},
                        {"p99", seconds(times->p99)},
                        {"max", seconds(times->max)}}
                 : Json();
}

Json object_of(const std::optional<analysis::state::Queue>& queue) {
    return queue ? Json{{"ready", number_or_null(queue->ready)},
                        {"unacknowledged", number_or_null(queue->unacknowledged)},
                        {"consumers", number_or_null(queue->consumers)}}
                 : Json();
}

Json object_of(const ConnectionAtBroker* connection) {
    if (connection == nullptr) {
        return {};
    }
    Json consumers = Json::array();
    for (const ConnectionAtBroker::Consumer& consumer : connection->consumers) {
        consumers.push_back({{"queue", consumer.queue},
                             {"channel", consumer.channel},
                             {"prefetch", consumer.prefetch},
                             {"acknowledges", consumer.acknowledges}});
    }
    return {{"blocked", connection->is_blocked},
            {"unacknowledged", number_or_null(connection->unacknowledged)},
            {"consumers", std::move(consumers)}};
}

Json object_of(const ReportedQueue& queue, const Report& report) {
    const std::uint64_t delivered = queue.seen_deliveries();
    Json consumers = Json::array();
    for (const ReportedConsumer& consumer : queue.consumers) {
        const double share = static_cast<double>(consumer.delivered) /
                             static_cast<double>(std::max<std::uint64_t>(delivered, 1));
        consumers.push_back({{"stream", number_or_null(consumer.stream)},
                             {"link", consumer.link},
                             {"client", text_or_null(consumer.client)},
                             {"client_name", text_or_null(consumer.client_name)},
                             {"delivered", consumer.delivered},
                             {"share", share}});
    }
    return {{"address", text_or_null(queue.address.value_or(""))},
            {"broker", text_or_null(queue.location.broker)},
            {"virtual_host", text_or_null(queue.location.virtual_host)},
            {"published", number_or_null(queue.published)},
            {"delivered", number_or_null(queue.delivered)},
            {"redelivered", number_or_null(queue.redelivered)},
            {"waiting", number_or_null(queue.waiting)},
            {"queue_seconds", timed(report, object_of(queue.wait_percentiles()))},
            {"oldest_waiting_seconds", timed(report, seconds_or_null(queue.oldest_waiting))},
            {"max_attempt",
             queue.most_attempts < queue.most_attempts_with_guesses ? Json() : Json(queue.most_attempts)},
            {"consumers", std::move(consumers)},
            {"broker_state", object_of(queue.at_broker)}};
}

Json object_of(const ReportedRoute& route) {
    return {{"address", text_or_null(route.address.value_or(""))},
            {"broker", text_or_null(route.location.broker)},
            {"virtual_host", text_or_null(route.location.virtual_host)},
            {"publishers", route.publishers},
            {"published", route.published},
            {"refused", route.refused},
            {"delivered", route.delivered},
            {"queues", route.queues}};
}

Json object_of(const ReportedLink& link, const Report& report) {
    Json outcomes = Json::object();
    for (const auto& [outcome, count] : link.outcomes) {
        outcomes[std::string(outcome_name(outcome))] = count;
    }
    return {{"index", link.index},
            {"name", text_or_null(link.name.value_or(""))},
            {"address", text_or_null(link.address.value_or(""))},
            {"direction", text_or_null(link.sender ? direction_name(*link.sender) : "")},
            {"messages", link.messages},
            {"bytes", unless_lacking(Omission::sizes, report, link.bytes)},
            {"outcomes", std::move(outcomes)},
            {"unsettled", link.may_have_more_unsettled ? Json() : Json(link.unsettled)},
            {"credit_left", number_or_null(link.credit_left)},
            {"settle_seconds", timed(report, object_of(link.settle_times.percentiles()))},
            {"stalled_seconds", timed(report, seconds(link.stalled))},
            {"kind", text_or_null(link_kind_name(link.kind))},
            {"filter", text_or_null(link.filter.value_or(""))},
            {"rolled_back", link.rolled_back},
            {"limited_by", text_or_null(link.limited_by ? limit_name(*link.limited_by) : "")},
            {"empty_polls", link.empty_polls},
            {"wait_seconds", timed(report, object_of(link.waits))}};
}

Json object_of(const ReportedConnection& connection, const Report& report) {
    Json links = Json::array();
    for (const ReportedLink& link : connection.links) {
        links.push_back(object_of(link, report));
    }
    return {{"stream", number_or_null(connection.stream)},
            {"protocol", connection.protocol != nullptr ? Json(connection.protocol->name) : Json()},
            {"transport", connection.is_from_log ? Json() : Json(connection.transport)},
            {"encrypted", connection.is_encrypted},
            {"client", text_or_null(connection.endpoint(Side::client))},
            {"server", text_or_null(connection.endpoint(Side::server))},
            {"client_product", text_or_null(connection.product[Side::client])},
            {"server_product", text_or_null(connection.product[Side::server])},
            {"client_name", text_or_null(connection.client_name)},
            {"user", text_or_null(connection.user)},
            {"virtual_host", text_or_null(connection.virtual_host)},
            {"hostname", text_or_null(connection.hostname)},
            {"started", time_of(connection.started, report)},
            {"seconds", timed(report, seconds(connection.lasted))},
            {"ending", connection.ending},
            {"ended_by", text_or_null(connection.ended_by ? party_name(party_of(*connection.ended_by)) : "")},
            {"frames", number_or_null(connection.frames)},
            {"links", std::move(links)},
            {"broker_state", object_of(connection.at_broker.get())}};
}

Json object_of(const ReportedFinding& finding, std::optional<std::size_t> cause, const Report& report) {
    return {{"name", info(finding.kind).name},
            {"severity", severity_name(info(finding.kind).severity)},
            {"stream", number_or_null(finding.stream)},
            {"packet", finding.moment.packet},
            {"count", finding.count},
            {"address", text_or_null(finding.address.value_or(""))},
            {"condition", text_or_null(finding.condition)},
            {"text", finding.text()},
            {"party", party_name(finding.party)},
            {"time", time_of(finding.moment.time, report)},
            {"related", finding.related},
            {"cause", cause ? Json(*cause) : Json()},
            {"repeat", finding.is_repeat},
            {"line", ordinal_or_null(finding.line)}};
}

} // namespace

std::string json_of(const Report& report) {
    // Each is dumped at once, since as a value it takes ten times the memory.
    std::vector<std::string> connections;
    for (const ReportedConnection& connection : report.connections) {
        connections.push_back(dumped(object_of(connection, report)));
    }
    std::vector<std::string> findings;
    for_each_in_trees(report.findings, [&](const ReportedFinding& finding, std::optional<std::size_t> cause) {
        findings.push_back(dumped(object_of(finding, cause, report)));
    });
    std::vector<std::string> queues;
    for (const ReportedQueue& queue : report.queues) {
        queues.push_back(dumped(object_of(queue, report)));
    }
    std::vector<std::string> routes;
    for (const ReportedRoute& route : report.routes) {
        routes.push_back(dumped(object_of(route)));
    }
    Json unchecked = Json::array();
    for (const Unchecked& one : unchecked_in(report.coverage)) {
        unchecked.push_back({{"reason", reason_name(one.reason)},
                             {"connections", number_or_null(one.connections)},
                             {"text", one.text}});
    }
    return fmt::format(
        R"({{"version":1,"unchecked":{},"connections":[{}],"findings":[{}],"queues":[{}],"routes":[{}],"forgotten_messages":{},"log":{},"earlier":{}}})"
        "\n",
        dumped(unchecked), fmt::join(connections, ","), fmt::join(findings, ","), fmt::join(queues, ","),
        fmt::join(routes, ","), report.forgotten, dumped(object_of(report.log)),
        dumped(object_of(report.earlier)));
}

std::string json_of(const News& news) {
    std::string lines;
    const auto add = [&](std::string_view event, Json json) {
        json["event"] = event;
        lines += dumped(json) + "\n";
    };
    std::vector<std::string_view> names;
    for_each_in_trees(news.report.findings,
                      [&](const ReportedFinding& finding, std::optional<std::size_t> cause) {
                          Json json = object_of(finding, std::nullopt, news.report);
                          json["cause"] = cause                   ? Json(names[*cause])
                                          : finding.earlier_cause ? Json(info(*finding.earlier_cause).name)
                                                                  : Json();
                          names.push_back(info(finding.kind).name);
                          add("finding", std::move(json));
                      });
    for (const EndedStall& stall : news.ended) {
        add("ended", {{"name", info(stall.kind).name},
                      {"stream", number_or_null(stall.stream)},
                      {"packet", stall.episode.start.packet},
                      {"address", text_or_null(stall.address.value_or(""))},
                      {"time", iso_time(stall.episode.end)},
                      {"seconds", seconds(stall.episode.length())}});
    }
    for (const std::optional<std::uint32_t> stream : news.encrypted) {
        add("encrypted", {{"stream", number_or_null(stream)}});
    }
    if (!news.with_losses.empty() || news.dropped_packets > 0) {
        Json streams = Json::array();
        std::ranges::transform(news.with_losses, std::back_inserter(streams), number_or_null);
        add("dropped", {{"packets", news.dropped_packets > 0 ? Json(news.dropped_packets) : Json()},
                        {"streams", std::move(streams)}});
    }
    return lines;
}

std::string json_of(const ListedMessage& message, bool has_body) {
    // Sorted, since an ordered object takes quadratic time to fill.
    nlohmann::json properties = nlohmann::json::object();
    for (const auto& [name, value] : message.properties) {
        properties[name] = std::visit([](const auto& plain) { return nlohmann::json(plain); }, value);
    }
    Json json{{"packet", message.sent.packet},
              {"time", time_of(message.sent.time, message)},
              {"stream", number_or_null(message.connection->stream)},
              {"protocol", message.connection->known().protocol()->name},
              {"direction", direction_name(message.sent.side)},
              {"client", text_or_null(message.connection->log() == nullptr
                                          ? message.connection->endpoint(Side::client).text()
                                          : "")},
              {"client_name", text_or_null(message.client_name())},
              {"address", text_or_null(message.address.value_or(""))},
              {"message_id", text_or_null(message.message_id)},
              {"correlation_id", text_or_null(message.correlation_id)},
              {"size", unless_lacking(Omission::sizes, message, message.size)},
              {"properties", properties},
              {"presettled",
               !message.is_presettled && message.may_be_presettled() ? Json() : Json(message.is_presettled)},
              {"outcome", text_or_null(outcome_name(message.outcome))},
              {"settled_in", ordinal_or_null(message.settled.value_or(Moment{}).packet)},
              {"settle_seconds", seconds_or_null(message.settle_time())},
              {"rolled_back", message.is_undone},
              {"journey", ordinal_or_null(message.step.journey)},
              {"attempt", ordinal_or_null(message.step.attempt)},
              {"published_in", ordinal_or_null(message.step.published.packet)},
              {"queue_seconds", seconds_or_null(message.queue_time())}};
    if (const LogOrigin* log = message.connection->log()) {
        json["line"] = log->line_of(message.sent.packet);
    }
    if (message.is_correction) {
        json["correction"] = true;
    }
    if (has_body) {
        json["body"] = message.body ? Json(*message.body) : Json();
    }
    return dumped(json) + "\n";
}

} // namespace mqlens::report
