"""What is said of AMQP 0-9-1, on real clients' recordings and on scripts."""

import json
import re
import struct

import pytest

from runner import PCAPS
from scripted import amqp, amqp091 as old
from scripted.capture import Capture

RECORDED = sorted(PCAPS.glob("amqp091/*.pcap"))
STALL = ["-o", "amqp091.stall_ms:2000"]


def alarms(report):
    """Each error and warning, with the name of its cause."""
    findings = report["findings"]
    return [(one["name"], None if one["cause"] is None else findings[one["cause"]]["name"])
            for one in findings if one["severity"] != "note"]


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: path.stem)
def test_every_message_is_as_pika_reads_it(tshark, path):
    truth = [json.loads(line) for line in path.with_suffix(".truth.jsonl").read_text("utf-8").splitlines()]
    rows = [json.loads(line) for line in tshark.text(path, "-q", "-z", "mqlens,messages,json").splitlines()]
    keys = "packet", "direction", "address", "message_id", "outcome", "settled_in"
    assert [[row[key] for key in (*keys, "size")] for row in rows] == \
        [[one[key] for key in (*keys, "body_size")] for one in truth if one["kind"] == "message"]


@pytest.mark.parametrize("name, cause, packet, effect", [
    ("double-ack", "unknown_delivery", 30, "peer_error"),
    ("consumer-timeout", "unsettled", 31, "peer_error"),
    ("redeclare-missing-exchange-cancel", "request_failed", 24, "peer_error"),
    ("threads-share-channel", "unexpected_frame", 57, "peer_error"),
    ("prefetch-stall", "credit_stall", 44, None),
    ("memory-alarm", "publish_paused", 35, "unconfirmed"),
    ("handshake-refusals", "auth_failed", 9, None),
    ("returns-nacks-requeue-loop", "redelivery_loop", None, None)])
def test_the_provoking_frame_is_the_cause(tshark, name, cause, packet, effect):
    findings = tshark.report(PCAPS / f"amqp091/amqp091-{name}.pcap", *STALL)["findings"]
    [root] = [at for at, one in enumerate(findings)
              if (one["name"], one["cause"]) == (cause, None) and packet in (None, one["packet"])]
    assert effect is None or effect in [one["name"] for one in findings if one["cause"] == root]


@pytest.mark.parametrize("name", ["confirms-multiple", "field-tables", "tls13-direct-reply-to",
                                  "transactions-port-17451"])
def test_healthy_traffic_is_quiet(tshark, name):
    report = tshark.report(PCAPS / f"amqp091/amqp091-{name}.pcap", *STALL)
    assert report.messages > 0 and report.alarms == set()


@pytest.mark.parametrize("shared, waited, stalls", [(True, 11, True), (True, 9, False), (False, 11, False)])
def test_a_global_prefetch_window_is_shared(tshark, shared, waited, stalls):
    capture = Capture()
    peers = old.start(capture.connect())
    old.qos(peers, 2, shared)
    for tag, consumer in enumerate(["c1", "c2"], 1):
        old.consume(peers, consumer, consumer)
        peers.server(*old.deliver(tag, consumer=consumer))
    capture.wait(waited)
    peers.client(old.ack(0, multiple=True))
    peers.server(*old.deliver(3, consumer="c2"))
    assert alarms(tshark.report(capture)) == [("credit_stall", None)] * stalls


@pytest.mark.parametrize("silence, expected", [(9, []), (11, [("idle_timeout", None)])])
def test_heartbeats(tshark, silence, expected):
    capture = Capture()
    peers = old.start(capture.connect(), heartbeat=5)
    for _ in range(silence):
        capture.wait(1)
        peers.server(old.HEARTBEAT)
    peers.client(old.HEARTBEAT)
    assert alarms(tshark.report(capture)) == expected


def test_a_closed_channel_is_used(tshark):
    capture = Capture()
    peers = old.start(capture.connect())
    old.ask(peers, 20, 40, old.closing(200))
    peers.client(*old.publish())
    peers.server(old.method(10, 50, old.closing(504, "expected 'channel.open'", (60, 40))))
    assert alarms(tshark.report(capture)) == [("bad_channel", None), ("peer_error", "bad_channel")]


def test_a_pause_explains_the_silence_of_the_client(tshark):
    capture = Capture()
    peers = old.start(capture.connect(), heartbeat=5)
    peers.server(old.method(10, 60, old.short("low on disk")))
    for _ in range(6):
        capture.wait(5)
        peers.server(old.HEARTBEAT)
    assert alarms(tshark.report(capture)) == [("publish_paused", None), ("idle_timeout", "publish_paused")]


def test_the_consumer_timeout_is_of_the_oldest_delivery(tshark):
    capture = Capture()
    peers = old.consume(old.consume(old.start(capture.connect())), "other", "c2")
    held = peers.server(*old.deliver(1))
    capture.wait(5)
    peers.server(*old.deliver(2, consumer="c2"))
    peers.server(old.method(20, 40, old.closing(406, "delivery acknowledgement on channel 1 timed out")))
    report = tshark.report(capture)
    assert alarms(report) == [("unsettled", None), ("peer_error", "unsettled"), ("unsettled", "peer_error")]
    assert report["findings"][0]["packet"] == held


def test_recover_requeues_what_crosses_it(tshark):
    capture = Capture()
    peers = old.consume(old.start(capture.connect()))
    peers.client(old.method(60, 110, b"\1"))
    peers.server(*old.deliver(1), old.method(60, 111))
    old.close(peers)
    assert tshark.report(capture).links[0]["outcomes"] == {"requeued": 1}


