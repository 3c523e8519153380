from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.common import PATH, THEMES_OPTION, command, show
from lda_cluster.cli.topic_table import topic_table
from lda_cluster.errors import InputError

EXCERPT_WIDTH = 100


@command
@click.argument("run", type=PATH, default="run")
@click.option("--words", type=click.IntRange(1), metavar="N", help="Words a topic.  [default: 10; 8 in the overview]")
@click.option(
    "--relevance",
    type=click.FloatRange(0, 1),
    default=1.0,
    help="1 ranks words by probability. Lower, such as 0.6, favours those that are particular to the topic.",
)
@click.option("--sort", type=click.Choice(["id", "size"]), default="id", help="The order of the topics.")
@click.option("--overview", is_flag=True, help="Show only five large, five medium and five small topics.")
@click.option("--search", metavar="WORD", help="Show the topics that use this word, the heaviest user first.")
@click.option("--topic", type=int, multiple=True, metavar="ID", help="Show only this topic. May be repeated.")
@click.option("--documents", type=click.IntRange(0), default=0, metavar="N", help="Show each topic's N best documents.")
@click.option("--label", multiple=True, metavar="ID=TEXT", help="Name a topic for good; ID= removes the name.")
@click.option(
    "--labels", "labels_file", type=PATH, metavar="FILE", help="Take the labels from a table that --out wrote."
)
@click.option("--out", type=PATH, metavar="FILE.csv", help="Write a table of the topics: id, label, share and words.")
@click.option("--by", metavar="COLUMN", help="Show each group's own words within a topic.")
@click.option("--correlations", type=PATH, metavar="FILE.csv", help="Write which topics occur in the same documents.")
@THEMES_OPTION
def topics(
    run: Path,
    words: int | None,
    relevance: float,
    sort: str,
    overview: bool,
    search: str | None,
    topic: tuple[int, ...],
    documents: int,
    label: tuple[str, ...],
    labels_file: Path | None,
    out: Path | None,
    by: str | None,
    correlations: Path | None,
    themes: bool,
) -> None:
    """Show, search and label a model's topics.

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
    by_id = {found.id: found for found in model.topics(words or (8 if overview else 10), relevance)}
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
            notes[id_] += [f"{one.proportion:>6.0%}  {one.id}  {one.excerpt[:EXCERPT_WIDTH]}".rstrip() for one in best]
    for id_, by_group in (model.group_words(by, words or 10) if by else {}).items():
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
