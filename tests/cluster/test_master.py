"""The master as a Runner, over real worker processes."""

import logging
import os
import shutil
import sys
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import psutil
import pytest

from lda_cluster.cluster import pool, tuning
from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.runner import open_runner
from lda_cluster.cluster.scaling import ALL_WORKERS_VARIABLE, Scaler, Timing
from lda_cluster.core.blocks import blocks_of
from lda_cluster.core.rows import Rows
from lda_cluster.errors import LdaClusterError
from lda_cluster.mapping.runner import StateLostError
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.start import random_start
from lda_cluster.methods.step import Step
from lda_cluster.methods.updates import TAKE_MAPPED
from lda_cluster.methods.variational.vem import estep_options
from lda_cluster.store.corpus import Corpus
from scripts.rig import wait_until
from tests.cluster.jobs import await_gone


@pytest.fixture
def model(corpus):
    return random_start(corpus, np.full(5, 0.1), 0)


@pytest.fixture
def step(corpus):
    return Step("estep", options=estep_options(Settings(), corpus), updates=(TAKE_MAPPED,))


@pytest.fixture
def mapping(corpus, model, tmp_path, caplog):
    caplog.set_level(logging.INFO, "lda_cluster")

    @contextmanager
    def start(nodes, altering=None, instruction_set=None, corpus=corpus, altered="1", **options):
        """`altering` is Python that the `altered` workers run first."""
        if altering:
            python = tmp_path / "python"
            python.write_text(
                f"#!{sys.executable}\nimport os, sys, time\nfrom lda_cluster.cli import main\n"
                "from lda_cluster.cluster import tasks, worker\nsys.argv[1:] = sys.argv[4:]\n"
                f"if sys.argv[sys.argv.index('--name') + 1] in '{altered}':\n    {altering}\nmain()\n"
            )
            python.chmod(0o755)
            options["remote_python"] = str(python)
        placement = Placement(1, nodes, nodes and "local", **options)
        with open_runner(corpus, placement, tmp_path / "scratch", tmp_path, instruction_set) as runner:
            runner.load(blocks_of(model.rows))
            runner.used = []
            runner.on_step = lambda task_set, *_: runner.used.append(set(task_set.workers.values()))
            yield runner

    return start


@pytest.fixture
def iterate(step, model):
    """Some steps of EM. Returns their bounds, and the counts that they end with."""

    def run(runner, steps=4, between=lambda number: None):
        current, bounds = model, []
        for number in range(steps):
            sums = runner.run(step, current).sums
            current = replace(current, totals=sums["totals"], unit=step.options["unit"], eta=0.01)
            bounds.append(int(sums["bound"]))
            between(number)
        return bounds, Rows.stacked(runner.counts()).to_dense().tolist()

    return run


@pytest.fixture
def truth(mapping, iterate):
    with mapping(None) as threads:
        return iterate(threads)


def process_of(master, name):
    return psutil.Process(master.pool.members[name].registration.process)


def test_blocks_add_up_exactly_through_a_killed_and_a_frozen_worker(mapping, iterate, truth, caplog):
    def disturb(number):
        if number == 0:
            process_of(master, "0").kill()
            process_of(master, "3").suspend()
        elif number == 1:
            process_of(master, "3").resume()

    with mapping(7, worker_timeout=2) as master:
        assert iterate(master, between=disturb) == truth
        assert len(master.used[0]) == 7 and "0" not in master.used[-1]
    assert "ended by signal 9" in caplog.text


@pytest.mark.parametrize("serial", [2, 3, 5])  # the first, a middle and the last step; loading is 1
@pytest.mark.parametrize("task", ["_map", "_update"])
@pytest.mark.parametrize("fate", ["os._exit(9)", "time.sleep(1000)"], ids=["dies", "hangs"])
def test_a_lost_owner_is_recovered_from_like_a_lost_mapper(mapping, iterate, truth, serial, task, fate):
    altering = (
        f"run = tasks.Tasks.{task}; "
        f"tasks.Tasks.{task} = lambda t, d, *a: {fate} if d.serial == {serial} else run(t, d, *a)"
    )
    with mapping(3, altering, worker_timeout=0.6) as master:
        assert iterate(master) == truth


def test_the_master_reads_no_rows_between_the_first_model_and_the_last(mapping, iterate):
    with mapping(3) as master:
        iterate(master, 10)
        assert master.costs["master_read_bytes"] < master.costs["result_bytes"]
        assert all(not len(task_set.model.rows) for task_set in master._dispatcher.task_sets)


def test_inference_over_spans_of_any_size(mapping, model):
    infer = Step("infer", options={"inner_iterations": 20, "tolerance": 1e-3}, part="all")
    with mapping(None) as threads, mapping(3) as master:
        for span in (None, (390, 410), (5, 6)):
            near, far = (runner.run(infer, model, span).per_document for runner in (threads, master))
            for name in near:
                assert np.array_equal(near[name][np.argsort(near["keys"])], far[name][np.argsort(far["keys"])])


