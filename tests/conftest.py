import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from lda_cluster.cluster.scaling import ALL_WORKERS_VARIABLE
from lda_cluster.progress import log
from scripts.rig import Rig, loopback_sshd, why_unavailable

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# A shell's background job ignores these, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
# On corpora this small one worker would be the fastest, and the others would go untested.
os.environ[ALL_WORKERS_VARIABLE] = "1"


def missing(reason):
    (pytest.fail if os.environ.get("LDACLUSTER_REQUIRE_RIG") else pytest.skip)(reason)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "rig" in item.fixturenames:
            item.add_marker("rig")


@pytest.fixture(autouse=True)
def outside_slurm(monkeypatch):
    monkeypatch.delenv("SLURM_JOB_NUM_NODES", raising=False)


@pytest.fixture(autouse=True)
def restored_log():
    """A command that runs in the test's own process sets the level and the handlers of the log."""
    level, handlers = log.level, log.handlers.copy()
    yield
    log.setLevel(level)
    log.handlers = handlers


@pytest.fixture(scope="module")
def rig():
    if reason := why_unavailable():
        missing(reason)
    with Rig() as running:
        yield running


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    if sys.platform != "linux" or not os.access("/usr/sbin/sshd", os.X_OK):
        missing("needs OpenSSH's sshd, on Linux")
    with loopback_sshd(tmp_path_factory.mktemp("sshd")) as running:
        yield running


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora and reference results."""
    if not os.environ.get("LDACLUSTER_DATA"):
        pytest.skip("set LDACLUSTER_DATA to the folder of reference corpora")
    return Path(os.environ["LDACLUSTER_DATA"])


@pytest.fixture
def ldacluster(tmp_path):
    """Runs the real command in the test's folder, and checks its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "lda_cluster", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, **{"cwd": tmp_path} | options)
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return result

    return run
