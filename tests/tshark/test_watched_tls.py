"""TLS that may be plain HTTPS is left to Wireshark until its content shows a broker's protocol."""

import itertools
import re
from collections import defaultdict

import pytest

from runner import PROTOCOLS
from scripted import amqp
from scripted.capture import CLIENT, SERVER, Capture
from scripted.carriers import SERVICE_BUS, Tls, WebSocket
from scripted.publishing import MESSAGE_ID, Publisher, ids

SUBPROTOCOLS = {"amqp1": "amqp", "firemq": "firemq.v1"}
MESSAGES = 3
# With ALPN, Wireshark offers the upgrade to no heuristic. Without a subprotocol, only the messages tell.
OPENINGS = {"subprotocol": ((), True), "ALPN and subprotocol": (("http/1.1",), True),
            "ALPN alone": (("http/1.1",), False)}
any_opening = pytest.mark.parametrize("opening", OPENINGS)
both = pytest.mark.parametrize("protocol", PROTOCOLS)


def publish(peers, protocol):
    publisher = Publisher(None, protocol, address=f"orders-{peers.tcp.port[CLIENT]}", peers=peers)
    for _ in range(MESSAGES):
        publisher.publish()
    publisher.accept()
    publisher.close()


def open_wss(tcp, protocol, opening):
    alpn, has_subprotocol = OPENINGS[opening]
    return WebSocket(Tls(tcp, alpn=alpn), SUBPROTOCOLS[protocol] if has_subprotocol else None)


def publish_in_wss(tcp, protocol, opening):
    publish(open_wss(tcp, protocol, opening), protocol)


def assert_honest(report):
    """Nobody is blamed, no message counts twice, and a connection that lacks messages says so."""
    assert report.alarms == set()
    messages, admits_loss = defaultdict(int), {gap["stream"] for gap in report.named("gap")}
    for connection in report["connections"]:
        messages[connection["stream"]] += sum(link["messages"] for link in connection["links"])
        if connection["encrypted"]:
            admits_loss.add(connection["stream"])
    assert len(messages) == len(report["connections"]) > 0
    assert {stream for stream, count in messages.items() if count != MESSAGES} <= admits_loss
    assert max(messages.values()) <= MESSAGES


@pytest.fixture(scope="module")
def disordered(tshark):
    """A connection for each packet that may be late or repeated, from the TLS hello to the login."""
    capture = Capture()
    for protocol, opening, which in itertools.product(PROTOCOLS, OPENINGS, range(4, 12)):
        for damage, by in (capture.delay, 1), (capture.delay, 2), (capture.delay, 4), (capture.repeat, 2):
            first = capture.last_packet
            publish_in_wss(capture.connect(443), protocol, opening)
            damage(first + which, by)
    return tshark.file(capture)


@pytest.mark.parametrize("options", [[], ["-o", "tcp.reassemble_out_of_order:TRUE"],
                                     ["-o", "tcp.analyze_sequence_numbers:FALSE"]], ids=" ".join)
def test_a_late_or_repeated_packet_blames_nobody(tshark, disordered, options):
    report = tshark.report(disordered, *options)
    assert_honest(report)
    unread = sum(one["connections"] for one in report["unchecked"] if "other TLS" in one["text"])
    assert len(report["connections"]) + unread == len(PROTOCOLS) * len(OPENINGS) * 8 * 4
    # Without a report, nothing waits for a segment that has been acknowledged.
    for passes in [], ["-2"]:
        listing = tshark.text(disordered, "-q", "-z", "expert,warn", *options, *passes)
        assert re.findall(r"(?im)^ +\d+ +\w+ +(?:amqp1|firemq)\b.*", listing) == []


@any_opening
def test_two_swapped_first_messages_blame_nobody(tshark, opening):
    capture = Capture()
    peers = open_wss(capture.connect(443), "amqp1", opening)
    first = peers.client(amqp.HEADER)
    peers.client(amqp.frame("open", container_id="client"))
    capture.delay(first, by=1)
    peers.server(amqp.HEADER, amqp.frame("open", container_id="broker"))
    peers.client(amqp.frame("close"))
    peers.server(amqp.frame("close"))
    peers.tcp.fin()
    report = tshark.report(capture, "-o", "tcp.analyze_sequence_numbers:FALSE")
    [connection] = report["connections"]
    assert report.alarms == set()
    assert connection["encrypted"] or connection["ending"] == "closed by the client"


@any_opening
@pytest.mark.parametrize("side", [CLIENT, SERVER])
def test_offloaded_checksums_cost_no_message(tshark, opening, side):
    """Wireshark's WebSocket dissector passes on nothing from a segment whose checksum is wrong."""
    capture = Capture()
    for protocol in PROTOCOLS:
        publish_in_wss(capture.connect(443, bad_checksums=[side]), protocol, opening)
    report = tshark.report(capture, "-o", "tcp.check_checksum:TRUE")
    assert (report.messages, report["findings"]) == (2 * MESSAGES, [])


@any_opening
def test_wss_is_read_while_tcp_does_not_reassemble(tshark, opening):
    capture = Capture()
    for protocol in PROTOCOLS:
        publish_in_wss(capture.connect(443), protocol, opening)
    options = "-o", "tcp.desegment_tcp_streams:FALSE"
    report = tshark.report(capture, *options)
    assert (report.messages, report["findings"], report.unread) == (2 * MESSAGES, [], [])
    packets = tshark.fields(capture, list(MESSAGE_ID.values()), "-2", *options)
    assert [packets.every(name) for name in MESSAGE_ID.values()] == [ids(range(MESSAGES))] * 2


