// SPDX-License-Identifier: MIT
//
// What a peer complains of, and what we ourselves believe, held against the wire.
#include "catch.hpp"
#include "deployment.hpp"
#include "mock_shop.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(MockShop, "a refused declare names the client that holds the queue") {
    declare_queue(worker, "cache", true);
    Client& rival = connect("rival");
    rival.declare("cache");
    rival.close_channel(Side::server, 405, "cannot obtain exclusive access to locked queue 'cache'",
                        "0032 000a");
    expect_alarm("request_failed", {"Client worker", "held that queue as exclusive"});
}

TEST_CASE_METHOD(MockShop, "a cancelled consumer learns who deleted its queue") {
    run(5, &consume(worker, "orders", 1));
    delete_queue(connect("cleanup"), "orders");
    expect_alarm("peer_error", {"Client cleanup", "had deleted the queue"});
}

TEST_CASE_METHOD(MockShop, "a queue that the broker says is missing has no figures") {
    Consumer& consumer = consume(worker, "orders", 10);
    run(2, &consumer);
    cancel(consumer);
    run(2, nullptr);
    REQUIRE(row("orders") == "8 4 0 4");
    worker.declare("orders", true);
    worker.close_channel(Side::server, 404, "NOT_FOUND - no queue 'orders' in vhost '/'", "0032 000a");
    CHECK(row("orders") == "? 4 0 ?");
}

TEST_CASE_METHOD(MockShop, "a nack is not put down to a full queue if its consumer has room") {
    Consumer& consumer = consume(worker, "orders", 1);
    run(1, &consumer);
    const bool is_full = GENERATE(false, true);
    run(is_full ? 2 : 0, nullptr);
    shop.client("003c 0028 0000 04 'shop' 09 'order.new' 00");
    shop.content(Side::client, "refused");
    shop.nack(Side::server, shop.next_confirm);
    CHECK((report().findings.at(0).story.find("was not full") == std::string::npos) == is_full);
}

TEST_CASE_METHOD(Deployment, "a consumer rejects what one publisher sends") {
    Client& good = publisher("/q", "web");
    Client& bad = publisher("/q", "checkout");
    Client& worker = consumer();
    const bool is_one_publisher = GENERATE(true, false);
    for (int number = 0; number < 20; ++number) {
        (number % 2 == 0 ? bad : good).publish(order(id_of(number)));
        const bool is_rejected = is_one_publisher ? number % 2 == 0 : number % 4 < 2;
        worker.handle(order(id_of(number)), is_rejected ? "rejected" : "accepted");
    }
    if (is_one_publisher) {
        expect_alarm("rejected(rejected)", Party::client,
                     {"10 of the 10 messages", "client checkout", "none of the 10"});
    } else {
        CHECK(alarms() == "rejected");
    }
}

Buffer call(const Fields& properties, std::string_view body = "answer") {
    return amqp::message({composite("properties", properties), section("data", body)});
}

TEST_CASE_METHOD(Deployment, "a responder's reply") {
    Client& requests = consumer("/queues/calls", "responder");
    requests.handle(call({{"reply-to", "/queues/replies"}, {"correlation-id", "c1"}}, "question"));
    SECTION("lacks the correlation id") {
        Client& replies = publisher("/queues/replies", "responder");
        replies.publish(call({{"subject", "working"}}));
        const bool is_only_progress = GENERATE(true, false);
        if (is_only_progress) {
            replies.publish(call({{"correlation-id", "c1"}}));
        }
        wait(11s);
        requests.client.heartbeat();
        if (is_only_progress) {
            CHECK(alarms().empty());
        } else {
            expect_alarm("unanswered", Party::client, {"without a correlation id"});
        }
    }
    SECTION("goes to an exchange") {
        const bool is_caller_seen = GENERATE(true, false);
        if (is_caller_seen) {
            consumer("/queues/replies", "caller");
        }
        publisher("/exchanges/rpc/replies", "responder").publish(call({{"correlation-id", "c1"}}));
        wait(2s);
        requests.client.heartbeat();
        if (is_caller_seen) {
            expect_alarm("unanswered", Party::client,
                         {"/exchanges/rpc/replies", "asked for its reply at replies"});
        } else {
            CHECK(alarms().empty());
        }
    }
    SECTION("is right, after an event with the same id") {
        publisher("/exchanges/audit/called", "responder").publish(call({{"correlation-id", "c1"}}));
        publisher("/queues/replies", "responder").publish(call({{"correlation-id", "c1"}}));
        wait(2s);
        requests.client.heartbeat();
        CHECK(alarms().empty());
    }
}

