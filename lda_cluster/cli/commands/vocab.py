from dataclasses import asdict
from pathlib import Path

import click

from lda_cluster.cli.common import PATH, command, quoted, show
from lda_cluster.cli.table import table
from lda_cluster.cli.topic_table import printable


@command
@click.argument("corpus", type=PATH, default="corpus")
@click.option("--out", type=PATH, metavar="FILE.csv", help="Write every word, with its forms and counts.")
def vocab(corpus: Path, out: Path | None) -> None:
    """Show which words a corpus kept and dropped, and why.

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
        lines.append("This corpus holds no counts of forms, so its whole stop list is shown. A new split counts them.")
    lines.append(f"Wrote {out}." if out else f"For every word: ldacluster vocab {quoted(corpus)} --out words.csv")
    show({"groups": list(map(asdict, groups)), "out": out and str(out)}, "\n".join(lines))
