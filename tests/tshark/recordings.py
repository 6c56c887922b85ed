"""The recorded captures in pcaps/, and what independent decoders found in them."""

import json
from datetime import datetime, timedelta

from runner import PCAPS, milliseconds

MESSAGE_OPS = ("publish", "deliver", "get_ok")
TIME_FIELDS = ("amqp1.properties.creation_time", "amqp1.properties.absolute_expiry_time")


class Recording:
    def __init__(self, path):
        self.path, self.name = path, path.stem
        self.protocol = {"amqp": "amqp1", "firemq": "firemq"}[path.parent.name]
        with path.with_suffix(".truth.jsonl").open(encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines]
        # One entry per top-level item. An AMQP message goes with the transfer that completes it.
        self.frames = []
        for record in records:
            if record["kind"] == "message":
                self.frames[-1]["message"] = record
            elif record["kind"] != "foreign":
                self.frames.append(record)
                if record.get("op_name") in MESSAGE_OPS:
                    record["message"] = record
        self.messages = [frame["message"] for frame in self.frames if is_whole_message(frame)]
        expected = json.loads(path.with_name("findings.json").read_text()).get(self.name, {})
        self.required_findings = set(expected.get("must", []))
        self.allowed_findings = self.required_findings | set(expected.get("may", []))

    def __repr__(self):
        return self.name


def is_whole_message(frame):
    return "message" in frame and not frame["message"].get("aborted")


def address(message):
    """Where a message goes or comes from, or None if the truth file does not say."""
    if message["kind"] == "message":
        return message["address"] or message["properties"].get("to")
    if message["op_name"] == "publish":
        return "/".join(filter(None, map(message["header"].get, ("exchange", "key")))) or None
    return message.get("queue")


def agrees(item, truth):
    """Whether an item shows a truth value. Truth files write binary in hex and times in milliseconds."""
    if item.name in TIME_FIELDS:
        return milliseconds(item.value) == truth
    if item.name == "firemq.props.timestamp":
        return milliseconds(item.value) == truth * 1000
    if isinstance(truth, int):
        return int(item.value, 0) == truth
    return truth in (item.value, item.value.replace(":", "").replace("<MISSING>", ""),
                     item.value.encode().hex())


def text_forms(truth):
    """What the interface allows as the text of a free value, or None where it leaves that open."""
    if truth is None or isinstance(truth, bool):
        return [json.dumps(truth)]
    if isinstance(truth, int):
        if abs(truth) > 2**45:
            return [str(truth)]
        as_time = datetime(1970, 1, 1) + timedelta(milliseconds=truth)
        return [str(truth), as_time.isoformat(timespec="milliseconds") + "Z"]
    if isinstance(truth, str) and truth.isprintable() and "\ufffd" not in truth:
        return [truth]
    return None


RECORDINGS = {path.stem: Recording(path) for folder in ("amqp", "firemq")
              for path in sorted((PCAPS / folder).glob("*.pcap"))}
assert RECORDINGS, f"no captures in {PCAPS}"
