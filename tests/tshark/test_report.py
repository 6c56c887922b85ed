"""-z mqlens,report and -z mqlens,json."""

import json
import re
import unicodedata

import pytest

from runner import PROTOCOLS
from scripted import amqp, firemq
from scripted.capture import Capture
from scripted.carriers import Tls
from scripted.publishing import Publisher

TEXT = ["-q", "-z", "mqlens,report"]
EVERY_TAP = [f"-z{tap}" for tap in ("mqlens,report", "mqlens,json", "expert", "amqp1,tree", "firemq,tree",
                                    "amqp1,srt", "firemq,srt")]
HOSTILE = 'a\x1b[2J\x07\r\x9b31m"\\\0z'


@pytest.fixture(scope="module")
def story():
    """An AMQP consumer that stalls, and a FireMQ publisher whose messages are refused."""
    capture = Capture()
    peers = capture.connect()
    amqp.login(peers, "alice")
    amqp.start(peers, client={"properties": {"product": "ScriptedClient"}},
               server={"properties": {"product": "MockBroker"}})
    amqp.attach(peers, "/queues/jobs", amqp.RECEIVER, credit=4, name="jobs-in")
    for delivery, delay in enumerate((0.1, 0.1, 0.9)):
        peers.server(amqp.transfer(delivery, amqp.message(b"x" * 95)))
        capture.wait(delay - 0.001)
        peers.client(amqp.disposition(delivery))
    capture.stalled = peers.server(amqp.transfer(3, amqp.message(b"x" * 95)))
    capture.wait(34.999)
    peers.client(amqp.flow(handle=0, delivery_count=4, link_credit=4, next_incoming_id=4))
    amqp.close(peers)

    peers = firemq.start(capture.connect(5673), user="bob")
    for seq in 1, 2, 3:
        peers.client(firemq.publish(seq, b"x" * 10, "created", exchange="orders"))
        peers.server(firemq.frame("confirm", seq=seq, nack=True, code=406, msg="queue full"))
    firemq.close(peers)
    return capture


@pytest.fixture(scope="module")
def report(tshark, story):
    return tshark.report(story)


def subset(whole, expected):
    return {key: whole[key] for key in expected}


def test_json_connections_and_links(report):
    consumer, publisher = report["connections"]
    expected = {"stream": 0, "protocol": "amqp1", "transport": "tcp", "client": "192.0.2.10:49152",
                "server": "192.0.2.1:5672"}
    assert (report["version"], subset(consumer, expected)) == (1, expected)
    expected = {"name": "jobs-in", "address": "/queues/jobs", "direction": "consume", "messages": 4,
                "bytes": 400, "outcomes": {"accepted": 3}, "unsettled": 1,
                "stalled_seconds": pytest.approx(35), "credit_left": 4,
                "settle_seconds": pytest.approx({"p50": 0.1, "p99": 0.9, "max": 0.9}, rel=0.05)}
    assert [subset(link, expected) for link in consumer["links"]] == [expected]
    expected = {"direction": "publish", "messages": 3, "bytes": 30, "outcomes": {"nacked": 3}, "unsettled": 0}
    assert [subset(link, expected) for link in publisher["links"]] == [expected]


def test_json_findings_fold_repeats(report, story):
    assert report.alarms == {"credit_stall", "unsettled", "rejected"}
    expected = {"severity": "warning", "stream": 0, "packet": story.stalled, "count": 1,
                "address": "/queues/jobs", "condition": None}
    assert [subset(finding, expected) for finding in report.named("credit_stall")] == [expected]
    [rejected] = report.named("rejected")
    assert (rejected["stream"], rejected["count"]) == (1, 3) and "queue full" in rejected["text"]


def test_json_is_one_line_and_the_same_in_two_passes(tshark, story, report):
    [line] = tshark.text(story, "-2", "-q", "-z", "mqlens,json").splitlines()
    assert json.loads(line) == report


def test_text_puts_findings_first_and_names_the_peers(tshark, story, report):
    text = tshark.text(story, *TEXT)
    flowing = " ".join(text.replace("What to do:", "").split())
    assert all(finding["text"] in flowing for finding in report["findings"])
    assert text.index("credit_stall") < text.index("ScriptedClient")
    for fact in "192.0.2.10:49152", "192.0.2.1:5672", "MockBroker", "alice", "bob", "jobs-in", "accepted":
        assert fact in text


def test_a_filter_narrows_both_reports(tshark, story):
    report = tshark.report(story, only="tcp.port in {5673, 1}")
    assert [connection["protocol"] for connection in report["connections"]] == ["firemq"]
    assert report.alarms == {"rejected"}
    text = tshark.text(story, "-q", "-z", "mqlens,report,amqp1")
    assert "/queues/jobs" in text and "queue full" not in text


def test_a_bad_filter_is_refused(tshark, story):
    done = tshark.attempt("tshark", "-r", tshark.file(story), "-q", "-z", "mqlens,json,no.such.field")
    assert done.returncode > 0 and b"no.such.field" in done.stderr


def test_no_broker_traffic(tshark):
    capture = Capture()
    capture.connect(22).server(b"SSH-2.0-example\r\n")
    assert subset(tshark.report(capture), ["connections", "findings"]) == {"connections": [], "findings": []}


