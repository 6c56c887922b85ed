// SPDX-License-Identifier: MIT
//
// Messages that come back by way of a dead-letter exchange or a forwarder, and queues that only delay them.
#include "catch.hpp"
#include "deployment.hpp"

namespace mqlens::analysis::test {
namespace {

// As RabbitMQ marks one in AMQP 1.0.
Buffer dead_letter(std::string_view id, std::string_view reason, std::string_view queue) {
    return amqp::message(
        {section("message-annotations", {{"x-first-death-reason", reason}, {"x-first-death-queue", queue}}),
         composite("properties", {{"message-id", id}}), section("data", id)});
}

TEST_CASE_METHOD(Deployment, "a dead-letter exchange brings a rejected message back") {
    Client& worker = consumer("/queues/jobs");
    publisher("/queues/jobs").publish(order("bad", "bad"));
    worker.handle(order("bad", "bad"), "rejected");
    const bool gets_through = GENERATE(false, true);
    for (int retry = 0; retry < 6; ++retry) {
        wait(1s);
        worker.handle(dead_letter("bad", "rejected", "jobs"),
                      gets_through && retry == 5 ? "accepted" : "rejected");
    }
    if (!gets_through) {
        expect_alarm("redelivery_loop(rejected)", Party::client,
                     {"7 times", "dead-letter exchange brings it back"});
    }
    CHECK((alarms().find("redelivery_loop") == std::string::npos) == gets_through);
}

TEST_CASE_METHOD(Deployment, "a loop that a delivery limit has ended is not advised to get one") {
    Client& worker = consumer("/queues/jobs");
    Client& janitor = consumer("/queues/dead", "janitor");
    publisher("/queues/jobs").publish(order("bad", "bad"));
    for (int attempt = 0; attempt < 6; ++attempt) {
        worker.handle(order("bad", "bad"), "modified");
    }
    const bool has_limit = GENERATE(false, true);
    if (has_limit) {
        janitor.handle(dead_letter("bad", "delivery_limit", "jobs"));
    }
    const std::string text = report().findings.at(0).text();
    CAPTURE(text);
    CHECK(
        (text.find("is over: the broker dead-lettered the message, and it was delivered from /queues/dead") !=
         std::string::npos) == has_limit);
    CHECK((text.find("Give the queue a delivery limit") == std::string::npos) == has_limit);
}

TEST_CASE_METHOD(Deployment, "a forwarder passes a message round") {
    Client& source = consumer("/q", "shovel");
    Client& target = publisher("/q", "shovel");
    const bool forwards = GENERATE(true, false);
    for (std::uint32_t round = 0; round < 14; ++round) {
        source.receive(order("echo"));
        if (!forwards) {
            source.accept(round); // A test that uses one id over and over.
        }
        target.publish(order("echo"));
        if (forwards) {
            source.accept(round);
        }
        wait(100ms);
    }
    if (forwards) {
        expect_alarm("redelivery_loop", Party::client, {"publishing message \"echo\" again", "shovel"});
    }
    CHECK(alarms().empty() == !forwards);
}

TEST_CASE_METHOD(Deployment, "a queue that only delays messages") {
    Client& shop = publisher("/queues/delay");
    Client& worker = consumer("/queues/due");
    const int first_delay = GENERATE(1'000, 8'000);
    shop.publish(order("first", "first", {{"ttl", first_delay}}));
    shop.publish(order("second", "second", {{"ttl", 1'000}}));
    wait(1ms * first_delay);
    worker.handle(dead_letter("first", "expired", "delay"));
    worker.handle(dead_letter("second", "expired", "delay"));
    if (first_delay > 1'000) {
        expect_alarm("expired", Party::client, {"delay queue", "\"second\"", "to wait 1 s, and waited 8 s"});
    }
    CHECK(alarms().empty() == (first_delay == 1'000));
}

} // namespace
} // namespace mqlens::analysis::test
