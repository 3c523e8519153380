from dataclasses import asdict
from pathlib import Path

import click

from lda_cluster.cli.common import PATH, command, quoted, show
from lda_cluster.paths import exists


@command
@click.option("--out", type=PATH, default="ldacluster-demo", metavar="DIR", help="Put the corpus and the run here.")
@click.option("--speeches", type=PATH, metavar="FILE.csv", help="Write the speeches to this file, and train nothing.")
def demo(out: Path, speeches: Path | None) -> None:
    """Try ldacluster on the State of the Union addresses.

    It finds 20 topics in two centuries of speeches, with two workers on this machine.

    \b
    Examples:
      ldacluster demo
      ldacluster demo --speeches speeches.csv
    """
    from lda_cluster.demo import PASSAGE_WORDS, read_speeches, write_speeches

    if speeches:
        count = write_speeches(speeches)
        show({"file": str(speeches), "speeches": count}, f"Wrote {count} speeches to {speeches}.", summary=True)
        return

    from lda_cluster.analysis.topics import describe
    from lda_cluster.cli.topic_table import topic_table
    from lda_cluster.cluster.placement import Placement
    from lda_cluster.ingest.split import split
    from lda_cluster.methods.settings import Settings
    from lda_cluster.training.train import train

    if not exists(out / "corpus"):
        split(read_speeches(), out / "corpus", chunk=PASSAGE_WORDS)
    run = train(out / "corpus", out / "run", Settings(topics=20), Placement(nodes=2, launcher="local"))
    topics = describe(run.model())
    advice = f"To explore these topics in a browser, run: ldacluster report {quoted(out / 'run')} --out report.html"
    show({"topics": [asdict(topic) for topic in topics]}, f"{topic_table({'': topics})}\n\n{advice}")
