// SPDX-License-Identifier: MIT
#include "report/trees.hpp"

#include "analysis/diagnosis/sentence.hpp"
#include "analysis/model/redaction.hpp"

namespace mqlens::report {
namespace {

class TreeBuilder {
public:
    TreeBuilder(const analysis::diagnosis::Diagnosis& diagnosis,
                const analysis::stream::ConnectionTable& connections, ReportOptions options)
        : diagnosis_(diagnosis), findings_(diagnosis.findings()), connections_(connections),
          options_(options), causes_(findings_.size()), effects_(findings_.size()) {
        for (const Finding& finding : findings_) {
            if (const Finding* cause = diagnosis.cause_of(finding);
                cause != nullptr && !leads_back(cause, finding)) {
                causes_[index_of(finding)] = cause;
                effects_[index_of(*cause)].push_back(&finding);
            }
        }
    }

    [[nodiscard]] std::vector<ReportedFinding> trees() const {
        std::vector<ReportedFinding> roots;
        for (const Finding& finding : findings_) {
            if (causes_[index_of(finding)] == nullptr) {
                roots.push_back(tree_of(finding));
            }
        }
        return roots;
    }

private:
    [[nodiscard]] std::size_t index_of(const Finding& finding) const {
        return static_cast<std::size_t>(&finding - findings_.data());
    }

    [[nodiscard]] bool leads_back(const Finding* cause, const Finding& effect) const {
        for (unsigned depth = 0; cause != nullptr; cause = causes_[index_of(*cause)]) {
            if (cause == &effect || ++depth == longest_chain_of_causes) {
                return true;
            }
        }
        return false;
    }

    // A peer may put any text where the name of an error belongs.
    [[nodiscard]] std::string condition_shown(const Finding& finding) const {
        const bool is_free_text =
            analysis::diagnosis::quotes_peer(finding) && !is_symbolic(finding.condition);
        return is_free_text && !options_.has_peer_text ? std::string(left_out) : finding.condition;
    }

    [[nodiscard]] ReportedFinding tree_of(const Finding& finding) const {
        const analysis::stream::Connection& connection = connections_.connection(finding.frame.connection);
        const Finding* cause = causes_[index_of(finding)];
        const bool is_repeat = cause != nullptr && diagnosis_.is_repeat(finding);
        PeerNames names = connection.peer_names();
        names.is_quoted = options_.has_peer_text;
        std::vector episodes{finding.episode()};
        episodes.insert(episodes.end(), finding.recurrences.begin(), finding.recurrences.end());
        ReportedFinding tree{
            .kind = finding.kind,
            .rank = analysis::diagnosis::rank_of(finding),
            .party = finding.party(),
            .is_refusal = analysis::diagnosis::is_refusal(finding),
            .is_repeat = is_repeat,
            .lasts = diagnosis_.lasts(finding),
            .stream = connection.stream,
            .connection = finding.frame.connection,
            .link = finding.link != nullptr ? std::optional(finding.link->index) : std::nullopt,
            .frame = finding.frame.id,
            .moment = {finding.frame.packet, finding.frame.time},
            .position = position_text(finding.frame.packet, names.log),
            .line = names.log != nullptr ? names.log->line_of(finding.frame.packet) : 0,
            .episodes = std::move(episodes),
            .count = finding.count,
            .address = reported_text(finding.named_address()),
            .condition = condition_shown(finding),
            .summary = analysis::diagnosis::summary_of(finding, names),
            .story = analysis::diagnosis::story(finding, names, cause != nullptr && !is_repeat),
            .advice = cause != nullptr ? "" : analysis::diagnosis::advice_of(finding, names),
            .related = analysis::diagnosis::related_packets(finding)};
        for (const Finding* effect : effects_[index_of(finding)]) {
            tree.effects.push_back(tree_of(*effect));
        }
        sort_trees(tree.effects);
        return tree;
    }

    const analysis::diagnosis::Diagnosis& diagnosis_;
    std::span<const Finding> findings_;
    const analysis::stream::ConnectionTable& connections_;
    ReportOptions options_;
    std::vector<const Finding*> causes_;
    std::vector<std::vector<const Finding*>> effects_;
};

} // namespace

std::vector<ReportedFinding> trees_of(const analysis::diagnosis::Diagnosis& diagnosis,
                                      const analysis::stream::ConnectionTable& connections,
                                      ReportOptions options) {
    return TreeBuilder(diagnosis, connections, options).trees();
}

} // namespace mqlens::report