@pytest.mark.parametrize("between, expected", [
    ([], [("unknown_delivery", None)]), ([old.method(90, 30)], [])], ids=["twice", "after a rollback"])
def test_an_ack_in_a_transaction(tshark, between, expected):
    capture = Capture()
    peers = old.consume(old.start(capture.connect()))
    old.ask(peers, 90, 10)
    peers.server(*old.deliver(1))
    peers.client(old.ack(1), *between, old.ack(1), old.method(90, 20))
    peers.server(*[old.method(90, 31)] * len(between), old.method(90, 21))
    report = tshark.report(capture)
    assert alarms(report) == expected and report.links[0]["outcomes"] == {"acked": 1}


def test_the_publish_that_is_too_large_is_named(tshark):
    capture = Capture()
    peers = old.start(capture.connect())
    large = peers.client(*old.publish(b"x" * 300))
    peers.client(*old.publish())
    peers.server(old.method(20, 40, old.closing(406, "message size 300 is larger than max 100", (60, 40))))
    assert [one["packet"] for one in tshark.report(capture).named("request_failed")] == [large]


def test_a_binding_that_was_removed_leads_nowhere(tshark):
    capture = Capture()
    peers = old.start(capture.connect())
    binding = b"\0\0" + b"".join(map(old.short, ("orders", "shop", "new")))
    old.ask(peers, 50, 20, binding + b"\0" + old.table({}))
    old.ask(peers, 50, 50, binding + old.table({}))
    old.consume(peers).client(*old.publish(b"x", "shop", "new"))
    assert tshark.report(capture)["routes"][0]["queues"] == []


def test_a_broker_that_hangs_up_on_the_credentials(tshark):
    capture = Capture()
    peers = capture.connect()
    old.greet(peers)
    peers.reset()
    [lost] = tshark.report(capture).named("connection_lost")
    assert lost["party"] == "client" and "credentials" in lost["text"]


def test_a_broker_that_speaks_only_1_0(tshark):
    capture = Capture()
    peers = capture.connect()
    peers.client(old.HEADER)
    answer = peers.server(amqp.SASL_HEADER)
    assert tshark.matching(capture, "amqp1.finding.header_mismatch") == [answer]


@pytest.mark.parametrize("kind, pattern, leads_there", [
    ("topic", "order.*", True), ("topic", "#.new", True), ("topic", "*", False),
    ("direct", "order.new", True), ("direct", "order.*", False), ("fanout", "anything", True),
    ("headers", "order.new", False)])
def test_bindings_tell_which_queue_a_publish_went_to(tshark, kind, pattern, leads_there):
    capture = Capture()
    peers = old.start(capture.connect())
    old.ask(peers, 40, 10, b"\0\0" + old.short("shop") + old.short(kind) + b"\0" + old.table({}))
    peers.client(*old.publish(b"too early", "shop", "order.new"))
    old.ask(peers, 50, 20, b"\0\0" + b"".join(map(old.short, ("orders", "shop", pattern))) + b"\0"
            + old.table({}))
    peers.client(*old.publish(b"in time", "shop", "order.new"))
    amqp.consumer(capture.connect(), "/queues/orders")
    [route] = tshark.report(capture)["routes"]
    assert route["queues"] == ["/queues/orders"] * leads_there


def test_a_journey_crosses_to_1_0(tshark):
    capture = Capture()
    published = old.start(capture.connect()).client(*old.publish(b"x", message_id="a"))
    delivered = amqp.consumer(capture.connect()).server(amqp.transfer(0, amqp.message(b"x", message_id="a")))
    assert tshark.matching(capture, f"amqp1.published_in == {published}") == [delivered]
    assert tshark.matching(capture, f"amqp091.delivered_in == {delivered}", "-2") == [published]


def declare(arguments):
    return old.method(50, 10, b"\0\0" + old.short("q") + b"\x10" + arguments)


def nested(depth):
    return {"a": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize("bad, name, place", [
    (declare(old.long(old.short("x-ttl") + b"?")), "malformed", "queue.declare.arguments at offset 26"),
    (declare(b"\0\0\0\x09"), "malformed", "queue.declare.arguments at offset 16"),
    (declare(old.table({}) + b"!"), "malformed", "queue.declare at offset 20"),
    (declare(old.table({}))[:-1] + b"\0", "malformed", "frame-end at offset 20"),
    (old.frame(7, b"what"), "malformed", "type at offset 0"),
    (declare(old.table(nested(70))), "over_limit", "amqp091.max_depth"),
    (struct.pack(">BHI", 1, 1, 2 ** 31) + b"....", "over_limit", "amqp091.max_frame_size"),
    (old.method(60, 999), "unknown_op", "60.999")], ids=lambda one: one if isinstance(one, str) else "")
def test_bad_bytes_cost_no_later_frame(tshark, bad, name, place):
    capture = Capture()
    old.start(capture.connect()).client(*old.publish(), bad, *old.publish(), *old.publish())
    report = tshark.report(capture)
    assert report.alarms == {name} and report.messages == 3
    assert place in report.named(name)[0]["text"]


@pytest.mark.parametrize("capture", [one for one in RECORDED if "tls" not in one.stem],
                         ids=lambda one: one.stem)
def test_the_report_has_none_of_the_words_of_amqp_1(mqlens, capture):
    text = mqlens.text("--stall", "2s", capture) + mqlens.text("messages", capture)
    text = re.sub(r"(warning:|so:) \w+", "", text)  # The names of findings are the same in all protocols.
    assert not re.findall(r"(?i)\b(?:credit|\w*settle\w*|links?|attach\w*|sessions?)\b", text)
