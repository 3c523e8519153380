"""What the scaling scripts share: their command line, recorded runs, and a folder that keeps each measurement."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from lda_cluster.cluster.master import Master
from lda_cluster.cluster.orders import TaskSet
from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.runner import open_runner
from lda_cluster.cluster.scaling import ALL_WORKERS_VARIABLE, kind_of
from lda_cluster.core.model import Model
from lda_cluster.core.statistics import Statistics
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.step import Step
from lda_cluster.methods.updates import REPORT_TOTALS
from lda_cluster.parallel import available_cores
from lda_cluster.store.corpus import Corpus
from lda_cluster.training.train import train

LDACLUSTER = [sys.executable, "-m", "lda_cluster"]


def numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="real documents, from which larger corpora are sampled")
    parser.add_argument("--work", type=Path, required=True, help="keeps the corpora and each measurement")
    return parser


def recall(work: Path, name: str, measure: Callable[..., Any], *arguments: Any) -> Any:
    """Measure only what is not in `work` yet, so that the same command carries on after a stop."""
    path = work / f"{name}.json"
    if not path.exists():
        print(f"Measuring {name}", file=sys.stderr)
        work.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(measure(*arguments)))
    return json.loads(path.read_text())


def timed_command(corpus: Path, out: Path, *options: object, starter: Sequence[str | Path] = ()) -> dict[str, Any]:
    """The seconds of a whole `train` command, and its iterations."""
    shutil.rmtree(out, ignore_errors=True)
    started = time.perf_counter()
    subprocess.run([*starter, *LDACLUSTER, "train", corpus, "--out", out, "--quiet", *map(str, options)], check=True)
    seconds = time.perf_counter() - started
    return {"seconds": seconds, "iterations": json.loads((out / "progress.json").read_text())["iterations"]}


def _starting_seconds() -> float:
    """Until Python has imported what a worker or master needs."""
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import lda_cluster.cli, lda_cluster.cluster.worker"], check=True)
    return time.perf_counter() - started


class EnoughError(Exception):
    """The iterations that were wanted are recorded."""


def record_run(
    corpus: Path, out: Path, settings: Settings, nodes: int, iterations: int | None = None
) -> dict[str, Any]:
    """A real run whose every step has the tasks of `nodes` one-thread workers, with the costs of each task.

    A few worker processes do those tasks in turn, so that each has a core to itself, as it would on its own node.
    Given `iterations`, it keeps its whole plan and is broken off after that many.
    """
    steps: list[dict[str, Any]] = []
    tasks: defaultdict[str, Counter[str]] = defaultdict(Counter)
    marks = [time.process_time()]

    def note(task_set: TaskSet, own: Counter[str], reported: list[dict[str, Any]]) -> None:
        for costs in reported:
            tasks[costs["task"]].update({name: cost for name, cost in costs.items() if not isinstance(cost, str)})
        step, waiting = Step.from_plain(task_set.step), own["map_read_cpu"] + own["update_read_cpu"]
        record = {"iteration": step.number, "kind": str(kind_of(step)), "movable": step.movable}
        record |= {
            "batches": step.batches,
            "awaited": step.awaits_blocks,
            "maps": task_set.maps,
            "updates": task_set.updates,
        }
        marks.append(time.process_time())
        steps.append(record | {"master": {**own, "cpu": marks[-1] - marks[-2] - waiting}})

    @contextmanager
    def watched(*arguments: Any) -> Iterator[Master]:
        before = time.process_time()
        with open_runner(*arguments) as master:
            assert isinstance(master, Master)
            marks[0] += time.process_time() - before  # waiting for the workers to start
            workers = list(islice(cycle(master.pool.available()), nodes))
            master.on_step, master.pool.available, run_step = note, lambda: workers, master.run

            def run_or_stop(step: Step, model: Model) -> Statistics:
                if step.number <= (iterations or step.number):
                    return run_step(step, model)
                run_step(Step(reports=(REPORT_TOTALS,)), model)  # the last costs come with the next output
                steps.pop()
                raise EnoughError

            master.run = run_or_stop
            yield master

    shutil.rmtree(out, ignore_errors=True)
    placement = Placement(1, min(nodes, available_cores()), "local", worker_timeout=3600)
    with (
        patch("lda_cluster.training.train.open_runner", watched),
        patch.dict(os.environ, {ALL_WORKERS_VARIABLE: "1"}),
        suppress(EnoughError),
    ):
        train(corpus, out, settings, placement, checkpoint_seconds=float("inf"))
    for step in steps:
        step |= {kind: [tasks[task] for task in step[kind]] for kind in ("maps", "updates")}
    return {
        "steps": steps,
        "finishing_cpu": time.process_time() - marks[-1],
        "starting_seconds": min(_starting_seconds() for _ in range(3)),
        "entries": sum(shard.entries for shard in Corpus(corpus).manifest.shards),
    }


def from_one_model(corpus: Path, start: Path, settings: Settings) -> Settings:
    """The same settings, starting from the model after their first iteration."""
    train(corpus, start, replace(settings, iterations=1))
    return replace(settings, init=str(start))
