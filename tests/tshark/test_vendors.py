"""The extensions of Apache, Azure and RabbitMQ. The codes are those that their clients use."""

import pytest
from proton import byte, int32, symbol, timestamp

from recordings import RECORDINGS
from runner import milliseconds
from scripted import amqp
from scripted.amqp import described
from scripted.capture import START, Capture

UNIX_EPOCH_IN_TICKS = 621355968000000000
# A field, its value where it has one, and what is sent.
FILTERS = [
    ("direct_binding", "key", described(0x468C00000000, "key")),
    ("topic_binding", "a.#", described(0x468C00000001, "a.#")),
    ("headers_binding", None, described(0x468C00000002, {"x-match": "all"})),
    ("no_local_filter", None, described(0x468C00000003, [])),
    ("selector_filter", "size > 3", described(0x468C00000004, "size > 3")),
    ("selector_filter", "by symbol", described("apache.org:selector-filter:string", "by symbol")),
    ("xquery_filter", "/a", described(0x468C00000005, "/a")),
    ("azure_sql_filter.expression", "1=1", described(0x1370000006, ["1=1", int32(20)])),
    ("sql_rule_action.expression", "SET a=1", described(0x13700000006, ["SET a=1", int32(20)])),
    ("true_filter", None, described(0x1370000007, [])),
    ("false_filter", None, described(0x1370000008, [])),
    ("correlation_filter.correlation_id", "c", described(0x1370000009, ["c"])),
    ("session_filter", "s1", described(0x137000000C, "s1")),
    ("rule_description.rule_name", "r",
     described(0x13700000004, [described(0x1370000007, []), described(0x13700000005, []), "r"])),
    ("uri", "sb://host/", described("com.microsoft:uri", "sb://host/")),
    ("properties_filter", None, described(0x173, {symbol("subject"): "s"})),
    ("application_properties_filter", None, described(0x174, {"k": "v"})),
    ("sql_filter", "a = 1", described(0x120, "a = 1")),
    ("stream_offset_spec", None, described("rabbitmq:stream-offset-spec", "first")),
    ("stream_filter", None, described("rabbitmq:stream-filter", ["eu"])),
    ("stream_match_unfiltered", "1", described("rabbitmq:stream-match-unfiltered", True)),
]


def test_filters_go_by_descriptor_not_by_key(tshark):
    capture = Capture()
    peers = amqp.start(capture.connect())
    numbers = [peers.client(amqp.frame("attach", name=f"l{handle}", handle=handle, role=amqp.RECEIVER,
                                       source=amqp.composite("source", address="q", filter={"any": value})))
               for handle, (_, _, value) in enumerate(FILTERS)]
    packets = tshark.details(capture)
    for number, (field, value, _) in zip(numbers, FILTERS):
        item = packets[number].one(f"amqp1.{field}")
        assert value in (None, item.value), field
        assert packets[number].findings == {}
    every_field = " || ".join(f"amqp1.{field}" for field, _, _ in FILTERS)
    assert tshark.matching(capture, every_field) == numbers


def test_annotations_and_described_times_get_typed_fields(tshark):
    capture = Capture()
    annotations = {"x-opt-enqueued-time": timestamp(START * 1000 + 5), "x-opt-sequence-number": 2**40,
                   "x-opt-partition-key": "p", "x-opt-jms-msg-type": byte(5), "x-stream-offset": 12,
                   "x-opt-offset": "4096"}
    properties = {"due": described("com.microsoft:datetime-offset", UNIX_EPOCH_IN_TICKS + START * 10**7),
                  "delay": described("com.microsoft:timespan", 15 * 10**6)}
    message = amqp.message(b"", properties, annotations)
    number = amqp.consumer(capture.connect()).server(amqp.transfer(0, message))
    packet = tshark.details(capture)[number]
    assert milliseconds(packet.one("amqp1.x_opt.enqueued_time").value) == START * 1000 + 5
    assert milliseconds(packet.one("amqp1.datetime_offset").value) == START * 1000
    assert float(packet.one("amqp1.timespan").value) == 1.5
    assert "x-opt-partition-key=p" in packet.values("amqp1.annotation")
    typed = (f"amqp1.x_opt.sequence_number == {2**40} && amqp1.rabbitmq.stream_offset > 11 "
             '&& amqp1.x_opt.jms_msg_type == "text" && amqp1.x_opt.offset == "4096"')
    assert tshark.matching(capture, typed) == [number]


def test_sasl_plain_shows_its_user(tshark):
    capture = Capture()
    amqp.login(capture.connect(), "alice", "invented")
    capture.connect().client(amqp.SASL_HEADER, amqp.frame("sasl_init", mechanism="PLAIN",
                                                          initial_response=b"admin\0bob\0invented"))
    capture.connect().client(amqp.SASL_HEADER, amqp.frame("sasl_init", mechanism="XOAUTH2",
                                                          initial_response=b"\0not a user\0"))
    assert tshark.fields(capture, ["amqp1.sasl_init.user"]).every("amqp1.sasl_init.user") == ["alice", "bob"]


@pytest.mark.parametrize("code, description", [("status-code", "status-description"),
                                               ("statusCode", "statusDescription")])
def test_management_status_in_both_spellings(tshark, code, description):
    capture = Capture()
    peers = amqp.publisher(capture.connect(), "jobs/$management")
    amqp.attach(peers, "jobs/$management", amqp.RECEIVER, handle=1, name="replies")
    request = peers.client(amqp.transfer(0, amqp.message({}, {"operation": "com.microsoft:renew-lock"},
                                                         message_id="1", reply_to="replies")))
    reply = peers.server(amqp.transfer(0, amqp.message(None, {code: int32(410), description: "lock lost"},
                                                       correlation_id="1"), handle=1))
    packets = tshark.details(capture)
    assert packets[request].values("amqp1.management.operation") == ["com.microsoft:renew-lock"]
    assert packets[reply].values("amqp1.management.status_code") == ["410"]
    assert packets[reply].values("amqp1.management.status_description") == ["lock lost"]
    assert packets[reply].values("amqp1.rpc.response_to") == [str(request)]
    assert "410" in packets[reply].findings["request_failed"]


def test_every_recorded_service_bus_request_finds_its_reply(tshark):
    recording = RECORDINGS["servicebus-cbs-management-batch"]
    replies = {message["properties"].get("correlation-id"): message["packet"]
               for message in recording.messages}
    expected = {message["packet"]: [str(replies[message["properties"]["message-id"]])]
                for message in recording.messages if "operation" in message["application_properties"]}
    packets = tshark.fields(recording.path, ["amqp1.rpc.response_in"], "-2", "-Y",
                            "amqp1.management.operation")
    assert len(expected) > 2
    assert {number: packet["amqp1.rpc.response_in"] for number, packet in packets.items()} == expected
