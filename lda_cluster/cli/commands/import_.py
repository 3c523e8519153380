from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.common import PATH, command, finish_once_filled, quoted, show
from lda_cluster.cli.config import WordOrPath


@command
@click.argument("model", type=PATH)
@click.option(
    "--vocab",
    type=WordOrPath(),
    metavar="FILE|none",
    help="The words of an lda-c or NumPy model, one on each line.  [default: vocab.txt beside it]",
)
@click.option("--corpus", type=PATH, metavar="CORPUS", help="The model's documents, for commands that need them.")
@click.option("--out", type=PATH, required=True, metavar="RUN", help="A new folder for the run.")
@click.option("--alpha", type=float, metavar="A", help="The prior on each topic.  [default: the model's own]")
@click.option("--stem", metavar="LANGUAGE", help="The model's words are stems, by this language's stemmer or porter.")
@click.option("--encoding", metavar="NAME", help="Such as cp1250.  [default: told from each file]")
def import_(model: Path, out: Path, **options: Any) -> None:
    """Make a run of a model that MALLET, lda-c, scikit-learn or gensim trained.

    MODEL is MALLET's state, word-topic counts or topic-word weights, lda-c's .beta file, or a .npy file of
    topics × words.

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
        lines.append(f"Joined {account.joined_words:,} further words to another form of the same word.")
    if account.known_share is not None:
        lines.append(f"The model knows {account.known_share:.0%} of the corpus's tokens.")
    lines.append(f"Next: ldacluster topics {quoted(out)}")
    show({"out": str(out), **asdict(account)}, "\n".join(lines), summary=True)


import_.name = "import"
