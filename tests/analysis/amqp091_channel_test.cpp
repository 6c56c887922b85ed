// SPDX-License-Identifier: MIT
#include "amqp091_script.hpp"
#include "catch.hpp"

namespace mqlens::analysis::test {
namespace {

constexpr std::string_view queue_declare = "0032 000a";
constexpr std::string_view basic_publish = "003c 0028";

TEST_CASE_METHOD(Amqp091Script, "0-9-1 requests and their replies") {
    start();
    const Frame& first = declare("a");
    SECTION("replies to one method come in order") {
        const Frame& second = declare("b");
        CHECK(declare_ok("a").partner == &first);
        CHECK(declare_ok("b").partner == &second);
        CHECK(findings().empty());
    }
    SECTION("the reply to another method may overtake") {
        const Frame& qos = client("003c 000a 00000000 0001 00");
        CHECK(broker("003c 000b").partner == &qos);
        CHECK(declare_ok("a").partner == &first);
        CHECK(findings().empty());
    }
    SECTION("no reply") {
        wait(10s);
        expect_only(Kind::unanswered, first, {"Broker", "queue.declare", "10 s"});
    }
    SECTION("no reply is due with no-wait") {
        declare_ok("a");
        client("0032 000a 0000 01 'b' 10 00000000");
        wait(60s);
        CHECK(findings().empty());
    }
    SECTION("a reply too many") {
        declare_ok("a");
        expect_only(Kind::unexpected_frame, declare_ok("a"), {"Broker", "queue.declare-ok", "channel 1"});
    }
    SECTION("a request whose reply was not captured does not take that of the next") {
        miss();
        declare_ok("a");
        const Frame& second = declare("b");
        CHECK(declare_ok("b").partner == &second);
        wait(60s);
        CHECK(findings() == "gap");
    }
}

TEST_CASE_METHOD(Amqp091Script, "0-9-1 channel errors") {
    start();
    SECTION("a refused declare") {
        const Frame& request = declare("jobs");
        const Frame& refusal =
            close_channel(Side::server, 406, "inequivalent arg 'durable' for queue 'jobs'", queue_declare);
        wait(60s);
        expect_only(Kind::request_failed, refusal, {"Broker", "queue.declare", frame_of(request), "406"});
        expect_first("request_failed", Party::client);
    }
    SECTION("a passive declare only asks whether the queue exists") {
        declare("jobs", true);
        close_channel(Side::server, 404, "no queue 'jobs'", queue_declare);
        CHECK(findings().empty());
    }
    SECTION("a refused publish is found by its exchange") {
        publish();
        const Frame& refused = client("003c 0028 0000 04 'typo' 00 00");
        content(Side::client, "hello");
        publish();
        close_channel(Side::server, 404, "no exchange 'typo' in vhost '/'", basic_publish);
        expect(Kind::request_failed, refused, {"typo", "404"});
        expect_first("request_failed(peer_error)", Party::client);
    }
    SECTION("a wrong acknowledgement is the cause of the close that follows") {
        ack(Side::client, 7);
        close_channel(Side::server, 406, "unknown delivery tag 7", "003c 0050");
        expect_first("unknown_delivery(peer_error)", Party::client, {"tag 7"});
    }
    SECTION("a method on a closed channel") {
        close_channel(Side::client, 200);
        expect(Kind::bad_channel, declare("jobs"), {"Client", "channel 1", "closed"});
    }
    SECTION("a method that crosses the broker's close") {
        const Frame& close = broker("0014 0028 021d 00 0000 0000");
        declare("jobs");
        client("0014 0029");
        wait(60s);
        expect_only(Kind::peer_error, close, {"Broker", "channel 1", "541"});
    }
    SECTION("a channel that is opened while it is open") {
        expect(Kind::bad_channel, client("0014 000a 00"), {"Client", "channel 1", "has been open since"});
    }
    SECTION("a channel that is opened again after its close") {
        close_channel(Side::client, 200);
        open_channel(1);
        CHECK(findings().empty());
    }
    SECTION("a channel over the channel-max") {
        open_channel(16);
        CHECK(findings().empty());
        expect_only(Kind::bad_channel, open_channel(17), {"Client", "channel 17", "of 16"});
    }
    SECTION("a channel that was never opened") {
        channel = 2;
        expect(Kind::bad_channel, begin_publish(), {"Client", "channel 2", "never opened"});
    }
}

TEST_CASE_METHOD(Amqp091Script, "a refused 0-9-1 login") {
    log_in();
    expect_only(Kind::auth_failed, close(Side::server, 403, "ACCESS_REFUSED"), {"ann", "403"});
    expect_first("auth_failed", Party::client);
}

TEST_CASE_METHOD(Amqp091Script, "a 0-9-1 client that leaves at the offer") {
    send(Side::client, mqlens::test::from_hex("'AMQP' 00 00 09 01"));
    SECTION("is a health check if it could have logged in") {
        broker("000a 000a 00 09 00000000 0000000e 'AMQPLAIN' 20 'PLAIN' 00000002 'en'");
        hang_up();
        CHECK(trees().empty());
    }
    SECTION("misses PLAIN") {
        broker("000a 000a 00 09 00000000 00000008 'AMQPLAIN' 00000002 'en'");
        hang_up();
        expect_first("connection_lost", Party::client, {"AMQPLAIN", "mechanism in common"});
    }
}

TEST_CASE_METHOD(Amqp091Script, "0-9-1 connection errors") {
    start();
    SECTION("an orderly close") {
        close(Side::client, 200);
        CHECK(findings().empty());
        CHECK(report().connections.at(0).ended_by == Side::client);
    }
    SECTION("an internal error") {
        expect_only(Kind::peer_error, close(Side::server, 541, "INTERNAL_ERROR"), {"Broker", "541"});
        expect_first("peer_error", Party::server);
    }
    SECTION("a close that an operator forces is routine") {
        close(Side::server, 320, "CONNECTION_FORCED");
        CHECK(findings() == "peer_closed");
    }
    SECTION("a 403 after the login is no failed login") {
        expect_only(Kind::peer_error, close(Side::server, 403, "ACCESS_REFUSED"), {"Broker", "403"});
    }
    SECTION("a reset without a close") {
        hang_up(Side::server, Ending::How::reset);
        CHECK(findings() == "connection_lost");
    }
    SECTION("a method of the broker's from the client") {
        expect_only(Kind::unexpected_frame, client("003c 000b"), {"Client", "basic.qos-ok"});
    }
    SECTION("a method of the connection on a channel") {
        expect_only(Kind::bad_channel, frame(Side::server, 1, 1, "000a 003d"), {"Broker", "channel 1"});
    }
    SECTION("an unknown method") {
        expect_only(Kind::unknown_op, client("003c 0063"), {"Client", "60.99"});
    }
}

TEST_CASE_METHOD(Amqp091Script, "a 0-9-1 capture that starts late") {
    pause();
    start();
    select_confirms();
    prefetch(1);
    consume();
    publish();
    deliver(1);
    declare("jobs", true);
    resume();
    const Frame& delivery = deliver(2);
    SECTION("blames nobody for answers to what it missed") {
        declare_ok("jobs");
        ack(Side::server, 1);
        ack(Side::client, 1);
        ack(Side::client, 2);
        wait(60s);
        CHECK(delivery.completed()->outcome == Outcome::acked);
        CHECK(alarms().empty());
    }
    SECTION("does not guess which publish a confirm is for") {
        const Frame& sent = publish();
        ack(Side::server, 1);
        CHECK(sent.completed()->settled_by == nullptr);
    }
    SECTION("does not know whether the consumer must acknowledge") {
        wait(60s);
        CHECK_FALSE(delivery.credit_left());
        CHECK(alarms().empty());
    }
    SECTION("takes a 404 for the answer to a passive declare") {
        close_channel(Side::server, 404, "no queue 'jobs'", queue_declare);
        CHECK(alarms().empty());
    }
    SECTION("sees a double acknowledgement once both sides have been read") {
        ack(Side::client, 2);
        deliver(3);
        ack(Side::client, 3);
        expect_only(Kind::unknown_delivery, ack(Side::client, 3), {"Client", "tag 3"});
    }
}

} // namespace
} // namespace mqlens::analysis::test
