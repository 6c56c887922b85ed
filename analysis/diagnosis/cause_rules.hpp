// SPDX-License-Identifier: MIT
//
// Which finding explains which. Each rule stands for a mechanism; that two are close in time is never enough.
// The rules go by the columns `roles`, `blocks` and `waits_for` of the catalogue, so a new kind gets its
// causes from its row.
#pragma once

#include "analysis/model/finding.hpp"

#include <span>
#include <vector>

namespace mqlens::analysis::diagnosis {

struct CauseRule {
    /// Where a rule looks for the cause.
    enum class Scope : std::uint8_t {
        link,
        ending, ///< On what ended the effect's link or connection.
        connection,
        address, ///< On any connection.
        origin,  ///< On the earlier connection that the effect names.
        broker,  ///< On any connection to the same one.
        anywhere,
    };

    std::vector<Kind> effects;
    std::vector<Kind> causes;
    Scope scope;
    bool (*holds)(const Finding& cause, const Finding& effect);
};

/// The first that holds counts.
std::span<const CauseRule> cause_rules();

} // namespace mqlens::analysis::diagnosis
