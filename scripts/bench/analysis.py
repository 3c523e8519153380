"""Time infer, NPMI and the report beside scikit-learn and gensim, which get the same model and documents.

    python -m scripts.bench.analysis infer|npmi|report RUN [--threads 2] [--repeats 3]

Our commands are timed whole, from the shell. The peers are timed in memory, with their input already loaded.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from scipy import sparse, special

import lda_cluster
from lda_cluster.analysis.coherence import coherence
from lda_cluster.analysis.words import TopicWords
from scripts.bench.peers import in_peers_python


def timed(function, repeats):
    """The median time, and the last result."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - started)
    return median(times), result


def command(options, name, out, *arguments):
    with tempfile.TemporaryDirectory(dir=options.run.parent) as folder:
        line = [Path(sys.executable).with_name("ldacluster"), name, options.run, *arguments, "--quiet"]
        line += ["--threads", str(options.threads), "--out", Path(folder, out)]
        seconds, _ = timed(partial(subprocess.run, line, check=True), options.repeats)
        print(f"ldacluster {name} --out {out}: {seconds:.3f} s, {Path(folder, out).stat().st_size / 1e6:.1f} MB")
    return seconds


def counts_of(model, part):
    batches = model.run.corpus().read(part=part)
    return sparse.vstack([batch.to_csr(len(model.vocabulary)) for batch in batches]).tocsr()


def infer(model, options):
    from sklearn.decomposition import LatentDirichletAllocation

    counts, numbers = counts_of(model, "all"), model.trained.model
    peer = LatentDirichletAllocation(numbers.n_topics, n_jobs=options.threads)
    peer.components_ = (numbers.rows.to_dense().T * numbers.unit + numbers.eta).astype(np.float32, order="C")
    expected_logs = special.digamma(peer.components_) - special.digamma(peer.components_.sum(axis=1, keepdims=True))
    peer.exp_dirichlet_component_, peer.doc_topic_prior_ = np.exp(expected_logs), numbers.alpha.mean()
    peer.transform(counts[:100])  # starts its processes
    theirs, proportions = timed(partial(peer.transform, counts), options.repeats)
    print(f"scikit-learn transform, float32: {theirs:.3f} s")
    time.sleep(0.5)
    for out in ("topics.parquet", "topics.csv", "topics.jsonl"):
        print(f"  {theirs / command(options, 'infer', out, model.run.corpus().folder):.1f} times faster")
    ours, own = timed(partial(model.transform, threads=options.threads), options.repeats)
    distance = np.abs(own - proportions).sum(axis=1).mean() / 2
    print(f"TopicModel.transform: {ours:.3f} s, {theirs / ours:.1f} times faster; mean total variation {distance:.3f}")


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


def npmi(model, options):
    def score():
        corpus, ranked = model.run.corpus(), TopicWords(model.trained.model)
        tops = [ranked.top(topic, 10)[0] for topic in range(len(model.topic_ids))]
        return tops, coherence(tops, corpus, corpus.vocabulary.word_rows, "training", options.threads).npmi.mean()

    ours, (tops, value) = timed(score, options.repeats)
    print(f"ldacluster, opening the corpus and ranking words included: {ours:.4f} s, NPMI {value:.6f}")
    counts = counts_of(model, "training")
    texts = [list(map(str, row.tolist())) for row in np.split(counts.indices, counts.indptr[1:-1])]
    topics = [list(map(str, words.tolist())) for words in tops]
    times, values = zip(*in_peers_python(gensim_npmi, topics, texts, options.threads, options.repeats), strict=True)
    theirs, value = median(times), np.mean(values[-1])
    print(f"gensim: {theirs:.3f} s, NPMI {value:.6f}; ldacluster is {theirs / ours:.0f} times faster")
    line = [Path(sys.executable).with_name("ldacluster"), "evaluate", options.run, "--threads", str(options.threads)]
    whole, _ = timed(partial(subprocess.run, line, check=True, capture_output=True), options.repeats)
    print(f"the whole evaluate command: {whole:.3f} s, {theirs / whole:.1f} times faster")


def report(model, options):
    command(options, "report", "report.html")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (infer, npmi, report)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("run", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    jobs[arguments.job](lda_cluster.load(arguments.run), arguments)
