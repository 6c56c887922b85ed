"""Filters and scripts written for the stock dissector keep working. The stock dissector is the witness."""

import uuid

import pytest
from proton import ulong

from recordings import RECORDINGS
from scripted import amqp
from scripted.amqp import composite, frame
from scripted.capture import START, Capture

FAMILIES = ("amqp.performative", "amqp.sasl.", "amqp.error.", "amqp.message.", "amqp.properties.",
            "amqp.init.", "amqp.arguments.", "amqp.received.", "amqp.modified.", "amqp.length", "amqp.doff",
            "amqp.type", "amqp.channel", "amqp.data")


@pytest.fixture(scope="module")
def scalar_fields(stock):
    rows = [line.split("\t") for line in stock.execute("tshark", "-G", "fields").decode().splitlines()]
    return sorted({row[2] for row in rows
                   if row[0] == "F" and row[2].startswith(FAMILIES) and row[3] != "FT_NONE"})


def every_field():
    capture = Capture()
    peers = capture.connect()
    peers.client(amqp.SASL_HEADER)
    peers.server(amqp.SASL_HEADER, frame("sasl_mechanisms", sasl_server_mechanisms=["PLAIN", "EXTERNAL"]))
    peers.client(frame("sasl_init", mechanism="PLAIN", initial_response=b"\0a\0b", hostname="host"))
    peers.server(frame("sasl_challenge", challenge=b"\1"))
    peers.client(frame("sasl_response", response=b"\2"))
    peers.server(frame("sasl_outcome", code=0, additional_data=b"\3"))
    capabilities = {"offered_capabilities": ["a", "b"], "desired_capabilities": "c"}
    terminus = {"address": "q", "durable": 2, "expiry_policy": "never", "timeout": 30, "dynamic": False,
                "capabilities": ["queue"]}
    problem = amqp.error("amqp:internal-error", "because")
    header = amqp.encode(composite("header", durable=True, priority=9, ttl=200, first_acquirer=False,
                                   delivery_count=3))
    for data in [
        amqp.HEADER,
        frame("open", container_id="c", hostname="h", max_frame_size=70000, channel_max=9, idle_time_out=5000,
              outgoing_locales=["en"], incoming_locales="de", **capabilities),
        amqp.begin(channel=1, remote_channel=2, handle_max=300, **capabilities),
        frame("attach", channel=1, name="l", handle=3, role=amqp.SENDER, snd_settle_mode=2, rcv_settle_mode=1,
              source=composite("source", distribution_mode="copy", outcomes=["amqp:accepted:list"],
                               **terminus),
              target=composite("target", **terminus), incomplete_unsettled=False, initial_delivery_count=4,
              max_message_size=2**40, **capabilities),
        amqp.flow(channel=1, handle=3, delivery_count=4, link_credit=500, available=6, drain=False,
                  echo=True),
        amqp.transfer(0, header + amqp.message(
            message_id="id", user_id=b"u", to="to", subject="s", reply_to="r", correlation_id="c",
            content_type="a/b", content_encoding="identity", absolute_expiry_time=START * 1000 + 1,
            creation_time=START * 1000, group_id="g", group_sequence=7, reply_to_group_id="rg"),
            handle=3, channel=1, settled=False, more=False, rcv_settle_mode=0, resume=False, aborted=False,
            batchable=True),
        *(amqp.transfer(index, amqp.message(message_id=one, correlation_id=one), handle=3, channel=1)
          for index, one in enumerate([ulong(77), uuid.UUID(int=5), b"\4\5"], 1)),
        amqp.disposition(0, 1, "modified", delivery_failed=True, undeliverable_here=False),
        amqp.disposition(2, None, "received", section_number=1, section_offset=20),
        amqp.disposition(2, None, "rejected", error=problem),
        frame("detach", channel=1, handle=3, closed=True, error=problem),
        frame("end", channel=1, error=problem), frame("close", error=problem),
    ]:
        peers.client(data)
    return capture


def differences(ours, theirs):
    return [(number, name, ours[number][name], values) for number, packet in theirs.items()
            for name, values in packet.items() if values and ours[number][name] != values]


def test_every_scalar_field(tshark, stock, scalar_fields):
    capture = every_field()
    theirs = stock.fields(capture, scalar_fields)
    assert sum(bool(theirs.having(name)) for name in scalar_fields) > 80
    assert differences(tshark.fields(capture, scalar_fields), theirs) == []


@pytest.mark.parametrize("name",
                         ["rabbitmq-outcomes-presettled-unsettled", "rabbitmq-errors", "rabbitmq-ipv6"])
def test_recordings(tshark, stock, scalar_fields, name):
    path = RECORDINGS[name].path
    theirs = stock.fields(path, scalar_fields, "-Y", "amqp && !_ws.malformed")
    assert len(theirs) > 10
    assert differences(tshark.fields(path, scalar_fields), theirs) == []


@pytest.mark.parametrize("display_filter", [
    "amqp",
    'amqp.performative == "transfer" && amqp.performative.arguments.deliveryId > 1 '
    '|| amqp.sasl.method == 0x41 '
    '|| amqp.error.condition contains "internal" || amqp.performative.arguments.linkCredit == 500',
], ids=["protocol", "fields"])
def test_filters_select_the_same_packets(tshark, stock, display_filter):
    capture = every_field()
    expected = stock.matching(capture, display_filter)
    assert len(expected) > 5
    assert tshark.matching(capture, display_filter) == expected


def test_they_are_hidden_and_can_be_switched_off(tshark):
    capture = every_field()
    items = [item for packet in tshark.details(capture).values() for item in packet.walk()
             if (item.name or "").split(".")[0] == "amqp"]
    assert [item.name for item in items if not item.hidden] == []
    assert tshark.matching(capture, "amqp || amqp.performative", "-o", "amqp1.stock_fields:FALSE") == []
