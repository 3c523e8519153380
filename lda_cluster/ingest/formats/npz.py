"""A sparse matrix from `scipy.sparse.save_npz`, with a row for each document."""

from collections.abc import Iterator

from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.counts import load_vocabulary, matrix_batches
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.unpacking import check_unpacked, seekable


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    from zipfile import ZipFile

    from scipy.sparse import load_npz

    with seekable(source) as file:
        try:
            size = sum(array.file_size for array in ZipFile(file).infolist())
            check_unpacked(source, source.stored_bytes, size, "save it with compressed=False")
            file.seek(0)
            matrix = load_npz(file)
            if hasattr(matrix, "check_format"):
                matrix.check_format()
        except InputError:
            raise
        except Exception as error:  # from zipfile, zlib, NumPy or SciPy
            problem = f"this is not a whole matrix from scipy.sparse.save_npz ({error})"
            raise source.failure(error, None, problem) from error
    return matrix_batches(source.name, matrix, load_vocabulary(options, source))
