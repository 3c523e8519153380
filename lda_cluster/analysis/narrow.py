"""Topics that one document has made."""

from dataclasses import replace

import numpy as np

from lda_cluster.analysis.best import fit_pieces
from lda_cluster.analysis.matched import pieces
from lda_cluster.analysis.tuning import LONGEST_DOCUMENTS
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.trained import TrainedModel


def filled_by_one(
    trained: TrainedModel, corpus: Corpus, word_rows: np.ndarray, limits: np.ndarray, threads: int | None = None
) -> np.ndarray:
    """Whether some training document has more tokens in each topic than the topic's limit."""
    filled = np.zeros(len(limits), bool)
    if corpus.longest_document <= limits.min():
        return filled
    sizes = np.concatenate([batch.stops - batch.starts for batch in corpus.read()])
    shortest = np.sort(sizes)[-LONGEST_DOCUMENTS:].min(initial=sizes.max(initial=0))
    long_pieces = (
        replace(piece, rows=piece.rows[long], documents=piece.documents.select(long))
        for piece in pieces(corpus, word_rows, len(limits), "training")
        if (long := piece.documents.stops - piece.documents.starts >= shortest).any()
    )
    for _, tokens, proportions in fit_pieces(trained, long_pieces, threads):
        # Proportions are γ, normalised, and γ is the prior plus the document's tokens in each topic.
        alpha = trained.model.alpha
        filled |= (proportions * (tokens[:, None] + alpha.sum()) - alpha > limits).any(axis=0)
    return filled
