// SPDX-License-Identifier: MIT
//
// What a busy link waits for.
#include "amqp091_script.hpp"
#include "catch.hpp"

namespace mqlens::analysis::test {
namespace {

std::string limit_of(const report::Report& report) {
    const std::optional<Limit> limit = report.connections.at(0).links.at(0).limited_by;
    return std::string(limit ? limit_name(*limit) : "");
}

TEST_CASE_METHOD(Amqp091Script, "a consumer's pace is set by what it waits for") {
    start();
    prefetch(1);
    consume();
    const auto [messages, handler, pause, expected] = GENERATE(table<unsigned, Time, Time, std::string>(
        {{50, 100ms, 0ms, "handler"}, {50, 1ms, 100ms, "sender"}, {10, 100ms, 0ms, ""}}));
    for (unsigned tag = 1; tag <= messages; ++tag) {
        deliver(tag);
        wait(handler);
        ack(Side::client, tag);
        wait(pause);
    }
    CHECK(limit_of(report()) == expected);
    CHECK(findings().empty());
}

TEST_CASE_METHOD(Amqp091Script, "a publisher that waits for each confirm is held up by the broker") {
    start();
    select_confirms();
    const auto [confirm, pause, expected] =
        GENERATE(table<Time, Time, std::string>({{30ms, 0ms, "broker"}, {1ms, 41ms, "sender"}}));
    for (unsigned tag = 1; tag <= 100; ++tag) {
        publish(std::to_string(tag));
        wait(confirm);
        ack(Side::server, tag);
        wait(pause);
    }
    CHECK(limit_of(report()) == expected);
    CHECK(findings().empty());
}

TEST_CASE_METHOD(Amqp091Script, "messages that wait inside a consumer") {
    start();
    prefetch(1'000);
    consume();
    unsigned delivered = 0;
    unsigned acked = 0;
    const auto run = [&](int seconds, int deliveries, int acks) {
        for (int second = 0; second < seconds; ++second) {
            for (int one = 0; one < deliveries; ++one) {
                deliver(++delivered);
            }
            wait(1s);
            for (int one = 0; one < acks && acked < delivered; ++one) {
                ack(Side::client, ++acked);
            }
        }
    };
    SECTION("are a backlog while more come than it finishes") {
        run(30, 5, 1);
        expect_first("backlog(pending)", Party::client,
                     {"5/s", "finishes them at 1/s", "120 messages", "Lower the prefetch"});
    }
    SECTION("are none if each takes as long") {
        run(12, 5, 0);
        run(30, 5, 5);
        CHECK(findings().find("backlog") == std::string::npos);
    }
    SECTION("are none after a burst") {
        run(3, 40, 2);
        run(30, 0, 2);
        CHECK(findings().find("backlog") == std::string::npos);
    }
}

report::Report report_of(std::span<const Packet> packets) {
    Capture capture;
    for (const Packet& packet : packets) {
        capture.read(packet);
    }
    return capture.report();
}

TEST_CASE_METHOD(Amqp091Script, "TCP's own ACKs tell a long round trip from a slow handler") {
    start();
    prefetch(1);
    consume();
    const std::size_t first = packets().size();
    for (unsigned tag = 1; tag <= 50; ++tag) {
        deliver(tag);
        wait(200ms);
        ack(Side::client, tag);
    }
    Packets late(packets().begin() + static_cast<std::ptrdiff_t>(first), packets().end());
    // From far away, nothing comes back sooner than the client's own answer.
    const bool is_far = GENERATE(true, false);
    std::erase_if(late, [&](const Packet& packet) { return is_far && packet.payload.empty(); });
    const report::Report found = report_of(late);
    CHECK(limit_of(found) == (is_far ? "round_trip" : "handler"));
    if (is_far) {
        test::expect_first(found, "slow_link gap", Party::client,
                           {"one at a time", "round trip of 200 ms", "5"});
    }
}

TEST_CASE_METHOD(Amqp091Script, "the rest of a message waits for a delayed ACK") {
    start();
    std::vector<std::size_t> acks;
    for (int message = 0; message < 100; ++message) {
        begin_publish();
        acks.push_back(packets().size() - 1);
        wait(40ms);
        content(Side::client, std::to_string(message));
    }
    Packets all = packets();
    const bool is_delayed = GENERATE(true, false);
    for (const std::size_t ack : acks) {
        REQUIRE(all[ack].payload.empty());
        all[ack].header.moment.time += is_delayed ? 40ms : 0ms;
    }
    CHECK(test::trees(report_of(all)) == (is_delayed ? "slow_link" : ""));
}

TEST_CASE_METHOD(Amqp091Script, "gets that come back empty") {
    start();
    const Time pause = GENERATE(Time(5ms), Time(1s));
    for (int poll = 0; poll < 150; ++poll) {
        client("003c 0046 0000 04 'jobs' 00");
        broker("003c 0048 00");
        wait(pause);
    }
    CHECK(first_link().empty_polls == 150);
    CHECK(trees() == (pause < 1s ? "polling" : ""));
}

} // namespace
} // namespace mqlens::analysis::test