@any_opening
def test_a_hello_in_several_packets_needs_tcp_to_reassemble(tshark, opening):
    """A post-quantum key makes it that long."""
    capture = Capture()
    publish_in_wss(capture.connect(443, mss=150), "amqp1", opening)
    report = tshark.report(capture)
    assert (report.messages, report["findings"], report.unread) == (MESSAGES, [], [])
    report = tshark.report(capture, "-o", "tcp.desegment_tcp_streams:FALSE")
    assert (report.messages, report["findings"]) == (0, [])
    assert [one["connections"] for one in report.unread] == [1]


@pytest.mark.parametrize("alpn", [(), ["http/1.1"]])
@pytest.mark.parametrize("subprotocol", ["AMQPWSB10", None])
def test_wss_to_service_bus_is_read(tshark, alpn, subprotocol):
    capture = Capture()
    publish(WebSocket(Tls(capture.connect(443), host=SERVICE_BUS, alpn=alpn), subprotocol), "amqp1")
    report = tshark.report(capture)
    assert (report.messages, report["findings"], report.unread) == (MESSAGES, [], [])
    field = MESSAGE_ID["amqp1"]
    assert tshark.fields(capture, [field], "-2").every(field) == ids(range(MESSAGES))


def test_a_late_packet_to_service_bus_is_named_and_its_remedy_works(tshark):
    capture = Capture()
    peers = WebSocket(Tls(capture.connect(443), host=SERVICE_BUS), "AMQPWSB10")
    publish(peers, "amqp1")
    client_hello = 4
    capture.delay(client_hello, by=2)
    [entry] = tshark.report(capture).unread
    assert "late or missing" in entry["text"] and "amqp1.tls.port" in entry["text"]
    assert tshark.report(capture, "-o", "amqp1.tls.port:443").messages == MESSAGES


def ask_http_proxy(tcp, target):
    tcp.client(b"CONNECT %s HTTP/1.1\r\nHost: %s\r\n\r\n" % (target, target))
    tcp.server(b"HTTP/1.1 200 Connection established\r\n\r\n")
    return tcp


def ask_socks_proxy(tcp, port):
    address = bytes([1, 192, 0, 2, 7]) + port.to_bytes(2, "big")
    tcp.client(b"\5\1\0")
    tcp.server(b"\5\0")
    tcp.client(b"\5\1\0", address)
    tcp.server(b"\5\0\0", address)
    return tcp


TUNNELS = {
    "HTTP": lambda capture: ask_http_proxy(capture.connect(3128), b"broker.example:443"),
    "HTTP to IPv6": lambda capture: ask_http_proxy(capture.connect(3128), b"[2001:db8::7]:443"),
    "SOCKS": lambda capture: ask_socks_proxy(capture.connect(1080), 443),
    "HTTP, then SOCKS": lambda capture: ask_socks_proxy(
        ask_http_proxy(capture.connect(3128), b"socks.example:1080"), 443
    ),
    "SOCKS, then HTTP": lambda capture: ask_http_proxy(
        ask_socks_proxy(capture.connect(1080), 3128), b"broker.example:443"
    ),
}


@any_opening
@pytest.mark.parametrize("tunnel", TUNNELS.values(), ids=TUNNELS)
def test_decryption_goes_on_in_a_proxys_tunnel(tshark, tunnel, opening):
    capture = Capture()
    for protocol in PROTOCOLS:
        publish_in_wss(tunnel(capture), protocol, opening)
    report = tshark.report(capture)
    assert (report.messages, report["findings"], report.unread) == (2 * MESSAGES, [], [])
    packets = tshark.fields(capture, list(MESSAGE_ID.values()), "-2")
    assert [packets.every(name) for name in MESSAGE_ID.values()] == [ids(range(MESSAGES))] * 2


@both
@pytest.mark.parametrize("host", [b"broker.example", b"[2001:db8::7]", b"[2001:470::7]", b"[::1]"])
def test_tls_to_a_brokers_port_is_decrypted_in_an_http_proxys_tunnel(tshark, protocol, host):
    capture = Capture()
    publish(Tls(ask_http_proxy(capture.connect(3128), host + b":5671")), protocol)
    report = tshark.report(capture)
    assert (report.messages, report["findings"], report.unread) == (MESSAGES, [], [])
    field = MESSAGE_ID[protocol]
    assert tshark.fields(capture, [field], "-2").every(field) == ids(range(MESSAGES))


@both
@pytest.mark.parametrize("transport", ["ws", "tls", "wss"])
def test_a_connection_without_its_syn_is_read_once_and_whole(tshark, protocol, transport):
    capture = Capture()
    with capture.missing():
        peers = capture.connect({"ws": 80, "tls": 5671, "wss": 443}[transport])
    if transport != "ws":
        peers = Tls(peers)
    if transport != "tls":
        peers = WebSocket(peers, SUBPROTOCOLS[protocol])
    publish(peers, protocol)
    report = tshark.report(capture)
    assert (len(report["connections"]), report.messages, report.alarms) == (1, MESSAGES, set())
