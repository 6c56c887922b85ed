"""`mqlens check` passes only when it has seen broker traffic, all of it readable, and nothing that fails."""

import json
import re
import struct
from xml.etree import ElementTree

import pytest

from runner import PCAPS, Report
from scripted import amqp, amqp091, carriers, firemq
from scripted.capture import CLIENT, SERVER, Capture

CLEAN, FINDINGS, NOT_CHECKED = 0, 1, 2
HEALTHY = PCAPS / "amqp/rabbitmq-proton-publish-consume.pcap"
BROKEN = PCAPS / "amqp/rabbitmq-errors.pcap"
SUSPECT = PCAPS / "amqp/rabbitmq-outcomes-presettled-unsettled.pcap"
ENCRYPTED = [PCAPS / "amqp/rabbitmq-tls13.pcap", PCAPS / "firemq/firemq_tls.pcap"]


@pytest.fixture
def check(mqlens, tmp_path):
    def run(*arguments, **how):
        path = tmp_path / "scripted.pcap"
        words = (one.write(path) if isinstance(one, Capture) else one for one in arguments)
        return mqlens.run("check", *words, **how)

    return run


def closed_with(*conditions):
    capture = Capture()
    for condition in conditions:
        peers = amqp.start(capture.connect())
        peers.server(amqp.frame("close", error=amqp.error(condition)))
        peers.client(amqp.frame("close"))
    return capture


def healthy():
    capture = Capture()
    amqp.close(amqp.start(capture.connect()))
    return capture


def test_a_healthy_capture_passes_and_prints_the_report(check, tshark):
    done = check(HEALTHY)
    assert done.returncode == CLEAN
    assert done.stdout == tshark.text(HEALTHY, "-q", "-z", "mqlens,report")


def test_an_error_fails_and_is_named(check, tshark):
    done = check("--json", BROKEN)
    assert done.returncode == FINDINGS
    assert json.loads(done.stdout) == tshark.report(BROKEN)
    assert "failed on auth_failed, connection_lost, link_refused, peer_error" in done.stderr


def test_a_broker_that_was_never_reached_does_not_pass(check):
    capture = Capture()
    with capture.missing():
        peers = capture.connect()
    peers.knock()
    peers.reset()
    done = check(capture)
    assert done.returncode == NOT_CHECKED and "connect_failed" in done.stdout
    assert check("--fail-on", "warning", capture).returncode == FINDINGS


def test_a_warning_fails_only_on_request(check):
    assert check("--fail-on", "error", SUSPECT).returncode == CLEAN
    assert check("--fail-on", "warning", SUSPECT).returncode == FINDINGS


def test_a_note_fails_only_by_name(check):
    done = check("--fail-on", "warning", "--json", closed_with("amqp:connection:forced"))
    assert [one["name"] for one in json.loads(done.stdout)["findings"]] == ["peer_closed"]
    assert done.returncode == CLEAN
    assert check("--fail-on", "peer_closed", closed_with("amqp:connection:forced")).returncode == FINDINGS


@pytest.mark.parametrize("capture, options, status", [
    (SUSPECT, "--fail-on error --fail-on rejected", FINDINGS),
    (SUSPECT, "--fail-on error --fail-on credit_stall", CLEAN),
    (SUSPECT, "--fail-on rejected --fail-on credit_stall --fail-on error", FINDINGS),
    (SUSPECT, "--fail-on error --fail-on rejected --ignore rejected", CLEAN),
    (BROKEN, "--fail-on credit_stall", FINDINGS),
], ids=lambda value: getattr(value, "stem", None))
def test_a_named_finding_fails_besides_errors(check, capture, options, status):
    assert check(*options.split(), capture).returncode == status


@pytest.mark.parametrize("rules, status", [
    (["peer_error"], CLEAN),
    (["peer_error:amqp:not-found", "peer_error:amqp:not-allowed"], CLEAN),
    (["peer_error:amqp:not-found"], FINDINGS),
    (["peer_error:amqp:not"], FINDINGS),
    (["link_refused"], FINDINGS),
])
def test_ignore_covers_only_what_it_names(check, rules, status):
    done = check(*(f"--ignore={rule}" for rule in rules), closed_with("amqp:not-found", "amqp:not-allowed"))
    assert done.returncode == status
    assert "amqp:not-found" in done.stdout


