// SPDX-License-Identifier: MIT
#include "report/html/lanes.hpp"

namespace mqlens::report {
namespace {

constexpr std::size_t most_lanes = 60;
// The rest are kept for busy links, on which a cause elsewhere shows.
constexpr std::size_t most_lanes_for_findings = 44;
constexpr std::size_t most_cells = 24'000;
constexpr std::size_t most_cells_of_a_lane = 4'000;

class LaneSelection {
public:
    explicit LaneSelection(const PageSource& source) : source_(source) {}

    void add(const ReportedConnection& connection, const ReportedLink* link, std::size_t limit) {
        if (lanes_ + 1 >= limit) {
            return;
        }
        const std::string name = source_.client_of(connection.id);
        const auto known = std::ranges::find(clients, name, &ClientLanes::name);
        ClientLanes& client = known != clients.end() ? *known : clients.emplace_back(ClientLanes{name});
        const auto [lanes, is_new] =
            client.connections.try_emplace(connection.id, ConnectionLanes{&connection});
        lanes_ += is_new ? 1 : 0;
        if (link != nullptr &&
            lanes->second.links.try_emplace(link->index, LinkLane{link, Buckets<LinkCell>(0)}).second) {
            ++lanes_;
        }
    }

    std::vector<ClientLanes> clients;

private:
    const PageSource& source_;
    std::size_t lanes_ = 0;
};

std::vector<ClientLanes> choose_lanes(const std::vector<FindingGroup>& causes, const PageSource& source) {
    using Place = std::pair<const ReportedConnection*, const ReportedLink*>;
    std::vector<Place> places;
    std::map<std::pair<ConnectionId, std::optional<std::uint32_t>>, Place> by_number;
    for (const ReportedConnection& connection : source.report.connections) {
        by_number[{connection.id, std::nullopt}] = places.emplace_back(&connection, nullptr);
        for (const ReportedLink& link : connection.links) {
            by_number[{connection.id, link.index}] = places.emplace_back(&connection, &link);
        }
    }
    LaneSelection selection(source);
    const auto add_lane_of = [&](const ReportedFinding& finding, std::size_t limit) {
        for (const std::optional<std::uint32_t> link : {std::optional<std::uint32_t>(), finding.link}) {
            if (const auto place = by_number.find({finding.connection, link}); place != by_number.end()) {
                selection.add(*place->second.first, place->second.second, limit);
            }
        }
    };
    // Causes are grouped, so they are few.
    for (const FindingGroup& group : causes) {
        add_lane_of(*group.front(), std::numeric_limits<std::size_t>::max());
    }
    for (const FindingGroup& group : causes) {
        for (const FindingGroup& effects : effects_of(group)) {
            add_lane_of(*effects.front(), most_lanes_for_findings);
        }
    }
    for_each_in_trees(source.report.findings,
                      [&](const ReportedFinding& finding, std::optional<std::size_t> /*cause*/) {
                          if (!finding.is_about_capture()) {
                              add_lane_of(finding, most_lanes_for_findings);
                          }
                      });
    // The other links on a finding's address are part of its story.
    const auto priority = [&](const ReportedLink* link) {
        return link != nullptr
                   ? std::pair(source.addresses_with_findings.contains(link->address.value_or("")),
                               link->messages)
                   : std::pair(false, std::uint64_t{0});
    };
    std::stable_sort(places.begin(), places.end(), [&](const Place& one, const Place& another) {
        return priority(one.second) > priority(another.second);
    });
    for (const auto& [connection, link] : places) {
        selection.add(*connection, link, most_lanes);
    }
    return std::move(selection.clients);
}

class LaneCounter {
public:
    LaneCounter(const PageSource& source, std::vector<ClientLanes>& clients) : source_(source) {
        for (ClientLanes& client : clients) {
            for (auto& [id, connection] : client.connections) {
                for (auto& [index, lane] : connection.links) {
                    lanes_[index] = &lane;
                }
            }
        }
        for (const auto& [index, lane] : lanes_) {
            lane->cells = Buckets<LinkCell>(std::min(most_cells / lanes_.size(), most_cells_of_a_lane));
        }
    }

