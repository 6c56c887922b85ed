"""AMQP 0-9-1 frames, packed by hand from the standard."""

import struct

HEADER = b"AMQP\0\0\x09\x01"
METHOD, CONTENT_HEADER, BODY = 1, 2, 3
# In the order of their flags, from the highest. All are short strings but `headers`.
PROPERTIES = ("content_type", "content_encoding", "headers", None, None, "correlation_id", "reply_to",
              "expiration", "message_id")


def frame(kind, payload, channel=1):
    return struct.pack(">BHI", kind, channel, len(payload)) + payload + b"\xce"


HEARTBEAT = frame(8, b"", 0)


def short(text):
    return bytes([len(text.encode())]) + text.encode()


def long(data):
    return struct.pack(">I", len(data)) + data


def value(item):
    if isinstance(item, dict):
        return b"F" + table(item)
    return b"I" + struct.pack(">i", item) if isinstance(item, int) else b"S" + long(item.encode())


def table(entries):
    return long(b"".join(short(name) + value(item) for name, item in entries.items()))


def method(class_id, method_id, arguments=b"", channel=1):
    payload = struct.pack(">HH", class_id, method_id) + arguments
    return frame(METHOD, payload, 0 if class_id == 10 else channel)


def content(body, channel=1, piece=131072, **properties):
    """The header, then the body in pieces."""
    present = [(at, properties[name]) for at, name in enumerate(PROPERTIES) if name in properties]
    header = struct.pack(">HHQH", 60, 0, len(body), sum(0x8000 >> at for at, _ in present))
    header += b"".join(table(item) if isinstance(item, dict) else short(item) for _, item in present)
    return [frame(CONTENT_HEADER, header, channel),
            *(frame(BODY, body[at:at + piece], channel) for at in range(0, len(body), piece))]


def publish(body=b"body", exchange="", key="orders", mandatory=False, channel=1, **properties):
    return [method(60, 40, b"\0\0" + short(exchange) + short(key) + bytes([mandatory]), channel),
            *content(body, channel, **properties)]


def deliver(tag, body=b"body", consumer="c1", key="orders", channel=1, redelivered=False, **properties):
    arguments = short(consumer) + struct.pack(">Q?", tag, redelivered) + short("") + short(key)
    return [method(60, 60, arguments, channel), *content(body, channel, **properties)]


def ack(tag, multiple=False, channel=1):
    return method(60, 80, struct.pack(">Q?", tag, multiple), channel)


def closing(code, text="", refused=(0, 0)):
    """The arguments of either close."""
    return struct.pack(">H", code) + short(text) + struct.pack(">HH", *refused)


def ask(peers, class_id, method_id, arguments=b"", answer=b"", channel=1):
    """A request, and the reply that has the next number. Returns the packet of the request."""
    packet = peers.client(method(class_id, method_id, arguments, channel))
    peers.server(method(class_id, method_id + 1, answer, channel))
    return packet


def greet(peers, name="app", mechanism="PLAIN", response=b"\0guest\0s3cret", cluster=None):
    peers.client(HEADER)
    broker = {"product": "RabbitMQ", **({"cluster_name": cluster} if cluster else {})}
    peers.server(method(10, 10, b"\0\x09" + table(broker) + long(b"PLAIN") + long(b"en_US")))
    peers.client(method(10, 11, table({"connection_name": name}) + short(mechanism) + long(response)
                        + short("en_US")))


def open_channel(peers, channel=1):
    return ask(peers, 20, 10, short(""), long(b""), channel)


def start(peers, heartbeat=0, virtual_host="/", **login):
    """The whole handshake, and channel 1."""
    greet(peers, **login)
    limits = struct.pack(">HIH", 2047, 131072, heartbeat)
    peers.server(method(10, 30, limits))
    peers.client(method(10, 31, limits))
    ask(peers, 10, 40, short(virtual_host) + short("") + b"\0", short(""))
    open_channel(peers)
    return peers


def select_confirms(peers):
    ask(peers, 85, 10, b"\0")
    return peers


def qos(peers, count, shared=False):
    ask(peers, 60, 10, struct.pack(">IH?", 0, count, shared))


def consume(peers, queue="orders", consumer="c1", no_ack=False):
    ask(peers, 60, 20, b"\0\0" + short(queue) + short(consumer) + bytes([no_ack << 1]) + table({}),
        short(consumer))
    return peers


def close(peers):
    ask(peers, 10, 50, closing(200))
    return peers.tcp.fin()
