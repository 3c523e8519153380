"""The JSON that LDAvis and pyLDAvis draw, made here so that topics keep their ids: both would renumber them."""

from typing import Any

import numpy as np

from lda_cluster.analysis.align import profiles
from lda_cluster.analysis.layout import lay_out
from lda_cluster.analysis.tuning import LDAVIS_WORDS, MOST_LDAVIS_TOPICS, RELEVANCE_STEP
from lda_cluster.analysis.words import TopicWords, largest
from lda_cluster.errors import InputError
from lda_cluster.store.trained import TrainedModel


def _saliency(ranked: TopicWords) -> np.ndarray:
    """Of each word: its frequency, times how much it says about the topic (Chuang, Manning and Heer 2012)."""
    sizes = ranked.model.topic_tokens
    topic_shares = np.repeat(sizes / sizes.sum(), np.diff(ranked.offsets))
    word_tokens = ranked.word_tokens[ranked.words]
    terms = ranked.tokens * np.log(ranked.tokens / word_tokens / topic_shares)
    return np.bincount(ranked.words, terms, ranked.model.n_words)


def prepare(trained: TrainedModel) -> dict[str, Any]:
    model, ranked = trained.model, TopicWords(trained.model)
    used, sizes = np.flatnonzero(ranked.used), model.topic_tokens
    if not 0 < len(used) <= MOST_LDAVIS_TOPICS:
        raise InputError(f"LDAvis can show from 1 to {MOST_LDAVIS_TOPICS:,} topics, and {len(used):,} are in use.")
    ids, bars = trained.topic_ids[used].tolist(), min(LDAVIS_WORDS, model.n_words)
    totals = ranked.word_probabilities * sizes.sum()
    # pyLDAvis pastes this JSON into a script element, which "</script>" in a word would end.
    spellings = [word.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}") for word in trained.spellings.tolist()]

    salient, ranks = largest(_saliency(ranked), bars), np.arange(bars, 0, -1.0)
    blocks = [(salient, totals[salient], np.full(bars, "Default"), ranks, ranks)]
    for topic, topic_id in zip(used.tolist(), ids, strict=True):
        words, tokens, _ = ranked.candidates(topic, bars)
        chances = ranked.probability(topic, tokens)
        lifts = chances / ranked.word_probabilities[words]
        category = np.full(len(words), f"Topic{topic_id}")
        blocks.append((words, chances * sizes[topic], category, np.log(chances), np.log(lifts)))
    words, frequencies, categories, log_chances, log_lifts = map(np.concatenate, zip(*blocks, strict=True))

    shown = np.unique(words)
    rows = model.rows.take(shown)
    of_word, tokens = shown[rows.row_indices()], rows.counts * model.unit
    kept = (tokens >= 0.5) & ranked.used[rows.topics]
    places = lay_out(profiles(ranked)[used])
    return {
        "mdsDat": {
            "x": places[:, 0].tolist(),
            "y": places[:, 1].tolist(),
            "topics": ids,
            "cluster": [1] * len(ids),
            "Freq": (100 * sizes[used] / sizes.sum()).tolist(),
        },
        "tinfo": {
            "Term": [spellings[word] for word in words],
            "Freq": frequencies.round(3).tolist(),
            "Total": totals[words].round(3).tolist(),
            "Category": categories.tolist(),
            "logprob": log_chances.round(6).tolist(),
            "loglift": log_lifts.round(6).tolist(),
        },
        "token.table": {
            # Here LDAvis means a circle's place in mdsDat, counted from 1.
            "Topic": np.cumsum(ranked.used)[rows.topics[kept]].tolist(),
            "Freq": (tokens[kept] / totals[of_word[kept]]).clip(max=1).round(4).tolist(),
            "Term": [spellings[word] for word in of_word[kept]],
        },
        "R": bars,
        "lambda.step": RELEVANCE_STEP,
        "plot.opts": {"xlab": "", "ylab": ""},
        "topic.order": ids,
    }
