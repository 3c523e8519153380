"""The peers. Each trains in steps, yielding (iterations, seconds of training so far, topics); loading is not counted.

MALLET and tomotopy learn their priors, as their users have them do. The others cannot, and get α summing to 5 and
η = 0.01. MALLET_HOME, WARPLDA and LDA_C name what is not a Python package.
"""

import inspect
import os
import pickle
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from scripts.bench.data import Task

THREADS, ALPHA_SUM, ETA = 2, 5.0, 0.01
USUAL_ITERATIONS = 1000  # MALLET's default, and what tomotopy's examples run
Curve = Iterator[tuple[int, float, np.ndarray]]
# gensim and pyLDAvis have no build for the project's Python. `make peers` installs them for this one.
PEERS_PYTHON = Path(__file__).parents[2] / ".venv-peers/bin/python"
PEERS_PROGRAM = """
from __future__ import annotations
import pickle, sys
requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
{source}
for result in {name}(*pickle.load(requests)):
    pickle.dump(result, replies)
    replies.flush()
    if not requests.read(1):
        break
"""
MOST_STEPS = 100  # they add up to over 100,000 passes, which no time limit allows


def in_peers_python(function: Callable[..., Iterator[Any]], *arguments: Any) -> Iterator[Any]:
    """What a generator function yields when it runs there. It pauses between results, as it would here.

    Only its source is sent, so it must import what it uses. Arguments and results are built-in types or NumPy's.
    """
    if not PEERS_PYTHON.exists():
        raise SystemExit(f"There is no {PEERS_PYTHON}. Run: make peers")
    program = PEERS_PROGRAM.format(source=inspect.getsource(function), name=function.__name__)
    with subprocess.Popen(
        [PEERS_PYTHON, "-I", "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        pickle.dump(arguments, process.stdin)
        process.stdin.flush()
        while process.stdout.peek(1):
            yield pickle.load(process.stdout)
            process.stdin.write(b"\n")
            process.stdin.flush()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, function.__name__)


def steps(first: int) -> Iterator[tuple[int, int]]:
    """Iterations to add, a multiple of the first, and the total then.

    Each step adds about an eighth, which bounds the error in a peer's time. One ends at USUAL_ITERATIONS.
    """
    done = 0
    while True:
        more = max(first, done // (8 * first) * first)
        more = min(more, USUAL_ITERATIONS - done) if done < USUAL_ITERATIONS else more
        done += more
        yield more, done


def _timed_steps(first: int, train, topics) -> Curve:
    seconds = 0.0
    for more, done in steps(first):
        started = time.perf_counter()
        train(more)
        seconds += time.perf_counter() - started
        yield done, seconds, topics()


def tomotopy(task: Task, n_topics: int, seed: int = 0, hdp: bool = False) -> Curve:
    import tomotopy as tp

    model = tp.HDPModel(initial_k=n_topics, seed=seed) if hdp else tp.LDAModel(k=n_topics, seed=seed)
    for words in task.token_lists():
        model.add_doc(words)
    model.train(0, workers=THREADS)
    columns = np.array(list(model.used_vocabs), int)

    def topics():
        live = [k for k in range(model.k) if not hdp or model.is_live_topic(k)]
        weights = np.zeros((len(live), task.train.shape[1]))
        weights[:, columns] = [model.get_topic_word_dist(k) for k in live]
        return weights

    return _timed_steps(20, lambda more: model.train(more, workers=THREADS), topics)


def _from_pairs(task: Task, n_topics: int, words_and_pairs, eta: float = ETA) -> np.ndarray:
    weights = np.full((n_topics, task.train.shape[1]), eta)
    for word, pairs in words_and_pairs:
        for topic, count in (pair.split(":") for pair in pairs):
            weights[int(topic), int(word)] += int(count)
    return weights


def mallet(task: Task, n_topics: int, seed: int = 0) -> Curve:
    home, instances, counts = Path(os.environ["MALLET_HOME"]), task.work / "mallet.bin", task.work / "mallet.txt"
    java = ["java", "-Xmx8g", "-cp", f"{home}/class:{home}/lib/mallet-deps.jar"]
    if not instances.exists():
        options = ["--input", task.lines, "--output", instances, "--keep-sequence", "--token-regex", r"\d+"]
        subprocess.run([*java, "cc.mallet.classify.tui.Csv2Vectors", *options], check=True)
    program = Path(__file__).with_name("MalletSteps.java")
    command = [*java, program, instances, str(n_topics), str(THREADS), counts, str(seed)]
    pipe, seconds = subprocess.PIPE, 0.0
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:
        for more, done in steps(20):
            print(more, file=process.stdin, flush=True)
            taken, eta = map(float, process.stdout.readline().split())
            seconds += taken
            rows = (line.split() for line in counts.read_text().splitlines())
            yield done, seconds, _from_pairs(task, n_topics, ((row[1], row[2:]) for row in rows), eta)


def warplda_once(task: Task, n_topics: int, iterations: int) -> tuple[int, float, np.ndarray]:
    """It cannot carry on from a model, so each point is a run of its own. Its `format` lies beside it."""
    binary, prefix = Path(os.environ["WARPLDA"]), task.work / "warp"
    if not prefix.with_suffix(".bin").exists():
        subprocess.run(
            [binary.with_name("format"), "-input", task.lines, "-prefix", prefix], check=True, capture_output=True
        )
    options = f"--k {n_topics} --alpha {ALPHA_SUM} --beta {ETA} --niter {iterations} --nodumpz --nowriteinfo".split()
    environment = os.environ | {"OMP_NUM_THREADS": str(THREADS)}
    log = subprocess.run(
        [binary, "--prefix", prefix, *options], check=True, capture_output=True, text=True, env=environment
    )
    seconds = sum(map(float, re.findall(r"Iteration \d+, ([\d.]+) s", log.stdout)))
    rows = (line.split()[1:] for line in prefix.with_suffix(".model").read_text().splitlines()[1:])
    return (
        iterations,
        seconds,
        _from_pairs(task, n_topics, zip(prefix.with_suffix(".vocab").read_text().split(), rows, strict=True)),
    )


def warplda(task: Task, n_topics: int) -> Curve:
    """It needs several hundred iterations, so fewer are not tried."""
    return (warplda_once(task, n_topics, iterations) for iterations in (400, 500, 650, 800, USUAL_ITERATIONS))


def scikit_learn(task: Task, n_topics: int) -> Curve:
    """Online, which gets to a good model sooner than its batch form does."""
    from sklearn.decomposition import LatentDirichletAllocation

    priors = {"doc_topic_prior": ALPHA_SUM / n_topics, "topic_word_prior": ETA}
    shape = {"batch_size": 4096, "learning_offset": 1.0, "learning_decay": 0.51, "total_samples": task.train.shape[0]}
    model = LatentDirichletAllocation(n_topics, n_jobs=THREADS, random_state=0, **priors, **shape)
    return _timed_steps(1, lambda more: [model.partial_fit(task.train) for _ in range(more)], lambda: model.components_)


def _gensim_curve(arrays: tuple, shape: tuple, plan: list[tuple[int, int]], settings: dict) -> Curve:
    import time

    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaMulticore
    from scipy.sparse import csr_matrix

    documents = list(Sparse2Corpus(csr_matrix(arrays, shape).T))
    model = LdaMulticore(id2word={word: str(word) for word in range(shape[1])}, **settings)
    seconds = 0.0
    for more, done in plan:
        started = time.perf_counter()
        for _ in range(more):
            model.update(documents)
        seconds += time.perf_counter() - started
        yield done, seconds, model.get_topics()


def gensim(task: Task, n_topics: int) -> Curve:
    priors = {"alpha": [ALPHA_SUM / n_topics] * n_topics, "eta": ETA}
    settings = {"num_topics": n_topics, "workers": THREADS, "eval_every": 0, "random_state": 0, **priors}
    arrays = task.train.data, task.train.indices, task.train.indptr
    return in_peers_python(_gensim_curve, arrays, task.train.shape, list(islice(steps(1), MOST_STEPS)), settings)


def lda_c_iteration(task: Task, n_topics: int, sample: int) -> float:
    """Seconds for an iteration over the whole corpus, scaled from its first `sample` documents, M-step left out."""
    part, settings = task.train[:sample], task.work / "lda-c.txt"
    lines = (f"{row.nnz} " + " ".join(f"{w}:{c}" for w, c in zip(row.indices, row.data, strict=True)) for row in part)
    (task.work / "sample.ldac").write_text("\n".join(lines) + "\n")
    settings.write_text("var max iter 20\nvar convergence 1e-6\nem max iter 2\nem convergence 0\nalpha estimate\n")
    command = [
        "stdbuf",
        "-oL",
        os.environ["LDA_C"],
        "est",
        "0.1",
        str(n_topics),
        settings.name,
        "sample.ldac",
        "seeded",
        "lda-c",
    ]
    marks = []
    with subprocess.Popen(command, cwd=task.work, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            if line.startswith("document "):  # printed at every thousandth
                marks.append(time.perf_counter())
    thousands = sample // 1000
    first, last = marks[-thousands], marks[-1]
    return (last - first) / part[: (thousands - 1) * 1000].nnz * task.train.nnz
