from dataclasses import asdict
from pathlib import Path

import click

from lda_cluster.cli.common import PATH, command, quoted, show
from lda_cluster.cli.table import table
from lda_cluster.cli.topic_table import printable


@command
@click.argument("corpus", type=PATH, default="corpus")
@click.option("--out", type=PATH, metavar="FILE.csv", help="Write a table of every word, with its forms and counts.")
def vocab(corpus: Path, out: Path | None) -> None:
    """Show which words a corpus kept and dropped, and why.

    CORPUS is the folder that split wrote, and is `corpus` by default.

    \b
    Examples:
      ldacluster vocab corpus
      ldacluster vocab corpus --out words.csv
    """
    from lda_cluster.analysis.word_list import list_words

    words = list_words(corpus, out)
    groups = words.groups()
    rows = [
        (
            f"{group.status} ({group.rule})" if group.rule else group.status,
            f"{group.words:,}",
            None if group.tokens is None else f"{group.tokens:,.0f}",
            printable(", ".join(group.commonest)),
        )
        for group in groups
    ]
    lines = [table(["Status", "Words", "Tokens", "Such as"], rows), ""]
    if not words.counts_forms:
        lines.append("The whole stop list is shown, because this corpus has no counts of its stop words.")
    lines.append(
        f"Wrote {out}." if out else f"To list every word, run: ldacluster vocab {quoted(corpus)} --out words.csv"
    )
    show({"groups": list(map(asdict, groups)), "out": out and str(out)}, "\n".join(lines))