@pytest.mark.parametrize("option", ["--ignore=peer_eror", "--ignore=peer_error:", "--fail-on=note"])
def test_a_mistyped_option_is_a_usage_error(check, option):
    done = check(option, HEALTHY)
    assert (done.returncode, done.stdout) == (NOT_CHECKED, "")
    assert "usage:" in done.stderr


def test_a_preference_may_follow_the_files(check):
    stalled = PCAPS / "amqp/rabbitmq-credit-stall-drain.pcap"
    assert check("--fail-on=warning", stalled).returncode == CLEAN
    assert check("--fail-on=warning", stalled, "--", "-o", "amqp1.stall_ms:2000").returncode == FINDINGS


def test_standard_input_gives_the_same_result(check):
    piped, named = check("-", stdin=BROKEN.read_bytes()), check(BROKEN)
    assert (piped.returncode, piped.stdout) == (FINDINGS, named.stdout)


@pytest.mark.parametrize("capture", ENCRYPTED, ids=lambda path: path.stem)
def test_encrypted_traffic_needs_its_key_log(check, capture):
    done = check(capture)
    assert done.returncode == NOT_CHECKED
    assert "could not be decrypted" in done.stderr and "tls.keylog_file" in done.stderr
    keys = f"tls.keylog_file:{capture.with_suffix('.keys')}"
    assert check("--fail-on=error", capture, "--", "-o", keys).returncode == CLEAN


def test_healthy_plain_traffic_does_not_excuse_an_encrypted_connection(check):
    capture = healthy()
    firemq.start(carriers.connect(capture, "firemq", "tls"))
    assert check(capture).returncode == NOT_CHECKED


def test_an_upgrade_to_tls_counts_as_encrypted(check):
    capture = healthy()
    tcp = capture.connect()
    tcp.client(amqp.TLS_HEADER)
    tcp.server(amqp.TLS_HEADER)
    amqp.start(carriers.Tls(tcp))
    assert check(capture).returncode == NOT_CHECKED


def test_findings_come_before_encryption(check):
    capture = closed_with("amqp:not-found")
    amqp.start(carriers.connect(capture, "amqp1", "tls"))
    done = check(capture)
    assert done.returncode == FINDINGS
    assert "tls.keylog_file" in done.stderr


@pytest.mark.parametrize("content", [None, b"", b"not a capture\n" * 9, HEALTHY.read_bytes()[:-10]],
                         ids=["missing", "empty", "text", "cut short"])
def test_an_unreadable_file_is_not_a_pass(check, tmp_path, content):
    path = tmp_path / "bad.pcap"
    if content is not None:
        path.write_bytes(content)
    assert check(path).returncode == NOT_CHECKED
    assert check("-", stdin=content or b"").returncode == NOT_CHECKED


@pytest.mark.parametrize("port, greeting", [(80, b"GET / HTTP/1.1\r\n\r\n"), (5672, b""),
                                            (5672, b"AMQP\x01\x01\x00\x0a")],
                         ids=["HTTP", "silent", "AMQP 0-10"])
def test_other_traffic_is_not_a_pass(check, port, greeting):
    capture = Capture()
    capture.connect(port).client(greeting)
    done = check(capture)
    assert done.returncode == NOT_CHECKED
    assert "no AMQP 1.0, FireMQ or AMQP 0-9-1 traffic" in done.stderr


@pytest.mark.parametrize("host, status", [("shop.servicebus.windows.net", NOT_CHECKED),
                                          ("www.example", CLEAN)])
def test_a_cloud_brokers_name_on_443_must_be_decrypted(check, host, status):
    capture = healthy()
    peers = carriers.Tls(capture.connect(443), host=host)
    peers.client(b"x" * 500)
    assert check(capture).returncode == status


def test_tls_of_which_only_the_brokers_side_was_captured_is_not_checked(check):
    capture = healthy()
    amqp.start(carriers.Tls(capture.connect(5671, seen=["server"])))
    assert check(capture).returncode == NOT_CHECKED


