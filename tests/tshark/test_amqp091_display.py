"""AMQP 0-9-1 beside the stock dissector, and in captures as users really save them."""

import hashlib
import json

import pytest

from runner import PCAPS
from scripted import amqp091 as old
from scripted.capture import Capture
from scripted.carriers import Tls

CONFIRMS = PCAPS / "amqp091/amqp091-confirms-multiple.pcap"
ELSEWHERE = PCAPS / "amqp091/amqp091-transactions-port-17451.pcap"
RETURNS = PCAPS / "amqp091/amqp091-returns-nacks-requeue-loop.pcap"
ENCRYPTED = PCAPS / "amqp091/amqp091-tls13-direct-reply-to.pcap"
STOCK_FIELDS = ["amqp.length", "amqp.channel", "amqp.method.method", "amqp.payload"]


def lines_of_stock(text):
    return [line for line in text.splitlines() if not line.startswith("AMQP 0-9-1")]


@pytest.mark.parametrize("passes", [[], ["-2"]], ids=["one pass", "two passes"])
@pytest.mark.parametrize("path", [CONFIRMS, RETURNS, ELSEWHERE], ids=lambda path: path.stem)
def test_the_stock_tree_and_columns_stay(tshark, stock, path, passes):
    options = ["-P", "-O", "amqp", "-Y", "tcp.len > 0", *passes]
    expected = stock.text(path, *options, "-d", "tcp.port==17451,amqp")
    assert "Basic.Publish" in expected
    assert lines_of_stock(tshark.text(path, *options)) == expected.splitlines()


def test_the_stock_fields_and_info_stay_in_tls(tshark, stock):
    def shown(program):
        packets = program.fields(ENCRYPTED, ["info", *STOCK_FIELDS]).values()
        return [packet for packet in packets if packet["amqp.length"]]
    assert shown(stock) and shown(tshark) == shown(stock)


def test_tls_on_another_port_and_decode_as(tshark):
    capture = Capture()
    old.start(Tls(capture.connect(17000))).client(*old.publish())
    assert tshark.report(capture).messages == 1
    assert tshark.fields(capture, ["amqp.payload"]).every("amqp.payload")
    assert tshark.report(ELSEWHERE, "-d", "tcp.port==17451,amqp").messages == 7


@pytest.mark.parametrize("path", [RETURNS, ELSEWHERE], ids=lambda path: path.stem)
def test_disabling_it_gives_back_the_stock_behaviour(tshark, stock, path):
    assert tshark.text(path, "-P", "-V", "--disable-protocol", "amqp091") == stock.text(path, "-P", "-V")


def test_the_conversation_fields(tshark):
    names = [f"amqp091.{name}" for name in ("address", "outcome", "settled_in", "returned_in")]
    assert list(tshark.fields(RETURNS, names, "-2")[27].values()) == \
        [["parcels/nort"], ["returned"], ["29"], ["29"]]
    assert tshark.fields(ENCRYPTED, ["amqp091.rpc.time"]).having("amqp091.rpc.time")
    assert "nacked" in tshark.text(RETURNS, "-q", "-z", "amqp091,tree")
    assert "basic.consume" in tshark.text(RETURNS, "-q", "-z", "amqp091,srt")


def test_export_gives_each_body(tshark):
    truth = map(json.loads, ENCRYPTED.with_suffix(".truth.jsonl").read_text("utf-8").splitlines())
    files = tshark.exported(ENCRYPTED, "amqp091")
    assert sorted(hashlib.sha256(body).hexdigest() for body in files.values()) == \
        sorted(one["body_sha256"] for one in truth if one["kind"] == "message")

    capture = Capture()
    last = old.start(capture.connect()).client(*old.publish(b"0123456789", message_id="a", piece=3))
    assert tshark.exported(capture, "amqp091") == {f"orders_a_frame{last}.bin": b"0123456789"}


@pytest.mark.parametrize("mechanism, response", [
    ("PLAIN", b"\0ann\0s3cret"), ("AMQPLAIN", old.table({"LOGIN": "ann", "PASSWORD": "s3cret"})[4:])])
def test_the_password_is_in_nothing_of_ours(tshark, mechanism, response):
    capture = Capture()
    old.start(capture.connect(), mechanism=mechanism, response=response)
    assert tshark.report(capture)["connections"][0]["user"] == "ann"
    assert "s3cret" not in tshark.text(capture, "-q", "-z", "mqlens,report", "-z", "mqlens,json")
    ours = [item for packet in tshark.details(capture).values() for item in packet.all("amqp091")]
    assert ours and all(item.size == 0 for item in ours)


def busy(port=5672, pause=2.0):
    """Twelve messages are published with confirms, and consumed under a prefetch window."""
    capture = Capture()
    peers = old.select_confirms(old.start(capture.connect(port), heartbeat=5))
    old.qos(peers, 1)
    old.consume(peers)
    for tag in range(1, 13):
        body = b"%d" % tag * 1000
        peers.client(*old.publish(body, message_id=str(tag)))
        peers.server(old.ack(tag), *old.deliver(tag, body, message_id=str(tag)))
        capture.wait(pause)
        peers.client(old.ack(tag))
    old.close(peers)
    return capture


@pytest.mark.parametrize("port", [5672, 17000])
def test_a_late_start_blames_nobody(tshark, port):
    for start in range(4, 46, 3):
        report = tshark.report(tshark.edited(busy(port), "-r", ranges=[f"{start}-999"]))
        assert report.alarms == set() and report.messages >= 6, start


def test_after_a_late_start_no_publish_passes_for_presettled(tshark):
    late = tshark.edited(busy(), "-r", ranges=["20-999"])
    listed = tshark.text(late, "-q", "-z", "mqlens,messages")
    assert "publish" in listed and "no ack needed" not in listed


def test_a_lost_packet_blames_nobody(tshark):
    for lost in range(4, 46):
        report = tshark.report(tshark.edited(busy(), ranges=[str(lost)]))
        assert report.alarms == set() and report.messages >= 22, lost


def test_reordering_changes_nothing(tshark):
    for late in range(20, 44, 2):
        capture = busy(pause=0.1)
        capture.delay(late, 2)
        report = tshark.report(capture)
        assert report["findings"] == []
        assert [link["outcomes"] for link in report.links] == [{"acked": 12}, {"confirmed": 12}]


@pytest.mark.parametrize("snap_length", [62, 70, 96, 200, 1000])
def test_a_snap_length_blames_nobody(tshark, snap_length):
    report = tshark.report(tshark.edited(busy(), "-s", str(snap_length)))
    assert report.alarms == set() and report.named("truncated")
