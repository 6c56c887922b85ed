// SPDX-License-Identifier: MIT
//
// The patterns of a queue and its consumers, and the healthy systems that look like them.
#include "catch.hpp"
#include "deployment.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(Deployment, "a message that keeps failing") {
    Client& worker = consumer();
    publisher().publish(order("bad"));
    const int attempts = GENERATE(4, 5);
    for (int attempt = 0; attempt < attempts; ++attempt) {
        worker.handle(order("bad"), "released");
        wait(1s);
    }
    SECTION("is a loop from the fifth time") {
        CHECK(shown_in_one_pass(Kind::redelivery_loop) == attempts - 4);
        if (attempts == 5) {
            expect_alarm("redelivery_loop", Party::client, {"\"bad\"", "5 times", "released"});
        }
        CHECK(alarms().empty() == (attempts == 4));
    }
    SECTION("is a few retries if it gets through") {
        worker.handle(order("bad"));
        CHECK(alarms().empty());
    }
}

TEST_CASE_METHOD(Deployment, "a loop names the message that fails, not those behind it") {
    const bool crashes = GENERATE(true, false);
    for (int run = 0; run < 6; ++run) {
        Client& worker = consumer();
        worker.receive(order(crashes ? "bad" : "innocent"));
        worker.receive(order(crashes ? "innocent" : "bad"));
        if (!crashes) {
            worker.client.settle(1, composite("released"));
        }
        worker.hang_up();
        wait(1s);
    }
    const report::ReportedFinding first = report().findings.at(0);
    CHECK(first.kind == Kind::redelivery_loop);
    CHECK(first.text().find("\"bad\" from /q. It was delivered 6 times") != std::string::npos);
}

TEST_CASE_METHOD(Deployment, "a message that one consumer after another has only prefetched is no loop") {
    for (int run = 0; run < 6; ++run) {
        Client& worker = consumer();
        worker.handle(order(id_of(run)));
        worker.receive(order("last"));
        worker.finish();
    }
    CHECK(alarms().find("redelivery_loop") == std::string::npos);
}

TEST_CASE_METHOD(Deployment, "a FireMQ message that keeps being requeued") {
    FiremqScript& worker = connect_firemq();
    worker.subscribe("jobs", 100);
    for (unsigned tag = 1; tag <= 5; ++tag) {
        worker.broker(Op::deliver,
                      {{"sub", 1}, {"tag", tag}, {"redelivered", tag > 1}, {"props", {{"message_id", "j1"}}}},
                      "x");
        worker.client(Op::nack, {{"tag", tag}, {"requeue", true}});
    }
    expect_alarm("redelivery_loop", Party::client, {"\"j1\"", "jobs", "requeued"});
}

TEST_CASE_METHOD(Deployment, "one message that many readers get is no loop") {
    publisher("/topic").publish(order("a"));
    const std::string kind = GENERATE("fan-out", "one topic", "a stream read again");
    for (int reader = 0; reader < 8; ++reader) {
        Client& peer = consumer(kind == "fan-out" ? "/q" + std::to_string(reader) : "/topic");
        if (kind == "a stream read again") {
            peer.receive(
                amqp::message({section("message-annotations", {{"x-stream-offset", 0}}),
                               composite("properties", {{"message-id", "a"}}), section("data", "a")}));
            peer.finish();
        } else {
            peer.receive(order("a"));
        }
    }
    CHECK(alarms().find("redelivery_loop") == std::string::npos);
    CHECK(report().queues.at(0).redelivered == 0);
}

TEST_CASE_METHOD(Deployment, "identical bodies that fail are no loop") {
    Client& shop = publisher();
    Client& worker = consumer();
    for (int number = 0; number < 8; ++number) {
        shop.publish(order("", "tick"));
    }
    for (int number = 0; number < 8; ++number) {
        worker.handle(order("", "tick"), "released");
    }
    CHECK(alarms().empty());
}

struct Pipeline : Deployment {
    /// So many messages a second go in, and at most so many come out.
    void run(int seconds, int in, int out) {
        for (int tenth = 0; tenth < seconds * 10; ++tenth) {
            const auto due = [&](int rate) { return rate * (tenth + 1) / 10 - rate * tenth / 10; };
            for (int one = 0; one < due(in); ++one) {
                shop.publish(order(id_of(published++)));
            }
            for (int one = 0; one < due(out) && delivered < published; ++one) {
                worker.handle(order(id_of(delivered++)));
            }
            wait(100ms);
        }
    }

    Client& shop = publisher("/orders");
    Client& worker = consumer("/orders");
    int published = 0;
    int delivered = 0;
};

