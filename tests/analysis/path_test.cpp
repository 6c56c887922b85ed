// SPDX-License-Identifier: MIT
//
// What TCP and the clear part of TLS show without a key log.
#include "catch.hpp"
#include "conversation.hpp"
#include "hex.hpp"

namespace mqlens::analysis::test {
namespace {

using mqlens::test::from_hex;

struct Network {
    Network() {
        capture.has_keys = false;
        capture.counts_every_packet = true;
    }

    void open_tls(TcpPeers& peers) {
        capture.read(peers.handshake());
        capture.read({peers.send(Side::client, client_hello("broker.example")),
                      peers.send(Side::server, server_hello())});
        for (const Side side : {Side::client, Side::server, Side::client}) {
            capture.read(peers.send(side, tls_record(Buffer(200))));
        }
        capture.read(peers.send(Side::server));
    }
    void refuse(TcpPeers& peers) { capture.read({peers.handshake().front(), peers.reset(Side::server)}); }
    [[nodiscard]] std::string found() const { return trees(capture.report()); }

    Capture capture;
    TcpPeers peers{50'000, GENERATE(as<std::uint16_t>{}, 5671, 5674)};
};

TEST_CASE_METHOD(Network, "a TCP window that stays shut") {
    open_tls(peers);
    const Side side = GENERATE(Side::client, Side::server);
    Packet shut = peers.send(side);
    shut.header.is_window_shut = true;
    capture.read(shut);
    SECTION("briefly") {
        peers.now += 9s;
        capture.read(peers.send(side));
        capture.last_until(peers.now + 60s);
        CHECK(found().empty());
    }
    SECTION("until its process is killed") {
        peers.now += 12s;
        capture.read(peers.reset(side));
        expect_first(capture.report(), "not_reading(connection_lost)", party_of(side), {"12 s"});
    }
}

TEST_CASE_METHOD(Network, "bytes that are sent again") {
    open_tls(peers);
    Packet packet = peers.send(Side::client, tls_record(Buffer(50)));
    const auto repeat_after = [&](Time time) {
        packet.header.moment.time = peers.now += time;
        capture.read(packet);
    };
    capture.read(packet);
    repeat_after(3s);
    SECTION("and get through") {
        capture.read(peers.send(Side::server));
        repeat_after(20s);
        CHECK(found().empty());
    }
    SECTION("until the sender gives up, as Windows does") {
        repeat_after(6s);
        CHECK(found().empty());
        peers.now += 10s;
        capture.read(peers.reset(Side::client));
        expect_first(capture.report(), "unreachable", Party::network, {"19 s"});
    }
    SECTION("once, with an ACK that the capture has missed") {
        capture.last_until(peers.now + 60s);
        CHECK(found().empty());
    }
    SECTION("in vain") {
        repeat_after(8s);
        expect_first(capture.report(), "unreachable", Party::network, {"11 s", "Nothing came back"});
    }
}

TEST_CASE_METHOD(Network, "a path that drops some packets, while others come back") {
    open_tls(peers);
    Packet alive = peers.send(Side::server);
    const auto [size, expected] = GENERATE(
        table<std::size_t, const char*>({{1'400, "drops large packets"}, {50, "broken in one direction"}}));
    Packet packet = peers.send(Side::client, tls_record(Buffer(size)));
    for (int attempt = 0; attempt < 4; ++attempt) {
        packet.header.moment.time = peers.now += 2s;
        capture.read(packet);
        alive.header.moment.time = peers.now += 2s;
        capture.read(alive);
    }
    expect_first(capture.report(), "unreachable", Party::network, {expected});
}

TEST_CASE_METHOD(Network, "TCP keepalives") {
    open_tls(peers);
    const bool are_answered = GENERATE(true, false);
    Packet probe = peers.send(Side::client);
    probe.payload.resize(GENERATE(0U, 1U));
    --probe.header.sequence;
    for (int sent = 0; sent < 3; ++sent) {
        probe.header.moment.time = peers.now += 75s;
        capture.read(probe);
        if (are_answered) {
            capture.read(peers.send(Side::server));
        }
    }
    if (!are_answered) {
        expect_first(capture.report(), "unreachable", Party::network, {"keepalives"});
    }
    CHECK(found().empty() == are_answered);
}

TEST_CASE_METHOD(Network, "a reset of an idle connection that stays encrypted") {
    open_tls(peers);
    peers.now += 240s;
    capture.read(peers.send(Side::client, tls_record(Buffer(30))));
    const bool takes_close = GENERATE(true, false);
    if (takes_close) {
        capture.read(peers.send(Side::server));
    }
    capture.read(peers.reset(Side::server));
    CHECK(found() == (takes_close ? "" : "connection_lost"));
}

TEST_CASE("refusals while the client reaches another broker") {
    const int tries_between = GENERATE(1, 5);
    Network network;
    std::uint16_t port = 51'000;
    for (int second = 0; second < 30; ++second) {
        TcpPeers refused(port++, 5672);
        TcpPeers served(port++, 5671);
        refused.now = served.now = TcpPeers::start + second * 1s;
        network.refuse(refused);
        if ((second + 1) % tries_between == 0) {
            network.open_tls(served);
        }
    }
    CHECK(network.found() == (tries_between == 1 ? "" : "connect_failed"));
}

TEST_CASE_METHOD(Network, "the end of a connection that stays encrypted") {
    open_tls(peers);
    const auto [by, silence, expected] = GENERATE(table<Side, Time, const char*>(
        {{Side::server, 240s, "connection_lost"}, {Side::server, 1s, ""}, {Side::client, 240s, ""}}));
    peers.now += silence;
    capture.read({peers.finish(by), peers.finish(other(by))});
    CHECK(found() == expected);
}

TEST_CASE_METHOD(Network, "attempts to connect") {
    TcpPeers second(50'001, peers.send(Side::server).header.source.port);
    SECTION("that are refused") {
        refuse(peers);
        refuse(second);
        expect_first(capture.report(), "connect_failed", Party::server, {"refused 2 attempts"});
        CHECK(capture.report().connections.empty());
    }
    SECTION("until one succeeds") {
        refuse(peers);
        const bool is_soon = GENERATE(true, false);
        second.now += is_soon ? 9s : 11s;
        open_tls(second);
        CHECK(found() == (is_soon ? "" : "connect_failed"));
    }
    SECTION("until one succeeds, after the packet numbers have started again") {
        capture.skip_packets(std::numeric_limits<std::uint32_t>::max() - 100);
        refuse(peers);
        capture.skip_packets(200);
        second.now += 1s;
        open_tls(second);
        CHECK(found().empty());
    }
    SECTION("that get no answer") {
        Packet syn = peers.handshake().front();
        capture.read(syn);
        syn.header.moment.time += 1s;
        capture.read(syn);
        CHECK(found() == "pending");
        capture.last_until(TcpPeers::start + 15s);
        expect_first(capture.report(), "connect_failed", Party::network, {"15 s", "firewall"});
    }
    SECTION("to a port that is no broker's") {
        TcpPeers web(50'002, 8'000);
        refuse(web);
        CHECK(found().empty());
    }
    SECTION("by a load balancer that only checks") {
        capture.read(peers.handshake());
        capture.read(peers.reset(Side::client));
        CHECK(found().empty());
    }
}

TEST_CASE_METHOD(Network, "a TLS hello of which only the first segment is sent") {
    const Buffer hello = client_hello("broker.example");
    capture.read(peers.handshake());
    capture.read(peers.send(Side::client, Bytes(hello).first(hello.size() - 5)));
    capture.last_until(TcpPeers::start + 9s);
    CHECK(found().empty());
    capture.last_until(TcpPeers::start + 11s);
    expect_first(capture.report(), "connect_failed", Party::network, {"hello unanswered for 11 s"});
}

TEST_CASE_METHOD(Network, "a TLS handshake that fails") {
    capture.read(peers.handshake());
    capture.read(peers.send(Side::client, client_hello("broker.example")));
    SECTION("at the hello") {
        capture.read(peers.finish(Side::server));
        return expect_first(capture.report(), "connect_failed", Party::server, {"TLS hello"});
    }
    SECTION("in silence") {
        capture.last_until(TcpPeers::start + 9s);
        CHECK(found().empty());
        capture.last_until(TcpPeers::start + 11s);
        return expect_first(capture.report(), "connect_failed", Party::network,
                            {"hello unanswered for 11 s"});
    }
    capture.read(peers.send(Side::server, server_hello()));
    SECTION("at a certificate that has expired") {
        capture.read({peers.send(Side::client, from_hex("15 0303 0002 02 2d")), peers.finish(Side::client)});
        return expect_first(capture.report(), "connect_failed", Party::server, {"certificate_expired"});
    }
    const auto [last_words, expected] =
        GENERATE(table<Buffer, const char*>({{from_hex("15 0303 0002 02 30"), "unknown_ca"},
                                             {tls_record(Buffer(2)), "certificate"},
                                             {tls_record(Buffer(36)), nullptr}}));
    capture.read({peers.send(Side::client, last_words), peers.finish(Side::client)});
    if (expected != nullptr) {
        expect_first(capture.report(), "connect_failed", Party::client, {expected});
    } else {
        CHECK(found().empty());
    }
}

TEST_CASE("an opening that the broker answers by hanging up") {
    const auto [opening, named] = GENERATE(
        table<Buffer, const char*>({{from_hex("'GET / HTTP/1.1' 0d0a 0d0a"), "HTTP"},
                                    {client_hello("broker.example"), "TLS"},
                                    {from_hex("'PROXY TCP4 192.0.2.7 192.0.2.2 1 2' 0d0a"), "PROXY"}}));
    const Side first = GENERATE(Side::server, Side::client);
    Network network;
    TcpPeers peers(50'000, GENERATE(as<std::uint16_t>{}, 5672, 5673));
    network.capture.read(peers.handshake());
    network.capture.read(
        {peers.send(Side::client, opening), peers.finish(first), peers.finish(other(first))});
    if (first == Side::server) {
        expect_first(network.capture.report(), "header_mismatch", Party::client, {named});
    } else {
        CHECK(network.found().empty());
    }
}

} // namespace
} // namespace mqlens::analysis::test
