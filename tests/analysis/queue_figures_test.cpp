// SPDX-License-Identifier: MIT
//
// The rows of queues and routes, what the report says that it could not see, and the gate on them.
#include "catch.hpp"
#include "mock_shop.hpp"
#include "report/verdict.hpp"

#include <numeric>

namespace mqlens::analysis::test {
namespace {

std::string reasons_in(const report::Report& report) {
    std::string reasons;
    for (const report::Unchecked& one : unchecked_in(report.coverage)) {
        reasons += fmt::format("{} ", reason_name(one.reason));
    }
    return reasons;
}

TEST_CASE_METHOD(MockShop, "an exchange is not the queue of the same name") {
    declare_queue(worker, "shop");
    consume(worker, "shop", 0);
    run(3, &consume(worker, "orders", 1));
    CHECK(row("orders") == "6 6 0 0");
    CHECK(row("shop") == "? 0 0 ?");
}

TEST_CASE_METHOD(MockShop, "virtual hosts keep their queues apart, and a cluster's nodes do not") {
    Client& elsewhere = connect("worker", "staging");
    declare_queue(elsewhere, "orders");
    Consumer& other = consume(elsewhere, "orders", 1);
    publish(connect("shop", "staging"), "", "orders");
    settle(other);
    run(2, &consume(connect("worker", "/", 5772), "orders", 1));
    CHECK(row("orders") == "4 4 0 0");
    CHECK(row("orders", "staging") == "1 1 0 0");
}

TEST_CASE_METHOD(MockShop, "a route says who publishes with which key, and how many came out") {
    Consumer& consumer = consume(worker, "orders", 1);
    run(2, &consumer);
    run(1, &consumer, "order.nwe");
    const std::vector<report::ReportedRoute> routes = report().routes;
    REQUIRE(routes.size() == 2);
    CHECK(routes[0].address == "shop/order.new");
    CHECK(routes[0].location.broker == "rabbit@mock");
    CHECK(routes[0].publishers == std::vector<std::string>{"shop"});
    CHECK(routes[0].queues == std::vector<std::string>{"orders"});
    CHECK(std::pair(routes[0].published, routes[0].delivered) ==
          std::pair<std::uint64_t, std::uint64_t>(4, 4));
    CHECK(routes[1].address == "shop/order.nwe");
    CHECK(routes[1].undelivered() == 2);
    CHECK(routes[1].queues.empty());
}

TEST_CASE_METHOD(MockShop, "past a hundred routes, keys that differ only in an id share a row") {
    const unsigned keys = GENERATE(100U, 101U);
    for (unsigned device = 0; device < keys; ++device) {
        publish(shop, "shop", fmt::format("device.{}.on", device));
    }
    const std::vector<report::ReportedRoute> routes = report().routes;
    REQUIRE(routes.size() == (keys == 100 ? 100 : 1));
    CHECK(routes[0].address == (keys == 100 ? "shop/device.0.on" : "shop/device.*.on"));
    CHECK(routes[0].published == (keys == 100 ? 1 : 101));
}

TEST_CASE_METHOD(MockShop, "the gate on undelivered messages") {
    const auto result = [&](std::uint64_t limit) {
        return judge(report(first), {.max_undelivered = limit}).result();
    };
    SECTION("counts accepted publishes that did not come out") {
        Consumer& consumer = consume(worker, "orders", 1);
        run(2, &consumer);
        run(1, &consumer, "unbound");
        CHECK(result(2) == report::Result::passed);
        CHECK(result(1) == report::Result::failed);
    }
    SECTION("has nothing to measure without a consumer") {
        run(2, nullptr);
        CHECK(result(100) == report::Result::unchecked);
    }
}

TEST_CASE_METHOD(MockShop, "the report names what it could not see") {
    Consumer& consumer = consume(worker, "orders", 1);
    const std::size_t late = packets.size();
    run(2, &consumer);
    const auto reasons_without = [&](std::uint16_t client_port) {
        std::vector<std::size_t> chosen;
        for (std::size_t at = 0; at < packets.size(); ++at) {
            if (packets[at].header.source.port != client_port &&
                packets[at].header.destination.port != client_port) {
                chosen.push_back(at);
            }
        }
        return reasons_in(capture_of(chosen)->report());
    };
    CHECK(reasons_in(report()).empty());
    CHECK(reasons_in(report(late)) == "late_start ");
    CHECK(reasons_without(50'000) == "no_publisher ");
    CHECK(reasons_without(50'001) == "no_consumer ");
}

TEST_CASE_METHOD(MockShop, "after a late start, consumers whose queue has no name keep their own rows") {
    std::vector<Consumer*> consumers;
    for (const char* key : {"a", "b", "c"}) {
        declare_queue(worker, key);
        bind(worker, key, "shop", key);
        consumers.push_back(&consume(worker, key, 1));
    }
    start_capture();
    run(5, consumers[0], "a");
    run(6, consumers[1], "b");
    run(7, consumers[2], "c");
    CHECK(row("? (gets shop/a)", "") == "10 10 0 0");
    CHECK(row("? (gets shop/b)", "") == "12 12 0 0");
    CHECK(row("? (gets shop/c)", "") == "14 14 0 0");
}

TEST_CASE_METHOD(MockShop, "after a late start, confirms find their publishes") {
    run(20, nullptr);
    start_capture();
    run(5, nullptr);
    // The first has no earlier confirm to count from.
    CHECK(report(first).connections.at(0).links.at(0).settle_times.size() == 9);
}

TEST_CASE_METHOD(MockShop,
                 "a connection that falls silent after a late start keeps its place among the others") {
    start_capture();
    inspect(worker, "orders");
    Client& newcomer = connect("newcomer");
    wait(200ms);
    Consumer& consumer = consume(newcomer, "orders", 1);
    publish(shop, "", "orders");
    publish(shop, "", "orders");
    wait(20s);
    settle(consumer);
    settle(consumer);
    std::vector<std::size_t> chosen(packets.size() - first);
    std::iota(chosen.begin(), chosen.end(), first);
    const std::unique_ptr<Capture> capture = capture_of(chosen);
    for (FrameId id = 1; id < capture->history.frame_count(); ++id) {
        CHECK(capture->history.frame(id - 1).packet <= capture->history.frame(id).packet);
    }
    CHECK(capture->report().connections.size() == 3);
}

TEST_CASE_METHOD(MockShop,
                 "a purge from a connection whose virtual host is unknown may be of any queue of that name") {
    start_capture();
    consume(connect("late worker"), "orders", 1);
    Client& publisher = connect("late shop");
    for (int message = 0; message < 3; ++message) {
        publish(publisher, "", "orders");
    }
    const bool purges = GENERATE(false, true);
    wait(1s);
    if (purges) {
        purge(worker, "orders");
    }
    wait(2s);
    send_heartbeats();
    CHECK(row("orders") == (purges ? "? 1 0 ?" : "3 1 0 2"));
    CHECK(report(first).queues.size() == 1);
}

TEST_CASE_METHOD(MockShop, "messages that came back unseen do not wait once they are delivered again") {
    consume(worker, "orders", 3);
    start_capture();
    Client& publisher = connect("late shop");
    for (int message = 0; message < 3; ++message) {
        publish(publisher, "", "orders");
    }
    close(worker);
    wait(1s);
    Client& successor = connect("successor");
    declare_queue(successor, "orders");
    consume(successor, "orders", 3);
    CHECK_THAT(row("orders"), Catch::Matchers::EndsWith(" ?") || Catch::Matchers::EndsWith(" 0"));
}

TEST_CASE_METHOD(MockShop, "a lost publish upsets no other message") {
    Consumer& consumer = consume(worker, "orders", 1);
    run(20, &consumer);
    std::vector<std::size_t> chosen(packets.size());
    std::iota(chosen.begin(), chosen.end(), 0);
    std::erase(chosen, messages.at(5).published_in);
    const report::Report found = capture_of(chosen)->report();
    REQUIRE(found.queues.at(0).waits.size() == 39);
    CHECK(found.queues.at(0).waits.percentiles().value().max <= 2ms);
    CHECK(without_notes(found).findings.empty());
}

TEST_CASE_METHOD(MockShop, "an alternate exchange may feed a queue that no route names") {
    declare_exchange(shop, "rest", "fanout");
    declare_queue(worker, "unrouted");
    bind(worker, "unrouted", "rest", "");
    const bool is_alternate = GENERATE(false, true);
    exchange_types[{"/", "front"}] = "direct";
    shop.client(std::string("0028 000a 0000 05 'front' 06 'direct' 00") +
                (is_alternate ? " 0000001c 12 'alternate-exchange' 'S' 00000004 'rest'" : " 00000000"));
    shop.broker("0028 000b");
    run(2, nullptr, "any", "front");
    CHECK(row("unrouted") == (is_alternate ? "? 0 0 ?" : "0 0 0 0"));
}

TEST_CASE_METHOD(MockShop, "a rollback undoes its publishes though the capture lacks the select") {
    Client& teller = connect("teller");
    start_capture();
    for (const char* end : {"001e", "0014"}) {
        publish(teller, "", "orders");
        publish(teller, "", "orders");
        teller.client(fmt::format("005a {}", end));
        teller.broker(end == std::string_view("001e") ? "005a 001f" : "005a 0015");
    }
    CHECK(report(first).routes.at(0).refused == 2);
}

} // namespace
} // namespace mqlens::analysis::test
