"""The mqlens command gives the plugin's report, whatever the input and whoever runs it.

test_check.py has the verdicts of `mqlens check`.
"""

import gzip
import json
import os
import re
import shlex
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

from command import TSHARK
from mock_api import mock_api
from runner import HANG_SECONDS, PCAPS, Report
from scripted import amqp, carriers, firemq
from scripted.capture import Capture

REPO = PCAPS.parent
BROKEN = PCAPS / "amqp/rabbitmq-errors.pcap"
HEALTHY = PCAPS / "amqp/rabbitmq-proton-publish-consume.pcap"
ENCRYPTED = PCAPS / "amqp/rabbitmq-tls13.pcap"
STALLED = [PCAPS / "amqp/rabbitmq-credit-stall-drain.pcap", PCAPS / "firemq/firemq_credit_stall.pcap"]
VERBS = ["report", "check", "messages", "open", "import", "record", "watch", "snapshot"]


def ring(tshark, capture):
    folder = tshark.folder()
    tshark.execute("editcap", "-c", "7", tshark.file(capture), folder / "ring.pcapng")
    files = sorted(folder.iterdir())
    assert len(files) > 2
    return files


@pytest.mark.parametrize("capture", [BROKEN, PCAPS / "firemq/firemq_consume.pcap"], ids=lambda one: one.stem)
def test_in_a_pipe_the_report_is_tsharks(mqlens, tshark, capture):
    text = tshark.text(capture, "-q", "-z", "mqlens,report")
    assert mqlens.text("report", capture) == mqlens.text(capture) == text
    assert mqlens.text(capture, "--json") == tshark.text(capture, "-q", "-z", "mqlens,json")


@pytest.mark.parametrize("line", ['"$0" - <"$1"', 'cat "$1" | "$0" -', '"$0" <(cat "$1")',
                                  'gzip <"$1" | "$0" -'])
def test_a_stream_gives_the_same_report(mqlens, line):
    assert mqlens.execute("bash", "-c", line, mqlens.program, BROKEN).stdout == mqlens.text(BROKEN)


@pytest.mark.parametrize("name", ["a b;$(false).pcap", "./-r", "./check", "großer Mitschnitt.gz"])
def test_any_name_is_only_a_name(mqlens, tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(BROKEN.read_bytes()))
    assert mqlens.text(name) == mqlens.text(BROKEN)


def test_the_files_of_a_ring_are_one_capture(mqlens, tshark):
    files = ring(tshark, HEALTHY)
    assert mqlens.text(*files) == mqlens.text(*files[2:], *files[:2]) == mqlens.text(HEALTHY)


def test_a_ring_keeps_its_embedded_keys(mqlens, tshark):
    first, *others = ring(tshark, ENCRYPTED)
    keys = tshark.file(ENCRYPTED).with_suffix(".keys")
    assert mqlens.report(tshark.edited(first, "--inject-secrets", f"tls,{keys}"), *others).messages > 0


@pytest.mark.parametrize("as_ring", [False, True], ids=["one file", "ring"])
def test_a_cut_file_is_reported_as_far_as_it_goes(mqlens, tshark, as_ring):
    files = ring(tshark, HEALTHY) if as_ring else [tshark.file(HEALTHY)]
    files[-1].write_bytes(files[-1].read_bytes()[:-10])
    for verb, status in ("report", 0), ("check", 2):
        done = mqlens.run(verb, "--json", *files)
        assert done.returncode == status
        assert Report(json.loads(done.stdout)).messages == tshark.report(HEALTHY).messages
        assert re.fullmatch(f"mqlens: .*'{re.escape(str(files[-1]))}' is cut short.*\n", done.stderr)


@pytest.mark.parametrize("kept, called", [(0, "is empty"), (3, "is cut short"), (50, "is cut short")])
def test_a_file_without_a_whole_packet_is_called_that_and_hides_no_other(mqlens, tmp_path, kept, called):
    (tmp_path / "cut").write_bytes(HEALTHY.read_bytes()[:kept])
    alone = mqlens.mistake("cut")
    assert f"'cut' {called}" in alone and "key" not in alone
    done = mqlens.run("cut", BROKEN)
    assert done.returncode == 0 and "link_refused" in done.stdout and f"'cut' {called}" in done.stderr
    assert mqlens.run("check", "--allow-gaps", HEALTHY, "cut").returncode == 2


