"""Corpora of any size for the scaling measurements: real documents where there are enough, and otherwise sampled."""

from pathlib import Path

import numpy as np
from scipy import sparse

from lda_cluster.methods.settings import Settings
from lda_cluster.store.corpus import MANIFEST, Corpus
from lda_cluster.store.model import Model
from lda_cluster.training.train import train
from tests.corpora import write_corpus

DOCUMENTS_PER_SHARD = 12_500


def matrix_of(corpus: Corpus) -> sparse.csr_matrix:
    return sparse.vstack([part.to_csr(corpus.manifest.words) for part in corpus.read()], "csr")


def sample(model: Model, lengths: np.ndarray, random: np.random.Generator) -> sparse.csr_matrix:
    """Documents of these lengths, by LDA's own generative process."""
    topic_counts = random.multinomial(lengths, random.dirichlet(model.alpha, len(lengths)))
    rows = np.concatenate([np.repeat(np.arange(len(lengths)), counts) for counts in topic_counts.T])
    totals = topic_counts.sum(axis=0)
    words = [random.choice(model.n_words, n, p=p / p.sum()) for n, p in zip(totals, model.probabilities(), strict=True)]
    entries = np.ones(len(rows), np.float32), (rows, np.concatenate(words))
    return sparse.csr_matrix(entries, shape=(len(lengths), model.n_words))


def sample_like(source: Path, documents: int, work: Path) -> sparse.csr_matrix:
    """Drawn from a 50-topic fit to the corpus `source`, with its document lengths."""
    model = train(source, work / "fitted", Settings(topics=50, method="vem")).model().model
    random = np.random.default_rng(documents)
    lengths = random.choice(np.asarray(matrix_of(Corpus(source)).sum(axis=1), np.int64).ravel(), documents)
    parts = np.array_split(lengths, -(-documents // DOCUMENTS_PER_SHARD))
    return sparse.vstack([sample(model, part, random) for part in parts], "csr")


def corpus_of_size(source: Path, documents: int, work: Path) -> Path:
    """The first documents of `source`, or more than it has, sampled. It is kept in `work`."""
    folder = work / f"corpus-{documents}"
    if not (folder / MANIFEST).exists():
        matrix = matrix_of(Corpus(source))
        matrix = matrix[:documents] if documents <= matrix.shape[0] else sample_like(source, documents, work)
        write_corpus(folder, matrix, -(-documents // DOCUMENTS_PER_SHARD))
    return folder