def test_a_snap_length_that_leaves_no_frame_is_named(check, tshark):
    done = check(tshark.edited(BROKEN, "-s", "68"), HEALTHY)
    assert done.returncode == NOT_CHECKED
    assert "snap length" in done.stdout and "-s 0" in done.stderr


def publish_with_outcome(outcome, **fields):
    capture = Capture()
    peers = amqp.publisher(capture.connect())
    peers.client(amqp.transfer(0))
    peers.server(amqp.disposition(0, outcome=outcome, **fields))
    amqp.close(peers)
    return capture


def nacked_publish():
    capture = Capture()
    peers = amqp091.start(capture.connect())
    amqp091.select_confirms(peers)
    peers.client(*amqp091.publish())
    peers.server(amqp091.method(60, 120, struct.pack(">QB", 1, 0)))
    amqp091.close(peers)
    return capture


def hang_up_on_login(by):
    capture = healthy()
    peers = capture.connect()
    amqp091.greet(peers)
    peers.fin(by)
    return capture


@pytest.mark.parametrize("capture", [publish_with_outcome("rejected"), publish_with_outcome("released"),
                                     nacked_publish(), hang_up_on_login(SERVER)],
                         ids=["rejected", "released", "nacked", "hung up on the login"])
def test_what_the_broker_refused_fails_unless_only_errors_are_to(check, capture):
    assert check(capture).returncode == FINDINGS
    assert check("--fail-on", "credit_stall", capture).returncode == FINDINGS
    assert check("--fail-on", "error", capture).returncode == CLEAN


def test_what_a_client_refuses_is_no_refusal_by_the_broker(check):
    capture = Capture()
    peers = amqp.consumer(capture.connect())
    peers.server(amqp.transfer(0))
    peers.client(amqp.disposition(0, outcome="rejected"))
    amqp.close(peers)
    for passing in capture, hang_up_on_login(CLIENT):
        assert check("--fail-on", "warning", passing).returncode == FINDINGS
        assert check(passing).returncode == CLEAN


def test_ignore_covers_the_effects_of_a_cause_and_not_their_like_elsewhere(check):
    ignoring = "--fail-on=error", "--ignore=auth_failed", "--ignore=link_refused"
    findings = json.loads(check("--json", BROKEN).stdout)["findings"]
    errors = [(one["condition"], one["cause"] is None) for one in findings if one["name"] == "peer_error"]
    own = [f"--ignore=peer_error:{condition}" for condition, has_no_cause in errors if has_no_cause]
    assert own and len(own) < len(errors)
    assert check(*ignoring, BROKEN).returncode == FINDINGS
    assert check(*ignoring, *own, BROKEN).returncode == CLEAN


def publishes(damage, **connection):
    """Three publishes, of which `damage(peers, frame)` sends the second."""
    capture = Capture()
    peers = amqp.publisher(capture.connect(**connection))
    peers.client(amqp.transfer(0, settled=True))
    damage(peers, amqp.transfer(1, settled=True))
    peers.client(amqp.transfer(2, settled=True))
    amqp.close(peers)
    return capture


def lost_at_the_end():
    capture = Capture()
    peers = amqp.start(capture.connect())
    peers.server(amqp.frame("close", error=amqp.error("amqp:internal-error")), lose=[0])
    peers.ack(CLIENT)
    return capture


def lost_whole():
    capture = healthy()
    peers = capture.connect()
    with capture.missing():
        amqp.start(peers)
    peers.fin()
    return capture


@pytest.mark.parametrize("capture, reason", [
    (publishes(lambda peers, frame: peers.client(frame, lose=[0])), "gap"),
    (lost_at_the_end(), "gap"),
    (lost_whole(), "gap"),
    (publishes(lambda peers, frame: peers.client(frame, cut=2)), "truncated"),
    (publishes(lambda peers, frame: peers.client(frame), seen=[CLIENT]), "one_direction"),
], ids=["a packet", "the last packet", "all data", "snap length", "one direction"])
def test_missing_bytes_are_not_a_pass_unless_allowed(check, capture, reason):
    done = check("--json", capture)
    assert done.returncode == NOT_CHECKED and "--allow-gaps" in done.stderr
    unchecked = Report(json.loads(done.stdout)).unread
    assert [(one["reason"], one["connections"]) for one in unchecked] == [(reason, 1)]
    assert check("--allow-gaps", capture).returncode == CLEAN


