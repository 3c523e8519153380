"""The quality of each topic."""

import math
from dataclasses import dataclass

import numpy as np

from lda_cluster.analysis.align import nearest, profiles
from lda_cluster.analysis.coherence import coherence
from lda_cluster.analysis.links import linked_shares
from lda_cluster.analysis.matched import model_rows
from lda_cluster.analysis.narrow import filled_by_one
from lda_cluster.analysis.tuning import (
    ALIKE_ABOVE,
    BACKGROUND_ALPHA,
    COMMONEST_WORDS,
    DUPLICATE_ABOVE,
    GENERIC_BELOW,
    GENERIC_WORDS,
    INCOHERENT_BELOW,
    NARROW_ABOVE,
    OWN_SHARE,
    SHARED_WORDS,
    TELLING_NPMI,
    TINY_BELOW,
    TOP_WORDS,
)
from lda_cluster.analysis.words import TopicWords, largest
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.trained import TrainedModel


@dataclass(frozen=True)
class Diagnosis:
    id: int
    label: str | None
    tokens: float
    share: float
    words: list[str]
    npmi: float | None
    linked: float | None  # the share of its pairs of top words that are linked, less the share that keep apart
    exclusivity: float | None  # the mean, over its top words, of p(w|k) / Σ_j p(w|j)
    divergence: float | None  # Kullback-Leibler, from the corpus's word frequencies
    nearest: int | None  # a topic id
    similarity: float | None
    flags: list[str]  # unused, tiny, incoherent, narrow, generic, duplicate


@dataclass(frozen=True)
class Diagnostics:
    npmi: float | None  # the mean over topics
    diversity: float  # the share of all top words that are distinct
    absent_words: list[str]  # top words that the corpus lacks, left out of NPMI
    topics: list[Diagnosis]


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _divergence(ranked: TopicWords, topic: int) -> float:
    words, tokens = ranked.of(topic)
    shares = tokens / tokens.sum()
    return float(shares @ np.log(shares / ranked.word_probabilities[words]))


def _common_words(ranked: TopicWords, tops: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """How many of each topic's top words are among the corpus's commonest, and not its own."""
    totals = ranked.word_tokens
    common = np.zeros(len(totals), bool)
    common[largest(totals, COMMONEST_WORDS)] = True
    alpha = ranked.model.alpha
    own_shares = np.where(alpha > BACKGROUND_ALPHA * alpha.mean(), np.inf, OWN_SHARE)
    return np.array(
        [
            np.sum(common[words] & (tokens < share * totals[words]))
            for (words, tokens), share in zip(tops, own_shares, strict=True)
        ]
    )


def _seldom_meet(npmi: np.ndarray) -> np.ndarray:
    scored = npmi[~np.isnan(npmi)]
    return (npmi < 0) & (len(scored) > 0 and np.median(scored) > TELLING_NPMI)


def diagnose(
    trained: TrainedModel, corpus: Corpus | None, top_words: int = TOP_WORDS, threads: int | None = None
) -> Diagnostics:
    """NPMI, links and `narrow` come from the corpus's training documents, and are left out without one."""
    model, ranked, ids = trained.model, TopicWords(trained.model), trained.topic_ids.tolist()
    tops = [ranked.top(topic, top_words) for topic in range(model.n_topics)]
    rows, used, sizes = [words for words, _ in tops], ranked.used, model.topic_tokens
    # The flags' thresholds suit ten words, however many are scored.
    tens = tops if top_words == TOP_WORDS else [ranked.top(topic, TOP_WORDS) for topic in range(model.n_topics)]
    tiny = used & (sizes < TINY_BELOW * sizes.sum() / max(1, used.sum()))
    npmi, linked = np.full((2, model.n_topics), np.nan)
    absent = np.empty(0, int)
    incoherent, narrow = np.zeros((2, model.n_topics), bool)
    if corpus is not None:
        word_rows = model_rows(trained, corpus)
        scored = coherence(rows, corpus, word_rows, "training", threads)
        npmi, absent = scored.npmi, scored.absent
        ten_rows = [words for words, _ in tens]
        linked = linked_shares(ten_rows, corpus, word_rows, threads)
        of_ten = scored if tens is tops else coherence(ten_rows, corpus, word_rows, "training", threads)
        incoherent = (linked < INCOHERENT_BELOW) | _seldom_meet(of_ten.npmi)
        limits = np.where(used & ~tiny, NARROW_ABOVE * sizes, np.inf)
        narrow = filled_by_one(trained, corpus, word_rows, limits, threads)

    exclusivity, divergence = np.full((2, model.n_topics), np.nan)
    everywhere = ranked.sum_over_topics(ranked.inverse_mass * used)
    for topic in np.flatnonzero(used).tolist():
        words, tokens = tops[topic]
        exclusivity[topic] = np.mean(ranked.probability(topic, tokens) / everywhere[words])
        divergence[topic] = _divergence(ranked, topic)
    neighbours, similarities = (column.ravel() for column in nearest(profiles(ranked), 1))
    typical_divergence = np.median(divergence[used]) if used.any() else 0
    near_corpus = divergence < GENERIC_BELOW * min(1, typical_divergence)
    shared = np.array([len(np.intersect1d(tens[one][0], tens[other][0])) for one, other in enumerate(neighbours)])
    flags = {
        "unused": ~used,
        "tiny": tiny,
        "incoherent": incoherent,
        "narrow": narrow,
        "generic": near_corpus | (_common_words(ranked, tens) >= GENERIC_WORDS),
        "duplicate": similarities > np.where(shared >= SHARED_WORDS, ALIKE_ABOVE, DUPLICATE_ABOVE),
    }
    shares = sizes / (sizes.sum() or 1)
    topics = [
        Diagnosis(
            id=ids[topic],
            label=trained.labels.get(ids[topic]),
            tokens=float(sizes[topic]),
            share=float(shares[topic]),
            words=trained.spellings.take(rows[topic]).tolist(),
            npmi=_number(npmi[topic]),
            linked=_number(linked[topic]),
            exclusivity=_number(exclusivity[topic]),
            divergence=_number(divergence[topic]),
            nearest=ids[neighbours[topic]] if similarities[topic] else None,
            similarity=float(similarities[topic]) or None,
            flags=[name for name, raised in flags.items() if raised[topic]],
        )
        for topic in range(model.n_topics)
    ]
    listed = np.concatenate(rows)
    return Diagnostics(
        npmi=None if np.isnan(npmi).all() else float(np.nanmean(npmi)),
        diversity=len(np.unique(listed)) / max(1, len(listed)),
        absent_words=trained.spellings.take(absent).tolist(),
        topics=topics,
    )
