"""Project the speed-up of the whole default `train` command on many nodes, from real runs on this machine.

    python -m scripts.projection CORPUS --work DIR

`scripts/timeline.py` has the method. The baseline is the real command on one thread, or with --iterations the
computing of the recorded maps.
"""

import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

from lda_cluster.cli.table import table
from lda_cluster.cluster.scaling import ALL_WORKERS_VARIABLE
from lda_cluster.methods.settings import Settings
from scripts.measuring import LDACLUSTER, numbers, parser_for, recall, record_run, timed_command
from scripts.rig import Rig
from scripts.sampling import large_corpus
from scripts.timeline import FAST, SLOW, THIS_MACHINE, Disk, Record, run_phases

Case = tuple[int, int]  # documents, topics
# Prints the seconds of one operation on a folder's mount.
TIMING_OPERATIONS = "import os, sys, timeit; print(timeit.timeit(lambda: os.statvfs(sys.argv[1]), number=500) / 500)"


def _added(costs: list[dict[str, float]]) -> Counter[str]:
    return sum(map(Counter, costs), Counter())


def extended(short: Record, like: Record) -> Record:
    """A run that was broken off, followed by the rest of a whole one on a smaller corpus.

    Each cost of the rest is scaled by the ratio that it has in the last pass over the documents that both runs made.
    """
    last = short["steps"][-1]["iteration"]
    ours, theirs = ([s for s in run["steps"] if s["maps"] and s["iteration"] == last][-1] for run in (short, like))
    ratios = {}
    for part in ("maps", "updates", "master"):
        larger, smaller = (_added([step[part]] if part == "master" else step[part]) for step in (ours, theirs))
        ratios[part] = {name: larger[name] / cost for name, cost in smaller.items()}

    def scaled(costs: dict[str, float], part: str) -> dict[str, float]:
        return {name: cost * ratios[part].get(name, 1) for name, cost in costs.items()}

    rest = [
        step
        | {part: [scaled(task, part) for task in step[part]] for part in ("maps", "updates")}
        | {"master": scaled(step["master"], "master")}
        for step in like["steps"]
        if step["iteration"] > last
    ]
    return short | {"steps": short["steps"] + rest, "finishing_cpu": like["finishing_cpu"]}


def computing_seconds(run: Record) -> float:
    """Of its maps alone. One thread needs more, so a speed-up over this is understated."""
    return sum(task["compute_cpu"] for step in run["steps"] for task in step["maps"])


def projected(runs: dict[int, Record], nodes: int, disk: Disk) -> Counter[str]:
    return sum(run_phases(runs, nodes, disk), Counter())


def report(case: Case, baseline: float, runs: dict[int, Record]) -> None:
    print(f"\n{case[0]:,} documents, K = {case[1]:,}: {baseline:.1f} s on one thread.")
    rows = [
        [nodes, *(f"{baseline / projected(runs, nodes, disk).total():.1f}" for disk in (FAST, SLOW))] for nodes in runs
    ]
    print(table(["nodes", "projected speed-up at 10 GB/s", "at 1 GB/s"], rows))
    phases = projected(runs, max(runs), FAST)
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
    parser.add_argument("--iterations", type=int, help="record only so many, and scale the rest from --like")
    parser.add_argument("--like", type=int, default=1_000_000, metavar="DOCUMENTS", help="a size that ran in full")
    parser.add_argument("--check", type=numbers, default=[], metavar="NODES", help="compare with real local workers")
    parser.add_argument("--throttle", type=float, metavar="MB/S", help="compare with a real run on a slow mount (root)")
    arguments = parser.parse_args()
    work, cap = arguments.work, arguments.iterations
    for documents, topics in arguments.cases:
        corpus, name = large_corpus(arguments.corpus, documents, work), f"{documents}-{topics}"
        out, settings = work / f"run-{name}", Settings(topics)
        runs = {
            n: recall(work, f"tasks-{name}-{n}", record_run, corpus, out, settings, n, cap) for n in arguments.nodes
        }
        if cap:
            smaller = large_corpus(arguments.corpus, arguments.like, work)
            for nodes, short in runs.items():
                like = recall(
                    work, f"tasks-{arguments.like}-{topics}-{nodes}", record_run, smaller, out, settings, nodes
                )
                runs[nodes] = extended(short, like)
            baseline = min(map(computing_seconds, runs.values()))
        else:
            options = ["--topics", topics, "--threads", 1]
            baseline = recall(work, f"alone-{name}", timed_command, corpus, out, *options)["seconds"]
        report((documents, topics), baseline, runs)
        for nodes in arguments.check:
            real, estimate = recall(work, f"check-{name}-{nodes}", check, corpus, work, topics, nodes)
            print(f"Check on {nodes} local: measured {real:.2f} s, projected {estimate:.2f} s.")
        if rate := arguments.throttle:
            real, estimate = recall(work, f"throttled-{name}-{rate:g}", check_throttled, corpus, work, topics, rate)
            print(f"Check on mounts of {rate:g} MB/s: measured {real:.2f} s, projected {estimate:.2f} s.")


if __name__ == "__main__":
    main()
