"""TLS and WebSocket over a scripted connection. The TLS is real: OpenSSL on both sides, in memory."""

import base64
import functools
import hashlib
import ssl
import struct
import subprocess
import tempfile
from pathlib import Path

from .capture import CLIENT, OTHER, SERVER, Carrier

HOST = "broker.example"
SERVICE_BUS = "shop.servicebus.windows.net"


def write_certificate(folder):
    """Gives the paths of a self-signed certificate and its key."""
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                    "-nodes", "-subj", f"/CN={HOST}", "-keyout", "key.pem", "-out", "certificate.pem"],
                   cwd=folder, check=True, capture_output=True)
    return Path(folder, "certificate.pem"), Path(folder, "key.pem")


@functools.cache
def _server_context():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.num_tickets = 0
    context.set_alpn_protocols(["h2", "http/1.1"])
    with tempfile.TemporaryDirectory() as folder:
        context.load_cert_chain(*write_certificate(folder))
    return context


class Tls(Carrier):
    """Shakes hands at once, and adds its secrets to the capture's key log. A send is one record or more."""

    def __init__(self, under, version=ssl.TLSVersion.TLSv1_3, host=HOST, alpn=()):
        self.under, self.tcp, self.capture = under, under.tcp, under.capture
        self._incoming = {CLIENT: ssl.MemoryBIO(), SERVER: ssl.MemoryBIO()}
        self._outgoing = {CLIENT: ssl.MemoryBIO(), SERVER: ssl.MemoryBIO()}
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode, context.maximum_version = False, ssl.CERT_NONE, version
        # OpenSSL 3.5 would add a post-quantum key, and its hello would take more packets than an older one's.
        context.set_ecdh_curve("prime256v1")
        if alpn:
            context.set_alpn_protocols(alpn)
        with tempfile.NamedTemporaryFile("r") as key_log:
            context.keylog_filename = key_log.name
            self._end = {
                CLIENT: context.wrap_bio(self._incoming[CLIENT], self._outgoing[CLIENT], False, host),
                SERVER: _server_context().wrap_bio(self._incoming[SERVER], self._outgoing[SERVER], True)}
            self._shake_hands()
            self.capture.key_log += "".join(line for line in key_log if not line.startswith("#"))

    def _shake_hands(self):
        for side in (CLIENT, SERVER) * 3:
            try:
                self._end[side].do_handshake()
            except ssl.SSLWantReadError:
                pass
            flight = self._outgoing[side].read()
            self._incoming[OTHER[side]].write(flight)
            self.under.send(side, flight)

    def send(self, side, data, record_size=16384, **how):
        for start in range(0, len(data), record_size):
            self._end[side].write(data[start:start + record_size])
        return self.under.send(side, self._outgoing[side].read(), **how)


class WebSocket(Carrier):
    """Upgrades at once. Each send is one binary message, or several of `message_size` bytes."""

    KEY = base64.b64encode(b"a scripted nonce")
    GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
    MASK = b"\x1b\x2c\x3d\x4e"
    CONTINUATION, TEXT, BINARY, PING = 0, 1, 2, 9

    def __init__(self, under, subprotocol=None, path="/"):
        self.under, self.tcp, self.capture = under, under.tcp, under.capture
        common = "Upgrade: websocket\r\nConnection: Upgrade\r\n"
        common += f"Sec-WebSocket-Protocol: {subprotocol}\r\n" if subprotocol else ""
        accept = base64.b64encode(hashlib.sha1(self.KEY + self.GUID).digest()).decode()
        under.client(f"GET {path} HTTP/1.1\r\nHost: {HOST}\r\n{common}Sec-WebSocket-Version: 13\r\n"
                     f"Sec-WebSocket-Key: {self.KEY.decode()}\r\n\r\n".encode())
        under.server(f"HTTP/1.1 101 Switching Protocols\r\n{common}"
                     f"Sec-WebSocket-Accept: {accept}\r\n\r\n".encode())

    def frame(self, side, payload, opcode=BINARY, final=True):
        """One WebSocket frame as bytes, for a script that sends it through `under` itself."""
        masked = 0x80 if side == CLIENT else 0
        if len(payload) < 126:
            length = bytes([masked | len(payload)])
        elif len(payload) < 65536:
            length = struct.pack(">BH", masked | 126, len(payload))
        else:
            length = struct.pack(">BQ", masked | 127, len(payload))
        if masked:
            payload = self.MASK + bytes(byte ^ self.MASK[at % 4] for at, byte in enumerate(payload))
        return bytes([final << 7 | opcode]) + length + payload

    def send(self, side, data, message_size=None, **how):
        size = message_size or len(data)
        messages = [self.frame(side, data[start:start + size]) for start in range(0, len(data), size)]
        return self.under.send(side, b"".join(messages), **how)


def connect(capture, protocol, transport, port=None, **how):
    """A connection for `amqp1` or `firemq` over `tcp`, `tls`, `ws` or `wss`, by default on its usual port."""
    usual = {"amqp1": {"tcp": 5672, "tls": 5671, "ws": 80, "wss": 443},
             "firemq": {"tcp": 5673, "tls": 5674, "ws": 15672, "wss": 15671}}
    peers = capture.connect(port or usual[protocol][transport], **how)
    if transport in ("tls", "wss"):
        peers = Tls(peers)
    if transport in ("ws", "wss"):
        peers = WebSocket(peers, {"amqp1": "amqp", "firemq": "firemq.v1"}[protocol])
    return peers
