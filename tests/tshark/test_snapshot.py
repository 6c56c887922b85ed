"""How the broker's state is fetched, also from a server that is not as it should be. The server is a mock."""

import fcntl
import json
import os
import subprocess
import termios
import time

import pytest

from live import LOOPBACK, running
from mock_api import empty_broker, mock_api
from rabbitmq import wait_until
from runner import HANG_SECONDS
from scripted import amqp091
from scripted.capture import START, Capture

PASSWORD = "made-up-Pa55word"


@pytest.fixture(autouse=True)
def password(mqlens):
    mqlens.environment["MQLENS_BROKER_PASSWORD"] = PASSWORD


def refusal(mqlens, url, *options):
    line = mqlens.mistake("snapshot", url, "-o", "state.json", *options)
    assert PASSWORD not in line
    assert not (mqlens.folder / "state.json").exists()
    return line


@pytest.mark.parametrize("name, is_right", [(f"IP:{LOOPBACK}", True), ("DNS:another.example", False)])
def test_the_certificate_is_verified_and_no_key_is_logged(mqlens, name, is_right):
    certificate = mqlens.folder / "server.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                    "-nodes", "-subj", "/CN=mock", "-addext", f"subjectAltName={name}",
                    "-keyout", certificate, "-out", certificate], check=True, capture_output=True)
    mqlens.environment["SSLKEYLOGFILE"] = str(mqlens.folder / "keys.log")
    with mock_api(certificate=certificate) as (url, requests):
        assert "cannot be verified" in refusal(mqlens, url)
        assert requests == []
        done = mqlens.run("snapshot", url, "-o", "state.json", "--broker-ca", certificate)
        assert (done.returncode, bool(requests)) == ((0, True) if is_right else (2, False)), done.stderr
    assert not (mqlens.folder / "keys.log").exists()


def test_neither_a_redirect_nor_a_proxy_gets_the_password(mqlens):
    with mock_api() as (other, requests):
        mqlens.environment.update(http_proxy=other, all_proxy=other)
        with mock_api(lambda path: (302, {"Location": other + path}, "")) as (url, _):
            assert "status 302" in refusal(mqlens, url)
    assert requests == []


def test_the_time_limit_is_for_all_pages_together(mqlens):
    with mock_api(lambda _: (200, {}, '{"items": [], "page_count": 1000000000}')) as (url, _):
        assert "within 500 ms" in refusal(mqlens, url, "--broker-timeout", "500ms")


def test_a_list_may_become_shorter_between_its_pages(mqlens):
    def answer(path):
        if not path.startswith("/api/queues"):
            return empty_broker(path)
        page = {"items": [{"vhost": "/", "name": "jobs", "exclusive": False}], "page_count": 2}
        return (200, {}, json.dumps(page)) if "page=1&" in path else (400, {}, "{}")

    with mock_api(answer) as (url, _):
        assert "and 1 queue;" in mqlens.run("snapshot", url, "-o", "state.json").stderr


@pytest.mark.parametrize("end, start", [("/", "/api/"), ("/api/", "/api/"), ("/#/queues", "/api/"),
                                        ("/rabbit", "/rabbit/api/")])
def test_a_url_as_users_copy_it(mqlens, end, start):
    with mock_api() as (url, requests):
        assert mqlens.run("snapshot", url + end, "-o", "state.json").returncode == 0
    assert requests[0].startswith(f"{start}overview?")


def test_it_replaces_only_a_snapshot(mqlens):
    (mqlens.folder / "notes.json").write_text("{}")
    with mock_api() as (url, _):
        assert [mqlens.run("snapshot", url, "-o", name).returncode
                for name in ("state.json", "state.json", "notes.json")] == [0, 0, 2]
    assert (mqlens.folder / "notes.json").read_text() == "{}"


@pytest.mark.parametrize("typed, status", [(f"{PASSWORD}\n", 0), ("\x03", 2), ("\x04", 2)],
                         ids=["password", "Ctrl-C", "Ctrl-D"])
def test_the_prompt(mqlens, typed, status):
    del mqlens.environment["MQLENS_BROKER_PASSWORD"]
    keyboard, terminal = os.openpty()
    with mock_api() as (url, requests), mqlens.start(
            "snapshot", url, "-o", "state.json", stdin=terminal, stderr=terminal, start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) as snapshot:
        assert b"Password of monitor" in os.read(keyboard, 1000)
        wait_until(lambda: not termios.tcgetattr(terminal)[3] & termios.ECHO)
        os.write(keyboard, typed.encode())
        assert (snapshot.wait(HANG_SECONDS), bool(requests)) == (status, status == 0)
    assert termios.tcgetattr(terminal)[3] & termios.ECHO
    assert PASSWORD.encode() not in os.read(keyboard, 1000)


def test_mistakes(mqlens):
    with mock_api(lambda _: (200, {}, "<html>Welcome</html>")) as (url, requests):
        assert "is not JSON" in refusal(mqlens, url)
        assert "usually at http://HOST:15672" in refusal(mqlens, url.replace("http", "https"))
        requests.clear()
        assert "password in the URL" in refusal(mqlens, url.replace("@", f":{PASSWORD}@"))
        assert "management API" in refusal(mqlens, url.replace("http", "amqp").replace("@", f":{PASSWORD}@"))
        del mqlens.environment["MQLENS_BROKER_PASSWORD"]
        with mqlens.start("snapshot", url, "-o", "state.json", stderr=subprocess.PIPE,
                          start_new_session=True) as without_terminal:
            assert b"set MQLENS_BROKER_PASSWORD" in without_terminal.stderr.read()
        assert requests == []


def test_watch_tells_of_each_alarm_that_only_the_state_shows(mqlens, network):
    states = iter(["blocked", "running"])

    def answer(path):
        if not path.startswith("/api/connections"):
            return empty_broker(path)
        return 200, {}, json.dumps([{"peer_host": "192.0.2.10", "peer_port": 49152,
                                     "state": next(states, "blocked")}])

    capture = Capture()
    capture.wait(time.time() - START)
    with capture.missing():
        peers = amqp091.start(capture.connect())
    sent = 0
    with mock_api(answer) as (url, _), running(mqlens.start(
            "watch", "-", "--broker", url, stdin=subprocess.PIPE, stdout=subprocess.PIPE)) as watch:
        os.set_blocking(watch.stdout.fileno(), False)
        printed = b""
        while printed.count(b"warning: publish_paused") < 2 and capture.last_packet < 4 * HANG_SECONDS:
            peers.client(amqp091.HEARTBEAT)
            peers.server(amqp091.HEARTBEAT)
            sent += watch.stdin.write(capture.write(mqlens.folder / "live.pcap").read_bytes()[sent:])
            watch.stdin.flush()
            capture.wait(0.5)
            time.sleep(0.5)
            printed += watch.stdout.read() or b""
    assert printed.count(b"warning: publish_paused") == 2
