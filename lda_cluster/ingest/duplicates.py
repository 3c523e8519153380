"""Which records stay, where ids repeat or are deleted."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import batched
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import Bags
from lda_cluster.ingest.spool import Spool
from lda_cluster.ingest.tuning import (
    COMPARED_FILES_AT_ONCE,
    CONTROL_RECORDS,
    DOUBTFUL_REPLACED_SHARE,
    FEWEST_NUMBERED_RECORDS,
    MOST_COMPARED_RECORDS,
    MOST_UNCOMPARED_RECORDS,
    MOST_UNCOMPARED_SHORT_RECORDS,
    REVISION_EXCESS,
    REVISION_STANDARD_ERRORS,
    SHORT_RECORD_WORDS,
)
from lda_cluster.progress import log
from lda_cluster.store.shard import hash_ids

ADVICE = (
    "If they are separate documents, give --duplicates keep. If the later ones are revisions, give --duplicates last."
)


class Traits(NamedTuple):
    """What a revision tends to keep of a record."""

    words: set[int]
    cells: set[tuple[str, str]]  # a column's name and value


def traits_of(ids: Texts, bags: Bags, columns: dict[str, Texts]) -> list[Traits]:
    """A column that repeats the id is left out, because it agrees in unrelated records too."""
    return [
        Traits(
            set(bags.words[bags.offsets[row] : bags.offsets[row + 1]].tolist()),
            {(name, values[row]) for name, values in columns.items() if values[row] not in ("", id_)},
        )
        for row, id_ in enumerate(ids.tolist())
    ]


def spooled_traits(spool: Spool, records: np.ndarray) -> list[Traits]:
    starts, rows = spool.rows_of(records)
    bags = spool.bags(rows)
    return traits_of(spool.ids(records), bags._replace(offsets=bags.offsets[starts]), spool.columns(records))


@dataclass(frozen=True, eq=False)
class Survivors:
    rows: np.ndarray  # rising
    duplicates: int  # records that repeat an id
    deleted: int
    accepted: list[str]  # digests of the clashes that were found to be revisions


@dataclass(frozen=True, eq=False)
class Records:
    """Every record of an input, in order, as `Spool` describes them."""

    id_hashes: np.ndarray
    content_hashes: np.ndarray
    files: np.ndarray
    withdrawn: dict[str, int]
    id_of: Callable[[int], str]  # for messages
    traits: Callable[[np.ndarray], list[Traits]]  # of these rows

    @classmethod
    def of(cls, spool: Spool) -> Records:
        arrays = spool.id_hashes.view(), spool.content_hashes.view(), spool.files.view()
        return cls(*arrays, spool.withdrawn, lambda row: spool.ids(np.array([row]))[0], partial(spooled_traits, spool))


def find_survivors(records: Records, rule: str | None = None, accepted: Collection[str] = ()) -> Survivors:
    """`accepted` comes from an earlier call. The clashes of ids that it lists are not checked again."""
    hashes = records.id_hashes
    order = np.argsort(hashes, kind="stable")
    ranked = hashes[order]
    repeats = np.flatnonzero(ranked[1:] == ranked[:-1])
    stays, digests = np.ones(len(hashes), bool), []
    if rule in ("first", "last"):
        stays[order[repeats + (rule == "first")]] = False
    elif rule is None and len(repeats):
        sharing = order[np.union1d(repeats, repeats + 1)]
        digests = _require_revisions(records, sharing, set(accepted))
        stays[_superseded(records, sharing)] = False

    before = int(stays.sum())
    withdrawn = hash_ids(Texts.of(records.withdrawn))
    firsts, stops = np.searchsorted(ranked, withdrawn), np.searchsorted(ranked, withdrawn, "right")
    for first, stop, position in zip(firsts.tolist(), stops.tolist(), records.withdrawn.values(), strict=True):
        if stop > first:
            rows = order[first:stop]
            stays[rows[rows < position]] = False
    return Survivors(np.flatnonzero(stays), len(repeats), before - int(stays.sum()), digests)


def _renumbers(records: Records, later_files: np.ndarray, replaced: np.ndarray, copied: np.ndarray) -> bool:
    """Whether a file whose ids only count its rows would replace more records than it repeats."""
    files, firsts, sizes = np.unique(records.files, return_index=True, return_counts=True)
    balance = np.bincount(np.searchsorted(files, later_files), replaced.astype(int) - copied, len(files))
    suspects = (balance > 0) & (files >= 0) & (sizes >= FEWEST_NUMBERED_RECORDS)
    for first, size in zip(firsts[suspects].tolist(), sizes[suspects].tolist(), strict=True):
        for start in (0, 1):
            ends = hash_ids(Texts.of([str(start), str(start + size - 1)]))
            if (records.id_hashes[[first, first + size - 1]] == ends).all():
                return True
    return False


def _superseded(records: Records, rows: np.ndarray) -> np.ndarray:
    """Which of these rows a later one copies or revises. The rows share ids, and are grouped by id.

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
        if doubtful.sum() > DOUBTFUL_REPLACED_SHARE * total or _renumbers(records, files[last], doubtful, copied):
            raise InputError(f"{describe(doubtful)} in a later file. {ADVICE}")
        log.warning("%s in a later file, which replaces them. To keep all, give --duplicates keep.", describe(doubtful))
    if (differs & ~revised).any():
        log.warning(
            "%s in the same file. All are kept. If they are revisions, give --duplicates last.",
            describe(differs & ~revised),
        )
    return rows[copied | revised]


