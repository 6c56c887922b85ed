"""--export-objects writes each message's body, under a name that cannot leave the folder."""

import gzip
import hashlib
from collections import Counter

import pytest

from recordings import RECORDINGS
from runner import PROTOCOLS
from scripted import amqp
from scripted.capture import Capture
from scripted.publishing import Publisher

both = pytest.mark.parametrize("protocol", PROTOCOLS)


@pytest.mark.parametrize("name", ["rabbitmq-100k-message", "rabbitmq-tls13", "websocket-split-and-packed",
                                  "proton-interleaved-aborted", "firemq_bodies", "firemq_pipelined",
                                  "firemq_wss"])
def test_recorded_bodies(tshark, name):
    recording = RECORDINGS[name]
    written = Counter(hashlib.sha256(body).hexdigest()
                      for body in tshark.exported(recording.path, recording.protocol).values() if body)
    assert written == \
        Counter(message["body_sha256"] for message in recording.messages if message["body_sha256"])


@both
def test_names_hold_the_address_and_id_and_bodies_stay_as_sent(tshark, protocol):
    capture, packed = Capture(), gzip.compress(b"{}")
    publisher = Publisher(capture, protocol, address="orders")
    publisher.publish(packed, message_id="first", content_type="application/json", content_encoding="gzip")
    publisher.send(publisher.frame(b"one", message_id="twin"), publisher.frame(b"two", message_id="twin"))
    files = tshark.exported(capture, protocol, "-2")
    assert sorted(files.values()) == sorted([packed, b"one", b"two"])
    assert all("orders" in name and ("first" if body == packed else "twin") in name
               for name, body in files.items())


def test_sections_are_joined_batches_are_split_and_tokens_stay_behind(tshark):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    amqp.attach(peers, "$cbs", amqp.SENDER, handle=1)
    peers.client(amqp.transfer(0, amqp.section(amqp.DATA, b"joined ") + amqp.section(amqp.DATA, b"up")))
    batch = b"".join(amqp.section(amqp.DATA, amqp.message(body)) for body in (b"inner 1", b"inner 2"))
    peers.client(amqp.transfer(1, batch, message_format=amqp.BATCH_FORMAT))
    peers.client(amqp.transfer(2, amqp.message("a string")))
    peers.client(amqp.transfer(3, amqp.message("token", {"operation": "put-token"}), handle=1))
    with capture.missing():
        late = amqp.publisher(capture.connect(), "$cbs")
    late.client(amqp.transfer(0, amqp.message("token on an unknown link", {"operation": "put-token"})))
    assert sorted(tshark.exported(capture, "amqp1").values()) == \
        [b"a string", b"inner 1", b"inner 2", b"joined up"]


@both
def test_hostile_names(tshark, protocol):
    capture = Capture()
    names = ["../up", "..", ".", "/absolute", "a/../../b", "..\\back", "C:drive", "nul\0byte", "\x1b[2J\n",
             "-option", ".hidden", "long" * 200, "é" * 300]
    for index, name in enumerate(names):
        Publisher(capture, protocol, address=name).publish(f"body {index}".encode(), message_id=name)
    files = tshark.exported(capture, protocol)
    assert sorted(files.values()) == sorted(f"body {index}".encode() for index in range(len(names)))
    for name in files:
        assert name.isprintable() and name[0] not in ".-" and not set(name) & set("\\:")


def test_keys_in_addresses_and_rabbitmq_tokens_stay_in_the_tree(tshark):
    capture = Capture()
    Publisher(capture, "amqp1", address="amqps://policy:hidden/key=@example.test/hub").publish()
    management = amqp.publisher(capture.connect(), "/management")
    management.client(amqp.transfer(0, amqp.message(b"hidden token", to="/auth/tokens")))
    files = tshark.exported(capture, "amqp1")
    assert list(files.values()) == [b"body"]
    shown = tshark.text(capture, "-z", "mqlens,report", "-z", "mqlens,json", "-z", "amqp1,tree")
    assert "@example.test/hub" in shown and "hidden" not in shown + "".join(files)
