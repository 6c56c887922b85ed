// SPDX-License-Identifier: MIT
#include "amqp_script.hpp"
#include "catch.hpp"

namespace mqlens::analysis::test {
namespace {

constexpr std::uint32_t near_wrap = 4294967294U;

TEST_CASE_METHOD(AmqpScript, "bad_channel") {
    connect({}, {{"channel-max", 3}});
    client.channel = 3;
    broker.channel = 9;
    const traffic::FrameRecord& begin = client.begin();
    broker.begin({{"remote-channel", 3}});
    SECTION("not begun") {
        client.channel = 2;
        expect_only(Kind::bad_channel, client.flow({}), {"Client", "flow", "channel 2"});
    }
    SECTION("in use") {
        expect_only(Kind::bad_channel, client.begin(), {"Client", "channel 3", frame_of(begin)});
    }
    SECTION("ended") {
        const traffic::FrameRecord& end = client.end();
        expect_only(Kind::bad_channel, client.flow({}), {"Client", "channel 3", frame_of(end)});
    }
    SECTION("over the maximum") {
        client.channel = 4;
        expect_only(Kind::bad_channel, client.begin(),
                    {"Client", "channel 4", "channel-max of 3", "frame 4"});
    }
    SECTION("an answer to no begin") {
        broker.channel = 1;
        expect_only(Kind::bad_channel, broker.begin({{"remote-channel", 2}}), {"Broker", "channel 2"});
    }
    SECTION("not for reuse, even before the other side has ended") {
        const traffic::FrameRecord& end = client.end();
        const traffic::FrameRecord& again = client.begin();
        broker.flow({});
        CHECK(broker.end().partner == &end);
        CHECK(broker.begin({{"remote-channel", 3}}).partner == &again);
        CHECK(findings().empty());
    }
}

TEST_CASE_METHOD(AmqpScript, "bad_handle") {
    start({}, {{"handle-max", 1}});
    const traffic::FrameRecord& attach = client.attach("receiver", "/q", {{"handle", 1}});
    broker.attach("sender", "/q", {{"handle", 7}});
    client.grant(0, 5, {{"handle", 1}});
    SECTION("not attached") {
        expect_only(Kind::bad_handle, client.grant(0, 1, {{"handle", 7}}), {"Client", "flow", "handle 7"});
    }
    SECTION("in use") {
        expect_only(Kind::bad_handle, client.attach("sender", "/r", {{"handle", 1}}),
                    {"Client", "handle 1", "/q", frame_of(attach)});
    }
    SECTION("detached") {
        const traffic::FrameRecord& detach = client.detach({{"handle", 1}});
        expect_only(Kind::bad_handle, client.grant(0, 1, {{"handle", 1}}),
                    {"Client", "handle 1", frame_of(detach)});
    }
    SECTION("over the maximum") {
        expect_only(Kind::bad_handle, client.attach("sender", "/r", {{"handle", 2}}),
                    {"Client", "handle 2", "handle-max of 1", "frame 6"});
    }
    SECTION("not for reuse, nor for a transfer that crosses a detach") {
        client.detach({{"handle", 1}});
        const traffic::FrameRecord& again = client.attach("receiver", "/r", {{"handle", 1}});
        CHECK(broker.presettled(text(), {{"handle", 7}}).link == attach.link);
        broker.detach({{"handle", 7}});
        CHECK(broker.attach("sender", "/r", {{"handle", 7}}).link == again.link);
        CHECK(again.link->index != attach.link->index);
        CHECK(findings().empty());
    }
}

TEST_CASE_METHOD(AmqpScript, "a link is its name plus its direction") {
    start();
    const traffic::FrameRecord& in = client.attach("receiver", "/in", {{"name", "n"}});
    const traffic::FrameRecord& out = client.attach("sender", "/out", {{"name", "n"}, {"handle", 1}});
    CHECK(broker.attach("receiver", "/out", {{"name", "n"}}).partner == &out);
    CHECK(broker.attach("sender", "/in", {{"name", "n"}, {"handle", 1}}).partner == &in);
    CHECK(alarms().empty());
}

TEST_CASE_METHOD(AmqpScript, "an AMQP message's address") {
    start();
    SECTION("is the broker's terminus as the sender gives it") {
        client.attach("receiver", "asked", {{"name", "n"}});
        CHECK(*broker.attach("sender", "given", {{"name", "n"}}).link->address == "given");
    }
    SECTION("or else as the receiver does") {
        client.attach("sender", "n", {{"target", composite("target", {{"dynamic", true}})}});
        CHECK(*broker.attach("receiver", "temp", {{"name", "n"}}).link->address == "temp");
    }
    SECTION("or else its own") {
        publish_to("relay", 1, {{"target", composite("target")}});
        CHECK(*client.presettled(amqp::message({composite("properties", {{"to", "/q"}})})).message->address ==
              "/q");
    }
}

TEST_CASE_METHOD(AmqpScript, "link_refused") {
    start();
    const traffic::FrameRecord& attach = client.attach("sender", "/gone");
    broker.attach("receiver", "/gone", {{"target", nullptr}});
    SECTION("a null terminus and then a detach, with the reason on the request") {
        const traffic::FrameRecord& detach = broker.detach({{"error", error("amqp:not-found", "no queue")}});
        client.detach();
        expect(Kind::link_refused, attach,
               {"Broker", "/gone", "amqp:not-found", "no queue", frame_of(detach)});
        CHECK(echoes(detach) == "link_refused");
    }
    SECTION("not for a null terminus alone") {
        broker.grant(0, 5);
        client.presettled();
        broker.detach();
        client.detach();
        CHECK(findings().empty());
    }
}

TEST_CASE_METHOD(AmqpScript, "AMQP credit, with a count that wraps") {
    start();
    consume("/q", 0, {{"initial-delivery-count", near_wrap}});
    CHECK(client.grant(near_wrap, 3).credit_left() == 3U);
    CHECK(broker.presettled().credit_left() == 2U);
    CHECK(broker.presettled().credit_left() == 1U);
    SECTION("is exceeded") {
        CHECK(broker.presettled().credit_left() == 0U);
        expect_only(Kind::credit_exceeded, broker.presettled(), {"Broker", "/q", "delivery-count 1"});
    }
    SECTION("counts the messages in flight") {
        CHECK(client.grant(near_wrap + 1, 10).credit_left() == 9U);
    }
    SECTION("may be lowered while a message is in flight") {
        client.grant(0, 0);
        CHECK(broker.presettled().credit_left() == 0U);
        CHECK(findings().empty());
    }
    SECTION("is one for a delivery, however many frames it takes") {
        broker.presettled({}, {{"more", true}});
        CHECK(broker.continuation({}, text()).credit_left() == 0U);
        CHECK(findings().empty());
    }
    SECTION("cannot count deliveries never sent") {
        expect_only(Kind::bad_sequence, client.grant(1, 5),
                    {"Client", "/q", "delivery-count is 1", "reached 0"});
    }
}

TEST_CASE_METHOD(AmqpScript, "a transfer before any credit exceeds it") {
    start();
    publish_to("/q", 0);
    expect_only(Kind::credit_exceeded, client.presettled(), {"Client", "/q"});
}

TEST_CASE_METHOD(AmqpScript, "AMQP credit_stall") {
    start();
    SECTION("used up") {
        consume("/q", 1);
        const traffic::FrameRecord& last = broker.presettled();
        wait(35s);
        CHECK(echoes(client.grant(1, 1)) == "credit_stall");
        wait(60s);
        expect_only(Kind::credit_stall, last, {"Consumer", "/q", "35 s", frame_of(last)});
        CHECK(first_link().stalled == 35s);
    }
    SECTION("never granted") {
        const traffic::FrameRecord& attach = publish_to("/q", 0);
        wait(10s);
        expect_only(Kind::credit_stall, attach, {"Broker", "/q", "10 s"});
    }
    SECTION("not when topped up in time") {
        consume("/q", 1);
        broker.presettled();
        wait(9999ms);
        client.grant(1, 1);
        wait(60s);
        CHECK(findings().empty());
    }
    SECTION("not after a detach, nor on a management link") {
        consume("/q", 0);
        client.detach();
        broker.detach();
        consume("$cbs", 0, {{"handle", 1}});
        consume("q/$management", 0, {{"handle", 2}});
        wait(60s);
        CHECK(findings().empty());
    }
}

TEST_CASE_METHOD(AmqpScript, "a drain") {
    start();
    consume("/q", 0);
    const traffic::FrameRecord& drain = client.grant(0, 2, {{"drain", true}});
    broker.presettled();
    SECTION("advances the count with no transfer, and is no stall") {
        CHECK(broker.grant(2, 0, {{"drain", true}}).credit_left() == 0U);
        wait(60s);
        CHECK(client.grant(2, 4).credit_left() == 4U);
        CHECK(findings().empty());
    }
    SECTION("is answered by using up the credit") {
        broker.presettled();
        wait(60s);
        CHECK(findings().empty());
    }
    SECTION("needs an answer") {
        wait(15s);
        expect_only(Kind::unanswered, drain, {"Broker", "drain", "/q", "15 s"});
    }
}

TEST_CASE_METHOD(AmqpScript, "a session window, with ids that wrap") {
    client.next_transfer = near_wrap;
    start({}, {{"incoming-window", 3}});
    publish_to("/q", 0);
    broker.grant(0, 100, {{"incoming-window", 3}});
    CHECK(client.presettled().window_left() == 2U);
    CHECK(client.presettled({}, {{"more", true}}).window_left() == 1U);
    const traffic::FrameRecord& last = client.continuation({}, text());
    CHECK(last.window_left() == 0U);
    SECTION("is exceeded") {
        expect_only(Kind::window_exceeded, client.presettled(), {"Client", "transfer 1", "/q"});
    }
    SECTION("stalls") {
        wait(20s);
        expect_only(Kind::window_stall, last, {"Broker", "20 s", "link credit will not help"});
    }
    SECTION("opens in time, and may shrink while a transfer is in flight") {
        wait(9s);
        CHECK(broker.flow({{"next-incoming-id", 0}, {"incoming-window", 5}}).window_left() == 4U);
        wait(60s);
        broker.flow({{"next-incoming-id", 1}, {"incoming-window", 0}});
        client.presettled();
        CHECK(findings() == "pending");
    }
    SECTION("holds nobody back once the link is gone") {
        client.detach();
        broker.detach();
        wait(60s);
        CHECK(findings().empty());
    }
    SECTION("cannot count transfers never sent") {
        expect_only(Kind::bad_sequence, broker.flow({{"next-incoming-id", 2}}),
                    {"Broker", "next-incoming-id is 2", "reached 1"});
    }
    SECTION("is not used up twice by transfers that a flow overtook") {
        broker.flow({{"next-incoming-id", 1}, {"incoming-window", 2}});
        client.flow({{"next-outgoing-id", 2}});
        CHECK(client.presettled().window_left() == 1U);
    }
}

} // namespace
} // namespace mqlens::analysis::test
