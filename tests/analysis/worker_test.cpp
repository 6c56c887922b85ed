// SPDX-License-Identifier: MIT
//
// A consumer that stops settling, falls behind or dies, and those that only look like one.
#include "catch.hpp"
#include "mock_shop.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(MockShop, "a consumer that has acknowledged before sits on its messages") {
    Consumer& consumer = consume(worker, "orders", 5);
    start_capture();
    run(6, &consumer);
    run(38, nullptr);
    const report::Report found = report(first);
    expect_first(without_notes(found), "unsettled", Party::client,
                 {"has stopped acknowledging", "5 messages"});
    CHECK(found.connections.at(1).links.at(0).unsettled == 5U);
    CHECK(row("? (gets shop/order.new)", "") == "88 17 0 71");
}

TEST_CASE_METHOD(MockShop, "a consumer never acknowledges") {
    const bool must_acknowledge = GENERATE(true, false);
    consume(worker, "orders", must_acknowledge ? 1'000 : 0);
    const bool is_late = GENERATE(false, true);
    first = is_late ? packets.size() : 0;
    run(40, nullptr);
    if (must_acknowledge && !is_late) {
        expect_alarm("unsettled", {"none of the 80 messages"});
    }
    // Only its `basic.consume` says whether it must.
    CHECK(alarms().empty() == (is_late || !must_acknowledge));
    CHECK(report(first).connections.at(1).links.at(0).may_have_more_unsettled == is_late);
}

TEST_CASE_METHOD(MockShop, "a consumer that acknowledges in batches has not stopped") {
    Consumer& consumer = consume(worker, "orders", 100);
    for (int batch = 0; batch < 4; ++batch) {
        run(15, nullptr);
        while (!consumer.held.empty()) {
            settle(consumer);
        }
    }
    run(15, nullptr);
    CHECK(alarms().empty());
}

TEST_CASE_METHOD(MockShop, "one long job holds nothing up while the queue is empty") {
    Consumer& consumer = consume(worker, "orders", 1);
    publish(shop, "shop", "order.new");
    const bool has_work_waiting = GENERATE(false, true);
    if (has_work_waiting) {
        publish(shop, "shop", "order.new");
    }
    wait(15s);
    SECTION("that is still going on") {
        send_heartbeats();
        CHECK(alarms() == (has_work_waiting ? "credit_stall(pending)" : ""));
    }
    SECTION("that ends") {
        settle(consumer);
        settle(consumer);
        CHECK(alarms() == (has_work_waiting ? "credit_stall" : ""));
    }
}

TEST_CASE_METHOD(MockShop, "the broker's own count shows a backlog") {
    Consumer& consumer = consume(worker, "orders", 1);
    Client& monitor = connect("monitor");
    const bool keeps_up = GENERATE(false, true);
    std::vector<std::size_t> captured;
    for (int look = 0; look < 5; ++look) {
        run(5, keeps_up ? &consumer : nullptr);
        std::size_t at = packets.size();
        inspect(monitor, "orders");
        for (; at < packets.size(); ++at) {
            captured.push_back(at);
        }
    }
    const report::Report found = without_notes(capture_of(captured)->report());
    if (!keeps_up) {
        expect_first(found, "backlog", Party::client, {"from 9 to 49 messages"});
    }
    CHECK(found.findings.empty() == keeps_up);
}

TEST_CASE_METHOD(MockShop, "a backlog from before the capture is seen to grow") {
    Consumer& consumer = consume(worker, "orders", 1);
    const auto fall_behind = [&](int seconds) {
        for (int second = 0; second < seconds; ++second) {
            run(1, nullptr);
            settle(consumer);
        }
    };
    fall_behind(60);
    start_capture();
    fall_behind(25);
    expect_alarm("backlog(pending)", {"at least 50 messages wait"});
    CHECK(row("? (gets shop/order.new)", "").ends_with(" ?"));
}

TEST_CASE_METHOD(MockShop, "an ending says which messages it may have cost") {
    SECTION("a consumer that does not acknowledge") {
        consume(worker, "orders", 0);
        run(3, nullptr);
        kill(worker);
        CHECK_THAT(report().findings.at(0).story,
                   containing("6 messages from orders, with no acknowledgement needed"));
    }
    SECTION("a publisher without confirms") {
        Client& hasty = connect("hasty");
        for (int message = 0; message < 4; ++message) {
            publish(hasty, "shop", "order.new");
        }
        kill(hasty);
        CHECK_THAT(report().findings.at(0).story,
                   containing("4 messages to shop/order.new without confirms"));
    }
    SECTION("a publisher whose messages were all confirmed") {
        run(1, nullptr);
        kill(shop);
        CHECK_THAT(report().findings.at(0).story, !containing("lost"));
    }
}

TEST_CASE_METHOD(MockShop, "after a late start, a consumer that never acknowledges may not need to") {
    consume(worker, "orders", 0);
    start_capture();
    Client& feeder = connect("feeder");
    for (int message = 0; message < 8; ++message) {
        publish(feeder, "", "orders");
    }
    consume(connect("second"), "orders", 10);
    run(15, nullptr, "other");
    CHECK_THAT(alarms(), !containing("uneven_dispatch"));
}

TEST_CASE_METHOD(MockShop, "after a late start, a run that closed in good order may have had its confirm") {
    start_capture();
    Consumer& consumer = consume(worker, "orders", 10);
    shop.next_confirm = 7;
    publish(shop, "shop", "order.new", "same");
    settle(consumer);
    close(shop);
    Client& again = connect("shop");
    select_confirms(again);
    publish(again, "shop", "order.new", "same");
    settle(consumer);
    CHECK(alarms().empty());
}

} // namespace
} // namespace mqlens::analysis::test