def test_a_late_start_reordering_and_loss_in_other_protocols_are_no_gaps(check):
    capture = Capture()
    with capture.missing():
        peers = amqp.publisher(capture.connect())
    peers.client(amqp.transfer(0, settled=True))
    peers.client(amqp.transfer(1, settled=True), mss=10, order=[1, 0, 0, *range(2, 20)])
    peers.ack(SERVER)
    web = capture.connect(80)
    web.client(b"GET / HTTP/1.1\r\nHost: www.example\r\n\r\n", mss=20, lose=[1])
    web.ack(SERVER)
    assert check(capture).returncode == CLEAN


def test_a_log_with_a_cut_line_is_not_a_pass(check):
    lines = (PCAPS / "logs/proton.log").read_bytes().splitlines(keepends=True)
    passing = "--ignore", "link_refused", "--ignore", "peer_error", "--fail-on", "error", "-"
    assert check(*passing, stdin=b"".join(lines)).returncode == CLEAN
    flow = next(number for number, line in enumerate(lines) if b"@flow" in line)
    lines[flow] = lines[flow][:lines[flow].index(b"@flow") + 25] + b"\n"
    assert check(*passing, stdin=b"".join(lines)).returncode == NOT_CHECKED
    assert check("--allow-gaps", *passing, stdin=b"".join(lines)).returncode == CLEAN


def with_drops(tshark, count):
    """HEALTHY as pcapng, with the interface statistics block in which dumpcap counts its drops."""
    options = struct.pack("=HHQ", 5, 8, count) + bytes(4)
    size = 24 + len(options)
    block = struct.pack("=5I", 5, size, 0, 0, 0) + options + struct.pack("=I", size)
    return tshark.edited(HEALTHY, "-F", "pcapng").read_bytes() + block


def test_dropped_packets_are_not_a_pass_in_junit_either(check, tshark, tmp_path):
    assert check("-", stdin=with_drops(tshark, 0)).returncode == CLEAN
    done = check("--junit", "out.xml", "-", stdin=with_drops(tshark, 128146))
    assert done.returncode == NOT_CHECKED and "dropped 128146 packets" in done.stderr
    assert "dropped 128146" in ElementTree.parse(tmp_path / "out.xml").find(".//error").get("message")
    assert check("--allow-gaps", "-", stdin=with_drops(tshark, 128146)).returncode == CLEAN


@pytest.mark.parametrize("gate", ["--max-settle-p99=1s", "--max-queue-time=1s", "--max-attempts=1"])
def test_a_gate_with_nothing_to_measure_is_not_a_pass(check, gate):
    done = check(gate, healthy())
    assert done.returncode == NOT_CHECKED and "nothing to measure" in done.stderr
    assert check(gate, HEALTHY).returncode == CLEAN


@pytest.mark.parametrize("limit", ["max_depth:1", "max_frame_size:16"])
def test_an_error_in_a_frame_past_a_limit_is_not_a_pass(check, limit):
    done = check("--json", closed_with("amqp:internal-error"), "--", "-o", f"amqp1.{limit}")
    assert done.returncode == NOT_CHECKED
    assert "over_limit" in [one["reason"] for one in json.loads(done.stdout)["unchecked"]]


def test_a_log_without_times_cannot_pass_a_check_for_stalls(check):
    log = ("[0x1]:0 -> @open(16) [container-id=\"a\"]\n[0x1]:0 <- @open(16) [container-id=\"b\"]\n"
           "[0x1]:0 -> @close(24) []\n[0x1]:0 <- @close(24) []\n").encode()
    assert check("--fail-on", "rejected", "-", stdin=log).returncode == CLEAN
    assert check("--fail-on", "credit_stall", "-", stdin=log).returncode == NOT_CHECKED


