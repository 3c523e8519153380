"""Batches as arrays, with their texts cut into tokens. It needs no vocabulary, so any process can do it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, starmap
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from lda_cluster.core.texts import Texts
from lda_cluster.ingest.batch import Batch, Place
from lda_cluster.ingest.cleaning import cleaned
from lda_cluster.ingest.languages import chinese_segmenter
from lda_cluster.ingest.tokens import scanner, without_line_end_hyphens, without_markup
from lda_cluster.ingest.tuning import BATCHES_AHEAD
from lda_cluster.kernels import spans
from lda_cluster.kernels.tokens import Scanner
from lda_cluster.parallel import map_ahead

EXCERPT_CHARACTERS = 240


class ScanRules(NamedTuple):
    tokenised: bool
    chinese: bool
    breaks: bool  # whether the tokens show where punctuation stood
    detailed: bool  # whether they are as typed, for the rules that need a word's context
    strip: str = ""
    drop_patterns: Sequence[str] = ()
    chunk: int | None = None

    def scanner(self) -> Scanner:
        return scanner(verbatim=self.tokenised, detailed=self.detailed)


@dataclass(frozen=True, eq=False)
class Scanned:
    ids: Texts
    excerpts: Texts  # by passage
    columns: dict[str, Texts]
    content_hashes: np.ndarray
    offsets: np.ndarray  # of each passage's tokens
    tokens: np.ndarray  # the scanner's number for each one's form
    new_forms: Texts  # those that the scanner met first in this batch
    revises: bool
    deleted: list[str]
    place: Place
    passages: np.ndarray | None  # the offset of each record's; None where each is one passage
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


class _Prepared(NamedTuple):
    batch: Batch
    whole: Texts  # prepared, but neither cleaned nor cut
    texts: list[str]  # by passage
    scanned: Texts  # the same, prepared
    passages: np.ndarray | None


def _prepare_batch(batch: Batch, rules: ScanRules) -> _Prepared:
    whole, texts, passages = prepare(batch.texts, rules), cleaned(batch.texts, rules.strip, rules.drop_patterns), None
    if rules.chunk:
        from lda_cluster.ingest.chunks import cut_passages

        cut = [cut_passages(text, rules.chunk) for text in texts]
        texts, passages = list(chain.from_iterable(cut)), np.cumsum([0, *map(len, cut)])
    return _Prepared(batch, whole, texts, whole if texts is batch.texts else prepare(texts, rules), passages)


def scan_batches(batches: Iterable[Batch], scanner: Scanner, rules: ScanRules) -> Iterator[Scanned]:
    """A second thread scans text while this one reads on."""

    def scan(ready: _Prepared) -> tuple[_Prepared, np.ndarray, np.ndarray, list[str]]:
        return ready, *scanner.scan(ready.scanned.offsets, ready.scanned.utf8, rules.breaks)

    prepared = (_prepare_batch(batch, rules) for batch in batches)
    return starmap(_packed, map_ahead(scan, prepared, 1, BATCHES_AHEAD))


def content_hashes(texts: Texts, columns: dict[str, Texts], title: str | None) -> np.ndarray:
    """Hash each record's prepared text and its columns."""
    return _with_columns(spans.hashes(texts.offsets, texts.utf8), columns, title)


def _with_columns(hashes: np.ndarray, columns: dict[str, Texts], title: str | None) -> np.ndarray:
    for name, values in columns.items():
        # Without the title, a record has the hash that it has in a stored corpus which lacks that column.
        if name != title:
            salt = np.uint64(xxh3_64_intdigest(name.encode()) | 1)
            hashes += spans.hashes(values.offsets, values.utf8) * salt * (np.diff(values.offsets) > 0)
    return hashes


def _packed(ready: _Prepared, offsets: np.ndarray, tokens: np.ndarray, forms: list[str]) -> Scanned:
    batch = ready.batch
    columns = {name: pack(values) for name, values in batch.columns.items()}
    if batch.bags is None:
        excerpts = [text[:EXCERPT_CHARACTERS] for text in ready.texts]
        hashes = content_hashes(ready.whole, columns, batch.title)
    else:
        excerpts = [""] * len(batch.ids)
        hashes = _with_columns(np.zeros(len(batch.ids), np.uint64), columns, batch.title)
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
        passages=ready.passages,
        counts=batch if batch.bags else None,
    )
