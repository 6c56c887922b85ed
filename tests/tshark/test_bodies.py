"""Message bodies go to Wireshark's dissectors for their content types."""

import gzip
import re
import uuid
import zlib

import pytest
from proton import timestamp, ulong

from runner import PROTOCOLS, milliseconds
from scripted import amqp
from scripted.capture import START, Capture
from scripted.publishing import MESSAGE_ID, Publisher

JSON = b'{"city": "Oslo"}'
AS_JSON = {"content_type": "application/json"}
both = pytest.mark.parametrize("protocol", PROTOCOLS)


def raw_deflate(data):
    return zlib.compress(data)[2:-4]


@pytest.fixture(scope="module", params=PROTOCOLS)
def protocol_and_bodies(request, tshark):
    capture = Capture()
    publisher = Publisher(capture, request.param)
    numbers = {
        "json": publisher.publish(JSON, **AS_JSON),
        "parameters": publisher.publish(JSON, content_type="Application/JSON; charset=utf-8"),
        "gzip": publisher.publish(gzip.compress(JSON, mtime=0), content_encoding="gzip", **AS_JSON),
        "deflate": publisher.publish(zlib.compress(JSON), content_encoding="deflate", **AS_JSON),
        "raw deflate": publisher.publish(raw_deflate(JSON), content_encoding="deflate", **AS_JSON),
        "xml": publisher.publish(b"<order><city>Oslo</city></order>", content_type="application/xml"),
        "text": publisher.publish(b"first line\nsecond line\n", content_type="text/plain"),
        "undeclared text": publisher.publish("Grüße aus Oslo".encode()),
        "unknown type": publisher.publish(b"\0\1\2", content_type="application/x-nobody-knows"),
    }
    packets = tshark.details(capture)
    return request.param, {name: packets[number] for name, number in numbers.items()}


@pytest.mark.parametrize("case", ["json", "parameters", "gzip", "deflate", "raw deflate"])
def test_json(protocol_and_bodies, case):
    _, bodies = protocol_and_bodies
    assert bodies[case].values("json.value.string") == ["Oslo"]


def test_the_body_field_stays_as_sent(protocol_and_bodies):
    protocol, bodies = protocol_and_bodies
    assert bodies["gzip"].one(f"{protocol}.body").highlighted == gzip.compress(JSON, mtime=0)
    assert bodies["unknown type"].one(f"{protocol}.body").highlighted == b"\0\1\2"


def test_xml_and_text(protocol_and_bodies):
    _, bodies = protocol_and_bodies
    assert bodies["xml"].values("xml.cdata") == ["Oslo"]
    assert any("second line" in item.label for item in bodies["text"].walk())
    assert any("Grüße aus Oslo" in item.label for item in bodies["undeclared text"].walk())


@both
def test_body_fields_filter_without_a_tree_unless_switched_off(tshark, protocol):
    capture = Capture()
    numbers = [Publisher(capture, protocol, transport).publish(JSON, **AS_JSON)
               for transport in ("tcp", "wss")]
    assert tshark.matching(capture, 'json.value.string == "Oslo"') == numbers
    assert tshark.matching(capture, "json", "-2") == numbers
    switched_off = ["-o", f"{protocol}.dissect_bodies:FALSE"]
    assert tshark.matching(capture, f"{protocol}.body && !json", *switched_off) == numbers


@both
def test_a_bad_body_does_not_hide_the_next_frame(tshark, protocol):
    capture = Capture()
    publisher = Publisher(capture, protocol)
    bad = [publisher.frame(b"\x89PNG\r\n\x1a\n\xff\xff\xff\xf0IHDR", content_type="image/png"),
           publisher.frame(b"GIF89a\1", content_type="image/gif"),
           publisher.frame(b'{"open": [', **AS_JSON),
           publisher.frame(b"not gzip", content_encoding="gzip", **AS_JSON),
           publisher.frame(gzip.compress(JSON)[:15], content_encoding="gzip", **AS_JSON)]
    number = publisher.send(*bad, publisher.frame(JSON, **AS_JSON))
    packet = tshark.details(capture)[number]
    assert len(packet.values(MESSAGE_ID[protocol])) == 6
    assert packet.values("json.value.string")[-1] == "Oslo"
    assert "malformed" not in packet.findings


