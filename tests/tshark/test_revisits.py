"""The GUI visits packets in any order and dissects again when a preference changes. So does sharkd."""

import random
import shutil

import pytest

from recordings import RECORDINGS
from scripted import amqp
from scripted.capture import Capture
from scripted.publishing import Publisher

pytestmark = pytest.mark.skipif(not shutil.which("sharkd"), reason="sharkd is not installed")
# Not the capture with AMQP 0-9-1 in it: what the stock dissector shows does depend on the order.
STATEFUL = ["proton-interleaved-aborted", "websocket-split-and-packed", "rabbitmq-tls13",
            "sessions-links-handle-reuse", "servicebus-cbs-management-batch",
            "rabbitmq-outcomes-presettled-unsettled", "firemq_consume", "firemq_wss", "firemq_encodings"]


def visits(numbers):
    return [("frame", {"frame": number, "proto": True, "columns": True}) for number in numbers]


def preference(name, value):
    return "setconf", {"name": name, "value": str(value)}


def assert_order_does_not_matter(tshark, capture, numbers):
    path = tshark.file(capture)
    keys = path.with_suffix(".keys")
    load = [*([preference("tls.keylog_file", keys)] if keys.exists() else []), ("load", {"file": str(path)})]
    shuffled = random.Random(1).sample(numbers, len(numbers))
    # A process of its own for the first order, so that no earlier visit can have prepared the others.
    forward = dict(zip(numbers, tshark.sharkd(load + visits(numbers))[len(load):]))
    assert any(node.get("f") in ("amqp1", "firemq") for shown in forward.values() for node in shown["tree"])
    order = numbers[::-1] + shuffled
    for number, shown in zip(order, tshark.sharkd(load + visits(order))[len(load):], strict=True):
        assert shown == forward[number], f"packet {number}"


@pytest.mark.parametrize("name", STATEFUL)
def test_recordings_in_any_order(tshark, name):
    recording = RECORDINGS[name]
    assert_order_does_not_matter(tshark, recording.path, list(range(1, recording.frames[-1]["packet"] + 1)))


def test_damaged_streams_in_any_order(tshark):
    capture = Capture()
    for protocol in "amqp1", "firemq":
        with capture.missing():
            publisher = Publisher(capture, protocol, mss=200)
        publisher.send(*(publisher.frame(b"x" * 90) for _ in range(40)), lose=(0, 7, 8, 15))
        publisher.accept()
    assert_order_does_not_matter(tshark, capture, list(range(1, capture.last_packet + 1)))


def test_a_reload_forgets_the_old_state_and_obeys_new_preferences(tshark):
    capture = Capture()
    peers = amqp.consumer(capture.connect(), credit=1)
    parts = amqp.transfers(0, amqp.message(b"x" * 100), 40)
    stalled = [peers.server(part) for part in parts]
    capture.wait(5)
    peers.client(amqp.disposition(0))
    Publisher(capture, "firemq").publish()
    everything = visits(range(1, capture.last_packet + 1))
    load = ("load", {"file": str(tshark.file(capture))})
    stalls = ("frames", {"filter": "amqp1.finding.credit_stall"})
    replies = tshark.sharkd([load, *everything,
                             preference("amqp1.stall_ms", 2000), load, stalls,
                             preference("amqp1.stall_ms", 10000), load, *everything])
    before, after = replies[1:1 + len(everything)], replies[-len(everything):]
    assert "credit_stall" not in str(before)
    assert {packet["num"] for packet in replies[len(everything) + 3]} & set(stalled)
    assert after == before