TEST_CASE_METHOD(Deployment, "a complaint about credit") {
    Client& worker = consumer("/q", "worker", 3);
    const int sent = GENERATE(2, 4);
    for (int number = 0; number < sent; ++number) {
        worker.handle(order(id_of(number)));
    }
    worker.receive(order("last"));
    worker.client.close({{"error", error("amqp:link:transfer-limit-exceeded")}});
    const report::ReportedFinding first = report().findings.at(0);
    CHECK(first.kind == (sent == 2 ? Kind::peer_error : Kind::credit_exceeded));
    CHECK(first.party == (sent == 2 ? Party::client : Party::server));
}

TEST_CASE_METHOD(Deployment, "the broker takes a message back after its consumer timeout") {
    Client& worker = consumer();
    worker.receive(order("slow"));
    wait(30min);
    worker.broker.send("disposition", {{"role", false}, {"first", 0U}, {"state", composite("released")}});
    expect_alarm("unsettled", Party::client, {"took back", "consumer timeout"});
}

TEST_CASE_METHOD(Amqp091Script, "a cancel by the broker") {
    const auto [broker_name, held, expected] =
        GENERATE(table<std::string, Time, Kind>({{"RabbitMQ 4.3.0", 30min, Kind::unsettled},
                                                 {"RabbitMQ 4.3.0", 2s, Kind::peer_error},
                                                 {"RabbitMQ 4.2.5", 30min, Kind::peer_error}}));
    start(broker_name);
    consume();
    deliver(1);
    wait(held);
    broker("003c 001e 01 'c' 01");
    CHECK(report().findings.at(0).kind == expected);
}

TEST_CASE_METHOD(MockShop, "a cancel in a long job is no timeout if the queue was deleted") {
    consume(worker, "orders", 10);
    publish(shop, "shop", "order.new");
    wait(90s);
    delete_queue(connect("deploy"), "orders");
    CHECK_THAT(report().findings.at(0).story, containing("deploy") && containing("deleted the queue"));
}

TEST_CASE_METHOD(Amqp091Script, "a delivery into a full window disproves the window") {
    start();
    prefetch(1, true);
    SECTION("as where a global prefetch is denied") {
        consume("c");
        consume("d");
    }
    SECTION("and a prefetch that is not global lifts the shared one") {
        prefetch(2);
        consume("c");
        consume("d");
    }
    deliver(1, "c");
    wait(15s);
    deliver(2, "d");
    ack(Side::client, 2, true);
    CHECK(findings().empty());
}

TEST_CASE_METHOD(Amqp091Script, "a new prefetch holds for a running consumer only on LavinMQ") {
    const std::string broker_name = GENERATE("RabbitMQ", "LavinMQ");
    start(broker_name);
    prefetch(1);
    consume();
    prefetch(5);
    CHECK(deliver(1).credit_left() == (broker_name == "LavinMQ" ? 4U : 0U));
}

TEST_CASE_METHOD(Amqp091Script, "in 0-9-1 a peer may be silent for two heartbeat timeouts") {
    log_in();
    broker("000a 001e 0010 00002000 000a");
    client("000a 001f 0010 00002000 000a");
    client("000a 0028 01 '/' 00 00");
    broker("000a 0029 00");
    const int timeouts = GENERATE(1, 2);
    for (int beat = 0; beat < 2 * timeouts; ++beat) {
        wait(5s);
        frame(Side::server, 8, 0, "");
    }
    hang_up(Side::server);
    CHECK(trees() == (timeouts == 2 ? "idle_timeout(connection_lost)" : "connection_lost"));
}

TEST_CASE("a server that never answers, on the port of another service") {
    const std::uint16_t port = GENERATE(as<std::uint16_t>{}, 15672, 5672);
    Amqp091Script script({.server_port = port});
    script.send(Side::client, mqlens::test::from_hex("'AMQP' 00 00 09 01"));
    script.wait(5s);
    script.hang_up(Side::server);
    script.expect_first("connection_lost", port == 5672 ? Party::server : Party::client,
                        {port == 5672 ? "SASL" : "management"});
}

TEST_CASE_METHOD(Amqp091Script, "a client hangs up in the middle of a publish") {
    start();
    begin_publish();
    header(Side::client, 5);
    const bool is_whole = GENERATE(false, true);
    if (is_whole) {
        body(Side::client, "hello");
    }
    hang_up();
    CHECK(trees() == (is_whole ? "peer_closed" : "connection_lost"));
}

TEST_CASE_METHOD(
    Amqp091Script,
    "a close that names no exchange is about the latest publish, unless another was close behind") {
    start();
    publish();
    const Time pause = GENERATE(Time(1s), Time(0s));
    wait(pause);
    publish();
    wait(5ms);
    close_channel(Side::server, 406, "invalid expiration", "003c 0028");
    CHECK(trees() == (pause > 0s ? "request_failed(peer_error)" : "peer_error"));
}

} // namespace
} // namespace mqlens::analysis::test
