"""Redraw Figures 3 to 6 of Nallapati, Cohen and Lafferty (2007), with the settings of configs/nallapati-2007.yaml.

    python -m scripts.figures CORPUS --work DIR --out scaling.png

All runs on a corpus start from the same model, which is saved after one iteration. Solid lines are measured, and dashed
lines are projected as `scripts/timeline.py` describes, for a disk of 10 GB/s. Error bars are two standard deviations.
"""

import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from matplotlib.figure import Figure

from lda_cluster.cli.training import settings_of
from lda_cluster.cluster.placement import Placement
from lda_cluster.methods.settings import Settings
from lda_cluster.parallel import available_cores
from lda_cluster.store.corpus import Corpus
from lda_cluster.training.train import train
from scripts.measuring import from_one_model, numbers, parser_for, recall, record_run
from scripts.sampling import corpus_of_size
from scripts.timeline import FAST, Record, run_phases

SETTINGS = settings_of(yaml.safe_load((Path(__file__).parents[1] / "configs/nallapati-2007.yaml").read_text())["train"])
THREADS = [1, 2, 3, 4]
PARTS = {
    "workers compute": ["compute"],
    "workers read the model": ["read model", "prepare"],
    "workers write counts": ["write counts"],
    "owners update": ["update"],
    "master": ["master"],
}


def on_threads(corpus: Path, out: Path, settings: Settings, threads: int) -> list[dict[str, Any]]:
    """The records of a run's iterations. The first is left out, because it also opens the documents."""
    shutil.rmtree(out, ignore_errors=True)
    return train(corpus, out, settings, Placement(threads), float("inf")).progress()["iterations"][1:]


def draw(axes: Any, values: dict[int, list[float]], label: str, **style: str) -> None:
    means, spread = np.mean(list(values.values()), axis=1), 2 * np.std(list(values.values()), axis=1, ddof=1)
    axes.errorbar(list(values), means, spread, label=label, marker="o", markersize=3, capsize=2, **style)
    print(f"  {label}:", ", ".join(f"{x}: {mean:.3f}" for x, mean in zip(values, means, strict=True)))


def draw_size(column: Any, title: str, by_threads: dict[int, list[Record]], by_nodes: dict[int, Record]) -> None:
    times, shares, scaling, parts = column
    print(title)
    seconds = {threads: [record["seconds"] for record in records] for threads, records in by_threads.items()}
    draw(times, seconds, f"measured on {available_cores()} cores")
    times.set(title=f"{title}\nFigure 3: an iteration", xlabel="threads", xticks=THREADS, ylabel="seconds", ylim=0)

    def share(record: Record) -> float:
        return 100 * record["costs"]["compute_seconds"] / record["seconds"]

    draw(shares, {threads: list(map(share, records)) for threads, records in by_threads.items()}, "E-step")
    draw(shares, {threads: [100 - share(r) for r in records] for threads, records in by_threads.items()}, "M-step")
    shares.set(title="Figure 4: its shares", xlabel="threads", xticks=THREADS, ylabel="per cent")

    paths = {nodes: run_phases({nodes: run}, nodes, FAST)[2:] for nodes, run in by_nodes.items()}
    draw(scaling, {nodes: list(map(Counter.total, each)) for nodes, each in paths.items()}, "projected", ls="--")
    scaling.set(title="Figure 5: an iteration, projected", xlabel="nodes", ylabel="seconds", ylim=0)
    for label, names in PARTS.items():
        values = {nodes: [sum(path[name] for name in names) for path in each] for nodes, each in paths.items()}
        draw(parts, values, label, ls="--")
    parts.set(title="Figure 6: its parts, projected", xlabel="nodes", ylabel="seconds", yscale="log")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--sizes", type=numbers, default=[50_000, 300_000, 1_000_000], help="documents, with commas")
    parser.add_argument("--nodes", type=numbers, default=[1, 10, 30, 90])
    parser.add_argument("--iterations", type=int, default=3, help="the first is not drawn")
    parser.add_argument("--out", type=Path, default=Path("scaling.png"))
    arguments = parser.parse_args()
    work, real = arguments.work, Corpus(arguments.corpus).manifest.documents
    figure = Figure(figsize=(4.2 * len(arguments.sizes), 12), layout="constrained")
    grid = figure.subplots(4, len(arguments.sizes), squeeze=False)
    for column, documents in zip(grid.T, arguments.sizes, strict=True):
        corpus = corpus_of_size(arguments.corpus, documents, work)
        settings = from_one_model(corpus, work / f"start-{documents}", SETTINGS)
        common = corpus, work / "run", replace(settings, iterations=arguments.iterations, tolerance=0)
        by_threads = {n: recall(work, f"threads-{documents}-{n}", on_threads, *common, n) for n in THREADS}
        by_nodes = {n: recall(work, f"nodes-{documents}-{n}", record_run, *common, n) for n in arguments.nodes}
        origin = "real documents" if documents <= real else "documents, sampled from a fit"
        draw_size(column, f"{documents:,} {origin}", by_threads, by_nodes)
    for axes in grid[:, -1]:
        axes.legend(fontsize=8)
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(arguments.out, dpi=80)


if __name__ == "__main__":
    main()
