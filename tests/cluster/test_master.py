"""The master as a Mapper, over real worker processes."""

import logging
import os
import shutil
import sys
from contextlib import contextmanager

import numpy as np
import psutil
import pytest

from lda_cluster.cluster.gather import FAN_IN
from lda_cluster.cluster.placement import Placement, open_mapper
from lda_cluster.errors import LdaClusterError
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.start import random_start
from lda_cluster.methods.step import Step
from lda_cluster.methods.vem import estep_options
from lda_cluster.store.corpus import Corpus


@pytest.fixture
def model(corpus):
    return random_start(corpus, np.full(5, 0.1), 0)


@pytest.fixture
def step(corpus):
    return Step("estep", options=estep_options(Settings(), corpus))


@pytest.fixture
def mapping(corpus, tmp_path, caplog):
    caplog.set_level(logging.INFO, "lda_cluster")

    @contextmanager
    def start(nodes, altering=None, instruction_set=None, corpus=corpus, **options):
        """`altering` is Python that worker 1 runs first."""
        if altering:
            python = tmp_path / "python"
            python.write_text(
                f"#!{sys.executable}\nimport os, sys, time\nfrom lda_cluster.cli import main\n"
                "from lda_cluster.cluster import worker\nsys.argv[1:] = sys.argv[4:]\n"
                f"if sys.argv[sys.argv.index('--name') + 1] == '1':\n    {altering}\nmain()\n"
            )
            python.chmod(0o755)
            options["remote_python"] = str(python)
        placement = Placement(1, nodes, nodes and "local", **options)
        with open_mapper(corpus, placement, tmp_path / "scratch", tmp_path, instruction_set) as mapper:
            yield mapper

    return start


def flat(statistics):
    return {name: array.tolist() for name, array in statistics.to_arrays().items()}


@pytest.fixture
def truth(mapping, step, model):
    with mapping(None) as engine:
        return flat(engine.map(step, model))


def process_of(master, name):
    return psutil.Process(master.crew.members[name].hello.process)


def test_a_tree_adds_exactly_through_the_loss_of_a_parent_and_a_leaf(mapping, step, model, truth, caplog):
    with mapping(FAN_IN + 3, worker_timeout=2) as master:
        assert flat(master.map(step, model)) == truth
        assert master.costs["master_read_bytes"] < master.costs["result_bytes"] / 3
        process_of(master, "0").kill()
        leaf = process_of(master, "3")
        leaf.suspend()
        assert flat(master.map(step, model)) == truth
        assert master.last_costs.keys() == {"master", *master.crew.members} - {"0", "3"}
        leaf.resume()
        assert flat(master.map(step, model)) == truth
    assert "ended by signal 9" in caplog.text


def test_inference_over_spans_of_any_size(mapping, model):
    infer = Step("infer", options={"max_sweeps": 20, "tolerance": 1e-3}, part="all")
    with mapping(None) as engine, mapping(3) as master:
        for span in (None, (390, 410), (5, 6)):
            near, far = (mapper.map(infer, model, span).per_document for mapper in (engine, master))
            for name in near:
                assert np.array_equal(near[name][np.argsort(near["keys"])], far[name][np.argsort(far["keys"])])


def test_scratch_files_stay_bounded(mapping, step, model, tmp_path):
    with mapping(3) as master:
        for _ in range(100):
            master.map(step, model)
        assert sum(len(files) for _, _, files in os.walk(tmp_path / "scratch")) < 25
    assert [path.name for path in (tmp_path / "scratch").iterdir()] == ["workers.json"]


@pytest.mark.parametrize("seconds", [0.25, 1000])
def test_a_worker_that_beats_but_lags_or_hangs_loses_its_work(mapping, step, model, truth, caplog, seconds):
    slowly = f"run = worker.Worker._map; worker.Worker._map = lambda *a: time.sleep({seconds}) or run(*a)"
    with mapping(3, slowly, worker_timeout=0.8) as master:
        for _ in range(40):
            assert flat(master.map(step, model)) == truth
            if "1" not in master.last_costs:
                break
        assert "1" not in master.last_costs
    assert "lags" in caplog.text


def test_a_workers_own_error_is_shown_with_its_host(mapping, step, model, truth, caplog):
    with mapping(2, "worker.Worker._map = lambda *_: 1 / 0") as master:
        assert flat(master.map(step, model)) == truth
        assert f"{master.crew.host('1')}: " in caplog.text
    assert "ZeroDivisionError" in caplog.text


def test_a_shard_that_is_damaged_is_named(mapping, step, model, corpus, tmp_path):
    copy = Corpus(shutil.copytree(corpus.folder, tmp_path / "copy"))
    copy.cut(4)  # the master has already seen it whole
    with (copy.folder / "shard-1.bin").open("r+b") as file:
        file.seek(20_000)
        file.write(b"damage")
    with pytest.raises(LdaClusterError, match=r"shard-1\.bin is damaged"), mapping(4, corpus=copy) as master:
        master.map(step, model)


TEARS = {
    "order": "read = worker.Exchange.read_order; "
    "worker.Exchange.read_order = lambda e, n: n == 1 and os.truncate(e.orders / '1', 99) or read(e, n)",
    "result": "from lda_cluster.store import files; rename = files._rename; "
    "files._rename = lambda old, new: new.name == '1.1.result' and os.truncate(old, 99) or rename(old, new)",
}


@pytest.mark.parametrize("kind", TEARS)
def test_a_damaged_file_is_named_and_made_again(mapping, step, model, truth, caplog, kind):
    with mapping(2, TEARS[kind], worker_timeout=1) as master:
        assert flat(master.map(step, model)) == truth
    assert f"{kind}s/1" in caplog.text
    assert "is damaged" in caplog.text


def test_the_instruction_set_is_the_best_that_all_have(mapping):
    with mapping(2, "os.environ['LDACLUSTER_ISA'] = 'baseline'") as master:
        assert master.instruction_set == "baseline"
        assert master.crew.available() == ["0", "1"]


@pytest.mark.parametrize(
    ("altering", "reason"),
    [
        ("worker.usable_instruction_sets = lambda: ['other']", "It lacks baseline"),
        ("worker.VERSION = '0.0.1'", "It runs ldacluster 0.0.1"),
    ],
)
def test_an_unfit_worker_is_refused_by_name(mapping, caplog, altering, reason):
    with mapping(2, altering, "baseline") as master:
        assert master.crew.available() == ["0"]
        assert f"{master.crew.host('1')}: {reason}" in caplog.text