def test_undecrypted_broker_connections_are_marked(tshark):
    capture = Capture()
    for protocol in PROTOCOLS:
        Publisher(capture, protocol, "tls").publish()
    Tls(capture.connect(443)).client(b"GET / HTTP/1.1\r\n\r\n")
    assert [(one["protocol"], one["transport"], one["encrypted"])
            for one in tshark.report(capture, decrypt=False)["connections"]] == [(None, "tls", True)] * 2
    assert [bool(one.get("encrypted")) for one in tshark.report(capture)["connections"]] == [False, False]
    assert re.search("key ?log", tshark.text(capture, *TEXT, decrypt=False))


def test_ten_thousand_connections_stay_readable(tshark):
    capture = Capture()
    opening = firemq.MAGIC + firemq.hello()
    refusal, welcome = firemq.frame("error", code=403, fatal=True), firemq.frame("welcome", ver=1)
    for index in range(10000):
        peers = capture.connect(5673)
        peers.client(opening, firemq.publish(0, key="k", exchange=f"exchange-{index}") * (index % 2))
        peers.server(welcome if index % 2 else refusal)
    peers = amqp.start(capture.connect())
    peers.server(amqp.frame("close", error=amqp.error("amqp:internal-error", "the odd one out")))
    text = tshark.text(capture, *TEXT)
    assert len(text.splitlines()) < 300
    assert re.search(r"\b10,?001\b", text) and re.search(r"\b5,?000\b", text) and "the odd one out" in text
    report = tshark.report(capture)
    assert (len(report["connections"]), report.messages) == (10001, 5000)


def test_text_from_the_wire_stays_text(tshark):
    capture = Capture()

    def spoil(data):
        return data.replace(b"????", b"\xff\xc0\xaf\xe2")

    wild = HOSTILE + "????"
    peers = capture.connect()
    amqp.login(peers, HOSTILE.replace("\0", ""))
    amqp.start(peers, client={"container_id": HOSTILE, "properties": {"product": HOSTILE}})
    for send, role in (peers.client, amqp.SENDER), (peers.server, amqp.RECEIVER):
        send(spoil(amqp.frame("attach", name=wild, handle=0, role=role, initial_delivery_count=0,
                              target=amqp.composite("target", address=wild))))
    peers.client(amqp.transfer(0))
    peers.server(spoil(amqp.frame("detach", handle=0, error=amqp.error("x:\x1b[0m????", wild))))
    peers = firemq.start(capture.connect(5673), user=HOSTILE, client={"name": HOSTILE})
    peers.client(spoil(firemq.publish(1, key=wild, exchange=wild, props={"content_type": wild})))
    peers.server(spoil(firemq.frame("error", code=541, msg=wild, fatal=True)))

    text = tshark.text(capture, *EVERY_TAP)
    assert {letter for letter in text if unicodedata.category(letter) == "Cc"} <= set("\n\t")
    report = tshark.report(capture)
    assert len(report.named("peer_error")) == 2
    assert all(link["address"].startswith("a") and "z" in link["address"] for link in report.links)


def test_secrets_are_in_the_tree_and_nowhere_else(tshark):
    capture = Capture()
    amqp.login(capture.connect(), password="SECRET-wrong", code=1)
    peers = capture.connect()
    amqp.login(peers, password="SECRET-password")
    amqp.attach(amqp.start(peers), "$cbs", amqp.SENDER)
    amqp.attach(peers, "jobs/$management", amqp.SENDER, handle=1)
    amqp.attach(peers, "$cbs", amqp.RECEIVER, handle=2, name="cbs-replies")
    put_token = {"operation": "put-token", "type": "servicebus.windows.net:sastoken",
                 "name": "sb://host/jobs"}
    token = "SharedAccessSignature sr=jobs&sig=SECRET-token&se=1000"
    read = {"operation": "READ", "security_token": "SECRET-management"}
    peers.client(amqp.transfer(0, amqp.message(token, put_token, message_id="1", reply_to="cbs-replies")))
    peers.client(amqp.transfer(1, amqp.message({}, read, message_id="2", reply_to="replies"), handle=1))
    peers.server(amqp.transfer(0, amqp.message(None, {"status-code": 401}, correlation_id="1"), handle=2))
    peers.fin()
    peers = capture.connect(5673)
    peers.client(firemq.MAGIC, firemq.hello(password="SECRET-firemq"))
    peers.server(firemq.frame("error", code=403, fatal=True))
    capture.connect(5673).client(firemq.MAGIC, firemq.hello(password=b"SECRET-mistyped".split(b"-")))

    in_tree = "".join(item.label for packet in tshark.details(capture).values() for item in packet.walk())
    assert all(f"SECRET-{kind}" in in_tree for kind in ("token", "management", "firemq"))
    elsewhere = tshark.text(capture, "-2", "-P", *EVERY_TAP)
    assert "auth_failed" in elsewhere and "request_failed" in elsewhere
    elsewhere += str(tshark.exported(capture, "amqp1"))
    assert "SECRET" not in elsewhere and b"SECRET".hex() not in elsewhere


def test_a_tls_health_probe_is_not_reported_as_encrypted_traffic(tshark):
    capture = Capture()
    Tls(capture.connect(5671)).tcp.fin()
    assert tshark.report(capture, decrypt=False)["connections"] == []
