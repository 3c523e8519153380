"""Each document's topic shares, estimated without bias.

Inferred proportions are pulled towards the prior, so a regression on them understates effects in short text. But a
document's word frequencies have the mean Φᵀθ, and any left inverse of Φᵀ gives θ back on average. The one used is
(Φ W Φᵀ)⁻¹ Φ W, where W divides by each word's frequency in the corpus. One document's shares may be negative.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from scipy.sparse import csr_matrix

from lda_cluster.analysis.columns import Column, Columns, rows_of
from lda_cluster.analysis.fitting import chunks, ordered_map
from lda_cluster.analysis.matched import Piece
from lda_cluster.analysis.topics import require_few_topics
from lda_cluster.analysis.tuning import CONFUSED_NOISE, MOST_CELLS_IN_MEMORY
from lda_cluster.progress import progress
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.passages import is_chunked, starts_document
from lda_cluster.store.themes import added_up, ungrouped
from lda_cluster.store.trained import TrainedModel

# Directions of Φ W Φᵀ that are this much weaker than the strongest are only rounding.
LEAST_EIGENVALUE = 1e-9


class WholeDocuments:
    """Some of a corpus's rows, where the passages of a document count as one."""

    def __init__(self, corpus: Corpus, work: Sequence[Piece]) -> None:
        self.work, self.columns = work, Columns(corpus, rows := rows_of(work))
        # Each document's first row, and each row's document.
        self.firsts = self.of_row = np.arange(sum(len(own) for _, own in rows))
        if is_chunked(corpus):
            order = np.argsort(np.concatenate([corpus.shard(index).keys[own] for index, own in rows]))
            starts = np.concatenate([starts_document(corpus.shard(index).ids().take(own)) for index, own in rows])
            self.firsts, self.of_row = order[starts[order]], np.empty_like(order)
            self.of_row[order] = np.cumsum(starts[order]) - 1

    def column(self, name: str, documents: np.ndarray | slice = slice(None)) -> Column:
        return self.columns[name].select(self.firsts[documents])


@dataclass(frozen=True, eq=False)
class Shares:
    """A document's shares are its row of `sums` divided by its `tokens`."""

    sums: np.ndarray  # documents × topics
    tokens: np.ndarray
    confused: np.ndarray  # by topic: whether it is so like others that its shares say little


def token_shares(trained: TrainedModel, threads: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Words × topics: what a token adds to its document's shares. Its row sums to 1, or to 0 if training never met it.

    Φ is the counts without η. With it, the estimates would not add up to the topics' sizes. The second result is
    `Shares.confused`.
    """
    fitted = ungrouped(trained)
    require_few_topics(fitted, "Effects")
    model, rows = fitted.model, fitted.model.rows
    by_word = rows.row_sums()
    shape, sizes = (model.n_words, model.n_topics), np.maximum(model.totals, 1)
    # Scaled so that a topic which shares no words has an eigenvalue of 1, and none has more.
    scaled = rows.counts / np.sqrt(sizes)[rows.topics]
    topics = csr_matrix((scaled, rows.topics, rows.offsets), shape)
    weighted = csr_matrix((scaled / by_word[rows.row_indices()], rows.topics, rows.offsets), shape)
    strengths, directions = np.linalg.eigh((topics.T @ weighted).toarray())
    solved = strengths > LEAST_EIGENVALUE
    inverse = directions[:, solved] / strengths[solved] @ directions[:, solved].T
    roots = np.sqrt(model.totals)
    variances = added_up(trained, directions.T * roots) ** 2 / strengths.clip(min=LEAST_EIGENVALUE)[:, None]
    confused = variances.sum(axis=0) > CONFUSED_NOISE**2 * trained.model.totals.clip(min=1)
    by_topic = added_up(trained, inverse * roots)
    table = np.empty((model.n_words, by_topic.shape[1]), np.float32)
    blocks = chunks(*table.shape)
    for block, product in zip(blocks, ordered_map(lambda own: weighted[own] @ by_topic, blocks, threads), strict=True):
        table[block] = product
    return table, confused


def _zeros(shape: tuple[int, int], scratch: Path | None) -> np.ndarray:
    if shape[0] * shape[1] <= MOST_CELLS_IN_MEMORY:
        return np.zeros(shape, np.float32)
    with TemporaryFile(dir=scratch) as file:  # its space lasts as long as the mapping
        return np.asarray(np.memmap(file, np.float32, "w+", shape=shape))


def find_shares(trained: TrainedModel, documents: WholeDocuments, threads: int | None, scratch: Path | None) -> Shares:
    table, confused = token_shares(trained, threads)
    sums, done = _zeros((len(documents.firsts), table.shape[1]), scratch), 0

    def multiply(piece: Piece) -> np.ndarray:
        return piece.documents.to_csr(len(table)) @ table

    with progress("Estimating", "documents") as advance:
        for products in ordered_map(multiply, documents.work, threads):
            own = documents.of_row[done : done + len(products)]
            if (np.diff(own) == 1).all():
                sums[own[0] : own[-1] + 1] += products
            else:
                np.add.at(sums, own, products)
            done += len(products)
            advance(len(products))
    return Shares(sums, sums.sum(axis=1, dtype=float), confused)
