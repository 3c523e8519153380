"""Web of Science's tagged plain text."""

import re

from lda_cluster.ingest.formats.tagged import Style

read = Style(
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
).read
