from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from lda_cluster.analysis.options import TopicOptions
from lda_cluster.analysis.tuning import BRIEF_TOP_WORDS, TOP_WORDS
from lda_cluster.cli.common import PATH, THEMES_OPTION, command, show
from lda_cluster.cli.declared import options_of
from lda_cluster.cli.topic_table import topic_table
from lda_cluster.cli.tuning import EXCERPT_CHARACTERS
from lda_cluster.errors import InputError


@command
@click.argument("run", type=PATH, default="run")
@options_of(TopicOptions)
@click.option(
    "--search", metavar="WORD", help="Show the topics that use this word, starting with the one that uses it most."
)
@click.option(
    "--label",
    multiple=True,
    metavar="ID=TEXT",
    help="Give a topic a label, which is stored in the run. ID= with no text removes it. You can repeat this option.",
)
@click.option(
    "--labels",
    "labels_file",
    type=PATH,
    metavar="FILE",
    help="Store the labels that you typed into the table of --out.",
)
@click.option("--out", type=PATH, metavar="FILE.csv", help="Write a table of each topic's id, label, share and words.")
@click.option(
    "--by",
    metavar="COLUMN",
    help="Within each topic, show the words that each group of this column uses more than the other groups do.",
)
@click.option(
    "--correlations", type=PATH, metavar="FILE.csv", help="Write a table of which topics occur in the same documents."
)
@THEMES_OPTION
def topics(
    run: Path,
    words: int | None,
    relevance: float,
    sort: str,
    overview: bool,
    search: str | None,
    topic: tuple[int, ...],
    documents: int | None,
    label: tuple[str, ...],
    labels_file: Path | None,
    out: Path | None,
    by: str | None,
    correlations: Path | None,
    themes: bool,
) -> None:
    """Show, search and label a model's topics.

    RUN is the folder that train wrote, and is `run` by default.

    \b
    Examples:
      ldacluster topics run --overview
      ldacluster topics run --search insulin --documents 3
      ldacluster topics run --label '7=Diabetes care'
      ldacluster topics run --out topics.csv      # type labels into it, and then:
      ldacluster topics run --labels topics.csv
    """
    from lda_cluster import api
    from lda_cluster.analysis import topics as reading
    from lda_cluster.analysis.search import searched_rows

    model = api.load(run, themes=themes)
    labels = dict(map(_parse_label, label))
    reading.require_topics(model.trained, topic)
    if labels_file:
        model.label(labels_file)
    if labels:
        model.label(labels)
    described = model.topics(words or (BRIEF_TOP_WORDS if overview else TOP_WORDS), relevance)
    by_id = {found.id: found for found in described}
    matches = {} if search is None else model.search(search)
    wanted = set(topic or (() if out else labels) or by_id)
    chosen = [by_id[id_] for id_ in (sorted(by_id) if search is None else matches) if id_ in wanted]
    if sort == "size":
        chosen = reading.by_size(chosen)
    groups = reading.overview(chosen) if overview else {"": chosen}

    records: dict[int, dict[str, Any]] = {
        found.id: vars(found) | ({"size": size} if size else {}) for size, group in groups.items() for found in group
    }
    notes = defaultdict(list)
    searched = [] if search is None else model.trained.spellings.take(searched_rows(model.trained, search)).tolist()
    uses = f"of the uses of {' and '.join(map(repr, searched))}{', on average' * (len(searched) > 1)}"
    for id_ in matches.keys() & records:
        records[id_]["word_share"] = matches[id_]
        notes[id_].append(f"{matches[id_]:>6.0%}  {uses}")
    for id_, best in (model.best_documents(documents) if documents else {}).items():
        if id_ in records:
            records[id_]["documents"] = list(map(asdict, best))
            notes[id_] += [
                f"{one.proportion:>6.0%}  {one.id}  {one.excerpt[:EXCERPT_CHARACTERS]}".rstrip() for one in best
            ]
    for id_, by_group in (model.group_words(by, words or TOP_WORDS) if by else {}).items():
        if id_ in records:
            records[id_]["groups"] = list(map(asdict, by_group))
            notes[id_] += [f"{'':8}{one.group}: {' '.join(one.words)}" for one in by_group if one.words]
    if correlations:
        model.correlations(correlations)
    if out:
        model.write_topics(out, [found for group in groups.values() for found in group])
    written = "".join(f"\nWrote {path}." for path in (out, correlations) if path)
    show({"topics": list(records.values())}, topic_table(groups, notes) + written)


def _parse_label(given: str) -> tuple[int, str]:
    topic_id, equals, text = given.partition("=")
    if not equals or not topic_id.strip().isdecimal() or len(topic_id) > 20:
        raise InputError(f"--label takes a topic's id and its name, such as '7=Diabetes care', not {given!r}.")
    return int(topic_id), text
