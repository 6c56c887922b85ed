// SPDX-License-Identifier: MIT
#pragma once

#include "report/html/buckets.hpp"

namespace mqlens::report {

struct ConnectionsCell {
    void absorb(const ConnectionsCell& later);

    Tick at = 0;
    /// Not those that were open before the capture.
    std::uint32_t opened = 0;
    /// Attempts that failed, and health checks.
    std::uint32_t without_frames = 0;
    /// At its end.
    std::int64_t open = 0;
    std::int64_t most_open = 0;
    Extent extent = {};
};

/// How all the connections come and go.
Buckets<ConnectionsCell> connection_chart_of(const PageSource& source);

} // namespace mqlens::report
