"""Which pairs of a topic's top words are linked: used together more than chance and documents' lengths explain.

NPMI cannot tell. It rewards any common words where documents differ in length, finds nothing where all are long, and
punishes good words that have had no chance to meet where all are short.
"""

from dataclasses import replace

import numpy as np

from lda_cluster.analysis.coherence import WordPairs
from lda_cluster.analysis.fitting import ordered_map
from lda_cluster.analysis.matched import Piece, pieces
from lda_cluster.analysis.tuning import (
    LEAST_LINK_NPMI,
    LINK_DEVIATIONS,
    LINK_SAMPLE_DOCUMENTS,
    LINK_SAMPLE_TOKENS_PER_TOPIC,
    STRATA,
    STRATA_PER_DOUBLING,
)
from lda_cluster.kernels.scores import count_together
from lda_cluster.store.corpus import Corpus


def linked_shares(
    top_words: list[np.ndarray], corpus: Corpus, word_rows: np.ndarray, threads: int | None = None
) -> np.ndarray:
    """For each topic, the share of its pairs that are linked in training documents, less the share that keep apart.

    A document uses a word if it holds it at more than the corpus's rate, since a long one holds every common word.
    """
    pairs, manifest = WordPairs.of(top_words, word_rows), corpus.manifest
    tokens = np.where(word_rows >= 0, corpus.vocabulary.token_counts, 0)
    rates = tokens / (tokens.sum() or 1)
    stored_ids = np.where(word_rows >= 0, np.arange(len(word_rows)), -1).astype(np.int32)

    def count(piece: Piece) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        offsets, words, counts = piece.documents.entries()
        lengths = np.diff(np.concatenate([[0], np.cumsum(counts, dtype=float)])[offsets])
        strata = np.minimum(STRATA_PER_DOUBLING * np.log2(1 + lengths), STRATA - 1).astype(int)
        owners = np.repeat(np.arange(len(lengths)), np.diff(offsets))
        used = np.flatnonzero(counts > lengths[owners] * rates[words])
        edges = np.searchsorted(used, offsets)
        uses = replace(piece.documents, starts=edges[:-1], stops=edges[1:], words=words[used])
        cells = pairs.slot_of[uses.words] * STRATA + strata[owners[used]]
        return (
            np.bincount(strata, minlength=STRATA),
            np.bincount(cells, minlength=pairs.n_slots * STRATA).reshape(-1, STRATA),
            count_together(uses, pairs.slot_of, pairs.n_slots, pairs.slots),
        )

    enough = LINK_SAMPLE_TOKENS_PER_TOPIC * len(top_words) * manifest.documents / (manifest.tokens or 1)
    sample = pieces(corpus, stored_ids, 1, "training", at_most=max(LINK_SAMPLE_DOCUMENTS, round(enough)))
    documents, users = np.zeros(STRATA, int), np.zeros((pairs.n_slots, STRATA), int)
    together = np.zeros(len(pairs.slots), int)
    for counted in ordered_map(count, sample, threads):
        for total, part in zip((documents, users, together), counted, strict=True):
            total += part
    occurs = np.bincount(pairs.slot_of, tokens, pairs.n_slots) > 0
    present = occurs[pairs.slots].all(axis=1)
    return pairs.means(_links(documents, users, pairs.slots, together)[present], present)


def _links(documents: np.ndarray, users: np.ndarray, pairs: np.ndarray, together: np.ndarray) -> np.ndarray:
    """1 for a linked pair, −1 for one that keeps apart, or 0, by the Cochran-Mantel-Haenszel test.

    `documents` is counted by stratum, and `users` by slot and stratum.
    """
    expected, variance = np.zeros((2, len(pairs)))
    for stratum in np.flatnonzero(documents):
        size = documents[stratum]
        first, second = users[:, stratum][pairs.T] / size
        expected += size * first * second
        variance += size**2 * first * (1 - first) * second * (1 - second) / max(1, size - 1)
    # One meeting either way is not counted: it may be all that put the two words in the topic.
    margin = 1 + LINK_DEVIATIONS * np.sqrt(variance)
    # NPMI > LEAST_LINK_NPMI, rearranged to need no logarithm of 0.
    strong = together * (together / max(1, documents.sum())) ** LEAST_LINK_NPMI > expected
    # Where documents fall into eras or genres, even words drawn at random are linked, but as many keep apart.
    return (strong & (together > expected + margin)).astype(int) - (together < expected - margin)
