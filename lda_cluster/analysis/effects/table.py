"""`effects`: from a run and a question to a table of estimates."""

import math
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np

from lda_cluster.analysis.effects.design import Design, Term
from lda_cluster.analysis.effects.regression import Estimates, estimate
from lda_cluster.analysis.effects.shares import WholeDocuments, find_shares
from lda_cluster.analysis.matched import model_rows, pieces
from lda_cluster.analysis.options import EffectOptions
from lda_cluster.analysis.spreadsheet import check_csv_path, write_csv
from lda_cluster.analysis.topics import names_of, require_topics
from lda_cluster.analysis.tuning import FEW_DEGREES
from lda_cluster.errors import InputError
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.trained import TrainedModel

NAMED_TERMS, NAMED_TOPICS = 5, 10  # in a warning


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
    options: EffectOptions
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


def intervals(terms: list[Term], estimates: Estimates) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, lows and highs. A share lies between 0 and 1, but bounds would bias a difference."""

    def bounded(values: np.ndarray) -> np.ndarray:
        return np.where([[term.reference is None] for term in terms], values.clip(0, 1), values)

    values = bounded(estimates.values)
    return values, bounded(values - estimates.margins), bounded(values + estimates.margins)


def _some(terms: list[Term], chosen: np.ndarray) -> str:
    """Their groups or periods. A difference is named only if no mean is, since the reference may be the small side."""
    found = [terms[index] for index in np.flatnonzero(chosen)]
    names = [term.condition for term in [term for term in found if term.reference is None] or found]
    return "; ".join(names[:NAMED_TERMS]) + f"; and {len(names) - NAMED_TERMS} more" * (len(names) > NAMED_TERMS)


def _warn_of_few(options: EffectOptions, terms: list[Term], freedom: np.ndarray) -> None:
    unit, of_column = ("value", f" of {options.cluster!r}") if options.cluster else ("document", "")
    if np.isnan(freedom).any():
        listed = _some(terms, np.isnan(freedom))
        log.warning("Some estimates have no interval, as they rest on a single %s%s: %s.", unit, of_column, listed)
    if terms[0].reference and np.isnan(freedom[[term.group == terms[0].reference for term in terms]]).all():
        log.warning("Choose a larger group than %s with --reference.", terms[0].reference)
    if (few := freedom < FEW_DEGREES).any():
        log.warning("Some intervals are rough, as they rest on few %ss%s: %s.", unit, of_column, _some(terms, few))


def _warn_of_confused(names: list[str], confused: np.ndarray) -> None:
    if confused.any():
        log.warning(
            "These topics are nearly the same as others, so their separate effects say little: %s. "
            "Join alike topics with `ldacluster themes`, and give --themes.",
            "; ".join(names[topic] for topic in np.flatnonzero(confused)[:NAMED_TOPICS]),
        )


def find_effects(trained: TrainedModel, corpus: Corpus, options: EffectOptions, scratch: Path | None = None) -> Effects:
    """A large table of the documents' shares waits in `scratch`. Passages are first added up into their documents."""
    require_topics(trained, options.topic)
    if trained.model.n_topics < 2:
        raise InputError("With only one topic or theme, every document is all of it, so there are no effects.")
    documents = WholeDocuments(corpus, list(pieces(corpus, model_rows(trained, corpus), trained.model.n_topics)))
    chosen = np.flatnonzero(documents.columns.meeting(options.where)[documents.firsts])
    design = Design(options, {name: documents.column(name, chosen) for name in options.columns})
    for name, count in design.without_value.items():
        log.warning("Left out: %s of the documents, which have no usable value in %r.", f"{count:,}", name)

    shares, names, ids = (
        find_shares(trained, documents, options.threads, scratch),
        names_of(trained),
        trained.topic_ids.tolist(),
    )
    _warn_of_confused(names, shares.confused)
    regression, terms = design.regression(shares.tokens[chosen], differences=not options.over)
    regression = replace(regression, documents=chosen[regression.documents])
    estimates = estimate(regression, shares.sums, shares.tokens, options.threads)
    _warn_of_few(options, terms, estimates.degrees_of_freedom)
    topics = list(map(ids.index, dict.fromkeys(options.topic))) or list(range(len(ids)))
    values, lows, highs = intervals(terms, estimates)
    return Effects(options, terms, values, estimates.errors, lows, highs, topics, ids, names)


def check_effects_path(out: Path) -> None:
    check_csv_path(out, "a table of effects", HEADING)


def write_effects(out: Path, rows: list[Effect]) -> None:
    write_csv(out, HEADING, (list(vars(row).values()) for row in rows))
