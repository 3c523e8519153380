"""The peers' seconds for the single jobs of the table of features. Their input is in memory before the clock starts."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import special

from lda_cluster import TopicModel
from scripts.bench import peers
from scripts.bench.inputs import Counts
from scripts.bench.timing import CORES, time_call

INNER_ITERATIONS = 20  # the default of `train`, which scikit-learn is given too


def count_words(path: Path) -> float:
    from sklearn.feature_extraction.text import CountVectorizer

    texts = [json.loads(line)["text"] for line in path.read_text().splitlines()]
    return time_call(CountVectorizer().fit_transform, texts)


def em_iteration(counts: Counts, n_topics: int) -> float:
    """One batch of all the documents is one iteration. `fit` would add a pass for the final bound."""
    from sklearn.decomposition import LatentDirichletAllocation

    documents = counts.matrix.shape[0]
    settings = {"batch_size": documents, "total_samples": documents, "max_doc_update_iter": INNER_ITERATIONS}
    peer = LatentDirichletAllocation(n_topics, n_jobs=CORES, random_state=0, **settings)
    peer.partial_fit(counts.matrix[:100])  # starts its processes
    return time_call(peer.partial_fit, counts.matrix)


def transform(counts: Counts, model: TopicModel) -> float:
    """scikit-learn is given our model's topics."""
    from sklearn.decomposition import LatentDirichletAllocation

    sizes = {topic.id: topic.tokens for topic in model.topics()}
    weights = model.topic_word() * np.array([sizes[topic] for topic in model.topic_ids])[:, None] + peers.ETA
    peer = LatentDirichletAllocation(len(weights), n_jobs=CORES)
    peer.components_, peer.doc_topic_prior_ = weights, 1 / len(weights)
    peer.exp_dirichlet_component_ = np.exp(special.digamma(weights) - special.digamma(weights.sum(axis=1))[:, None])
    peer.transform(counts.matrix[:100])  # starts its processes
    return time_call(peer.transform, counts.matrix)


def gensim_npmi(topics: list[list[str]], texts: list[list[str]], threads: int, repeats: int) -> Iterator[tuple]:
    """The seconds that each repeat takes, and each topic's NPMI."""
    import time

    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    # One window to a document, so that it counts what we do.
    settings = {"coherence": "c_npmi", "window_size": max(map(len, texts)) + 1, "processes": threads}
    dictionary = Dictionary(texts)
    for _ in range(repeats):
        started = time.perf_counter()
        peer = CoherenceModel(topics=topics, texts=texts, dictionary=dictionary, topn=10, **settings)
        values = peer.get_coherence_per_topic()
        yield time.perf_counter() - started, values


def coherence(counts: Counts, model: TopicModel) -> float:
    topics = np.argsort(-model.topic_word(), axis=1)[:, :10].astype(str).tolist()
    texts = [list(dict.fromkeys(words)) for words in counts.token_lists()]
    ((seconds, _),) = peers.in_peers_python(gensim_npmi, topics, texts, CORES, 1)
    return seconds
