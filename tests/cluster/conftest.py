import subprocess

import pytest

from scripts.rig import wait_until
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


@pytest.fixture
def train(rig, corpus, tmp_path):
    """Makes a `train` command for the test cluster. Afterwards it checks that no process is left."""

    def command(*options, out=tmp_path / "run", source=corpus.folder):
        return [*LDACLUSTER, "train", source, "--out", out, *options]

    yield command
    wait_until(lambda: not rig.processes("lda_cluster"), "every process to end", 30)


@pytest.fixture(scope="module")
def scheduler(rig):
    pytest.importorskip("distributed")
    return rig.start_dask(workers=2, threads=1)
