"""What the scaling scripts share: their command line, and measurements that are kept so that a run can be resumed."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from lda_cluster.cluster.placement import Placement, open_mapper
from lda_cluster.methods.registry import method_of
from lda_cluster.methods.settings import Settings
from lda_cluster.store.chain import Chain
from lda_cluster.store.checkpoint import Checkpoints
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.run import Run
from lda_cluster.training.loop import Loop
from scripts.sampling import corpus_of_size


def numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def parser_for(description: str, sizes: list[int]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="real documents, split with configs/nallapati-2007.yaml")
    parser.add_argument("--work", type=Path, required=True, help="keeps the corpora and each measurement")
    parser.add_argument("--sizes", type=numbers, default=sizes, help="documents, with commas between")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no measurement after this long")
    return parser


class Notebook:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.source, self.folder = arguments.corpus, arguments.work
        self._deadline = time.monotonic() + arguments.seconds
        self.folder.mkdir(parents=True, exist_ok=True)

    def corpus(self, documents: int) -> Path:
        return corpus_of_size(self.source, documents, self.folder)

    def recall(self, name: str, measure: Callable, *arguments):
        path = self.folder / f"{name}.json"
        if not path.exists():
            if time.monotonic() > self._deadline:
                sys.exit("Time is up. The same command carries on.")
            print(f"Measuring {name}", file=sys.stderr)
            path.write_text(json.dumps(measure(*arguments)))
        return json.loads(path.read_text())


def record_iterations(folder: Path, start: Path, settings: Settings, threads: int, nodes: int | None) -> list[dict]:
    """Run the real loop from the model of `start`. Each record's `maps` has each process's costs for each map."""
    corpus, model, maps = Corpus(folder), Run(start).model().model, []
    placement = Placement(threads, nodes, nodes and "local", worker_timeout=300)
    with (
        tempfile.TemporaryDirectory(dir=start.parent) as scratch,
        open_mapper(corpus, placement, Path(scratch), Path(scratch)) as mapper,
    ):
        plain_map = mapper.map

        def recorded_map(step, model):
            statistics = plain_map(step, model)
            maps.append(getattr(mapper, "last_costs", {}))
            return statistics

        def on_iteration(trace):
            trace[-1] |= {"maps": maps.copy(), "update_seconds": trace[-1]["costs"]["update_seconds"]}
            maps.clear()

        mapper.map = recorded_map
        stages = [stage for stage in method_of(settings).plan(settings, corpus, model.n_topics) if stage.iterations]
        checkpoints = Checkpoints(Path(scratch, "checkpoints"))
        return Loop(stages, mapper, checkpoints, 0, float("inf"), on_iteration).run(Chain.starting_from(model))[1]
