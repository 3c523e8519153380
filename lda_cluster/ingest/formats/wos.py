"""Web of Science's tagged plain text."""

import re
from collections.abc import Iterator

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.formats.tagged import Style, read_tagged
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source

STYLE = Style(
    name="Web of Science",
    tag=re.compile(r"([A-Z][A-Z0-9])"),
    width=2,
    indents=True,
    first="PT",
    last="ER",
    between=re.compile(r"\s*$|FN |VR |EF"),
    ids=("UT",),
    titles=("TI",),
    abstracts=("AB",),
    columns={"year": ("PY",), "journal": ("SO",), "doi": ("DI",)},
)


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    return read_tagged(source, STYLE, options)
