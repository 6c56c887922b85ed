// SPDX-License-Identifier: MIT
//
// Who ended a connection, and what that explains.
#include "amqp_script.hpp"
#include "catch.hpp"
#include "firemq_script.hpp"

namespace mqlens::analysis::test {
namespace {

TEST_CASE_METHOD(AmqpScript, "an AMQP connection that ends without a close") {
    connect({{"container-id", "worker-1"}}, {{"idle-time-out", 20'000}});
    SECTION("at the broker's open") {
        hang_up();
        return expect_first("connection_lost", Party::client,
                            {"worker-1 (192.0.2.1:50000)", "handshake", "open in frame 4"});
    }
    client.begin();
    broker.begin({{"remote-channel", 0}});
    consume("/q", 10);
    SECTION("by the broker") {
        broker.transfer();
        hang_up(Side::server);
        expect_first("connection_lost(unsettled)", Party::server, {"hung up without a close"});
    }
    SECTION("by a client that holds a message") {
        broker.transfer();
        hang_up(Side::client, Ending::How::reset);
        expect_first("connection_lost(unsettled)", Party::client, {"reset", "held 1 message from /q"});
    }
    SECTION("by a client whose request is open") {
        client.attach("sender", "/r", {{"handle", 1}});
        hang_up();
        expect_first("connection_lost(unanswered)", Party::client, {"attach"});
    }
    SECTION("by a client that was silent") {
        const bool is_past_timeout = GENERATE(true, false);
        wait(is_past_timeout ? 25s : 15s);
        hang_up();
        expect_first(is_past_timeout ? "connection_lost" : "peer_closed", Party::client);
    }
    SECTION("by a client with nothing open, which the broker then complains of") {
        half_close(Side::client);
        broker.close({{"error", error("amqp:connection:framing-error", "connection aborted")}});
        CHECK(trees() == "peer_closed");
        CHECK(report().connections.at(0).ended_by == Side::client);
    }
    SECTION("but not if the capture lacks its last bytes") {
        miss();
        broker.close();
        hang_up(Side::server);
        CHECK(alarms().empty());
    }
    SECTION("nor a reset after a close") {
        client.close();
        hang_up(Side::server, Ending::How::reset);
        CHECK(trees().empty());
    }
}

TEST_CASE_METHOD(FiremqScript, "a FireMQ connection that ends without a close") {
    start();
    subscribe("jobs", 10);
    const Side by = GENERATE(Side::client, Side::server);
    SECTION("with a delivery open") {
        deliver(1);
        hang_up(by);
        expect_first("connection_lost(unsettled)", party_of(by));
    }
    SECTION("with nothing open") {
        hang_up(by);
        expect_first(by == Side::client ? "peer_closed" : "connection_lost", party_of(by));
    }
    SECTION("after a silence that nobody forbade") {
        wait(300s);
        hang_up(Side::server);
        expect_first("connection_lost", Party::server, {"300 s", "no heartbeats"});
    }
}

TEST_CASE_METHOD(AmqpScript, "a client that leaves before it logs in") {
    client.header(amqp::ProtocolId::sasl);
    broker.header(amqp::ProtocolId::sasl);
    SECTION("as a health check") {
        hang_up();
        CHECK(trees().empty());
    }
    SECTION("at the offer") {
        broker.sasl("sasl-mechanisms", {{"sasl-server-mechanisms", "EXTERNAL"}});
        hang_up();
        expect_first("connection_lost", Party::client, {"EXTERNAL", "mechanism"});
    }
}

TEST_CASE("the first FIN decides, even if the capture lacks it or has it late") {
    FiremqScript script;
    script.start();
    script.hang_up(Side::client);
    Packets packets = script.packets();
    GENERATE(true, false) ? void(packets.erase(packets.end() - 2))
                          : std::iter_swap(packets.end() - 2, packets.end() - 1);
    Capture capture;
    capture.read(packets);
    expect_first(capture.report(), "peer_closed", Party::client);
}

TEST_CASE_METHOD(AmqpScript, "a timeout that runs out") {
    connect({{"idle-time-out", 60'000}});
    broker.heartbeat();
    SECTION("just as the connection ends") {
        const Time silence = GENERATE(Time(60s), Time(55s));
        wait(silence);
        finish();
        CHECK(trees() == (silence == 60s ? "idle_timeout" : ""));
    }
    SECTION("explains the close") {
        wait(120s);
        client.close({{"error", error("amqp:resource-limit-exceeded", "idle")}});
        hang_up();
        expect_first("idle_timeout(peer_error)", Party::server);
    }
}

TEST_CASE_METHOD(AmqpScript, "a shutdown explains what it leaves unsettled") {
    start();
    consume("/q", 10);
    broker.transfer();
    broker.close({{"error", GENERATE(error("amqp:connection:forced"),
                                     error("amqp:internal-error", "Connection forced: by hand"))}});
    client.close();
    broker.close();
    expect_first("peer_closed(unsettled)", Party::server);
}

TEST_CASE_METHOD(AmqpScript, "a detach, end or close that is ignored") {
    start();
    publish_to("/q", 10);
    const bool is_late = GENERATE(true, false);
    const Time delay = is_late ? 11s : 9s;
    SECTION("by the broker") {
        const char* goodbye = GENERATE("detach", "end", "close");
        const Fields fields =
            goodbye == std::string_view("detach") ? Fields{{"handle", 0}, {"closed", true}} : Fields{};
        client.send(goodbye, fields);
        wait(delay);
        broker.heartbeat();
        CHECK(trees() == (is_late ? "unanswered" : ""));
        CHECK((story().find(goodbye) != std::string::npos) == is_late);
    }
    SECTION("by a client that goes on sending") {
        broker.detach({{"error", error("amqp:link:detach-forced", "idle")}});
        client.transfer();
        wait(delay);
        is_late ? expect_first("unanswered(unconfirmed) peer_closed", Party::client,
                               {"ignored the detach", "1 message"})
                : expect_first("peer_closed pending", Party::server);
    }
}

TEST_CASE_METHOD(AmqpScript, "nothing is owed for what is sent after the peer has closed") {
    connect();
    broker.close({{"error", error("amqp:connection:forced")}});
    client.begin();
    client.close();
    CHECK(trees() == "peer_closed");
}

TEST_CASE_METHOD(AmqpScript, "an error points back to what provoked it") {
    start();
    publish_to("/q", 10);
    SECTION("by its condition, however long after") {
        client.grant(0, 1, {{"handle", 9}});
        wait(5s);
        broker.end({{"error", error("amqp:session:unattached-handle")}});
        expect_first("bad_handle(peer_error)", Party::client);
    }
    SECTION("without one that says, only at once") {
        client.presettled(amqp::message({section("data", "x"), composite("properties", {{"to", "/q"}})}));
        const bool is_at_once = GENERATE(true, false);
        wait(is_at_once ? 1ms : 5s);
        broker.end({{"error", error("amqp:internal-error")}});
        expect_first(is_at_once ? "bad_field(peer_error)" : "bad_field peer_error", Party::client,
                     {"must not come after data"});
    }
    SECTION("and not to something else") {
        client.grant(0, 1, {{"handle", 9}});
        broker.end({{"error", error("amqp:resource-deleted")}});
        CHECK(trees() == "bad_handle peer_error");
    }
    SECTION("a bent rule counts only if it draws a complaint") {
        client.continuation({{"delivery-id", 0}, {"settled", true}}, text());
        CHECK(trees().empty());
        broker.detach({{"error", error("amqp:invalid-field")}});
        expect_first("bad_field(peer_error)", Party::client, {"left transfer.delivery-tag out"});
    }
}

TEST_CASE_METHOD(FiremqScript, "a FireMQ error points back to what provoked it") {
    start();
    const bool is_text = GENERATE(false, true);
    client(Op::publish, {{"key", is_text ? "größe" : "\xff\xfe"}});
    broker(Op::error, {{"code", 502}});
    expect_first(is_text ? "request_failed" : "bad_field(request_failed)", Party::client);
}

TEST_CASE_METHOD(AmqpScript, "a side that guesses wrong is the party") {
    client.header();
    client.open();
    client.begin();
    SECTION("of the first transfer-id") {
        client.flow({{"next-incoming-id", 0}});
        broker.header();
        broker.open();
        const bool is_right = GENERATE(false, true);
        broker.begin({{"remote-channel", 0}, {"next-outgoing-id", is_right ? 0U : 4'294'967'292U}});
        CHECK(trees().empty());
        broker.end({{"error", error("amqp:session:window-violation")}});
        expect_first(is_right ? "peer_error" : "bad_sequence(peer_error)",
                     is_right ? Party::server : Party::client);
    }
    SECTION("of the largest frame, which is never under 512") {
        const std::size_t size = GENERATE(300U, 600U);
        client.attach("sender", std::string(size / 2, 'q'));
        broker.header();
        broker.open({{"max-frame-size", 256}});
        CHECK(alarms() == (size == 600 ? "frame_too_large" : ""));
    }
}

TEST_CASE_METHOD(FiremqScript, "what FireMQ's clients lawfully do") {
    SECTION("pipeline a frame, if it is small") {
        magic();
        hello();
        const bool is_small = GENERATE(true, false);
        publish(0, std::string(is_small ? 60'000 : 70'000, 'x'));
        broker(Op::welcome, {{"ver", 1}});
        CHECK(alarms() == (is_small ? "" : "frame_too_large"));
        return;
    }
    start();
    subscribe("jobs", 10);
    SECTION("acknowledge until their close is echoed") {
        deliver(1);
        client(Op::close);
        client(Op::ack, {{"tag", 1}});
        CHECK(trees().empty());
        publish(0);
        CHECK(trees() == "unexpected_frame");
    }
    SECTION("delete the queue that they read") {
        const bool is_own = GENERATE(true, false);
        client(Op::delete_queue, {{"rid", 2}, {"name", is_own ? "jobs" : "other"}});
        broker(Op::ok, {{"rid", 2}});
        broker(Op::cancelled, {{"sub", 1}, {"code", 404}});
        CHECK(trees() == (is_own ? "peer_closed" : "peer_error"));
    }
}

TEST_CASE_METHOD(AmqpScript, "a refusal is one story") {
    start();
    const bool wants_any_session = GENERATE(false, true);
    const amqp::Item filter = amqp::map({{amqp::symbol("com.microsoft:session-filter"),
                                          wants_any_session ? amqp::Item() : amqp::Item("s1")}});
    client.attach("receiver", "/q",
                  {{"source", composite("source", {{"address", "/q"}, {"filter", filter}})},
                   {"properties", amqp::map({{amqp::symbol("com.microsoft:timeout"), 59'000}})}});
    wait(59s);
    broker.attach("sender", "/q", {{"source", amqp::Item()}});
    broker.detach({{"error", error("com.microsoft:timeout")}});
    client.detach();
    CHECK(trees() == (wants_any_session ? "peer_closed" : "link_refused(peer_error)"));
}

TEST_CASE_METHOD(AmqpScript, "an error's kind and details") {
    start();
    consume("/q", 10);
    SECTION("stolen") {
        broker.detach({{"error", error("amqp:link:stolen")}});
        expect_first("link_stolen", Party::server);
    }
    SECTION("redirected") {
        broker.detach(
            {{"error",
              composite("error", {{"condition", "amqp:link:redirect"},
                                  {"info", amqp::map({{amqp::symbol("hostname"), "b.example"}})}})}});
        expect_first("peer_closed", Party::server, {"hostname=b.example"});
    }
    SECTION("complained of") {
        broker.detach({{"error", error("amqp:unauthorized-access")}});
        expect_first("peer_error", Party::client, {"permissions"});
    }
}

TEST_CASE("a router passes on that its consumer is gone") {
    const bool is_router = GENERATE(true, false);
    const auto capture = impatient_capture();
    AmqpScript consumer({.capture = capture, .client_port = 50'001});
    AmqpScript publisher({.capture = capture, .client_port = 50'002});
    for (AmqpScript* script : {&consumer, &publisher}) {
        script->start_as(is_router ? "qpid-dispatch-router" : "other");
    }
    consumer.consume("/q", 10);
    publisher.publish_to("/q", 10);
    publisher.client.transfer();
    consumer.broker.transfer();
    consumer.hang_up();
    publisher.broker.settle(0, composite("modified"));
    CHECK(consumer.trees() ==
          (is_router ? "connection_lost(unsettled(rejected))" : "rejected connection_lost(unsettled)"));
}

} // namespace
} // namespace mqlens::analysis::test
