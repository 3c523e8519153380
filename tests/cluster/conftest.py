import os
import subprocess
import sys

import pytest

from scripts.rig import loopback_sshd
from tests.cluster.jobs import LDACLUSTER, SETTINGS, Job
from tests.conftest import missing
from tests.corpora import planted, write_corpus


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
    if sys.platform != "linux" or not os.access("/usr/sbin/sshd", os.X_OK):
        missing("needs OpenSSH's sshd, on Linux")
    with loopback_sshd(tmp_path_factory.mktemp("sshd")) as running:
        yield running
