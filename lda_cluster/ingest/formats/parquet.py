"""Apache Parquet."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import check_width, roles_of, table_batch
from lda_cluster.ingest.limits import RECORD_LIMIT, TOO_LONG
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.tuning import BATCH_BYTES, BATCH_PARQUET_ROWS, PIECE_BYTES
from lda_cluster.ingest.unpacking import check_unpacked, seekable

READING: dict[str, Any] = {"buffer_size": 1 << 20, "pre_buffer": False}  # so that a row group is not held whole
VALUE_BYTES = 8  # the least that a value takes in a Python list


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    from pyarrow import ArrowException

    with seekable(source) as file:
        try:
            for rows in _gathered(_pieces(source, file)):
                table = rows.to_pydict()
                yield table_batch(roles_of(source, table, options), table, rows.num_rows)
        except (ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
            raise source.failure(error, None, f"cannot read this Parquet file ({error})") from error


def _pieces(source: Source, file: IO[bytes]) -> Iterator[tuple[Any, int]]:
    """Some rows, and their bytes. They are few where a dictionary has a long value, as each row may repeat it."""
    from pyarrow.parquet import ParquetFile

    def check(size: int) -> None:
        check_unpacked(source, source.stored_bytes, size, "save it as JSON Lines")

    parquet = ParquetFile(file, **READING)
    metadata, unpacked, first_row = parquet.metadata, 0, 1
    check_width(source, len(parquet.schema_arrow))
    groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
    check(sum(group.total_byte_size for group in groups))
    for index in (index for index, group in enumerate(groups) if group.num_rows):
        row_bytes = _row_bytes(file, metadata, index)
        check(row_bytes)
        length = min(BATCH_PARQUET_ROWS, max(PIECE_BYTES // (row_bytes or 1), 1))
        for rows in map(_decoded, parquet.iter_batches(length, [index])):
            size = rows.nbytes
            unpacked += size
            check(unpacked)
            for row in range(len(rows)) if size > RECORD_LIMIT else ():
                if rows.slice(row, 1).nbytes > RECORD_LIMIT:
                    raise source.error(None, f"in row {first_row + row:,}, {TOO_LONG}")
            first_row += len(rows)
            yield rows, size


def _decoded(rows: Any) -> Any:
    """With a data frame's categories written out, so that `nbytes` is their true size.

    Times in nanoseconds are cut to microseconds, the finest that Python's own types hold.
    """
    import pyarrow as pa
    from pyarrow import types

    for index, field in enumerate(rows.schema):
        if types.is_dictionary(field.type):
            rows = rows.set_column(index, field.name, rows.column(index).dictionary_decode())
        elif getattr(field.type, "unit", None) == "ns":
            kind = pa.time64("us") if types.is_time(field.type) else pa.duration("us")
            kind = pa.timestamp("us", field.type.tz) if types.is_timestamp(field.type) else kind
            rows = rows.set_column(index, field.name, rows.column(index).cast(kind, safe=False))
    return rows


def _gathered(pieces: Iterable[tuple[Any, int]]) -> Iterator[Any]:
    from pyarrow import Table

    waiting, length, size = [], 0, 0
    for rows, piece_bytes in pieces:
        waiting.append(rows)
        length, size = length + len(rows), size + piece_bytes
        if length >= BATCH_PARQUET_ROWS or size >= BATCH_BYTES:
            yield Table.from_batches(waiting)
            waiting, length, size = [], 0, 0
    if waiting:
        yield Table.from_batches(waiting)


def _row_bytes(file: IO[bytes], metadata: Any, index: int) -> int:
    """The size of a row of this group whose every value is the longest in its column's dictionary."""
    from pyarrow.parquet import ParquetFile

    group = metadata.row_group(index)
    chunks = list(map(group.column, range(group.num_columns)))
    coded = [n for n, chunk in enumerate(chunks) if chunk.has_dictionary_page and chunk.physical_type == "BYTE_ARRAY"]
    size = VALUE_BYTES * sum(chunk.num_values for chunk in chunks)
    if size // group.num_rows <= RECORD_LIMIT:  # or else even one row is too much to look at
        reader = ParquetFile(file, metadata=metadata, read_dictionary=coded, **READING).reader
        for column in coded:
            first_row = next(reader.iter_batches(1, [index], [column], use_threads=False))
            size += chunks[column].num_values * _longest_value(first_row.column(0))
    return size // group.num_rows


def _longest_value(array: Any) -> int:
    """The longest value in a column's dictionary, which may lie inside lists or structs. Any row has all of it."""
    import pyarrow as pa

    while pa.types.is_nested(array.type):
        array = array.field(0) if pa.types.is_struct(array.type) else array.values
    if not pa.types.is_dictionary(array.type) or not len(array.dictionary):
        return 0
    values = array.dictionary
    wide = pa.types.is_large_string(values.type) or pa.types.is_large_binary(values.type)
    return int(np.diff(np.frombuffer(values.buffers()[1], np.int64 if wide else np.int32, len(values) + 1)).max())
