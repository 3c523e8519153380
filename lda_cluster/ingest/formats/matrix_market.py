"""Matrix Market, with a row for each document. Entries come in any order, so all are held in memory."""

import re
from collections.abc import Iterator

import numpy as np

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.counts import load_vocabulary
from lda_cluster.ingest.formats.triples import Entries, Triples, joined
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source

BANNER = re.compile(
    r"\s*%%MatrixMarket\s+matrix\s+coordinate\s+(real|double|integer|unsigned-integer|pattern)\s+general", re.I
)


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    if not (banner := BANNER.match(source.head)):
        raise source.error(
            1,
            "this line should be '%%MatrixMarket matrix coordinate TYPE general', "
            "where TYPE is real, integer or pattern",
        )
    triples = Triples(source, load_vocabulary(options, source), with_counts=banner[1].lower() != "pattern")
    parts = list(triples.entries(ordered=False))
    if parts:
        entries = joined(parts)
        order = np.argsort(entries.documents, kind="stable")
        parts = [Entries(*(array[order] for array in entries))]
    return triples.batches(parts)
