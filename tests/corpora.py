"""Small corpora for tests, written straight to the store."""

import numpy as np
from scipy import sparse

from lda_cluster.store.corpus import Corpus, Manifest
from lda_cluster.store.shard import write_shard
from lda_cluster.store.texts import Texts
from lda_cluster.store.vocabulary import Vocabulary


def write_corpus(folder, matrix, shards=1, terms=None, kept=None):
    matrix = sparse.csr_matrix(matrix)
    n_documents, n_words = matrix.shape
    folder.mkdir(parents=True)
    infos = []
    for number, keys in enumerate(np.array_split(np.arange(n_documents), shards)):
        part, ids = matrix[keys], Texts.of(map(str, keys))
        arrays = {"keys": keys, "offsets": part.indptr, "words": part.indices, "counts": part.data}
        infos.append(write_shard(folder, f"shard-{number}.bin", ids=ids, excerpts=ids, columns={}, **arrays))
    words = Texts.of(terms or [f"w{word}" for word in range(n_words)])
    tokens = np.asarray(matrix.sum(axis=0), np.float64).ravel()
    kept = np.ones(n_words, bool) if kept is None else kept
    checksum = Vocabulary(words, words, matrix.getnnz(axis=0).astype(np.int64), tokens, kept).write(
        folder / "words.bin"
    )
    sizes = {"documents": n_documents, "tokens": tokens[kept].sum(), "words": int(kept.sum())}
    Manifest(infos, "words.bin", checksum, next_key=n_documents, preprocessing={}, **sizes).write(folder)
    return Corpus(folder)


def planted(topics=5, words=200, documents=400, length=60, alpha=0.1, eta=0.05, seed=0):
    """Counts drawn from LDA, and the topics that they were drawn from."""
    random = np.random.default_rng(seed)
    truth = random.dirichlet(np.full(words, eta), topics)
    mixtures = random.dirichlet(np.full(topics, alpha), documents)
    return sparse.csr_matrix(random.multinomial(length, mixtures @ truth)), truth
