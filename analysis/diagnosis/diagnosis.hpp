// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/diagnosis/analysis.hpp"
#include "analysis/diagnosis/causes.hpp"
#include "analysis/model/fold.hpp"

namespace mqlens::analysis::diagnosis {

/// All the findings of a capture if it ends now, with what explains each.
class Diagnosis {
public:
    /// Chooses the connections that count, and may drop findings from the conclusion of each.
    using Review = std::function<bool(const stream::Connection& connection, Conclusion& conclusion)>;

    /// `raised` holds what the trackers have told so far.
    Diagnosis(FindingFold raised, const Analysis& analysis, Time capture_end, const Review& review = {});
    Diagnosis(const Diagnosis&) = delete;
    Diagnosis& operator=(const Diagnosis&) = delete;

    /// Folded; by connection, and then in the order of the capture.
    [[nodiscard]] std::span<const Finding> findings() const { return findings_; }
    /// What explains it; or else the first of its incident, if it is a repeat; or else null.
    [[nodiscard]] const Finding* cause_of(const Finding& effect) const;
    [[nodiscard]] bool is_repeat(const Finding& finding) const {
        return causes_.of(finding) == nullptr && cause_of(finding) != nullptr;
    }
    /// Whether the trouble has gone on until the end of the capture.
    [[nodiscard]] bool lasts(const Finding& finding) const;
    /// That of one connection, with all that the others add to it. The capture may have grown since, up to
    /// `capture_end`.
    [[nodiscard]] Conclusion conclusion_of(const stream::Connection& connection, Time capture_end) const;
    /// Those that sit on this packet, and on no frame in it.
    [[nodiscard]] std::span<const Finding* const> on_packet(std::uint32_t packet) const;

private:
    [[nodiscard]] std::vector<Finding> with_conclusions(FindingFold fold, const Review& review) const;
    void drop_explained_fallbacks();
    void find_repeats();
    [[nodiscard]] const traffic::Connections& connections() const {
        return analysis_.traffic().connections();
    }

    const Analysis& analysis_;
    Time capture_end_;
    /// Those across connections, by the connection that each sits on.
    std::vector<Finding> patterns_;
    std::vector<Finding> findings_;
    Causes causes_;
    /// Of each incident, the earliest finding that nothing explains.
    std::unordered_map<std::uint64_t, const Finding*> firsts_;
    /// By packet.
    std::vector<const Finding*> frameless_;
};

/// Whether its cause, which may be null, says all that it would.
bool is_needless_fallback(const Finding& finding, const Finding* cause);

} // namespace mqlens::analysis::diagnosis
