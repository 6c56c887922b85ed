// SPDX-License-Identifier: MIT
#include "report/totals.hpp"

#include "analysis/diagnosis/catalogue/value_texts.hpp"
#include "analysis/diagnosis/sentence.hpp"
#include "analysis/model/words.hpp"
#include "report/queue_figures.hpp"
#include "report/route_figures.hpp"
#include "report/state_figures.hpp"
#include "report/trees.hpp"

#include <set>

namespace mqlens::report {
namespace {

std::string ending_text(const Peers* peers, const Ending& ending, bool is_from_log, ReportOptions options) {
    if (peers != nullptr && peers->closed_by) {
        return words("closed by ", analysis::diagnosis::side_text(*peers->closed_by),
                     peers->close_condition.empty() ? "" : ": ",
                     options.has_peer_text || is_symbolic(peers->close_condition) ? peers->close_condition
                                                                                  : left_out);
    }
    if (is_from_log) {
        return ending.hang_up ? "ended without a close" : "no close in the log";
    }
    if (!ending.hang_up) {
        return "still open";
    }
    return words(ending.hang_up->is_reset ? "TCP reset" : "TCP FIN",
                 peers != nullptr ? " without a close" : "");
}

ReportedConnection describe(const analysis::stream::Connection& connection, ReportOptions options) {
    ReportedConnection reported;
    reported.id = connection.id().value_or(0);
    reported.stream = connection.stream;
    reported.is_from_log = connection.log() != nullptr;
    // Its port is only a hint of its protocol.
    reported.protocol = connection.has_frames() ? connection.known().protocol() : nullptr;
    reported.transport = connection.transport();
    const analysis::stream::Visibility visibility = connection.visibility();
    reported.is_encrypted =
        visibility.is_undecrypted || visibility.is_sealed || visibility.is_partly_decrypted;
    for (const Side side : both_sides) {
        reported.host[side] = connection.endpoint(side).host();
        reported.port[side] = connection.endpoint(side).port;
    }
    const Ending ending = connection.ending({});
    reported.started = connection.span().first;
    reported.lasted = connection.span().second - reported.started;
    const Peers* peers =
        visibility.is_undecrypted || !connection.has_frames() ? nullptr : &connection.peers();
    reported.ending = ending_text(peers, ending, reported.is_from_log, options);
    reported.ended_by = ending.hang_up ? std::optional(ending.hang_up->by) : std::nullopt;
    if (peers != nullptr && peers->closed_by) {
        reported.ended_by = peers->closed_by;
    }
    Peers known = connection.known_peers();
    reported.product = std::move(known.product);
    reported.client_name = std::move(known.name[Side::client]);
    reported.hostname = std::move(known.hostname);
    reported.user = std::move(known.user);
    reported.virtual_host = std::move(known.virtual_host);
    return reported;
}

bool is_reported(const analysis::stream::Connection& connection) {
    const analysis::stream::Visibility visibility = connection.visibility();
    return connection.has_frames() || visibility.is_undecrypted || visibility.has_cut_bytes;
}

bool has_free_text(const ReportedConnection& connection) {
    return connection.ending.ends_with(left_out) ||
           std::ranges::any_of(connection.links,
                               [](const ReportedLink& link) { return link.filter.has_value(); });
}

void add_row(Report& report, ReportedConnection connection, ReportOptions options) {
    report.omits_peer_text = report.omits_peer_text || (!options.has_peer_text && has_free_text(connection));
    if (connection.has_late_start) {
        ++report.coverage.with_late_start;
        report.coverage.named_by_state += connection.at_broker ? 1 : 0;
        report.coverage.may_use_state =
            report.coverage.may_use_state || (!connection.is_from_log && connection.protocol != nullptr &&
                                              connection.protocol->has_broker_state);
    }
    if (options.lists_connections) {
        report.connections.push_back(connection);
    }
    report.overview.add(std::move(connection));
}

bool is_queue_unknown(const Link& link, const analysis::traffic::Connections& connections) {
    if (link.sender != Side::server || link.address != nullptr ||
        !connections.has_lost_frames(link.connection)) {
        return false;
    }
    // In AMQP 1.0, a message may name its queue.
    return link.name || link.seen_address == nullptr ||
           !connections.protocol(link.connection).node_at(*link.seen_address).is_queue();
}

// What no single connection lacks.
void add_unseen_peers(Report& report) {
    std::set<std::optional<std::string>> explained;
    for_each_in_trees(
        report.findings, [&](const ReportedFinding& finding, std::optional<std::size_t> /*cause*/) {
            explained.insert(finding.kind == Kind::undelivered ? finding.address : std::nullopt);
        });
    // Many may have one name, or none.
    std::set<std::pair<const void*, std::string>> listed;
    const auto add = [&](std::vector<std::string>& names, const std::string& name) {
        if (listed.emplace(&names, name).second) {
            names.push_back(name);
        }
    };
    for (const ReportedRoute& route : report.routes) {
        if (route.undelivered() == 0 || (route.address && explained.contains(route.address))) {
            continue;
        }
        const std::string address = route.address.value_or("a link of unknown address");
        const ReportedRoute::Lack lack =
            route.delivered == 0 ? route.lack_by_state : ReportedRoute::Lack::nothing;
        const auto is_explained = [&](const std::string& queue) { return explained.contains(queue); };
        if (lack == ReportedRoute::Lack::queue) {
            add(report.coverage.without_queue_by_state, address);
        } else if (lack == ReportedRoute::Lack::consumer &&
                   std::ranges::none_of(route.queues, is_explained)) {
            add(report.coverage.without_consumer_by_state, address);
        } else if (route.lacks_consumer) {
            add(report.coverage.without_consumer, address);
        }
    }
    for (const ReportedQueue& queue : report.queues) {
        if (queue.lacks_publisher && !queue.gets_dead_letters && queue.seen_deliveries() > 0) {
            add(report.coverage.without_publisher, queue.address.value_or("a queue of unknown name"));
        }
    }
}

void count_outcome(LinkFigures& figures, Outcome outcome) {
    if (outcome != Outcome::none) {
        figures.outcomes.add(outcome);
    }
}

} // namespace

Totals::LinkSums& Totals::ConnectionSums::of(const Link& link) {
    return links.try_emplace(link.index, link).first->second;
}

void Totals::ConnectionSums::count(const Finding& finding) {
    has_findings = true;
    if (finding.link == nullptr) {
        return;
    }
    const bool is_by_sender = finding.link->sender == finding.subject();
    if (finding.kind == Kind::credit_stall) {
        of(*finding.link).figures.stalled += finding.duration;
    } else if (finding.kind == Kind::rolled_back) {
        of(*finding.link).figures.rolled_back += finding.count;
    } else if (finding.kind == Kind::rejected && is_by_sender) {
        of(*finding.link).figures.refused += finding.count;
    } else if (finding.kind == Kind::unconfirmed && is_by_sender) {
        of(*finding.link).figures.unconfirmed += finding.count;
    }
}

void Totals::on_frame(const TrackedFrame& frame) {
    ConnectionSums& sums = sums_of(frame);
    ++sums.frames;
    const bool completes_message = std::exchange(frame_completes_message_, false);
    if (frame.link != nullptr) {
        LinkFigures& figures = sums.of(*frame.link).figures;
        figures.credit_left =
            frame.credit_left || completes_message ? frame.credit_left : figures.credit_left;
    }
}

void Totals::on_message(const Message& message) {
    if (message.state == Message::State::in_progress) {
        return;
    }
    const auto early = settled_early_.extract(message.id);
    if (message.state != Message::State::whole) {
        return;
    }
    LinkSums& sums = sums_of(message.sent).of(*message.link);
    if (message.link->address == nullptr && message.address != nullptr) {
        sums.has_many_addresses =
            sums.has_many_addresses || (sums.address != nullptr && sums.address != message.address);
        sums.address = message.address;
    }
    LinkFigures& figures = sums.figures;
    frame_completes_message_ = true;
    ++figures.messages;
    figures.bytes += message.size;
    sums.presettled += message.is_presettled ? 1 : 0;
    if (early) {
        count_outcome(figures, early.mapped());
        figures.settle_times.add(Time{});
    }
}

void Totals::on_settlement(const Message& message, Outcome outcome, const FrameRef& by) {
    if (message.state == Message::State::in_progress) {
        settled_early_.emplace(message.id, outcome);
    } else if (message.state == Message::State::whole) {
        LinkFigures& figures = sums_of(message.sent).of(*message.link).figures;
        count_outcome(figures, message.outcome == Outcome::none ? outcome : Outcome::none);
        figures.settle_times.add(by.time - message.sent.time);
    }
}

void Totals::on_return(const Message& message, const FrameRef& /*by*/) {
    count_outcome(sums_of(message.sent).of(*message.link).figures, Outcome::returned);
}

void Totals::on_finding(const Finding& finding) {
    if (finding.standing == Finding::Standing::counted) {
        sums_of(finding.frame).count(finding);
        findings_.add(finding);
    }
}

void Totals::fold(const Forgotten& forgotten, const analysis::stream::ConnectionTable& table) {
    for (const analysis::stream::Connection* connection : table.listed()) {
        const ConnectionId id = connection->id().value_or(0);
        if (forgotten.connections.contains(id)) {
            earlier_.connections += is_reported(*connection) ? 1 : 0;
            earlier_coverage_.add(*connection);
        }
        std::erase_if(connections_[id].links, [&](const auto& entry) {
            const bool is_forgotten = forgotten.links.contains(entry.first);
            earlier_.links += is_forgotten ? 1 : 0;
            earlier_.messages += is_forgotten ? entry.second.figures.messages : 0;
            return is_forgotten;
        });
    }
    connections_.erase(forgotten.connections);
    findings_.erase_if([&](const Finding& finding) { return forgotten.has(finding); });
}

void Totals::forget_old(analysis::diagnosis::Analysis& analysis,
                        const analysis::diagnosis::Retention& retention, Time now) {
    // Which findings go is up to the checks and the trackers, so they are counted before and after.
    std::map<std::string_view, std::int64_t> lost;
    const analysis::diagnosis::Diagnosis before(findings_, analysis, now);
    analysis.forget(retention, before.findings(), now,
                    [&](const Forgotten& forgotten) { fold(forgotten, analysis.table); });
    const analysis::diagnosis::Diagnosis after(findings_, analysis, now);
    for (const auto& [diagnosis, sign] : {std::pair(&before, 1), std::pair(&after, -1)}) {
        for (const Finding& finding : diagnosis->findings()) {
            lost[info(finding.kind).name] += sign * static_cast<std::int64_t>(finding.count);
        }
    }
    for (const auto& [name, count] : lost) {
        if (count > 0) {
            earlier_.findings[name] += static_cast<std::uint64_t>(count);
        }
    }
}

ReportedConnection Totals::sum_up(const analysis::traffic::Connections& connections,
                                  const analysis::stream::Connection& connection,
                                  const Conclusion& conclusion, Time capture_end, const Choice* choice,
                                  ReportOptions options) const {
    const ConnectionId id = connection.id().value_or(0);
    ConnectionSums sums = connections_[id];
    for (const auto& [frame, finding] : conclusion.findings) {
        sums.count(finding);
    }
    ReportedConnection reported = describe(connection, options);
    reported.frames = connection.has_frames() ? std::optional(sums.frames) : std::nullopt;
    reported.has_findings = sums.has_findings;
    // After a SYN, bytes before the first frame were lost or foreign, which is told as such. A log's SYN is
    // made up.
    reported.has_late_start =
        connections.has_late_start(id) && (reported.is_from_log || !connection.visibility().has_syn);
    const bool is_whole = connections.is_whole_since(id, Time::min());
    for (auto& [index, link_sums] : sums.links) {
        const Link& link = *link_sums.link;
        Durations waits = link_sums.figures.settle_times;
        std::uint64_t unsettled = 0;
        if (conclusion.waiting.contains(&link)) {
            const Time end = link.has_ended ? link.ended_at : connection.ending(capture_end).time;
            link.unsettled.for_each([&](const FrameRef& sent) {
                if (choice == nullptr || choice->has_frame(sent.id)) {
                    ++unsettled;
                    waits.add(end - sent.time);
                }
            });
        }
        const Text* borrowed = link_sums.address != nullptr || link.kind == LinkKind::anonymous
                                   ? link_sums.address
                               : link.seen_address != nullptr ? link.seen_address
                                                              : link.client_address;
        const LinkFigures& figures = link_sums.figures;
        const bool has_unknown_outcomes =
            !is_whole && figures.messages > link_sums.presettled + figures.settle_times.size() + unsettled;
        const Text* address =
            link.address != nullptr || link_sums.has_many_addresses ? link.address.get() : borrowed;
        reported.links.push_back(
            {std::move(link_sums.figures), index, reported_text(link.name ? &*link.name : nullptr),
             reported_text(address), link.sender, link.kind,
             reported_text(options.has_peer_text ? link.filter : link.filter_names),
             link_sums.has_many_addresses, is_queue_unknown(link, connections), waits.percentiles(),
             unsettled, has_unknown_outcomes, link.limited_by, link.empty_polls});
    }
    return reported;
}

void Totals::add_to(Report& report, const analysis::diagnosis::Analysis& analysis, Time capture_end,
                    const Choice* choice, ReportOptions options) const {
    if (earlier_.connections + earlier_.links > 0 || !earlier_.findings.empty()) {
        report.earlier = earlier_;
        report.coverage = earlier_coverage_;
    }
    report.coverage.add_other_tls(analysis.table.shared());
    if (options.lists_connections) {
        report.connections.reserve(analysis.table.listed().size());
    }
    const analysis::traffic::StateMatch match(analysis.traffic().connections(), analysis.traffic().queues());
    note_state(report.coverage, match, analysis.table, capture_end);
    const analysis::diagnosis::Diagnosis diagnosis(
        findings_, analysis, capture_end,
        [&](const analysis::stream::Connection& connection, Conclusion& conclusion) {
            if (choice != nullptr && !choice->has_connection(connection.id().value_or(0))) {
                return false;
            }
            std::erase_if(conclusion.findings, [&](const auto& entry) {
                return choice != nullptr && entry.first != no_frame && !choice->has_frame(entry.first);
            });
            report.coverage.add(connection);
            if (is_reported(connection)) {
                if (connection.log() == nullptr || !connection.log()->lacks(log::Omission::times)) {
                    report.stall =
                        std::max(report.stall.value_or(Time{}), connection.known().settings().stall);
                }
                ReportedConnection row = sum_up(analysis.traffic().connections(), connection, conclusion,
                                                capture_end, choice, options);
                row.at_broker = reported_at_broker(match.connection(row.id));
                add_row(report, std::move(row), options);
            }
            return true;
        });
    std::set<ConnectionId> over_limit;
    for (const Finding& finding : diagnosis.findings()) {
        if (finding.kind == Kind::over_limit) {
            over_limit.insert(finding.frame.connection);
        }
    }
    report.coverage.over_limit += over_limit.size();
    std::ranges::move(trees_of(diagnosis, analysis.table, options), std::back_inserter(report.findings));
    sort_trees(report.findings);
    for (const Finding& finding : diagnosis.findings()) {
        if (finding.kind == Kind::connect_failed) {
            report.overview.cover(finding.frame.time, finding.end());
        }
    }
    if (!options.has_peer_text &&
        std::ranges::any_of(diagnosis.findings(), analysis::diagnosis::quotes_peer)) {
        report.omits_peer_text = true;
    }
    const auto is_chosen = [&](ConnectionId id) { return choice == nullptr || choice->has_connection(id); };
    report.queues = queues_of(analysis, match, capture_end, is_chosen);
    report.routes = routes_of(analysis.traffic(), match, is_chosen);
    add_unseen_peers(report);
    report.forgotten += analysis.traffic().messages().forgotten();
    if (const std::optional<LogOrigin>& log = analysis.table.shared().log) {
        report.log = log->summary();
    }
}

} // namespace mqlens::report