TEST_CASE_METHOD(Pipeline, "a queue that grows") {
    SECTION("is no backlog while the waits are short") {
        run(12, 10, 2);
        CHECK(alarms().empty());
    }
    SECTION("is one after that") {
        run(20, 10, 2);
        expect_alarm("backlog", Party::client,
                     {"/orders", "go in at 10/s", "come out at 2/s", "160 messages"});
        CHECK(shown_in_one_pass(Kind::backlog) == 1);
    }
    SECTION("also if an urgent message passes it") {
        run(20, 10, 2);
        shop.publish(order("urgent"));
        worker.handle(order("urgent"));
        run(GENERATE(0, 12), 10, 2);
        CHECK(alarms() == "backlog");
        CHECK(shown_in_one_pass(Kind::backlog) == 1);
    }
    SECTION("but not if each message is delayed alike") {
        run(20, 2, 0);
        run(4, 2, 2);
        CHECK(alarms().empty());
    }
    SECTION("but not if it was a burst that drains") {
        run(5, 40, 2);
        run(GENERATE(7, 20, 100), 0, 2);
        CHECK(alarms().empty());
    }
    SECTION("nor if it has stopped growing") {
        run(20, 10, 2);
        run(GENERATE(4, 15), 2, GENERATE(2, 6));
        CHECK(alarms().empty());
    }
}

TEST_CASE_METHOD(Pipeline, "messages with no delivery prove no backlog") {
    const int steady = GENERATE(0, 3);
    run(steady, 10, 10);
    run(30, 10, 0);
    CHECK(alarms() == (steady > 0 ? "stopped" : ""));
}

struct Hoard : Deployment {
    void take(int messages) {
        for (int number = 0; number < messages; ++number) {
            hog.receive(order(id_of(number)));
        }
        wait(1ms);
    }

    Client& hog = consumer("/q", "hog");
};

TEST_CASE_METHOD(Hoard, "a consumer that holds messages while another is free") {
    take(20);
    consumer("/q", "idler");
    wait(9s);
    CHECK(alarms().empty());
    wait(2s);
    expect_alarm("uneven_dispatch(pending)", Party::client, {"hog", "20 messages", "idler", "prefetch"});
    SECTION("is still told when it has caught up") {
        for (std::uint32_t delivery = 0; delivery < 20; ++delivery) {
            hog.accept(delivery);
        }
        CHECK(alarms() == "uneven_dispatch");
        CHECK(shown_in_one_pass(Kind::uneven_dispatch) == 1);
    }
}

TEST_CASE_METHOD(Hoard, "consumers that only look uneven") {
    SECTION("one long job") {
        take(1);
        consumer("/q", "idler");
        wait(25s);
    }
    SECTION("long jobs beside short ones") {
        take(3);
        hog.accept(2);
        consumer("/q", "idler");
        wait(25s);
        CHECK(alarms() == "unsettled");
        return;
    }
    SECTION("a standby") {
        consumer("/q", "standby");
        wait(1s);
        take(20);
        wait(25s);
    }
    SECTION("one that is faster, and busy") {
        take(20);
        Client& fast = consumer("/q", "fast");
        for (std::uint32_t number = 0; number < 25; ++number) {
            fast.receive(order("f" + std::to_string(number)));
            wait(1s);
            fast.accept(number);
        }
    }
    SECTION("subscribers of a topic") {
        take(20);
        consumer("/q", "subscriber").handle(order(id_of(19)));
        wait(25s);
    }
    SECTION("one of another broker") {
        take(20);
        connect("idler", 5772).consume("/q", 10);
        wait(25s);
    }
    CHECK(alarms().empty());
}

TEST_CASE_METHOD(Deployment, "a message that is delivered past its time") {
    const Time waited = GENERATE(as<Time>{}, 4900ms, 5500ms);
    const Buffer message = GENERATE(
        order("a", "x", {{"ttl", 5'000}}),
        amqp::message({composite("properties", {{"message-id", "a"},
                                                {"absolute-expiry-time", amqp::timestamp(start_ms + 5'000)}}),
                       section("data", "x")}));
    publisher().publish(message);
    wait(waited);
    Client& worker = consumer();
    worker.handle(message, "released");
    worker.handle(message);
    if (waited > 5s) {
        expect_alarm("expired", Party::server, {"1 message", "\"a\"", "late by 500 ms"});
    }
    CHECK(shown_in_one_pass(Kind::expired) == (waited > 5s ? 1 : 0));
}

TEST_CASE_METHOD(Deployment, "dead letters") {
    Client& undertaker = consumer("/dead");
    const std::string reason = GENERATE("expired", "rejected");
    for (int number = 0; number < 3; ++number) {
        undertaker.handle(amqp::message({section("message-annotations", {{"x-first-death-reason", reason},
                                                                         {"x-first-death-queue", "offers"}}),
                                         section("data", id_of(number))}));
    }
    if (reason == "expired") {
        expect_alarm("expired", Party::client, {"3 messages expired in offers", "/dead"});
    }
    CHECK(alarms().empty() == (reason == "rejected"));
}

} // namespace
} // namespace mqlens::analysis::test
