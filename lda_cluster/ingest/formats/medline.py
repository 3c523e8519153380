"""MEDLINE, which PubMed saves as its own format and as `.nbib`."""

import re

from lda_cluster.ingest.formats.tagged import Style

read = Style(
    name="MEDLINE",
    tag=re.compile(r"([A-Z][A-Z0-9]{1,3}) *- "),
    width=6,
    indents=True,
    first="PMID",
    last=None,
    between=re.compile(r"\s*$"),
    ids=("PMID",),
    titles=("TI", "BTI"),
    abstracts=("AB", "OAB"),
    columns={"year": ("DP",), "journal": ("JT", "BTI")},
    revises=True,
).read
