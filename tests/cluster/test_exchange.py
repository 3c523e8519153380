import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

from lda_cluster.cluster.gather import gather
from lda_cluster.cluster.notifications import format_notification, parse_notification
from lda_cluster.cluster.tracker import FileTracker
from lda_cluster.core.rows import Rows
from lda_cluster.errors import DamagedFileError
from lda_cluster.store.exchange import Exchange, Heartbeat, Job
from lda_cluster.store.messages import from_message, to_message

SLICES = [b"sums", b"", b"first block", b"second block"]


def found(exchange, timeout=0.05):
    tracker = FileTracker(exchange, timeout, lambda names: None)
    return gather(tracker, ["7.map.0"], lambda _, name: exchange.get(name, range(4)), timeout, lambda *_: None)[0]


@pytest.fixture
def exchange(tmp_path):
    return Exchange.create(tmp_path, Job(1))


def test_each_reader_takes_only_its_slices(exchange):
    name = "7.map.0@a"
    size = exchange.put(name, SLICES)
    assert size == (exchange.steps / name).stat().st_size
    for first in range(4):
        for stop in range(first + 1, 5):
            assert exchange.get(name, range(first, stop)) == SLICES[first:stop]


def test_any_damage_to_the_slices_is_named(exchange):
    exchange.put("7.map.0@a", [data for data in SLICES if data])
    path = exchange.steps / "7.map.0@a"
    whole = path.read_bytes()
    for position in range(len(whole)):
        for damaged in (whole[:position], whole[:position] + bytes([whole[position] ^ 1]) + whole[position + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(DamagedFileError, match="is damaged"):
                exchange.get(path.name, range(3))


def test_values_arrive_exactly():
    rows = Rows.from_dense(np.array([[0, 2**62], [0, 0], [3, 1]]))
    value = {"floats": np.array([[0.1, 1e-300]]), "odd": np.arange(3, dtype=np.uint16), "sum": np.int64(2**62 + 1)}
    value |= {"none": np.empty(0), "scalar": np.array(7), "plain": [1 / 3, None, "é", 2**64 - 1]}
    back = from_message(to_message(value | {"rows": rows}))
    np.testing.assert_equal(back.pop("rows").to_dense(), rows.to_dense())
    np.testing.assert_equal(back, value)


def test_a_file_that_is_hidden_from_stat_is_found(exchange, monkeypatch):
    exchange.put("7.map.0@a", SLICES)

    def absent(path, **_):
        raise FileNotFoundError(path)

    with monkeypatch.context() as patch:
        patch.setattr("os.stat", absent)
        patch.setattr(Path, "stat", absent)
        slices = found(exchange)
    assert slices == SLICES


def test_a_file_that_shows_before_it_is_whole_is_waited_for(exchange):
    exchange.put("7.map.0@a", SLICES)
    path = exchange.steps / "7.map.0@a"
    whole = path.read_bytes()
    path.write_bytes(whole[:-3])
    threading.Timer(0.05, path.write_bytes, [whole]).start()
    assert found(exchange, timeout=60) == SLICES


def test_a_stale_file_handle_is_tried_again(exchange, monkeypatch):
    exchange.put("7.map.0@a", SLICES)
    get, errors = exchange.get, [OSError(116, "Stale file handle"), FileNotFoundError()]

    def flaky(*arguments):
        if errors:
            raise errors.pop()
        return get(*arguments)

    monkeypatch.setattr(exchange, "get", flaky)
    assert found(exchange, timeout=60) == SLICES


@pytest.mark.parametrize("source", ["yesterday", "6.map.0", "7.map.1"])
def test_a_file_from_elsewhere_is_never_accepted(exchange, tmp_path, source):
    origin = Exchange.create(tmp_path / "other", Job(1)) if source == "yesterday" else exchange
    stray = "7.map.0@x" if source == "yesterday" else f"{source}@x"
    origin.put(stray, SLICES)
    shutil.copy(origin.steps / stray, exchange.steps / "7.map.0@a")
    with pytest.raises(DamagedFileError, match=r"7\.map\.0@a"):
        found(exchange)


def test_a_new_master_clears_away_the_last(exchange, tmp_path):
    assert list(tmp_path.iterdir()) == [exchange.folder]
    successor = Exchange.create(tmp_path, Job(1))
    assert list(tmp_path.iterdir()) == [successor.folder] != [exchange.folder]


def test_the_latest_heartbeat_counts_while_the_one_before_is_still_there(exchange):
    for name in ("a.9", "a.10.busy", ".nfs0001"):
        (exchange.heartbeats / name).touch()
    assert exchange.latest_heartbeats() == {"a": Heartbeat(10, busy=True)}


def test_a_notification_that_is_cut_short_or_names_a_path_is_ignored():
    line = format_notification("ready", ["7.map.0@3.12", "order.4@"])
    assert parse_notification(f"{line}\r\n") == ("ready", ["7.map.0@3.12", "order.4@"])
    for other in [
        *(line[:length] for length in range(len(line))),
        format_notification("ready", ["../model.bin"]),
        "Welcome!",
    ]:
        assert parse_notification(other) == ("", [])


def test_files_are_passed_on_together_and_without_waiting_for_a_rejected_one(exchange):
    announced = []
    tracker = FileTracker(exchange, 1, announced.append)
    tracker.mark_ready(["7.map.0@a"])
    tracker.announce_together(["7.map.0", "7.map.1"])
    assert not announced
    tracker.mark_ready(["7.map.1@b"])
    tracker.announce_together(["7.map.1"], rejected=["7.map.1@b"])
    assert announced == [["7.map.0@a", "7.map.1@b"]]
    tracker.mark_ready(["7.map.1@c"])
    assert "7.map.1@c" in announced[1]
