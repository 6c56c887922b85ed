"""The HTML report, in a real browser."""

import re
import shutil

import pytest

from pages import PHONE, STALLED, data_of, page_of
from runner import PCAPS, for_both
from scripted import amqp, amqp091
from scripted.capture import Capture

HOSTILE = [
    "</script><script>window.ran=1</script>",
    "<img src=//x.invalid onerror=window.ran=1>",
    "<!--<script>&lt;{data}",
]


def test_a_cause_has_its_advice_and_its_frames(mqlens, browser):
    browser.open(page_of(mqlens, STALLED))
    assert browser.texts("h1")[0].endswith(
        "A consumer stopped taking messages (/queues/work). Look at the client.")
    happened, advice = browser.texts(".cause p")[:2]
    assert "granted no credit for 3.5 s" in happened and advice.startswith("What to do: See how")
    arrows = browser.texts(".diagram td:last-child")
    assert "credit 0" in arrows[-4]
    assert arrows[-3:] == ["disposition: accepted ×3", "3.5 s later", "flow, credit 3"]


def test_each_frame_is_drawn_under_the_client_that_had_it(mqlens, browser):
    capture = Capture()
    job = amqp.message(message_id="poison")
    for attempt in range(5):
        worker = amqp.start(capture.connect(), client={"container_id": f"worker-{attempt}"})
        amqp.attach(worker, "jobs", amqp.RECEIVER)
        worker.server(amqp.transfer(0, job))
        worker.reset()
        capture.wait(1)
    page = page_of(mqlens, capture)
    streams = mqlens.execute("tshark", "-r", "scripted.pcap", "-Tfields", "-etcp.stream").stdout.split()
    browser.open(page)
    parts = browser.texts("#cause-1 .diagram tbody")
    assert len(parts) > 1
    for part in parts:
        (stream,) = {streams[int(frame) - 1] for frame in re.findall(r"frame (\d+)", part)}
        assert part.startswith(f"worker-{stream} (192.0.2.10:{49152 + int(stream)}) on stream\xa0{stream}")


def test_it_says_what_was_not_checked_and_which_gates_failed(mqlens, browser):
    peers = amqp.publisher(Capture().connect(), "orders")
    peers.client(amqp.transfer(0))
    peers.capture.wait(0.5)
    peers.server(amqp.disposition(0))
    amqp.close(peers)
    browser.open(page_of(mqlens, peers.capture))
    assert browser.texts("#unchecked li")[0].startswith("No consumer is seen for orders")
    assert not browser.all("#gates")

    gates = ["--max-settle-p99", "100ms", "--min-messages", "1", "--max-attempts", "3"]
    assert mqlens.run("check", *gates, "--html", "page.html", "scripted.pcap").returncode == 1
    browser.open(mqlens.folder / "page.html")
    assert browser.texts("h1")[0].endswith("The check failed.")
    assert browser.texts("#gates li b") == [
        "capture: passed", "findings: passed", "max-settle-p99: failed", "max-attempts: not checked",
        "min-messages: passed"]
    assert '0.501 s on "orders", over the limit of 0.1 s' in browser.texts("#gates")[0]


def test_it_has_the_queues_and_the_routes(mqlens, browser):
    # A program published eight messages to this queue, and consumed them all.
    browser.open(page_of(mqlens, STALLED))
    assert browser.texts("#queues td")[:5] == ["/queues/work", "8", "8", "0", "0"]
    assert browser.texts("#routes td") == ["/queues/work", "8", "0", "8", "/queues/work", "slow-worker"]
    assert browser.texts(".map .node") == [
        "slow-worker (127.0.0.1)", "/queues/work", "slow-worker (127.0.0.1)"]


def test_it_has_the_figures_of_the_brokers_state(mqlens, browser):
    state = PCAPS / "state/hung-worker-late.snapshot.json"
    browser.open(page_of(mqlens, PCAPS / "state/hung-worker-late.pcap", "--broker-state", state))
    assert "At the broker" in browser.texts("#queues th")


