"""NPMI (Bouma 2009) of topics' top words, by the documents that hold them together."""

from dataclasses import dataclass

import numpy as np

from lda_cluster.analysis.fitting import ordered_map
from lda_cluster.kernels.scores import count_together
from lda_cluster.store.corpus import Corpus, Part


@dataclass(frozen=True, eq=False)
class Coherence:
    npmi: np.ndarray  # for each topic; NaN where fewer than two of its words occur
    absent: np.ndarray  # the top words that no document holds


def npmi(together: np.ndarray, first: np.ndarray, second: np.ndarray, documents: int) -> np.ndarray:
    """From counts of documents. It is −1 for words that never meet, and 1 for words that never part."""
    scores = np.where(together == 0, -1.0, 1.0)
    between = (together > 0) & (together < documents)
    joint, apart = together[between] / documents, (first[between] / documents) * (second[between] / documents)
    scores[between] = np.log(joint / apart) / -np.log(joint)
    return scores


def coherence(
    top_words: list[np.ndarray], corpus: Corpus, word_rows: np.ndarray, part: Part = "all", threads: int | None = None
) -> Coherence:
    """`top_words` holds each topic's rows, and `word_rows` the row of each of the corpus's stored words."""
    wanted = np.unique(np.concatenate(top_words))
    if not len(wanted):
        return Coherence(np.full(len(top_words), np.nan), wanted)
    slot_of_row = np.zeros(max(wanted[-1], word_rows.max()) + 2, np.int32)  # the last stands for row -1
    slot_of_row[wanted] = np.arange(1, len(wanted) + 1)
    upper = {length: np.column_stack(np.triu_indices(length, 1)) for length in set(map(len, top_words))}
    by_topic = [slot_of_row[words][upper[len(words)]] for words in top_words]
    # A word paired with itself gives its own count.
    alone = np.arange(len(wanted) + 1, dtype=np.int32).repeat(2).reshape(-1, 2)
    pairs, slot_of = np.concatenate([alone, *by_topic]), slot_of_row[word_rows]

    documents, counts = 0, np.zeros(len(pairs), np.int64)
    for size, counted in ordered_map(
        lambda batch: (len(batch), count_together(batch, slot_of, len(alone), pairs)), corpus.read(part=part), threads
    ):
        documents, counts = documents + size, counts + counted

    single, together = counts[: len(alone)], counts[len(alone) :]
    first, second = single[pairs[len(alone) :].T]
    present = (first > 0) & (second > 0)
    topics = np.repeat(np.arange(len(top_words)), list(map(len, by_topic)))[present]
    scores = npmi(together[present], first[present], second[present], documents)
    sums, sizes = np.bincount(topics, scores, len(top_words)), np.bincount(topics, minlength=len(top_words))
    return Coherence(np.divide(sums, sizes, out=np.full(len(sizes), np.nan), where=sizes > 0), wanted[single[1:] == 0])
