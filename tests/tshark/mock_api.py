"""A mock of RabbitMQ's management API."""

import contextlib
import http.server
import json
import ssl
import threading

from live import LOOPBACK


def empty_broker(path):
    return 200, {}, json.dumps({"tags": ["administrator"]} if "whoami" in path else [])


@contextlib.contextmanager
def mock_api(answer=empty_broker, certificate=None):
    """Gives its URL, and the list of the requests that it gets."""
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            status, headers, body = answer(self.path)
            with contextlib.suppress(OSError):
                self.send_response(status)
                for name, value in {"Content-Length": len(body.encode()), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http{'s' if certificate else ''}://monitor@{LOOPBACK}:{server.server_port}", requests
        finally:
            server.shutdown()
