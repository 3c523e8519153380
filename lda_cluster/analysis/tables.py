"""The document-topic table as CSV, JSON Lines or Parquet."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from lda_cluster.analysis.infer import Inference
from lda_cluster.analysis.inferred import Inferred
from lda_cluster.analysis.matched import as_corpus, paths_in
from lda_cluster.analysis.outputs import HEAD_BYTES, require_replaceable, starts_like
from lda_cluster.analysis.spreadsheet import inert
from lda_cluster.analysis.topics import names_of, plain_name_of
from lda_cluster.analysis.tuning import GROUP_CELLS, GROUP_ROWS
from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.paths import exists
from lda_cluster.progress import log, progress
from lda_cluster.store.files import atomic_file
from lda_cluster.store.trained import TrainedModel

NEEDS_QUOTES = re.compile(r"[^\w.:/+-]")
# An earlier table without options is known by its columns and its first row.
HEADING = rb"id,tokens(,(topic|theme)_\d+)+"
TABLE_STARTS = {
    ".csv": HEADING + rb'\n([^",]*|("[^"]*")+),[\d.e+,-]+\n',
    ".jsonl": rb'\{"id":"([^"\\]|\\.)*","tokens":[\d.e+-]+,"topics":\[[\d.e+,-]+\]\}\n',
}

type Values = Texts | np.ndarray  # of one column


@dataclass
class TableAccount:
    documents: int = 0
    empty: int = 0  # documents without a word that the model knows
    tokens: float = 0
    unknown_tokens: float = 0
    escaped_ids: int = 0  # and other cells


@dataclass(frozen=True)
class TableColumns:
    """The table's columns: `id`, `tokens`, the kept ones, and then either every topic or the top ones."""

    trained: TrainedModel
    keep: Sequence[str] = ()
    top: int | None = None
    labels: bool = False

    def __post_init__(self) -> None:
        if self.top is not None and self.top > len(self.trained.topic_ids):
            raise InputError(f"--top must be from 1 to {len(self.trained.topic_ids)}, not {self.top}.")
        names = [*self.names, *["topics"] * (not self.top)]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise InputError(f"The table would have two columns named {twice!r}. Leave one out of --keep.")

    @property
    def is_plain(self) -> bool:
        return not (self.keep or self.top or self.labels)

    @cached_property
    def topic_names(self) -> list[str]:
        ids = self.trained.topic_ids.tolist()
        return names_of(self.trained) if self.labels else [plain_name_of(self.trained, id_) for id_ in ids]

    @property
    def leading_names(self) -> list[str]:
        """Of all columns but those of every topic."""
        ranks = range(1, (self.top or 0) + 1)
        return ["id", "tokens", *self.keep, *(name for rank in ranks for name in (f"top_{rank}", f"top_{rank}_share"))]

    @property
    def names(self) -> list[str]:
        return self.leading_names + ([] if self.top else self.topic_names)

    def leading(self, batch: Inferred) -> list[Values]:
        columns: list[Values] = [batch.ids, batch.tokens, *batch.kept]
        shown = Texts.of(self.topic_names) if self.labels else self.trained.topic_ids
        left, rows = batch.proportions.copy() if self.top else batch.proportions, np.arange(len(batch.keys))
        for _ in range(self.top or 0):
            topics = left.argmax(axis=1)
            columns += [shown.take(topics), left[rows, topics]]
            left[rows, topics] = -1
        return columns


def number_lines(matrix: np.ndarray, separator: bytes = b",") -> list[bytes]:
    """Each row as text, in the fewest digits that give the same numbers back."""
    import orjson

    lines = orjson.dumps(np.ascontiguousarray(matrix), option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].split(b"],[")
    return lines if separator == b"," else [line.replace(b",", separator) for line in lines]


def _text_rows(
    batch: Inferred, columns: TableColumns, text_cell: Callable[[str], bytes]
) -> Iterator[tuple[bytes, ...]]:
    """The proportions of every topic count as one cell."""

    def cells(values: Values) -> list[bytes]:
        if isinstance(values, Texts):
            return list(map(text_cell, values.tolist()))
        return (
            [b"%.10g" % value for value in values.tolist()] if values is batch.tokens else number_lines(values[:, None])
        )

    every_topic = [] if columns.top else [number_lines(batch.proportions)]
    return zip(*map(cells, columns.leading(batch)), *every_topic, strict=True)


