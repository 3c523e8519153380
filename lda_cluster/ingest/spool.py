"""Encoded documents wait on disk until it is known which of them stay, and in which shard."""

import mmap
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from lda_cluster.core.texts import Texts, gather_spans
from lda_cluster.ingest.batch import Bags
from lda_cluster.ingest.columns import check_width
from lda_cluster.ingest.encoder import Encoded
from lda_cluster.ingest.source import Origin
from lda_cluster.kernels import spans
from lda_cluster.progress import progress
from lda_cluster.store.files import scratch_folder
from lda_cluster.store.passages import passage_id
from lda_cluster.store.shard import ShardInfo, hash_ids, write_shard


class _Array:
    """A file of values. It is mapped anew for each use, so that its pages do not stay in this process."""

    def __init__(self, path: Path, dtype: type) -> None:
        self._path, self._dtype, self.length = path, dtype, 0

    def append(self, values: np.ndarray) -> None:
        with self._path.open("ab") as file:
            file.write(np.ascontiguousarray(values, self._dtype).data)
        self.length += len(values)

    def view(self) -> np.ndarray:
        if not self.length:
            return np.empty(0, self._dtype)
        with self._path.open("rb") as file:
            return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), self._dtype)


class _Rows:
    """A run of values for each document."""

    def __init__(self, path: Path, dtype: type, empty_rows: int = 0) -> None:
        self._values, self.offsets = _Array(path, dtype), _Array(path.with_suffix(".offsets"), np.int64)
        self.offsets.append(np.zeros(empty_rows + 1, np.int64))

    def append(self, offsets: np.ndarray, values: np.ndarray) -> None:
        self.offsets.append(offsets[1:] + self._values.length)
        self._values.append(values)

    def take(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        offsets, values = self.offsets.view(), self._values.view()
        size = values.itemsize
        offsets, data = spans.gather(values.view(np.uint8), offsets[rows] * size, offsets[rows + 1] * size)
        return offsets // size, data.view(values.dtype)


class Spool:
    """Records are known by their number in the input. Each has one row, or a row for each of its passages."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.length = 0  # in records
        self._passages = _Array(folder / "passages", np.int64)  # each record's first row, then the end; or empty
        self._words, self._counts = _Rows(folder / "words", np.int32), _Rows(folder / "counts", np.float32)
        self._ids, self._excerpts = _Rows(folder / "ids", np.uint8), _Rows(folder / "excerpts", np.uint8)
        self._columns: dict[str, _Rows] = {}
        self.id_hashes = _Array(folder / "id_hashes", np.uint64)
        self.content_hashes = _Array(folder / "content_hashes", np.uint64)
        self.files = _Array(folder / "files", np.int32)  # -1 where a repeated id is a revision by definition
        self.refusals = _Array(folder / "refusals", np.int16)
        self.withdrawn: dict[str, int] = {}  # each deleted id, with the number of rows before its last deletion

    def append(self, encoded: Encoded) -> None:
        if encoded.passages is not None:
            self._passages.append(encoded.passages[bool(self._passages.length) :] + self._words.offsets.length - 1)
        self._words.append(encoded.bags.offsets, encoded.bags.words)
        self._counts.append(encoded.bags.offsets, encoded.bags.counts)
        self._ids.append(encoded.ids.offsets, encoded.ids.utf8)
        self._excerpts.append(encoded.excerpts.offsets, encoded.excerpts.utf8)
        self.id_hashes.append(hash_ids(encoded.ids) if encoded.id_hashes is None else encoded.id_hashes)
        self.refusals.append(np.full(len(encoded.ids), encoded.refusals))
        self.content_hashes.append(encoded.content_hashes)
        self.files.append(np.full(len(encoded.ids), -1 if encoded.revises else encoded.file))
        check_width(Origin("The input"), len(self._columns.keys() | encoded.columns.keys()))
        for name in encoded.columns:
            if name not in self._columns:
                self._columns[name] = _Rows(self._folder / f"column-{len(self._columns)}", np.uint8, self.length)
        blank = Texts.of([""] * len(encoded.ids))
        for name, column in self._columns.items():
            values = encoded.columns.get(name, blank)
            column.append(values.offsets, values.utf8)
        self.length += len(encoded.ids)
        self.withdrawn |= dict.fromkeys(encoded.deleted, self.length)

    def fill(self, batches: Generator[Encoded]) -> None:
        with closing(batches), progress("Reading", "documents") as advance:
            for encoded in batches:
                self.append(encoded)
                advance(len(encoded.ids))

    @property
    def column_names(self) -> list[str]:
        return list(self._columns)

    def first_rows(self, records: np.ndarray) -> np.ndarray:
        return self._passages.view()[records] if self._passages.length else records

    def rows_of(self, records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The offset of each record's rows, and the rows."""
        if not self._passages.length:
            return np.arange(len(records) + 1), records
        return gather_spans(self.first_rows(records), self.first_rows(records + 1))

    def entries(self) -> np.ndarray:
        """The number of distinct words in each row."""
        return np.diff(self._words.offsets.view())

    def ids(self, records: np.ndarray) -> Texts:
        return Texts(*self._ids.take(records))

    def words(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._words.take(rows)

    def bags(self, rows: np.ndarray) -> Bags:
        return Bags(*self.words(rows), self._counts.take(rows)[1])

    def excerpts(self, rows: np.ndarray) -> Texts:
        return Texts(*self._excerpts.take(rows))

    def columns(self, records: np.ndarray, names: Iterable[str] | None = None) -> dict[str, Texts]:
        return {name: Texts(*self._columns[name].take(records)) for name in (self._columns if names is None else names)}

    def _owners(self, rows: np.ndarray) -> tuple[np.ndarray, Texts]:
        """Each row's record, and its own id."""
        if not self._passages.length:
            return rows, self.ids(rows)
        records = np.searchsorted(self._passages.view(), rows, "right") - 1
        numbers = (rows - self.first_rows(records) + 1).tolist()
        return records, Texts.of(map(passage_id, self.ids(records).tolist(), numbers, strict=True))

    def write_shard(self, folder: Path, name: str, rows: np.ndarray, keys: np.ndarray) -> ShardInfo:
        records, ids = self._owners(rows)
        return write_shard(
            folder,
            name,
            keys=keys,
            **self.bags(rows)._asdict(),
            ids=ids,
            excerpts=self.excerpts(rows),
            columns=self.columns(records),
            id_hashes=self.id_hashes.view()[records],
            extra={"content_hashes": self.content_hashes.view()[records]},
        )


@contextmanager
def spool_in(folder: Path) -> Iterator[Spool]:
    """An empty spool that is removed afterwards. Its name is unique, so a stalled process cannot touch another's."""
    with scratch_folder(folder / "spool") as scratch:
        yield Spool(scratch)
