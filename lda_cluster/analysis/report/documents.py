"""The report's best documents, each with the columns that a citation has."""

import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from lda_cluster.analysis.best import BestDocument, Ranking, fit_pieces
from lda_cluster.analysis.columns import Columns
from lda_cluster.analysis.facets import own_dates
from lda_cluster.analysis.matched import Piece
from lda_cluster.analysis.tuning import LONGEST_CELL
from lda_cluster.ingest.column_names import meaning_of
from lda_cluster.ingest.conditions import values_in
from lda_cluster.ingest.papers import doi_in
from lda_cluster.ingest.scanning import EXCERPT_CHARACTERS
from lda_cluster.ingest.tokens import without_markup
from lda_cluster.store.passages import document_id, is_chunked
from lda_cluster.store.trained import TrainedModel

# The last word of a full excerpt may be cut in two. A longer run of letters is of a script without spaces.
LAST_WORD = re.compile(r"\s+\S{0,20}$")


def _usual_columns(columns: Columns) -> list[str]:
    """Outside a bibliography, a `title` may be a person's, and a `journal` their diary."""
    by_meaning = {meaning_of(name): name for name in reversed(columns.names)}
    is_bibliography = not by_meaning.keys().isdisjoint({"doi", "pmid"}) or {"title", "journal"} <= by_meaning.keys()
    cited = [by_meaning[name] for name in ("title", "journal", "doi") if name in by_meaning and is_bibliography]
    return [*cited, *own_dates(columns)[:1]]


def _plain(text: str) -> str:
    return " ".join(without_markup(text).split())


def _shortened(cell: str) -> str:
    return cell if len(cell) <= LONGEST_CELL else f"{cell[:LONGEST_CELL]}…"


def _entry(best: BestDocument, cells: dict[str, str], own_title: str, *, chunked: bool) -> dict[str, Any]:
    """`own_title` is shown, kept or not, if the text starts with it."""
    excerpt, is_cut = _plain(best.excerpt), len(best.excerpt) >= EXCERPT_CHARACTERS
    title, doi, details = own_title if excerpt.startswith(own_title) else "", "", []
    for name, cell in cells.items():
        if meaning_of(name) == "title":
            title = _plain(cell)
        elif meaning_of(name) == "doi":
            doi = doi_in(cell)
        elif values_in(cell):
            details.append((name, _shortened(cell.strip())))
    excerpt = "" if title.startswith(excerpt) else excerpt.removeprefix(title).lstrip()
    return {
        "id": document_id(best.id) if chunked else best.id,
        "passage": best.id.removeprefix(document_id(best.id))[1:] if chunked else None,
        "proportion": round(best.proportion, 4),
        "excerpt": LAST_WORD.sub("", excerpt) + " …" if is_cut and excerpt else excerpt,
        "title": _shortened(title),
        "doi": doi,
        "details": details,
    }


def _hide_folder(entries: list[dict[str, Any]]) -> None:
    """Files of one name have their paths in their ids, and the start of a path tells whose they are."""
    if with_paths := [entry for entry in entries if entry["id"].startswith("/")]:
        folder = os.path.commonpath(entry["id"].rpartition("/")[0] or "/" for entry in with_paths)
        for entry in with_paths:
            entry["id"] = entry["id"].removeprefix(folder).lstrip("/")


class DocumentList:
    def __init__(self, columns: Columns, names: list[str] | None) -> None:
        self._corpus = columns.corpus
        self._names = _usual_columns(columns) if names is None else list(map(columns.own_name, names))
        self._title = next((name for name in columns.names if meaning_of(name) == "title"), None)

    def data(self, trained: TrainedModel, work: Sequence[Piece], count: int, threads: int | None) -> dict[str, Any]:
        if not count:
            return {}
        ranking = Ranking(trained, self._corpus, count)
        for fitted in fit_pieces(trained, work, threads):
            ranking.add(*fitted)
        places = ranking.places()
        distinct = np.array(sorted(set(places)), int).reshape(-1, 2)
        rows = [(shard, distinct[distinct[:, 0] == shard, 1]) for shard in np.unique(distinct[:, 0]).tolist()]
        columns, number_of = Columns(self._corpus, rows), {tuple(at): n for n, at in enumerate(distinct.tolist())}
        cells = {name: columns[name].tolist() for name in filter(None, [*self._names, self._title])}
        numbers, chunked = (number_of[place] for place in places), is_chunked(self._corpus)

        def entry(best: BestDocument, number: int) -> dict[str, Any]:
            title = _plain(cells[self._title][number]) if self._title else ""
            return _entry(best, {name: cells[name][number] for name in self._names}, title, chunked=chunked)

        best = [[entry(one, next(numbers)) for one in own] for own in ranking.result()]
        _hide_folder([one for own in best for one in own])
        return {"best": best, "kept_columns": self._names}
