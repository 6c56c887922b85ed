// SPDX-License-Identifier: MIT
//
// Faults that a capture only seems to show because it lacks a packet or part of one, each beside the real
// fault.
#include "amqp091_script.hpp"
#include "catch.hpp"
#include "deployment.hpp"

namespace mqlens::analysis::test {
namespace {

/// The names of the errors and warnings of these packets alone, in a capture that lasts so long after them.
std::string alarms_in(const Packets& packets, Time afterwards = {}) {
    Capture capture;
    capture.counts_every_packet = true;
    capture.read(packets);
    capture.last_until(packets.back().header.moment.time + afterwards);
    report::Report report = capture.report();
    std::erase_if(report.findings,
                  [](const auto& found) { return info(found.kind).severity == Severity::note; });
    return trees(report);
}

TEST_CASE_METHOD(AmqpScript,
                 "credit may have come before the first of the broker's packets that was captured") {
    pause();
    start();
    resume();
    client.attach("sender", "/q");
    broker.attach("receiver", "/q");
    const bool is_lost = GENERATE(true, false);
    if (is_lost) {
        broker.grant(0, 10);
    }
    const std::size_t answers_end = packets().size();
    client.transfer();
    broker.settle(0);
    finish();
    Packets kept = packets();
    if (is_lost) {
        kept.erase(kept.begin() + 1, kept.begin() + static_cast<std::ptrdiff_t>(answers_end));
    }
    CHECK(alarms_in(kept) == (is_lost ? "" : "credit_exceeded"));
}

TEST_CASE("a close that the snap length has cut is still a close") {
    const bool is_close = GENERATE(true, false);
    const auto check = [&](Conversation& script) {
        script.hang_up(Side::server);
        CHECK(script.alarms() == (is_close ? "" : "connection_lost"));
    };
    const std::string reason(60, 'x');
    AmqpScript amqp;
    amqp.start();
    amqp.snap(30);
    is_close ? amqp.broker.close({{"error", error("amqp:connection:forced", reason)}})
             : amqp.broker.attach("sender", reason);
    check(amqp);

    Amqp091Script amqp091;
    amqp091.start();
    amqp091.snap(20);
    amqp091.broker(is_close ? "000a 0032 0140" + Amqp091Script::short_string(reason) + "0000 0000"
                            : "003c 0015" + Amqp091Script::short_string(reason));
    check(amqp091);

    FiremqScript firemq;
    firemq.start();
    firemq.snap(20);
    firemq.broker(is_close ? Op::close : Op::cancelled, {{"code", 320}, {"msg", reason}});
    check(firemq);
}

TEST_CASE_METHOD(Amqp091Script,
                 "a delivery whose content header is cut before its size may be acknowledged") {
    start();
    consume();
    deliver(1);
    broker("003c 003c 01 'c' 0000000000000002 00 00 04 'jobs'");
    snap(10);
    content(Side::server, "cut");
    deliver(3);
    for (const std::uint64_t tag : {1, 2, 3}) {
        ack(Side::client, tag);
    }
    CHECK(alarms().empty());
    ack(Side::client, 3);
    CHECK(alarms() == "unknown_delivery");
}

TEST_CASE_METHOD(FiremqScript, "the numbers of a reset show that a close may be missing") {
    start();
    const Side closer = GENERATE(Side::client, Side::server);
    const bool is_lost = GENERATE(true, false);
    if (is_lost) {
        miss();
        send(closer, firemq::encode(Op::close, {{"code", 200}}));
    }
    hang_up(Side::server, Ending::How::reset);
    CHECK(alarms() == (is_lost ? "" : "connection_lost"));
}

TEST_CASE_METHOD(FiremqScript,
                 "last data that is neither acknowledged nor sent again is the end of a capture") {
    start();
    const bool is_publish = GENERATE(true, false);
    if (is_publish) {
        publish(1);
    } else {
        client(Op::subscribe, {{"rid", 1}, {"sub", 1}, {"queue", "q"}});
    }
    const std::string fault = is_publish ? "unconfirmed" : "unanswered";
    Packets kept = packets();
    SECTION("unlike data that is acknowledged") {
        CHECK(alarms_in(kept, 60s) == fault);
    }
    kept.pop_back();
    SECTION("so nothing is owed") {
        CHECK(alarms_in(kept, 60s).empty());
    }
    SECTION("unlike data that is sent again") {
        for (const Time pause : {1s, 2s, 4s, 8s}) {
            kept.push_back(Packet(kept.back()));
            kept.back().header.moment.time += pause;
        }
        CHECK(alarms_in(kept, 10s).starts_with("unreachable"));
    }
}

TEST_CASE_METHOD(FiremqScript,
                 "a capture that ends just after data, or has no bare ACKs, keeps its findings") {
    start();
    publish(1);
    wait(20s);
    client(Op::ping);
    Packets kept = packets();
    if (GENERATE(true, false)) {
        kept.pop_back();
        CHECK(alarms_in(kept, 100ms) == "unconfirmed");
    } else {
        std::erase_if(kept, [](const Packet& packet) { return packet.payload.empty(); });
        CHECK(alarms_in(kept, 60s) == "unconfirmed");
    }
}

TEST_CASE("a reset shows whether the handshake that the capture lacks was made") {
    TcpPeers peers(50'000, 5672);
    const Packet syn = peers.handshake().front();
    SECTION("it was not") {
        CHECK(alarms_in({syn, peers.reset(Side::server)}) == "connect_failed");
    }
    SECTION("it acknowledges the client's FIN") {
        peers.finish(Side::client);
        CHECK(alarms_in({syn, peers.reset(Side::server)}).empty());
    }
    SECTION("it is the client's, and acknowledges the broker's SYN") {
        Packet again = syn;
        again.header.moment.time = peers.now += 1s;
        CHECK(alarms_in({syn, again}, 60s) == "connect_failed");
        CHECK(alarms_in({syn, again, peers.reset(Side::client)}, 60s).empty());
    }
    SECTION("a SYN that was captured twice has not been repeated") {
        CHECK(alarms_in({syn, syn}, 60s).empty());
    }
}

TEST_CASE("a consumer that is cancelled just after a loss may have deleted its own queue") {
    const Time since_loss = GENERATE(as<Time>{}, 1ms, 5s);
    const std::string expected = since_loss == 1ms ? "" : "peer_error";
    FiremqScript firemq;
    firemq.start();
    firemq.subscribe("jobs", 10);
    firemq.miss();
    firemq.client(Op::delete_queue, {{"rid", 2}, {"queue", "jobs"}});
    firemq.client(Op::ping);
    firemq.wait(since_loss);
    firemq.broker(Op::cancelled, {{"sub", 1}, {"code", 404}});
    CHECK(firemq.alarms() == expected);

    Amqp091Script amqp091;
    amqp091.start();
    amqp091.consume();
    amqp091.miss();
    amqp091.client("0032 0028 0000 04 'jobs' 00");
    amqp091.frame(Side::client, 8, 0, "");
    amqp091.wait(since_loss);
    amqp091.broker("003c 001e 01 'c' 01");
    CHECK(amqp091.alarms() == expected);
}

TEST_CASE_METHOD(AmqpScript, "a detach after a loss may answer another than the one that was seen") {
    start();
    consume("/q", 10);
    client.detach();
    const bool is_lost = GENERATE(true, false);
    if (is_lost) {
        miss(4);
        broker.detach();
        consume("/q", 0);
        client.detach({{"closed", false}});
    }
    broker.detach({{"closed", false}});
    CHECK(alarms() == (is_lost ? "" : "terms_differ"));
}

TEST_CASE_METHOD(AmqpScript, "a client that leaves after a loss need not have minded the settle mode") {
    start();
    client.attach("sender", "/q", {{"snd-settle-mode", 1}});
    broker.attach("receiver", "/q");
    broker.grant(0, 10);
    const bool is_lost = GENERATE(true, false);
    if (is_lost) {
        miss();
        client.presettled();
    }
    finish();
    CHECK(alarms() == (is_lost ? "" : "terms_differ"));
}

TEST_CASE_METHOD(AmqpScript, "bytes after a SASL mechanism that is missing may be under its security layer") {
    client.header(amqp::ProtocolId::sasl);
    broker.header(amqp::ProtocolId::sasl);
    broker.sasl("sasl-mechanisms", {{"sasl-server-mechanisms", amqp::symbol("GSSAPI")}});
    const bool is_lost = GENERATE(true, false);
    miss(is_lost ? 1 : 0);
    client.sasl("sasl-init", {{"mechanism", "PLAIN"}});
    broker.sasl("sasl-outcome", {{"code", 0}});
    broker.raw(mqlens::test::from_hex("0000000c f5 b1 6522 4a58b791"));
    CHECK(alarms() == (is_lost ? "" : "malformed"));
}

} // namespace
} // namespace mqlens::analysis::test
