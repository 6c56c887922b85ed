"""Fixtures that run the real tshark, with the plugin named by MQLENS_PLUGIN and without it."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from command import Mqlens
from live import own_network, proton_broker
from runner import Tshark
from scripted.carriers import write_certificate
from tls_broker import tls_broker


def pytest_configure(config):
    # A shell starts a background job with these ignored, and the programs under test would inherit that.
    if not hasattr(config, "workerinput"):
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGQUIT, signal.SIG_DFL)


@pytest.fixture(scope="session")
def plugin():
    path = Path(os.environ.get("MQLENS_PLUGIN", ""))
    if not path.is_file():
        pytest.exit("Set MQLENS_PLUGIN to the path of a built mqlens.so", returncode=2)
    return path.resolve()


@pytest.fixture(scope="session")
def tshark(plugin):
    with Tshark(plugin) as program:
        yield program


@pytest.fixture(scope="session")
def stock():
    """The same tshark with no plugin: the independent witness for what Wireshark does by itself."""
    with Tshark(None) as program:
        yield program


@pytest.fixture
def mqlens(plugin, tmp_path):
    return Mqlens(plugin.parent / "bin/mqlens", tmp_path)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("needs Debian's chromium-driver")
    opened = pytest.importorskip("browser", reason="needs python3-selenium").Browser()
    yield opened
    opened.driver.quit()


@pytest.fixture
def network(mqlens):
    """The test and all that it starts run in a network namespace of their own, where they may capture."""
    with own_network():
        mqlens.allow_capturing()
        yield


@pytest.fixture
def tls_port(tmp_path, network):
    with proton_broker(*write_certificate(tmp_path)) as number:
        yield number


@pytest.fixture
def broker_with_tls(tmp_path, network):
    with tls_broker(tmp_path) as broker:
        yield broker
