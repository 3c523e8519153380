"""The model that a rerun starts from: the published one, in the new words, with a topic for each new subject."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lda_cluster.analysis.align import profiles
from lda_cluster.analysis.words import TopicWords
from lda_cluster.core.chain import Chain
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows, add_rows
from lda_cluster.methods.registry import method_of
from lda_cluster.methods.regrouping.merging import commonest, ward_costs
from lda_cluster.methods.regrouping.regroup import keep_topics, merge_topics
from lda_cluster.methods.samplers.hdp import max_topics
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.tuning import MOST_COMPARED_TOPICS
from lda_cluster.rerun.subjects import Subject
from lda_cluster.rerun.tuning import (
    COVERING_NEW_WORD_SHARE,
    COVERING_SIMILARITY,
    FEWEST_TOKENS_FOR_SIMILARITY,
    LEAST_SUBJECT_SIZE,
    MOST_NEW_TOPICS_SHARE,
    SAME_TOPIC_SIMILARITY,
)
from lda_cluster.store.trained import TrainedModel
from lda_cluster.store.vocabulary import rows_of_terms
from lda_cluster.training.origin import last_model


def with_new_subjects(start: TrainedModel, subjects: Iterable[Subject], settings: Settings) -> TrainedModel:
    """Give each new subject a topic.

    If the number of topics is fixed, the pairs that cost least are merged to make room. The smaller topic of each pair
    loses its id.
    """
    model, grows = start.model, method_of(settings).learns_topics
    chain = Chain.starting_from(model)
    protected = np.isin(start.topic_ids, list(start.seeded.values()))
    fresh = []
    for subject in subjects:
        if (covering := _covering_topic(model, subject)) is not None:
            protected[covering] = True
        elif subject.tokens.sum() >= LEAST_SUBJECT_SIZE * model.topic_tokens.mean():
            fresh.append(subject)
    fresh.sort(key=lambda subject: -subject.tokens.sum())
    room = max_topics(settings) - model.n_topics if grows else int((~protected).sum()) // 2
    added = min(len(fresh), room, max(1, round(MOST_NEW_TOPICS_SHARE * model.n_topics)))
    if added <= 0:
        return start
    if not grows:
        chain = _with_room(chain, np.flatnonzero(~protected), added)
    for subject in fresh[:added]:
        rows = Rows.from_dense(np.rint(subject.tokens / model.unit)[:, None])
        topic = Model.of(rows, model.unit, np.median(chain.model.alpha, keepdims=True), model.eta)
        chain = _joined(chain, Chain(topic, np.array([-1])))
    if not grows and len(set(model.alpha.tolist())) == 1:
        chain = replace(chain, model=replace(chain.model, alpha=model.alpha))
    return last_model(start, chain)


def _covering_topic(model: Model, subject: Subject) -> int | None:
    """The topic that is already about the subject. It has many of the new words, or resembles the subject."""
    shares, sizes = subject.tokens / subject.tokens.sum(), np.maximum(model.totals, 1)
    filled = model.rows.take(subject.words).column_sums() / sizes
    if filled.max() >= COVERING_NEW_WORD_SHARE * shares[subject.words].sum():
        return int(filled.argmax())
    own = np.flatnonzero(shares)
    rows = model.rows.take(own)
    alike = np.bincount(rows.topics, np.sqrt(rows.counts / sizes[rows.topics] * shares[own][rows.row_indices()]), 1)
    return int(alike.argmax()) if alike.max() >= COVERING_SIMILARITY else None


def _with_room(chain: Chain, free: np.ndarray, merges: int) -> Chain:
    """Merge pairs of the `free` topics. Only the smallest are compared, because they are the cheapest to merge."""
    by_size = np.argsort(chain.model.totals[free], kind="stable")
    smallest = free[by_size[:MOST_COMPARED_TOPICS]]
    smallest.sort()
    others = np.setdiff1d(np.arange(chain.model.n_topics), smallest)
    part = keep_topics(chain, smallest)
    rows = part.model.rows
    common = rows.take(commonest(rows.row_sums()))
    merged = merge_topics(part, ward_costs(common, part.model.topic_tokens + 1), np.empty(0, int), merges)
    return _joined(keep_topics(chain, others), merged) if len(others) else merged


def _joined(first: Chain, second: Chain) -> Chain:
    left, right = first.model, second.model
    width = left.n_topics + right.n_topics
    shifted = replace(right.rows, topics=right.rows.topics + left.n_topics, width=width)
    rows = add_rows([replace(left.rows, width=width), shifted])
    model = Model.of(rows, left.unit, np.append(left.alpha, right.alpha), left.eta)
    return Chain(model, np.append(first.origins, second.origins))


def lasting_topics(old: TrainedModel, new: TrainedModel) -> tuple[np.ndarray, np.ndarray]:
    """The new model's topics whose ids the old one has, and the similarity of each to its earlier self."""
    _, before, after = np.intersect1d(old.topic_ids, new.topic_ids, return_indices=True)
    rows = rows_of_terms(old.terms, new.terms)
    shared = np.flatnonzero(rows >= 0)
    was, now = profiles(TopicWords(old.model))[before], profiles(TopicWords(new.model))[after]
    return after, was[:, rows[shared]].multiply(now[:, shared]).sum(axis=1).A1.clip(max=1)


def renumber_changed_topics(start: TrainedModel, trained: TrainedModel) -> TrainedModel:
    """A topic that training has turned to another subject gives up its id and label."""
    if start.model.topic_tokens.mean() < FEWEST_TOKENS_FOR_SIMILARITY:
        return trained
    after, alike = lasting_topics(start, trained)
    strayed = alike < SAME_TOPIC_SIMILARITY
    strayed &= (trained.model.topic_tokens[after] >= 1) & ~np.isin(trained.topic_ids[after], [*trained.seeded.values()])
    origins = np.arange(trained.model.n_topics)
    origins[after[strayed]] = -1
    return last_model(trained, Chain(trained.model, origins))
