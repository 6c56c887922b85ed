// SPDX-License-Identifier: MIT
#pragma once

#include "report/report.hpp"

namespace mqlens::report {

/// The answer of a report, in a sentence or two.
struct Headline {
    /// Empty only if all was checked and nothing was found.
    std::optional<Severity> severity;
    std::string text;
};

Headline headline_of(const Report& report);

} // namespace mqlens::report
