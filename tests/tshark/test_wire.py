"""Encodings that the recordings lack, the types of fields, and bytes that do not decode."""

import re
import struct
import uuid

import msgpack
import pytest
from proton import decimal32, decimal64, timestamp, ubyte, uint, ulong

from runner import milliseconds
from scripted import amqp, firemq
from scripted.capture import START, Capture

AN_ID = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")


def test_extended_headers_are_skipped(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    body = amqp.transfer(0, amqp.message(b"behind"))[8:]
    number = peers.client(amqp.raw_frame(body, extended=b"\0\x53\x18\x45" * 3),
                          amqp.raw_frame(b"", extended=b"1234"))
    transfer, heartbeat = tshark.details(capture)[number].frames
    assert (transfer.values("amqp1.doff"), transfer.one("amqp1.body").highlighted) == (["5"], b"behind")
    assert (heartbeat.values("amqp1.doff"), len(heartbeat.all("amqp1.heartbeat"))) == (["3"], 1)
    assert transfer.findings.keys() | heartbeat.findings.keys() <= {"pending"}


def test_descriptors_as_smallulong_ulong_and_symbol(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    styles = [lambda code, _: bytes([0, 0x53, code]), lambda code, _: struct.pack(">xBQ", 0x80, code),
              lambda _, name: bytes([0, 0xA3, len(name)]) + name,
              lambda _, name: struct.pack(">xBI", 0xB3, len(name)) + name]
    numbers = []
    for delivery, style in enumerate(styles):
        numbers.append(peers.client(amqp.raw_frame(
            style(0x14, b"amqp:transfer:list") + amqp.encode([uint(0), uint(delivery), b"t", uint(0)])
            + style(0x73, b"amqp:properties:list") + amqp.encode(["id"])
            + style(0x75, b"amqp:data:binary") + amqp.encode(b"hi"))))
        state = style(0x24, b"amqp:accepted:list") + b"\x45"
        fields = b"\x41" + amqp.encode(uint(delivery)) + b"\x40\x41" + state
        list8 = bytes([0xC0, len(fields) + 1, 5]) + fields
        peers.server(amqp.raw_frame(style(0x15, b"amqp:disposition:list") + list8))
    understood = ('amqp1.performative == "transfer" && amqp1.properties.message_id == "id" '
                  '&& amqp1.body == 68:69 && amqp1.outcome == "accepted" && !amqp1.finding')
    assert tshark.matching(capture, understood, "-2") == numbers


def test_one_type_per_field_whatever_the_encoding(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    message_ids = ["text", ulong(2**64 - 1), AN_ID, b"\x0a\xff"]
    for delivery, (message_id, sequence) in enumerate(zip(message_ids, (0, 7, 70000, 2**32 - 1))):
        peers.client(amqp.transfer(delivery, amqp.message(message_id=message_id, group_sequence=sequence,
                                                          creation_time=START * 1000 + 250)))
    packets = tshark.fields(capture, [f"amqp1.properties.{name}"
                                      for name in ("message_id", "group_sequence", "creation_time")])
    assert packets.every("amqp1.properties.message_id") == ["text", str(2**64 - 1), str(AN_ID), "0aff"]
    assert packets.every("amqp1.properties.group_sequence") == ["0", "7", "70000", "4294967295"]
    assert [milliseconds(shown) for shown in packets.every("amqp1.properties.creation_time")] == \
        [START * 1000 + 250] * 4


def test_text_forms_of_free_values(tshark):
    capture = Capture()
    # The decimals are 123e-2 and -12345e-3 in the binary integer encoding of IEEE 754.
    forms = [(None, "null"), (True, "true"), (False, "false"), (-5, "-5"), (ubyte(200), "200"),
             (b"\xab\x01", "ab01"), (AN_ID, str(AN_ID)),
             (timestamp(START * 1000), "2026-01-31T12:00:00.000Z"),
             ("Grüße", "Grüße"), (decimal32(99 << 23 | 123), "1.23"),
             (decimal64(1 << 63 | 395 << 53 | 12345), "-12.345")]
    entries = {f"k{index}": value for index, (value, _) in enumerate(forms)}
    amqp.publisher(capture.connect()).client(amqp.transfer(0, amqp.message(app=entries, annotations=entries)))
    packets = tshark.fields(capture, ["amqp1.app_property", "amqp1.annotation", "amqp1.app_property.value"])
    expected = [f"{key}={text}" for key, (_, text) in zip(entries, forms)]
    assert packets.every("amqp1.app_property") == packets.every("amqp1.annotation") == expected
    assert packets.every("amqp1.app_property.value") == [text for _, text in forms]


def test_multiple_fields_occur_once_per_element(tshark):
    capture = Capture()
    amqp.start(capture.connect(), client={"offered_capabilities": ["a", "b"], "desired_capabilities": "bare"},
               server={"offered_capabilities": [], "properties": {"product": "mock"}})
    names = ["amqp1.open.offered_capabilities", "amqp1.open.desired_capabilities", "amqp1.entry"]
    packets = tshark.fields(capture, names)
    assert [packets.every(name) for name in names] == [["a", "b"], ["bare"], ["product=mock"]]


def test_absent_fields_are_hidden_with_the_value_in_effect(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    peers.client(amqp.transfer(0))
    numbers = [peers.client(amqp.transfer(1)), peers.server(amqp.disposition(1)),
               firemq.start(capture.connect(5673)).client(firemq.publish(1))]
    packets = tshark.details(capture)
    for number, name, value in zip(numbers, ["amqp1.transfer.settled", "amqp1.disposition.last",
                                             "firemq.mandatory"], "010"):
        assert (packets[number].one(name).value, packets[number].one(name).hidden) == (value, True)
    assert packets[numbers[0]].all("amqp1.transfer.state", "amqp1.transfer.rcv_settle_mode") == []
    assert tshark.matching(capture, "amqp1.transfer.settled == 0 && amqp1.transfer.delivery_id == 1 "
                           "|| amqp1.disposition.last == 1 || firemq.mandatory == 0") == numbers


def test_delivery_states_and_ops_filter_by_name(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    peers.client(amqp.transfer(0), amqp.transfer(1))
    peers.server(amqp.disposition(0))
    numbers = [peers.server(amqp.disposition(1, outcome="modified", delivery_failed=True)),
               firemq.start(capture.connect(5673)).client(firemq.publish(1, headers={"region": "eu"}))]
    assert tshark.matching(capture,
                           '(amqp1.disposition.state == "modified" && amqp1.modified.delivery_failed == 1)'
                           ' || (firemq.op == "publish" && firemq.app_property == "region=eu")') == numbers


def test_unknown_firemq_keys_are_shown_typed_and_nested(tshark):
    capture = Capture()
    peers = firemq.start(capture.connect(5673))
    number = peers.client(firemq.frame("declare_queue", rid=1, name="q",
                                       novel={"inner": [7, -7, 0.5, True, "s"]},
                                       args={"x-max-length": 10}))
    packet = tshark.details(capture)[number]
    assert "x-max-length=10" in packet.values("firemq.entry")
    assert any("novel" in item.label for item in packet.walk())
    for kind, value in [("uint", "7"), ("int", "-7"), ("real", "0.5"), ("bool", "1"), ("string", "s")]:
        assert value in packet.values(f"firemq.value.{kind}")
    assert packet.findings.keys() <= {"pending"}


def test_malformed_amqp_keeps_what_came_before_and_costs_no_later_frame(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    # An attach whose source claims more bytes than the frame has.
    fields = b"\xa1\x04kept\x52\x01\x42\x40\x40\0\x53\x28\xc0\x7f\x01\x40"
    bad_attach = amqp.raw_frame(b"\0\x53\x12" + bytes([0xC0, len(fields) + 1, 6]) + fields)
    bad_section = amqp.transfer(0, amqp.message(subject="kept")[:-6] + b"\xee")
    bodies = [b"\xff\xff\xff\xff", b"\0\x53", b"\0\x53\x13\xd0\xff\xff\xff\xff\0\0\0\1"]
    cases = [bad_attach, bad_section, *map(amqp.raw_frame, bodies)]
    numbers = [peers.client(bad, amqp.transfer(index + 1, amqp.message(message_id="next")))
               for index, bad in enumerate(cases)]
    packets = tshark.details(capture)
    for number in numbers:
        bad, following = packets[number].frames
        assert "malformed" in bad.findings and not packets[number].all("_ws.malformed.expert")
        assert following.values("amqp1.properties.message_id") == ["next"]
    attach, transfer = (packets[number].frames[0] for number in numbers[:2])
    assert attach.values("amqp1.attach.name") == transfer.values("amqp1.properties.subject") == ["kept"]
    assert "source" in attach.findings["malformed"]
    source = bad_attach.index(b"\0\x53\x28")
    assert set(map(int, re.findall(r"\d+", attach.findings["malformed"]))) & set(range(source, source + 5))


@pytest.mark.parametrize("bad", [
    struct.pack(">IBBH", 12, 1, 0, 0) + b"\0\x53\x17\x45",
    struct.pack(">IBBH", 12, 200, 0, 0) + b"\0\x53\x17\x45",
    struct.pack(">IBBH", 0, 2, 0, 0),
], ids=["offset inside the header", "offset past the end", "size zero"])
def test_a_bad_amqp_frame_header_costs_no_later_frame(tshark, bad):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    number = peers.client(bad, *(amqp.transfer(delivery) for delivery in range(3)))
    packets = tshark.fields(capture, ["amqp1.finding.malformed", "amqp1.transfer.delivery_id"])
    assert packets.having("amqp1.finding.malformed") == [number]
    assert packets.every("amqp1.transfer.delivery_id") == ["0", "1", "2"]


def test_malformed_firemq_keeps_what_came_before_and_costs_no_later_frame(tshark):
    capture = Capture()
    peers = firemq.start(capture.connect(5673))
    cut_short = msgpack.packb({"key": "kept", "exchange": "cut short"})[:-3]
    cases = [firemq.raw_frame("publish", cut_short), firemq.raw_frame("publish", b"\x81\xa1k\xc1"),
             firemq.raw_frame("publish", msgpack.packb([1])), struct.pack(">IBI", 6, 0x20, 99) + b"\x80",
             struct.pack(">I", 2) + b"\x03\0"]
    numbers = [peers.client(bad, firemq.publish(0, key="next"), firemq.publish(0, key="last"))
               for bad in cases]
    packets = tshark.details(capture)
    for number in numbers:
        assert "malformed" in packets[number].findings, number
        assert packets[number].values("firemq.key")[-2:] == ["next", "last"], number
    assert packets[numbers[0]].frames[0].values("firemq.key") == ["kept"]
    assert "exchange" in packets[numbers[0]].findings["malformed"]
