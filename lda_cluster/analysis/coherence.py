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


@dataclass(frozen=True, eq=False)
class WordPairs:
    """Every pair of each topic's top words, as `count_together` takes them. Slot 0 is for all other words."""

    words: np.ndarray  # the model's row for each slot from 1
    slot_of: np.ndarray  # for each of the corpus's stored words
    slots: np.ndarray  # pairs × 2, topic after topic
    per_topic: list[int]  # how many pairs

    @classmethod
    def of(cls, top_words: list[np.ndarray], word_rows: np.ndarray) -> WordPairs:
        words = np.unique(np.concatenate(top_words))
        slot_of_row = np.zeros(max(words.max(initial=0), word_rows.max()) + 2, np.int32)  # the last stands for row -1
        slot_of_row[words] = np.arange(1, len(words) + 1)
        upper = {length: np.column_stack(np.triu_indices(length, 1)) for length in set(map(len, top_words))}
        by_topic = [slot_of_row[top][upper[len(top)]] for top in top_words]
        return cls(words, slot_of_row[word_rows], np.concatenate(by_topic), list(map(len, by_topic)))

    @property
    def n_slots(self) -> int:
        return len(self.words) + 1

    def means(self, scores: np.ndarray, scored: np.ndarray) -> np.ndarray:
        """Each topic's mean, or NaN. `scored` marks the pairs that the scores are of."""
        n_topics = len(self.per_topic)
        topics = np.repeat(np.arange(n_topics), self.per_topic)[scored]
        sums, sizes = np.bincount(topics, scores, n_topics), np.bincount(topics, minlength=n_topics)
        return np.divide(sums, sizes, out=np.full(n_topics, np.nan), where=sizes > 0)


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
    pairs = WordPairs.of(top_words, word_rows)
    # A word paired with itself gives its own count.
    alone = np.arange(pairs.n_slots, dtype=np.int32).repeat(2).reshape(-1, 2)
    wanted = np.concatenate([alone, pairs.slots])

    documents, counts = 0, np.zeros(len(wanted), np.int64)
    for size, counted in ordered_map(
        lambda batch: (len(batch), count_together(batch, pairs.slot_of, pairs.n_slots, wanted)),
        corpus.read(part=part),
        threads,
    ):
        documents, counts = documents + size, counts + counted

    single, together = counts[: len(alone)], counts[len(alone) :]
    first, second = single[pairs.slots.T]
    present = (first > 0) & (second > 0)
    scores = npmi(together[present], first[present], second[present], documents)
    return Coherence(pairs.means(scores, present), pairs.words[single[1:] == 0])
