"""The manual's examples for Slurm, MPI, Dask and other schedulers run on the test cluster."""

import shlex
import sys
from pathlib import Path

import pytest

from scripts.rig import PATH
from tests.cluster.jobs import FEW_STEPS
from tests.cluster.test_batch_systems import JOBQUEUE
from tests.manual import CLUSTER_COMMAND, PAGES
from tests.rerun.sites import documents, pubmed

LINES = [line for page in PAGES for line in CLUSTER_COMMAND.findall(page.read_text("utf-8"))]
WORKER = "ldacluster worker run"
# The test cluster is small, and has one batch system.
SMALLER = {"--nodes 90": "--nodes 2", "--nodes 30": "--nodes 2", "--nodes 20": "--nodes 1", "91": "3"}
SMALLER |= {"--threads 16": "--threads 1", "=short": "=small", "pbs": "slurm", "pmix": "pmi2 --nodes=3"}


@pytest.mark.parametrize("line", [line for line in LINES if line != WORKER])
def test_example(rig, corpus, expected, tmp_path, line):
    rig.start_slurm()
    if "tcp://head:8786" in line:
        line = line.replace("tcp://head:8786", rig.start_dask(1, 1))
    for given, smaller in SMALLER.items():
        line = line.replace(given, smaller)
    command, trains = shlex.split(line), " train " in line
    if trains:
        (tmp_path / "corpus").symlink_to(corpus.folder)
    for number, folder in enumerate(("baseline", "updates")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"{number}.xml").write_text(pubmed(documents(20)))
    place = {"cwd": tmp_path, "env": rig.environment | JOBQUEUE | {"PATH": f"{Path(sys.executable).parent}:{PATH}"}}
    worker = rig.popen(*WORKER.split(), **place) if "manual" in command else None
    rig.run(*command, *FEW_STEPS * trains, **place)
    assert worker is None or (WORKER in LINES and worker.wait(30) == 0)
    if trains:
        assert (tmp_path / "run/model.bin").read_bytes() == expected(*FEW_STEPS)
    assert "split" not in command or (tmp_path / "corpus/corpus.json").exists()
