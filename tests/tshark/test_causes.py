"""How causes, parties and clock times reach the user: in both reports, in the tree and in the exit status."""

import re

import pytest

from runner import PCAPS, PROTOCOLS
from scripted import amqp
from scripted.capture import Capture
from scripted.publishing import Publisher

TEXT = ["-q", "-z", "mqlens,report"]


@pytest.fixture(scope="module")
def crash():
    """A consumer dies with two messages in hand, 4.9 s into the capture."""
    capture = Capture()
    peers = amqp.start(capture.connect(), {"container_id": "labeller-1", "hostname": "mq.example"})
    amqp.attach(peers, "/queues/labels", amqp.RECEIVER)
    capture.held = peers.server(amqp.transfer(0), amqp.transfer(1))
    capture.microseconds = 4_900_000
    capture.lost = peers.reset("client")
    return capture


def test_the_json_report_has_trees_parties_and_times(tshark, crash):
    report = tshark.report(crash)
    assert [(one["name"], one["party"], one["packet"], one["cause"]) for one in report["findings"]] == \
        [("connection_lost", "client", crash.lost, None), ("unsettled", "client", crash.held, 0)]
    assert report["findings"][0]["time"] == "2026-01-31T12:00:04.900Z"
    [connection] = report["connections"]
    assert [connection[key] for key in ("client_name", "started", "seconds", "ended_by")] == \
        ["labeller-1", "2026-01-31T12:00:00.000Z", 4.9, "client"]


def test_the_text_report_leads_with_the_cause(tshark, crash):
    totals, unchecked, findings, *_ = tshark.text(crash, *TEXT).split("\n\n")
    cause, sentence, advice, effect, *_ = findings.splitlines()
    assert unchecked.startswith("Not checked\n  No publisher is seen for /queues/labels")
    assert "4.9 s from 2026-01-31 12:00:00 UTC" in totals
    assert totals.endswith("\nA connection was cut without a close frame (/queues/labels). "
                           "Look at the client.")
    assert advice == "  What to do: See whether its process died at that time."
    assert cause.startswith(f"warning: connection_lost at 12:00:04.9, stream 0, frame {crash.lost}")
    assert re.search(r"labeller-1 \(192\.0\.2\.10:\d+\).* 2 messages from /queues/labels", sentence)
    assert effect.startswith(f"    so: unsettled ×2 in frame {crash.held}")


def test_an_effect_links_to_its_cause(tshark, crash):
    packet = tshark.details(crash, "-2")[crash.held]
    assert set(packet.values("amqp1.party")) == {"client"}
    assert (packet.values("amqp1.cause")[0], packet.values("amqp1.cause_in")[0]) == \
        ("connection_lost", str(crash.lost))


def test_a_finding_links_to_the_frames_that_it_names(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    sent = peers.client(amqp.transfer(0))
    rejected = peers.server(amqp.disposition(0, outcome="rejected"))
    assert tshark.matching(capture, f"amqp1.related == {sent}") == [rejected]
    assert tshark.report(capture).named("rejected")[0]["related"] == [sent]


@pytest.mark.parametrize("passes", [[], ["-2"]], ids=["one pass", "two passes"])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_ending_shows_on_the_packet_that_has_no_frame(tshark, protocol, passes):
    capture = Capture()
    publisher = Publisher(capture, protocol)
    publisher.publish()
    reset = publisher.peers.reset()
    assert tshark.matching(capture, f"{protocol}.finding.connection_lost", *passes) == [reset]


@pytest.mark.parametrize("hostname, server, virtual_host", [
    ("mq.example", {}, None),
    ("vhost:billing", {}, "billing"),
    ("billing", {"properties": {"product": "qpid-broker-j"}}, "billing"),
])
def test_a_hostname_is_a_virtual_host_only_where_the_broker_takes_it_so(tshark, hostname, server,
                                                                        virtual_host):
    capture = Capture()
    amqp.start(capture.connect(), {"hostname": hostname}, server)
    [connection] = tshark.report(capture)["connections"]
    assert (connection["hostname"], connection["virtual_host"]) == (hostname, virtual_host)


def test_long_names_keep_what_differs(tshark):
    capture = Capture()
    peers = amqp.start(capture.connect())
    for handle, ending in enumerate(("east", "west")):
        amqp.attach(peers, f"{'tenant/' * 20}{ending}", amqp.SENDER, handle=handle,
                    name=f"{'client:' * 20}{handle}")
    rows = [line for line in tshark.text(capture, *TEXT).splitlines() if line.startswith("    publish")]
    assert [re.search(r"/(\w+) +client.*:(\d) ", row).groups() for row in rows] == \
        [("east", "0"), ("west", "1")]


def test_a_link_shows_its_kind_and_filter(tshark):
    capture = Capture()
    peers = amqp.start(capture.connect())
    selector = {"selector": amqp.described("apache.org:selector-filter:string", "region = 'eu'")}
    source = amqp.composite("source", address="jobs", distribution_mode="copy", filter=selector)
    for send, role in (peers.client, amqp.RECEIVER), (peers.server, amqp.SENDER):
        send(amqp.frame("attach", name="peek", handle=0, role=role, source=source, initial_delivery_count=0))
    [link] = tshark.report(capture).links
    assert link["kind"] == "browse" and "region = 'eu'" in link["filter"]
    assert re.search(r"consume \(browse\) +jobs(.|\n)*Filter on jobs: .*'eu'", tshark.text(capture, *TEXT))


def test_gaps_fold_into_one_line(tshark):
    capture = Capture()
    for _ in range(3):
        with capture.missing():
            peers = amqp.publisher(capture.connect())
        peers.client(amqp.transfer(0, settled=True))
        peers.server(amqp.HEARTBEAT)
    [line] = [line for line in tshark.text(capture, *TEXT).splitlines() if "is missing" in line]
    assert "The start of 3 connections" in line


def test_the_info_column_names_the_steps_of_a_transaction(tshark):
    infos = tshark.fields(PCAPS / "amqp/proton-transactions.pcap", ["info"]).values()
    steps = r"\b(?:declare|commit|rollback)\b"
    assert {word for one in infos for word in re.findall(steps, one["info"])} == \
        {"declare", "commit", "rollback"}


def test_a_long_finding_is_whole_in_the_tree(tshark):
    """Wireshark cuts a label at 240 bytes."""
    capture = Capture()
    peers = amqp.start(capture.connect(), client={"container_id": "w" * 35})
    amqp.attach(peers, "q" * 60, amqp.RECEIVER, credit=1)
    peers.server(amqp.transfer(0))
    peers.client(amqp.disposition(0))
    capture.wait(40)
    amqp.close(peers)
    [stall] = tshark.report(capture).named("credit_stall")
    packet = tshark.details(capture, "-2")[stall["packet"]]
    parts = [packet.findings["credit_stall"], *packet.values("amqp1.continued"),
             *packet.values("amqp1.advice")]
    assert " ".join(parts) == stall["text"]
    assert len(parts) == 3 and all(len(part) < 200 and part.endswith(".") for part in parts)


def test_a_sentence_that_is_too_long_for_a_label_is_cut_between_words(tshark):
    peers = amqp.publisher(Capture().connect())
    closed = peers.server(amqp.frame("close", error=amqp.error("amqp:internal-error", "word " * 36 + "end")))
    packet = tshark.details(peers.capture, "-2")[closed]
    parts = [packet.findings["peer_error"], *packet.values("amqp1.continued")]
    assert len(parts) == 2 and " ".join(parts).endswith("word " * 36 + 'end".')
