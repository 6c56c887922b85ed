"""AMQP messages that take several transfers, and batches."""

import pytest

from scripted import amqp
from scripted.capture import Capture


def test_interleaved_parts_link_to_their_whole(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect(), "left")
    amqp.attach(peers, "right", amqp.SENDER, handle=1)
    bodies = [bytes(range(200)), bytes(range(255, 135, -1))]
    left, right = (amqp.transfers(index, amqp.message(body), 60, handle=index)
                   for index, body in enumerate(bodies))
    numbers = [peers.client(part)
               for part in (left[0], right[0], left[1], right[1], right[2], left[2], left[3])]
    packets = tshark.details(capture, "-2")
    for address, body, places in ("left", bodies[0], (0, 2, 5, 6)), ("right", bodies[1], (1, 3, 4)):
        *earlier, last = parts = [numbers[place] for place in places]
        assert packets[last].one("amqp1.body").highlighted == body
        assert packets[last].values("amqp1.fragment") == list(map(str, parts))
        assert packets[last].values("amqp1.message.transfers") == [str(len(parts))]
        for number in earlier:
            assert packets[number].values("amqp1.reassembled_in") == [str(last)]
            assert packets[number].values("amqp1.address") == [address]
            assert packets[number].all("amqp1.message") == []


@pytest.mark.parametrize("passes", [[], ["-2"]], ids=["one pass", "two passes"])
def test_several_split_messages_in_one_packet_and_an_aborted_one(tshark, passes):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    first, aborted, last = (amqp.transfers(index, amqp.message(letter * 50), 20)
                            for index, letter in enumerate((b"a", b"b", b"c")))
    number = peers.client(*first, *aborted[:2], amqp.frame("transfer", handle=0, aborted=True), *last)
    peers.server(amqp.disposition(0, 2))
    packet = tshark.details(capture, *passes)[number]
    assert [body.highlighted for body in packet.all("amqp1.body")] == [b"a" * 50, b"c" * 50]
    assert packet.findings == {}


def test_an_empty_last_transfer_completes_the_message(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    peers.client(amqp.transfer(0, amqp.message(b"all of it"), more=True))
    number = peers.client(amqp.frame("transfer", handle=0))
    assert tshark.details(capture)[number].one("amqp1.body").highlighted == b"all of it"


def test_a_split_batch_nests_its_messages(tshark):
    capture = Capture()
    inner = [amqp.message(f"body {index}".encode(), message_id=f"in{index}") for index in range(3)]
    envelope = b"".join(amqp.section(amqp.DATA, message) for message in inner)
    number = amqp.publisher(capture.connect()).client(
        *amqp.transfers(0, envelope, 50, message_format=amqp.BATCH_FORMAT))
    outer, *nested = tshark.details(capture)[number].all("amqp1.message")
    assert (outer.values("amqp1.message.batch_count"), len(outer.all("amqp1.message"))) == (["3"], 4)
    assert [(one.one("amqp1.properties.message_id").value, one.one("amqp1.body").highlighted)
            for one in nested] == [(f"in{index}", f"body {index}".encode()) for index in range(3)]


def test_an_unknown_message_format_is_opaque(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    number = peers.client(amqp.transfer(0, b"\xff\xfe no sections", message_format=0x12345600, settled=True))
    packet = tshark.details(capture)[number]
    assert (packet.one("amqp1.payload").highlighted, packet.findings) == (b"\xff\xfe no sections", {})


def packets_saved_for(program, capture, number):
    saved = program.folder() / "saved.pcapng"
    program.output(capture, "-2", "-Y", f"frame.number == {number}", "-w", saved)
    return len(program.matching(saved, "frame"))


def test_saving_a_message_keeps_its_earlier_transfers(tshark, stock):
    capture, message = Capture(), amqp.message(bytes(3000))
    segmented = amqp.publisher(capture.connect()).client(amqp.transfer(0, message))
    if packets_saved_for(stock, capture, segmented) == 1:
        pytest.skip("this tshark does not even save the segments that TCP reassembled")
    peers = amqp.publisher(capture.connect())
    parts = [peers.client(part) for part in amqp.transfers(0, message, 1000)]
    assert packets_saved_for(tshark, capture, parts[-1]) == len(parts) > 1
