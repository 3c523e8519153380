"""Small corpora for tests, written straight to the store."""

import numpy as np
from scipy import sparse

from lda_cluster.core.texts import Texts
from lda_cluster.store.corpus import Corpus, Manifest
from lda_cluster.store.shard import write_shard
from lda_cluster.store.vocabulary import Vocabulary


def write_corpus(folder, matrix, shards=1, terms=None, kept=None):
    matrix = sparse.csr_matrix(matrix)
    parts = (matrix[keys] for keys in np.array_split(np.arange(matrix.shape[0]), shards))
    return write_shards(folder, parts, terms, kept)


def write_shards(folder, matrices, terms=None, kept=None):
    folder.mkdir(parents=True)
    infos, n_documents, tokens, frequencies = [], 0, 0, 0
    for number, part in enumerate(matrices):
        keys = n_documents + np.arange(part.shape[0])
        ids, n_documents = Texts.of(map(str, keys)), n_documents + len(keys)
        arrays = {"keys": keys, "offsets": part.indptr, "words": part.indices, "counts": part.data}
        infos.append(write_shard(folder, f"shard-{number}.bin", ids=ids, excerpts=ids, columns={}, **arrays))
        tokens += np.asarray(part.sum(axis=0), np.float64).ravel()
        frequencies += part.getnnz(axis=0).astype(np.int64)
    words = Texts.of(terms or [f"w{word}" for word in range(len(tokens))])
    kept = np.ones(len(tokens), bool) if kept is None else kept
    checksum = Vocabulary(words, words, frequencies, tokens, kept).write(folder / "words.bin")
    sizes = {"documents": n_documents, "tokens": tokens[kept].sum(), "words": int(kept.sum())}
    Manifest(infos, "words.bin", checksum, next_key=n_documents, preprocessing={}, **sizes).write(folder)
    return Corpus(folder)


def planted(topics=5, words=200, documents=400, length=60, alpha=0.1, eta=0.05, seed=0):
    """Counts drawn from LDA, and the topics that they were drawn from."""
    random = np.random.default_rng(seed)
    truth = random.dirichlet(np.full(words, eta), topics)
    mixtures = random.dirichlet(np.full(topics, alpha), documents)
    return sparse.csr_matrix(random.multinomial(length, mixtures @ truth)), truth
