// SPDX-License-Identifier: MIT
#pragma once

#include "analysis/diagnosis/sentence.hpp"

namespace mqlens::analysis::diagnosis {

/// What happened and what to do, as in the `text` of the JSON report.
inline std::string sentence(const Finding& finding, const PeerNames& names) {
    const std::string advice = advice_of(finding, names);
    return story(finding, names, false) + (advice.empty() ? "" : " ") + advice;
}

} // namespace mqlens::analysis::diagnosis
