"""EndNote's tagged text, `.enw`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.formats.tagged import Style
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source

STYLE = Style(
    name="EndNote",
    tag=re.compile(r"(%\S) "),
    width=3,
    indents=False,
    first="%0",
    last=None,
    between=re.compile(r"\s*$"),
    ids=("%M", "%R"),
    titles=("%T",),
    abstracts=("%X",),
    columns={"year": ("%D",), "journal": ("%J", "%B"), "doi": ("%R",)},
)


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    # Some libraries put the title before the type.
    style = replace(STYLE, first="%T") if source.head.lstrip().startswith("%T") else STYLE
    return style.read(source, options)
