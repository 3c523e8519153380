"""`effects`: from a run and a question to a table of estimates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from lda_cluster.analysis.columns import Columns, Rows, rows_of
from lda_cluster.analysis.effects.design import Design, Question, Term
from lda_cluster.analysis.effects.regression import estimate
from lda_cluster.analysis.effects.shares import add_tokens, token_shares
from lda_cluster.analysis.matched import model_rows, pieces
from lda_cluster.analysis.spreadsheet import check_csv_path, write_csv
from lda_cluster.analysis.topics import names_of, require_topics
from lda_cluster.errors import InputError
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.passages import is_chunked, starts_document
from lda_cluster.store.trained import TrainedModel

# With fewer degrees of freedom, the skew of topic shares makes intervals cover less often than they say.
FEW_DEGREES = 10
NAMED_TERMS = 5


@dataclass(frozen=True)
class Effect:
    topic: int
    label: str
    term: str
    estimate: float
    std_error: float | None  # None where the term rests on one document or cluster
    low: float | None
    high: float | None
    n: int  # documents


HEADING = [field.name for field in fields(Effect)]


@dataclass(frozen=True, eq=False)
class Effects:
    question: Question
    terms: list[Term]
    # Terms × topics. The last three are NaN where a term has no interval.
    values: np.ndarray
    errors: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    topics: list[int]  # indices: those that were asked for, or else all
    ids: list[int]
    names: list[str]

    def rows(self) -> list[Effect]:
        rows = []
        for topic in self.topics:
            figures = np.column_stack([table[:, topic] for table in (self.values, self.errors, self.lows, self.highs)])
            for term, (value, *others) in zip(self.terms, figures.tolist(), strict=True):
                error, low, high = (None if math.isnan(figure) else figure for figure in others)
                rows.append(
                    Effect(self.ids[topic], self.names[topic], term.name, value, error, low, high, term.documents)
                )
        return rows


def _bounded(terms: list[Term], values: np.ndarray) -> np.ndarray:
    """A share lies between 0 and 1. Differences are left as they are, since bounds would bias them."""
    return np.where([[term.reference is None] for term in terms], values.clip(0, 1), values)


def _some(terms: list[Term], chosen: np.ndarray) -> str:
    names = [terms[index].name for index in np.flatnonzero(chosen)]
    return "; ".join(names[:NAMED_TERMS]) + f"; and {len(names) - NAMED_TERMS} more" * (len(names) > NAMED_TERMS)


def _warn_of_few(question: Question, terms: list[Term], freedom: np.ndarray) -> None:
    unit, of_column = ("value", f" of {question.cluster!r}") if question.cluster else ("document", "")
    if np.isnan(freedom).any():
        listed = _some(terms, np.isnan(freedom))
        log.warning("These have no interval, as they rest on a single %s%s: %s.", unit, of_column, listed)
    if terms[0].reference and np.isnan(freedom[[term.group == terms[0].reference for term in terms]]).all():
        log.warning("Choose a larger group than %s with --reference.", terms[0].reference)
    if (few := freedom < FEW_DEGREES).any():
        log.warning("These rest on few %ss%s, so their intervals are rough: %s.", unit, of_column, _some(terms, few))


def _documents_of(corpus: Corpus, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each document's first row, and each row's document."""
    if not is_chunked(corpus):
        return (each := np.arange(corpus.manifest.documents)), each
    order = np.argsort(np.concatenate([corpus.shard(index).keys[own] for index, own in rows]))
    starts = np.concatenate([starts_document(corpus.shard(index).ids().take(own)) for index, own in rows])[order]
    documents = np.empty_like(order)
    documents[order] = np.cumsum(starts) - 1
    return order[starts], documents


def find_effects(
    trained: TrainedModel,
    corpus: Corpus,
    question: Question,
    topic_ids: Sequence[int] = (),
    threads: int | None = None,
    scratch: Path | None = None,
) -> Effects:
    """The documents' shares wait in a file in `scratch`. Passages are first added up into their documents."""
    require_topics(trained, topic_ids)
    if trained.model.n_topics < 2:
        raise InputError("With only one topic or theme, every document is all of it, so there are no effects.")
    work = list(pieces(corpus, model_rows(trained, corpus), trained.model.n_topics))
    rows = rows_of(work)
    firsts, documents = _documents_of(corpus, rows)
    columns = Columns(corpus, rows)
    chosen = np.flatnonzero(columns.meeting(question.where)[firsts])
    design = Design(question, {name: columns[name].select(firsts[chosen]) for name in question.columns})
    for name, count in design.without_value.items():
        log.warning("Left out: %s of the documents, which have no usable value in %r.", f"{count:,}", name)

    table = token_shares(trained)
    with TemporaryFile(dir=scratch) as file:
        sums = np.asarray(np.memmap(file, np.float32, "w+", shape=(len(firsts), table.shape[1])))
        add_tokens(table, corpus, work, documents, sums, threads)
        tokens = sums.sum(axis=1, dtype=float)
        regression, terms = design.regression(tokens[chosen])
        estimates = estimate(replace(regression, documents=chosen[regression.documents]), sums, tokens)
    _warn_of_few(question, terms, estimates.degrees_of_freedom)
    ids = trained.topic_ids.tolist()
    topics = list(map(ids.index, dict.fromkeys(topic_ids))) or list(range(len(ids)))
    values = _bounded(terms, estimates.values)
    lows, highs = _bounded(terms, values - estimates.margins), _bounded(terms, values + estimates.margins)
    return Effects(question, terms, values, estimates.errors, lows, highs, topics, ids, names_of(trained))


def check_effects_path(out: Path) -> None:
    check_csv_path(out, "a table of effects", HEADING)


def write_effects(out: Path, rows: list[Effect]) -> None:
    write_csv(out, HEADING, (list(vars(row).values()) for row in rows))
