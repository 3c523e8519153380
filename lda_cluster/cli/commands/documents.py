import textwrap
from pathlib import Path
from typing import Any

import click

from lda_cluster.analysis.options import DocumentOptions
from lda_cluster.cli.common import PATH, THEMES_OPTION, command, show
from lda_cluster.cli.declared import options_of
from lda_cluster.cli.topic_table import printable
from lda_cluster.cli.tuning import COLUMN_CHARACTERS, LINE_WIDTH, SHOWN_COLUMNS

INDENT = " " * 7
FIRST_COLUMNS = ("title", "year", "date")


@command
@click.argument("run", type=PATH, default="run")
@options_of(DocumentOptions)
@THEMES_OPTION
@click.option("--out", type=PATH, metavar="FILE.csv", help="Write the documents to this file, with all their columns.")
def documents(run: Path, themes: bool, out: Path | None, **options: Any) -> None:
    """Find documents on a topic, or like a given text.

    Give one of --topic, --like and --text. RUN is the folder that train wrote, and is `run` by default.

    \b
    Examples:
      ldacluster documents run --topic 7 --full
      ldacluster documents run --topic 7 --min 0.3 --out about-7.csv
      ldacluster documents run --text 'insulin lowered fasting glucose'
    """
    from lda_cluster import api

    found = api.load(run, themes=themes).documents(out=out, **options)
    score = "is about the topic" if options["topic"] is not None else "has the same topics"
    heading = f"A percentage says how much of the whole document {score}."
    listed = "\n\n".join([heading, *map(_entry, found)]) if found else "No document scores enough. Try a lower --min."
    show({"documents": found}, f"Wrote {len(found):,} documents to {out}." if out else listed, summary=bool(out))


def _entry(record: dict[str, Any]) -> str:
    from lda_cluster.analysis.documents import OWN_FIELDS

    columns = [(name, cell) for name, cell in record.items() if cell and name not in (*OWN_FIELDS, "text")]
    columns.sort(key=lambda column: column[0].casefold() not in FIRST_COLUMNS)
    about = "; ".join(f"{name}: {cell[:COLUMN_CHARACTERS]}" for name, cell in columns[:SHOWN_COLUMNS])
    lines = [line for text in (about, record["excerpt"]) for line in textwrap.wrap(printable(text), LINE_WIDTH)]
    return "\n".join([f"{record['score']:>5.0%}  {printable(record['id'])}", *(INDENT + line for line in lines)])
