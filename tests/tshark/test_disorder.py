"""A capture that holds every byte gives the clean result, and what it lacks is never a peer's fault."""

import itertools
import ssl

import pytest

from runner import PROTOCOLS
from scripted import amqp, amqp091, firemq
from scripted.capture import Capture
from scripted.carriers import Tls, connect
from scripted.publishing import MESSAGE_ID, Publisher, ids

TCP_PREFERENCES = [[], ["-o", "tcp.reassemble_out_of_order:TRUE"],
                   ["-o", "tcp.analyze_sequence_numbers:FALSE"],
                   ["-o", "tcp.desegment_tcp_streams:FALSE"], ["-2"]]


def publish_with_a_late_packet(capture, protocol, transport):
    publisher = Publisher(capture, protocol, transport)
    sent = [publisher.publish(b"x" * 2000) for _ in range(6)]
    capture.delay(sent[1], by=5)
    publisher.accept()
    publisher.close()


@pytest.mark.parametrize("options", TCP_PREFERENCES, ids=" ".join)
def test_a_fast_retransmit_costs_the_report_nothing(tshark, options):
    capture = Capture()
    for protocol in PROTOCOLS:
        for transport in "tcp", "tls", "ws", "wss":
            publish_with_a_late_packet(capture, protocol, transport)
    report = tshark.report(capture, *options)
    assert [sum(link["outcomes"].values()) for link in report.links] == [6] * 8
    assert report["findings"] == []


@pytest.mark.parametrize("transport, options", [
    ("tls", []), ("tls", ["-2"]), ("tcp", ["-o", "mqlens.wait_for_late_segments:TRUE"]),
    ("tcp", ["-2", "-o", "mqlens.wait_for_late_segments:TRUE"]), ("ws", TCP_PREFERENCES[1])])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_packets_show_each_message_once_after_a_fast_retransmit(tshark, protocol, transport, options):
    capture = Capture()
    publish_with_a_late_packet(capture, protocol, transport)
    packets = tshark.fields(capture, [MESSAGE_ID[protocol], f"{protocol}.finding"], *options)
    assert packets.every(MESSAGE_ID[protocol]) == ids(range(6))
    assert packets.having(f"{protocol}.finding") == []


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_servers_hello_that_is_recorded_first_still_gives_keys(tshark, version):
    capture = Capture()
    peers = amqp.publisher(Tls(capture.connect(5671), version))
    peers.client(amqp.transfer(0, settled=True))
    capture.delay(4, by=1)
    report = tshark.report(capture)
    assert (report.messages, report["findings"]) == (1, [])


def test_a_saved_selection_without_its_fin_shows_no_silence(tshark):
    capture = Capture()
    first = firemq.start(capture.connect(5673), heartbeat=5)
    first.fin()
    capture.wait(60)
    firemq.close(firemq.start(capture.connect(5673), heartbeat=5))
    selection = tshark.folder() / "selection.pcapng"
    tshark.output(capture, "-Y", "firemq", "-w", selection)
    report = tshark.report(selection)
    assert (len(report["connections"]), report.alarms) == (2, set())


def test_report_and_packets_measure_a_silence_alike(tshark):
    capture = Capture()
    amqp.publisher(capture.connect(), credit=0)
    capture.wait(40)
    capture.connect(17000)
    [stall] = tshark.report(capture).named("credit_stall")
    assert "40 s" in stall["text"]
    assert stall["text"].startswith(tshark.details(capture, "-2")[stall["packet"]].findings["credit_stall"])


@pytest.mark.parametrize("transport", ["tcp", "tls", "ws", "wss"])
def test_the_layer_operator_finds_the_first_layer(tshark, transport):
    capture = Capture()
    sent = Publisher(capture, "amqp1", transport).publish()
    assert tshark.matching(capture, "amqp1.channel#1 == 0 && amqp1.properties") == [sent]


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_any_one_packet_of_a_tls_connection_may_be_late(tshark, version):
    capture, count = Capture(), 0
    for which, by in itertools.product(range(2, 13), (1, 2, 4)):
        first = capture.last_packet
        peers = amqp.publisher(Tls(capture.connect(5671), version))
        for number in range(3):
            peers.client(amqp.transfer(number))
            peers.server(amqp.disposition(number))
        amqp.close(peers)
        capture.delay(first + which, by)
        count += 3
    report = tshark.report(capture)
    assert (report.messages, report["findings"]) == (count, [])


def test_a_read_filter_shows_no_frame_with_another_packets_bytes(tshark):
    capture = Capture()
    publisher = Publisher(capture, "amqp1")
    sent = publisher.publish(b"x" * 100)
    publisher.accept()
    capture.delay(sent, by=1)
    packets = tshark.fields(capture, ["amqp1.transfer.delivery_id", "amqp1.disposition.first"],
                            "-2", "-R", "amqp1", "-o", "mqlens.wait_for_late_segments:TRUE")
    assert packets.every("amqp1.transfer.delivery_id") == packets.every("amqp1.disposition.first") == ["0"]


@pytest.mark.parametrize("passes", [[], ["-2"]], ids=["one pass", "two passes"])
@pytest.mark.parametrize("protocol", [*PROTOCOLS, "amqp091"])
def test_two_swapped_segments_cost_the_packets_nothing(tshark, protocol, passes):
    capture, how = Capture(), {"mss": 500, "order": [0, 2, 1, *range(3, 10)]}
    for transport in "tcp", "tls":
        if protocol == "amqp091":
            peers = amqp091.start(connect(capture, "amqp1", transport))
            peers.client(*(frame for _ in range(6) for frame in amqp091.publish(b"x" * 300)), **how)
        else:
            publisher = Publisher(capture, protocol, transport)
            publisher.send(*(publisher.frame(b"x" * 300) for _ in range(6)), **how)
    message, gap = f"{protocol}.message", f"{protocol}.finding.gap"
    packets = tshark.fields(capture, [message, gap], *passes)
    assert (len(packets.every(message)), packets.having(gap)) == (12, [])
