"""A Qpid Proton server for the live test: proton_broker.py PORT.

It accepts every message, and sends one for each unit of credit. It prints a line once it listens.
"""

import sys

from proton import Message
from proton.handlers import MessagingHandler
from proton.reactor import Container


class Broker(MessagingHandler):
    def on_start(self, event):
        event.container.listen(f"127.0.0.1:{sys.argv[1]}")
        print("listening", flush=True)

    def on_link_opening(self, event):
        event.link.source.copy(event.link.remote_source)
        event.link.target.copy(event.link.remote_target)

    def on_sendable(self, event):
        while event.sender.credit:
            event.sender.send(Message(body="job"))


if __name__ == "__main__":
    Container(Broker()).run()
