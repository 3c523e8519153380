import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lda_cluster.cluster.gather import FAN_IN, Costs, add_results, gather, plant_tree
from lda_cluster.errors import DamagedFileError
from lda_cluster.store.exchange import Exchange, Job, Order, Result
from lda_cluster.store.model import Model
from lda_cluster.store.rows import Rows
from lda_cluster.store.statistics import Statistics

SPANS = {"a": (0, 5), "b": (5, 8), "c": (8, 9)}
ORDER = Order(7, {}, "baseline", SPANS, {}, Model.of(Rows.empty(1, 1), 1, np.ones(1), 0))


def result(worker, *counts):
    return Result(Statistics({"words": Rows.from_dense(np.array([counts]))}), [SPANS[worker]])


def total(exchange, workers, timeout=0.05):
    results = gather(exchange, ORDER, workers, timeout, Costs(float), lambda *_: None)
    return add_results(results, 1).statistics.tables["words"].to_dense()[0].tolist()


@pytest.fixture
def exchange(tmp_path):
    return Exchange.create(tmp_path, Job(1))


def test_counts_do_not_wrap(exchange):
    for worker in SPANS:
        exchange.write_result(7, worker, result(worker, 1_000_000_000))
    assert total(exchange, list(SPANS)) == [3_000_000_000]


@given(st.lists(st.integers(0, 3) | st.integers(253, 257) | st.integers(0, 2**62), min_size=1))
def test_counts_of_any_size_arrive_exactly(tmp_path_factory, counts):
    exchange = Exchange.create(tmp_path_factory.mktemp("exchange"), Job(1))
    exchange.write_result(7, "a", result("a", *counts))
    assert total(exchange, ["a"]) == counts


def test_a_result_that_is_hidden_from_stat_is_found(exchange, monkeypatch):
    exchange.write_result(7, "a", result("a", 4))

    def absent(path, **_):
        raise FileNotFoundError(path)

    with monkeypatch.context() as patch:
        patch.setattr("os.stat", absent)
        patch.setattr(Path, "stat", absent)
        found = total(exchange, ["a"])
    assert found == [4]


def test_a_result_that_shows_before_it_is_whole_is_waited_for(exchange):
    path = exchange.write_result(7, "a", result("a", 4))
    whole = path.read_bytes()
    path.write_bytes(whole[:-130])
    threading.Timer(0.05, path.write_bytes, [whole]).start()
    assert total(exchange, ["a"], timeout=60) == [4]


def test_a_stale_file_handle_is_tried_again(exchange, monkeypatch):
    exchange.write_result(7, "a", result("a", 4))
    read, errors = exchange.read_result, [OSError(116, "Stale file handle"), FileNotFoundError()]

    def flaky(*arguments):
        if errors:
            raise errors.pop()
        return read(*arguments)

    monkeypatch.setattr(exchange, "read_result", flaky)
    assert total(exchange, ["a"], timeout=60) == [4]


@pytest.mark.parametrize("source", ["yesterday", "iteration", "worker"])
def test_a_result_from_elsewhere_is_never_accepted(exchange, tmp_path, source):
    origin = Exchange.create(tmp_path / "other", Job(1)) if source == "yesterday" else exchange
    stray = origin.write_result(6 if source == "iteration" else 7, "x", result("b" if source == "worker" else "a", 4))
    shutil.copy(stray, exchange.results / "7.a.result")
    with pytest.raises(DamagedFileError, match=r"7\.a\.result"):
        total(exchange, ["a"])


def test_a_new_master_clears_away_the_last(exchange, tmp_path):
    assert list(tmp_path.iterdir()) == [exchange.folder]
    successor = Exchange.create(tmp_path, Job(1))
    assert list(tmp_path.iterdir()) == [successor.folder] != [exchange.folder]


def test_the_latest_beat_counts_while_the_one_before_is_still_there(exchange):
    for name in ("a.9", "a.10", ".nfs0001"):
        (exchange.pulses / name).touch()
    assert exchange.beats() == {"a": 10}


@given(st.integers(1, 3000))
def test_the_tree_reads_each_result_once_and_few_in_any_place(size):
    workers, children = [str(number) for number in range(size)], {}
    groups = [plant_tree(workers, children), *children.values()]
    assert sorted(worker for group in groups for worker in group) == sorted(workers)
    assert max(map(len, groups)) <= FAN_IN