@pytest.mark.parametrize("width", [1280, PHONE])
def test_a_map_that_is_cut_keeps_both_sides_and_whole_names(mqlens, browser, width):
    names = [f"orders.europe.west.{number}.created.priority.high.by.the.web.shop.version.2"
             for number in range(20)]
    capture = Capture()
    for name in names:
        for _ in range(6):
            client = {"container_id": f"app-{capture.last_packet}"}
            peers = amqp.start(capture.connect(), client=client)
            amqp.attach(peers, name, amqp.SENDER)
            peers.client(*(amqp.transfer(number, settled=True) for number in range(9)))
        amqp.consumer(capture.connect(), name).server(amqp.transfer(0, settled=True))
    browser.open(page_of(mqlens, capture), width=width)
    shown = browser.texts(".map .address")
    assert len(set(shown)) == 12 and set(shown) < set(names)
    assert len(browser.all(".map .consumers .node")) == 12
    assert all(side.endswith("and 2 more publishers") for side in browser.texts(".map .publishers"))
    assert "Left out for lack of room: 8 addresses" in browser.texts(".map")[0]
    assert browser.value("[...document.querySelectorAll('.map .node')].every(one => "
                         "one.scrollWidth <= one.clientWidth && one.scrollHeight <= one.clientHeight)")
    assert browser.value("document.documentElement.scrollWidth <= innerWidth")


def test_queues_of_one_name_in_two_virtual_hosts_stay_apart(mqlens, browser):
    capture = Capture()
    for host, count in ("a", 3), ("b", 2):
        source, worker = (amqp091.start(capture.connect(), name=f"{name}-{host}", virtual_host=host)
                          for name in ("shop", "worker"))
        amqp091.consume(worker, no_ack=True)
        for tag in range(1, count + 1):
            body = f"{host}{tag}".encode()
            source.client(*amqp091.publish(body, message_id=body.decode()))
            worker.server(*amqp091.deliver(tag, body, message_id=body.decode()))
    browser.open(page_of(mqlens, capture))
    names = [f"orders (192.0.2.1:5672, virtual host {host})" for host in "ab"]
    assert browser.texts(".map .address") == names
    assert browser.texts(".map .line") == ["3", "3", "2", "2"]
    assert [label[:len(names[0])] for label in browser.texts(".queue .label")] == names


def test_a_report_without_findings_names_the_stall_time(mqlens):
    assert mqlens.text(STALLED).splitlines()[1:3] == [
        "No findings.", "A wait is a finding only if it lasts 10 s. To see shorter ones, lower --stall."]


def test_the_text_keeps_what_differs_in_long_names(mqlens):
    names = [f"shop/orders.europe.{verb}.priority.high.by.the.web.shop" for verb in ("created", "craeted")]
    peers = amqp.start(Capture().connect())
    for handle, name in enumerate([*names, "a" * 20 + "b" * 20 + "c" * 40]):
        amqp.attach(peers, name, amqp.SENDER, handle=handle)
        peers.client(amqp.transfer(handle, handle=handle, settled=True))
    text = mqlens.text(peers.capture.write(mqlens.folder / "long.pcap"))
    for table in re.split("\nQueues|\nRoutes|\nConnections", text)[1:]:
        assert all(name in table for name in names) and "…" + "c" * 32 in table


@pytest.mark.parametrize("text", HOSTILE)
def test_wire_text_stays_text(mqlens, browser, text):
    peers = amqp.start(Capture().connect(), client={"container_id": text[:35]})
    amqp.attach(peers, text, amqp.SENDER, name=text[:40])
    peers.client(amqp.transfer(0))
    peers.server(amqp.disposition(0, outcome="rejected", error=amqp.error(text, text)))
    browser.open(page_of(mqlens, peers.capture))
    assert browser.value("[window.ran, document.images.length, document.scripts.length]") == [None, 0, 2]
    for place in ".cause", ".link", ".map", "pre":
        assert text in browser.texts(place)[0]