def test_an_earlier_result_does_not_outlast_a_refused_page(check, tmp_path):
    junit, notes = tmp_path / "result.xml", tmp_path / "notes.txt"
    notes.write_text("mine")
    assert check("--junit", junit, healthy()).returncode == CLEAN
    assert check("--junit", junit, "--html", notes, healthy()).returncode == NOT_CHECKED
    assert ElementTree.parse(junit).find(".//error") is not None


def test_a_list_of_messages_says_what_it_could_not_read(mqlens):
    assert "could not be decrypted" in mqlens.run("messages", ENCRYPTED[0]).stderr


def test_a_refused_publish_fails_though_the_close_of_its_channel_is_ignored(check):
    peers = amqp091.start(Capture().connect())
    peers.client(*amqp091.publish(exchange="shop"))
    refusal = amqp091.closing(403, "ACCESS_REFUSED - access to exchange 'shop' refused", (60, 40))
    peers.server(amqp091.method(20, 40, refusal))
    done = check("--ignore", "peer_error", peers.capture)
    assert done.returncode == FINDINGS and "request_failed" in done.stderr


def test_messages_that_wait_behind_a_poison_message_count_for_the_time_in_a_queue(check):
    peers = amqp091.start(Capture().connect())
    amqp091.qos(peers, 1)
    amqp091.consume(peers)
    for name in ("poison", "next"):
        peers.client(*amqp091.publish(message_id=name))
    for tag in range(1, 9):
        peers.server(*amqp091.deliver(tag, redelivered=tag > 1, message_id="poison"))
        peers.capture.wait(1)
        peers.client(amqp091.method(60, 90, struct.pack(">Q?", tag, True)))
    done = check("--max-queue-time", "5s", peers.capture)
    assert done.returncode == FINDINGS and "--max-queue-time: 8." in done.stderr


def beside_a_quick_queue():
    """A consumer of "orders". A message with an id has gone through another queue at once."""
    peers = amqp091.start(Capture().connect())
    amqp091.consume(peers, "quick", "c0")
    peers.client(*amqp091.publish(key="quick", message_id="a"))
    peers.server(*amqp091.deliver(1, consumer="c0", key="quick", message_id="a"))
    peers.client(amqp091.ack(1))
    return amqp091.consume(peers)


def test_a_long_wait_of_messages_that_look_the_same_does_not_pass(check):
    peers = beside_a_quick_queue()
    for _ in range(3):
        peers.client(*amqp091.publish(b"tick"))
    peers.capture.wait(8)
    for tag in range(2, 5):
        peers.server(*amqp091.deliver(tag, b"tick"))
        peers.client(amqp091.ack(tag))
    done = check("--max-queue-time", "5s", peers.capture)
    assert done.returncode == NOT_CHECKED and "cannot be told apart" in done.stderr
    assert ": 8.0" in done.stderr and '"orders"' in done.stderr
    assert re.search(r"^  orders +3 +3 +0 +0 +\? ", done.stdout, re.MULTILINE)
    assert check("--max-queue-time", "9s", peers.capture).returncode == CLEAN


def test_many_attempts_at_messages_that_look_the_same_do_not_pass(check):
    peers = beside_a_quick_queue()
    for _ in range(2):
        peers.client(*amqp091.publish(b"tick"))
    for tag in range(2, 6):
        peers.server(*amqp091.deliver(tag, b"tick", redelivered=tag > 2))
        peers.client(amqp091.method(60, 90, struct.pack(">Q?", tag, True)))
    done = check("--max-attempts", "3", peers.capture)
    assert done.returncode == NOT_CHECKED and "cannot be told apart" in done.stderr
    assert "delivered 4 times" in done.stderr
    done = check("--json", "--max-attempts", "4", peers.capture)
    assert done.returncode == CLEAN
    assert {row["address"]: row["max_attempt"] for row in json.loads(done.stdout)["queues"]} == \
        {"quick": 1, "orders": None}


def test_when_no_client_connects_the_capture_filter_is_not_blamed(check):
    capture = Capture()
    capture.connect(is_refused=True)
    done = check(capture)
    assert done.returncode == NOT_CHECKED and "no client could connect" in done.stderr