def test_scratch_files_stay_bounded(mapping, iterate, tmp_path):
    with mapping(3) as master:
        iterate(master, 100)
        assert sum(len(files) for _, _, files in os.walk(tmp_path / "scratch")) < 40
    assert [path.name for path in (tmp_path / "scratch").iterdir()] == ["workers.json"]


def test_a_worker_that_always_lags_loses_its_work(mapping, iterate, caplog):
    slowly = "run = tasks.Tasks._map; tasks.Tasks._map = lambda *a: time.sleep(0.25) or run(*a)"
    with mapping(3, slowly, worker_timeout=0.8) as master, mapping(None) as threads:
        assert iterate(master, 30) == iterate(threads, 30)
        assert any("1" not in used for used in master.used)
    assert "is slow" in caplog.text


def test_a_workers_own_error_is_shown_with_its_host(mapping, iterate, truth, caplog):
    with mapping(2, "tasks.Tasks._map = lambda *_: 1 / 0") as master:
        assert iterate(master) == truth
        assert f"{master.pool.host('1')}: " in caplog.text
    for part in (
        "Traceback (most recent call last):",
        "in _execute",
        "in <lambda>",
        "ZeroDivisionError: division by zero",
    ):
        assert part in caplog.text


def test_the_traceback_of_a_worker_that_cannot_start_or_that_crashes_is_shown_whole(mapping, iterate, truth, caplog):
    with mapping(2, "(lambda: __import__('absent_module'))()"):
        assert "in <lambda>" in caplog.text and "--worker-setup" in caplog.text
    with mapping(2, "tasks.Tasks._map = lambda *_: os.abort()") as master:
        assert iterate(master) == truth
    assert "Fatal Python error: Aborted" in caplog.text and "in _execute" in caplog.text


def counting(log):
    """Each task that a worker finishes is noted in a file."""
    return (
        "write = tasks.Tasks._write; tasks.Tasks._write = lambda self, task, *a, **k: "
        f"print(task, file=open('{log}', 'a')) or write(self, task, *a, **k)"
    )


def test_a_dead_worker_is_restarted_and_only_its_tasks_are_done_again(mapping, iterate, truth, tmp_path):
    dying = (
        "run = tasks.Tasks._map; "
        "tasks.Tasks._map = lambda t, d, *a: os._exit(9) if (t.worker, d.serial) == ('1', 3) else run(t, d, *a)"
    )
    with mapping(3, f"{counting(tmp_path / 'done')}; {dying}", altered="0 1-1 2") as master:
        assert iterate(master) == truth
        done = (tmp_path / "done").read_text().splitlines()
        assert len(done) == len(set(done))
        assert wait_until(lambda: "1-1" in master.pool.available(), "the new worker")


@pytest.mark.parametrize(
    "fate",
    ["time.sleep(1000)", "all(iter(lambda: 1, 0))", "None"],
    ids=["blocked", "endless loop", "no output"],
)
def test_a_lone_worker_that_is_stuck_despite_its_heartbeats_is_replaced(
    mapping, iterate, truth, caplog, monkeypatch, fate
):
    monkeypatch.setattr(tuning, "ENDLESS_TASK_FACTOR", 2)
    monkeypatch.setattr(tuning, "STUCK_TIMEOUTS", 2)
    serial = 4 if "iter" in fate else 2  # an endless loop is known only by comparison with an earlier step
    altering = (
        f"run = tasks.Tasks._map; tasks.Tasks._map = lambda t, d, *a: {fate} if d.serial == {serial} else run(t, d, *a)"
    )
    with mapping(1, altering, altered="0", worker_timeout=0.8) as master:
        stuck = process_of(master, "0")
        assert iterate(master) == truth
        await_gone([stuck])
    assert "It is stuck" in caplog.text


def test_a_lone_worker_that_computes_for_long_is_not_taken_for_stuck(mapping, iterate, truth, caplog, monkeypatch):
    monkeypatch.setattr(tuning, "STUCK_TIMEOUTS", 1)
    altering = (
        "run, end = tasks.Tasks._map, time.monotonic() + 3; "
        "tasks.Tasks._map = lambda *a: all(iter(lambda: time.monotonic() < end, False)) and run(*a)"
    )
    with mapping(1, altering, altered="0", worker_timeout=1) as master:
        assert iterate(master) == truth
    assert "stuck" not in caplog.text


def test_a_run_ends_the_same_if_notifications_are_lost(mapping, iterate, monkeypatch):
    with mapping(2) as master, mapping(None) as threads:

        def lose_notifications(number):
            master.pool.launcher.send = lambda line: None
            monkeypatch.setattr(pool, "parse_notification", lambda line: ("", []))

        assert iterate(master, 2, lose_notifications) == iterate(threads, 2)


