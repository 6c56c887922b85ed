// SPDX-License-Identifier: MIT
#include "report/finding_groups.hpp"
#include "report/text_parts.hpp"

namespace mqlens::report {
namespace {

using Group = FindingGroup;

void print_effects(TextLayout& page, const Group& causes, const std::string& indent) {
    for (const Group& group : effects_of(causes)) {
        const ReportedFinding& first = *group.front();
        const bool is_elsewhere = first.stream != causes.front()->stream;
        page.line(words(indent, "so: ", name_of(group), " in ",
                        is_elsewhere ? stream_text(first.stream) + ", " : "", first.position, ": ",
                        first.story));
        print_effects(page, group, indent + "  ");
    }
}

// The time of day is ambiguous only in a capture of a day or more.
std::string moment_text(Time time, const Report& report) {
    const Overview& overview = report.overview;
    const bool is_long = overview.connections() > 0 && overview.end - overview.start >= std::chrono::days(1);
    return is_long && !report.lacks(log::Omission::dates) ? words(date_text(time), " ", clock_text(time))
                                                          : clock_text(time);
}

void print_cause(TextLayout& page, const Group& group, const Report& report) {
    const ReportedFinding& first = *group.front();
    const Severity severity = info(first.kind).severity;
    page.line();
    page.alert(severity, words(severity_name(severity), ": ", name_of(group),
                               report.lacks(log::Omission::times)
                                   ? " in "
                                   : words(" at ", moment_text(first.moment.time, report), ", "),
                               stream_text(first.stream), ", ", first.position,
                               severity != Severity::note ? words("; look at the ", suspect_of(first)) : ""));
    page.line("  " + first.story);
    if (!first.advice.empty()) {
        page.line("  What to do: " + first.advice);
    }
    print_effects(page, group, "    ");
}

} // namespace

void print_findings(TextLayout& page, const Report& report) {
    const Group causes = shown_causes(report);
    const std::vector<Group> groups = grouped_causes(causes);
    for (const Group& group : groups) {
        print_cause(page, group, report);
    }
    if (groups.size() < causes.size()) {
        page.line();
        page.line(words("Left out: ", counted(causes.size() - groups.size(), "more finding"),
                        " like those above. ", json_lists_all));
    }
}

} // namespace mqlens::report
