// SPDX-License-Identifier: MIT
#include "cli/reporting/reporter.hpp"

#include "cli/input/capture_input.hpp"
#include "cli/output/terminal.hpp"
#include "report/json.hpp"
#include "report/junit.hpp"
#include "report/text.hpp"

namespace mqlens::cli {
namespace {

void replace(OutputFile& file, std::string_view text) {
    file.write(text);
    file.commit();
}

} // namespace

Reporter::Reporter(const Output& output, std::optional<Gates> gates, const Preferences& preferences)
    : output_(output), gates_(std::move(gates)),
      prints_peer_text_(output.peer_text != PeerText::nowhere && preferences.allows_peer_text),
      passes_on_peer_text_(output.peer_text == PeerText::everywhere && preferences.allows_peer_text) {
    const std::optional<std::string> junit_path = gates_ ? gates_->junit_file : std::nullopt;
    const Readers readers = passes_on_peer_text_ ? Readers::owner : Readers::anyone;
    require_distinct_outputs({output.html_file, junit_path});

    if (junit_path) {
        junit_.emplace(*junit_path, junit_file, readers);
    }
    if (junit_ && !junit_->is_stream()) {
        OutputFile unfinished(*junit_path, junit_file, readers);
        replace(unfinished, junit_of(report::not_checked("the check did not finish; see its log"), {}));
    }
    if (output.html_file) {
        page_.emplace(*output.html_file, page_file, readers);
    }
}

Analyser::Keeps Reporter::needs() const {
    return page_ ? Analyser::Keeps::frames : Analyser::Keeps::totals;
}

ExitStatus Reporter::write(const Analyser& analyser) {
    const bool prints = output_.html_file != "-" && !(gates_ && gates_->junit_file == "-");
    const bool lists_connections = page_ || (prints && output_.format == Format::json);
    const bool hides_peer_text =
        (prints && !prints_peer_text_) || ((page_ || junit_) && !passes_on_peer_text_);
    report_ = analyser.report({.has_peer_text = !hides_peer_text, .lists_connections = lists_connections});
    // A second one is made only if the first has left something out.
    std::optional<report::Report> with_peer_text;
    const auto report_with = [&](bool has_peer_text) -> const report::Report& {
        if (!has_peer_text || !report_.omits_peer_text) {
            return report_;
        }
        if (!with_peer_text) {
            with_peer_text = analyser.report({.has_peer_text = true, .lists_connections = lists_connections});
        }
        return *with_peer_text;
    };

    const report::Verdict verdict = gates_ ? judge(report_with(true), *gates_) : report::Verdict{};
    if (page_) {
        replace(*page_, analyser.page_of(report_with(passes_on_peer_text_), verdict));
    }
    has_printed_ = true;
    if (prints) {
        const report::Report& printed = report_with(prints_peer_text_);
        print(output_.format == Format::json ? json_of(printed) : text_of(printed, output_terminal().style));
    }
    if (!gates_) {
        std::ranges::for_each(report_.coverage.early_ends, say);
        return ExitStatus::success;
    }

    for (const report::Criterion& criterion : verdict.criteria) {
        std::ranges::for_each(criterion.reasons, say);
    }
    if (junit_) {
        replace(*junit_, junit_of(verdict, report_with(passes_on_peer_text_)));
    }
    if (verdict.result() == report::Result::unchecked) {
        return ExitStatus::failure;
    }
    return verdict.result() == report::Result::failed ? ExitStatus::findings : ExitStatus::success;
}

ExitStatus report_on(const Input& input, const Output& output, const std::optional<Gates>& gates) {
    Preferences preferences =
        read_preferences(input, output.format == Format::json ? "mqlens,json" : "mqlens,report");
    preferences.analysis.waits_for_late_starts = true;
    Reporter reporter(output, gates, preferences);
    Analyser analyser(std::move(preferences), reporter.needs());
    analyser.finish(
        CaptureInput(input.files).read([&](const capture::Record& record) { analyser.feed(record); }));
    return reporter.write(analyser);
}

} // namespace mqlens::cli
