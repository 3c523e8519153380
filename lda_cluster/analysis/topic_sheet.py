"""A paper's table of topics, and the labels that a user has typed into it."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lda_cluster.analysis.spreadsheet import check_csv_path, without_apostrophe, write_csv
from lda_cluster.analysis.topics import Topic, describe, require_topics
from lda_cluster.analysis.tuning import CHECKED_RELEVANCES, CHECKED_WORDS
from lda_cluster.errors import InputError
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.reading import Input
from lda_cluster.paths import status_of
from lda_cluster.store.themes import ThemedModel
from lda_cluster.store.trained import TrainedModel

COLUMNS = ("label", "share", "words")  # after `id` or, so that no theme's name becomes a topic's label, `theme`
TOPIC_ID = re.compile(r"(?:topic[ _]?)?(\d{1,18})(?:[.,]0+)?", re.ASCII | re.IGNORECASE)


def _rows(path: Path, first: str) -> Iterator[tuple[str, str, str]]:
    """The id, label and words of each. They are read as documents are, so any spreadsheet's file will do."""
    # The ids are read as the text, since a text loses placeholders such as `None` and other columns do not.
    table = Input.of(path, ReadOptions(id_column="none", text_column=[first]), ids_may_repeat=True)
    table.findings.least_level = logging.WARNING  # The usual notes speak of documents, and would confuse here.
    for batch in table.batches():
        columns = {name.casefold(): cells for name, cells in batch.columns.items()}
        blank = [""] * len(batch.texts)
        yield from zip(batch.texts, columns.get("label", blank), columns.get("words", blank), strict=True)


def _read(path: Path, first: str = "id") -> tuple[dict[int, str], dict[int, str]]:
    labels: dict[int, str] = {}
    words: dict[int, str] = {}
    for id_, cell, listed in _rows(path, first):
        label = " ".join(without_apostrophe(cell.strip()).split())
        if not (found := TOPIC_ID.fullmatch(id_.strip())):
            if label:
                raise InputError(f"{path}: the label {label[:40]!r} has {id_[:40]!r} in place of a topic's id.")
        elif labels.setdefault(int(found[1]), label) != label:
            raise InputError(f"{path} has two labels for topic {found[1]}.")
        elif listed.strip():
            words[int(found[1])] = listed
    return labels, words


def read_labels(path: Path, trained: TrainedModel) -> dict[int, str]:
    """Only those that are filled in. A table whose words are not those of these topics is refused."""
    labels, words = _read(path)
    require_topics(trained, labels)
    fitting = {
        topic.id
        for relevance in CHECKED_RELEVANCES
        for topic in describe(trained, CHECKED_WORDS, relevance)
        if re.split(r"[\s,;]+", without_apostrophe(words.get(topic.id, "")).strip())[0] in topic.words
    }
    if 2 * len(fitting) < len(words):
        raise InputError(f"The words in {path} are not those of this run's topics. Is it the table of another run?")
    if not (filled := {id_: label for id_, label in labels.items() if label}):
        raise InputError(f"{path} has no labels. Type them into a column named 'label'.")
    return filled


def write_sheet(out: Path, topics: Sequence[Topic], trained: TrainedModel, former_labels: dict[int, str]) -> None:
    """An earlier table is replaced only if the run has, or has just had, all of its labels."""
    kind, first = ("themes", "theme") if isinstance(trained, ThemedModel) else ("topics", "id")
    check_csv_path(out, f"a table of {kind}", (first, *COLUMNS))
    typed = _read(out, first)[0] if (status := status_of(out)) and status.st_size else {}
    if any(label not in ("", trained.labels.get(id_), former_labels.get(id_)) for id_, label in typed.items()):
        raise InputError(f"{out} has labels that the run lacks. Read them with --labels, or choose another --out.")
    write_csv(
        out, (first, *COLUMNS), [(topic.id, topic.label, topic.share, ", ".join(topic.words)) for topic in topics]
    )
