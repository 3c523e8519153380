"""Each document's topic shares, estimated without bias.

Inferred proportions are pulled towards the prior, so a regression on them understates effects in short text. But a
document's word frequencies have the mean Φᵀθ, and any left inverse of Φᵀ gives θ back on average. The one used is
(Φ W Φᵀ)⁻¹ Φ W, where W divides by each word's frequency in the corpus. One document's shares may be negative.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from lda_cluster.analysis.fitting import ordered_map
from lda_cluster.analysis.matched import Piece
from lda_cluster.analysis.topics import names_of, require_few_topics
from lda_cluster.progress import log, progress
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.themes import added_up, ungrouped
from lda_cluster.store.trained import TrainedModel

# Directions of Φ W Φᵀ that are this much weaker than the strongest are only rounding.
LEAST_EIGENVALUE = 1e-9
# A topic's estimates are this many times as noisy as if it shared no words. Real topics reach about 3.
CONFUSED_NOISE = 10


def token_shares(trained: TrainedModel) -> np.ndarray:
    """Words × topics: what a token adds to its document's shares. Its row sums to 1, or to 0 if training never met it.

    Φ is the counts without η. With it, the estimates would not add up to the topics' sizes.
    """
    fitted = ungrouped(trained)
    require_few_topics(fitted, "Effects")
    model, rows = fitted.model, fitted.model.rows
    by_word = np.bincount(rows.row_indices(), rows.counts, model.n_words)
    shape, sizes = (model.n_words, model.n_topics), np.maximum(model.totals, 1)
    # Scaled so that a topic which shares no words has an eigenvalue of 1, and none has more.
    scaled = rows.counts / np.sqrt(sizes)[rows.topics]
    topics = csr_matrix((scaled, rows.topics, rows.offsets), shape)
    weighted = csr_matrix((scaled / by_word[rows.row_indices()], rows.topics, rows.offsets), shape)
    strengths, directions = np.linalg.eigh((topics.T @ weighted).toarray())
    solved = strengths > LEAST_EIGENVALUE
    inverse = directions[:, solved] / strengths[solved] @ directions[:, solved].T
    _warn_of_confused(trained, directions * np.sqrt(model.totals)[:, None], strengths)
    return np.asarray(weighted @ added_up(trained, inverse * np.sqrt(model.totals)), np.float32)


def _warn_of_confused(trained: TrainedModel, directions: np.ndarray, strengths: np.ndarray) -> None:
    variances = added_up(trained, directions.T).T ** 2 @ (1 / strengths.clip(min=LEAST_EIGENVALUE))
    if len(confused := np.flatnonzero(variances > CONFUSED_NOISE**2 * trained.model.totals.clip(min=1))):
        names = names_of(trained)
        log.warning(
            "These topics are nearly the same as others, so their separate effects say little: %s. "
            "Join alike topics with `ldacluster themes`, and give --themes.",
            "; ".join(names[topic] for topic in confused[:10]),
        )


def add_tokens(
    table: np.ndarray,
    corpus: Corpus,
    work: Sequence[Piece],
    documents: np.ndarray,
    sums: np.ndarray,
    threads: int | None,
) -> None:
    """Add each token's row of the table to its document's row of `sums`. `documents` has that of each row of `work`."""
    word_rows = work[0].documents.word_rows
    by_stored_word = np.where(word_rows[:, None] >= 0, table[word_rows], np.float32(0))

    def multiply(piece: Piece) -> np.ndarray:
        shard, first = corpus.shard(piece.shard), piece.rows[0]
        offsets = shard.offsets[first : piece.rows[-1] + 2]
        entries = slice(offsets[0], offsets[-1])
        arrays = shard.counts[entries], shard.words[entries], (offsets - offsets[0]).astype(np.int32)
        return (csr_matrix(arrays, (len(offsets) - 1, len(word_rows))) @ by_stored_word)[piece.rows - first]

    done = 0
    with progress("Estimating", "documents") as advance:
        for products in ordered_map(multiply, work, threads):
            own = documents[done : done + len(products)]
            if (np.diff(own) > 0).all():
                sums[own] += products
            else:
                np.add.at(sums, own, products)
            done += len(products)
            advance(len(products))