@both
def test_the_user_table_covers_bodies_that_declare_no_type(tshark, protocol):
    capture = Capture()
    markup = b"<city>Oslo</city>"
    numbers = [Publisher(capture, protocol, address="orders.eu").publish(JSON),
               Publisher(capture, protocol, address="legacy").publish(markup),
               Publisher(capture, protocol, address="orders.us").publish(markup,
                                                                         content_type="application/xml"),
               Publisher(capture, protocol, address="other").publish(JSON)]
    packets = tshark.fields(capture, ["json.value.string", "xml.cdata"],
                            "-o", 'uat:mqlens_bodies:"orders*","application/json"',
                            "-o", 'uat:mqlens_bodies:"legacy","xml"')
    assert (packets.having("json.value.string"), packets.having("xml.cdata")) == (numbers[:1], numbers[1:3])


def test_another_plugin_can_register_for_an_address(tshark):
    if not re.search(rb"Lua\s+5", tshark.execute("tshark", "--version")):
        pytest.skip("this tshark has no Lua")
    script = tshark.folder() / "meter.lua"
    script.write_text("""
        local meter = Proto("meter", "Meter reading")
        meter.fields.watts = ProtoField.uint16("meter.watts", "Watts")
        function meter.dissector(bytes, _, tree)
            tree:add(meter, bytes()):add(meter.fields.watts, bytes(0, 2))
        end
        DissectorTable.get("mqlens.address"):add("meters", meter)""")
    script.chmod(0o644)
    capture = Capture()
    for protocol in PROTOCOLS:
        Publisher(capture, protocol, address="meters").publish(b"\x01\x02")
        Publisher(capture, protocol, address="other").publish(b"\x09\x09")
    assert tshark.fields(capture, ["meter.watts"], "-X", f"lua_script:{script}").every("meter.watts") == \
        ["258"] * 2


def test_json_split_over_transfers_or_in_a_string_value_or_a_batch(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    message = amqp.message(JSON, **AS_JSON)
    numbers = [[peers.client(part) for part in amqp.transfers(0, message, 10)][-1],
               peers.client(amqp.transfer(1, amqp.message(JSON.decode(), **AS_JSON))),
               peers.client(amqp.transfer(2, amqp.section(amqp.DATA, message),
                                          message_format=amqp.BATCH_FORMAT))]
    assert tshark.matching(capture, 'json.value.string == "Oslo"') == numbers


def test_value_and_sequence_bodies_are_typed_trees(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    an_id = uuid.UUID(int=0xABC)
    values = [ulong(2**63), -3, 2.5, True, "text", b"\1\2", timestamp(START * 1000), an_id]
    numbers = [peers.client(amqp.transfer(0, amqp.message([values[:4], [values[4:]]]))),
               peers.client(amqp.transfer(1, amqp.section(amqp.SEQUENCE, values[:4])
                                          + amqp.section(amqp.SEQUENCE, values[4:])))]
    packets = tshark.details(capture)
    expected = {"uint": str(2**63), "int": "-3", "real": "2.5", "bool": "1", "string": "text",
                "bytes": "01:02", "uuid": str(an_id)}
    for number in numbers:
        assert {kind: packets[number].one(f"amqp1.value.{kind}").value for kind in expected} == expected
        assert milliseconds(packets[number].one("amqp1.value.time").value) == START * 1000


@both
def test_protobuf_is_decoded_as_the_type_that_its_content_type_names(tshark, protocol):
    folder = tshark.folder()
    (folder / "shop.proto").write_text('syntax = "proto3"; package shop; message Order { string sku = 2; }')
    capture = Capture()
    publisher = Publisher(capture, protocol)
    publisher.publish(b"\x12\x03abc", content_type="application/x-protobuf; messageType=shop.Order")
    publisher.publish(b"\x12\x03abc", content_type="application/grpc")
    packets = tshark.fields(capture, ["protobuf.field.name", "protobuf.field.value.string"],
                            "-o", f'uat:protobuf_search_paths:"{folder}","TRUE"')
    assert packets.every("protobuf.field.name") == ["sku"]
    assert packets.every("protobuf.field.value.string") == ["abc"]
