"""Which records stay, where ids repeat or are deleted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.ingest.spool import Spool
from lda_cluster.progress import log
from lda_cluster.store.shard import hash_ids
from lda_cluster.store.texts import Texts

RULES = ("last", "first", "keep")
# Past this share of the records, files more likely number their documents alike than revise each other.
DOUBTFUL_SHARE = 0.25
FEWEST_NUMBERED = 3


@dataclass(frozen=True, eq=False)
class Survivors:
    rows: np.ndarray  # rising
    duplicates: int  # records that repeat an id
    deleted: int


@dataclass(frozen=True, eq=False)
class Records:
    """Every record of an input, in order, as `Spool` describes them."""

    id_hashes: np.ndarray
    content_hashes: np.ndarray
    files: np.ndarray
    withdrawn: dict[str, int]
    id_of: Callable[[int], str]  # for messages

    @classmethod
    def of(cls, spool: Spool) -> Records:
        arrays = spool.id_hashes.view(), spool.content_hashes.view(), spool.files.view()
        return cls(*arrays, spool.withdrawn, lambda row: spool.ids(np.array([row]))[0])


def find_survivors(records: Records, rule: str | None = None) -> Survivors:
    hashes = records.id_hashes
    order = np.argsort(hashes, kind="stable")
    ranked = hashes[order]
    repeats = np.flatnonzero(ranked[1:] == ranked[:-1])
    stays = np.ones(len(hashes), bool)
    if rule in ("first", "last"):
        stays[order[repeats + (rule == "first")]] = False
    elif rule is None and len(repeats):
        stays[_superseded(records, order[np.union1d(repeats, repeats + 1)])] = False

    before = int(stays.sum())
    withdrawn = hash_ids(Texts.of(records.withdrawn))
    firsts, stops = np.searchsorted(ranked, withdrawn), np.searchsorted(ranked, withdrawn, "right")
    for first, stop, position in zip(firsts.tolist(), stops.tolist(), records.withdrawn.values(), strict=True):
        if stop > first:
            rows = order[first:stop]
            stays[rows[rows < position]] = False
    return Survivors(np.flatnonzero(stays), len(repeats), before - int(stays.sum()))


def _renumbers(records: Records, later_files: np.ndarray, replaced: np.ndarray, copied: np.ndarray) -> bool:
    """Whether a file whose ids only count its rows would replace more records than it repeats."""
    files, firsts, sizes = np.unique(records.files, return_index=True, return_counts=True)
    balance = np.bincount(np.searchsorted(files, later_files), replaced.astype(int) - copied, len(files))
    suspects = (balance > 0) & (files >= 0) & (sizes >= FEWEST_NUMBERED)
    for first, size in zip(firsts[suspects].tolist(), sizes[suspects].tolist(), strict=True):
        for start in (0, 1):
            ends = hash_ids(Texts.of([str(start), str(start + size - 1)]))
            if (records.id_hashes[[first, first + size - 1]] == ends).all():
                return True
    return False


def _superseded(records: Records, rows: np.ndarray) -> np.ndarray:
    """Of rows that share ids, grouped by id: those that a later one copies or revises.

    Records that differ within one file all stay, because its ids may name authors or groups.
    """
    ids, content, files = records.id_hashes[rows], records.content_hashes[rows], records.files[rows]
    total = len(records.files)
    order = np.lexsort((content, ids))
    copied = np.zeros(len(rows), bool)
    copied[order[:-1]] = (np.diff(ids[order]) == 0) & (np.diff(content[order]) == 0)
    last = np.searchsorted(ids, ids, "right") - 1
    differs = ~copied & (rows != rows[last])
    revised = differs & ((files != files[last]) | (files[last] < 0))

    def describe(which: np.ndarray) -> str:
        example = records.id_of(int(rows[which].min()))
        return f"{which.sum():,} of {total:,} records, such as {example!r}, differ from one with the same id"

    if (doubtful := revised & (files[last] >= 0)).any():
        if doubtful.sum() > DOUBTFUL_SHARE * total or _renumbers(records, files[last], doubtful, copied):
            raise InputError(
                f"{describe(doubtful)} in a later file. If they are separate documents, give --duplicates keep. "
                "If the later ones are revisions, give --duplicates last."
            )
        log.warning("%s in a later file, which replaces them. To keep all, give --duplicates keep.", describe(doubtful))
    if (differs & ~revised).any():
        log.warning(
            "%s in the same file, and stay. For revisions, give --duplicates last.", describe(differs & ~revised)
        )
    return rows[copied | revised]
