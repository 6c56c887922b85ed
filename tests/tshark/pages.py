"""Make the HTML report, and read its data."""

import json
import re

from runner import PCAPS
from scripted.capture import Capture

STALLED = PCAPS / "amqp/rabbitmq-credit-stall-drain.pcap"
PHONE = 390


def page_of(mqlens, evidence, *options):
    if isinstance(evidence, Capture):
        evidence = evidence.write(mqlens.folder / "scripted.pcap")
    mqlens.text("--html", "page.html", "--stall", "2s", evidence, *options)
    return mqlens.folder / "page.html"


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*)</script>', page.read_text())[1])


def links_in(data):
    return [link for client in data["timeline"]["clients"]
            for one in client["connections"] for link in one["links"]]
