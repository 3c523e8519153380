"""The quality of each topic."""

import math
from dataclasses import dataclass

import numpy as np

from lda_cluster.analysis.align import nearest, profiles
from lda_cluster.analysis.coherence import coherence
from lda_cluster.analysis.matched import model_rows
from lda_cluster.analysis.words import TopicWords
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.trained import TrainedModel

TOP_WORDS = 10
DUPLICATE_ABOVE = 0.75  # similarity
INCOHERENT_BELOW = 0.0  # NPMI: its top words meet less often than by chance
GENERIC_BELOW = 0.5  # divergence from the corpus, in nats and as a share of the median topic's
TINY_BELOW = 0.02  # of the mean topic's tokens


@dataclass(frozen=True)
class Diagnosis:
    id: int
    label: str | None
    tokens: float
    share: float
    words: list[str]
    npmi: float | None
    exclusivity: float | None  # the mean, over its top words, of p(w|k) / Σ_j p(w|j)
    divergence: float | None  # Kullback-Leibler, from the corpus's word frequencies
    nearest: int | None  # a topic id
    similarity: float | None
    flags: list[str]  # unused, tiny, incoherent, generic, duplicate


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


def diagnose(
    trained: TrainedModel, corpus: Corpus | None, top_words: int = TOP_WORDS, threads: int | None = None
) -> Diagnostics:
    """NPMI is counted in the corpus's training documents, and left out if there is no corpus."""
    model, ranked, ids = trained.model, TopicWords(trained.model), trained.topic_ids.tolist()
    tops = [ranked.top(topic, top_words) for topic in range(model.n_topics)]
    rows, used, sizes = [words for words, _ in tops], ranked.used, model.topic_tokens
    npmi, absent = np.full(model.n_topics, np.nan), np.empty(0, int)
    if corpus is not None:
        scored = coherence(rows, corpus, model_rows(trained, corpus), "training", threads)
        npmi, absent = scored.npmi, scored.absent

    exclusivity, divergence = np.full((2, model.n_topics), np.nan)
    everywhere = ranked.sum_over_topics(ranked.inverse_mass * used)
    for topic in np.flatnonzero(used).tolist():
        words, tokens = tops[topic]
        exclusivity[topic] = np.mean(ranked.probability(topic, tokens) / everywhere[words])
        divergence[topic] = _divergence(ranked, topic)
    neighbours, similarities = (column.ravel() for column in nearest(profiles(ranked), 1))
    typical_divergence = np.median(divergence[used]) if used.any() else 0
    flags = {
        "unused": ~used,
        "tiny": used & (sizes < TINY_BELOW * sizes.sum() / max(1, used.sum())),
        "incoherent": npmi < INCOHERENT_BELOW,
        "generic": divergence < GENERIC_BELOW * min(1, typical_divergence),
        "duplicate": similarities > DUPLICATE_ABOVE,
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
