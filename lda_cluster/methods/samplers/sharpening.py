"""Keeping the commonest words out of most topics, which makes the topics easier to read and to tell apart.

The likelihood hardly cares whether such a word is spread over all topics or lies in a few general ones, and EM leaves
it spread. So a sweep reads counts in which it has moved a little towards the topics that hold most of it already. It
stays in a topic only where the documents pull it back. The counts that a sweep returns are those of real tokens.
"""

from dataclasses import replace

import numpy as np

from lda_cluster.core.model import Model
from lda_cluster.kernels.sharpening import sharpen
from lda_cluster.methods import tuning
from lda_cluster.methods.workspace import ModelRows
from lda_cluster.store.corpus import Corpus


def _common_count(tokens: float, n_words: int) -> float:
    return max(tuning.COMMON_WORD_SHARE, tuning.COMMON_WORD_RATIO / n_words) * tokens


def strength_for(corpus: Corpus) -> float:
    counts = corpus.vocabulary.token_counts[corpus.vocabulary.kept]
    commonness = counts / (counts + _common_count(counts.sum(), len(counts)))
    common_tokens = float((commonness * counts).sum() / counts.sum())
    # Rounded, so that the plan does not depend on the order of a sum.
    return round(float(np.interp(common_tokens, tuning.COMMON_TOKEN_SHARES, tuning.SHARPENING_STRENGTHS)), 3)


def sharpened(rows: ModelRows, model: Model, strength: float) -> ModelRows:
    common_count = _common_count(int(model.totals.sum()), model.n_words)
    return replace(rows, adjust=lambda block: replace(block, counts=sharpen(block, strength, common_count)))
