"""However the bytes are carried and cut, each frame appears once, in the packet that completes it."""

import itertools
import ssl

import pytest

from runner import PROTOCOLS
from scripted import amqp, firemq
from scripted.capture import CLIENT, Capture
from scripted.carriers import Tls, WebSocket, connect
from scripted.publishing import MESSAGE_ID, Publisher, ids

TRANSPORTS = ("tcp", "tls", "ws", "wss")
passes = pytest.mark.parametrize("passes", [[], ["-2"]], ids=["one pass", "two passes"])


def frames_per_packet(packets):
    return {number: len(packet.frames) for number, packet in packets.items() if packet.frames}


@passes
def test_one_byte_per_segment(tshark, passes):
    capture = Capture()
    amqp_peers, firemq_peers = capture.connect(5672, mss=1), capture.connect(5673, mss=1)
    opening = amqp.frame("open", container_id="c")
    completing = [amqp_peers.client(amqp.HEADER), amqp_peers.server(amqp.HEADER),
                  amqp_peers.client(opening), amqp_peers.server(opening), amqp_peers.client(amqp.HEARTBEAT),
                  firemq_peers.client(firemq.MAGIC), firemq_peers.client(firemq.hello()),
                  firemq_peers.server(firemq.frame("welcome", ver=1)),
                  firemq_peers.client(firemq.frame("ping"))]
    packets = tshark.details(capture, *passes)
    assert frames_per_packet(packets) == dict.fromkeys(completing, 1)
    assert {name for packet in packets.values() for name in packet.findings} <= {"pending"}


@passes
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_cut_over_every_transport(tshark, protocol, passes):
    capture, expected = Capture(), []
    for transport, mss in itertools.product(TRANSPORTS, (3, 7, 9, 50, 61, 1460)):
        publisher = Publisher(capture, protocol, transport)
        # Wireshark's WebSocket dissector itself needs the first bytes of a frame in one segment.
        size = mss if transport in ("tcp", "tls", "wss") else max(mss, 1460)
        publisher.send(*(publisher.frame(b"x" * length) for length in (0, 1, 70, 300, 2)), mss=size)
        publisher.accept()
        expected += ids(range(5))
    packets = tshark.fields(capture, [MESSAGE_ID[protocol], f"{protocol}.settles", f"{protocol}.finding"],
                            *passes)
    assert packets.every(MESSAGE_ID[protocol]) == expected
    assert len(packets.every(f"{protocol}.settles")) == len(expected)
    assert packets.having(f"{protocol}.finding") == []


@passes
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_frames_across_tls_records(tshark, protocol, passes):
    capture, sizes = Capture(), (5, 37, 100)
    for record_size in sizes:
        publisher = Publisher(capture, protocol, "tls")
        publisher.send(*(publisher.frame(b"x" * 30) for _ in range(6)), record_size=record_size, mss=300)
    assert tshark.fields(capture, [MESSAGE_ID[protocol]], *passes).every(MESSAGE_ID[protocol]) == \
        ids(range(6)) * len(sizes)


@passes
def test_amqp_frames_span_and_share_websocket_messages(tshark, passes):
    capture, cases = Capture(), list(itertools.product(("ws", "wss"), (1, 5, 8, 64, 150, 5000)))
    for transport, message_size in cases:
        publisher = Publisher(capture, "amqp1", transport)
        stream = b"".join(publisher.frame(b"x" * 30) for _ in range(4))
        for start in range(0, len(stream), 3 * message_size):
            publisher.send(stream[start:start + 3 * message_size], message_size=message_size)
        publisher.accept()
    packets = tshark.fields(capture, [MESSAGE_ID["amqp1"], "amqp1.finding"], *passes)
    assert packets.every(MESSAGE_ID["amqp1"]) == ids(range(4)) * len(cases)
    assert packets.having("amqp1.finding") == []


def test_the_report_names_each_transport_and_address_family(tshark):
    capture, expected = Capture(), []
    for protocol, transport, ipv6 in itertools.product(PROTOCOLS, TRANSPORTS, (False, True)):
        publisher = Publisher(capture, protocol, transport, ipv6=ipv6)
        publisher.publish()
        publisher.accept()
        publisher.close()
        host = "[2001:db8::1]" if ipv6 else "192.0.2.1"
        expected.append((protocol, transport, f"{host}:{publisher.peers.tcp.port['server']}", 1))
    report = tshark.report(capture)
    assert [(one["protocol"], one["transport"], one["server"], one["links"][0]["messages"])
            for one in report["connections"]] == expected
    assert report["findings"] == []


