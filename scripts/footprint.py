"""Measure what spreading a run costs in processor time and memory.

    python -m scripts.footprint CORPUS --work DIR workers|threads|master|exchange

`workers` compares 30 local workers with one process. `threads` finds the part of a run that is serial, and the gain and
memory of more threads. `master` follows the master's memory as the corpus and the model grow. `exchange` times an
iteration on two workers over files and over MPI.

Run `workers` under `chrt -r 1`, whose long time slices keep workers on one core from emptying each other's caches.
"""

import os
import shutil
import subprocess
import sys
import time
from argparse import Namespace
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import fmean, median

import psutil

from lda_cluster.cli.table import table
from lda_cluster.cluster.scaling import ALL_WORKERS_VARIABLE
from scripts.measuring import LDACLUSTER, parser_for, recall, timed_command
from scripts.sampling import large_corpus

SAMPLE_SECONDS = 0.05
REPEATS = 5
WORK = ("open", "prepare", "compute", "collect", "update", "priors")
# Runs the command, and prints the seconds that it spent in calls that would be shared among threads.
TIMING_PARALLEL_CALLS = """
import atexit, time
from lda_cluster import parallel
plain, spent = parallel.parallel_map, [0.0]
def timed(function, items, threads):
    items, started = list(items), time.perf_counter()
    results = plain(function, items, threads)
    spent[0] += (time.perf_counter() - started) * (len(items) > 1 or function.__name__ == "work")
    return results
parallel.parallel_map = timed
atexit.register(lambda: print(spent[0]))
from lda_cluster.cli import main
main()
"""


def watched(corpus: Path, out: Path, *options: object) -> dict[str, float]:
    """The processor seconds and peak anonymous memory of a `train` command's processes, on every worker it is given."""
    shutil.rmtree(out, ignore_errors=True)
    command = [*LDACLUSTER, "train", corpus, "--out", out, "--quiet", *map(str, options)]
    master = psutil.Popen(command, env=os.environ | {ALL_WORKERS_VARIABLE: "1"})
    seconds, peaks, history, workers = Counter[int](), Counter[int](), [], []
    while not os.waitid(os.P_PID, master.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        workers = master.children() if len(history) < 200 else workers
        for process in [master, *workers]:
            with suppress(psutil.Error):
                seconds[process.pid], memory = sum(process.cpu_times()[:2]), process.memory_info()
                peaks[process.pid] = max(peaks[process.pid], memory.rss - memory.shared)
        history.append((time.time(), peaks[master.pid]))
        time.sleep(SAMPLE_SECONDS)
    times = master.cpu_times()  # it has ended, and has waited for its workers
    if master.wait():
        sys.exit("The run failed.")
    others = seconds.keys() - {master.pid}
    return {
        "master": times.user + times.system,
        "busiest": max((seconds[pid] for pid in others), default=0),
        "all": sum(times[:4]),
        "master_memory": peaks[master.pid],
        "training_memory": history[len(history) * 9 // 10][1],  # before the final model is put together
        "worker_memory": max((peaks[pid] for pid in others), default=0),
    }


def local(nodes: int) -> list[object]:
    return ["--launcher", "local", "--nodes", nodes, "--threads", 1, "--worker-timeout", 600]


def workers(arguments: Namespace) -> None:
    work, rows = arguments.work, []
    corpus = large_corpus(arguments.corpus, arguments.documents, work)
    start = work / f"start-{arguments.documents}-{arguments.topics}"
    for method in arguments.methods:
        options: list[object] = ["--method", method, "--topics", arguments.topics]
        if method == "init":
            recall(work, start.name, timed_command, corpus, start, "--topics", arguments.topics)
            options = ["--init", start, "--iterations", 16, "--tolerance", 0]
        name = f"{method}-{arguments.documents}-{arguments.topics}"
        one = recall(work, f"one-{name}", watched, corpus, work / f"one-{name}", *options, "--threads", 1)["all"]
        many = recall(work, f"many-{name}", watched, corpus, work / f"many-{name}", *options, *local(arguments.nodes))
        shares = f"1/{one / (many['master'] + many['busiest']):.1f}", f"{many['all'] / one:.2f}"
        rows.append([method, *(f"{seconds:.1f}" for seconds in (one, many["master"], many["busiest"])), *shares])
    print(table(["method", "one process", "master", "busiest worker", "those two", "all processes"], rows))


def serial_share(corpus: Path, out: Path, topics: int) -> float:
    shutil.rmtree(out, ignore_errors=True)
    command = [sys.executable, "-c", TIMING_PARALLEL_CALLS, "train", corpus, "--out", out, "--quiet", "--threads", "1"]
    started = time.perf_counter()
    shared = float(subprocess.check_output([*command, "--topics", str(topics)]))
    return 1 - shared / (time.perf_counter() - started)


def threads(arguments: Namespace) -> None:
    corpus, out, options = arguments.corpus, arguments.work / "run", ["--topics", arguments.topics, "--threads"]
    print(f"Serial: {serial_share(corpus, out, arguments.topics):.1%} of a one-thread run.")
    pairs = [[timed_command(corpus, out, *options, n)["seconds"] for n in (1, 2)] for _ in range(arguments.repeats)]
    print(f"Two threads against one: {median(one / two for one, two in pairs):.2f}, from {pairs}.")
    for count in (2, 16, 64):
        print(f"{count} threads: {watched(corpus, out, *options, count)['master_memory'] / 1e6:.0f} MB")


def master(arguments: Namespace) -> None:
    rows, large = [], large_corpus(arguments.corpus, arguments.documents, arguments.work)
    for corpus, topics in [(arguments.corpus, 50), (large, 50), (arguments.corpus, arguments.topics)]:
        peaks = watched(corpus, arguments.work / "run", "--topics", topics, *local(2))
        megabytes = [f"{peaks[f'{name}_memory'] / 1e6:.0f}" for name in ("training", "master", "worker")]
        rows.append([corpus.name, topics, *megabytes])
    print(table(["corpus", "topics", "master while training, MB", "at the end", "worker"], rows))


def exchange(arguments: Namespace) -> None:
    """The exchange is what an iteration takes beyond its workers' computing and its master's priors."""
    out, mpirun = arguments.work / "run", [Path(sys.executable).with_name("mpirun"), "-n", "3"]
    ways = {"files": ([], local(2)), "MPI": (mpirun, ["--launcher", "mpi", "--threads", 1])}
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in ways}
    os.environ[ALL_WORKERS_VARIABLE] = "1"
    for _ in range(arguments.repeats):
        for name, (starter, options) in ways.items():
            records = timed_command(arguments.corpus, out, "--topics", arguments.topics, *options, starter=starter)
            whole = fmean(record["seconds"] for record in records["iterations"])
            work = fmean(sum(record["costs"][f"{p}_seconds"] for p in WORK) for record in records["iterations"])
            runs[name].append((1000 * whole, 1000 * (whole - work)))
    rows = [[name, *(f"{median(column):.1f}" for column in zip(*pairs, strict=True))] for name, pairs in runs.items()]
    print(table(["over", "an iteration, ms", "its exchange, ms"], rows))


def main() -> None:
    parser = parser_for(__doc__)
    measures = {measure.__name__: measure for measure in (workers, threads, master, exchange)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--documents", type=int, default=500_000)
    parser.add_argument("--topics", type=int, default=500)
    parser.add_argument("--nodes", type=int, default=30)
    parser.add_argument("--repeats", type=int, default=REPEATS)
    parser.add_argument("--methods", nargs="+", default=["init", "auto", "vem", "polya-urn", "gibbs", "hdp"])
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)


if __name__ == "__main__":
    main()