def test_a_shard_that_is_damaged_is_named(mapping, iterate, corpus, tmp_path):
    copy = Corpus(shutil.copytree(corpus.folder, tmp_path / "copy"))
    with (copy.folder / "shard-1.bin").open("r+b") as file:
        file.seek(20_000)
        file.write(b"damage")
    with pytest.raises(LdaClusterError, match=r"shard-1\.bin is damaged"), mapping(4, corpus=copy) as master:
        iterate(master)


def tearing(subject, length):
    """Cuts the subject's file short before it shows, the first time that this worker writes it."""
    return (
        "from lda_cluster.store import files; rename, once = files._rename, [1]; files._rename = lambda old, new: "
        f"new.name.startswith('{subject}@') and once and os.truncate(old, {length} * once.pop()) or rename(old, new)"
    )


TEARS = {
    "order.2": "get = worker.Exchange.get; "
    "worker.Exchange.get = lambda e, n, s: n == 'order.2@' and os.truncate(e.steps / n, 30) or get(e, n, s)",
    "3.map.1": tearing("3.map.1", 99),
    "4.map.1": tearing("4.map.1", "(os.stat(old).st_size - 9)"),  # only its last owner can tell
    "3.update.1": tearing("3.update.1", 99),
    "5.update.1": tearing("5.update.1", 99),
}


@pytest.mark.parametrize("subject", TEARS)
def test_a_damaged_file_is_named_and_made_again(mapping, iterate, truth, caplog, subject):
    with mapping(2, TEARS[subject], worker_timeout=1) as master:
        assert iterate(master) == truth
    assert f"steps/{subject}@" in caplog.text
    assert "is damaged" in caplog.text


def test_damage_to_many_files_at_once_is_one_accident(mapping, iterate, truth):
    tears = "; ".join(["index = sys.argv[sys.argv.index('--name') + 1]", tearing("3.update.' + index + '", 99)])
    with mapping(4, tears, altered="0123", worker_timeout=1) as master:
        assert iterate(master) == truth


def test_a_file_that_is_always_damaged_ends_the_job(mapping, iterate):
    always = tearing("3.map.1", 99).replace("once.pop()", "1")
    with (
        pytest.raises(LdaClusterError, match=r"3\.map\.1@.* is damaged"),
        mapping(2, always, worker_timeout=1) as master,
    ):
        iterate(master)


def test_damage_to_blocks_that_no_task_made_asks_for_them_to_be_loaded_again(mapping, model, iterate, truth):
    with mapping(2, worker_timeout=1) as master:
        os.truncate(master.pool.exchange.steps / "1.update.0@", 99)
        with pytest.raises(StateLostError):
            iterate(master)
        master.load(blocks_of(model.rows))
        assert iterate(master) == truth


def test_a_step_uses_only_the_workers_that_pay(mapping, iterate, monkeypatch):
    """Here the model takes far longer to read than the documents to fit."""
    monkeypatch.delenv(ALL_WORKERS_VARIABLE)
    monkeypatch.setattr(tuning, "MIN_ENTRIES_PER_WORKER", 1)
    slow_disk = (
        "get = worker.Exchange.get; worker.Exchange.get = lambda e, n, s: time.sleep(0.2 * s.start) or get(e, n, s)"
    )
    with mapping(3, slow_disk, altered="012") as master, mapping(None) as threads:
        assert iterate(master, 6) == iterate(threads, 6)
        assert len(master.used[0]) == 3 and len(master.used[-1]) == 1


@pytest.mark.parametrize(
    ("per_worker", "available", "best"), [(1e-4, 90, 90), (0.01, 90, 30), (0.01, 20, 20), (9, 90, 1)]
)
def test_scaling_finds_the_fastest_number_of_workers(monkeypatch, per_worker, available, best):
    monkeypatch.delenv(ALL_WORKERS_VARIABLE)
    scaler, count = Scaler(), available
    for _ in range(3):
        count = scaler.workers("kind", available, count, 1e6)
        scaler.timings["kind"] = Timing(count, 9 / count + per_worker * count, 9, per_worker * count)
    assert count == best
    scaler.opening_seconds = 1e6  # moving the documents would now cost more than it gains
    assert scaler.workers("kind", available, 7, 1e6) == 7
    assert [scaler.workers("new", available, 7, entries) for entries in (0, 1e5, 1e9)] == [1, 2, available]


def test_the_instruction_set_is_the_best_that_all_have(mapping):
    with mapping(2, "os.environ['LDACLUSTER_ISA'] = 'baseline'") as master:
        assert master.instruction_set == "baseline"
        assert master.pool.available() == ["0", "1"]


@pytest.mark.parametrize(
    ("altering", "reason"),
    [
        ("worker.usable_instruction_sets = lambda: ['other']", "It lacks baseline"),
        ("worker.VERSION = '0.0.1'", "It runs ldacluster 0.0.1"),
    ],
)
def test_an_unfit_worker_is_refused_by_name(mapping, caplog, altering, reason):
    with mapping(2, altering, "baseline") as master:
        assert master.pool.available() == ["0"]
        assert f"{master.pool.host('1')}: {reason}" in caplog.text
