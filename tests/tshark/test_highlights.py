"""Clicking an item selects its bytes, and derived items say that they are derived."""

import msgpack
import pytest
from proton import symbol, uint

from scripted import amqp, firemq
from scripted.capture import Capture


def assert_highlights(item, stream, start, encoded, content):
    """An item covers its value, with or without the type code and length before it, and nothing else."""
    assert stream.count(encoded) == 1
    end = start + stream.index(encoded) + len(encoded)
    assert (item.position + item.size, item.size) in ((end, len(encoded)), (end, len(content))), item.label


def test_amqp_values(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    message = amqp.message(b"the body", subject="s" * 300, content_type="a/b", group_sequence=0x01020304)
    sent = amqp.HEARTBEAT + amqp.transfer(0, message, delivery_tag=b"tag!")
    number = peers.client(sent)
    heartbeat, transfer = tshark.details(capture)[number].frames
    start = heartbeat.position
    assert (heartbeat.size, transfer.position, transfer.size) == (8, start + 8, len(sent) - 8)
    assert [(item.position - transfer.position, item.size)
            for item in transfer.all("amqp1.size", "amqp1.doff", "amqp1.type", "amqp1.channel")] == \
        [(0, 4), (4, 1), (5, 1), (6, 2)]
    for name, value, content in [("transfer.delivery_tag", b"tag!", b"tag!"),
                                 ("properties.subject", "s" * 300, b"s" * 300),
                                 ("properties.content_type", symbol("a/b"), b"a/b"),
                                 ("properties.group_sequence", uint(0x01020304), b"\1\2\3\4")]:
        assert_highlights(transfer.one(f"amqp1.{name}"), sent, start, amqp.encode(value), content)
    assert transfer.one("amqp1.body").highlighted == b"the body"
    assert transfer.one("amqp1.payload").highlighted == message
    assert transfer.one("amqp1.message").size == len(message)


@pytest.mark.parametrize("protocol", ["amqp1", "firemq"])
def test_map_entries(tshark, protocol):
    capture = Capture()
    entries = {"region": "europe", "note": "n" * 40}
    if protocol == "amqp1":
        peers, encode = amqp.publisher(capture.connect()), amqp.encode
        sent = amqp.transfer(0, amqp.message(app=entries))
    else:
        peers, encode = firemq.start(capture.connect(5673)), msgpack.packb
        sent = firemq.publish(1, headers=entries)
    number = peers.client(sent)
    [frame] = tshark.details(capture)[number].frames
    for item, (key, value) in zip(frame.all(f"{protocol}.app_property"), entries.items(), strict=True):
        assert item.highlighted == encode(key) + encode(value)
        assert_highlights(item.one(f"{item.name}.key"), sent, frame.position, encode(key), key)
        assert_highlights(item.one(f"{item.name}.value"), sent, frame.position, encode(value), value)


def test_firemq_keys(tshark):
    capture = Capture()
    sent = firemq.publish(1, b"the body", key="k" * 300, props={"expiration": 70000})
    number = firemq.start(capture.connect(5673)).client(sent)
    [frame] = tshark.details(capture)[number].frames
    assert [(item.position - frame.position, item.size)
            for item in frame.all("firemq.len", "firemq.op", "firemq.hlen")] == [(0, 4), (4, 1), (5, 4)]
    for name, value in [("key", "k" * 300), ("props.expiration", 70000)]:
        entry = msgpack.packb(name.split(".")[-1]) + msgpack.packb(value)
        assert frame.one(f"firemq.{name}").highlighted in (entry, msgpack.packb(value))
    assert frame.one("firemq.body").highlighted == b"the body"


def test_derived_items_are_marked_as_generated(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    numbers = [peers.client(amqp.transfer(0)), peers.server(amqp.disposition(0))]
    peers = firemq.start(capture.connect(5673))
    numbers.append(firemq.subscribe(peers))
    numbers += [peers.server(firemq.deliver(1)), peers.client(firemq.frame("ack", tag=1))]
    _, *trees = tshark.sharkd([("load", {"file": str(tshark.file(capture))}),
                               *(("frame", {"frame": number, "proto": True}) for number in numbers)])

    def marks(nodes):
        for node in nodes:
            yield node.get("f", "").split(" ")[0], node.get("g", False)
            yield from marks(node.get("n", []))

    seen = {mark for tree in trees for mark in marks(tree["tree"])}
    derived = ["link_index", "address", "credit_left", "outcome", "settled_in", "settle_time", "settles"]
    generated = [*(f"{protocol}.{name}" for protocol in ("amqp1", "firemq") for name in derived),
                 "amqp1.link", "amqp1.window_left", "amqp1.message.transfers", "firemq.response_in"]
    on_the_wire = ["amqp1.transfer.delivery_id", "amqp1.size", "amqp1.body", "firemq.tag", "firemq.op"]
    assert {(name, mark) for name, mark in seen if name in generated + on_the_wire} == \
        {(name, name in generated) for name in generated + on_the_wire}
