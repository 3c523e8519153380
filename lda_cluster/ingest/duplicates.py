"""Which records stay, where ids repeat or are deleted."""

from dataclasses import dataclass

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.ingest.spool import Spool
from lda_cluster.progress import log
from lda_cluster.store.shard import hash_ids
from lda_cluster.store.texts import Texts

RULES = ("last", "first", "keep")
# Past both of these, the column is more likely a user's or a group's id than a document's.
DOUBTFUL_SHARE, DOUBTFUL_COUNT = 0.1, 10


@dataclass(frozen=True, eq=False)
class Survivors:
    rows: np.ndarray  # rising
    duplicates: int  # records that repeat an id
    deleted: int


def find_survivors(spool: Spool, rule: str | None = None) -> Survivors:
    """Without a rule the last record of an id stays, unless so many differ that the ids are in doubt."""
    hashes = spool.id_hashes.view()
    order = np.argsort(hashes, kind="stable")
    ranked = hashes[order]
    repeats = np.flatnonzero(ranked[1:] == ranked[:-1])
    earlier, later = order[repeats], order[repeats + 1]
    stays = np.ones(spool.length, bool)
    if rule != "keep":
        stays[later if rule == "first" else earlier] = False
    if rule is None and len(repeats):
        _check_replacements(spool, earlier, later)

    before = int(stays.sum())
    withdrawn = hash_ids(Texts.of(spool.withdrawn))
    firsts, stops = np.searchsorted(ranked, withdrawn), np.searchsorted(ranked, withdrawn, "right")
    for first, stop, position in zip(firsts.tolist(), stops.tolist(), spool.withdrawn.values(), strict=True):
        if stop > first:
            rows = order[first:stop]
            stays[rows[rows < position]] = False
    return Survivors(np.flatnonzero(stays), len(repeats), before - int(stays.sum()))


def _check_replacements(spool: Spool, earlier: np.ndarray, later: np.ndarray) -> None:
    content = spool.content_hashes.view()
    lost = earlier[(content[earlier] != content[later]) & ~spool.revises.view()[later]]
    if not len(lost):
        return
    example = spool.ids(lost.min(keepdims=True))[0]
    problem = (
        f"{len(lost):,} of {spool.length:,} records, such as {example!r}, differ from a later one with the same id"
    )
    if len(lost) > max(DOUBTFUL_COUNT, DOUBTFUL_SHARE * spool.length):
        raise InputError(
            f"{problem}. If they are separate documents, give --id-column none, another column or --duplicates keep. "
            "If they are revisions, give --duplicates last."
        )
    log.warning("%s, which replaces them. To keep them all, give --duplicates keep.", problem)
