"""-z P,srt and -z P,tree."""

import re

import pytest

from runner import PROTOCOLS
from scripted import amqp, firemq
from scripted.capture import Capture
from scripted.publishing import Publisher

WORDS = {"amqp1": ("transfer", "accepted"), "firemq": ("publish", "confirmed")}
both = pytest.mark.parametrize("protocol", PROTOCOLS)


def tree_counts(text):
    """Each row's path to its count."""
    counts, path = {}, []
    for indent, name, count in re.findall(r"^( *)(\S.*?) +(\d+)(?: |$)", text, re.MULTILINE):
        path = [step for step in path if step[0] < len(indent)] + [(len(indent), name)]
        counts[tuple(name for _, name in path)] = int(count)
    return counts


def count_of(counts, *names):
    return [count for path, count in counts.items() if path[-len(names):] == names]


def response_times(text):
    """Each row's name to its calls, least and greatest time."""
    rows = re.findall(r"^ *\d+ +(\S.*?) +(\d+) +(\d+\.\d+) +(\d+\.\d+) ", text, re.MULTILINE)
    return {name: (int(calls), float(least), float(greatest)) for name, calls, least, greatest in rows}


def two_addresses(protocol):
    capture = Capture()
    for address, delays in ("orders", (0.1, 0.2, 0.6)), ("audit", (0.3,)):
        publisher = Publisher(capture, protocol, address=address)
        for index, delay in enumerate(delays):
            publisher.publish()
            capture.wait(delay - 0.001)
            publisher.accept(index)
    publisher.publish()
    return capture


@both
@pytest.mark.parametrize("passes", [[], ["-2"]], ids=["one pass", "two passes"])
def test_counts_and_times(tshark, protocol, passes):
    frame, outcome = WORDS[protocol]
    text = tshark.text(two_addresses(protocol), "-q", "-z", f"{protocol},tree", "-z", f"{protocol},srt",
                       *passes)
    counts, times = tree_counts(text), response_times(text)
    assert count_of(counts, frame) == [5]
    assert (count_of(counts, "orders"), count_of(counts, "audit")) == ([3], [2])
    assert (count_of(counts, "orders", outcome), count_of(counts, "audit", outcome)) == ([3], [1])
    assert times["open" if protocol == "amqp1" else "hello"] == (2, 0.001, 0.001)
    assert (4, 0.1, 0.6) in times.values()


@both
def test_a_filter_narrows_them(tshark, protocol):
    text = tshark.text(two_addresses(protocol), "-q", "-z", f"{protocol},tree,tcp.stream == 1",
                       "-z", f"{protocol},srt,tcp.stream == 1")
    assert count_of(tree_counts(text), WORDS[protocol][0]) == [2] and "orders" not in text
    assert (1, 0.3, 0.3) in response_times(text).values()


def test_thousands_of_tiny_frames_in_one_segment_are_all_counted(tshark):
    capture = Capture()
    peers = amqp.start(capture.connect(mss=65000))
    numbers = [peers.client(amqp.HEARTBEAT * 8000)]
    peers = firemq.start(capture.connect(5673, mss=65000))
    numbers.append(peers.client(firemq.frame("ping") * 7000))
    peers.client(firemq.frame("publish") * 7000)
    counts = tree_counts(tshark.text(capture, "-q", "-z", "amqp1,tree", "-z", "firemq,tree"))
    assert count_of(counts, "heartbeat") == [8000]
    assert (count_of(counts, "ping"), count_of(counts, "publish")) == ([7000], [7000])
    assert tshark.report(capture).messages == 7000
    packets = tshark.fields(capture, ["amqp1.heartbeat", "firemq.op"])
    assert [len(packets[numbers[0]]["amqp1.heartbeat"]), len(packets[numbers[1]]["firemq.op"])] == \
        [8000, 7000]


@both
def test_one_frame_that_settles_thousands_counts_them_all(tshark, protocol):
    capture = Capture()
    publisher = Publisher(capture, protocol, mss=65000)
    publisher.send(*(publisher.frame(b"") for _ in range(6000)))
    publisher.accept()
    text = tshark.text(capture, "-q", "-z", f"{protocol},tree", "-z", f"{protocol},srt")
    assert count_of(tree_counts(text), "orders", WORDS[protocol][1]) == [6000]
    assert 6000 in [calls for calls, _, _ in response_times(text).values()]


def test_an_address_may_have_the_name_of_a_heading(tshark):
    capture = Capture()
    Publisher(capture, "amqp1", address="Frames").publish()
    counts = tree_counts(tshark.text(capture, "-q", "-z", "amqp1,tree"))
    assert count_of(counts, "Frames", "transfer") == count_of(counts, "Messages published", '"Frames"') == [1]
