// SPDX-License-Identifier: MIT
#include "report/headline.hpp"

#include "report/finding_groups.hpp"
#include "report/text_parts.hpp"

namespace mqlens::report {
namespace {

// A note can be a cause, and then an effect says what the problem is.
const ReportedFinding* first_problem_in(const ReportedFinding& tree) {
    if (info(tree.kind).severity != Severity::note) {
        return &tree;
    }
    for (const ReportedFinding& effect : tree.effects) {
        if (const ReportedFinding* problem = first_problem_in(effect)) {
            return problem;
        }
    }
    return nullptr;
}

} // namespace

Headline headline_of(const Report& report) {
    const std::vector<FindingGroup> causes = grouped_causes(shown_causes(report));
    if (const ReportedFinding* problem =
            causes.empty() ? nullptr : first_problem_in(*causes.front().front())) {
        const ReportedFinding& cause = *causes.front().front();
        const auto others = static_cast<std::uint64_t>(
            std::count_if(causes.begin() + 1, causes.end(), [](const FindingGroup& group) {
                return first_problem_in(*group.front()) != nullptr;
            }));
        return {worst_in(cause), words(problem->summary,
                                       problem->address ? words(" (", shortened(*problem->address), ")") : "",
                                       ". Look at the ", suspect_of(cause), ".",
                                       others > 0 ? words(others == 1 ? " There is " : " There are ",
                                                          counted(others, "more problem"), " below.")
                                                  : "")};
    }
    if (report.overview.connections() == 0 && causes.empty()) {
        return {Severity::note, "No broker traffic."};
    }
    const bool is_complete = unchecked_in(report.coverage).empty();
    const std::string_view scope = is_complete ? "" : " in what was checked";
    if (causes.empty()) {
        return {is_complete ? std::nullopt : std::optional(Severity::note), words("No findings", scope, ".")};
    }
    return {Severity::note, words("No errors or warnings", scope, ", but see the ",
                                  causes.size() == 1 ? "note" : "notes", " below.")};
}

} // namespace mqlens::report
