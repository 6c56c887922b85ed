"""The columns of the Wireshark profile."""

import re
import shutil
from xml.etree import ElementTree

import pytest

from runner import PCAPS

PROFILE = PCAPS.parent / "plugin/profile"


def test_every_custom_column_has_a_width():
    columns = re.findall(r'"(%Cus:[^:"]*):', (PROFILE / "preferences").read_text())
    assert columns and re.findall(r'"(%Cus:.*)"', (PROFILE / "recent").read_text()) == columns


@pytest.mark.parametrize("capture, finding, message_id", [
    ("amqp/rabbitmq-outcomes-presettled-unsettled.pcap", "rejected", "amqp1.properties.message_id"),
    ("amqp091/amqp091-prefetch-stall.pcap", "credit_stall", "amqp.method.properties.message_id"),
    ("firemq/firemq_confirms.pcap", "rejected", "firemq.props.message_id"),
])
def test_a_row_names_its_finding_and_its_message(tshark, capture, finding, message_id):
    shutil.copytree(PROFILE, tshark.home / ".config/wireshark/profiles/mqlens", dirs_exist_ok=True)
    options = "-2", "-Cmqlens", "-oamqp091.stall_ms:2000"
    titles, *rows = ([cell.text or "" for cell in row]
                     for row in ElementTree.fromstring(tshark.text(PCAPS / capture, *options, "-Tpsml")))
    findings, shown = ([row[titles.index(title)] for row in rows] for title in ("Finding", "Message id"))
    ids = tshark.text(PCAPS / capture, *options, "-Tfields", "-Eoccurrence=f", f"-e{message_id}").splitlines()
    assert any(finding in names for names in findings)
    assert shown == ids and any(ids)