@pytest.mark.parametrize("kept, status", [(0, 2), (50, 2), (-10, 0)])
def test_a_pipe_that_is_cut_ends_as_such_a_file_does(mqlens, tmp_path, kept, status):
    (tmp_path / "cut").write_bytes(cut := HEALTHY.read_bytes()[:kept])
    assert mqlens.run("cut").returncode == mqlens.run("-", stdin=cut).returncode == status


def test_options_may_come_before_the_command(mqlens, tmp_path):
    assert mqlens.run("--stall", "2s", "--json", "--fail-on=error", "check", BROKEN).returncode == 1
    assert mqlens.run("--html", "check", BROKEN).returncode == 0 and (tmp_path / "check").exists()


def test_a_capture_of_no_packets_is_called_empty(mqlens, tshark):
    for text in mqlens.text(tshark.file(Capture())), tshark.text(Capture(), "-q", "-z", "mqlens,report"):
        assert "is empty" in text and "key" not in text


def test_tls_without_keys_has_no_known_protocol_or_count(mqlens):
    (connection,) = mqlens.report(ENCRYPTED)["connections"]
    assert (connection["protocol"], connection["frames"]) == (None, None)
    text = mqlens.text(ENCRYPTED)
    assert "an unknown number of messages" in text and "AMQP" not in text
    assert f"at least {mqlens.report(HEALTHY).messages} messages" in mqlens.text(ENCRYPTED, HEALTHY)


def test_a_ring_may_have_more_files_than_can_be_open(mqlens, tshark):
    folder = tshark.folder()
    tshark.execute("editcap", "-c", "1", tshark.file(BROKEN), folder / "ring.pcapng")
    files = sorted(folder.iterdir())
    assert len(files) > 32
    done = mqlens.execute("sh", "-c", 'ulimit -n 16; exec "$0" "$@"', mqlens.program, *files)
    assert done.stdout == mqlens.text(BROKEN)


