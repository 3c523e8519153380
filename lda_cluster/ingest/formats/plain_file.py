"""A file of plain text that is one document."""

from lda_cluster.ingest.batch import FileText
from lda_cluster.ingest.source import Source


def read_document(source: Source) -> FileText:
    source.note("each plain text file is read as one document. If each line is one, give --format lines")
    return source.text(". If each line is a document, give --format lines"), {}
