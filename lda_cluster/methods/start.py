"""The first model, when none is given."""

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.methods.hashing import scramble, stream
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.model import Model
from lda_cluster.store.rows import Rows

DOCUMENTS_PER_TOPIC = 8
UNIT = 2.0**-16


def _sample(corpus: Corpus, size: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The entries of up to `size` random training documents that have words: (document's rank, word, count)."""
    draws = np.empty(0, np.uint64)
    owners, words, counts = np.empty(0, np.uint64), np.empty(0, np.int32), np.empty(0, np.float32)
    for documents in corpus.read():
        candidates = scramble(documents.keys, seed)
        waiting = np.argsort(candidates)
        # The lowest draws win. Some may turn out to have no words, so go on until no better one is left.
        while len(waiting) and (len(draws) < size or candidates[waiting[0]] < draws[-1]):
            picked, waiting = waiting[:size], waiting[size:]
            offsets, new_words, new_counts = documents.select(picked).entries()
            owners = np.concatenate([owners, np.repeat(candidates[picked], np.diff(offsets))])
            draws = np.sort(np.concatenate([draws, candidates[picked][np.diff(offsets) > 0]]))[:size]
            kept = owners <= draws.max(initial=0)
            owners, words, counts = owners[kept], np.append(words, new_words)[kept], np.append(counts, new_counts)[kept]
    if not len(draws):
        raise InputError(f"{corpus.folder} has no words to train on. Hold out or prune less.")
    return np.searchsorted(draws, owners), words, counts


def random_start(corpus: Corpus, alpha: np.ndarray, seed: int) -> Model:
    """Each topic is a few random documents, like lda-c's seeded start, and every word is possible in it."""
    n_topics = len(alpha)
    ranks, words, counts = _sample(corpus, n_topics * DOCUMENTS_PER_TOPIC, stream(seed, "start"))
    n_documents = int(ranks.max()) + 1
    order = np.lexsort((words, ranks))
    ranks, words, weights = ranks[order], words[order], counts[order].astype(np.float64)
    # With fewer documents than topics, the documents are dealt again. The noise then tells the copies apart.
    rounds = -(-n_topics // n_documents)
    topics = (ranks + n_documents * np.arange(rounds)[:, None]).ravel() % n_topics
    weights = np.tile(weights, rounds)
    weights *= np.random.default_rng(stream(seed, "noise")).uniform(0.5, 1.5, len(weights)) / weights.mean() / UNIT
    rows = Rows.from_entries(np.tile(words, rounds), topics, weights, (corpus.manifest.words, n_topics))
    return Model.of(rows, UNIT, alpha, eta=0.1)
