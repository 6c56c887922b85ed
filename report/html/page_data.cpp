// SPDX-License-Identifier: MIT
#include "report/html/page_data.hpp"

#include "report/headline.hpp"
#include "report/html/address_map.hpp"
#include "report/html/cause_data.hpp"
#include "report/html/timeline_data.hpp"
#include "report/queue_tables.hpp"
#include "report/text_parts.hpp"

namespace mqlens::report {
namespace {

constexpr TableSize table_size{.rows = 30, .longest_address = longest_name};
constexpr std::size_t most_mapped_addresses = 12;
constexpr std::size_t most_mapped_clients = 4;

// A check can fail on a figure, where there is no finding.
PageJson headline_data_of(const Report& report, const Verdict& verdict) {
    Headline headline = headline_of(report);
    if (!headline.is_error_or_warning() && verdict.result() != Result::passed) {
        headline = verdict.result() == Result::failed
                       ? Headline{Severity::error, "The check failed."}
                       : Headline{Severity::warning, "The check could not be completed."};
    }
    return {{"severity", headline.severity ? severity_name(*headline.severity) : "healthy"},
            {"text", printable(headline.text)}};
}

PageJson gate_data_of(const Criterion& criterion) {
    constexpr auto results = std::to_array<std::string_view>({"passed", "failed", "not checked"});
    return {{"name", criterion.name},
            {"result", results[static_cast<std::size_t>(criterion.result)]},
            {"reasons", json_array(criterion.reasons, printable)}};
}

PageJson axis_data_of(const PageSource& source) {
    const bool has_start = source.start != Time::max();
    return {{"isTimed", source.is_timed},
            {"hasDates", source.is_timed && !source.report.lacks(log::Omission::dates)},
            {"isUtc", !source.report.lacks(log::Omission::time_zone)},
            {"position", source.report.log ? "line" : "frame"},
            {"start", has_start ? std::chrono::floor<std::chrono::microseconds>(source.start).count() : 0},
            {"end", source.end}};
}

PageJson table_data_of(const Table& table) {
    return {
        {"columns", json_array(table.columns,
                               [](const TextTable::Column& column) {
                                   return PageJson{{"title", column.title}, {"isNumber", column.is_number}};
                               })},
        {"rows", json_array(table.rows, [](const TableRow& row) { return json_array(row, printable); })},
        {"notes", table.notes}};
}

PageJson clients_data_of(std::span<const MappedClient> all) {
    const auto shown = all.first(std::min(all.size(), most_mapped_clients));
    return {{"shown",
             json_array(shown,
                        [](const MappedClient& client) {
                            return PageJson{{"name", printable(client.name)}, {"messages", client.messages}};
                        })},
            {"leftOut", all.size() - shown.size()}};
}

PageJson map_data_of(std::span<const MappedAddress> all) {
    const auto shown = all.first(std::min(all.size(), most_mapped_addresses));
    return {{"shown", json_array(shown,
                                 [](const MappedAddress& address) {
                                     return PageJson{
                                         {"name", whole_name(address.name)},
                                         {"publishers", clients_data_of(address.clients[Side::client])},
                                         {"consumers", clients_data_of(address.clients[Side::server])}};
                                 })},
            {"leftOut", all.size() - shown.size()}};
}

} // namespace

std::string page_data_of(const PageSource& source, const Verdict& verdict) {
    const Report& report = source.report;
    const std::vector<FindingGroup> causes = grouped_causes(shown_causes(report));
    const PageJson page{
        {"headline", headline_data_of(report, verdict)},
        {"totals", totals_text(report)},
        {"gates", json_array(verdict.criteria, gate_data_of)},
        {"unchecked",
         json_array(unchecked_in(report.coverage), [](const Unchecked& one) { return printable(one.text); })},
        {"log", report.log ? PageJson(log_text(*report.log)) : PageJson::array()},
        {"omission", report.omits_peer_text ? peer_text_is_left_out : ""},
        {"stall", report.stall ? stall_text(*report.stall) : ""},
        {"axis", axis_data_of(source)},
        {"causes",
         json_array(causes, [&](const FindingGroup& group) { return cause_data_of(group, source); })},
        {"timeline", timeline_data_of(causes, source)},
        {"queues", table_data_of(queue_table_of(report, table_size))},
        {"routes", table_data_of(route_table_of(report, table_size))},
        {"map", map_data_of(address_map_of(source))}};
    return page.dump(-1, ' ', true, PageJson::error_handler_t::replace);
}

} // namespace mqlens::report
