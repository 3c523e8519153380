"""A sparse matrix from `scipy.sparse.save_npz`, with a row for each document."""

from collections.abc import Iterator

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.counts import load_vocabulary, matrix_batches
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source


def recognises(source: Source, options: ReadOptions) -> bool:
    return source.suffix == ".npz"


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    from scipy.sparse import load_npz

    with source.seekable() as file:
        try:
            matrix = load_npz(file)
            if hasattr(matrix, "check_format"):
                matrix.check_format()
        except Exception as error:  # from zipfile, zlib, NumPy or SciPy
            raise source.error(None, f"this is not a whole matrix from scipy.sparse.save_npz ({error})") from error
    return matrix_batches(source.name, matrix, load_vocabulary(options, source))
