// SPDX-License-Identifier: MIT
#pragma once

#include "report/html/page_source.hpp"
#include "report/verdict.hpp"

namespace mqlens::report {

/// The JSON that the page's script draws; web/data.js has its types. It is ASCII, and bounded in size.
std::string page_data_of(const PageSource& source, const Verdict& verdict);

} // namespace mqlens::report
