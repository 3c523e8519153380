import os
import socket
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest

from scripts.rig import Rig, prepare_sshd, ssh_options, wait_until, why_unavailable
from tests.cluster.jobs import LDACLUSTER, SETTINGS, Job
from tests.corpora import planted, write_corpus


def _missing(reason):
    (pytest.fail if os.environ.get("LDACLUSTER_REQUIRE_RIG") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def outside_slurm(monkeypatch):
    monkeypatch.delenv("SLURM_JOB_NUM_NODES", raising=False)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("cluster") / "corpus", planted(documents=1200)[0], shards=3)


@pytest.fixture(scope="session")
def expected(corpus, tmp_path_factory):
    """The bytes of the model that one thread gives for these settings."""
    models = {}

    def model(*settings):
        settings = tuple(map(str, settings or SETTINGS))
        if settings not in models:
            out = tmp_path_factory.mktemp("expected")
            command = [*LDACLUSTER, "train", corpus.folder, "--out", out, "--threads", "1", "--quiet", *settings]
            subprocess.run(command, check=True)
            models[settings] = (out / "model.bin").read_bytes()
        return models[settings]

    return model


@pytest.fixture
def start(corpus, tmp_path):
    """Starts `train` in the background, on the test's `run` folder."""
    jobs = []

    def start_job(*options):
        jobs.append(Job(corpus.folder, tmp_path / "run", options))
        return jobs[-1]

    yield start_job
    for job in jobs:
        job.clean_up()


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    """A real sshd for three loopback hosts. It needs no root."""
    if sys.platform != "linux" or not os.access("/usr/sbin/sshd", os.X_OK):
        _missing("needs OpenSSH's sshd, on Linux")
    folder = tmp_path_factory.mktemp("sshd")
    with socket.create_server(("127.0.0.2", 0)) as probe:
        port = probe.getsockname()[1]

    def listening():
        with suppress(OSError), socket.create_connection(("127.0.0.4", port)):
            return True

    command = prepare_sshd(folder, ["127.0.0.2", "127.0.0.3", "127.0.0.4"], [port])
    with (folder / "log").open("w") as log, subprocess.Popen(command, stderr=log) as server:
        try:
            wait_until(listening, "sshd", 10)
            yield SimpleNamespace(folder=folder, port=port, options=ssh_options(folder, port))
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def rig():
    if reason := why_unavailable():
        _missing(reason)
    with Rig() as running:
        yield running
