// SPDX-License-Identifier: MIT
//
// Accepted messages that do not come out, and the healthy systems that look like that.
#include "catch.hpp"
#include "deployment.hpp"
#include "mock_shop.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(MockShop, "the only consumer leaves") {
    Consumer& consumer = consume(worker, "orders", 1);
    const bool is_late = GENERATE(false, true);
    first = is_late ? packets.size() : 0;
    run(5, &consumer);
    close(worker);
    SECTION("and none comes") {
        run(15, nullptr);
        expect_alarm("undelivered", {"last consumer", "30 messages"});
    }
    SECTION("and another comes in time") {
        run(5, nullptr);
        Consumer& successor = consume(connect("worker"), "orders", 0);
        run(15, &successor);
        CHECK(alarms().empty());
        CHECK(row("orders").ends_with(" 0"));
    }
    SECTION("and the publisher stops too") {
        wait(30s);
        send_heartbeats();
        CHECK(alarms().empty());
    }
}

TEST_CASE_METHOD(MockShop, "a publisher alone in a capture proves nothing") {
    start_capture();
    run(30, nullptr);
    CHECK(alarms().empty());
    CHECK(report(first).coverage.without_consumer == std::vector<std::string>{"shop/order.new"});
}

TEST_CASE_METHOD(MockShop, "the broker's counts show that a queue has no consumer") {
    for (int look = 0; look < 4; ++look) {
        run(5, nullptr);
        inspect(shop, "orders");
    }
    expect_alarm("undelivered", {"says that orders has no consumer", "40 messages wait"});
}

TEST_CASE_METHOD(MockShop, "a subscriber's own queue goes with it") {
    Client& subscriber = connect("dashboard");
    declare_exchange(subscriber, "news", "fanout");
    declare_queue(subscriber, "own", true);
    bind(subscriber, "own", "news", "");
    Consumer& consumer = consume(subscriber, "own", 1);
    const bool is_late = GENERATE(false, true);
    first = is_late ? packets.size() : 0;
    run(10, &consumer, "", "news");
    close(subscriber);
    run(30, nullptr, "", "news");
    CHECK(alarms().empty());
    CHECK((is_late ? row("? (gets news)", "") : row("own")) == (is_late ? "? 20 0 ?" : "20 20 0 0"));
}

TEST_CASE_METHOD(MockShop, "replies go to a queue that has gone with its client") {
    Client& caller = connect("caller");
    declare_queue(caller, "replies", true);
    consume(caller, "replies", 0);
    close(caller);
    run(3, nullptr, "replies", "");
    expect_alarm("undelivered", {"6 messages", "temporary queue replies had been deleted"});
}

TEST_CASE_METHOD(MockShop, "another client takes the queue away") {
    Consumer& consumer = consume(worker, "orders", 1);
    const bool is_late = GENERATE(false, true);
    first = is_late ? packets.size() : 0;
    run(5, &consumer);
    Client& admin = connect("cleanup");
    SECTION("by unbinding it") {
        unbind(admin, "orders", "shop", "order.new");
        run(15, &consumer);
        expect_alarm("undelivered", {"30 messages", "cleanup", "unbound the queue orders"});
    }
    SECTION("by deleting it") {
        delete_queue(admin, "orders");
        run(15, nullptr);
        std::string sentences;
        for_each_in_trees(report(first).findings, [&](const report::ReportedFinding& one, auto /*cause*/) {
            sentences += one.kind == Kind::undelivered ? one.story : "";
        });
        CHECK_THAT(sentences, containing("30 messages") && containing("cleanup") &&
                                  containing("deleted the queue orders"));
    }
    SECTION("but not this one") {
        unbind(admin, "audit", "shop", "order.new");
        run(15, &consumer);
        CHECK(alarms().empty());
    }
}

TEST_CASE_METHOD(MockShop, "the publisher's key changes") {
    Consumer& consumer = consume(worker, "orders", 1);
    const bool is_bound = GENERATE(false, true);
    if (is_bound) {
        bind(worker, "orders", "shop", "order.created");
    }
    first = GENERATE(false, true) ? packets.size() : 0;
    run(5, &consumer);
    run(15, &consumer, "order.created");
    if (!is_bound) {
        expect_alarm("undelivered",
                     {"30 messages to shop/order.created", "10 messages went to shop/order.new"});
    }
    CHECK(alarms().empty() == is_bound);
}

