"""Whether a new model may replace the published one."""

from dataclasses import dataclass, replace

import numpy as np

from lda_cluster.analysis.matched import pieces
from lda_cluster.analysis.perplexity import complete, learned_rows
from lda_cluster.core.model import Model
from lda_cluster.rerun.tuning import (
    FEWEST_DOCUMENTS_FOR_HOLDOUT,
    FEWEST_SCORED_TOKENS,
    HELD_OUT_DOCUMENTS,
    LEAST_HOLDOUT,
    MOST_HOLDOUT,
    MOST_SCORED_DOCUMENTS,
    SCORING_ETA,
)
from lda_cluster.store.corpus import Corpus


def default_holdout(documents: int) -> float:
    if documents < FEWEST_DOCUMENTS_FOR_HOLDOUT:
        return 0.0
    return round(min(max(LEAST_HOLDOUT, HELD_OUT_DOCUMENTS / documents), MOST_HOLDOUT), 4)


def next_holdout(held_before: float, documents: int) -> float:
    """The share to hold out. Once set it never rises, because a document that was trained on cannot test a model."""
    return min(held_before or 1, default_holdout(documents))


@dataclass(frozen=True)
class Comparison:
    documents: int
    tokens: float
    before: float | None  # perplexity
    after: float | None
    carried: float = 0.0  # what the published model had lost already

    @property
    def worsening(self) -> float | None:
        """The relative rise in perplexity, or None if too little is held out to tell."""
        return (
            self.after / self.before - 1 if self.before and self.after and self.tokens >= FEWEST_SCORED_TOKENS else None
        )

    @property
    def accumulated(self) -> float:
        """The loss since the best version. A gain makes up for earlier losses, but excuses no later one."""
        return max(0.0, (1 + self.carried) * (1 + (self.worsening or 0)) - 1)

    def exceeds(self, limit: float) -> bool:
        """A model that is no worse than the published one always passes."""
        return (self.worsening or 0) > 0 and self.accumulated > limit


def compare_models(old: Model, new: Model, corpus: Corpus, seen_keys: np.ndarray, threads: int | None) -> Comparison:
    """Score both models on the held-out documents. Both have the corpus's words as rows.

    Each is renormalised over the words that both have learned, or the new one would score worse for knowing more words.
    `seen_keys` are documents that the old model was trained on under another id, which are left out.
    """
    word_rows = corpus.vocabulary.word_rows
    shared = np.minimum(learned_rows(old, word_rows), learned_rows(new, word_rows)) >= 0
    if not shared.any():
        return Comparison(0, 0, None, None)
    rows = np.where(shared, np.cumsum(shared) - 1, -1).astype(np.int32)
    sample = int(MOST_SCORED_DOCUMENTS / corpus.holdout) if corpus.holdout else None
    scores = []
    for model in (old, new):
        model = Model.of(model.rows.take(word_rows[shared]), model.unit, model.alpha, model.eta)
        work = pieces(corpus, rows, max(old.n_topics, new.n_topics), "held_out", at_most=sample)
        unseen = (piece.documents.select(~np.isin(piece.documents.keys, seen_keys)) for piece in work)
        scores.append(complete(replace(model, eta=model.eta or SCORING_ETA), filter(len, unseen), threads))
    return Comparison(scores[0].documents, scores[0].tokens, scores[0].perplexity, scores[1].perplexity)
