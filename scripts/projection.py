"""Project the speed-up of the whole default `train` command on many nodes, from real runs on this machine.

    python -m scripts.projection CORPUS --work DIR

`scripts/timeline.py` has the method. The baseline is the real command on one thread.
"""

import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from lda_cluster.cli.table import table
from lda_cluster.cluster.pace import ALL_WORKERS_VARIABLE
from lda_cluster.methods.settings import Settings
from scripts.measuring import LDACLUSTER, numbers, parser_for, recall, record_run, timed_command
from scripts.rig import Rig
from scripts.sampling import large_corpus
from scripts.timeline import FAST, SLOW, THIS_MACHINE, Disk, Record, run_phases

Case = tuple[int, int]  # documents, topics
# Prints the seconds of one operation on a folder's mount.
TIMING_OPERATIONS = "import os, sys, timeit; print(timeit.timeit(lambda: os.statvfs(sys.argv[1]), number=500) / 500)"


def stretched(values: list[float], stages: list[str], whole: list[str]) -> float:
    """The sum over a whole run, from one that was cut short: the last iteration of each stage stands for the rest."""
    total = 0.0
    for stage, count in Counter(whole).items():
        seen = [value for value, name in zip(values, stages, strict=True) if name == stage] or values[-1:]
        total += sum(seen[:count]) + seen[-1] * max(0, count - len(seen))
    return total


def projected(runs: dict[int, Record], nodes: int, disk: Disk, whole: list[str]) -> Counter[str]:
    ends, *iterations = run_phases(runs, nodes, disk)
    names = {name for phases in iterations for name in phases}
    once = {"open documents": sum(phases["open documents"] for phases in iterations)}
    stages = runs[nodes]["stages"]
    return ends + Counter(
        {name: stretched([each[name] for each in iterations], stages, whole) for name in names} | once
    )


def report(case: Case, alone: dict[str, Any], runs: dict[int, Record], whole: list[str]) -> None:
    seconds = [record["seconds"] for record in alone["iterations"]]
    stages = [record["stage"] for record in alone["iterations"]]
    baseline = alone["seconds"] - sum(seconds) + stretched(seconds, stages, whole)
    print(f"\n{case[0]:,} documents, K = {case[1]:,}: {baseline:.1f} s on one thread for {dict(Counter(whole))}.")
    rows = [
        [nodes, *(f"{baseline / projected(runs, nodes, disk, whole).total():.1f}" for disk in (FAST, SLOW))]
        for nodes in runs
    ]
    print(table(["nodes", "projected speed-up at 10 GB/s", "at 1 GB/s"], rows))
    phases = projected(runs, max(runs), FAST, whole)
    print(f"At {max(runs)} nodes, projected seconds:", ", ".join(f"{n} {s:.2f}" for n, s in phases.most_common()))
    model_bytes = fmean(
        task["read_bytes"] for task in [step for step in runs[max(runs)]["steps"] if step["maps"]][-1]["maps"]
    )
    print(f"The last map reads a model of {model_bytes / 1e6:.1f} MB.")


def check(corpus: Path, work: Path, topics: int, nodes: int) -> list[float]:
    """The seconds of the real command on local workers, and of its projection."""
    options = ["--topics", topics, "--launcher", "local", "--nodes", nodes, "--threads", 1]
    run = record_run(corpus, work / "run", Settings(topics), nodes)
    phases = run_phases({nodes: run}, nodes, THIS_MACHINE, logins=False)
    return [timed_command(corpus, work / "run", *options)["seconds"], sum(each.total() for each in phases)]


def check_throttled(corpus: Path, work: Path, topics: int, megabytes: float) -> list[float]:
    """The same for two workers on the test cluster, whose mounts together carry so many megabytes a second."""
    run = record_run(corpus, work / "run", Settings(topics), 2)
    with Rig() as rig:
        rig.mount(2)
        shutil.copytree(corpus, rig.disk / "corpus")
        operation_seconds = float(rig.run(sys.executable, "-c", TIMING_OPERATIONS, rig.shared).stdout)
        rig.throttle(megabytes * 1e6)
        rig.environment[ALL_WORKERS_VARIABLE] = "1"
        options = ["--topics", topics, "--threads", 1, "--checkpoint-seconds", 1e6, *rig.ssh_options(2, mounted=True)]
        started = time.perf_counter()
        rig.run(*LDACLUSTER, "train", rig.shared / "corpus", "--out", rig.shared / "run", *options)
        seconds = time.perf_counter() - started
    phases = run_phases({2: run}, 2, Disk(operation_seconds, megabytes * 1e6, megabytes * 1e6))
    return [seconds, sum(each.total() for each in phases)]


def cases(text: str) -> list[Case]:
    return [(int(documents), int(topics)) for documents, topics in (case.split(":") for case in text.split(","))]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--cases", type=cases, default="1000000:50,1000000:1000", help="DOCUMENTS:TOPICS, with commas")
    parser.add_argument("--nodes", type=numbers, default=[10, 30, 90])
    parser.add_argument("--iterations", type=int, help="measure only so many, and take the stages' lengths from --like")
    parser.add_argument("--like", type=int, default=1_000_000, metavar="DOCUMENTS", help="a size that ran in full")
    parser.add_argument("--check", type=numbers, default=[], metavar="NODES", help="compare with real local workers")
    parser.add_argument("--throttle", type=float, metavar="MB/S", help="compare with a real run on a slow mount (root)")
    arguments = parser.parse_args()
    work, cap = arguments.work, arguments.iterations
    for documents, topics in arguments.cases:
        corpus, name = large_corpus(arguments.corpus, documents, work), f"{documents}-{topics}"
        options, settings = ["--topics", topics, "--threads", 1], Settings(topics, iterations=cap)
        out = work / f"run-{name}"
        alone = full = recall(
            work, f"alone-{name}", timed_command, corpus, out, *options, *["--iterations", cap] * bool(cap)
        )
        if cap:
            full = recall(
                work,
                f"alone-{arguments.like}-{topics}",
                timed_command,
                large_corpus(arguments.corpus, arguments.like, work),
                out,
                *options,
            )
        runs = {n: recall(work, f"tasks-{name}-{n}", record_run, corpus, out, settings, n) for n in arguments.nodes}
        report((documents, topics), alone, runs, [record["stage"] for record in full["iterations"]])
        for nodes in arguments.check:
            real, estimate = recall(work, f"check-{name}-{nodes}", check, corpus, work, topics, nodes)
            print(f"Check on {nodes} local: measured {real:.2f} s, projected {estimate:.2f} s.")
        if rate := arguments.throttle:
            real, estimate = recall(work, f"throttled-{name}-{rate:g}", check_throttled, corpus, work, topics, rate)
            print(f"Check on mounts of {rate:g} MB/s: measured {real:.2f} s, projected {estimate:.2f} s.")


if __name__ == "__main__":
    main()
