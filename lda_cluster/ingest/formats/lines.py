"""Plain text with a document on each line. A blank line between others is an empty document."""

from collections.abc import Iterator
from itertools import repeat

from lda_cluster.ingest.batch import Batch, batches_of
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    if options.text_column or options.id_column not in (None, "none"):
        raise source.error(None, "this is read as plain text, which has no columns. Name its --format")
    if not options.format:
        source.note(
            "this is read as plain text with a document on each line. If it is one document, give --format files"
        )
    blanks = 0  # they count only if text follows
    for block in source.blocks():
        texts = source.decode(block)
        while texts and not texts[-1].strip():
            texts.pop()
        if texts:
            yield from batches_of(repeat(("", "", {}), blanks))
            yield Batch([""] * len(texts), texts)
            blanks = 0
        blanks += block.lines - len(texts)
