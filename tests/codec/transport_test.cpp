// SPDX-License-Identifier: MIT
#include "catch.hpp"
#include "codec/transport/http.hpp"
#include "codec/transport/proxy.hpp"
#include "codec/transport/tls.hpp"
#include "hex.hpp"

namespace mqlens::test {
namespace {

/// Checks that `read` waits for every part of the message, and then takes no more than it.
void check_preamble(std::string_view hex, std::uint16_t port, const auto& read) {
    const Buffer message = from_hex(hex);
    CAPTURE(hex);
    for (std::size_t size = 1; size < message.size(); ++size) {
        CHECK(read(Bytes(message).first(size)).match == Match::maybe);
    }
    const proxy::Preamble whole = read(join({message, as_bytes("AMQP")}));
    CHECK(whole.match == Match::yes);
    CHECK(whole.size == message.size());
    CHECK(whole.port == port);
}

TEST_CASE("a PROXY header of either version is measured") {
    check_preamble("'PROXY TCP4 192.0.2.1 192.0.2.2 50000 5672' 0d0a", 0, proxy::read_header);
    check_preamble("0d0a0d0a000d0a 'QUIT' 0a 21 11 000c c0000201 c0000202 c350 1628", 0, proxy::read_header);
    CHECK(proxy::read_header(as_bytes("PROPFIND /")).match == Match::no);
}

TEST_CASE("a SOCKS handshake is followed to its end") {
    proxy::Socks client;
    proxy::Socks server;
    const auto from_client = [&](Bytes bytes) { return client.read_from_client(bytes); };
    const auto from_server = [&](Bytes bytes) { return server.read_from_server(bytes); };
    SECTION("version 5, with a password and a host name") {
        check_preamble("05 02 00 02", 0, from_client);
        check_preamble("05 02", 0, from_server);
        check_preamble("01 03 'ann' 02 'pw'", 0, from_client);
        check_preamble("01 00", 0, from_server);
        check_preamble("05 01 00 03 06 'broker' 1627", 5671, from_client);
        check_preamble("05 00 00 01 00000000 0000", 0, from_server);
    }
    SECTION("version 4a") {
        check_preamble("04 01 1628 00000001 'ann' 00 'broker' 00", 5672, from_client);
        check_preamble("00 5a 0000 00000000", 0, from_server);
    }
    CHECK(from_client(from_hex("05 01 00")).match == Match::no);
    CHECK(from_server(from_hex("05 00")).match == Match::no);
}

TEST_CASE("an HTTP head tells of a tunnel or an upgrade") {
    CHECK_FALSE(http::Head::read(as_bytes("CONNECT broker:5671 HTTP/1.1\r\nHost: broker\r\n")));
    CHECK(http::Head::read(as_bytes("CONNECT [::1]:5671 HTTP/1.1\r\n\r\n")).value().tunnel_port() == 5671);
    CHECK(http::Head::read(as_bytes("CONNECT broker:443 HTTP/1.1\r\n\r\n")).value().target() == "broker:443");

    const std::string_view refusal = "HTTP/1.1 407 Who are you\r\ncontent-LENGTH:  3\r\n\r\nno.";
    const http::Head head = http::Head::read(as_bytes(refusal)).value();
    CHECK(head.status() == 407U);
    CHECK(head.size() + head.content_length() == refusal.size());
    CHECK_FALSE(head.upgrades_to_websocket());
    CHECK(http::Head::read(as_bytes("GET / HTTP/1.1\r\nUpgrade: WebSocket\r\n\r\n"))
              .value()
              .upgrades_to_websocket());
}

TEST_CASE("a client's hello gives its server name and protocols, as far as it goes") {
    const Buffer record = join({from_hex("16 0301 0053 01 00004f 0303"), Buffer(32),
                                from_hex("00 0002 1301 01 00 0024"
                                         "0010 000e 000c 02 'h2' 08 'http/1.1'"
                                         "0000 000e 000c 00 0009 'b.example'")});
    const tls::ClientHello hello = tls::read_client_hello(record).value();
    CHECK(hello.server_name == "b.example");
    CHECK(hello.protocols == std::vector<std::string_view>{"h2", "http/1.1"});
    for (std::size_t size = 6; size < record.size(); ++size) {
        const Buffer cut(record.begin(), record.begin() + static_cast<std::ptrdiff_t>(size));
        CHECK(hello.server_name.starts_with(tls::read_client_hello(cut).value().server_name));
    }
    CHECK_FALSE(tls::read_client_hello(from_hex("17 0303 0002 01 00")));
}

} // namespace
} // namespace mqlens::test
