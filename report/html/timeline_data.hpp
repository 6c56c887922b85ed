// SPDX-License-Identifier: MIT
#pragma once

#include "report/finding_groups.hpp"
#include "report/html/json_parts.hpp"
#include "report/html/page_source.hpp"

namespace mqlens::report {

/// The `Timeline` of web/data.js. Its marks name the causes by their index.
PageJson timeline_data_of(const std::vector<FindingGroup>& causes, const PageSource& source);

} // namespace mqlens::report