def _require_revisions(records: Records, rows: np.ndarray, accepted: Collection[str]) -> list[str]:
    """Stop where a later file's records are no more like those with their ids than like any others."""
    clashes = {
        xxh3_64_hexdigest(records.id_hashes[pairs].tobytes() + records.content_hashes[pairs].tobytes()): pairs
        for pairs in _clashes(records, rows)
    }
    unchecked = (pairs for digest, pairs in clashes.items() if digest not in accepted)
    for batch in batched(unchecked, COMPARED_FILES_AT_ONCE, strict=False):
        samples = [pairs[:: math.ceil(len(pairs) / MOST_COMPARED_RECORDS)] for pairs in batch]
        needed = np.unique(np.concatenate(samples))
        traits = dict(zip(needed.tolist(), records.traits(needed), strict=True))
        for pairs, sample in zip(batch, samples, strict=True):
            if _unrelated(*([traits[row] for row in side] for side in sample.T.tolist())):
                raise InputError(
                    f"{len(pairs):,} records, such as {records.id_of(int(pairs.min()))!r}, have the id of one in a "
                    f"later file, but neither their words nor their columns show that it revises them. {ADVICE}"
                )
    return list(clashes)


def _unrelated(earlier: list[Traits], later: list[Traits]) -> bool:
    if len(earlier) <= MOST_UNCOMPARED_SHORT_RECORDS and any(
        len(each.words) < SHORT_RECORD_WORDS for each in earlier + later
    ):
        return False
    by_words = _correspond([each.words for each in earlier], [each.words for each in later])
    return not by_words and not _correspond([each.cells for each in earlier], [each.cells for each in later])


def _clashes(records: Records, rows: np.ndarray) -> Iterator[np.ndarray]:
    """For each pair of files, the pairs of a row and the different row that replaces it.

    `rows` are grouped by id. Pairs that are too few to compare are pooled by their later file.
    """
    ids, files = records.id_hashes[rows], records.files[rows]
    # Each row is paired with the last row of the next file that has its id.
    changes = (ids[1:] != ids[:-1]) | (files[1:] != files[:-1])
    ends = np.flatnonzero(np.append(changes, True))
    runs = np.searchsorted(ends, np.arange(len(rows)))
    following = ends.take(runs + 1, mode="clip")
    clashing = (ids[following] == ids) & (files[following] != files) & (files[following] >= 0)
    for of_later_file in _grouped(np.column_stack([rows, rows[following]])[clashing], records.files, side=1):
        groups = [_replacements(records, pairs) for pairs in _grouped(of_later_file, records.files, side=0)]
        yield from (pairs for pairs in groups if len(pairs) > MOST_UNCOMPARED_RECORDS)
        few = [pairs for pairs in groups if len(pairs) <= MOST_UNCOMPARED_RECORDS]
        if sum(map(len, few)) > MOST_UNCOMPARED_RECORDS:
            yield np.concatenate(few)


def _replacements(records: Records, pairs: np.ndarray) -> np.ndarray:
    """The pairs that differ, or none if most are copies, as in a later export of the same records."""
    earlier, later = records.content_hashes[pairs].T
    differing = pairs[earlier != later]
    return differing if 2 * len(differing) > len(pairs) else pairs[:0]


def _grouped(pairs: np.ndarray, files: np.ndarray, side: int) -> list[np.ndarray]:
    """Group the pairs by the file of their earlier row (`side` 0) or their later row (`side` 1)."""
    owners = files.take(pairs.T[side])
    order = np.argsort(owners, kind="stable")
    _, firsts = np.unique(owners[order], return_index=True)
    return np.split(pairs[order], firsts[1:])


def _correspond[T](earlier: list[set[T]], later: list[set[T]]) -> bool:
    """Whether each set is, on average, clearly more like its partner than like the partners of others."""

    def cosines(shift: int) -> list[float]:
        partners = later[shift:] + later[:shift]
        return [len(a & b) / math.sqrt(len(a) * len(b) or 1) for a, b in zip(earlier, partners, strict=True)]

    controls = np.array([cosines(shift) for shift in range(1, min(CONTROL_RECORDS + 1, len(later)))])
    excess = np.mean(cosines(0)) - controls.mean()
    return bool(excess >= max(REVISION_EXCESS, REVISION_STANDARD_ERRORS * controls.std() / math.sqrt(len(earlier))))
