"""The timeline of the HTML report, in a real browser. A scripted packet takes a millisecond."""

import re

import pytest

from pages import PHONE, STALLED, data_of, links_in, page_of
from runner import PCAPS
from scripted import amqp, amqp091
from scripted.capture import Capture

LINK = ".link > svg"
RULER = ".pinned text"


def two_jobs():
    """Two deliveries after a second, and an outcome for one of them two seconds later."""
    peers = amqp.consumer(Capture().connect(), "jobs", credit=5)
    capture = peers.capture
    capture.microseconds = 1_000_000
    delivery = peers.server(amqp.transfer(0), amqp.transfer(1))
    capture.microseconds = 3_000_000
    outcome = peers.client(amqp.disposition(0))
    capture.microseconds = 4_000_000
    peers.client(amqp.disposition(1))
    return capture, delivery, outcome


def readout(browser):
    return browser.texts(".readout div")


def x_of(browser, second):
    """Where the ruler has that second, from the left of a lane."""
    return browser.value("+[...document.querySelectorAll(arguments[0])]"
                         ".find(one => one.textContent.startsWith(arguments[1])).getAttribute('x')",
                         RULER, f"12:00:0{second}")


@pytest.mark.parametrize("pointer", ["mouse", "touch"])
def test_a_pointer_reads_the_time_the_frame_and_the_values(mqlens, browser, pointer):
    capture, delivery, _ = two_jobs()
    browser.open(page_of(mqlens, capture))
    browser.point(LINK, x_of(browser, 1) + 2, pointer)
    assert readout(browser) == [f"12:00:01.000000, frame {delivery}", "2 delivered, unsettled: 2, credit: 3"]
    browser.point(LINK, x_of(browser, 2), pointer)
    when, *rest = readout(browser)
    assert float(when.removeprefix("12:00:")) == pytest.approx(2, abs=0.01)
    assert rest == ["unsettled: 2, credit: 3", f"Last event: 12:00:01.000000, frame {delivery}"]


def test_the_keys_read_them_too(mqlens, browser):
    capture, delivery, outcome = two_jobs()
    browser.open(page_of(mqlens, capture))
    browser.click(".controls button:last-child")
    browser.press("TAB", "TAB")
    assert browser.value("document.activeElement.ariaLabel") == "consumes from jobs"
    browser.press("END", "ARROW_LEFT")
    assert readout(browser) == [f"12:00:03.000000, frame {outcome}", "1 settled, unsettled: 1, credit: 3"]
    browser.press("+", "+", "+", "ARROW_LEFT")
    assert readout(browser)[0] == f"12:00:01.000000, frame {delivery}"
    assert browser.texts(".pinned .label")[0].startswith("500 ms of 4 s")
    browser.press("ESCAPE", "ARROW_UP")
    assert browser.texts(".pinned .label")[0].startswith("All 4 s")
    assert readout(browser)[:2] == ["12:00:01.000000", "open"]


def test_a_log_without_times_is_read_by_its_lines(mqlens, browser):
    log = PCAPS / "logs/proton.log"
    browser.open(page_of(mqlens, log))
    browser.value("document.querySelector(arguments[0]).focus()", LINK)
    browser.press("HOME")
    line = int(readout(browser)[0].removeprefix("line "))
    assert "@attach" in log.read_text().splitlines()[line - 1]


def test_a_scale_stands_by_its_name_and_a_delivery_is_not_called_sent(mqlens, browser):
    browser.open(page_of(mqlens, two_jobs()[0]))
    assert browser.texts(".link .track") == ["delivered", "settled", "unsettled", "credit"]
    assert browser.texts(".link .scale") == ["0 to 2", "0 to 1", "0 to 2", "0 to 5"]
    assert browser.box(".link .scale")["right"] <= browser.box(".connection .life")["left"]


def test_amqp091_has_its_own_words(mqlens, browser):
    browser.open(page_of(mqlens, PCAPS / "amqp091/amqp091-prefetch-stall.pcap"))
    assert browser.texts(".link .track")[:4] == ["delivered", "acked", "unacked", "prefetch left"]
    assert not re.search(r"\b(credit|settle[dm]\w*|links?)\b", browser.texts("#report")[0])


