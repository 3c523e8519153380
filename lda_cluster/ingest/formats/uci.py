"""UCI bag-of-words: the `docword` files, whose entries are in the order of their documents."""

from collections.abc import Iterator

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.counts import load_vocabulary
from lda_cluster.ingest.formats.triples import Triples
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    triples = Triples(source, load_vocabulary(options, source))
    return triples.batches(triples.entries(ordered=True))
