// SPDX-License-Identifier: MIT
#pragma once

#include "report/finding_groups.hpp"
#include "report/html/buckets.hpp"

namespace mqlens::report {

struct LinkCell {
    static constexpr std::int64_t unknown = -1;

    void absorb(const LinkCell& later);

    Tick at = 0;
    std::uint32_t messages = 0;
    /// Of the settlements: those that took the message or gave no outcome, and the others.
    std::uint32_t accepted = 0;
    std::uint32_t refused = 0;
    /// These two as they stand at its end.
    std::int64_t awaiting = 0;
    std::int64_t credit = unknown;
    std::int64_t most_awaiting = 0;
    std::int64_t most_credit = unknown;
    Extent extent = {};
};

struct LinkLane {
    const ReportedLink* reported = nullptr;
    Buckets<LinkCell> cells;
    /// Empty unless it ended before its connection.
    std::optional<Tick> ended = {};
    /// Empty if it was cancelled.
    std::optional<Side> ended_by = {};
};

struct ConnectionLanes {
    const ReportedConnection* reported = nullptr;
    /// By index.
    std::map<std::uint32_t, LinkLane> links = {};
};

struct ClientLanes {
    std::string name;
    std::map<ConnectionId, ConnectionLanes> connections = {};
};

/// Each cause has a lane. The room that is left goes to their effects, then to their repeats, and then to the
/// busiest links.
std::vector<ClientLanes> lanes_of(const std::vector<FindingGroup>& causes, const PageSource& source);

} // namespace mqlens::report
