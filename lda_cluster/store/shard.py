"""A shard: one file of documents that never changes, with their unpruned counts, ids and other columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from lda_cluster.core.documents import Documents
from lda_cluster.core.texts import Texts
from lda_cluster.errors import DamagedFileError
from lda_cluster.store.bundle import Arrays, Bundle, write_bundle

KIND, VERSION = "shard", 1


@dataclass(frozen=True)
class ShardInfo:
    """A shard's line in the manifest."""

    name: str  # path below the corpus folder
    documents: int
    entries: int  # (document, word) pairs
    longest: int  # unpruned tokens in its longest document, rounded up
    whole_counts: bool
    checksum: int


def hash_ids(ids: Texts) -> np.ndarray:
    return np.fromiter((xxh3_64_intdigest(id_.encode()) for id_ in ids.tolist()), np.uint64, len(ids))


def write_shard(
    folder: Path,
    name: str,
    *,
    keys: np.ndarray,
    offsets: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    ids: Texts,
    excerpts: Texts,
    columns: Mapping[str, Texts],
    id_hashes: np.ndarray | None = None,
    extra: Arrays | None = None,
) -> ShardInfo:
    """Keys may be in any order. `offsets` starts at 0, and a document names each word once, with a count above 0."""
    counts = counts.astype(np.float32, copy=False)
    arrays = {
        "keys": keys.astype(np.uint64, copy=False),
        "offsets": offsets.astype(np.int64, copy=False),
        "words": words.astype(np.int32, copy=False),
        "counts": counts,
        "id_hashes": hash_ids(ids) if id_hashes is None else id_hashes,
        "ids": ids,
        "excerpts": excerpts,
        **{f"column/{column}": values for column, values in columns.items()},
        **(extra or {}),
    }
    checksum = write_bundle(folder / name, KIND, VERSION, {"columns": list(columns)}, arrays)
    filled_starts = offsets[:-1][np.diff(offsets) > 0]
    longest = np.add.reduceat(counts, filled_starts, dtype=np.float64).max() if len(counts) else 0
    whole_counts = bool((counts == np.rint(counts)).all())
    return ShardInfo(name, len(keys), len(words), int(np.ceil(longest)), whole_counts, checksum)


def _open(folder: Path, info: ShardInfo) -> Bundle:
    path = folder / info.name
    try:
        bundle = Bundle(path, KIND, VERSION, mapped=True)
    except FileNotFoundError as error:
        raise DamagedFileError(f"The shard {path} is missing. Restore it, or split the corpus again.") from error
    if bundle.checksum != info.checksum:
        raise DamagedFileError(f"{path} is not the shard that the corpus lists. Split the corpus again.")
    return bundle


def read_offsets(folder: Path, info: ShardInfo) -> np.ndarray:
    """Where each document starts, without reading the documents."""
    return _open(folder, info).array("offsets")


class Shard:
    """An open, memory-mapped shard."""

    def __init__(self, folder: Path, info: ShardInfo, *, verify: bool = True) -> None:
        self.bundle = _open(folder, info)
        self.keys = self.bundle.array("keys", verify=verify)
        self.offsets = self.bundle.array("offsets", verify=verify)
        self.words = self.bundle.array("words", verify=verify)
        self.counts = self.bundle.array("counts", verify=verify)
        self.id_hashes = self.bundle.array("id_hashes", verify=verify)

    def documents(self, rows: np.ndarray, word_rows: np.ndarray) -> Documents:
        """The documents in these rows, without copying their words. `word_rows` is as in `Documents`."""
        return Documents(
            self.keys[rows], self.offsets[rows], self.offsets[rows + 1], self.words, self.counts, word_rows
        )

    def ids(self) -> Texts:
        return self.bundle.texts("ids")

    def excerpts(self) -> Texts:
        return self.bundle.texts("excerpts")

    @property
    def column_names(self) -> list[str]:
        return list(self.bundle.meta["columns"])

    def column(self, name: str) -> Texts | None:
        return self.bundle.texts(f"column/{name}") if name in self.column_names else None

    def columns(self) -> dict[str, Texts]:
        return {name: self.bundle.texts(f"column/{name}") for name in self.column_names}

    def content_hashes(self) -> np.ndarray:
        """A document's hash changes with its text or counts, and with its other columns."""
        return self.bundle.array("content_hashes")
