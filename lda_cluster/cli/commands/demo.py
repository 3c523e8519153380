from dataclasses import asdict
from pathlib import Path

import click

from lda_cluster.cli.common import PATH, command, quoted, show
from lda_cluster.paths import exists


@command
@click.option("--out", type=PATH, default="ldacluster-demo", metavar="DIR", help="The folder for its corpus and run.")
def demo(out: Path) -> None:
    """Find 20 topics in two centuries of State of the Union addresses, with two local workers.

    \b
    Example:
      ldacluster demo
    """
    from lda_cluster.analysis.topics import describe
    from lda_cluster.cli.topic_table import topic_table
    from lda_cluster.cluster.placement import Placement
    from lda_cluster.demo import passages
    from lda_cluster.ingest.split import split
    from lda_cluster.methods.settings import Settings
    from lda_cluster.training.train import train

    if not exists(out / "corpus"):
        split(list(passages()), out / "corpus")
    run = train(out / "corpus", out / "run", Settings(topics=20), Placement(nodes=2, launcher="local"))
    topics = describe(run.model())
    advice = f"To explore them in a browser: ldacluster report {quoted(out / 'run')} --out report.html"
    show({"topics": [asdict(topic) for topic in topics]}, f"{topic_table({'': topics})}\n\n{advice}")
