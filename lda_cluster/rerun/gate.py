"""Whether a new model may replace the published one."""

from dataclasses import dataclass, replace

import numpy as np

from lda_cluster.analysis.matched import pieces
from lda_cluster.analysis.perplexity import complete, learned_rows
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.model import Model

WANTED_DOCUMENTS = 2000
LEAST_HOLDOUT, MOST_HOLDOUT = 0.001, 0.05
SMALLEST_COLLECTION = 100  # below it, no document can be spared
MOST_DOCUMENTS = 20_000
LEAST_TOKENS = 200  # on fewer, chance alone would refuse good models


def default_holdout(documents: int) -> float:
    if documents < SMALLEST_COLLECTION:
        return 0.0
    return round(min(max(LEAST_HOLDOUT, WANTED_DOCUMENTS / documents), MOST_HOLDOUT), 4)


@dataclass(frozen=True)
class Verdict:
    documents: int
    tokens: float
    before: float | None  # perplexity
    after: float | None

    @property
    def worsening(self) -> float | None:
        """None where too little is held out to tell."""
        return self.after / self.before - 1 if self.before and self.after and self.tokens >= LEAST_TOKENS else None

    def exceeds(self, limit: float) -> bool:
        return (self.worsening or 0) > limit


def judge(old: Model, new: Model, corpus: Corpus, threads: int | None) -> Verdict:
    """Both have the corpus's words as rows.

    Each is renormalised over the words that both have learned, or the new one would pay for knowing more.
    """
    word_rows = corpus.vocabulary.word_rows
    shared = np.minimum(learned_rows(old, word_rows), learned_rows(new, word_rows)) >= 0
    if not shared.any():
        return Verdict(0, 0, None, None)
    rows = np.where(shared, np.cumsum(shared) - 1, -1).astype(np.int32)
    sample = int(MOST_DOCUMENTS / corpus.holdout) if corpus.holdout else None
    scores = []
    for model in (old, new):
        model = Model.of(model.rows.take(word_rows[shared]), model.unit, model.alpha, model.eta)
        work = pieces(corpus, rows, max(old.n_topics, new.n_topics), "held_out", at_most=sample)
        # Without smoothing, one unlucky token could make a perplexity infinite.
        scores.append(complete(replace(model, eta=model.eta or 1e-6), (piece.documents for piece in work), threads))
    return Verdict(scores[0].documents, scores[0].tokens, scores[0].perplexity, scores[1].perplexity)
