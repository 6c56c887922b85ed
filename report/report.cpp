// SPDX-License-Identifier: MIT
#include "report/report.hpp"

#include "analysis/model/words.hpp"

namespace mqlens::report {
namespace {

bool has_lasting_trouble(const ReportedFinding& tree) {
    return (tree.lasts && info(tree.kind).severity != Severity::note) ||
           std::ranges::any_of(tree.effects, has_lasting_trouble);
}

} // namespace

Severity worst_in(const ReportedFinding& tree) {
    Severity worst = info(tree.kind).severity;
    for (const ReportedFinding& effect : tree.effects) {
        worst = std::min(worst, worst_in(effect));
    }
    return worst;
}

void sort_trees(std::vector<ReportedFinding>& trees) {
    std::vector<std::pair<std::tuple<bool, Severity, bool, Rank, std::uint32_t>, ReportedFinding>> ranked;
    for (ReportedFinding& tree : trees) {
        const std::tuple key(tree.is_repeat, worst_in(tree), !has_lasting_trouble(tree), tree.rank,
                             tree.moment.packet);
        ranked.emplace_back(key, std::move(tree));
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& one) { return one.first; });
    std::ranges::transform(ranked, trees.begin(), [](auto& one) { return std::move(one.second); });
}

void for_each_in_trees(const std::vector<ReportedFinding>& trees,
                       const std::function<void(const ReportedFinding&, std::optional<std::size_t>)>& visit) {
    std::size_t count = 0;
    const auto walk = [&](const auto& self, const std::vector<ReportedFinding>& findings,
                          std::optional<std::size_t> cause) -> void {
        for (const ReportedFinding& finding : findings) {
            visit(finding, cause);
            self(self, finding.effects, count++);
        }
    };
    walk(walk, trees, std::nullopt);
}

std::string iso_time(Time time) {
    return words(Timestamp::from_milliseconds(std::chrono::floor<std::chrono::milliseconds>(time).count()));
}

std::string unknown_queue_title(const std::optional<std::string>& sent_to) {
    return sent_to ? words("? (gets ", shortened(*sent_to, 39), ")") : "?";
}

std::optional<std::string> reported_text(const std::string* text) {
    constexpr std::size_t longest = 1'000;
    return text != nullptr ? std::optional(redacted_excerpt(*text, longest)) : std::nullopt;
}

std::string_view direction_name(Side sender) {
    return sender == Side::client ? "publish" : "consume";
}

} // namespace mqlens::report
