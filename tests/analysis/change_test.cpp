// SPDX-License-Identifier: MIT
//
// A client compared with itself: before and after a reconnect, a refusal or a silence.
#include "catch.hpp"
#include "deployment.hpp"
#include "mock_shop.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(MockShop, "a client comes back after its connection was lost") {
    run(3, &consume(worker, "orders", 1));
    kill(worker);
    SECTION("and does not consume") {
        connect("worker");
        run(15, nullptr);
        expect_alarm("not_resumed(undelivered)", {"had consumed from orders", "has connected again", "15 s"});
    }
    SECTION("and consumes") {
        run(15, &consume(connect("worker"), "orders", 1));
        CHECK(alarms().empty());
    }
    SECTION("and another has taken over") {
        connect("worker");
        run(15, &consume(connect("standby"), "orders", 1));
        CHECK(alarms().empty());
    }
    SECTION("or it is another client") {
        connect("monitor");
        wait(15s);
        send_heartbeats();
        CHECK(alarms().empty());
    }
}

TEST_CASE_METHOD(MockShop, "a client that left in good order need not consume when it comes back") {
    run(3, &consume(worker, "orders", 1));
    close(worker);
    connect("worker");
    wait(15s);
    send_heartbeats();
    CHECK(alarms().empty());
}

TEST_CASE_METHOD(MockShop, "a consumer goes with a channel that the broker closes") {
    run(3, &consume(worker, "orders", 1));
    worker.close_channel(Side::server, 406, "PRECONDITION_FAILED");
    worker.open_channel(2);
    const bool consumes_again = GENERATE(false, true);
    if (consumes_again) {
        consume(worker, "orders", 1);
    }
    wait(15s);
    send_heartbeats();
    CHECK(alarms() == (consumes_again ? "peer_error" : "peer_error(not_resumed)"));
}

TEST_CASE_METHOD(MockShop, "a subscriber comes back with a new queue") {
    const auto subscribe = [&](std::string_view queue, bool binds) -> Client& {
        Client& subscriber = connect("dashboard");
        declare_queue(subscriber, queue, true);
        if (binds) {
            bind(subscriber, queue, "shop", "order.*");
        }
        consume(subscriber, queue, 0);
        return subscriber;
    };
    Consumer& consumer = consume(worker, "orders", 1);
    Client& before = subscribe("own-1", true);
    run(3, &consumer);
    kill(before);
    const bool binds = GENERATE(false, true);
    subscribe("own-2", binds);
    run(15, &consumer);
    if (!binds) {
        expect_alarm("not_resumed", {"has not bound that queue", "own-1 was bound to shop"});
    }
    CHECK(alarms().empty() == binds);
}

TEST_CASE_METHOD(MockShop,
                 "a consumer from before the capture is lost, and its host only declares the queue") {
    Consumer& consumer = consume(worker, "orders", 10);
    start_capture();
    run(3, &consumer);
    worker.hang_up(Side::server, Ending::How::reset);
    worker.is_open = false;
    queues.at({"/", "orders"}).consumers.clear();
    Client& again = connect("worker");
    declare_queue(again, "orders");
    bind(again, "orders", "shop", "order.new");
    const bool consumes = GENERATE(true, false);
    run(15, consumes ? &consume(again, "orders", 10) : nullptr);
    CHECK(alarms().starts_with("not_resumed") == !consumes);
}

TEST_CASE_METHOD(MockShop, "a client has nothing to resume") {
    Client& first = connect("service");
    SECTION("if it sets up its temporary queues again in another order") {
        declare_queue(first, "events-1", true);
        bind(first, "events-1", "shop", "order.paid");
        consume(first, "events-1", 10);
        run(1, nullptr, "other");
        close(first);
        Client& again = connect("service");
        declare_queue(again, "replies", true);
        consume(again, "replies", 10);
        declare_queue(again, "events-2", true);
        bind(again, "events-2", "shop", "order.paid");
        consume(again, "events-2", 10);
    }
    SECTION("if it is one of several replicas, and another still consumes") {
        consume(first, "orders", 10);
        consume(connect("service"), "orders", 10);
        run(1, nullptr, "other");
        kill(first);
        connect("service");
    }
    SECTION("if it has deleted the queue itself") {
        consume(first, "orders", 10);
        run(1, nullptr, "other");
        delete_queue(first, "orders");
    }
    run(15, nullptr, "other");
    CHECK_THAT(alarms(), !containing("not_resumed"));
}

