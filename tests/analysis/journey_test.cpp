// SPDX-License-Identifier: MIT
//
// Which delivery is of which publish, and what that says of a queue.
#include "analysis/protocols/protocols.hpp"
#include "catch.hpp"
#include "deployment.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(Deployment, "a message is followed from its publish to each attempt") {
    Client& worker = consumer();
    const traffic::MessageRecord& publish = publisher().publish(order("a"));
    wait(2s);
    const traffic::MessageRecord& first = worker.handle(order("a"), "released");
    const traffic::MessageRecord& second = worker.handle(order("a"));

    CHECK(publish.journey.number == second.journey.number);
    CHECK(publish.journey.next_delivery == &first);
    CHECK(first.journey.next_delivery == &second);
    CHECK(first.journey.next_attempt == &second);
    CHECK(second.journey.publish == &publish);
    CHECK(first.journey.attempt == 1);
    CHECK(second.journey.attempt == 2);
    const report::ReportedQueue queue = report().queues.at(0);
    CHECK(std::tuple(queue.published, queue.delivered, queue.redelivered) == std::tuple(1U, 2U, 1U));
    CHECK(queue.waiting == 0U);
    CHECK(queue.waits.percentiles().value().max == 2s);
}

TEST_CASE_METHOD(Deployment, "what makes two sightings one message") {
    const auto [sent, got, is_same] = GENERATE(
        table<Buffer, Buffer, bool>({{order("a", "x"), order("a", "x"), true},
                                     {order("a", "x"), order("a", "y"), false},
                                     {order("a", "x"), order("b", "x"), false},
                                     {order("", "x"), order("", "x"), true},
                                     {order("", "x"), order("", "y"), false},
                                     {order("", "x"), order("given-by-the-broker", "x"), true},
                                     {order("a", "x"), order("a", "x", {{"delivery-count", 1}}), true}}));
    const traffic::MessageRecord& publish = publisher().publish(sent);
    CHECK((consumer().handle(got).journey.publish == &publish) == is_same);
}

TEST_CASE_METHOD(Deployment, "messages that look the same are matched in order, and time nothing") {
    Client& shop = publisher();
    const traffic::MessageRecord& first = shop.publish(order("", "tick"));
    const traffic::MessageRecord& second = shop.publish(order("", "tick"));
    Client& worker = consumer();
    CHECK(worker.handle(order("", "tick")).journey.publish == &first);
    CHECK(worker.handle(order("", "tick")).journey.publish == &second);
    CHECK(first.journey.number != second.journey.number);
    CHECK(report().queues.at(0).waits.empty());
}

TEST_CASE_METHOD(Deployment, "a queue's times are unknown if a duplicate seems to have waited the longest") {
    const bool is_duplicate_first = GENERATE(false, true);
    std::vector<std::string> ids{"a", "b", "c", "twice", "twice"};
    if (is_duplicate_first) {
        std::ranges::reverse(ids);
    }
    Client& shop = publisher();
    for (const std::string& id : ids) {
        shop.publish(order(id));
        wait(1s);
    }
    Client& worker = consumer();
    for (const std::string& id : ids) {
        worker.handle(order(id));
    }
    const std::optional<Percentiles> waits = report().queues.at(0).wait_percentiles();
    if (is_duplicate_first) {
        CHECK(!waits);
    } else {
        CHECK(waits.value().max == 5s);
    }
}

TEST_CASE_METHOD(Deployment, "a journey crosses protocols") {
    const traffic::MessageRecord& publish = publisher().publish(order("a", "x"));
    FiremqScript& worker = connect_firemq();
    worker.subscribe("q", 10);
    CHECK(worker.broker(Op::deliver, {{"sub", 1}, {"tag", 1}, {"props", {{"message_id", "a"}}}}, "x")
              .message->journey.publish == &publish);
}

TEST_CASE_METHOD(Deployment, "each message of a batch has its own journey") {
    Client& shop = publisher();
    const traffic::MessageRecord& batch =
        *shop.client
             .transfer({{"message-format", 0x80013700U}},
                       amqp::message({section("data", amqp::binary(order("a"))),
                                      section("data", amqp::binary(order("b")))}))
             .message;
    const bool is_taken = GENERATE(true, false);
    shop.broker.settle(0, composite(is_taken ? "accepted" : "rejected"));
    Client& worker = consumer();
    if (is_taken) {
        CHECK(worker.handle(order("a")).journey.publish == batch.details->members.at(0));
    }
    CHECK(report().queues.at(0).waiting == (is_taken ? 1U : 0U));
}

