// SPDX-License-Identifier: MIT
#pragma once

#include "report/html/page_source.hpp"
#include "report/verdict.hpp"

namespace mqlens::report {

/// The report as one page that needs no network. Without a check, the verdict has no criteria.
std::string html_of(const PageSource& source, const Verdict& verdict = {});

} // namespace mqlens::report
