import resource
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from scipy import sparse

from lda_cluster.cluster.hosts import parse_hosts
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.parallel import available_cores
from lda_cluster.training.capacity import check_capacity
from tests.corpora import write_corpus


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("a, b,a", ["a", "b", "a"]),
        ("node[08-10]", ["node08", "node09", "node10"]),
        ("me@n[9-10,12].lab,::1", ["me@n9.lab", "me@n10.lab", "me@n12.lab", "::1"]),
        ("r[1-2]n[1, 3]", ["r1n1", "r1n3", "r2n1", "r2n3"]),
    ],
)
def test_hosts(text, hosts):
    assert parse_hosts(text) == hosts


def test_a_host_file_as_an_editor_saves_it(tmp_path):
    (tmp_path / "hosts").write_bytes("\ufeff# räck 1\r\nn[1-2]  # new\r\n\r\n\tbig".encode())
    assert parse_hosts(str(tmp_path / "hosts")) == ["n1", "n2", "big"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("-oProxyCommand=x", "not a host"),
        ("a;b", "not a host"),
        ("node[1-3", "not a host"),
        ("node:22", "--ssh-port"),
        ("node1 slots=4", "not a host"),
        ("n[9-1]", "backwards"),
        ("n[1-999999999]", "more than 10,000"),
        ("n[1-9999]m[1-9999]", "more than 10,000"),
        ("./absent", "Cannot read the host file"),
        (" , ", "names no host"),
    ],
)
def test_bad_hosts(text, message):
    with pytest.raises(InputError, match=message):
        parse_hosts(text)


@pytest.mark.parametrize(
    ("given", "allocation", "decided"),
    [
        ({}, None, (None, None)),
        ({"nodes": 9000}, None, ("local", available_cores())),
        ({"nodes": 90, "launcher": "local"}, None, ("local", 90)),
        ({"hosts": "n[1-3]"}, None, ("ssh", 3)),
        ({"hosts": "n[1-3]", "nodes": 7}, None, ("ssh", 7)),
        ({}, 1, (None, None)),
        ({}, 4, ("slurm", 4)),
        ({"hosts": "a", "nodes": 2}, 4, ("slurm", 2)),
        ({"nodes": 90}, 1, ("slurm", 1)),
        ({"nodes": 90, "launcher": "slurm"}, 1, ("slurm", 90)),
        ({"dask_scheduler": "tcp://a:1", "nodes": 2}, None, ("dask", 2)),
    ],
)
def test_the_launcher_that_is_chosen(monkeypatch, given, allocation, decided):
    if allocation:
        monkeypatch.setenv("SLURM_JOB_NUM_NODES", str(allocation))
    resolved = Placement(**given).resolved()
    assert (resolved.launcher, resolved.nodes) == decided


def test_only_the_cores_that_slurm_granted_are_used(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    assert available_cores() == 1


def test_a_model_beyond_the_memory_limit_is_refused_before_launch(ldacluster, tmp_path):
    write_corpus(tmp_path / "corpus", sparse.eye(20, 500_000))
    command = "train corpus --out run --method vem --topics 10000 --nodes 2 --launcher local"
    limit = (2_000_000_000,) * 2
    result = ldacluster(*command.split(), status=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit))
    assert "needs at least 10.0 GB of memory, and the limit here is 2.0 GB" in result.stderr
    assert not (tmp_path / "run").exists()


def test_a_job_beyond_the_free_disk_is_refused(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=10**9, free=100_000))
    check_capacity(corpus, "vem", 5, Placement(), tmp_path / "run")
    with pytest.raises(InputError, match=r"need at least .* and 0.1 MB is free"):
        check_capacity(corpus, "polya-urn", 5, Placement(), tmp_path / "run")


@pytest.mark.parametrize("name", ["ssh", "slurm", "nallapati-2007"])
def test_the_example_configs_are_understood(ldacluster, name):
    config = Path(__file__).parents[2] / f"configs/{name}.yaml"
    assert "is not a corpus" in ldacluster("train", "--config", config, status=2).stderr
    assert "abstracts.jsonl.gz" in ldacluster("split", "--config", config, status=2).stderr