def test_a_key_log_decrypts(mqlens, tshark):
    assert mqlens.report(ENCRYPTED).messages == 0
    assert mqlens.report(ENCRYPTED, "--keylog", ENCRYPTED.with_suffix(".keys")) == tshark.report(ENCRYPTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_key_logs_add_up_however_they_were_saved(mqlens, tshark, tmp_path, encoding):
    lines = ENCRYPTED.with_suffix(".keys").read_text().splitlines()
    for name, part in ("a", lines[::2]), ("b", lines[1::2]):
        (tmp_path / name).write_text("\r\n".join(part), encoding=encoding)
    assert mqlens.report("--keylog", "a", "--keylog", "b", ENCRYPTED) == tshark.report(ENCRYPTED)


@pytest.mark.parametrize("capture", STALLED, ids=lambda one: one.stem)
def test_stall_sets_the_threshold(mqlens, capture):
    assert mqlens.report("--stall", "500ms", capture).named("credit_stall")
    assert mqlens.report("--stall=1.5s", capture).named("credit_stall")
    assert not mqlens.report("--stall", "2m", capture).named("credit_stall")


def test_port_adds_to_the_tls_ports(mqlens, tmp_path):
    capture = Capture()
    amqp.start(carriers.connect(capture, "amqp1", "tls"))
    amqp.start(carriers.connect(capture, "amqp1", "tls", port=20001))
    firemq.start(carriers.connect(capture, "firemq", "tls", port=20002))
    path = capture.write(tmp_path / "ports.pcap")
    ports = "--port", "20001", "--port", "20002"

    assert len(mqlens.report(path)["connections"]) == 1
    assert [one["encrypted"] for one in mqlens.report(*ports, path)["connections"]] == [True] * 3
    decrypted = mqlens.report(*ports, "--keylog", path.with_suffix(".keys"), path)
    assert [one["protocol"] for one in decrypted["connections"]] == ["amqp1", "amqp1", "firemq"]


def test_preferences_come_last(mqlens):
    overridden = mqlens.report("--stall", "1h", STALLED[0], "--", "-o", "amqp1.stall_ms:2000")
    assert overridden.named("credit_stall")


@pytest.mark.parametrize("options", [["-d", "tcp.port==20000,amqp1"], ["-dtcp.port==19999-20001,firemq"],
                                     ["-d", "tcp.port==19999:2,amqp1"], ["-o", "amqp1.tcp.port:5672,20000"]],
                         ids=" ".join)
def test_a_brokers_port_is_named_as_for_tshark(mqlens, tshark, options):
    capture = Capture()
    with capture.missing():
        peers = capture.connect(20000)
    peers.knock()
    peers.reset()
    path = tshark.file(capture)
    assert not mqlens.report(path).alarms
    assert mqlens.report(path, "--", *options).alarms == {"connect_failed"}
    assert tshark.report(path, *options).alarms == {"connect_failed"}


def test_an_option_of_tshark_gets_the_command_that_does_it(mqlens, tshark):
    path = tshark.file(BROKEN)
    told = mqlens.mistake("--json", path, "--", "-Y", "tcp.stream == 1")
    program, *words = shlex.split(told.split("run: ")[1])
    assert program == "mqlens-env"
    assert [one["stream"] for one in json.loads(tshark.execute(*words))["connections"]] == [1]


@pytest.mark.parametrize("arguments, named", [
    ([], "name a capture"),
    (["check"], "FILE"),
    (["missing.pcap"], "'missing.pcap': No such file"),
    (["open", "missing.pcap"], "'missing.pcap': No such file"),
    (["two\nlines\x1b"], r"two\nlines\033"),
    (["home"], "'home' is a folder"),
    (["-"], "standard input is empty"),
    ([REPO / "LICENSE"], "LICENSE' is not a capture"),
    ([HEALTHY, REPO / "LICENSE"], "LICENSE' is not a capture"),
    ([PCAPS / "amqp/findings.json"], "findings.json' is not a capture"),
    (["--colour", HEALTHY], "unknown option --colour"),
    (["report", "--fail-on", "warning", HEALTHY], "unknown option --fail-on"),
    (["check", "--fail-on", "rejectd", HEALTHY], "'rejectd'"),
    (["--keylog", "missing.keys", HEALTHY], "key log 'missing.keys'"),
    (["--keylog", "home", HEALTHY], "key log 'home'"),
    ([HEALTHY, "--stall"], "--stall"),
    *((["--stall", text, HEALTHY], f"'{text}'") for text in ("2", "s", "0s", "nans", "9999h")),
    *((["--port", text, HEALTHY], f"'{text}'") for text in ("0", "65536", "amqps")),
    ([HEALTHY, "--", "--colour-me"], "colour-me"),
    ([HEALTHY, "--", "-o", "no.such:1"], "no.such"),
    ([HEALTHY, "--", "-o", "amqp1.max_depth:deep"], "'deep'"),
    *(([HEALTHY, "--", "-o", f"{name}.nope:1"], "no such preference") for name in ("amqp1", "mqlens")),
    ([HEALTHY, "--", "-o"], "'-o'"),
    ([HEALTHY, "--", "-d", "tcp.port==x,amqp1"], "'x'"),
    (["check", HEALTHY, "--", "--disable-protocol", "firemq"], "--disable-protocol"),
    (["watch", HEALTHY], "mqlens report"),
    (["watch", "-i", "lo", "-"], "excludes"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_mistake_gets_one_line(mqlens, arguments, named):
    assert named in mqlens.mistake(*arguments)


def test_wireshark_is_needed_only_for_a_rare_format(mqlens, tshark, tmp_path):
    expected, rare = mqlens.text(BROKEN), tshark.edited(BROKEN, "-F", "netmon2")
    assert mqlens.report(rare).alarms == mqlens.report(BROKEN).alarms
    mqlens.environment["PATH"] = str(tmp_path / "path")
    assert mqlens.text(BROKEN) == expected
    assert "editcap, which is not in PATH" in mqlens.mistake(rare)


def test_a_full_disk_is_not_a_pass(mqlens):
    done = mqlens.execute("sh", "-c", '"$0" check "$1" >/dev/full', mqlens.program, HEALTHY)
    assert done.returncode == 2 and "cannot write" in done.stderr


def test_json_and_no_color_get_no_colour_on_a_terminal(mqlens):
    assert json.loads(mqlens.on_a_terminal("--json", BROKEN)) == mqlens.report(BROKEN)
    mqlens.environment["NO_COLOR"] = "1"
    assert "\x1b" not in mqlens.on_a_terminal(BROKEN)


def test_a_terminal_gets_the_same_words_in_colour_and_within_its_width(mqlens):
    shown = mqlens.on_a_terminal(BROKEN)
    plain = re.sub(r"\x1b\[[0-9;]*m", "", shown)
    assert plain != shown and max(map(len, plain.splitlines())) <= 72
    assert plain.split("Connections")[0].split() == mqlens.text(BROKEN).split("Connections")[0].split()


def test_flannels_overlay_is_unwrapped(mqlens, tshark):
    inner, outer = Capture(), Capture()
    amqp.publisher(inner.connect()).client(amqp.transfer(0, settled=True))
    for packet in inner.packets():
        udp = struct.pack(">4H2I", 40000, 8472, 16 + len(packet), 0, 8 << 24, 1 << 8) + packet
        outer.add(b"\x08\x00", struct.pack(">BxH4xBBxxII", 0x45, 20 + len(udp), 64, 17, 1, 2) + udp)
    assert mqlens.report(tshark.file(outer)).messages == 1


def test_a_long_run_shows_progress_only_on_a_terminal(mqlens):
    def slowly():
        return subprocess.Popen(["sh", "-c", 'head -c 100 "$0"; sleep 1.5; tail -c +101 "$0"', BROKEN],
                                stdout=subprocess.PIPE)

    with slowly() as writer:
        shown = mqlens.on_a_terminal("-", stdin=writer.stdout)
    assert re.search(r"Reading 0 MB \(\d+ s\)\r\x1b\[K[^\r]*mqlens", shown)
    with slowly() as writer, mqlens.start("-", stdin=writer.stdout, stdout=subprocess.DEVNULL,
                                          stderr=subprocess.PIPE) as process:
        assert process.stderr.read() == b""


def test_a_stopped_open_leaves_nothing_behind(mqlens, tmp_path):
    mqlens.stand_in("wireshark", f"echo $$ >id.new; mv id.new id; exec sleep {HANG_SECONDS}")
    with mqlens.start("open", HEALTHY) as process:
        while not (tmp_path / "id").exists() and process.poll() is None:
            time.sleep(0.02)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert not Path("/proc", (tmp_path / "id").read_text().strip()).exists()
    assert list((tmp_path / "tmp").iterdir()) == []


def opened(mqlens, *arguments, **how):
    """The packet list that `open` shows. tshark stands in for Wireshark, whose options it shares."""
    mqlens.stand_in("wireshark", f'exec {TSHARK} -n "$@" 2>/dev/null')
    return mqlens.text("open", *arguments, **how)


def test_open_has_the_plugin_the_profile_and_the_options(mqlens, tmp_path):
    listed = opened(mqlens, "--stall", "2s", STALLED[0], "--", "-2", "-Y", "amqp1.finding.credit_stall")
    # These columns are the profile's.
    assert re.search(r"^ *26 .* AMQP1\.0 +credit_stall +/queues/work ", listed, re.MULTILINE)
    assert [*(tmp_path / "home").iterdir(), *(tmp_path / "tmp").iterdir()] == []


def test_open_takes_a_ring_and_a_stream(mqlens, tshark):
    columns = "--", "-2", "-Tfields", "-eframe.time_epoch", "-e_ws.col.Info"
    whole = opened(mqlens, HEALTHY, *columns)
    assert opened(mqlens, *ring(tshark, HEALTHY), *columns) == whole and "transfer" in whole
    assert opened(mqlens, "-", *columns, stdin=HEALTHY.read_bytes()) == whole


def test_an_install_uses_its_own_plugin_and_profile(mqlens, plugin, tmp_path):
    expected = mqlens.text(HEALTHY), opened(mqlens, HEALTHY)
    root = tmp_path / "root"
    # From the top of the build folder, this would overwrite the manifest of a real install.
    subprocess.run(["cmake", "--install", plugin.parent / "plugin", "--component", "plugin"],
                   env={**os.environ, "DESTDIR": str(root)}, capture_output=True, check=True)
    mqlens.program, = root.rglob("bin/mqlens")
    assert (mqlens.text(HEALTHY), opened(mqlens, HEALTHY)) == expected
    mqlens.stand_in("wireshark", 'echo "$WIRESHARK_PLUGIN_DIR"')
    assert mqlens.text("open", HEALTHY).startswith(str(root))
    assert list(root.rglob("man1/mqlens.1")) and list(root.rglob("completions/mqlens"))


def test_the_version_is_the_plugins(mqlens, tshark):
    version = re.search(r"mqlens\.so\s+(\S+)", tshark.execute("tshark", "-G", "plugins").decode())[1]
    assert mqlens.text("--version") == f"mqlens {version}\n"


def test_the_names_of_findings_are_the_plugins(mqlens, tshark):
    fields = tshark.execute("tshark", "-G", "fields").decode(errors="replace")
    registered = set(re.findall(r"\t(?:amqp1|amqp091|firemq)\.finding\.(\w+)\t", fields))
    assert mqlens.text("check", "--list-findings").split() == sorted(registered)


@pytest.mark.parametrize("verb", VERBS)
def test_every_option_is_in_the_manual(mqlens, verb):
    options = re.findall(r"^ +(?:-\w, *)?(--[\w-]+)", mqlens.text(verb, "--help"), re.MULTILINE)
    assert len(options) > 1
    for pages in ["docs/command.md", "docs/live.md", "docs/ci.md"], ["plugin/install/mqlens.1"]:
        text = "".join((REPO / page).read_text("utf-8") for page in pages).replace("\\-", "-")
        assert [option for option in options if option not in text] == []


@pytest.mark.parametrize("verb", ["", *VERBS])
def test_the_examples_of_the_help_run(mqlens, tmp_path, verb):
    for name in "broker.pcapng", "test.pcap", "ring_*.pcapng":
        shutil.copy(HEALTHY, tmp_path / name)
    (tmp_path / "keys.log").touch()
    shutil.copy(PCAPS / "logs/rhea.log", tmp_path / "app.log")
    # The examples name interfaces, ports and hosts that are not ours.
    mqlens.replay_as_dumpcap(HEALTHY)
    examples = re.findall(r"^  mqlens (.*?)(?:  .*)?$", mqlens.text(*verb.split(), "--help"), re.MULTILINE)
    for program in "wireshark", *re.findall(r"^record .*-- (\S+)", "\n".join(examples), re.MULTILINE):
        mqlens.stand_in(program, "")
    mqlens.environment["MQLENS_BROKER_PASSWORD"] = "made-up"
    for example in examples:
        with mock_api() as (url, _), mqlens.start(
                *shlex.split(re.sub(r"https?://\S+", url, example)),
                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            if example.startswith("watch"):
                assert b"watching" in process.stderr.readline()
                process.terminate()
            said = process.communicate(timeout=HANG_SECONDS)[1]
            # The stand-ins make no connection, which leaves a gate of `record` nothing to check.
            is_unchecked = "--fail-on" in example and b"no connection of the program was kept" in said
            assert process.returncode == (2 if is_unchecked else 0), (example, said)
    assert examples


@pytest.mark.parametrize("typed, offered", [
    ("", VERBS),
    ("ch", ["check"]),
    ("--k", ["--keylog"]),
    ("check a.pcap --fa", ["--fail-on"]),
    ("report --fa", []),
    ("check --fail-on wa", ["warning"]),
    ("check --ignore credit_s", ["credit_stall"]),
    ("check --keylog ", []),
    ("check a.pcap -- --", []),
])
def test_completion(mqlens, typed, offered):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _mqlens "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    done = mqlens.execute("bash", "-c", script, REPO / "plugin/install/completion.bash", mqlens.program,
                          *typed.split(" "))
    assert (done.stdout.split(), done.stderr) == (offered, "")
