// SPDX-License-Identifier: MIT
#include "report/html/timeline_data.hpp"

#include "analysis/diagnosis/catalogue/value_texts.hpp"
#include "report/html/connection_chart.hpp"
#include "report/html/lanes.hpp"
#include "report/html/queue_charts.hpp"
#include "report/html/spans.hpp"
#include "report/text_parts.hpp"

namespace mqlens::report {
namespace {

constexpr std::size_t most_marks_of_a_lane = 6;
/// With fewer, their own lanes show how they come and go.
constexpr std::size_t least_connections_for_a_chart = 10;

/// What a marked finding is to the cause that it is listed under.
enum class Relation : std::uint8_t { cause, effect, repeat };

std::string_view relation_name(Relation relation) {
    return std::to_array<std::string_view>({"cause", "effect", "repeat"})[static_cast<std::size_t>(relation)];
}

// The condition of churn and of a leak says what the client opens.
bool is_about_many_connections(const ReportedFinding& finding) {
    return (finding.kind == Kind::churn || finding.kind == Kind::leak) && finding.condition == "connection";
}

std::string_view limit_text(Limit limit) {
    switch (limit) {
    case Limit::sender: return "the sender, which had no more to send";
    case Limit::credit: return "the credit that the receiver grants";
    case Limit::window: return "the session window";
    case Limit::handler: return "the consumer's handler";
    case Limit::broker: return "the broker's time to confirm";
    case Limit::round_trip: return "the network's round trip";
    case Limit::timer: return "the receiver's timer for outcomes";
    case Limit::tcp: return "TCP";
    }
    return "";
}

PageJson figure(std::optional<std::uint64_t> number) {
    return number ? PageJson(*number) : PageJson();
}

class TimelineWriter {
public:
    explicit TimelineWriter(const PageSource& source) : source_(source), report_(source.report) {
        for (const ReportedQueue& queue : report_.queues) {
            ++queues_by_title_[queue.title];
        }
    }

    PageJson timeline(const std::vector<FindingGroup>& causes) {
        mark_all(causes);
        const PageJson clients =
            json_array(lanes_of(causes, source_), [&](const ClientLanes& lanes) { return client(lanes); });
        std::size_t links = 0;
        for (const ReportedConnection& connection : report_.connections) {
            links += connection.links.size();
        }
        return {{"allConnections", has_many_connections() || !connection_chart_marks_.empty()
                                       ? connection_chart()
                                       : PageJson()},
                {"clients", clients},
                {"queues", json_array(queue_charts_, [&](const QueueChart& chart) { return queue(chart); })},
                {"leftOut",
                 {{"connections", report_.connections.size() - connections_shown_},
                  {"links", links - links_shown_},
                  {"queues",
                   std::ranges::count_if(report_.queues, can_be_charted) - std::ssize(queue_charts_)}}}};
    }

private:
    using Marks = std::vector<PageJson>;

    [[nodiscard]] bool has_many_connections() const {
        return report_.connections.size() >= least_connections_for_a_chart;
    }
    [[nodiscard]] bool has_namesake(const ReportedQueue& queue) const {
        return queues_by_title_.at(queue.title) > 1;
    }

    Marks& marks_for(const ReportedFinding& finding) {
        // An attempt that failed has no lane of its own.
        if (!source_.is_reported(finding.connection) ||
            (is_about_many_connections(finding) && has_many_connections())) {
            return connection_chart_marks_;
        }
        if (finding.rank == Rank::pattern && !finding.link) {
            for (const QueueChart& chart : queue_charts_) {
                const ReportedQueue& queue = *chart.reported;
                if (queue.title == finding.address &&
                    (!has_namesake(queue) || queue.location == source_.location_of(finding.connection))) {
                    return queue_marks_[&queue];
                }
            }
        }
        return marks_[{finding.connection, finding.link}];
    }

    void mark(const ReportedFinding& finding, std::size_t cause, Relation relation) {
        Marks& marks = marks_for(finding);
        if (relation == Relation::cause || marks.size() < most_marks_of_a_lane) {
            marks.push_back({{"count", finding.count},
                             {"cause", cause},
                             {"relation", relation_name(relation)},
                             {"name", info(finding.kind).name},
                             {"severity", severity_name(info(finding.kind).severity)},
                             {"place", finding.position},
                             {"isStall", finding.rank == Rank::stall},
                             {"isShaded", finding.rank == Rank::stall || finding.rank == Rank::pattern},
                             {"spans", spans_.of(finding)}});
        }
    }

    void mark_effects(const ReportedFinding& finding, std::size_t cause) {
        for (const ReportedFinding& effect : finding.effects) {
            mark(effect, cause, effect.is_repeat ? Relation::repeat : Relation::effect);
            mark_effects(effect, cause);
        }
    }

    void mark_all(const std::vector<FindingGroup>& causes) {
        for (std::size_t cause = 0; cause < causes.size(); ++cause) {
            mark(*causes[cause].front(), cause, Relation::cause);
        }
        for (std::size_t cause = 0; cause < causes.size(); ++cause) {
            for (const ReportedFinding* finding : causes[cause]) {
                if (finding != causes[cause].front()) {
                    mark(*finding, cause, Relation::repeat);
                }
                mark_effects(*finding, cause);
            }
        }
    }