@passes
def test_in_band_tls_upgrade(tshark, passes):
    capture, upgrades = Capture(), []
    for port, version in (5672, ssl.TLSVersion.TLSv1_3), (5672, ssl.TLSVersion.TLSv1_2), \
            (17000, ssl.TLSVersion.TLSv1_3):
        plain = capture.connect(port)
        upgrades += [plain.client(amqp.TLS_HEADER), plain.server(amqp.TLS_HEADER)]
        peers = Tls(plain, version)
        amqp.login(peers)
        amqp.publisher(peers)
        peers.client(amqp.transfer(0, amqp.message(b"x" * 5000, message_id="inside")))
        peers.server(amqp.disposition(0))
    packets = tshark.fields(capture, ["amqp1.protocol_id", MESSAGE_ID["amqp1"], "amqp1.finding"], *passes)
    assert [number for number, packet in packets.items() if packet["amqp1.protocol_id"] == ["2"]] == upgrades
    assert packets.every("amqp1.protocol_id") == ["2", "2", "3", "3", "0", "0"] * 3
    assert packets.every(MESSAGE_ID["amqp1"]) == ["inside"] * 3
    assert packets.having("amqp1.finding") == []


def test_in_band_tls_without_keys_is_encrypted_not_malformed(tshark):
    capture = Capture()
    plain = capture.connect()
    plain.client(amqp.TLS_HEADER)
    plain.server(amqp.TLS_HEADER)
    amqp.publisher(Tls(plain))
    report = tshark.report(capture, decrypt=False)
    assert [(one["transport"], one["encrypted"]) for one in report["connections"]] == [("tls", True)]
    assert report.alarms == set()


def test_websocket_subprotocols_and_none(tshark):
    capture = Capture()
    offers = ["amqp", "AMQPWSB10", "wsrelayedamqp", "binary", None]
    for subprotocol in offers:
        amqp.start(WebSocket(capture.connect(80), subprotocol))
    for subprotocol in "firemq.v1", None:
        firemq.start(WebSocket(capture.connect(15672), subprotocol, "/fire"))
    packets = tshark.fields(capture, ["amqp1.open.container_id", "firemq.op", "firemq.len", "firemq.magic"])
    assert packets.every("amqp1.open.container_id") == ["client", "broker"] * len(offers)
    assert [int(op, 0) for op in packets.every("firemq.op")] == [1, 2] * 2
    assert packets.every("firemq.len") + packets.every("firemq.magic") == []


@passes
def test_fragmented_websocket_messages_with_a_ping_between(tshark, passes):
    capture, completing = Capture(), []
    for protocol in PROTOCOLS:
        publisher = Publisher(capture, protocol, "ws")
        socket, message = publisher.peers, publisher.frame(b"x" * 100)[4 * (protocol == "firemq"):]
        socket.under.client(socket.frame(CLIENT, message[:20], final=False))
        socket.under.client(socket.frame(CLIENT, b"alive?", WebSocket.PING))
        completing.append(socket.under.client(socket.frame(CLIENT, message[20:], WebSocket.CONTINUATION)))
    packets = tshark.fields(capture, list(MESSAGE_ID.values()), *passes)
    assert [packets.having(name) for name in MESSAGE_ID.values()] == [[number] for number in completing]


def test_protocol_column(tshark):
    capture = Capture()
    expected = {Publisher(capture, protocol, transport).publish(b"\0\1"): text for transport in TRANSPORTS
                for protocol, text in (("amqp1", "AMQP1.0"), ("firemq", "FireMQ"))}
    packets = tshark.fields(capture, ["protocol"])
    assert {number: packets[number]["protocol"] for number in expected} == expected


def test_tcp_sequence_numbers_wrap(tshark):
    capture = Capture()
    peers = connect(capture, "amqp1", "tcp", first_sequence=2**32 - 700, mss=100)
    amqp.publisher(peers).client(*(amqp.transfer(n, amqp.message(message_id=f"m{n}")) for n in range(20)))
    peers.server(amqp.disposition(0, 19))
    packets = tshark.fields(capture, [MESSAGE_ID["amqp1"], "amqp1.finding"], "-2")
    assert packets.every(MESSAGE_ID["amqp1"]) == ids(range(20))
    assert packets.having("amqp1.finding") == []
