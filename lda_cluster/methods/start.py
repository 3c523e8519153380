"""The first model, when none is given."""

import numpy as np

from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.methods.hashing import stream
from lda_cluster.store.corpus import Corpus

NOISY_CELLS = 200_000
NOISY_WORDS = 200  # at least
NOISE = 0.4
UNIT = 2.0**-16


def starting_alpha(n_topics: int) -> float:
    """Larger than what is learned in the end, which keeps documents from settling before the topics have."""
    return min(0.2, 1.5 / n_topics**0.5)


def mean_weight(corpus: Corpus) -> float:
    """Of a word in a document: 1 or more for counts, and far less for TF-IDF, which an unscaled α would outweigh."""
    vocabulary = corpus.vocabulary
    return float(corpus.manifest.tokens / vocabulary.document_counts[vocabulary.kept].sum())


def random_start(corpus: Corpus, alpha: np.ndarray, seed: int) -> Model:
    """Topics that are all but uniform, so that the corpus and not chance decides how they part.

    Starting from random documents ends in clearly worse models. Noise on the common words is enough to break the tie.
    """
    n_topics, frequencies = len(alpha), corpus.vocabulary.document_counts[corpus.vocabulary.kept]
    common = np.sort(np.argsort(-frequencies, kind="stable")[: max(NOISY_WORDS, NOISY_CELLS // n_topics)])
    noise = np.random.default_rng(stream(seed, "start")).integers(1, round(NOISE / UNIT), (len(common), n_topics))
    return Model.of(Rows.from_dense(noise).placed_at(common, len(frequencies)), UNIT, alpha, eta=1.0)
