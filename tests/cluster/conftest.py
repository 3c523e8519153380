import subprocess

import pytest

from tests.cluster.jobs import LDACLUSTER, SETTINGS, Job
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

    def start_job(*options, to_freeze=False):
        jobs.append(Job(corpus.folder, tmp_path / "run", options, to_freeze))
        return jobs[-1]

    yield start_job
    for job in jobs:
        job.clean_up()
