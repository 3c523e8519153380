"""Each launcher with 90 workers. These tests fill every core, so no others should run beside them."""

import json
import shutil

import pytest

from scripts.rig import NODES
from tests.cluster.jobs import FEW_STEPS, SETTINGS


@pytest.fixture
def check(rig, train, expected, tmp_path):
    def run(*options, settings=FEW_STEPS):
        result = rig.run(*train(*settings, "--nodes", NODES, "--worker-timeout", 60, "--json", *options))
        assert (tmp_path / "run/model.bin").read_bytes() == expected(*settings)
        assert [worker["maps"] > 0 for worker in json.loads(result.stdout)["workers"]] == [True] * NODES
        return json.loads(result.stdout)["workers"]

    return run


def test_90_local_workers(check):
    check("--launcher", "local", settings=[*SETTINGS, "--warmup", 1])


@pytest.mark.parametrize("client", ["paramiko", pytest.param("system", marks=pytest.mark.thorough)])
def test_90_hosts_behind_one_sshd_all_start_once(rig, check, client):
    log = rig.folder / "daemons.log"
    before = log.read_text().count("Accepted publickey")
    workers = check(*rig.ssh_options(), "--ssh-client", client)
    assert len({worker["host"] for worker in workers}) == NODES
    assert log.read_text().count("Accepted publickey") == before + NODES


@pytest.mark.thorough
def test_90_slurm_nodes_from_a_login_node(rig, check):
    rig.start_slurm(NODES)
    assert len({worker["host"] for worker in check("--launcher", "slurm")}) == NODES


@pytest.mark.thorough
def test_90_workers_on_a_dask_cluster(check, scheduler):
    check("--dask-scheduler", scheduler)


@pytest.mark.thorough
def test_90_workers_across_mounts_that_cache_as_nfs_does(rig, train, corpus, expected):
    rig.mount(10)
    shutil.copytree(corpus.folder, rig.disk / "documents")
    options = [*FEW_STEPS, *rig.ssh_options(10, mounted=True), "--nodes", NODES, "--worker-timeout", 60]
    assert "90 workers" in rig.run(*train(*options, out=rig.shared / "run", source=rig.shared / "documents")).stderr
    assert (rig.disk / "run/model.bin").read_bytes() == expected(*FEW_STEPS)
