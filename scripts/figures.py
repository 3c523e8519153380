"""Redraw Figures 3 to 6 of Nallapati, Cohen and Lafferty (2007), with the settings of configs/nallapati-2007.yaml.

    python -m scripts.figures CORPUS --work DIR --out docs/images/scaling.png

Every run of a size starts from one model, saved after one iteration. Bars are two standard deviations.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml
from matplotlib.figure import Figure

from lda_cluster.cli.training import settings_of
from lda_cluster.parallel import available_cores
from lda_cluster.store.corpus import Corpus
from lda_cluster.training.train import train
from scripts.measuring import Notebook, numbers, parser_for, record_iterations
from scripts.projection import FAST, project

SETTINGS = settings_of(yaml.safe_load((Path(__file__).parents[1] / "configs/nallapati-2007.yaml").read_text())["train"])
THREADS = [1, 2, 3, 4]
PARTS = {
    "worker compute": ["compute"],
    "worker read": ["worker read"],
    "workers write and add": ["tree"],
    "master read": ["master read"],
    "master update and write": ["update", "master write"],
}


def measure(corpus: Path, start: Path, iterations: int, threads: int, nodes: int | None) -> list[dict]:
    train(corpus, start, replace(SETTINGS, iterations=1))
    return record_iterations(corpus, start, replace(SETTINGS, iterations=iterations, tolerance=0), threads, nodes)


def draw(axes, runs: dict[int, list[dict]], value, label: str, **style) -> None:
    values = np.array([[value(record) for record in records] for records in runs.values()])
    spread = 2 * values.std(axis=1, ddof=1)
    axes.errorbar(list(runs), values.mean(axis=1), spread, label=label, marker="o", markersize=3, capsize=2, **style)
    print(f"  {label}:", ", ".join(f"{x}: {mean:.3f}" for x, mean in zip(runs, values.mean(axis=1), strict=True)))


def draw_size(column, title: str, by_threads: dict, by_nodes: dict) -> None:
    times, shares, scaling, parts = column
    cores = f"measured on {available_cores()} cores"
    print(title)
    draw(times, by_threads, lambda record: record["seconds"], cores)
    times.set(title=f"{title}\nFigure 3: an iteration", xlabel="threads", xticks=THREADS, ylabel="seconds", ylim=0)

    draw(shares, by_threads, lambda record: 100 * record["costs"]["map_seconds"] / record["seconds"], "E-step")
    draw(shares, by_threads, lambda record: 100 * record["update_seconds"] / record["seconds"], "M-step")
    shares.set(title="Figure 4: its shares", xlabel="threads", xticks=THREADS, ylabel="per cent")

    draw(scaling, by_nodes, lambda record: record["seconds"], f"{cores} in all")
    draw(scaling, by_nodes, lambda record: project(record, FAST).total(), "projected, a core each", linestyle="--")
    scaling.set(title="Figure 5: an iteration", xlabel="nodes", ylabel="seconds", ylim=0)

    for label, phases in PARTS.items():
        draw(parts, by_nodes, lambda record, of=phases: sum(project(record, FAST)[p] for p in of), label, ls="--")
    parts.set(title="Figure 6: its parts, projected", xlabel="nodes", ylabel="seconds", yscale="log")


def main() -> None:
    parser = parser_for(__doc__, [50_000, 300_000, 1_000_000])
    parser.add_argument("--nodes", type=numbers, default=[1, 10, 30, 90])
    parser.add_argument("--iterations", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("scaling.png"))
    arguments = parser.parse_args()
    notebook, real = Notebook(arguments), Corpus(arguments.corpus).manifest.documents
    figure = Figure(figsize=(4.2 * len(arguments.sizes), 12), layout="constrained")
    grid = figure.subplots(4, len(arguments.sizes), squeeze=False)
    for column, documents in zip(grid.T, arguments.sizes, strict=True):
        common = measure, notebook.corpus(documents), notebook.folder / f"start-{documents}", arguments.iterations
        by_threads = {n: notebook.recall(f"threads-{documents}-{n}", *common, n, None) for n in THREADS}
        by_nodes = {n: notebook.recall(f"nodes-{documents}-{n}", *common, 1, n) for n in arguments.nodes}
        origin = "real documents" if documents <= real else "documents, sampled from a fit"
        draw_size(column, f"{documents:,} {origin}", by_threads, by_nodes)
    for axes in grid[:, -1]:
        axes.legend(fontsize=8)
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(arguments.out, dpi=80)


if __name__ == "__main__":
    main()
