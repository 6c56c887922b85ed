"""`mqlens record` lets its program run as it would alone, also as another user or after the recording."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from recorded import AS_NOBODY, NODE, PYTHON_SSL, python, record
from runner import HANG_SECONDS


def test_the_words_and_environment_of_execle_arrive(mqlens, network):
    call = """
import ctypes
environment = (ctypes.c_char_p * 2)(b"WORD=three", None)
ctypes.CDLL(None).execle(b"/bin/sh", b"sh", b"-c", b'echo "$0 $1 $WORD"', b"one", b"two", None, environment)
"""
    assert record(mqlens, python(call)).printed.startswith("one two three\n")


@pytest.fixture
def awkward_checkout(mqlens):
    """The command is in a folder that has a space in its name, and that only its owner can enter."""
    prefix = mqlens.folder / "my checkout"
    prefix.mkdir(0o700)
    shutil.copytree(mqlens.program.parents[1] / "lib/mqlens", prefix / "lib/mqlens")
    (prefix / "bin").mkdir()
    mqlens.program = Path(shutil.copy(mqlens.program, prefix / "bin"))


def complaints_in(text):
    """Node always says that it logs keys."""
    expected = re.compile("^mqlens: |Using --tls-keylog|--trace-warnings")
    return [line for line in text.splitlines() if not expected.search(line)]


RUNTIMES = {"python": [sys.executable, "-c", PYTHON_SSL], "node": ["node", "-e", NODE]}


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_another_user_logs_keys_and_cannot_read_them(mqlens, tls_port, awkward_checkout, runtime):
    script = 'cd / && "$@" && test ! -r "$SSLKEYLOGFILE" && echo "$SSLKEYLOGFILE" >&2'
    program = [*AS_NOBODY, "sh", "-c", script, "sh", *RUNTIMES[runtime], str(tls_port)]
    done = record(mqlens, program, "--port", str(tls_port), "--json")
    (key_log,) = complaints_in(done.said)
    assert done.returncode == 0 and not Path(key_log).parent.exists()
    (connection,) = json.loads(done.printed)["connections"]
    assert not connection["encrypted"] and connection["frames"] >= 2


@pytest.mark.parametrize("user", [[], AS_NOBODY], ids=["same user", "other user"])
def test_what_outlives_the_recording_runs_on_and_leaves_no_keys(mqlens, tls_port, awkward_checkout, user):
    clients = " && ".join(shlex.join([*user, *one, str(tls_port)]) for one in RUNTIMES.values())
    script = f'exec 3<&0; (cd /; cat <&3 && {clients} && echo "$SSLKEYLOGFILE") &'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with mqlens.start("record", "--json", "--", "sh", "-c", script, text=True, **pipes) as process:
        assert process.wait(HANG_SECONDS) == 0
        said = process.communicate(timeout=HANG_SECONDS)[1]
    (key_log,) = map(Path, complaints_in(said))
    left = {path.resolve().name for path in key_log.parent.iterdir()}
    shutil.rmtree(key_log.parent)
    assert left == {"null", *(path.name for path in (mqlens.program.parents[1] / "lib/mqlens").iterdir())}
