"""Apache Parquet."""

from collections.abc import Iterator

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import choose_roles
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source

BATCH_ROWS = 2000


def recognises(source: Source, options: ReadOptions) -> bool:
    return source.suffix in (".parquet", ".pq") or source.start.startswith(b"PAR1\x15")


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    roles = None
    try:
        with source.seekable() as file:
            for rows in ParquetFile(file, buffer_size=1 << 20, pre_buffer=False).iter_batches(BATCH_ROWS):
                table = rows.to_pydict()
                roles = roles or choose_roles(source, table, options)
                yield roles.batch(table, rows.num_rows)
    except (ArrowException, OSError, UnicodeDecodeError) as error:
        raise source.error(None, f"cannot read this Parquet file ({error})") from error
