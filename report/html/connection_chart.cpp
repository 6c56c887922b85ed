// SPDX-License-Identifier: MIT
#include "report/html/connection_chart.hpp"

namespace mqlens::report {

void ConnectionsCell::absorb(const ConnectionsCell& later) {
    opened += later.opened;
    without_frames += later.without_frames;
    open = later.open;
    most_open = std::max(most_open, later.most_open);
}

Buckets<ConnectionsCell> connection_chart_of(const PageSource& source) {
    constexpr std::size_t most_cells = 1'000;
    struct Change {
        Tick at;
        std::uint32_t packet;
        /// The change in their number, which is 0 for one without frames.
        int open;
        bool is_new;
    };
    std::vector<Change> changes;
    for (const ReportedConnection& reported : source.report.connections) {
        const analysis::stream::Connection& connection = source.connection(reported.id);
        const auto [start, end] = source.span_of(reported.id);
        changes.push_back({start, connection.first_packet().packet, 1, !reported.has_late_start});
        if (reported.ended_by || end < source.end) {
            changes.push_back({end, source.last_packet_of(reported.id), -1, false});
        }
    }
    for (ConnectionId id = 0; id < source.analysis.table.listed().size(); ++id) {
        if (!source.is_reported(id)) {
            changes.push_back(
                {source.span_of(id).first, source.connection(id).first_packet().packet, 0, false});
        }
    }
    std::ranges::stable_sort(changes, {}, &Change::at);
    Buckets<ConnectionsCell> cells(most_cells);
    std::int64_t open = 0;
    for (const Change& change : changes) {
        open += change.open;
        cells.add({change.at, change.is_new ? 1U : 0U, change.open == 0 ? 1U : 0U, open, open},
                  change.packet);
    }
    return cells;
}

} // namespace mqlens::report
