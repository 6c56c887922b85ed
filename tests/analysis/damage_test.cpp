// SPDX-License-Identifier: MIT
#include "amqp_script.hpp"
#include "catch.hpp"
#include "firemq_script.hpp"

#include <functional>
#include <random>

namespace mqlens::analysis::test {
namespace {

/// Rounds of lawful consuming and publishing, on numbers that differ between the sides and are reused.
/// `next` is called before each packet.
void converse(AmqpScript& s, const std::function<void()>& next) {
    s.connect({{"idle-time-out", 60'000}});
    s.broker.channel = 5;
    for (unsigned round = 0; round < 4; ++round) {
        AmqpPeer& sender = round % 2 == 0 ? s.broker : s.client;
        AmqpPeer& receiver = round % 2 == 0 ? s.client : s.broker;
        next();
        s.client.begin();
        next();
        s.broker.begin({{"remote-channel", 0}});
        for (unsigned link = 0; link < 2; ++link) {
            for (const AmqpPeer* peer : {&s.client, &s.broker}) {
                next();
                peer->attach(peer == &sender ? "sender" : "receiver", "/q");
            }
            for (std::uint32_t count = 0; count < 2; ++count) {
                next();
                receiver.grant(count, 1,
                               {{"next-incoming-id", sender.next_transfer}, {"incoming-window", 100}});
                s.wait(11s);
                next();
                sender.transfer({{"more", true}}, text());
                next();
                sender.continuation({}, text());
                next();
                receiver.settle(sender.next_delivery - 1);
            }
            next();
            s.client.detach();
            next();
            s.broker.detach();
        }
        next();
        s.client.end();
        next();
        s.broker.end();
    }
}

void converse(FiremqScript& s, const std::function<void()>& next) {
    s.start(30);
    for (unsigned number = 1; number < 9; ++number) {
        next();
        s.client(Op::subscribe, {{"rid", 1}, {"sub", 1}, {"queue", "q"}});
        next();
        s.broker(Op::ok, {{"rid", 1}});
        next();
        s.client(Op::credit, {{"sub", 1}, {"credit", 1}});
        s.wait(11s);
        next();
        s.deliver(number);
        next();
        s.publish(number);
        next();
        s.client(Op::ack, {{"tag", number}});
        next();
        s.broker(Op::confirm, {{"upto", number}});
        next();
        s.client(Op::unsubscribe, {{"sub", 1}});
        next();
        s.broker(Op::ok);
    }
}

template <typename Script>
void check_damage_raises_no_alarm() {
    for (unsigned seed = 0; seed < 60; ++seed) {
        std::mt19937 random(seed);
        Script s({.only = seed % 10 < 2 ? std::optional(both_sides[seed % 10]) : std::nullopt});
        s.miss(seed % 3 == 2 ? static_cast<unsigned>(random() % 20) : 0);
        converse(s, [&] {
            const auto dice = random() % (4 + seed);
            if (dice == 0) {
                s.miss(1 + static_cast<unsigned>(random() % 6));
            } else if (dice == 1) {
                s.snap(random() % 40);
            }
        });
        s.finish();
        INFO("seed " << seed << "\n" << s.story());
        CHECK(s.alarms().empty());
    }
}

TEST_CASE("lawful traffic raises nothing above a note, whatever is lost, cut or one-way") {
    check_damage_raises_no_alarm<AmqpScript>();
    check_damage_raises_no_alarm<FiremqScript>();
}

TEST_CASE_METHOD(AmqpScript, "after a late start, dispositions pair and a flow makes credit known") {
    pause();
    start();
    consume("/q", 100);
    resume();
    client.channel = 3;
    const Facts& first = broker.transfer();
    CHECK_FALSE(first.credit_left);
    CHECK(client.settle(0).settled() == first.delivery);
    expect_only(Kind::gap, first, {"starts after", "broker"});
    CHECK(client.grant(1, 1).credit_left == 1U);
    const Facts& last = broker.presettled();
    wait(20s);
    expect_only(Kind::credit_stall, last, {"20 s"});
}

TEST_CASE_METHOD(AmqpScript, "a message survives packets that are only out of order") {
    start();
    consume("/q", 5);
    broker.presettled(text(), {{"more", true}});
    tracker().lose(Side::server);
    CHECK(broker.continuation({}, text()).role == Facts::Role::message);
}

TEST_CASE_METHOD(FiremqScript, "gaps and cut frames are notes") {
    start();
    snap(50);
    const Facts& cut = publish(1, std::string(100, 'x'));
    expect_only(Kind::truncated, cut, {"kept 50"});
    CHECK(broker(Op::confirm, {{"upto", 1}}).settled()->size == 100);
    miss();
    client(Op::ping);
    expect_only(Kind::gap, publish(2), {"9 bytes", "client"});
}

} // namespace
} // namespace mqlens::analysis::test
