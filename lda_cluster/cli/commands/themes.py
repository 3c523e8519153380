from pathlib import Path

import click

from lda_cluster.analysis.tuning import BRIEF_TOP_WORDS
from lda_cluster.cli.common import PATH, command, show
from lda_cluster.cli.config import read_yaml
from lda_cluster.cli.topic_table import named, printable


@command
@click.argument("run", type=PATH, default="run")
@click.option("--groups", type=int, metavar="N", help="Make this many themes, by putting similar topics together.")
@click.option("--file", type=PATH, metavar="FILE.yaml", help="Take each theme's name and topics from this file.")
def themes(run: Path, groups: int | None, file: Path | None) -> None:
    """Group many topics into a few themes.

    The themes are stored in the run, and other commands use them when you give --themes. With no option, it shows
    the stored themes. RUN is the folder that train wrote, and is `run` by default.

    \b
    Examples:
      ldacluster themes run --groups 5
      ldacluster themes run --file themes.yaml    # with lines such as   Foreign affairs: [3, 7, 12]
    """
    from lda_cluster import api

    model = api.load(run)
    members = model.themes(groups=groups, named=(read_yaml(file) or {}) if file else None)
    topics = {topic.id: topic for topic in model.topics(BRIEF_TOP_WORDS)}
    records, lines = [], [f"Theme  {'Share':>6}  Name, and topics"]
    for number, (name, ids) in enumerate(members.items()):
        share = sum(topics[id_].share for id_ in ids)
        records.append({"id": number, "name": name, "share": share, "topics": ids})
        lines.append(f"{number:>5}  {share:>6.1%}  {printable(name)}")
        lines += [f"{id_:>19}  {named(topics[id_].label, topics[id_].words)}" for id_ in ids]
    show({"themes": records}, "\n".join(lines))
