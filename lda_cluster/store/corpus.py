"""A corpus folder: a manifest that names shards, a vocabulary and the deleted documents."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import numpy as np
from xxhash import xxh3_128_hexdigest

from lda_cluster.core.documents import Documents
from lda_cluster.errors import DamagedFileError, InputError
from lda_cluster.paths import is_file
from lda_cluster.store.bundle import Bundle
from lda_cluster.store.files import read_json, write_json
from lda_cluster.store.shard import Shard, ShardInfo, read_offsets
from lda_cluster.store.tuning import DOCUMENT_COST, OPEN_SHARDS, PROBED_DOCUMENTS
from lda_cluster.store.vocabulary import Vocabulary

KIND, VERSION = "corpus", 1
MANIFEST, VOCABULARY_FILE, SHARD_PREFIX = "corpus.json", "vocabulary.bin", "shard"

Span = tuple[int, int]  # document positions, from start up to stop
Part = Literal["training", "held_out", "all"]


@dataclass(frozen=True)
class Manifest:
    shards: list[ShardInfo]
    vocabulary: str  # path below the corpus folder
    vocabulary_checksum: int
    documents: int  # empty ones included, deleted ones not
    tokens: float  # after pruning
    words: int  # after pruning
    next_key: int
    preprocessing: dict[str, Any]  # how text became words, so that new text gets the same treatment
    deletions: str | None = None  # path of the deleted documents' keys; only release 0.1.0 wrote any
    notes: dict[str, Any] = field(default_factory=dict)  # what ingest and rerun keep for themselves

    def write(self, folder: Path) -> None:
        write_json(folder / MANIFEST, KIND, VERSION, asdict(self))

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        if not is_file(folder / MANIFEST):
            raise InputError(f"{folder} is not a corpus. Make one with: ldacluster split INPUT --out CORPUS")
        content = read_json(folder / MANIFEST, KIND, VERSION)
        try:
            return cls([ShardInfo(**info) for info in content.pop("shards")], **content)
        except (KeyError, TypeError) as error:
            raise DamagedFileError(f"{folder / MANIFEST} is damaged: a field is missing or unknown.") from error


class Corpus:
    """An open corpus. A document's position counts through the shards in order, deleted documents included.

    `holdout` is the share of documents kept out of training, chosen for good by a hash of their ids.
    """

    def __init__(self, folder: Path, holdout: float = 0.0) -> None:
        self.folder = folder.resolve()
        self.holdout = holdout
        self.manifest = Manifest.read(folder)
        self._first_positions = np.cumsum([0] + [info.documents for info in self.manifest.shards])
        self.positions = int(self._first_positions[-1])
        self._verified: set[int] = set()
        self.shard = lru_cache(OPEN_SHARDS)(self._open_shard)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.read(self.folder / self.manifest.vocabulary, self.manifest.vocabulary_checksum)

    @cached_property
    def deleted_keys(self) -> np.ndarray:
        if self.manifest.deletions is None:
            return np.empty(0, np.uint64)
        path = self.folder / self.manifest.deletions
        keys = Bundle(path, "deletions", VERSION).array("keys")
        if len(keys) != self.positions - self.manifest.documents:
            raise DamagedFileError(f"{path} is damaged: it does not list this corpus's deleted documents.")
        return keys

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the corpus does."""
        checksums = [info.checksum for info in self.manifest.shards] + [self.manifest.vocabulary_checksum]
        return xxh3_128_hexdigest(json.dumps(checksums).encode() + self.deleted_keys.tobytes())

    @property
    def longest_document(self) -> int:
        return max(info.longest for info in self.manifest.shards)

    def _open_shard(self, index: int) -> Shard:
        shard = Shard(self.folder, self.manifest.shards[index], verify=index not in self._verified)
        self._verified.add(index)
        return shard

    def locate(self, span: Span | None = None) -> Iterator[tuple[int, slice]]:
        """Each shard that the span touches, with the span's documents in it."""
        start, stop = span or (0, self.positions)
        index = int(np.searchsorted(self._first_positions, start, "right")) - 1
        while start < stop:
            first, end = int(self._first_positions[index]), min(stop, int(self._first_positions[index + 1]))
            if end > start:
                yield index, slice(start - first, end - first)
            start, index = end, index + 1

    def members(self, shard: Shard, rows: slice, part: Part) -> np.ndarray:
        """Which of these documents belong to the part. Deleted ones belong to none."""
        keys = shard.keys[rows]
        chosen = np.ones(len(keys), bool)
        if len(self.deleted_keys):
            chosen = self.deleted_keys.take(np.searchsorted(self.deleted_keys, keys), mode="clip") != keys
        if part == "all":
            return chosen
        held_out = shard.id_hashes[rows] < np.uint64(self.holdout * 2**64)
        return chosen & (held_out if part == "held_out" else ~held_out)

    def read(self, span: Span | None = None, part: Part = "training") -> Iterator[Documents]:
        """The span's documents, a shard at a time, without copying their words."""
        for index, rows in self.locate(span):
            shard = self.shard(index)
            chosen = rows.start + np.flatnonzero(self.members(shard, rows, part))
            yield shard.documents(chosen, self.vocabulary.word_rows)

    def has_training_words(self) -> bool:
        size = PROBED_DOCUMENTS
        batches = (part.select(slice(i, i + size)) for part in self.read() for i in range(0, len(part), size))
        return any(len(batch.entries()[1]) for batch in batches)

    def cut(self, pieces: int, span: Span | None = None) -> list[Span]:
        """At most `pieces` spans of about equal cost that cover the span. None is empty."""
        start, stop = span or (0, self.positions)
        located = list(self.locate((start, stop)))

        def running_costs(index: int, rows: slice) -> np.ndarray:
            offsets = read_offsets(self.folder, self.manifest.shards[index])[rows.start : rows.stop + 1]
            return offsets - offsets[0] + DOCUMENT_COST * np.arange(len(offsets))

        def cost(index: int, rows: slice) -> int:
            info = self.manifest.shards[index]
            if rows.stop - rows.start == info.documents:
                return info.entries + DOCUMENT_COST * info.documents
            return int(running_costs(index, rows)[-1])

        costs = np.cumsum([0] + [cost(index, rows) for index, rows in located])
        targets = costs[-1] * np.arange(1, pieces) // pieces
        edges = {start, stop}
        for (index, rows), before, after in zip(located, costs[:-1], costs[1:], strict=True):
            inside = targets[(before <= targets) & (targets < after)] - before
            if len(inside):
                first = self._first_positions[index] + rows.start
                edges.update((first + np.searchsorted(running_costs(index, rows), inside)).tolist())
        return list(pairwise(sorted(edges)))