TEST_CASE_METHOD(Deployment,
                 "only a long run of deliveries shows where the next publish to an exchange goes") {
    Client& shop = publisher("/exchanges/e");
    const int run = GENERATE(1, 10);
    Client& billing = consumer("/billing", "worker", static_cast<std::uint32_t>(run));
    consumer("/unrelated");
    for (int number = 0; number < run + 2; ++number) {
        shop.publish(order(id_of(number)));
    }
    for (int number = 0; number < run; ++number) {
        billing.handle(order(id_of(number)));
    }
    wait(4s);
    const report::Report found = report();
    const auto if_known = [&](auto figure) { return run == 10 ? std::optional(figure) : std::nullopt; };
    CHECK(found.queues.at(0).published == if_known(std::uint64_t{12}));
    CHECK(found.queues.at(0).waiting == if_known(std::uint64_t{2}));
    CHECK(found.queues.at(0).oldest_waiting == if_known(Time(4s)));
    CHECK_FALSE(found.queues.at(1).waiting);
}

TEST_CASE_METHOD(Deployment, "refused publishes do not wait") {
    Client& shop = publisher();
    Client& worker = consumer();
    for (int number = 0; number < 4; ++number) {
        shop.client.transfer({}, order(id_of(number)));
    }
    shop.broker.settle(0, composite("rejected"), {{"last", 1}});
    shop.broker.settle(2, composite("accepted"), {{"last", 3}});
    worker.handle(order(id_of(2)));
    worker.handle(order(id_of(3)));
    shop.publish(order("late"));
    CHECK(report().queues.at(0).waiting == 1U);
}

TEST_CASE_METHOD(Deployment, "what a busy queue makes us forget does not age a quiet one's messages") {
    stream::Options options = protocols::default_options();
    options.remembered_messages = 10;
    capture = std::make_shared<Capture>(options);
    Client& shop = publisher();
    shop.publish(order("a"));
    consumer().handle(order("a"));
    Client& busy = publisher("/busy");
    for (int number = 0; number < 20; ++number) {
        busy.publish(order(id_of(number)));
    }
    wait(50s);
    shop.publish(order("b"));
    wait(1s);
    CHECK(report().queues.at(0).oldest_waiting == 1s);
}

TEST_CASE_METHOD(Deployment, "what an unseen consumer may have had is not said to wait") {
    Client& shop = publisher();
    Client& worker = consumer();
    shop.publish(order("a"));
    shop.publish(order("b"));
    worker.handle(order("b"));
    CHECK_FALSE(report().queues.at(0).waiting);
}

TEST_CASE_METHOD(Deployment, "past the limit the oldest messages are forgotten, and nobody is blamed") {
    stream::Options options = protocols::default_options();
    options.remembered_messages = 10;
    capture = std::make_shared<Capture>(options);
    Client& shop = publisher();
    for (int number = 0; number < 30; ++number) {
        shop.publish(order(id_of(number)));
    }
    Client& worker = consumer();
    wait(60s);
    CHECK(worker.handle(order(id_of(0))).journey.publish == nullptr);
    CHECK(worker.handle(order(id_of(29))).journey.publish != nullptr);
    CHECK(report().forgotten == 22);
    CHECK(alarms().empty());
}

TEST_CASE_METHOD(Deployment, "within the limit a publish is found, however many have been forgotten") {
    stream::Options options = protocols::default_options();
    options.remembered_messages = 100;
    capture = std::make_shared<Capture>(options);
    Client& shop = publisher();
    Client& worker = consumer();
    constexpr int waiting = 45;
    int found = 0;
    for (int number = 0; number < 900 + waiting; ++number) {
        shop.publish(order(id_of(number)));
        if (number >= waiting) {
            found += worker.handle(order(id_of(number - waiting))).journey.publish != nullptr ? 1 : 0;
        }
    }
    CHECK(found == 900);
}

TEST_CASE_METHOD(Deployment, "a router that relays a consumer's release has a route") {
    Client& worker = consumer();
    Client& shop = publisher();
    shop.client.transfer({}, order("a"));
    const bool was_delivered = GENERATE(true, false);
    if (was_delivered) {
        worker.handle(order("a"), "released");
    }
    shop.broker.settle(0, composite("released"));
    CHECK(alarms() == (was_delivered ? "" : "unroutable"));
}

TEST_CASE_METHOD(Deployment, "an unsettled message that is delivered again says so") {
    Client& first = consumer("/q", "first");
    first.receive(order("a"));
    wait(11s);
    first.finish();
    CHECK(consumer("/q", "second").handle(order("a")).journey.attempt == 2);
    expect_alarm("unsettled", Party::client, {"It was delivered again, to second"});
}

TEST_CASE_METHOD(Deployment, "a stolen link names its thief") {
    const Client& victim = consumer("/p0", "old");
    wait(60s);
    const bool is_same_address = GENERATE(true, false);
    consumer(is_same_address ? "/p0" : "/p1", "new");
    victim.broker.detach({{"error", error("amqp:link:stolen")}});
    victim.client.detach();
    REQUIRE(alarms() == "link_stolen");
    CHECK((report().findings.front().text().find("new (192.0.2.1:50001) took it") != std::string::npos) ==
          is_same_address);
}

} // namespace
} // namespace mqlens::analysis::test
