from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lda_cluster.core.rows import Rows, add_rows
from lda_cluster.errors import DamagedFileError, InputError
from lda_cluster.kernels import sparse
from lda_cluster.parallel import parallel_map
from lda_cluster.store.arrays import arrays_of_rows, rows_in
from lda_cluster.store.bundle import Bundle, write_bundle
from lda_cluster.store.files import atomic_file, atomic_folder
from tests.corpora import planted, write_corpus

SEEDS = st.integers(0, 2**32)
THREADS = st.sampled_from([1, 2, 5])


def random_counts(random, shape):
    return random.integers(1, 2**40, shape) * (random.random(shape) < random.random())


@given(SEEDS, st.integers(1, 300), st.sampled_from([1, 7, 64, 65, 1000]), st.sampled_from([0, 2**23]), THREADS)
def test_tallies_equal_numpy(seed, length, width, dense_cells, threads):
    random, expected = np.random.default_rng(seed), np.zeros((length, width), np.int64)
    tallies = sparse.Tally.for_threads(length, width, threads, dense_cells)
    for _ in range(2):  # a drained tally is empty again
        expected[:] = 0
        work = [
            (random.zipf(1.3, size) % length, random.integers(width, size=size), random.integers(2**40, size=size))
            for size in random.integers(20_000, size=threads)
        ]
        parallel_map(lambda pair: pair[0].add(*pair[1]), zip(tallies, work, strict=False), threads)
        for entries in work:
            np.add.at(expected, entries[:2], entries[2])
        edges = [0, tallies[0].blocks // 2, tallies[0].blocks]
        rows = Rows.stacked([Rows(*sparse.drain(tallies, *blocks), width) for blocks in pairwise(edges)])
        assert (rows.to_dense() == expected).all()
        assert (rows.counts > 0).all()


@given(SEEDS, st.integers(1, 400), st.sampled_from([1, 50, 300]))
def test_row_arithmetic_equals_numpy(seed, length, width):
    random = np.random.default_rng(seed)
    dense = [random_counts(random, (length, width)) for _ in range(3)]
    parts, weights = list(map(Rows.from_dense, dense)), random.integers(0, 9, (3, width)) / 4
    assert (add_rows(parts).to_dense() == sum(dense)).all()
    assert (add_rows(parts, weights).to_dense() == np.floor(dense * weights[:, None] + 0.5).sum(axis=0)).all()
    assert (parts[0].column_sums() == dense[0].sum(axis=0)).all()
    some = random.random(length) < 0.5
    restored = parts[0].take(np.flatnonzero(some)).placed_at(np.flatnonzero(some), length)
    assert (restored.to_dense() == dense[0] * some[:, None]).all()


@given(SEEDS, st.integers(0, 60), st.sampled_from([1, 50, 65_000]), st.integers(1, 63))
def test_packed_rows_come_back_exactly(seed, length, width, bits):
    random = np.random.default_rng(seed)
    size = random.integers(300) * bool(length)
    cells = np.unique(random.integers(max(1, length * width), size=size))
    counts = (random.integers(2**62, size=len(cells)) >> random.integers(63 - bits, 63, len(cells))) + 1
    rows = Rows.from_entries(cells // width, cells % width, counts, (max(1, length), width)).take(np.arange(length))
    packed = rows.packed()
    assert (len(packed), packed.width, packed.entries) == (length, width, len(cells))
    for name in ("offsets", "topics", "counts"):
        np.testing.assert_array_equal(getattr(packed.unpacked(), name), getattr(rows, name))


def test_small_counts_of_near_topics_pack_into_a_byte_each():
    rows = Rows.from_dense(np.random.default_rng(0).poisson(1, (100, 1000)))
    assert len(rows.packed().data) < 1.02 * rows.entries


@given(SEEDS, st.lists(st.integers(0, 20), min_size=2, max_size=6).map(sorted), st.integers(0, 20), st.integers(0, 20))
def test_any_range_of_rows_is_found_in_any_parts(seed, edges, first, stop):
    dense = random_counts(np.random.default_rng(seed), (20, 4))
    parts = [Rows.from_dense(dense[low:high]) for low, high in pairwise([0, *edges, 20])]
    np.testing.assert_array_equal(Rows.between(parts, first, stop).to_dense(), dense[first:stop])


def test_counts_do_not_wrap_in_files_or_sums(tmp_path):
    write_bundle(tmp_path / "rows", "test", 1, {}, arrays_of_rows(Rows.from_dense(np.array([[10**9]])), "rows"))
    rows = rows_in(Bundle(tmp_path / "rows", "test", 1), "rows")
    assert add_rows([rows] * 3).counts.tolist() == [3_000_000_000]


def test_any_damage_to_a_bundle_is_named(tmp_path):
    path = tmp_path / "bundle"
    write_bundle(path, "test", 1, {"a": 1}, {"values": np.arange(16)})
    whole = path.read_bytes()
    for position in range(len(whole)):
        for damaged in (whole[:position], whole[:position] + bytes([whole[position] ^ 1]) + whole[position + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(DamagedFileError, match="bundle is damaged"):
                Bundle(path, "test", 1).array("values")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    write_bundle(tmp_path / "bundle", "test", 2, {}, {})
    with pytest.raises(InputError, match="Upgrade"):
        Bundle(tmp_path / "bundle", "test", 1)


def test_a_failed_write_leaves_what_was_there(tmp_path):
    (tmp_path / "file").write_text("old")
    for publish, name in ((atomic_file, "file"), (atomic_folder, "folder")):
        with pytest.raises(KeyboardInterrupt), publish(tmp_path / name):
            raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "old")]


@pytest.mark.parametrize("shards", [1, 7, 150])
def test_cuts_cover_the_corpus_evenly(tmp_path, shards):
    matrix, _ = planted(documents=100)
    corpus = write_corpus(tmp_path / "corpus", matrix, shards)
    for pieces in (1, 3, 500):
        spans = corpus.cut(pieces, (5, 95))
        keys = [key for span in spans for documents in corpus.read(span) for key in documents.keys.tolist()]
        assert keys == list(range(5, 95))
        assert len(spans) == min(pieces, 90)
    assert all(abs(stop - start - 25) <= 3 for start, stop in corpus.cut(4))
