"""Programs for the tests of `mqlens record` to run, a way to run them, and a look into what it stores."""

import re
import subprocess
import sys
from pathlib import Path

from live import LOOPBACK
from runner import HANG_SECONDS

AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
CLIENT = [sys.executable, Path(__file__).with_name("proton_client.py")]
PYTHON_SSL = """
import socket, ssl, sys
context = ssl.create_default_context()
context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
with context.wrap_socket(socket.create_connection(("127.0.0.1", int(sys.argv[1])))) as tls:
    tls.sendall(b"AMQP\\3\\1\\0\\0")
    tls.recv(8)
"""
NODE = """
const tls = require("tls").connect({host: "127.0.0.1", port: +process.argv[1], rejectUnauthorized: false});
tls.on("data", () => tls.destroy()).write(Buffer.from("414d515003010000", "hex"));
"""


def client(port, address="orders"):
    return [*CLIENT, f"amqps://{LOOPBACK}:{port}", address]


def python(code):
    return [sys.executable, "-c", f"import os, socket, sys\n{code}"]


def record(mqlens, program, *options, meanwhile=None):
    """`meanwhile` is called when the program has printed a line. The program's input ends after that."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with mqlens.start("record", "-o", "run.pcapng", *options, "--", *program, text=True, **pipes) as process:
        if meanwhile:
            assert process.stdout.readline()
            meanwhile()
        printed, said = process.communicate(timeout=HANG_SECONDS)
    process.printed, process.said = printed, said
    process.stored = (mqlens.folder / "run.pcapng").read_bytes()
    return process


def embedded_keys(capture):
    lines = re.findall(rb"(?:CLIENT|SERVER|EXPORTER)_\w+ [0-9a-f]{64} [0-9a-f]+", capture.read_bytes())
    return {line.decode() for line in lines}
