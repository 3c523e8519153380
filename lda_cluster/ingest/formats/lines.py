"""Plain text with a document on each line. A blank line is an empty document, so ids are line numbers."""

from collections.abc import Iterator

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source


def recognises(source: Source, options: ReadOptions) -> bool:
    if source.suffix == ".xml" or source.head.startswith("<?xml"):
        raise source.error(None, "this XML is not PubMed's. To read it as one document, give --format files")
    if source.start.startswith((b"%PDF-", b"{\\rtf")):
        raise source.error(None, "this is a formatted document. Save it as plain text first")
    return True


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    if options.text_column or options.id_column not in (None, "none"):
        raise source.error(None, "this is read as plain text, which has no columns. Name its --format")
    if not options.format:
        source.note("plain text, a document on each line. For one in each file, give --format files")
    for block in source.blocks():
        yield Batch([""] * block.lines, source.decode(block))
