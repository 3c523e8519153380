from dataclasses import asdict
from pathlib import Path

import click

from lda_cluster.cli.common import PATH, command, show


@command
@click.argument("run", type=PATH, default="run")
@click.option("--words", type=click.IntRange(1), metavar="N", help="Words a topic.  [default: 10; 8 in the overview]")
@click.option("--overview", is_flag=True, help="Show only five large, five medium and five small topics.")
def topics(run: Path, words: int | None, overview: bool) -> None:
    """Show a model's topics.

    \b
    Example:
      ldacluster topics run --overview
    """
    from lda_cluster.analysis import topics as reading
    from lda_cluster.cli.topic_table import topic_table
    from lda_cluster.store.run import Run

    found = reading.describe(Run(run).model(), words or (8 if overview else 10))
    groups = reading.overview(found) if overview else {"": found}
    show({"topics": [asdict(topic) for group in groups.values() for topic in group]}, topic_table(groups))