TEST_CASE_METHOD(MockShop, "a key is nearly that of a binding") {
    Consumer& consumer = consume(worker, "orders", 1);
    const std::string key = GENERATE("ordre.new", "invoice.sent");
    run(15, &consumer, key);
    if (key == "ordre.new") {
        expect_alarm("undelivered", {"shop/ordre.new", "nearly the same key, order.new"});
    }
    CHECK(alarms().empty() == (key != "ordre.new"));
}

TEST_CASE_METHOD(MockShop, "the consumer waits in another virtual host") {
    Client& stray = connect("stray", "staging");
    declare_queue(stray, "orders");
    consume(stray, "orders", 1);
    const bool has_own_consumer = GENERATE(false, true);
    run(15, has_own_consumer ? &consume(worker, "orders", 1) : nullptr, "orders", "");
    if (!has_own_consumer) {
        expect_alarm("undelivered", {"virtual host /,", "stray", "virtual host staging"});
    }
    CHECK(alarms().empty() == has_own_consumer);
    CHECK(row("orders", "staging").find(" 0 0 ") != std::string::npos);
}

TEST_CASE_METHOD(MockShop, "a queue of limited length drops its oldest") {
    declare_short_queue(worker, "recent", 3);
    Consumer& consumer = consume(worker, "recent", 1);
    const int at_a_time = GENERATE(1, 3);
    for (int round = 0; round < 12; ++round) {
        for (int message = 0; message < at_a_time; ++message) {
            publish(shop, "", "recent");
        }
        wait(100ms);
        settle(consumer);
    }
    if (at_a_time > 1) {
        const std::size_t delivered = queues[{"/", "recent"}].deliveries.size();
        const std::size_t dropped = 36 - delivered - queues[{"/", "recent"}].ready.size();
        expect_alarm("undelivered", {"at most 3 messages", fmt::format("{} of the oldest", dropped)});
    }
    CHECK(alarms().empty() == (at_a_time == 1));
}

TEST_CASE_METHOD(Deployment, "messages outlast their time to live behind a slow consumer") {
    Client& shop = publisher();
    Client& worker = consumer();
    const Fields lives_a_second{{"ttl", 1'000}};
    for (int number = 0; number < 60; ++number) {
        shop.publish(order(id_of(number), "", lives_a_second));
        // The consumer takes one in three, and each has then waited 900 ms.
        if (number >= 9 && number % 3 == 0) {
            worker.handle(order(id_of(number - 9), "", lives_a_second));
        }
        wait(100ms);
    }
    expect_alarm("undelivered", Party::client, {"32 messages to /q", "time to live of 1 s"});
}

TEST_CASE_METHOD(Deployment, "a broker with duplicate detection drops a retry") {
    Client& shop = publisher();
    Client& worker = consumer();
    shop.publish(order("retried"));
    worker.handle(order("retried"));
    wait(1s);
    shop.publish(order("retried"));
    const bool is_dropped = GENERATE(true, false);
    if (!is_dropped) {
        worker.handle(order("retried"));
    }
    for (int number = 0; number < 15; ++number) {
        wait(1s);
        shop.publish(order(id_of(number)));
        worker.handle(order(id_of(number)));
    }
    CHECK((alarms().find("undelivered") != std::string::npos) == is_dropped);
}

TEST_CASE_METHOD(Deployment, "a single pass tells of a queue without a consumer while the publishes go on") {
    Client& shop = publisher();
    Client& worker = consumer();
    for (int number = 0; number < 40; ++number) {
        shop.publish(order(id_of(number)));
        if (number < 10) {
            worker.handle(order(id_of(number)));
        } else if (number == 10) {
            worker.receive(order(id_of(number)));
            worker.accept(10);
            worker.finish();
        }
        wait(500ms);
    }
    CHECK(shown_in_one_pass(Kind::undelivered) == 1);
}

} // namespace
} // namespace mqlens::analysis::test
