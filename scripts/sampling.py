"""Corpora of any size for the scaling measurements: real documents where there are enough, and otherwise sampled."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from lda_cluster.core.model import Model
from lda_cluster.methods.settings import Settings
from lda_cluster.store.corpus import MANIFEST, Corpus
from lda_cluster.training.train import train
from tests.corpora import write_shards

DOCUMENTS_PER_SHARD = 12_500
# With these, the documents of `large_corpus` are as long as abstracts, and have about as many topics each.
LARGE_TOPICS, LARGE_LENGTHS, LARGE_CONCENTRATION = 1000, (40, 201), 6.0


def matrix_of(corpus: Corpus) -> sparse.csr_matrix:
    return sparse.vstack([part.to_csr(corpus.manifest.words) for part in corpus.read()], "csr")


def sample(model: Model, alpha: np.ndarray, lengths: np.ndarray, seed: int) -> Iterator[sparse.csr_matrix]:
    """Shards of documents of these lengths, by LDA's own generative process.

    No proportions are drawn. A token takes a topic from α or repeats an earlier token's, which comes to the same.
    """
    random, running = np.random.default_rng(seed), np.cumsum(model.probabilities(), axis=1)
    for part in np.array_split(lengths, -(-len(lengths) // DOCUMENTS_PER_SHARD)):
        topics = random.choice(len(alpha), (len(part), part.max()), p=alpha / alpha.sum()).astype(np.uint16)
        for place in range(1, part.max()):
            earlier = (random.random(len(part)) * (place + alpha.sum())).astype(np.int64)
            repeats = np.flatnonzero(earlier < place)
            topics[repeats, place] = topics[repeats, earlier[repeats]]
        rows, places = np.nonzero(np.arange(part.max()) < part[:, None])
        rows = rows[np.argsort(topics[rows, places], kind="stable")]
        totals = np.bincount(topics[np.arange(part.max()) < part[:, None]], minlength=len(alpha))
        words = [sums.searchsorted(random.random(n) * sums[-1]) for n, sums in zip(totals, running, strict=True)]
        entries = np.ones(len(rows), np.float32), (rows, np.concatenate(words))
        yield sparse.csr_matrix(entries, shape=(len(part), model.n_words))


def sample_like(source: Path, documents: int, work: Path) -> sparse.csr_matrix:
    """Drawn from a 50-topic fit to the corpus `source`, with its document lengths."""
    model = train(source, work / "fitted", Settings(topics=50, method="vem")).model().model
    real_lengths = np.asarray(matrix_of(Corpus(source)).sum(axis=1), np.int64).ravel()
    lengths = np.random.default_rng(documents).choice(real_lengths, documents)
    return sparse.vstack(list(sample(model, model.alpha, lengths, documents)), "csr")


def large_corpus(source: Path, documents: int, work: Path) -> Path:
    """Documents of 40 to 200 tokens, drawn from a 1,000-topic fit to the corpus `source`. It is kept in `work`."""
    folder = work / f"sampled-{documents}"
    if not (folder / MANIFEST).exists():
        model = train(source, work / "generator", Settings(topics=LARGE_TOPICS)).model().model
        alpha = LARGE_CONCENTRATION * (model.totals + 1) / (model.totals + 1).sum()
        lengths = np.random.default_rng(documents).integers(*LARGE_LENGTHS, documents)
        write_shards(folder, sample(model, alpha, lengths, documents))
    return folder


def corpus_of_size(source: Path, documents: int, work: Path) -> Path:
    """The first documents of `source`, or more than it has, sampled. It is kept in `work`."""
    folder = work / f"corpus-{documents}"
    if not (folder / MANIFEST).exists():
        matrix = matrix_of(Corpus(source))
        matrix = matrix[:documents] if documents <= matrix.shape[0] else sample_like(source, documents, work)
        firsts = range(0, documents, DOCUMENTS_PER_SHARD)
        write_shards(folder, (matrix[first : first + DOCUMENTS_PER_SHARD] for first in firsts))
    return folder