def test_a_lane_has_its_clients_port_and_its_limit(mqlens, browser):
    peers = amqp091.start(Capture().connect(client_port=40123))
    amqp091.qos(peers, 1)
    amqp091.consume(peers)
    for tag in range(1, 40):
        peers.server(*amqp091.deliver(tag))
        peers.capture.wait(0.2)
        peers.client(amqp091.ack(tag))
    browser.open(page_of(mqlens, peers.capture))
    assert browser.texts(".connection .label")[0].startswith("stream 0 from 192.0.2.10:40123")
    assert browser.texts(".link .label")[0].endswith("Its rate is limited by the consumer's handler.")


@pytest.mark.parametrize("width", [1280, PHONE])
def test_a_cause_leads_to_the_timeline_each_time_and_back(mqlens, browser, width):
    browser.open(page_of(mqlens, STALLED), width=width, height=420)
    for _ in range(2):
        browser.value("scrollTo(0, 0)")
        assert not browser.is_in_view(".link")
        browser.click(".jump")
        assert browser.is_in_view(".chosen") and not browser.is_in_view("#cause-1")
        assert browser.value("document.activeElement.ariaLabel") == "consumes from /queues/work"
        assert "frame 26" in readout(browser)[0] and "credit_stall 3.5 s" in readout(browser)[-1]
    browser.click(".chosen text")
    assert browser.is_in_view("#cause-1") and browser.value("document.activeElement.id") == "cause-1"


def test_dragging_zooms_into_a_span(mqlens, browser):
    browser.open(page_of(mqlens, STALLED))
    whole = browser.texts(RULER)
    browser.drag(LINK, 80)
    assert all(re.fullmatch(r"15:48:35\.\d\d", time) for time in browser.texts(RULER))
    browser.click(".zoomed button:last-child")
    assert browser.texts(RULER) == whole and not browser.all(".zoomed")


def crowded():
    """One rejection on each of 60 connections, and then eight other causes that rank below it."""
    capture = Capture()
    for number in range(60):
        peers = amqp.start(capture.connect(), client={"container_id": f"device-{number}"})
        amqp.attach(peers, "events", amqp.SENDER)
        peers.client(amqp.transfer(0))
        peers.server(amqp.disposition(0, outcome="rejected"))
    for number in range(8):
        peers = amqp.start(capture.connect(), client={"container_id": f"billing-{number}"})
        amqp.attach(peers, f"invoices-{'abcdefgh'[number]}", amqp.SENDER)
        peers.client(amqp.transfer(0))
        peers.server(amqp.disposition(0, outcome="released"))
        amqp.close(peers)
    return capture


@pytest.mark.parametrize("width, screens", [(1280, 1.5), (PHONE, 3)])
def test_every_cause_has_a_lane_before_any_repeat(mqlens, browser, width, screens):
    browser.open(page_of(mqlens, crowded()), width=width)
    assert len(browser.all(".cause")) == len(browser.all(".cause .jump")) == 9
    marks = [text.split(" ", 1)[1] for text in browser.texts(".lane a text:last-child")]
    assert marks[:10] == ["rejected", *["unroutable"] * 8, "rejected again"]
    assert browser.box("#timeline")["top"] < screens * 900
    browser.click("nav a:last-child")
    assert browser.is_in_view("#cause-9")


@pytest.mark.parametrize("width", [1280, PHONE])
def test_the_zoom_and_the_way_out_stay_in_sight(mqlens, browser, width):
    browser.open(page_of(mqlens, crowded()), width=width)
    browser.click("#cause-9 .jump")
    assert not browser.is_in_view("#timeline h2")
    assert browser.is_in_view(".zoomed button:last-child") and browser.is_in_view(".pinned .label")
    assert re.match(r"\d+ ms of ", browser.texts(".pinned .label")[0])
    assert browser.box(".controls button")["top"] == browser.box(".controls button:last-child")["top"]


