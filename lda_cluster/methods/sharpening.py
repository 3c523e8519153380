"""Keeping the commonest words out of most topics, which makes the topics easier to read and to tell apart.

The likelihood hardly cares whether such a word is spread over all topics or lies in a few general ones, and EM leaves
it spread. So a sweep reads counts in which it has moved a little towards the topics that hold most of it already. It
stays in a topic only where the documents pull it back. The counts that a sweep returns are those of real tokens.
"""

from dataclasses import replace

from lda_cluster.kernels.sharpening import sharpen
from lda_cluster.methods.workspace import ModelRows
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.model import Model

# On abstracts it adds about 0.015 to NPMI, 0.07 to diversity and 0.5% to perplexity. More buys less at a higher price.
STRENGTH = 0.22
# A word with this share of all tokens gets half of the strength. Such words fill the top tens of unrelated topics.
COMMON_SHARE = 0.002
# In a small vocabulary every word has that share, so a common word must also be this many times as frequent as the mean.
COMMON_RATIO = 10
# Common words are up to this share of text without its stop words. Where they are more, each pulls the others along,
# and the full strength would strip the topics of words that are truly theirs.
USUAL_COMMON_TOKENS = 0.35


def _common_count(tokens: float, n_words: int) -> float:
    return max(COMMON_SHARE, COMMON_RATIO / n_words) * tokens


def strength_for(corpus: Corpus) -> float:
    counts = corpus.vocabulary.token_counts[corpus.vocabulary.kept]
    commonness = counts / (counts + _common_count(counts.sum(), len(counts)))
    common_tokens = float((commonness * counts).sum() / counts.sum())
    # Rounded, so that the plan does not depend on the order of a sum.
    return round(STRENGTH * min(1, USUAL_COMMON_TOKENS / common_tokens) ** 3, 3)


def sharpened(rows: ModelRows, model: Model, strength: float) -> ModelRows:
    common_count = _common_count(int(model.totals.sum()), model.n_words)
    return replace(rows, adjust=lambda block: replace(block, counts=sharpen(block, strength, common_count)))
