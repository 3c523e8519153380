"""The other tools that train topic models: whether each is there, and how it is run.

Each trains in steps, and yields its iterations, its seconds of training and its topics after each. Loading is not
timed. MALLET and tomotopy learn their priors, as their users have them do. The others get fixed priors.
"""

import inspect
import os
import pickle
import re
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from scripts.bench.inputs import Counts
from scripts.bench.timing import CORES, time_call

ALPHA_SUM, ETA = 5.0, 0.01
USUAL_ITERATIONS = 1000  # MALLET's default, and what tomotopy's examples run
SAMPLER_STEP = 20  # iterations between a sampler's first checks
# WarpLDA cannot carry on from a model, so each check costs a whole run, and there are few.
WARPLDA_CHECKS = 100, 250, 400, 500, 600, 700, USUAL_ITERATIONS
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


def _steps(first: int) -> Iterator[tuple[int, int]]:
    """The iterations to add and the total then. Each step adds about an eighth, which bounds the error in a time."""
    done = 0
    while done < USUAL_ITERATIONS:
        more = min(max(first, done // (8 * first) * first), USUAL_ITERATIONS - done)
        done += more
        yield more, done


def _timed_steps(first: int, train: Callable[[int], object], topics: Callable[[], np.ndarray]) -> Curve:
    seconds = 0.0
    for more, done in _steps(first):
        seconds += time_call(train, more)
        yield done, seconds, topics()


def tomotopy(counts: Counts, n_topics: int, first: int = SAMPLER_STEP) -> Curve:
    from tomotopy import LDAModel

    warnings.filterwarnings("ignore", "The training result may differ even with fixed seed")
    model = LDAModel(k=n_topics, seed=0)
    for words in counts.token_lists():
        model.add_doc(words)
    model.train(0, workers=CORES)
    columns = np.array(list(model.used_vocabs), int)

    def topics() -> np.ndarray:
        weights = np.zeros((n_topics, counts.matrix.shape[1]))
        weights[:, columns] = [model.get_topic_word_dist(topic) for topic in range(n_topics)]
        return weights

    return _timed_steps(first, lambda more: model.train(more, workers=CORES), topics)


def _weights(counts: Counts, n_topics: int, rows: Iterable[tuple[str, list[str]]], eta: float) -> np.ndarray:
    """Topics × words, from each word with its `topic:count` pairs."""
    weights = np.full((n_topics, counts.matrix.shape[1]), eta)
    for word, pairs in rows:
        for topic, count in (pair.split(":") for pair in pairs):
            weights[int(topic), int(word)] += int(count)
    return weights


def mallet(counts: Counts, n_topics: int) -> Curve:
    home, instances, model = Path(os.environ["MALLET_HOME"]), counts.work / "mallet.bin", counts.work / "mallet.txt"
    java = ["java", "-Xmx8g", "-cp", f"{home}/class:{home}/lib/mallet-deps.jar"]
    options = ["--input", counts.lines, "--output", instances, "--keep-sequence", "--token-regex", r"\d+"]
    subprocess.run([*java, "cc.mallet.classify.tui.Csv2Vectors", *options], check=True)
    command = [*java, Path(__file__).with_name("MalletSteps.java"), instances, str(n_topics), str(CORES), model, "0"]
    pipe, seconds = subprocess.PIPE, 0.0
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:
        for more, done in _steps(SAMPLER_STEP):
            print(more, file=process.stdin, flush=True)
            if not (answer := process.stdout.readline()):
                sys.exit("MALLET stopped without an answer. It must be version 2.0.8, and `java` must be a JDK's.")
            taken, eta = map(float, answer.split())
            seconds += taken
            rows = (line.split() for line in model.read_text().splitlines())
            yield done, seconds, _weights(counts, n_topics, ((row[1], row[2:]) for row in rows), eta)


def warplda(counts: Counts, n_topics: int, checks: Iterable[int] = WARPLDA_CHECKS) -> Curve:
    binary, prefix = Path(os.environ["WARPLDA"]), counts.work / "warp"
    environment = os.environ | {"OMP_NUM_THREADS": str(CORES)}

    def run(*command: object) -> str:
        return subprocess.run([*map(str, command)], check=True, capture_output=True, text=True, env=environment).stdout

    run(binary.with_name("format"), "-input", counts.lines, "-prefix", prefix)
    for iterations in checks:
        options = f"--k {n_topics} --alpha {ALPHA_SUM} --beta {ETA} --niter {iterations} --nodumpz --nowriteinfo"
        log = run(binary, "--prefix", prefix, *options.split())
        seconds = sum(map(float, re.findall(r"Iteration \d+, ([\d.]+) s", log)))
        words = prefix.with_suffix(".vocab").read_text().split()
        pairs = (line.split()[1:] for line in prefix.with_suffix(".model").read_text().splitlines()[1:])
        yield iterations, seconds, _weights(counts, n_topics, zip(words, pairs, strict=True), ETA)


def scikit_learn(counts: Counts, n_topics: int) -> Curve:
    """Online, which gets to a good model sooner than its batch form does."""
    from sklearn.decomposition import LatentDirichletAllocation

    matrix, priors = counts.matrix, {"doc_topic_prior": ALPHA_SUM / n_topics, "topic_word_prior": ETA}
    pace = {"batch_size": 4096, "learning_offset": 1.0, "learning_decay": 0.51, "total_samples": matrix.shape[0]}
    model = LatentDirichletAllocation(n_topics, n_jobs=CORES, random_state=0, **priors, **pace)
    return _timed_steps(1, lambda more: [model.partial_fit(matrix) for _ in range(more)], lambda: model.components_)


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


def gensim(counts: Counts, n_topics: int) -> Curve:
    matrix, priors = counts.matrix, {"alpha": [ALPHA_SUM / n_topics] * n_topics, "eta": ETA}
    settings = {"num_topics": n_topics, "workers": CORES, "eval_every": 0, "random_state": 0, **priors}
    arrays = matrix.data, matrix.indices, matrix.indptr
    return in_peers_python(_gensim_curve, arrays, matrix.shape, list(_steps(1)), settings)


def _package(name: str, python: str | Path = sys.executable) -> str | None:
    if not Path(python).exists():
        return None
    program = f"from importlib.metadata import version; print(version({name!r}))"
    version = subprocess.run([python, "-c", program], capture_output=True, text=True).stdout.strip()
    return f"{name} {version}" if version else None


def _mallet_installed() -> str | None:
    home = os.environ.get("MALLET_HOME")
    return "MALLET" if home and Path(home, "lib/mallet-deps.jar").exists() and shutil.which("java") else None


def _warplda_installed() -> str | None:
    binary = os.environ.get("WARPLDA")
    return "WarpLDA" if binary and shutil.which(binary) and Path(binary).with_name("format").exists() else None


class Peer(NamedTuple):
    train: Callable[[Counts, int], Curve]
    find: Callable[[], str | None]  # its name and any version, if it is there
    advice: str  # how to get it


PEERS = {
    "tomotopy": Peer(tomotopy, lambda: _package("tomotopy"), "run `pip install tomotopy`"),
    "MALLET": Peer(mallet, _mallet_installed, "set MALLET_HOME to the folder of MALLET 2.0.8, and install a JDK"),
    "WarpLDA": Peer(warplda, _warplda_installed, "set WARPLDA to its `warplda` program, with `format` beside it"),
    "scikit-learn": Peer(scikit_learn, lambda: _package("scikit-learn"), "run `pip install scikit-learn`"),
    "gensim": Peer(gensim, lambda: _package("gensim", PEERS_PYTHON), "run `make peers`"),
}
