// SPDX-License-Identifier: MIT
#include "report/html/page_source.hpp"

#include "report/queue_figures.hpp"
#include "report/text_parts.hpp"

namespace mqlens::report {

PageSource::PageSource(const Report& report, const analysis::traffic::History& history,
                       const analysis::diagnosis::Analysis& analysis, Time capture_end)
    : report(report), history(history), analysis(analysis), is_timed(!report.lacks(log::Omission::times)),
      capture_end_(capture_end) {
    for (const analysis::stream::Connection* connection : analysis.table.listed()) {
        start = std::min(start, connection->span().first);
    }
    is_reported_.resize(analysis.table.listed().size());
    for (const ReportedConnection& connection : report.connections) {
        is_reported_[connection.id] = true;
    }
    for_each_in_trees(report.findings,
                      [&](const ReportedFinding& finding, std::optional<std::size_t> /*cause*/) {
                          if (finding.address) {
                              addresses_with_findings.insert(*finding.address);
                          }
                      });
    if (!is_timed) {
        for_each_frame([&](const analysis::traffic::FrameRecord& frame) {
            auto& [first, last] = frame_spans_.try_emplace(frame.connection, tick_of(frame), 0).first->second;
            last = std::max(last, tick_of(frame));
        });
    }
    for (ConnectionId id = 0; id < analysis.table.listed().size(); ++id) {
        end = std::max(end, span_of(id).second);
    }
}

Tick PageSource::tick_of(Moment moment) const {
    const std::optional<LogOrigin>& log = analysis.table.shared().log;
    return !is_timed && log
               ? log->line_of(moment.packet)
               : std::chrono::floor<std::chrono::microseconds>(std::max(moment.time, start) - start).count();
}

std::pair<Tick, Tick> PageSource::span_of(ConnectionId id) const {
    if (const auto span = frame_spans_.find(id); span != frame_spans_.end()) {
        return span->second;
    }
    const analysis::stream::Connection& one = connection(id);
    const bool is_closed = one.has_frames() && one.peers().closed_by;
    return {tick_of(Moment{0, one.span().first}),
            tick_of(Moment{0, is_closed ? one.span().second : one.ending(capture_end_).time})};
}

std::uint32_t PageSource::last_packet_of(ConnectionId id) const {
    const analysis::stream::Connection& one = connection(id);
    const std::optional<HangUp> hang_up = one.ending(capture_end_).hang_up;
    for (const Moment moment : {one.latest_moment(), hang_up ? hang_up->moment : one.latest_moment()}) {
        if (tick_of(moment) == span_of(id).second) {
            return moment.packet;
        }
    }
    return 0;
}

std::uint32_t PageSource::position_of(std::uint32_t packet) const {
    const std::optional<LogOrigin>& log = analysis.table.shared().log;
    return log ? log->line_of(packet) : packet;
}

Location PageSource::location_of(ConnectionId id) const {
    const analysis::traffic::VirtualHost* host =
        analysis.traffic().connections().brokers.known_virtual_host(id);
    return host != nullptr ? report::location_of(*host) : Location{};
}

std::string PageSource::client_of(ConnectionId id) const {
    const analysis::stream::Connection& one = connection(id);
    const std::string_view name = one.has_frames() ? one.peers().telling_name(Side::client) : "";
    if (one.log() != nullptr) {
        return name.empty() ? stream_text(one.stream) : std::string(name);
    }
    const std::string host = one.endpoint(Side::client).host();
    return name.empty() ? host : words(name, " (", host, ")");
}

std::string located_name(std::string_view address, const Location& location) {
    const std::string host = location.virtual_host.empty() ? "" : "virtual host " + location.virtual_host;
    const std::string place =
        words(location.broker, location.broker.empty() || host.empty() ? "" : ", ", host);
    return words(address, " (", place.empty() ? "?" : place, ")");
}

} // namespace mqlens::report
