"""Batches as arrays, with their texts cut into tokens. It needs no vocabulary, so any process can do it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from lda_cluster.ingest.batch import Batch, Place
from lda_cluster.ingest.languages import chinese_segmenter
from lda_cluster.ingest.tokens import scanner, without_line_end_hyphens, without_markup
from lda_cluster.kernels import spans
from lda_cluster.kernels.tokens import Scanner
from lda_cluster.parallel import map_ahead
from lda_cluster.store.texts import Texts

EXCERPT_CHARACTERS = 240
BATCHES_AHEAD = 3


class ScanRules(NamedTuple):
    tokenised: bool
    chinese: bool
    breaks: bool  # whether the tokens show where punctuation stood
    detailed: bool  # whether they are as typed, for the rules that need a word's context

    def scanner(self) -> Scanner:
        return scanner(verbatim=self.tokenised, detailed=self.detailed)


@dataclass(frozen=True, eq=False)
class Scanned:
    ids: Texts
    excerpts: Texts
    columns: dict[str, Texts]
    content_hashes: np.ndarray
    offsets: np.ndarray  # of each document's tokens
    tokens: np.ndarray  # the scanner's number for each one's form
    new_forms: Texts  # those that the scanner met first in this batch
    revises: bool
    deleted: list[str]
    place: Place
    counts: Batch | None = None  # in place of tokens

    def to_plain(self) -> dict[str, Any]:
        return vars(self) | {"columns": list(self.columns.items())}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Scanned:
        restored: dict[str, Any] = {name: Texts(**plain[name]) for name in ("ids", "excerpts", "new_forms")}
        restored["columns"] = {name: Texts(**values) for name, values in plain["columns"]}
        restored["place"] = Place(*plain["place"])
        return cls(**plain | restored)


def pack(strings: list[str]) -> Texts:
    try:
        return Texts.of(strings)
    except UnicodeEncodeError:  # half of a surrogate pair
        return Texts.of(string.encode(errors="replace").decode() for string in strings)


def prepare(texts: list[str], rules: ScanRules) -> Texts:
    if not rules.tokenised:
        texts = [without_line_end_hyphens(without_markup(text)) for text in texts]
        if rules.chinese:
            texts = list(map(" ".join, map(chinese_segmenter(), texts)))
    return pack(texts)


def scan_batches(batches: Iterable[Batch], scanner: Scanner, rules: ScanRules) -> Iterator[Scanned]:
    """A second thread scans text while this one reads on."""

    def scan(prepared: tuple[Batch, Texts]) -> tuple[Batch, Texts, np.ndarray, np.ndarray, list[str]]:
        batch, texts = prepared
        return batch, texts, *scanner.scan(texts.offsets, texts.utf8, rules.breaks)

    prepared = ((batch, prepare(batch.texts, rules)) for batch in batches)
    return starmap(_packed, map_ahead(scan, prepared, 1, BATCHES_AHEAD))


def _packed(batch: Batch, texts: Texts, offsets: np.ndarray, tokens: np.ndarray, forms: list[str]) -> Scanned:
    if batch.bags is None:
        excerpts, hashes = [text[:EXCERPT_CHARACTERS] for text in batch.texts], spans.hashes(texts.offsets, texts.utf8)
    else:
        excerpts, hashes = [""] * len(batch.ids), np.zeros(len(batch.ids), np.uint64)
    columns = {name: pack(values) for name, values in batch.columns.items()}
    for name, values in columns.items():
        # Without the title, a record has the hash that it has in a stored corpus which lacks that column.
        if name != batch.title:
            salt = np.uint64(xxh3_64_intdigest(name.encode()) | 1)
            hashes += spans.hashes(values.offsets, values.utf8) * salt * (np.diff(values.offsets) > 0)
    return Scanned(
        ids=pack(batch.ids),
        excerpts=pack(excerpts),
        columns=columns,
        content_hashes=hashes,
        offsets=offsets,
        tokens=tokens,
        new_forms=Texts.of(forms),
        revises=batch.revises,
        deleted=batch.deleted,
        place=batch.place,
        counts=batch if batch.bags else None,
    )
