"""AMQP 1.0 frames, encoded by Qpid Proton. Codes, field order and types are the standard's."""

import struct

from proton import UNDESCRIBED, Array, Data, Described, symbol, timestamp, ubyte, uint, ulong, ushort

HEADER, TLS_HEADER, SASL_HEADER = (b"AMQP" + bytes([protocol, 1, 0, 0]) for protocol in (0, 2, 3))
SENDER, RECEIVER = False, True
BATCH_FORMAT = 0x80013700
WINDOW = 100000


def symbols(names):
    return symbol(names) if isinstance(names, str) else Array(UNDESCRIBED, Data.SYMBOL, *map(symbol, names))


def symbol_keys(entries):
    return {symbol(key): value for key, value in entries.items()}


_TYPES = {"b": ubyte, "h": ushort, "i": uint, "l": ulong, "t": timestamp, "s": symbol, "S": symbols,
          "m": symbol_keys, "": lambda value: value}
_CAPABILITIES = "offered_capabilities:S desired_capabilities:S properties:m"
_TERMINUS = "address durable:i expiry_policy:s timeout:i dynamic dynamic_node_properties:m"
COMPOSITES = {
    "open": (0x10, "container_id hostname max_frame_size:i channel_max:h idle_time_out:i outgoing_locales:S "
                   f"incoming_locales:S {_CAPABILITIES}"),
    "begin": (0x11, "remote_channel:h next_outgoing_id:i incoming_window:i outgoing_window:i handle_max:i "
                    f"{_CAPABILITIES}"),
    "attach": (0x12, "name handle:i role snd_settle_mode:b rcv_settle_mode:b source target unsettled "
                     f"incomplete_unsettled initial_delivery_count:i max_message_size:l {_CAPABILITIES}"),
    "flow": (0x13, "next_incoming_id:i incoming_window:i next_outgoing_id:i outgoing_window:i handle:i "
                   "delivery_count:i link_credit:i available:i drain echo properties:m"),
    "transfer": (0x14, "handle:i delivery_id:i delivery_tag message_format:i settled more rcv_settle_mode:b "
                       "state resume aborted batchable"),
    "disposition": (0x15, "role first:i last:i settled state batchable"),
    "detach": (0x16, "handle:i closed error"),
    "end": (0x17, "error"),
    "close": (0x18, "error"),
    "error": (0x1D, "condition:s description info:m"),
    "received": (0x23, "section_number:i section_offset:l"),
    "accepted": (0x24, ""),
    "rejected": (0x25, "error"),
    "released": (0x26, ""),
    "modified": (0x27, "delivery_failed undeliverable_here message_annotations:m"),
    "source": (0x28, f"{_TERMINUS} distribution_mode:s filter:m default_outcome outcomes:S capabilities:S"),
    "target": (0x29, f"{_TERMINUS} capabilities:S"),
    "sasl_mechanisms": (0x40, "sasl_server_mechanisms:S"),
    "sasl_init": (0x41, "mechanism:s initial_response hostname"),
    "sasl_challenge": (0x42, "challenge"),
    "sasl_response": (0x43, "response"),
    "sasl_outcome": (0x44, "code:b additional_data"),
    "header": (0x70, "durable priority:b ttl:i first_acquirer delivery_count:i"),
    "properties": (0x73, "message_id user_id to subject reply_to correlation_id content_type:s "
                         "content_encoding:s absolute_expiry_time:t creation_time:t group_id "
                         "group_sequence:i reply_to_group_id"),
}
DELIVERY_ANNOTATIONS, MESSAGE_ANNOTATIONS, APPLICATION_PROPERTIES = 0x71, 0x72, 0x74
DATA, SEQUENCE, VALUE, FOOTER = 0x75, 0x76, 0x77, 0x78


def encode(value):
    data = Data()
    data.put_object(value)
    return data.encode()


def described(descriptor, value):
    return Described(symbol(descriptor) if isinstance(descriptor, str) else ulong(descriptor), value)


def composite(kind, /, **fields):
    code, layout = COMPOSITES[kind]
    values = []
    for name, _, letter in (entry.partition(":") for entry in layout.split()):
        value = fields.pop(name, None)
        values.append(None if value is None else _TYPES[letter](value))
    assert not fields, f"{kind} has no field {list(fields)}"
    while values and values[-1] is None:
        values.pop()
    return described(code, values)


