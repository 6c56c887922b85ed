// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "firemq_script.hpp"
#include "hex.hpp"

namespace mqlens::analysis::test {
namespace {

using mqlens::test::from_hex;

TEST_CASE_METHOD(FiremqScript, "a FireMQ handshake") {
    SECTION("HTTP instead") {
        send(Side::client, from_hex("'GET /fire HTTP/1.1' 0d0a 0d0a"));
        return expect(Kind::header_mismatch, broker(Op::error, {{"code", 400}, {"fatal", true}}),
                      {"Client", "HTTP", "FireMQ"});
    }
    magic();
    SECTION("another op first") {
        return expect_only(Kind::unexpected_frame, publish(0), {"Client", "publish", "before hello"});
    }
    const traffic::FrameRecord& greeting = hello();
    SECTION("a failed login") {
        const traffic::FrameRecord& refusal = broker(Op::error, {{"code", 403}, {"fatal", true}});
        client(Op::get, {{"rid", 1}});
        hang_up();
        expect_only(Kind::auth_failed, refusal, {"Broker", "ann", "403"});
    }
    SECTION("an unknown vhost is no failed login") {
        expect_only(Kind::peer_error, broker(Op::error, {{"code", 530}, {"fatal", true}}), {"Broker", "530"});
    }
    SECTION("no answer") {
        wait(10s);
        expect_only(Kind::unanswered, greeting, {"Broker", "hello", "10 s"});
    }
    SECTION("a large frame pipelined behind it") {
        publish(0, std::string(70'000, 'x'));
        CHECK(broker(Op::welcome).partner == &greeting);
        CHECK(findings().empty());
    }
}

TEST_CASE_METHOD(FiremqScript, "FireMQ frames") {
    start(0, 100);
    SECTION("a forced close is one routine event") {
        const traffic::FrameRecord& fatal = broker(Op::error, {{"code", 320}, {"fatal", true}});
        broker(Op::close, {{"code", 320}});
        client(Op::close, {{"code", 200}});
        expect(Kind::peer_closed, fatal, {"Broker", "320"});
        CHECK(findings() == "peer_closed");
    }
    SECTION("a close with an error") {
        expect_only(Kind::peer_error, client(Op::close, {{"code", 541}}), {"Client", "541"});
    }
    SECTION("from the wrong side") {
        expect_only(Kind::unexpected_frame, client(Op::ok), {"Client", "ok"});
    }
    SECTION("an unknown op") {
        expect_only(Kind::unknown_op, client(Op{0x39}), {"Client", "57"});
    }
    SECTION("a header that is no map") {
        expect_only(Kind::malformed, client(Op::ack, 1), {"Client", "offset 9"});
    }
    SECTION("a len under 5") {
        expect_only(Kind::malformed, send(Side::client, from_hex("00000004 03 000000")), {"len", "offset 0"});
    }
    SECTION("an absurd len") {
        expect_only(Kind::over_limit, send(Side::client, from_hex("7fffffff 03 00000000")),
                    {"Client", "firemq.max_frame_size"});
    }
    SECTION("a float for an unsigned field") {
        expect_only(Kind::bad_field, client(Op::publish, {{"props", {{"timestamp", 5e9}}}}),
                    {"Client", "props.timestamp"});
    }
    SECTION("a seq of the wrong type does not put the next out of sequence") {
        const traffic::FrameRecord& bad = client(Op::publish, {{"seq", "1"}});
        publish(2);
        expect_only(Kind::bad_field, bad, {"Client", "publish.seq"});
    }
    SECTION("too large") {
        const traffic::FrameRecord& large = publish(0, std::string(101, 'x'));
        expect(Kind::frame_too_large, large, {"Client", "of 100", "frame 3"});
        expect(Kind::message_too_large, large, {"Client", "101 bytes", "of 100"});
    }
    SECTION("the habits of the broker and the SDKs") {
        client(Op::publish, {}, std::string(95, 'x'));
        client(Op::publish,
               {{"seq", 0}, {"new", 1}, {"key", firemq::binary("k")}, {"props", {{"type", nullptr}}}});
        client(Op::ping, firemq::raw({0x80}), "ignored");
        const traffic::FrameRecord& abandoned = client(Op::unsubscribe, {{"rid", 0}, {"sub", 9}});
        CHECK(broker(Op::ok).partner == &abandoned);
        client(Op::credit, {{"sub", 9}, {"credit", firemq::raw({0xd0, 0x05})}});
        subscribe("q", 2, true);
        broker(Op::deliver, {{"sub", 1}, {"tag", 1}}, std::string(200, 'x'));
        client(Op::ack, {{"tag", 99}, {"multiple", true}});
        broker(Op::flow, {{"pause", false}});
        finish();
        CHECK(story().empty());
    }
    SECTION("a failed request, but not a passive declare") {
        client(Op::declare_queue, {{"rid", 1}, {"name", "q"}, {"passive", true}});
        broker(Op::error, {{"rid", 1}, {"code", 404}});
        const traffic::FrameRecord& get = client(Op::get, {{"rid", 2}, {"queue", "jobs"}});
        expect_only(Kind::request_failed, broker(Op::error, {{"rid", 2}, {"code", 404}}),
                    {"Broker", "get", "jobs", "404", frame_of(get)});
    }
    SECTION("a request that waits") {
        const traffic::FrameRecord& purge = client(Op::purge_queue, {{"rid", 1}, {"name", "jobs"}});
        expect_only(Kind::pending, purge, {"purge_queue", "jobs"});
        hang_up();
        expect(Kind::unanswered, purge, {"Broker", "purge_queue", "jobs"});
        CHECK(trees() == "connection_lost(unanswered)");
    }
    SECTION("a pause") {
        const traffic::FrameRecord& pause = broker(Op::flow, {{"pause", true}});
        wait(4s);
        expect_only(Kind::publish_paused, pause, {"Broker", "4 s", frame_of(broker(Op::flow))});
    }
}

TEST_CASE_METHOD(FiremqScript, "FireMQ heartbeats") {
    start(5);
    wait(10s);
    const traffic::FrameRecord& ping = client(Op::ping);
    CHECK(broker(Op::pong).partner == &ping);
    CHECK(findings().empty());
    wait(6s);
    broker(Op::ping);
    wait(5s);
    expect_only(Kind::idle_timeout, ping, {"Client", "11 s", "every 5 s", "frame 3"});
}

TEST_CASE_METHOD(FiremqScript, "FireMQ publishing") {
    start();
    const traffic::FrameRecord& first = publish(1);
    const traffic::FrameRecord& second = publish(2);
    CHECK(*first.message->address == "orders/new");
    SECTION("a nack overtakes, and upto does not undo it") {
        const traffic::FrameRecord& nack =
            broker(Op::confirm, {{"seq", 2}, {"nack", true}, {"code", 406}, {"msg", "full"}});
        CHECK(broker(Op::confirm, {{"upto", 2}}).settled() == first.message);
        CHECK(first.message->outcome == Outcome::confirmed);
        CHECK(second.message->outcome == Outcome::nacked);
        expect_only(Kind::rejected, nack, {"Broker", "orders/new", "406", "full", frame_of(second)});
    }
    SECTION("a return is confirmed as well") {
        const traffic::FrameRecord& back =
            broker(Op::return_message,
                   {{"seq", GENERATE(0, 1)}, {"code", 312}, {"exchange", "orders"}, {"key", "new"}});
        const traffic::FrameRecord& confirm = broker(Op::confirm, {{"upto", 2}});
        CHECK(first.message->settled_by == &confirm);
        CHECK(first.message->outcome == (back.message != nullptr ? Outcome::returned : Outcome::confirmed));
        expect_only(Kind::unroutable, back, {"Broker", "orders/new", "312"});
    }
    SECTION("seq skips") {
        expect_only(Kind::bad_sequence, publish(4), {"Client", "seq 4", "next seq of the connection is 3"});
    }
    SECTION("never confirmed") {
        publish(0);
        finish();
        expect_only(Kind::unsettled, first, {"Broker", "2 messages", "orders"});
    }
    SECTION("a reply finds its request") {
        const traffic::FrameRecord& request =
            client(Op::publish, {{"key", "w"}, {"props", {{"reply_to", "r"}, {"correlation_id", "c"}}}});
        subscribe("r", 5);
        const traffic::FrameRecord& reply =
            broker(Op::deliver, {{"sub", 1}, {"tag", 1}, {"key", "r"}, {"props", {{"correlation_id", "c"}}}});
        REQUIRE(reply.message->details != nullptr);
        CHECK(reply.message->details->rpc_request == request.message);
    }
}

TEST_CASE_METHOD(FiremqScript, "FireMQ consuming") {
    start();
    subscribe("jobs", 2);
    const traffic::FrameRecord& first = deliver(1);
    const traffic::FrameRecord& last = deliver(2);
    CHECK(first.credit_left() == 1U);
    SECTION("acks give no credit back") {
        client(Op::ack, {{"tag", 2}, {"multiple", true}});
        expect_only(Kind::credit_exceeded, deliver(3), {"Broker", "jobs", "tag 3"});
    }
    SECTION("a stall") {
        wait(35s);
        expect_only(Kind::credit_stall, last, {"Consumer", "jobs", "35 s", frame_of(last)});
    }
    SECTION("credit adds up, and stops at its maximum") {
        wait(9s);
        client(Op::credit, {{"sub", 1}, {"credit", 2}});
        CHECK(client(Op::credit, {{"sub", 1}, {"credit", 3}}).credit_left() == 5U);
        CHECK(client(Op::credit, {{"sub", 1}, {"credit", 4294967295U}}).credit_left() == 4294967295U);
        wait(60s);
        CHECK(alarms().empty());
    }
    SECTION("a sub is reused and topped up before any answer, and its deliveries outlive it") {
        client(Op::unsubscribe, {{"rid", 2}, {"sub", 1}});
        client(Op::subscribe, {{"rid", 3}, {"sub", 1}, {"queue", "other"}});
        client(Op::credit, {{"sub", 1}, {"credit", 1}});
        broker(Op::ok, {{"rid", 2}});
        broker(Op::ok, {{"rid", 3}});
        CHECK(*deliver(3).message->address == "other");
        CHECK(client(Op::ack, {{"tag", 1}}).settled() == first.message);
        CHECK(alarms().empty());
    }
    SECTION("get shares the tags but not the credit, and multiple spans both") {
        client(Op::get, {{"rid", 2}, {"queue", "other"}});
        const traffic::MessageRecord& got = *broker(Op::get_ok, {{"rid", 2}, {"tag", 3}}).message;
        CHECK(client(Op::ack, {{"multiple", true}}).settled() == nullptr);
        client(Op::nack, {{"tag", 3}, {"multiple", true}, {"requeue", true}});
        finish();
        CHECK(*got.address == "other");
        CHECK(got.outcome == Outcome::requeued);
        CHECK(findings().empty());
    }
    SECTION("a double ack") {
        client(Op::ack, {{"tag", 1}});
        expect_only(Kind::unknown_delivery, client(Op::ack, {{"tag", 1}}), {"Client", "tag 1"});
    }
    SECTION("a nack without requeue") {
        expect_only(Kind::dead_lettered, client(Op::nack, {{"tag", 1}}), {"Client", "jobs", frame_of(first)});
    }
    SECTION("cancelled") {
        expect_only(Kind::peer_error, broker(Op::cancelled, {{"sub", 1}, {"code", 404}}),
                    {"Broker", "jobs", "404"});
    }
}

} // namespace
} // namespace mqlens::analysis::test
