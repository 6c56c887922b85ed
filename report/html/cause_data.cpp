// SPDX-License-Identifier: MIT
#include "report/html/cause_data.hpp"

#include "report/html/sequence_diagram.hpp"
#include "report/text_parts.hpp"

namespace mqlens::report {
namespace {

PageJson finding_data_of(const FindingGroup& group, const PageSource& source) {
    const ReportedFinding& first = *group.front();
    return {{"name", name_of(group)},
            {"severity", severity_name(info(first.kind).severity)},
            {"at", source.tick_of(first.moment)},
            {"place", words(stream_text(first.stream), ", ", first.position)},
            {"text", printable(first.story)},
            {"effects", json_array(effects_of(group), [&](const FindingGroup& effects) {
                 return finding_data_of(effects, source);
             })}};
}

std::string filter_for(const FindingGroup& group, const PageSource& source) {
    const ReportedFinding& first = *group.front();
    const std::string on_stream =
        group.size() == 1 && first.stream ? words("tcp.stream == ", *first.stream, " && ") : "";
    return words(on_stream, source.connection(first.connection).known().protocol()->name, ".finding.",
                 info(first.kind).name);
}

PageJson arrow_data_of(const Arrow& arrow, const PageSource& source) {
    const analysis::stream::Connection& connection = source.connection(arrow.connection);
    const std::string client = connection.peer_names().of[Side::client];
    return {{"at", source.tick_of(arrow.moment)},
            {"place", position_text(arrow.moment.packet, connection.log())},
            {"client",
             printable(words(client.empty() ? "client" : client, " on ", stream_text(connection.stream)))},
            {"broker", connection.log() != nullptr ? "" : connection.endpoint(Side::server).text()},
            {"from", arrow.sender ? party_name(party_of(*arrow.sender)) : ""},
            {"label", printable(arrow.label)},
            {"skipped", arrow.skipped},
            {"finding", arrow.finding ? info(*arrow.finding).name : ""},
            {"severity", severity_name(arrow.finding ? info(*arrow.finding).severity : Severity::note)}};
}

} // namespace

PageJson cause_data_of(const FindingGroup& group, const PageSource& source) {
    const ReportedFinding& first = *group.front();
    PageJson cause = finding_data_of(group, source);
    cause["suspect"] = suspect_of(first);
    cause["advice"] = printable(first.advice);
    cause["filter"] = filter_for(group, source);
    cause["diagram"] = json_array(sequence_diagram_of(first, source),
                                  [&](const Arrow& arrow) { return arrow_data_of(arrow, source); });
    return cause;
}

} // namespace mqlens::report