    void see(const analysis::traffic::FrameRecord& frame) {
        if (LinkLane* lane = lane_of(frame)) {
            LinkCell event = event_in(*lane, frame);
            event.credit = frame.knows_credit ? frame.credit : event.credit;
            if (const analysis::traffic::MessageRecord* message = frame.completed()) {
                event.messages = 1;
                event.awaiting += awaits_outcome(*message, *lane) ? 1 : 0;
            }
            add(*lane, event, frame);
            const bool stops = frame.id == frame.link->stopped_in;
            if (!lane->ended && (stops || is_at_cancel(frame))) {
                lane->ended = event.at;
                lane->ended_by = stops ? frame.link->stopped_by : std::nullopt;
            }
        }
        for (; !later_settlements_.empty() && later_settlements_.begin()->first <= frame.id;
             later_settlements_.erase(later_settlements_.begin())) {
            const auto [lane, outcome] = later_settlements_.begin()->second;
            LinkCell event = event_in(*lane, frame);
            (outcome == Outcome::none || is_success(outcome) ? event.accepted : event.refused) = 1;
            --event.awaiting;
            add(*lane, event, frame);
        }
    }

private:
    // A consumer that is cancelled has left, but stops only with its channel.
    [[nodiscard]] bool is_at_cancel(const analysis::traffic::FrameRecord& frame) const {
        const Link& link = *frame.link;
        return frame.time == link.left_at &&
               (link.stopped_in == no_frame ? !link.stopped_by
                                            : source_.history.frame(link.stopped_in).time > frame.time);
    }

    // One that gets none awaits it only where the report knows so.
    bool awaits_outcome(const analysis::traffic::MessageRecord& message, LinkLane& lane) {
        const analysis::traffic::FrameRecord& sent = *message.sent;
        if (message.settled_by != nullptr && message.settled_by->id > sent.id) {
            later_settlements_.emplace_hint(later_settlements_.end(), message.settled_by->id,
                                            std::pair(&lane, message.outcome));
            return true;
        }
        return lane.reported->unsettled > 0 && sent.link->unsettled.contains(sent.id);
    }

    [[nodiscard]] LinkLane* lane_of(const analysis::traffic::FrameRecord& frame) const {
        const auto lane = frame.link != nullptr ? lanes_.find(frame.link->index) : lanes_.end();
        return lane != lanes_.end() ? lane->second : nullptr;
    }

    [[nodiscard]] LinkCell event_in(const LinkLane& lane, const analysis::traffic::FrameRecord& frame) const {
        const LinkCell before = lane.cells.cells().empty() ? LinkCell{} : lane.cells.cells().back();
        return {.at = source_.tick_of(frame), .awaiting = before.awaiting, .credit = before.credit};
    }

    static void add(LinkLane& lane, LinkCell event, const FrameRef& frame) {
        event.most_awaiting = event.awaiting;
        event.most_credit = event.credit;
        lane.cells.add(event, frame.packet);
    }

    const PageSource& source_;
    std::unordered_map<std::uint32_t, LinkLane*> lanes_;
    /// Settlements to come, by their frames.
    std::multimap<FrameId, std::pair<LinkLane*, Outcome>> later_settlements_;
};

} // namespace

void LinkCell::absorb(const LinkCell& later) {
    messages += later.messages;
    accepted += later.accepted;
    refused += later.refused;
    awaiting = later.awaiting;
    credit = later.credit;
    most_awaiting = std::max(most_awaiting, later.most_awaiting);
    most_credit = std::max(most_credit, later.most_credit);
}

std::vector<ClientLanes> lanes_of(const std::vector<FindingGroup>& causes, const PageSource& source) {
    std::vector<ClientLanes> clients = choose_lanes(causes, source);
    LaneCounter counter(source, clients);
    source.for_each_frame([&](const analysis::traffic::FrameRecord& frame) { counter.see(frame); });
    return clients;
}

} // namespace mqlens::report
