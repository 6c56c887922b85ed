// SPDX-License-Identifier: MIT
#pragma once

#include "report/finding_groups.hpp"
#include "report/html/json_parts.hpp"
#include "report/html/page_source.hpp"

namespace mqlens::report {

/// The `Cause` of web/data.js.
PageJson cause_data_of(const FindingGroup& group, const PageSource& source);

} // namespace mqlens::report