    /// The ends of its extent are given as differences, which are mostly 0 and keep the page small.
    [[nodiscard]] PageJson cell(Tick at, const Extent& extent, auto... values) const {
        const std::int64_t first = source_.position_of(extent.first_packet);
        return {at, extent.last_at - at, first, source_.position_of(extent.last_packet) - first, values...};
    }

    [[nodiscard]] PageJson connection_chart() const {
        const Buckets<ConnectionsCell> chart = connection_chart_of(source_);
        return {{"count", source_.analysis.table.listed().size()},
                {"marks", connection_chart_marks_},
                {"cells", json_array(chart.cells(), [&](const ConnectionsCell& one) {
                     return cell(one.at, one.extent, one.opened, one.without_frames, one.open, one.most_open);
                 })}};
    }

    PageJson client(const ClientLanes& lanes) {
        return {{"name", printable(lanes.name)},
                {"connections",
                 json_array(lanes.connections, [&](const auto& one) { return connection(one.second); })}};
    }

    PageJson connection(const ConnectionLanes& lanes) {
        const ReportedConnection& reported = *lanes.reported;
        const analysis::stream::Connection& known = source_.connection(reported.id);
        ++connections_shown_;
        // Findings name a client behind a proxy by both of its addresses.
        const std::string client = known.known().real_client != nullptr ? known.peer_names().of[Side::client]
                                                                        : reported.endpoint(Side::client);
        const std::string broker =
            reported.is_from_log ? shortened(reported.hostname) : reported.endpoint(Side::server);
        const auto [start, end] = source_.span_of(reported.id);
        const auto moment = [&](Tick at, std::uint32_t packet) { return cell(at, {at, packet, packet}); };
        return {
            {"name", printable(words(stream_text(reported.stream), client.empty() ? "" : " from ", client))},
            {"details", printable(words(protocol_title(reported), broker.empty() ? "" : " to ", broker))},
            {"cells",
             {moment(start, known.first_packet().packet), moment(end, source_.last_packet_of(reported.id))}},
            {"ending", printable(reported.ending)},
            {"hasEnded", reported.ended_by.has_value()},
            {"isEncrypted", reported.is_encrypted},
            {"usesAcks", reported.terms().uses_acks},
            {"usesPrefetch", reported.terms().uses_prefetch},
            {"marks", marks_[{reported.id, std::nullopt}]},
            {"links", json_array(lanes.links, [&](const auto& one) {
                 return link(one.second, marks_[{reported.id, one.first}]);
             })}};
    }

    PageJson link(const LinkLane& lane, const Marks& marks) {
        const ReportedLink& reported = *lane.reported;
        ++links_shown_;
        const std::string address =
            reported.is_queue_unknown && reported.address
                ? words("the queue that gets ", *reported.address)
                : reported.address.value_or(reported.has_many_addresses ? "several addresses"
                                                                        : "an unknown address");
        return {{"direction", reported.sender ? direction_name(*reported.sender) : ""},
                {"address", whole_name(address)},
                {"name", reported.name != reported.address ? whole_name(reported.name.value_or("")) : ""},
                {"messages", reported.messages},
                {"limit", reported.limited_by ? limit_text(*reported.limited_by) : ""},
                {"ended", lane.ended ? PageJson(*lane.ended) : PageJson()},
                {"ending", lane.ended_by ? words("ended by ", analysis::diagnosis::side_text(*lane.ended_by))
                           : lane.ended  ? "cancelled"
                                         : ""},
                {"marks", marks},
                {"width", lane.cells.width()},
                {"cells", json_array(lane.cells.cells(), [&](const LinkCell& one) {
                     return cell(one.at, one.extent, one.messages, one.accepted, one.refused, one.awaiting,
                                 one.most_awaiting, one.credit, one.most_credit);
                 })}};
    }

    PageJson queue(const QueueChart& chart) {
        const ReportedQueue& reported = *chart.reported;
        return {
            {"address", whole_name(has_namesake(reported) ? located_name(reported.title, reported.location)
                                                          : reported.title)},
            {"published", figure(reported.published)},
            {"delivered", figure(reported.delivered)},
            {"redelivered", figure(reported.redelivered)},
            {"marks", queue_marks_[&reported]},
            {"waiting", figure(reported.waiting)},
            {"cells", json_array(chart.cells.cells(), [&](const QueueCell& one) {
                 return cell(one.at, one.extent, one.waiting, one.most_waiting, one.longest_wait);
             })}};
    }

    const PageSource& source_;
    const Report& report_;
    Spans spans_{source_};
    std::vector<QueueChart> queue_charts_ = queue_charts_of(source_);
    std::map<std::pair<ConnectionId, std::optional<std::uint32_t>>, Marks> marks_;
    std::map<std::string_view, std::size_t> queues_by_title_;
    std::map<const ReportedQueue*, Marks> queue_marks_;
    Marks connection_chart_marks_;
    std::size_t connections_shown_ = 0;
    std::size_t links_shown_ = 0;
};

} // namespace

PageJson timeline_data_of(const std::vector<FindingGroup>& causes, const PageSource& source) {
    return TimelineWriter(source).timeline(causes);
}

} // namespace mqlens::report
