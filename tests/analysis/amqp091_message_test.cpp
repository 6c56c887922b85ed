// SPDX-License-Identifier: MIT
#include "amqp091_script.hpp"
#include "catch.hpp"

namespace mqlens::analysis::test {
namespace {

/// The outcome of the message that the frame completes, if `by` has settled it.
std::string_view outcome_by(const traffic::FrameRecord& frame, const traffic::FrameRecord& by) {
    REQUIRE(frame.completed() != nullptr);
    return frame.completed()->settled_by == &by ? outcome_name(frame.completed()->outcome)
                                                : "not by this frame";
}

bool is_settled(const traffic::FrameRecord& frame) {
    REQUIRE(frame.completed() != nullptr);
    return frame.completed()->settled_by != nullptr;
}

TEST_CASE_METHOD(Amqp091Script, "0-9-1 confirms count the publishes since confirm.select") {
    start();
    const Frame& before = publish("before");
    select_confirms();
    const Frame& first = publish("first");
    const Frame& second = publish("second");
    const Frame& third = publish("third");
    SECTION("a single confirm") {
        CHECK(outcome_by(second, ack(Side::server, 2)) == "confirmed");
        CHECK_FALSE(is_settled(first));
        CHECK(first_link().unsettled == 2);
    }
    SECTION("a multiple confirm") {
        const Frame& confirm = ack(Side::server, 2, true);
        CHECK(outcome_by(first, confirm) == "confirmed");
        CHECK(outcome_by(second, confirm) == "confirmed");
        CHECK_FALSE(is_settled(before));
        CHECK_FALSE(is_settled(third));
    }
    SECTION("tag 0 with multiple confirms all") {
        CHECK(outcome_by(third, ack(Side::server, 0, true)) == "confirmed");
        wait(60s);
        CHECK(findings().empty());
    }
    SECTION("each channel has its own numbers") {
        open_channel(2);
        select_confirms();
        const Frame& own = publish("fourth");
        CHECK(outcome_by(own, ack(Side::server, 1)) == "confirmed");
        CHECK_FALSE(is_settled(first));
    }
    SECTION("a nack") {
        const Frame& refusal = nack(Side::server, 2);
        ack(Side::server, 3, true);
        CHECK(outcome_by(second, refusal) == "nacked");
        expect_only(Kind::rejected, refusal, {"Broker", frame_of(second)});
    }
    SECTION("no confirm") {
        wait(10s);
        expect_first("unconfirmed", Party::server, {"3 messages", "10 s"});
    }
}

TEST_CASE_METHOD(Amqp091Script, "0-9-1 publishes without confirms await nothing") {
    start();
    publish();
    wait(60s);
    CHECK(first_link().messages == 1);
    CHECK(first_link().unsettled == 0);
    CHECK(findings().empty());
}

TEST_CASE_METHOD(Amqp091Script, "a 0-9-1 return is matched by its content") {
    start();
    const bool has_confirms = GENERATE(false, true);
    if (has_confirms) {
        select_confirms();
    }
    const Frame& routed = publish("routed", true);
    const Frame& lost = publish("lost", true);
    const Frame& returned = hand_back("lost");
    if (has_confirms) {
        CHECK_FALSE(is_settled(lost));
        const Frame& confirm = ack(Side::server, 2, true);
        CHECK(outcome_by(routed, confirm) == "confirmed");
        CHECK(outcome_by(lost, confirm) == "returned");
    } else {
        CHECK(outcome_by(lost, returned) == "returned");
        CHECK(routed.completed()->outcome == Outcome::none);
    }
    expect_only(Kind::unroutable, returned, {frame_of(lost), "312"});
    expect_first("unroutable", Party::client);
}

TEST_CASE_METHOD(Amqp091Script, "0-9-1 acknowledgements") {
    start();
    consume();
    const Frame& first = deliver(1);
    const Frame& second = deliver(2);
    SECTION("out of order") {
        CHECK(outcome_by(second, ack(Side::client, 2)) == "acked");
        CHECK(outcome_by(first, ack(Side::client, 1)) == "acked");
        CHECK(findings().empty());
    }
    SECTION("multiple") {
        CHECK(outcome_by(first, ack(Side::client, 2, true)) == "acked");
        CHECK(first_link().unsettled == 0);
    }
    SECTION("twice") {
        ack(Side::client, 2, true);
        expect_only(Kind::unknown_delivery, ack(Side::client, 1),
                    {"Client", "tag 1", "does not wait for an ack"});
    }
    SECTION("of a tag that was never delivered") {
        expect_only(Kind::unknown_delivery, ack(Side::client, 3, true),
                    {"Client", "tag 3", "never delivered"});
        CHECK_FALSE(is_settled(first));
    }
    SECTION("a nack without requeue") {
        const Frame& refusal = nack(Side::client, 1);
        CHECK(outcome_by(first, refusal) == "rejected");
        expect_only(Kind::dead_lettered, refusal, {"Client", frame_of(first)});
    }
    SECTION("a nack with requeue") {
        CHECK(outcome_by(first, nack(Side::client, 1, true)) == "requeued");
        CHECK(alarms().empty());
    }
    SECTION("basic.recover requeues all") {
        const Frame& recover = client("003c 006e 01");
        broker("003c 006f");
        CHECK(outcome_by(first, recover) == "requeued");
        CHECK(outcome_by(second, recover) == "requeued");
    }
}

TEST_CASE_METHOD(Amqp091Script, "a 0-9-1 prefetch window") {
    start();
    prefetch(2);
    SECTION("that stays full is a stall") {
        consume();
        CHECK(deliver(1).credit_left() == 1U);
        const Frame& last = deliver(2);
        CHECK(last.credit_left() == 0U);
        wait(12s);
        CHECK(ack(Side::client, 2, true).credit_left() == 2U);
        expect(Kind::credit_stall, last, {"prefetch", "12 s"});
        CHECK(report().findings.at(0).party == Party::client);
        CHECK(first_link().stalled == 12s);
    }
    SECTION("that opens in time is none") {
        consume();
        deliver(1);
        deliver(2);
        wait(9s);
        ack(Side::client, 2, true);
        wait(60s);
        CHECK(findings().empty());
    }
    SECTION("does not limit a consumer with no-ack") {
        consume("c", true);
        deliver(1);
        deliver(2);
        deliver(3);
        wait(60s);
        CHECK(first_link().kind == LinkKind::presettled);
        expect_first("ignored_setting", Party::client, {"prefetch of 2", "no-ack"});
    }
    SECTION("is each consumer's own with RabbitMQ") {
        consume("c");
        consume("d");
        deliver(1, "c");
        CHECK(deliver(2, "d").credit_left() == 1U);
    }
    SECTION("is shared if it is global") {
        prefetch(2, true);
        consume("c");
        consume("d");
        deliver(1, "c");
        CHECK(deliver(2, "d").credit_left() == 0U);
    }
}

TEST_CASE_METHOD(Amqp091Script, "0-9-1 consumers") {
    start();
    consume("amq.ctag-1");
    SECTION("are known by the tag that the broker chose") {
        consume("amq.ctag-2");
        const Link* link = deliver(1, "amq.ctag-1").link;
        CHECK(link->name == "amq.ctag-1");
        CHECK(*link->address == "jobs");
        CHECK(deliver(2, "amq.ctag-2").link != link);
    }
    SECTION("may acknowledge after their own cancel") {
        const Frame& delivery = deliver(1, "amq.ctag-1");
        const Frame& cancel = client("003c 001e 0a 'amq.ctag-1' 00");
        CHECK(broker("003c 001f 0a 'amq.ctag-1'").partner == &cancel);
        CHECK(outcome_by(delivery, ack(Side::client, 1)) == "acked");
        CHECK(findings().empty());
    }
    SECTION("that the broker cancels get nothing more") {
        const Frame& cancel = broker("003c 001e 0a 'amq.ctag-1' 01");
        wait(60s);
        expect_only(Kind::peer_error, cancel, {"Broker", "cancelled", "jobs"});
    }
    SECTION("are cancelled as a matter of course when the client deletes their queue") {
        const Frame& deletion = client("0032 0028 0000 04 'jobs' 00");
        const Frame& cancel = broker("003c 001e 0a 'amq.ctag-1' 01");
        broker("0032 0029 00000000");
        expect(Kind::peer_closed, cancel, {frame_of(deletion)});
        CHECK(findings() == "peer_closed");
    }
}

TEST_CASE_METHOD(Amqp091Script, "0-9-1 gets") {
    start();
    const auto get = [&](bool no_ack) -> const Frame& {
        return client(no_ack ? "003c 0046 0000 04 'jobs' 01" : "003c 0046 0000 04 'jobs' 00");
    };
    const auto get_ok = [&]() -> const Frame& {
        broker("003c 0047 0000000000000001 00 01 'e' 03 'key' 00000000");
        return content(Side::server, "hello");
    };
    SECTION("a message has the queue of its request") {
        get(false);
        const Frame& message = get_ok();
        CHECK(*message.completed()->address == "jobs");
        CHECK(first_link().unsettled == 1);
        CHECK(outcome_by(message, ack(Side::client, 1)) == "acked");
    }
    SECTION("one with no-ack cannot be acknowledged") {
        get(true);
        get_ok();
        CHECK(first_link().unsettled == 0);
        expect_only(Kind::unknown_delivery, ack(Side::client, 1), {"Client", "tag 1"});
    }
    SECTION("get-empty is an answer") {
        const Frame& request = get(false);
        CHECK(broker("003c 0048 00").partner == &request);
        wait(60s);
        CHECK(findings().empty());
    }
}

TEST_CASE_METHOD(Amqp091Script, "0-9-1 transactions") {
    start();
    consume();
    client("005a 000a");
    broker("005a 000b");
    const auto commit = [&] {
        client("005a 0014");
        broker("005a 0015");
    };
    const auto roll_back = [&]() -> const Frame& {
        const Frame& request = client("005a 001e");
        broker("005a 001f");
        return request;
    };
    SECTION("an acknowledgement counts once it is committed") {
        const Frame& delivery = deliver(1);
        const Frame& acknowledgement = ack(Side::client, 1);
        CHECK_FALSE(is_settled(delivery));
        commit();
        CHECK(outcome_by(delivery, acknowledgement) == "acked");
        CHECK(findings().empty());
    }
    SECTION("after a rollback it may be sent again") {
        const Frame& delivery = deliver(1);
        const Frame& undone = ack(Side::client, 1);
        const Frame& rollback = roll_back();
        const Frame& again = ack(Side::client, 1);
        commit();
        CHECK(outcome_by(delivery, again) == "acked");
        expect_only(Kind::rolled_back, rollback, {"Client", "1 acknowledgement", frame_of(undone)});
    }
    SECTION("a rollback undoes only the publishes since the last commit") {
        publish("kept");
        commit();
        const Frame& first_undone = publish("first");
        publish("second");
        expect_only(Kind::rolled_back, roll_back(), {"Client", "2 messages", frame_of(first_undone)});
    }
    SECTION("a rollback of nothing") {
        publish();
        commit();
        roll_back();
        CHECK(findings().empty());
    }
    SECTION("a close without a commit") {
        publish();
        expect_only(Kind::rolled_back, close_channel(Side::client, 200), {"Client", "never committed"});
    }
}

TEST_CASE_METHOD(Amqp091Script, "0-9-1 content") {
    start();
    const Frame& method = begin_publish();
    SECTION("in several frames, between which other channels and heartbeats may come") {
        header(Side::client, 5);
        CHECK(body(Side::client, "hel").completed() == nullptr);
        frame(Side::client, 8, 0, "");
        open_channel(2);
        CHECK(publish("other message").completed()->size == 13);
        channel = 1;
        const traffic::MessageRecord* message = body(Side::client, "lo").completed();
        REQUIRE(message != nullptr);
        CHECK(message->size == 5);
        CHECK(as_text(message->details->bytes) == "hello");
        CHECK(findings().empty());
    }
    SECTION("without a body ends with its header, though an empty frame may follow") {
        CHECK(header(Side::client, 0).completed() != nullptr);
        body(Side::client, "");
        CHECK(findings().empty());
    }
    SECTION("that another publish on its channel interrupts") {
        header(Side::client, 5);
        expect_only(Kind::unexpected_frame, begin_publish(), {"Client", "channel 1", frame_of(method)});
    }
    SECTION("that is longer than its header says") {
        header(Side::client, 4);
        const Frame& excess = body(Side::client, "hello");
        CHECK(excess.completed() == nullptr);
        expect_only(Kind::unexpected_frame, excess, {"Client", "more than the announced body"});
    }
    SECTION("without a method") {
        content(Side::client, "hello");
        expect_only(Kind::unexpected_frame, header(Side::client, 5), {"Client", "no method before it"});
    }
    SECTION("in a frame of exactly the frame-max") {
        content(Side::client, std::string(8192 - 8, 'x'));
        CHECK(findings().empty());
    }
    SECTION("in a frame over the frame-max") {
        expect_only(Kind::frame_too_large, content(Side::client, std::string(9000, 'x')),
                    {"Client", "9008", "8192"});
    }
    SECTION("whose header was not captured blames nobody") {
        miss();
        content(Side::client, "hello");
        CHECK(publish("next").completed() != nullptr);
        CHECK(findings() == "gap");
    }
}

} // namespace
} // namespace mqlens::analysis::test
