from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from lda_cluster.analysis.options import ImportOptions
from lda_cluster.cli.common import PATH, command, finish_once_filled, quoted, show
from lda_cluster.cli.declared import options_of


@command
@click.argument("model", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="RUN", help="Write the run into this new folder.")
@options_of(ImportOptions)
def import_(model: Path, out: Path, **options: Any) -> None:
    """Import a model that another tool trained.

    The result is a run, which the other commands can use. MODEL is one of MALLET's files (the state, the word-topic
    counts or the topic-word weights), or lda-c's .beta file. For scikit-learn or gensim, save the topics × words
    array as a .npy file.

    \b
    Examples:
      ldacluster import topic-state.gz --corpus corpus --out run
      ldacluster import topics.npy --vocab words.txt --out run
    """
    from lda_cluster.analysis.importing.run import import_model

    finish_once_filled(out)
    account = import_model(model, out, **options)
    lines = [f"Imported {account.topics:,} topics and {account.words:,} words from {account.format}."]
    if account.joined_words:
        lines.append(f"Another {account.joined_words:,} words were forms of those, and were joined to them.")
    if account.known_share is not None:
        lines.append(f"The model knows {account.known_share:.0%} of the corpus's tokens.")
    lines.append(f"To see the topics, run: ldacluster topics {quoted(out)}")
    show({"out": str(out), **asdict(account)}, "\n".join(lines), summary=True)


import_.name = "import"