def test_attempts_that_failed_have_a_lane(mqlens, browser):
    capture = Capture()
    for _ in range(4):
        capture.connect(is_refused=True)
        capture.wait(1)
    browser.open(page_of(mqlens, capture))
    browser.click(".jump")
    assert readout(browser)[:2] == ["12:00:00.000000, frame 1", "1 that carried no frame, open: 0"]
    browser.press("ESCAPE")
    assert len(browser.all(".all-connections rect.refused")) == 4


def test_the_lane_of_a_cancelled_consumer_ends(mqlens, browser):
    peers = amqp091.start(Capture().connect())
    amqp091.consume(peers)
    peers.capture.microseconds = 1_000_000
    amqp091.ask(peers, 60, 30, amqp091.short("c1") + b"\0", amqp091.short("c1"))
    peers.capture.microseconds = 4_000_000
    amqp091.close(peers)
    browser.open(page_of(mqlens, peers.capture))
    browser.point(LINK, x_of(browser, 3), "mouse")
    assert readout(browser)[1] == "Earlier: cancelled"


def test_a_chart_that_lacks_some_waiting_messages_says_so(mqlens, browser):
    capture = Capture()
    publisher, consumer = amqp.publisher(capture.connect(), "jobs"), amqp.consumer(capture.connect(), "jobs")
    job = amqp.transfer(0, amqp.message(message_id="job"))
    publisher.client(job)
    publisher.server(amqp.disposition(0))
    consumer.server(job)
    amqp.close(consumer)
    capture.wait(1)
    amqp.close(publisher)
    browser.open(page_of(mqlens, capture))
    assert browser.texts(".queue .track")[0] == "seen waiting"
    assert "More may wait" in browser.texts(".queue .label")[0]


def test_printing_shows_the_whole(mqlens, browser):
    browser.open(page_of(mqlens, crowded()))
    browser.click("#cause-9 .jump")
    state = "[document.querySelector('.for-print .label').textContent, " \
            "document.querySelectorAll('details:not([open])').length]"
    on_screen = browser.value(state)
    browser.value(f"addEventListener('beforeprint', () => window.printed = {state})")
    browser.driver.print_page()
    span, folded = browser.value("window.printed")
    assert span.startswith("All ") and folded == 0
    assert browser.value(state) == on_screen != [span, folded]


def test_a_long_capture_has_dates_and_hours(mqlens, browser):
    peers = amqp.publisher(Capture().connect(), credit=1)
    peers.capture.microseconds = 45 * 3600 * 10**6
    peers.client(amqp.transfer(0, settled=True))
    peers.capture.microseconds = 47 * 3600 * 10**6
    peers.server(amqp.flow(handle=0, delivery_count=1, link_credit=1, next_incoming_id=1))
    browser.open(page_of(mqlens, peers.capture))
    assert "47 h from 2026-01-31 12:00:00" in browser.texts("header")[0]
    assert "2026-02-02 09:00:00.0" in browser.texts(".cause h3")[0]
    assert browser.texts(".link a text:last-child") == ["1. credit_stall 2 h"]
    assert browser.texts(RULER)[:5] == ["12:00", "2026-01-31", "18:00", "00:00", "2026-02-01"]
    assert "credit_stall at 2026-02-02 09:00:00.0" in browser.texts("pre")[0]


def test_ten_thousand_connections_show_their_churn(mqlens, browser):
    capture = Capture()
    link = {"name": "l", "handle": 0, "target": amqp.composite("target", address="orders")}
    opening = amqp.HEADER + amqp.frame("open", container_id="app")
    asking = opening + amqp.begin() + amqp.frame("attach", role=amqp.SENDER, initial_delivery_count=0, **link)
    answer = opening + amqp.begin(remote_channel=0) + amqp.frame("attach", role=amqp.RECEIVER, **link)
    answer += amqp.flow(handle=0, delivery_count=0, link_credit=1)
    close = amqp.frame("close")
    message = amqp.transfer(0, settled=True) + close
    for _ in range(10_000):
        peers = capture.connect()
        peers.client(asking)
        peers.server(answer)
        peers.client(message)
        peers.server(close)
    page = page_of(mqlens, capture)
    assert page.stat().st_size < 1_000_000
    assert sum(cell[4] for cell in data_of(page)["timeline"]["allConnections"]["cells"]) == 10_000
    browser.open(page)
    browser.click(".jump")
    assert browser.value("document.activeElement.ariaLabel") == "All 10,000 connections"
    assert re.fullmatch(r"\d+ opened, open: .*", readout(browser)[1]) and "churn" in readout(browser)[2]
    assert len(browser.all(".all-connections rect.messages")) > 100


