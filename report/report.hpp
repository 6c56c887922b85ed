// SPDX-License-Identifier: MIT
//
// What the writers show. It owns its data, so it outlives the capture. Text is as it came from the wire, less
// any secrets; empty text is unknown.
#pragma once

#include "analysis/model/finding.hpp"
#include "analysis/model/log_mark.hpp"
#include "report/overview.hpp"
#include "report/reported_queue.hpp"
#include "report/unchecked.hpp"

#include <functional>
#include <map>

namespace mqlens::report {

/// All the findings of one name and condition on one link, or else one address: the first of them, and their
/// number.
struct ReportedFinding {
    Kind kind{};
    Rank rank{};
    Party party{};
    /// The broker refused a publish, a request or a login.
    bool is_refusal = false;
    /// It is the same as its cause, on another connection or link.
    bool is_repeat = false;
    /// It has gone on until the end of the capture.
    bool lasts = false;
    std::optional<std::uint32_t> stream;
    ConnectionId connection = 0;
    std::optional<std::uint32_t> link;
    FrameId frame = no_frame;
    Moment moment;
    /// "frame 26" or "line 31".
    std::string position;
    /// 0 unless it is from a log.
    std::uint32_t line = 0;
    /// When it held: first at `moment`.
    std::vector<Finding::Episode> episodes;
    std::uint64_t count = 0;
    std::optional<std::string> address;
    std::string condition;
    std::string summary;
    /// What happened, and what to do about it.
    std::string story;
    std::string advice;
    std::vector<std::uint32_t> related;
    std::vector<ReportedFinding> effects = {};
    /// In a watch: that of its cause, if that was told before.
    std::optional<Kind> earlier_cause = {};

    [[nodiscard]] std::string text() const { return advice.empty() ? story : story + " " + advice; }
    /// It only says where the capture lacks something. For readers, `unchecked` has the sum of those.
    [[nodiscard]] bool is_about_capture() const { return kind == Kind::gap || kind == Kind::truncated; }
};

/// Of the finding and all its effects.
Severity worst_in(const ReportedFinding& tree);

/// By the worst severity in each, then whether that lasts, then by the rank of its cause, then in the order
/// of the capture.
void sort_trees(std::vector<ReportedFinding>& trees);

/// Calls `visit(finding, cause)` for each cause and then its effects. `cause` counts among those calls, from
/// 0.
void for_each_in_trees(const std::vector<ReportedFinding>& trees,
                       const std::function<void(const ReportedFinding&, std::optional<std::size_t>)>& visit);

struct ReportOptions {
    /// Whether to give the peers' own descriptions of errors, and the values in filters. Without them, a
    /// report holds only our own words, numbers, and the names of things.
    bool has_peer_text = true;
    /// Whether to keep a row for each connection, as JSON and the page need. The text and the gates need only
    /// the overview.
    bool lists_connections = true;
};

/// What a long `watch` has forgotten, and its report does not list.
struct Earlier {
    std::uint64_t connections = 0;
    std::uint64_t links = 0;
    /// Of those links.
    std::uint64_t messages = 0;
    /// How often each occurred, by name.
    std::map<std::string_view, std::uint64_t> findings = {};
};

struct Report {
    Coverage coverage;
    Overview overview;
    /// Empty without `lists_connections`.
    std::vector<ReportedConnection> connections;
    /// Those that nothing explains.
    std::vector<ReportedFinding> findings;
    std::vector<ReportedQueue> queues;
    std::vector<ReportedRoute> routes;
    /// The messages that dropped out of the journeys, to keep within the limit.
    std::uint64_t forgotten = 0;
    std::optional<Earlier> earlier;
    /// Of the frame log that it was read from, if any.
    std::optional<LogMark> log;
    /// The shortest wait that is a finding. Empty if none could be measured.
    std::optional<Time> stall;
    /// It would hold more with `has_peer_text`.
    bool omits_peer_text = false;

    [[nodiscard]] bool lacks(log::Omission omission) const { return log && log->omissions.has(omission); }
};

/// "publish" or "consume".
std::string_view direction_name(Side sender);
/// "2026-01-31T12:00:04.900Z".
std::string iso_time(Time time);
/// "? (gets orders/new)".
std::string unknown_queue_title(const std::optional<std::string>& sent_to);
/// As the report keeps text from the wire.
std::optional<std::string> reported_text(const std::string* text);

} // namespace mqlens::report
