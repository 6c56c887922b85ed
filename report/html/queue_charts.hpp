// SPDX-License-Identifier: MIT
#pragma once

#include "report/html/buckets.hpp"

namespace mqlens::report {

struct QueueCell {
    static constexpr Tick no_wait = -1;

    void absorb(const QueueCell& later);

    Tick at = 0;
    /// At its end.
    std::int64_t waiting = 0;
    std::int64_t most_waiting = 0;
    /// Of the messages that were first delivered in it, as far as their waits are known.
    Tick longest_wait = no_wait;
    Extent extent = {};
};

struct QueueChart {
    const ReportedQueue* reported = nullptr;
    /// A message waits from its publish to its first delivery. One that gets none counts only if the report
    /// knows that it still waits.
    Buckets<QueueCell> cells;
};

/// Of the queues that can be charted: those with findings, then the fullest and busiest.
std::vector<QueueChart> queue_charts_of(const PageSource& source);

/// A chart needs both the publishes and the deliveries.
inline bool can_be_charted(const ReportedQueue& queue) {
    return !queue.lacks_publisher && queue.published != 0U && !queue.consumers.empty();
}

} // namespace mqlens::report
