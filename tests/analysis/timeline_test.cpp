// SPDX-License-Identifier: MIT
//
// What the HTML page is drawn from. Its ticks are microseconds from the first packet.
#include "amqp091_script.hpp"
#include "amqp_script.hpp"
#include "catch.hpp"
#include "report/html/address_map.hpp"
#include "report/html/lanes.hpp"
#include "report/html/queue_charts.hpp"
#include "report/html/sequence_diagram.hpp"
#include "report/html/spans.hpp"
#include "scripted_analysis.hpp"

namespace mqlens::analysis::test {
namespace {

using report::LinkCell;
using report::Tick;

constexpr Tick second = 1'000'000;

struct Timeline {
    explicit Timeline(const Conversation& script) : again(script.packets()) {}

    /// Of the only connection, by address.
    [[nodiscard]] std::map<std::string, report::LinkLane> lanes() const {
        const std::vector<report::ClientLanes> clients =
            lanes_of(report::grouped_causes(shown_causes(report)), source);
        REQUIRE(clients.size() == 1);
        std::map<std::string, report::LinkLane> lanes;
        for (const auto& [index, lane] : clients.front().connections.at(0).links) {
            lanes.emplace(lane.reported->address.value_or(""), lane);
        }
        return lanes;
    }

    ScriptedAnalysis again;
    report::Report report = again.report();
    report::PageSource source{report, again.history, again.analysis, again.end};
};

/// One member of each item.
template <typename Item, typename Value>
std::vector<std::int64_t> column_of(const std::vector<Item>& items, Value Item::*member) {
    std::vector<std::int64_t> values;
    std::ranges::transform(items, std::back_inserter(values), member);
    return values;
}

using Numbers = std::vector<std::int64_t>;

TEST_CASE("buckets join neighbours when there are too many, and keep the totals and the peaks") {
    report::Buckets<LinkCell> buckets(4);
    for (Tick at = 0; at < 4; ++at) {
        buckets.add({.at = at, .messages = 1, .awaiting = 9 - at, .most_awaiting = 9 - at},
                    static_cast<std::uint32_t>(10 + at));
    }
    CHECK(buckets.width() == 1);
    buckets.add({.at = 4, .messages = 1}, 14);
    CHECK(buckets.width() == 2);
    CHECK(column_of(buckets.cells(), &LinkCell::at) == Numbers{0, 2, 4});
    CHECK(column_of(buckets.cells(), &LinkCell::awaiting) == Numbers{8, 6, 0});
    CHECK(column_of(buckets.cells(), &LinkCell::most_awaiting) == Numbers{9, 7, 0});
    const report::Extent& extent = buckets.cells()[1].extent;
    CHECK(std::tuple(extent.last_at, extent.first_packet, extent.last_packet) == std::tuple(3, 12U, 13U));
    buckets.add({.at = 1, .messages = 1}, 15);
    CHECK(column_of(buckets.cells(), &LinkCell::messages) == Numbers{2, 2, 2});
}

TEST_CASE_METHOD(AmqpScript, "a lane shows messages, outcomes and credit over time") {
    start();
    consume("jobs", 5);
    wait(1s);
    broker.transfer();
    broker.transfer();
    wait(1s);
    client.settle(0);
    wait(1s);
    client.settle(1, composite("released"));
    wait(1s);
    client.grant(2, 3); // At the time of the detach, and no cancel.
    client.detach();
    broker.detach();

    const Timeline timeline(*this);
    const report::LinkLane lane = timeline.lanes().at("jobs");
    const std::vector<LinkCell>& cells = lane.cells.cells();
    CHECK(column_of(cells, &LinkCell::at) == Numbers{0, second, 2 * second, 3 * second, 4 * second});
    CHECK(column_of(cells, &LinkCell::messages) == Numbers{0, 2, 0, 0, 0});
    CHECK(column_of(cells, &LinkCell::accepted) == Numbers{0, 0, 1, 0, 0});
    CHECK(column_of(cells, &LinkCell::refused) == Numbers{0, 0, 0, 1, 0});
    CHECK(column_of(cells, &LinkCell::awaiting) == Numbers{0, 2, 1, 0, 0});
    CHECK(cells.at(0).credit == 5);
    CHECK(cells.at(1).credit == 3);
    CHECK(lane.ended == 4 * second);
    CHECK(lane.ended_by == Side::client);
}

TEST_CASE_METHOD(AmqpScript, "a pre-settled message awaits nothing in its lane") {
    start();
    publish_to("jobs", 5);
    client.presettled();
    client.transfer();
    const Timeline timeline(*this);
    const LinkCell cell = timeline.lanes().at("jobs").cells.cells().back();
    CHECK(cell.messages == 2);
    CHECK(cell.awaiting == 1);
}

TEST_CASE_METHOD(AmqpScript, "of too many links, those with findings or messages get the lanes") {
    start();
    for (int handle = 0; handle < 100; ++handle) {
        publish_to(fmt::format("q{}", handle), 5, {{"handle", handle}});
    }
    client.presettled(text(), {{"handle", 98}});
    broker.detach({{"handle", 99}, {"error", error("amqp:internal-error")}});
    client.detach({{"handle", 99}});
    const Timeline timeline(*this);
    const auto lanes = timeline.lanes();
    CHECK(lanes.size() <= 60);
    CHECK(lanes.contains("q99"));
    CHECK(lanes.contains("q98"));
    CHECK_FALSE(lanes.contains("q97"));
}

TEST_CASE_METHOD(Amqp091Script, "a queue's chart counts a message from its publish to its first delivery") {
    start();
    consume("c", true);
    SECTION("with publishes") {
        publish("message 1");
        wait(1s);
        publish("message 2");
        wait(2s);
        deliver(1);
        wait(3s);
        deliver(2);
        const Timeline timeline(*this);
        const std::vector<report::QueueChart> charts = queue_charts_of(timeline.source);
        REQUIRE(charts.size() == 1);
        CHECK(charts[0].reported->address == "jobs");
        const std::vector<report::QueueCell>& cells = charts[0].cells.cells();
        constexpr Tick none = report::QueueCell::no_wait;
        CHECK(column_of(cells, &report::QueueCell::at) == Numbers{0, second, 3 * second, 6 * second});
        CHECK(column_of(cells, &report::QueueCell::waiting) == Numbers{1, 2, 1, 0});
        CHECK(column_of(cells, &report::QueueCell::longest_wait) ==
              Numbers{none, none, 3 * second, 5 * second});
    }
    SECTION("a wait that is only a guess is not drawn, though it is not the longest") {
        publish("message 1");
        wait(5s);
        deliver(1);
        publish("message 2");
        publish("message 2");
        wait(1s);
        deliver(2);
        const Timeline timeline(*this);
        const std::vector<report::QueueCell> cells = queue_charts_of(timeline.source).at(0).cells.cells();
        CHECK(column_of(cells, &report::QueueCell::at) == Numbers{0, 5 * second, 6 * second});
        CHECK(column_of(cells, &report::QueueCell::longest_wait) ==
              Numbers{report::QueueCell::no_wait, 5 * second, report::QueueCell::no_wait});
    }
    SECTION("without publishes there is no chart") {
        deliver(1);
        CHECK(queue_charts_of(Timeline(*this).source).empty());
    }
}

TEST_CASE_METHOD(Amqp091Script,
                 "a route leads a publish to the queue that it feeds, and the busiest is first") {
    start();
    client("0028 000a 0000 01 'e' 06 'direct' 00 00000000");
    broker("0028 000b");
    client("0032 0014 0000 04 'jobs' 01 'e' 03 'new' 00 00000000");
    broker("0032 0015");
    consume("c", true);
    for (const std::string_view key : {"new", "new", "new", "old", "old"}) {
        client("003c 0028 0000 01 'e'" + short_string(key) + "00");
        content(Side::client, "message 1");
    }
    deliver(1);
    const bool is_unbound = GENERATE(false, true);
    if (is_unbound) {
        client("0032 0032 0000 04 'jobs' 01 'e' 03 'new' 00000000");
        broker("0032 0033");
        client("003c 0028 0000 01 'e' 03 'new' 00");
        content(Side::client, "message 2");
    }
    const Timeline timeline(*this);
    std::vector<std::string> routes;
    for (const report::MappedAddress& address : address_map_of(timeline.source)) {
        for (const Side sender : both_sides) {
            for (const report::MappedClient& one : address.clients[sender]) {
                routes.push_back(fmt::format("{} {} {} {}", one.name, sender == Side::client ? "to" : "from",
                                             address.name, one.messages));
            }
        }
    }
    const std::string from_jobs = "192.0.2.1 from jobs 1";
    const std::string to_old = "192.0.2.1 to e/old 2";
    CHECK(routes == (is_unbound ? std::vector<std::string>{"192.0.2.1 to e/new 4", to_old, from_jobs}
                                : std::vector<std::string>{"192.0.2.1 to jobs 3", from_jobs, to_old}));
}

TEST_CASE_METHOD(AmqpScript,
                 "a sequence diagram shows the frames around a finding, and those that it names") {
    start();
    publish_to("jobs", 100);
    const traffic::FrameRecord& rejected = client.transfer();
    for (int sent = 0; sent < 5; ++sent) {
        client.presettled();
    }
    const traffic::FrameRecord& before = client.presettled();
    const traffic::FrameRecord& just_before = client.presettled();
    broker.heartbeat();
    const traffic::FrameRecord& rejection = broker.settle(0, composite("rejected"));
    const traffic::FrameRecord& after = client.presettled();
    client.presettled();

    const Timeline timeline(*this);
    const std::vector<report::Arrow> arrows =
        sequence_diagram_of(timeline.report.findings.at(0), timeline.source);
    Numbers packets;
    std::ranges::transform(arrows, std::back_inserter(packets),
                           [](const report::Arrow& arrow) { return arrow.moment.packet; });
    REQUIRE(packets ==
            Numbers{rejected.packet, before.packet, just_before.packet, rejection.packet, after.packet});
    CHECK(column_of(arrows, &report::Arrow::skipped) == Numbers{0, 5, 0, 1, 0});
    CHECK(arrows[3].finding == Kind::rejected);
    CHECK(arrows[3].sender == Side::server);
    CHECK_FALSE(arrows[2].finding);
}

TEST_CASE_METHOD(AmqpScript, "a sequence diagram ends with the reset of a lost connection") {
    start();
    hang_up(Side::server, Ending::How::reset);
    const Timeline timeline(*this);
    const report::Arrow last = sequence_diagram_of(timeline.report.findings.at(0), timeline.source).back();
    CHECK(last.label == "TCP reset");
    CHECK(last.sender == Side::server);
    CHECK(last.finding == Kind::connection_lost);
}

TEST_CASE_METHOD(AmqpScript, "the spans of a stall") {
    start();
    publish_to("jobs", 1);
    // The broker gives each credit 20 s after the last was used, and the client uses it 5 s later.
    const auto spans_of = [&](std::uint32_t stalls) {
        for (std::uint32_t sent = 1; sent <= stalls; ++sent) {
            client.presettled();
            wait(20s);
            broker.grant(sent, 1);
            wait(5s);
        }
        const Timeline timeline(*this);
        REQUIRE(test::trees(timeline.report) == "credit_stall");
        return report::Spans(timeline.source).of(timeline.report.findings.at(0));
    };
    SECTION("are all there, though the report keeps only a few") {
        const std::vector<report::Spans::Span> spans = spans_of(40);
        REQUIRE(spans.size() == 40);
        CHECK(spans.front() == std::pair(Tick{0}, 20 * second));
        CHECK(spans.back() == std::pair(975 * second, 995 * second));
    }
    SECTION("are joined where there are too many to tell apart") {
        CHECK(spans_of(100) == std::vector{std::pair(Tick{0}, 2495 * second)});
    }
}

} // namespace
} // namespace mqlens::analysis::test
