// SPDX-License-Identifier: MIT
#include "analysis/diagnosis/diagnosis.hpp"

#include "analysis/diagnosis/attempts.hpp"
#include "analysis/diagnosis/catalogue/catalogue.hpp"
#include "analysis/diagnosis/repeats.hpp"

namespace mqlens::analysis::diagnosis {
namespace {

std::uint32_t packet_of(const Finding* finding) {
    return finding->frame.packet;
}

ConnectionId connection_of(const Finding& finding) {
    return finding.frame.connection;
}

// Not ranges::equal_range, which Clang 14 cannot compile with GCC's library.
template <typename T>
std::span<const T> all_with(const std::vector<T>& sorted, std::uint32_t key, const auto& key_of) {
    return {std::ranges::lower_bound(sorted, key, {}, key_of),
            std::ranges::upper_bound(sorted, key, {}, key_of)};
}

std::vector<Finding> by_connection(std::vector<Finding> findings) {
    std::ranges::stable_sort(findings, {}, connection_of);
    return findings;
}

} // namespace

Conclusion Diagnosis::conclusion_of(const stream::Connection& connection, Time capture_end) const {
    Conclusion conclusion = analysis_.conclude(connection, capture_end);
    for (const Finding& pattern : all_with(patterns_, connection.id().value_or(0), connection_of)) {
        conclusion.add(pattern);
    }
    return conclusion;
}

std::vector<Finding> Diagnosis::with_conclusions(FindingFold fold, const Review& review) const {
    std::vector<Finding> attempts;
    // Some are recognised later than others, and not alike by the command and the plugin.
    std::vector listed(analysis_.table.listed().begin(), analysis_.table.listed().end());
    std::ranges::stable_sort(listed, {}, [](const stream::Connection* one) { return one->span().first; });
    for (const stream::Connection* connection : listed) {
        Conclusion conclusion = conclusion_of(*connection, capture_end_);
        if (review && !review(*connection, conclusion)) {
            continue;
        }
        for (const auto& [frame, finding] : conclusion.findings) {
            if (finding.kind == Kind::connect_failed) {
                attempts.push_back(finding);
            } else {
                fold.add(finding);
            }
        }
    }
    for (const Finding& failure : lasting_failures(std::move(attempts), analysis_.table, capture_end_)) {
        fold.add(failure);
    }
    std::vector<Finding> findings = std::move(fold).take();
    std::ranges::for_each(findings, [&](Finding& finding) { analysis_.amend(finding); });
    return findings;
}

// A refusal that came just before is a cause, but says nothing of what followed.
bool is_needless_fallback(const Finding& finding, const Finding* cause) {
    return info(finding.kind).roles.has(Role::fallback) && cause != nullptr && !info(cause->kind).is_refusal;
}

void Diagnosis::drop_explained_fallbacks() {
    std::set<std::pair<FrameId, Kind>> explained;
    for (const Finding& finding : findings_) {
        const Finding* cause = info(finding.kind).roles.has(Role::fallback) ? causes_.of(finding) : nullptr;
        if (is_needless_fallback(finding, cause)) {
            explained.emplace(finding.frame.id, finding.kind);
        }
    }
    if (!explained.empty()) {
        const auto is_explained = [&](const Finding& finding) {
            return explained.contains({finding.frame.id, finding.kind});
        };
        std::erase_if(findings_, is_explained);
        std::erase_if(patterns_, is_explained);
        causes_ = Causes(findings_, connections());
    }
}

void Diagnosis::find_repeats() {
    std::unordered_map<std::uint64_t, std::vector<Finding*>> incidents;
    for (Finding& finding : findings_) {
        if (const auto incident =
                causes_.of(finding) == nullptr ? incident_of(finding, connections()) : std::nullopt) {
            incidents[*incident].push_back(&finding);
        }
    }
    for (auto& [incident, all] : incidents) {
        if (all.size() > 1) {
            std::ranges::stable_sort(all, {}, [](const Finding* one) { return one->frame.time; });
            firsts_.emplace(incident, all.front());
            describe_repeats(*all.front(), std::vector<const Finding*>(all.begin() + 1, all.end()),
                             connections(), capture_end_);
        }
    }
}

const Finding* Diagnosis::cause_of(const Finding& effect) const {
    if (const Finding* cause = causes_.of(effect); cause != nullptr || firsts_.empty()) {
        return cause;
    }
    const std::optional<std::uint64_t> incident = incident_of(effect, connections());
    const auto first = incident ? firsts_.find(*incident) : firsts_.end();
    const bool is_repeat =
        first != firsts_.end() &&
        (first->second->frame.connection != effect.frame.connection || first->second->link != effect.link);
    return is_repeat ? first->second : nullptr;
}

bool Diagnosis::lasts(const Finding& finding) const {
    const Time stall = connections().stall(finding.frame.connection);
    return finding.goes_on || (finding.end() - finding.frame.time >= stall &&
                               capture_end_ - finding.end() <= std::max(reaction_time, stall / 2));
}

Diagnosis::Diagnosis(FindingFold raised, const Analysis& analysis, Time capture_end, const Review& review)
    : analysis_(analysis), capture_end_(capture_end),
      patterns_(by_connection(analysis.conclude(capture_end))),
      findings_(with_conclusions(std::move(raised), review)), causes_(findings_, connections()) {
    drop_explained_fallbacks();
    find_repeats();
    for (const Finding& finding : findings_) {
        if (finding.frame.id == no_frame) {
            frameless_.push_back(&finding);
        }
    }
    std::ranges::stable_sort(frameless_, {}, packet_of);
}

std::span<const Finding* const> Diagnosis::on_packet(std::uint32_t packet) const {
    return all_with(frameless_, packet, packet_of);
}

} // namespace mqlens::analysis::diagnosis
