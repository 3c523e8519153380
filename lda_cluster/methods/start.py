"""The first model, when none is given."""

import numpy as np

from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.methods import tuning
from lda_cluster.methods.hashing import stream
from lda_cluster.store.corpus import Corpus

UNIT = 2.0**-16  # of the noise, in tokens


def starting_alpha(n_topics: int) -> float:
    return min(tuning.LARGEST_FIRST_ALPHA, tuning.FIRST_ALPHA_SCALE / n_topics**0.5)


def mean_weight(corpus: Corpus) -> float:
    """The mean weight of a word in a document. It is 1 or more for counts, and far less for TF-IDF."""
    vocabulary = corpus.vocabulary
    return float(corpus.manifest.tokens / vocabulary.document_counts[vocabulary.kept].sum())


def random_start(corpus: Corpus, alpha: np.ndarray, seed: int) -> Model:
    """Topics that are nearly uniform, so that the corpus and not chance decides what they become.

    Starting from random documents ends in clearly worse models. Noise on the common words is enough to break the tie.
    """
    n_topics, frequencies = len(alpha), corpus.vocabulary.document_counts[corpus.vocabulary.kept]
    noisy_words = max(tuning.FEWEST_NOISY_WORDS, tuning.NOISY_CELLS // n_topics)
    common = np.sort(np.argsort(-frequencies, kind="stable")[:noisy_words])
    random = np.random.default_rng(stream(seed, "start"))
    noise = random.integers(1, round(tuning.FIRST_NOISE / UNIT), (len(common), n_topics))
    return Model.of(Rows.from_dense(noise).placed_at(common, len(frequencies)), UNIT, alpha, eta=tuning.FIRST_ETA)
