// SPDX-License-Identifier: MIT
//
// The page is drawn from the frames of a History, for the parts of the report that have room on it.
#pragma once

#include "analysis/diagnosis/analysis.hpp"
#include "analysis/traffic/history.hpp"
#include "report/report.hpp"

#include <set>

namespace mqlens::report {

/// A place on the page's one axis: microseconds from the start, or in a log without times its line.
using Tick = std::int64_t;

class PageSource {
public:
    PageSource(const Report& report, const analysis::traffic::History& history,
               const analysis::diagnosis::Analysis& analysis, Time capture_end);

    [[nodiscard]] Tick tick_of(Moment moment) const;
    [[nodiscard]] Tick tick_of(const FrameRef& frame) const {
        return tick_of(Moment{frame.packet, frame.time});
    }
    /// From its first packet to its end, or to that of the capture.
    [[nodiscard]] std::pair<Tick, Tick> span_of(ConnectionId id) const;
    /// The packet at that end, or 0 if the connection outlives its packets.
    [[nodiscard]] std::uint32_t last_packet_of(ConnectionId id) const;
    /// The number by which the reader finds a packet: its own, or in a log its line. 0 if it has none.
    [[nodiscard]] std::uint32_t position_of(std::uint32_t packet) const;
    [[nodiscard]] const analysis::stream::Connection& connection(ConnectionId id) const {
        return analysis.table.connection(id);
    }
    /// Whether the report has a row for it, which an attempt that failed does not.
    [[nodiscard]] bool is_reported(ConnectionId id) const {
        return id < is_reported_.size() && is_reported_[id];
    }
    /// The broker and the virtual host that it is connected to.
    [[nodiscard]] Location location_of(ConnectionId id) const;
    /// Its name, or else its host. The connections of one client share it.
    [[nodiscard]] std::string client_of(ConnectionId id) const;

    void for_each_frame(const auto& visit) const {
        for (FrameId id = 0; id < history.frame_count(); ++id) {
            visit(history.frame(id));
        }
    }

    const Report& report;
    const analysis::traffic::History& history;
    const analysis::diagnosis::Analysis& analysis;
    const bool is_timed;
    std::set<std::string> addresses_with_findings;
    Time start = Time::max();
    Tick end = 1;

private:
    Time capture_end_;
    std::vector<bool> is_reported_;
    /// By id, the ticks of its first and last frame.
    std::unordered_map<ConnectionId, std::pair<Tick, Tick>> frame_spans_;
};

/// For an address that occurs in several: "orders (broker-1, virtual host shop)".
std::string located_name(std::string_view address, const Location& location);

} // namespace mqlens::report