TEST_CASE_METHOD(Deployment, "a consumer attaches again, and grants no credit") {
    Client& worker = consumer();
    worker.handle(order("a"));
    worker.hang_up(Side::server, Ending::How::reset);
    Client& again = connect("worker");
    again.client.attach("receiver", "/q");
    again.broker.attach("sender", "/q");
    wait(15s);
    again.client.heartbeat();
    CHECK_THAT(alarms(), Catch::Matchers::StartsWith("not_resumed"));
    CHECK_THAT(report().findings.at(0).story, containing("granted no credit"));
}

TEST_CASE_METHOD(MockShop, "a caller comes back, and still names its old reply queue") {
    Client& caller = connect("caller");
    declare_queue(caller, "replies", true);
    consume(caller, "replies", 10);
    close(caller);
    Client& again = connect("caller");
    const bool declares_again = GENERATE(true, false);
    if (declares_again) {
        declare_queue(again, "replies", true);
        consume(again, "replies", 10);
    }
    again.begin_publish();
    again.frame(Side::client, 2, 1, "003c 0000 0000000000000000 0600 01 'c' 07 'replies'");
    if (declares_again) {
        CHECK(alarms().empty());
    } else {
        expect_alarm("not_resumed", {"reply address replies", "no reply can arrive"});
    }
}

TEST_CASE_METHOD(Deployment, "a durable subscriber comes back under another name") {
    const auto subscribe = [&](std::string_view name) -> Client& {
        Client& peer = connect("billing");
        const Fields terms{{"name", name},
                           {"source", composite("source", {{"address", "events"},
                                                           {"durable", 2U},
                                                           {"capabilities", amqp::symbol("topic")}})}};
        peer.client.attach("receiver", "events", terms);
        peer.broker.attach("sender", "events", terms);
        peer.client.grant(0, 10);
        return peer;
    };
    Client& before = subscribe("sub-1");
    before.handle(order("a"));
    before.hang_up();
    const std::string name = GENERATE("sub-1", "sub-2");
    subscribe(name);
    CHECK(alarms() == (name == "sub-1" ? "" : "not_resumed"));
}

TEST_CASE_METHOD(Deployment, "a consumer resumes a stream") {
    const auto read = [&](int from, int to) {
        Client& reader = consumer("/stream", "reader");
        for (int offset = from; offset < to; ++offset) {
            reader.handle(amqp::message({section("message-annotations", {{"x-stream-offset", offset}}),
                                         section("data", id_of(offset))}));
        }
        reader.hang_up();
    };
    read(100, 140);
    const int resumes_at = GENERATE(100, 125, 140);
    read(resumes_at, 150);
    if (resumes_at == 100) {
        expect_alarm("replayed", Party::client, {"40 messages again", "position 100", "reached 139"});
    }
    CHECK(alarms().empty() == (resumes_at != 100));
}

TEST_CASE_METHOD(Deployment, "a steady publisher falls silent") {
    Client& shop = publisher();
    for (int number = 0; number < 20; ++number) {
        shop.publish(order(id_of(number)));
        wait(500ms);
    }
    const bool is_refused = GENERATE(true, false);
    if (is_refused) {
        shop.client.transfer({}, order("large"));
        shop.broker.settle(20, composite("rejected"));
    }
    wait(30s);
    shop.client.heartbeat();
    CHECK(alarms() == (is_refused ? "rejected(stopped)" : ""));
}

TEST_CASE_METHOD(MockShop, "deliveries end while the publishes go on") {
    Consumer& consumer = consume(worker, "orders", 1);
    start_capture();
    run(10, &consumer);
    // By way of the management API, which is not in the capture.
    queues[{"/", "orders"}].bindings.clear();
    const bool publisher_goes_on = GENERATE(true, false);
    if (publisher_goes_on) {
        run(15, &consumer);
        expect_first(without_notes(report(first)), "stopped", Party::server,
                     {"20 messages", "30 more were published", "holds none"});
    } else {
        wait(15s);
        send_heartbeats();
        CHECK(alarms().empty());
    }
}

} // namespace
} // namespace mqlens::analysis::test
