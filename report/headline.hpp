// SPDX-License-Identifier: MIT
#pragma once

#include "report/report.hpp"

namespace mqlens::report {

/// The answer of a report, in a sentence or two.
struct Headline {
    [[nodiscard]] bool is_error_or_warning() const { return severity && severity != Severity::note; }

    /// Empty only if all was checked and nothing was found.
    std::optional<Severity> severity;
    std::string text;
};

Headline headline_of(const Report& report);

} // namespace mqlens::report
