"""The cost of one iteration on the PubMed set, beside the peers.

python -m scripts.bench.iteration em|samplers|hdp|memory --work FOLDER
"""

import argparse
import os
import statistics
import tempfile
import time
from itertools import islice
from pathlib import Path

from scripts.bench import peers
from scripts.bench.data import Task, load_task
from scripts.bench.timing import ldacluster

TEXTBOOK = ("--warmup", 0, "--tolerance", 0)


def mean_seconds(task: Task, *options: object, skip: int = 1) -> float:
    """Of whole iterations, after the first, which also pays for reading the corpus."""
    return statistics.mean(record["seconds"] for record in task.run_ours(*options)[1]["iterations"][skip:])


def compare(what: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{what}: {ours:.4f} s; {peer}: {theirs:.4f} s; ratio {theirs / ours:.2f}", flush=True)


def em(task: Task) -> None:
    """We and scikit-learn start from one trained model. lda-c is timed in its last iteration from its own start."""
    from sklearn.decomposition import LatentDirichletAllocation
    from threadpoolctl import threadpool_limits

    start = task.run_ours("--method", "vem", "--topics", 50, "--iterations", 12)[2]
    options = ("--method", "vem", "--init", start.folder, "--iterations", 11, *TEXTBOOK)
    layouts = [("--threads", 1), ("--threads", 2), ("--nodes", 2, "--threads", 1)]
    rounds = [[mean_seconds(task, *options, *layout) for layout in layouts] for _ in range(3)]
    one, two, workers = map(statistics.median, zip(*rounds, strict=True))
    compare("EM, two threads", two, "one thread", one)
    compare("EM, two threads", two, "two workers", workers)

    model = start.model().model
    peer = LatentDirichletAllocation(50, doc_topic_prior=model.alpha[0], topic_word_prior=0.01, max_doc_update_iter=20)
    peer._init_latent_vars(task.train.shape[1])
    peer.exp_dirichlet_component_, matrix = model.probabilities(), task.train.astype(float)
    with threadpool_limits(1):  # `fit` would add a pass for the final bound to each figure
        started = time.perf_counter()
        peer._em_step(matrix, total_samples=matrix.shape[0], batch_update=True)
    compare("EM, one thread", one, "scikit-learn", time.perf_counter() - started)
    if "LDA_C" in os.environ:
        compare("EM, one thread", one, "lda-c (scaled from 1,000 documents)", peers.lda_c_iteration(task, 50, 2000))


def samplers(task: Task) -> None:
    """From a random start, on two threads: 200 iterations at K = 50, and 40 at K = 1,000."""
    options = ("--method", "polya-urn", "--alpha-mode", "fixed", *TEXTBOOK)
    if "WARPLDA" in os.environ:
        ours = mean_seconds(task, *options, "--topics", 50, "--alpha", 0.1, "--iterations", 201)
        compare("Pólya urn, K = 50", ours, "WarpLDA", peers.warplda_once(task, 50, 200)[1] / 200)
    ours = mean_seconds(task, *options, "--topics", 1000, "--alpha", 0.005, "--iterations", 41)
    for peer in [peers.tomotopy, *([peers.mallet] if "MALLET_HOME" in os.environ else [])]:
        *_, (done, seconds, _) = islice(peer(task, 1000), 2)
        compare("Pólya urn, K = 1,000", ours, peer.__name__, seconds / done)


def hdp(task: Task) -> None:
    *_, (done, seconds, topics) = islice(peers.tomotopy(task, 50, hdp=True), 5)
    print(f"tomotopy: {done} iterations, {seconds:.1f} s, {len(topics)} live topics, {task.score(topics)}")
    whole, result, run = task.run_ours("--method", "hdp", "--topics", len(topics), "--iterations", 8)
    print(f"8 iterations: {result['topics']} live topics, {task.score(run.model().model.probabilities())}")
    compare("HDP, to a better perplexity, whole command", whole, "tomotopy", seconds)
    options = ("--method", "hdp", "--init", run.folder, "--iterations", 41, "--max-topics", 2 * len(topics), *TEXTBOOK)
    result = task.run_ours(*options)[1]
    ours = statistics.mean(record["seconds"] for record in result["iterations"][1:])
    compare(f"HDP, an iteration with {result['topics']} live topics", ours, "tomotopy", seconds / done)


def memory(task: Task) -> None:
    options = ("--method", "polya-urn", "--topics", 10_000, "--iterations", 60)
    seconds, megabytes, _ = ldacluster("train", task.corpus, "--out", tempfile.mkdtemp(dir=task.work), *options)
    print(f"Pólya urn, K = 10,000, 60 iterations: {seconds:.1f} s, peak {megabytes:,.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (em, samplers, hdp, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--work", type=Path, default=Path("build/bench"))
    arguments = parser.parse_args()
    parts[arguments.part](load_task("pubmed", arguments.work))