def raw_frame(body, channel=0, frame_type=0, extended=b""):
    offset = 8 + len(extended)
    return struct.pack(">IBBH", offset + len(body), offset // 4, frame_type, channel) + extended + body


HEARTBEAT = raw_frame(b"")


def frame(kind, /, payload=b"", channel=0, **fields):
    return raw_frame(encode(composite(kind, **fields)) + payload, channel, int(kind.startswith("sasl")))


def error(condition, description=None, info=None):
    return composite("error", condition=condition, description=description, info=info)


def section(code, value):
    return encode(described(code, value))


def message(body=b"body", app=None, annotations=None, **properties):
    """Bytes travel as a data section, anything else as an amqp-value."""
    return b"".join([section(MESSAGE_ANNOTATIONS, symbol_keys(annotations)) if annotations else b"",
                     encode(composite("properties", **properties)) if properties else b"",
                     section(APPLICATION_PROPERTIES, app) if app else b"",
                     section(DATA if isinstance(body, bytes) else VALUE, body)])


def begin(**fields):
    return frame("begin", **{"next_outgoing_id": 0, "incoming_window": WINDOW, "outgoing_window": WINDOW,
                             **fields})


def flow(**fields):
    return frame("flow", **{"next_incoming_id": 0, "incoming_window": WINDOW, "next_outgoing_id": 0,
                            "outgoing_window": WINDOW, **fields})


def transfer(delivery_id, payload=None, handle=0, **fields):
    payload = message() if payload is None else payload
    return frame("transfer", payload, handle=handle, delivery_id=delivery_id,
                 **{"delivery_tag": struct.pack(">I", delivery_id), "message_format": 0, **fields})


def transfers(delivery_id, payload, size, handle=0, **fields):
    """A delivery in pieces of `size` bytes, whose continuations omit all that they may."""
    pieces = [payload[start:start + size] for start in range(0, len(payload), size)]
    return [transfer(delivery_id, pieces[0], handle, more=True, **fields),
            *(frame("transfer", piece, handle=handle, more=True) for piece in pieces[1:-1]),
            frame("transfer", pieces[-1], handle=handle)]


def disposition(first, last=None, outcome="accepted", **outcome_fields):
    return frame("disposition", role=RECEIVER, first=first, last=last, settled=True,
                 state=composite(outcome, **outcome_fields))


def login(peers, user="guest", password="guest", code=0):
    """SASL PLAIN. Returns the packet of the outcome."""
    peers.client(SASL_HEADER)
    peers.server(SASL_HEADER, frame("sasl_mechanisms", sasl_server_mechanisms=["PLAIN"]))
    peers.client(frame("sasl_init", mechanism="PLAIN", initial_response=f"\0{user}\0{password}".encode()))
    return peers.server(frame("sasl_outcome", code=code))


def start(peers, client=None, server=None, window=WINDOW):
    """Headers, opens (with the extra fields given for each side) and a session on channel 0."""
    peers.client(HEADER, frame("open", **{"container_id": "client", **(client or {})}),
                 begin(incoming_window=window))
    peers.server(HEADER, frame("open", **{"container_id": "broker", **(server or {})}),
                 begin(remote_channel=0, incoming_window=window))
    return peers


def attach(peers, address, role, credit=1000, handle=0, name=None, **flow_fields):
    """A link on which the client has `role`. Returns the packet of the grant, or of the second attach."""
    near, far = ("source", "target") if role == SENDER else ("target", "source")
    termini = {near: composite(near), far: composite(far, address=address)}
    for send, own_role in ((peers.client, role), (peers.server, not role)):
        packet = send(frame("attach", name=name or f"link-{handle}", handle=handle, role=own_role,
                            initial_delivery_count=0 if own_role == SENDER else None, **termini))
    if credit:
        grant = peers.server if role == SENDER else peers.client
        packet = grant(flow(handle=handle, delivery_count=0, link_credit=credit, **flow_fields))
    return packet


def publisher(peers, address="/queues/orders", **link):
    attach(start(peers), address, SENDER, **link)
    return peers


def consumer(peers, address="/queues/jobs", **link):
    attach(start(peers), address, RECEIVER, **link)
    return peers


def close(peers):
    peers.client(frame("close"))
    peers.server(frame("close"))
    return peers.tcp.fin()
