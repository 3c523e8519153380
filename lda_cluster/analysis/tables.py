"""The document-topic table as CSV, JSON Lines or Parquet."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from lda_cluster.analysis.infer import Inference, Inferred, joined
from lda_cluster.analysis.matched import as_corpus, paths_in
from lda_cluster.analysis.outputs import require_replaceable, starts_like
from lda_cluster.errors import InputError
from lda_cluster.paths import exists
from lda_cluster.progress import log, progress
from lda_cluster.store.files import atomic_file
from lda_cluster.store.trained import TrainedModel

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
NEEDS_QUOTES = re.compile(r"[^\w.:/+-]")
# A Parquet row group closes at whichever comes first.
GROUP_ROWS, GROUP_CELLS = 1 << 14, 1 << 25
# An earlier table is known by its columns and its first row.
HEADING = rb"id,tokens(,topic_\d+)+"
TABLE_STARTS = {
    ".csv": HEADING + rb'\n([^",]*|("[^"]*")+),[\d.e+,-]+\n',
    ".jsonl": rb'\{"id":"([^"\\]|\\.)*","tokens":[\d.e+-]+,"topics":\[[\d.e+,-]+\]\}\n',
}


@dataclass
class TableAccount:
    documents: int = 0
    empty: int = 0  # documents without a word that the model knows
    tokens: float = 0
    unknown_tokens: float = 0
    escaped_ids: int = 0


def inert(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would take it for a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) and not NUMBER.fullmatch(text) else text


def number_lines(matrix: np.ndarray, separator: bytes = b",") -> list[bytes]:
    """Each row as text, in the fewest digits that give the same numbers back."""
    import orjson

    lines = orjson.dumps(np.ascontiguousarray(matrix), option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].split(b"],[")
    return lines if separator == b"," else [line.replace(b",", separator) for line in lines]


def _columns(trained: TrainedModel) -> list[str]:
    return ["id", "tokens", *(f"topic_{topic_id}" for topic_id in trained.topic_ids)]


def _write_csv(file: BinaryIO, batches: Iterable[Inferred], trained: TrainedModel, account: TableAccount) -> None:
    def cell(id_: str) -> bytes:
        safe = inert(id_)
        account.escaped_ids += safe != id_
        return ('"' + safe.replace('"', '""') + '"' if NEEDS_QUOTES.search(safe) else safe).encode()

    file.write(",".join(_columns(trained)).encode() + b"\n")
    for batch in batches:
        rows = zip(map(cell, batch.ids.tolist()), batch.tokens.tolist(), number_lines(batch.proportions), strict=True)
        file.write(b"".join([b"%s,%.10g,%s\n" % row for row in rows]))


def _write_jsonl(file: BinaryIO, batches: Iterable[Inferred], trained: TrainedModel, account: TableAccount) -> None:
    import orjson

    for batch in batches:
        ids = map(orjson.dumps, batch.ids.tolist())
        rows = zip(ids, batch.tokens.tolist(), number_lines(batch.proportions), strict=True)
        file.write(b"".join([b'{"id":%s,"tokens":%.10g,"topics":[%s]}\n' % row for row in rows]))


def _row_groups(batches: Iterable[Inferred]) -> Iterator[list[Inferred]]:
    group: list[Inferred] = []
    rows = cells = 0
    for batch in batches:
        group.append(batch)
        rows, cells = rows + len(batch.ids), cells + batch.proportions.size
        if rows >= GROUP_ROWS or cells >= GROUP_CELLS:
            yield group
            group, rows, cells = [], 0, 0
    if group:
        yield group


def _write_parquet(file: BinaryIO, batches: Iterable[Inferred], trained: TrainedModel, account: TableAccount) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    kinds = [pa.large_string(), pa.float64(), *[pa.float32()] * len(trained.topic_ids)]
    labels = [None, None, *map(trained.labels.get, trained.topic_ids.tolist())]
    schema = pa.schema(
        pa.field(name, kind, nullable=False, metadata={"label": label} if label else None)
        for name, kind, label in zip(_columns(trained), kinds, labels, strict=True)
    )

    def array(kind: Any, length: int, *buffers: np.ndarray) -> Any:
        # pa.array would import pandas, which takes longer than the rest of a small job.
        return pa.Array.from_buffers(kind, length, [None, *map(pa.py_buffer, buffers)])

    with ParquetWriter(file, schema, compression="none", use_dictionary=False, write_statistics=False) as writer:
        for group in _row_groups(batches):
            ids, tokens = joined([batch.ids for batch in group]), np.concatenate([batch.tokens for batch in group])
            by_topic = np.empty((len(trained.topic_ids), len(ids)), np.float32)
            np.concatenate([batch.proportions.T for batch in group], axis=1, out=by_topic)
            buffers = [(ids.offsets, ids.utf8), (tokens,), *zip(by_topic)]
            arrays = [array(kind, len(ids), *parts) for kind, parts in zip(kinds, buffers, strict=True)]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


WRITERS: dict[str, Callable[[BinaryIO, Iterable[Inferred], TrainedModel, TableAccount], None]] = {
    ".csv": _write_csv,
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}


def _is_table(path: Path) -> bool:
    """Whether the file has exactly the columns that the writers here give it."""
    if (suffix := path.suffix.lower()) != ".parquet":
        return starts_like(path, TABLE_STARTS[suffix])
    import pyarrow as pa
    from pyarrow.parquet import read_schema

    try:
        with path.open("rb") as file:
            schema = read_schema(file)
    except pa.ArrowInvalid:
        return False
    return re.fullmatch(HEADING, ",".join(schema.names).encode()) is not None and schema.types[1] == pa.float64()


def check_table_path(out: Path, inputs: Any) -> None:
    """For a path that the user gave."""
    if out.suffix.lower() not in WRITERS:
        raise InputError(f"--out must end in one of {', '.join(WRITERS)}, and is {out}.")
    for path in paths_in(inputs) if exists(out) and not as_corpus(inputs) else ():
        if out.resolve().is_relative_to(path.resolve()) or fnmatchcase(str(out.resolve()), str(path.resolve())):
            raise InputError(f"{out} is part of the input, and would be lost. Choose another --out.")
    require_replaceable(out, "a table of proportions", _is_table)


def write_table(inference: Inference, out: Path) -> TableAccount:
    """Write `out`, whole or not at all, in the format that its name ends with."""
    account = TableAccount()
    total = inference.corpus.manifest.documents if inference.corpus else None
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

        WRITERS[out.suffix.lower()](file, counted(), inference.trained, account)
        if not account.documents:
            raise InputError("The input holds no documents.")
    account.unknown_tokens = inference.unknown_tokens
    inference.warn_if_mostly_unknown(account.tokens)
    if account.escaped_ids:
        log.warning(
            "%s ids start like a spreadsheet formula, and were given a leading apostrophe. "
            "JSON Lines and Parquet keep them exactly.",
            f"{account.escaped_ids:,}",
        )
    return account