@pytest.mark.parametrize(
    "sample",
    [
        "amqp/rabbitmq-errors.pcap",
        "amqp/rabbitmq-tls13.pcap",
        "firemq/firemq_credit_stall.pcap",
        "amqp/servicebus-cbs-management-batch.pcap",
        "logs/proton.log",
        "logs/rhea.log",
    ],
)
def test_it_fits_a_narrow_window(mqlens, browser, sample):
    browser.open(page_of(mqlens, PCAPS / sample), width=PHONE)
    assert browser.all(".lane") and browser.value("document.documentElement.scrollWidth <= innerWidth")
    assert "NaN" not in browser.value("document.getElementById('report').innerHTML")


def test_it_does_not_call_the_unread_healthy(mqlens, browser, tshark):
    for evidence, verdict in [
        (PCAPS / "amqp/rabbitmq-tls13.pcap", "in what was checked."),
        (tshark.edited(STALLED, "-s", "70"), "in what was checked."),
        (PCAPS / "amqp/rabbitmq-heartbeats.pcap", "in what was checked."),
        (Capture().connect(22).capture, "No broker traffic."),
        (PCAPS / "amqp091/amqp091-field-tables.pcap", "No findings."),
    ]:
        browser.open(page_of(mqlens, evidence))
        assert browser.texts("h1")[0].endswith(verdict)


@pytest.mark.parametrize(
    "capture",
    [
        STALLED,
        PCAPS / "amqp/rabbitmq-errors.pcap",
        PCAPS / "firemq/firemq_credit_stall.pcap",
        *sorted(PCAPS.glob("amqp091/*.pcap"))[:3],
    ],
    ids=lambda one: one.stem,
)
def test_each_filter_finds_its_cause(mqlens, tshark, capture):
    for cause in data_of(page_of(mqlens, capture))["causes"]:
        frames = tshark.fields(
            capture,
            [],
            "-2",
            "-Y",
            cause["filter"],
            *for_both("stall_ms", 2000),
            "-o",
            "amqp091.stall_ms:2000",
        )
        assert int(cause["place"].split()[-1]) in frames


def test_it_overwrites_no_evidence(mqlens):
    for name in "a.pcap", "b.pcap":
        shutil.copy(STALLED, mqlens.folder / name)
    shutil.copy(PCAPS / "logs/rhea.log", mqlens.folder)
    for files in ["a.pcap", "b.pcap"], ["./rhea.log", "rhea.log"]:
        assert "is not replaced" in mqlens.mistake("--html", *files)
    assert "cannot write" in mqlens.mistake("--html", "no/such/page.html", "a.pcap")
    assert (mqlens.folder / "a.pcap").read_bytes() == STALLED.read_bytes()


def test_it_holds_no_body_property_or_secret(mqlens):
    peers = Capture().connect()
    amqp.login(peers, password="private-password")
    amqp.publisher(peers)
    for number, error in enumerate(
        [
            amqp.error("amqp:invalid-field", "cannot parse quoted-payload", {"at": "quoted-info"}),
            amqp.error("com.microsoft:dead-letter", info={"DeadLetterReason": "quoted-reason"}),
        ]
    ):
        peers.client(amqp.transfer(number, amqp.message(b"private-body", app={"card": "private-value"})))
        peers.server(amqp.disposition(number, outcome="rejected", error=error))
    assert not re.search("private-|quoted-", page_of(mqlens, peers.capture).read_text())
    page = mqlens.text("--peer-text", "--html", "-", "scripted.pcap")
    assert "private-" not in page and set(re.findall(r"quoted-(\w+)", page)) == {"payload", "info", "reason"}
    for form in [], ["--json"], ["--html", "-"]:
        report = mqlens.text("--no-peer-text", *form, "scripted.pcap")
        assert "amqp:invalid-field" in report and "quoted-" not in report
