"""The columns of the Wireshark profile."""

import re
import shutil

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
    text = tshark.text(PCAPS / capture, "-2", "-Cmqlens", "-oamqp091.stall_ms:2000", "-Tfields",
                       "-Eoccurrence=f", "-e_ws.col.Finding", "-e_ws.col.Message id", f"-e{message_id}")
    findings, shown, ids = zip(*(line.split("\t") for line in text.splitlines()))
    assert any(finding in names for names in findings)
    assert shown == ids and any(ids)
