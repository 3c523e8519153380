"""Keeping the commonest words out of most topics, which makes the topics easier to read and to tell apart.

The likelihood hardly cares whether such a word is spread over all topics or lies in a few general ones, and EM leaves
it spread. So a sweep reads counts in which it has moved a little towards the topics that hold most of it already. It
stays in a topic only where the documents pull it back. The counts that a sweep returns are those of real tokens.
"""

from dataclasses import replace

import numpy as np

from lda_cluster.core.model import Model
from lda_cluster.kernels.sharpening import sharpen
from lda_cluster.methods.workspace import ModelRows
from lda_cluster.store.corpus import Corpus

# The strength, by the share of the tokens that common words hold: a fifth in posts, over a quarter in abstracts, and
# half where stop words are kept. Common words pull each other along, so more of them need less. With too much, the
# topics lose words that are truly theirs.
COMMON_TOKENS, STRENGTHS = (0.19, 0.28, 0.5), (0.3, 0.19, 0.07)
# A word with this share of all tokens gets half of the strength. Such words fill the top tens of unrelated topics.
COMMON_SHARE = 0.002
# In a small vocabulary every word has that share, so a common word must also have this many times the mean count.
COMMON_RATIO = 10


def _common_count(tokens: float, n_words: int) -> float:
    return max(COMMON_SHARE, COMMON_RATIO / n_words) * tokens


def strength_for(corpus: Corpus) -> float:
    counts = corpus.vocabulary.token_counts[corpus.vocabulary.kept]
    commonness = counts / (counts + _common_count(counts.sum(), len(counts)))
    common_tokens = float((commonness * counts).sum() / counts.sum())
    # Rounded, so that the plan does not depend on the order of a sum.
    return round(float(np.interp(common_tokens, COMMON_TOKENS, STRENGTHS)), 3)


def sharpened(rows: ModelRows, model: Model, strength: float) -> ModelRows:
    common_count = _common_count(int(model.totals.sum()), model.n_words)
    return replace(rows, adjust=lambda block: replace(block, counts=sharpen(block, strength, common_count)))
