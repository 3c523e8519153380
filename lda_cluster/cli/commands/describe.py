from dataclasses import asdict
from pathlib import Path

import click

from lda_cluster.cli.common import PATH, command, show


@command
@click.argument("run", type=PATH, default="run")
@click.option("--out", type=PATH, metavar="FILE.yaml", help="Write the config to this file, and do not print it.")
def describe(run: Path, out: Path | None) -> None:
    """Describe a run for the methods section of a paper.

    It prints a paragraph on how the model was made, the works to cite, and a config file that reproduces the run.
    RUN is the folder that train wrote, and is `run` by default.

    \b
    Examples:
      ldacluster describe run
      ldacluster describe run --out reproduce.yaml
    """
    from lda_cluster.analysis.description import describe_run
    from lda_cluster.store.run import Run

    found = describe_run(Run(run), out)
    files = [f"Save this beside the config, as {name}\n{content}" for name, content in found.files.items()]
    config = [f"Wrote {out}."] if out else [found.config, *files] if found.config else []
    # The paragraph is one line, so that it can be pasted into a paper.
    sections = {"Methods": [found.paragraph], "Cite": found.citations, "Reproduce": [*found.caveats, "", *config]}
    show(asdict(found), "\n\n".join("\n".join([title, *lines]).rstrip() for title, lines in sections.items()))
