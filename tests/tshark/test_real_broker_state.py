"""`snapshot`, `watch --broker` and `record --broker` against a real RabbitMQ."""

import base64
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

import rabbitmq
from live import Lines, own_network, running
from rabbitmq import PASSWORD, url
from runner import HANG_SECONDS, Report


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if "MQLENS_RABBITMQ" not in os.environ:
        pytest.skip("set MQLENS_RABBITMQ to the folder that has rabbitmq-server")
    with own_network(), rabbitmq.started(Path(os.environ["MQLENS_RABBITMQ"]),
                                         tmp_path_factory.mktemp("rabbitmq")) as started:
        yield started


@pytest.fixture
def broker(server, mqlens):
    mqlens.allow_capturing()
    mqlens.environment["MQLENS_BROKER_PASSWORD"] = PASSWORD
    return server


def record(mqlens, *program):
    done = mqlens.run("record", "--json", "--stall", "1s", "--broker", url("monitor"), "-i", "lo",
                      "-f", "tcp", "-o", "late.pcapng", "--", *program)
    assert done.returncode == 0, done.stderr
    return Report(json.loads(done.stdout)), done.stderr


def test_a_snapshot_has_every_page_and_no_password(mqlens, broker):
    rabbitmq.publish("invoices", 7)
    broker.wait_for_queue("invoices", messages_ready=7)
    done = mqlens.run("snapshot", url("monitor"), "-o", "state.json")
    assert (done.returncode, done.stderr.count("\n")) == (0, 1)
    text = (mqlens.folder / "state.json").read_text()
    state = json.loads(text)
    assert sum(one["name"].startswith("spare-") for one in state["exchanges"]) == rabbitmq.SPARE_EXCHANGES
    assert [one["messages_ready"] for one in state["queues"] if one["name"] == "invoices"] == [7]
    assert PASSWORD not in text + done.stderr
    assert "reductions" not in text


@pytest.mark.parametrize("user, line", [
    ("viewer", "viewer may see only its own connections and virtual hosts"),
    ("shop-monitor", "shop-monitor may see the queues of only 1 of the 2 virtual hosts")])
def test_a_user_who_sees_a_part_is_told_so(mqlens, broker, user, line):
    done = mqlens.run("snapshot", url(user), "-o", "state.json")
    assert done.returncode == 0
    assert line in done.stderr


@pytest.mark.parametrize("user, password", [("monitor", "wrong-Pa55word"), ("app", PASSWORD)])
def test_a_refused_login(mqlens, broker, user, password):
    mqlens.environment["MQLENS_BROKER_PASSWORD"] = password
    line = mqlens.mistake("snapshot", url(user), "-o", "state.json")
    assert f"refused the login of {user}" in line
    assert password not in line
    assert "refused the login" in mqlens.mistake("record", "--broker", url(user), "--", "touch", "ran")
    assert not (mqlens.folder / "state.json").exists() and not (mqlens.folder / "ran").exists()


def test_watch_tells_of_a_hung_worker_once_a_later_state_has_messages_waiting(mqlens, broker):
    rabbitmq.publish("packing", 2)
    with rabbitmq.hung_worker("packing", prefetch=2):
        broker.wait_for_queue("packing", messages_ready=0, messages_unacknowledged=2)
        with running(mqlens.start("watch", "--stall", "1s", "-i", "lo", "--broker", url("monitor"), text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.PIPE)) as watch:
            assert "watching" in watch.stderr.readline()
            lines = Lines(watch.stdout)
            rabbitmq.publish("packing", 9)
            lines.next_with("warning: credit_stall")
            lines.next_with("packer", "on packing", "window of 2 is full", "has 9 messages ready")
            watch.send_signal(signal.SIGINT)
            assert watch.wait(HANG_SECONDS) == 0


def test_record_names_a_queue_without_a_consumer_and_keeps_the_password_to_itself(mqlens, broker):
    rabbitmq.publish("labels", 4)
    with rabbitmq.publisher("", "labels"):
        broker.wait_for_queue("labels", consumers=0)
        rabbitmq.wait_until(lambda: broker.api("channels"))
        # It lasts until the state has been fetched again, with the capture running.
        report, printed = record(mqlens, "sh", "-c", "env; sleep 6")
    assert "labels has no consumer" in report.named("undelivered")[0]["text"]
    assert "PATH=" in printed and PASSWORD not in printed
    credentials = base64.b64encode(f"monitor:{PASSWORD}".encode())
    assert credentials not in (mqlens.folder / "late.pcapng").read_bytes()


def test_record_names_a_key_that_no_binding_takes(mqlens, broker):
    def declare(channel):
        channel.exchange_declare("orders", "topic")
        channel.queue_declare("emails", durable=True)
        channel.queue_bind("emails", "orders", "order.*")

    with rabbitmq.publisher("orders", "oder.created", declare):
        rabbitmq.wait_until(lambda: any(one.get("message_stats", {}).get("drop_unroutable")
                                        for one in broker.api("channels")))
        report, _ = record(mqlens, "sleep", "2")
    assert report.alarms == {"undelivered"}
    assert 'no binding has that key (the exchange is bound with "order.*")' in report["findings"][0]["text"]


def test_record_names_an_alarm_from_before_the_capture(mqlens, broker):
    def declare(channel):
        channel.queue_declare("delayed", durable=True, arguments={"x-message-ttl": 1000})

    with rabbitmq.publisher("", "delayed", declare):
        broker.control("set_disk_free_limit", "1000000GB")
        try:
            rabbitmq.wait_until(lambda: any(one.get("state") == "blocked"
                                            for one in broker.api("connections")))
            report, _ = record(mqlens, "sleep", "2")
        finally:
            broker.control("set_disk_free_limit", "1MB")
    first = report["findings"][0]
    assert (first["name"], first["party"]) == ("publish_paused", "server")
    assert "web" in first["text"]
