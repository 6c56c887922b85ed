"""FireMQ frames, their headers encoded by python-msgpack."""

import struct

import msgpack

from .carriers import WebSocket

MAGIC = b"FMQ1"
OPS = {
    "hello": 0x01, "welcome": 0x02, "ping": 0x03, "pong": 0x04, "close": 0x05, "ok": 0x06, "error": 0x07,
    "flow": 0x08, "declare_exchange": 0x10, "delete_exchange": 0x11, "declare_queue": 0x12,
    "delete_queue": 0x13, "purge_queue": 0x14, "bind": 0x15, "unbind": 0x16, "publish": 0x20, "confirm": 0x21,
    "return": 0x22, "subscribe": 0x30, "unsubscribe": 0x31, "credit": 0x32, "deliver": 0x33,
    "cancelled": 0x34, "ack": 0x35, "nack": 0x36, "get": 0x37, "get_ok": 0x38,
}


def raw_frame(op, header=b"", body=b""):
    return struct.pack(">IBI", 5 + len(header) + len(body), OPS.get(op, op), len(header)) + header + body


def frame(op, body=b"", /, **header):
    return raw_frame(op, msgpack.packb(header, unicode_errors="surrogateescape") if header else b"", body)


def fit(peers, data):
    """A frame as this carrier takes it: WebSocket has no length prefix."""
    return data[4:] if isinstance(peers, WebSocket) else data


def publish(seq, body=b"body", key="orders", **header):
    return frame("publish", body, seq=seq, key=key, **header)


def deliver(tag, body=b"body", sub=1, **header):
    return frame("deliver", body, sub=sub, tag=tag, **header)


def hello(user="guest", password="guest", **header):
    return frame("hello", ver=1, auth={"mech": "plain", "user": user, "pass": password}, **header)


def start(peers, heartbeat=0, max_frame=16777216, **hello_fields):
    magic = b"" if isinstance(peers, WebSocket) else MAGIC
    peers.client(magic, fit(peers, hello(heartbeat=heartbeat, **hello_fields)))
    peers.server(fit(peers, frame("welcome", ver=1, server={"name": "mock", "version": "1.0"},
                                  heartbeat=heartbeat, max_frame=max_frame)))
    return peers


def subscribe(peers, queue="jobs", credit=1000, sub=1, **header):
    """Returns the packet of the request."""
    request = frame("subscribe", rid=sub, sub=sub, queue=queue, credit=credit, **header)
    packet = peers.client(fit(peers, request))
    peers.server(fit(peers, frame("ok", rid=sub)))
    return packet


def close(peers):
    peers.client(fit(peers, frame("close", code=200)))
    peers.server(fit(peers, frame("close", code=200, msg="bye")))
    return peers.tcp.fin()
