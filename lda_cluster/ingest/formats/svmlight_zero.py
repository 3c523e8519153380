"""SVMlight whose word ids start at 0, as scikit-learn writes it."""

from collections.abc import Iterator

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.formats.svmlight import read_svmlight
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    return read_svmlight(source, options, first_id=0)