def _csv_cell(text: str) -> bytes:
    return ('"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text).encode()


def _csv_heading(columns: TableColumns) -> bytes:
    return b",".join(_csv_cell(inert(name)) for name in columns.names) + b"\n"


def _write_csv(file: BinaryIO, batches: Iterable[Inferred], columns: TableColumns, account: TableAccount) -> None:
    def cell(text: str) -> bytes:
        safe = inert(text)
        account.escaped_ids += safe != text
        return _csv_cell(safe)

    file.write(_csv_heading(columns))
    for batch in batches:
        file.write(b"\n".join(map(b",".join, _text_rows(batch, columns, cell))) + b"\n")


def _write_jsonl(file: BinaryIO, batches: Iterable[Inferred], columns: TableColumns, account: TableAccount) -> None:
    import orjson

    fields = [orjson.dumps(name).replace(b"%", b"%%") + b":%s" for name in columns.leading_names]
    line = b"{" + b",".join(fields + [b'"topics":[%s]'] * (not columns.top)) + b"}\n"
    for batch in batches:
        file.write(b"".join(map(line.__mod__, _text_rows(batch, columns, orjson.dumps))))


def _row_groups(batches: Iterable[Inferred]) -> Iterator[Inferred]:
    group: list[Inferred] = []
    rows = cells = 0
    for batch in batches:
        group.append(batch)
        rows, cells = rows + len(batch.ids), cells + batch.proportions.size
        if rows >= GROUP_ROWS or cells >= GROUP_CELLS:
            yield Inferred.stacked(group)
            group, rows, cells = [], 0, 0
    if group:
        yield Inferred.stacked(group)


def _write_parquet(file: BinaryIO, batches: Iterable[Inferred], columns: TableColumns, account: TableAccount) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    def array(values: Values) -> Any:
        # pa.array would import pandas, which takes longer than the rest of a small job.
        if isinstance(values, Texts):
            kind, buffers = pa.large_string(), [values.offsets, values.utf8]
        else:
            kind, buffers = pa.from_numpy_dtype(values.dtype), [values]
        return pa.Array.from_buffers(kind, len(values), [None, *map(pa.py_buffer, buffers)])

    def arrays(group: Inferred) -> list[Any]:
        every_topic = [] if columns.top else list(np.ascontiguousarray(group.proportions.T))
        return list(map(array, [*columns.leading(group), *every_topic]))

    tables = map(arrays, _row_groups(batches))
    if (first := next(tables, None)) is None:
        return
    labels = dict(
        zip(columns.topic_names, map(columns.trained.labels.get, columns.trained.topic_ids.tolist()), strict=True)
    )
    schema = pa.schema(
        pa.field(name, values.type, nullable=False, metadata={"label": labels[name]} if labels.get(name) else None)
        for name, values in zip(columns.names, first, strict=True)
    )
    with ParquetWriter(file, schema, compression="none", use_dictionary=False, write_statistics=False) as writer:
        for table in chain([first], tables):
            writer.write_table(pa.Table.from_arrays(table, schema=schema))


WRITERS: dict[str, Callable[[BinaryIO, Iterable[Inferred], TableColumns, TableAccount], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}


def _is_table(columns: TableColumns, path: Path) -> bool:
    """Whether the file has exactly these columns, or those of a table without options."""
    suffix = path.suffix.lower()
    if suffix != ".parquet" and (plain := starts_like(path, TABLE_STARTS[suffix])) | columns.is_plain:
        return plain
    if suffix == ".csv":
        return starts_like(path, re.escape(_csv_heading(columns)))
    if suffix == ".jsonl":
        with path.open("rb") as file, suppress(ValueError, TypeError):
            return list(json.loads(file.readline(HEAD_BYTES))) == columns.leading_names + ["topics"] * (not columns.top)
        return False
    import pyarrow as pa
    from pyarrow.parquet import read_schema

    try:
        with path.open("rb") as file:
            schema = read_schema(file)
    except pa.ArrowInvalid:
        return False
    is_named = schema.names == columns.names or re.fullmatch(HEADING, ",".join(schema.names).encode()) is not None
    return is_named and schema.types[1] == pa.float64()


def check_table_path(out: Path, inputs: Any, columns: TableColumns) -> None:
    """For a path that the user gave."""
    if out.suffix.lower() not in WRITERS:
        raise InputError(f"--out must end in one of {', '.join(WRITERS)}, and is {out}.")
    for path in paths_in(inputs) if exists(out) and not as_corpus(inputs) else ():
        if out.resolve().is_relative_to(path.resolve()) or fnmatchcase(str(out.resolve()), str(path.resolve())):
            raise InputError(f"{out} is part of the input, and would be lost. Choose another --out.")
    kind = "a table of proportions" + " with these columns" * (not columns.is_plain)
    require_replaceable(out, kind, partial(_is_table, columns))


def write_table(inference: Inference, out: Path, columns: TableColumns | None = None) -> TableAccount:
    """Write `out`, whole or not at all, in the format that its name ends with."""
    account = TableAccount()
    total = inference.corpus.manifest.documents if inference.corpus and not inference.joins_passages else None
    # Closed here, so that a failure in the writer also ends the workers and removes their folder.
    with (
        atomic_file(out) as file,
        progress("Inferring", "documents", total) as advance,
        closing(iter(inference)) as rows,
    ):

        def counted() -> Iterator[Inferred]:
            for batch in rows:
                account.documents += len(batch.ids)
                account.empty += int(np.count_nonzero(batch.tokens == 0))
                account.tokens += float(batch.tokens.sum())
                advance(len(batch.ids))
                yield batch

        WRITERS[out.suffix.lower()](file, counted(), columns or TableColumns(inference.trained), account)
        if not account.documents:
            raise InputError("The input holds no documents.")
    account.unknown_tokens = inference.unknown_tokens
    inference.warn_if_mostly_unknown(account.tokens)
    if account.escaped_ids:
        log.warning(
            "%s ids or other cells start like a spreadsheet formula, and were given a leading apostrophe. "
            "JSON Lines and Parquet keep them exactly.",
            f"{account.escaped_ids:,}",
        )
    return account