def test_a_lane_and_a_queue_show_what_happened(mqlens):
    capture = Capture()
    publisher, consumer = amqp.publisher(capture.connect(), "jobs", credit=9), amqp.consumer(
        capture.connect(), "jobs", credit=2
    )
    jobs = [amqp.transfer(number, amqp.message(message_id=f"job-{number}")) for number in range(3)]
    publisher.client(*jobs)
    publisher.server(amqp.disposition(0, 2))
    for job in jobs[:2]:
        capture.wait(0.5)
        consumer.server(job)
    consumer.client(amqp.disposition(0, outcome="released"))
    data = data_of(page_of(mqlens, capture))
    cells = {link["direction"]: [cell[4:8] + cell[9:10] for cell in link["cells"]] for link in links_in(data)}
    # Messages, taken, refused, awaiting, credit.
    assert cells["publish"][-2:] == [[3, 0, 0, 3, 6], [0, 3, 0, 0, 6]]
    assert cells["consume"][-3:] == [[1, 0, 0, 1, 1], [1, 0, 0, 2, 0], [0, 0, 1, 1, 0]]
    assert [(cell[4], round(cell[6] / 1e5)) for cell in data["timeline"]["queues"][0]["cells"]] == [
        (3, 0),
        (2, 5),
        (1, 10),
    ]


def test_every_stall_is_drawn(mqlens):
    peers = amqp.publisher(Capture().connect(), credit=1)
    for number in range(30):
        peers.client(amqp.transfer(number, settled=True))
        peers.capture.wait(3)
        peers.server(
            amqp.flow(handle=0, delivery_count=number + 1, link_credit=1, next_incoming_id=number + 1)
        )
    (mark,) = links_in(data_of(page_of(mqlens, peers.capture)))[0]["marks"]
    assert [round((end - start) / 1e6) for start, end in mark["spans"]] == [3] * 30


def test_what_awaits_at_the_end_is_what_the_report_calls_unsettled(mqlens):
    for capture in [
        *PCAPS.glob("amqp091/*.pcap"),
        *PCAPS.glob("amqp/*settled*.pcap"),
        *PCAPS.glob("amqp/servicebus*.pcap"),
    ]:
        awaiting = sorted(link["cells"][-1][7] for link in links_in(data_of(page_of(mqlens, capture))))
        assert awaiting == sorted(link["unsettled"] for link in mqlens.report(capture).links), capture


def test_much_traffic_gives_a_small_page_with_the_finding_first(mqlens, browser):
    capture = Capture()
    burst = [amqp.transfer(number, settled=True) for number in range(600)]
    for _ in range(100):
        peers = amqp.publisher(capture.connect(), credit=1000)
        for transfer in burst:
            peers.client(transfer)
        amqp.close(peers)
    last = amqp.publisher(capture.connect(), "needle")
    last.server(amqp.frame("detach", handle=0, closed=True, error=amqp.error("amqp:internal-error")))
    page = page_of(mqlens, capture)
    assert page.stat().st_size < 1_000_000
    data = data_of(page)
    links, left_out = links_in(data), data["timeline"]["leftOut"]["links"]
    assert len(links) + left_out == 101
    browser.open(page)
    assert browser.texts(".link .label")[0].startswith("publishes to needle")
    assert f"Left out for lack of room: {left_out} lanes" in browser.texts("#timeline")[0]
