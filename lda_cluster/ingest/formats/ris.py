"""RIS, as Scopus, Embase and reference managers write it."""

import re

from lda_cluster.ingest.formats.tagged import Style

read = Style(
    name="RIS",
    tag=re.compile(r"([A-Z][A-Z0-9])(?:\s\s[-\u2013]|(?P<loose>\s[-\u2013]\s))"),
    width=5,
    indents=False,
    first="TY",
    last="ER",
    between=re.compile(r"(?!(?:T[I1]|AB|N2|ER)  -)"),
    ids=("AN", "ID", "DO"),
    titles=("TI", "T1"),
    abstracts=("AB", "N2"),
    columns={"year": ("PY", "Y1", "DA"), "journal": ("T2", "JF", "JO", "JA"), "doi": ("DO",)},
).read
