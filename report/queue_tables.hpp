// SPDX-License-Identifier: MIT
#pragma once

#include "report/report.hpp"
#include "report/table.hpp"

namespace mqlens::report {

/// It leaves out the queues in which nothing happened.
Table queue_table_of(const Report& report, TableSize size);
Table route_table_of(const Report& report, TableSize size);

} // namespace mqlens::report
