"""How soon each tool has a good model, and how good its last model is."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

import lda_cluster
from scripts.bench.inputs import Counts, Input, read_counts
from scripts.bench.peers import PEERS
from scripts.bench.score import score
from scripts.bench.timing import print_table, rounded, time_command

OURS, SEEDS = "ldacluster", 3
HELD_OUT_ONE_IN = 10
# Unless marks are given, a good model is this near to the best last model of any tool.
PERPLEXITY_MARGIN, NPMI_MARGIN = 0.02, 0.03


class Point(NamedTuple):
    seconds: float
    perplexity: float
    npmi: float
    diversity: float


class Marks(NamedTuple):
    perplexity: float  # at most
    npmi: float  # at least

    def met_by(self, point: Point) -> bool:
        return point.perplexity <= self.perplexity and point.npmi >= self.npmi


class Race(NamedTuple):
    topics: int
    marks: Marks
    curves: dict[str, list[Point]]


def _held_out(source: Input, test: Path | None) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """The counts to train on and to score on. Both files are split together, so that they have the same words."""
    counts = read_counts([source.path, test] if test else [source.path], source.work)
    numbers = np.arange(counts.shape[0])
    held = numbers[::-1] < read_counts([test], source.work).shape[0] if test else numbers % HELD_OUT_ONE_IN == 0
    return counts[~held], counts[held]


def _our_point(train: Counts, test: sparse.csr_matrix, topics: int) -> Point:
    """The medians of several seeds."""
    points = []
    for seed in range(SEEDS):
        run = train.work / f"seed-{topics}-{seed}"
        cost = time_command("train", "training", "--out", run, "--topics", topics, "--seed", seed, cwd=train.work)
        points.append(Point(cost.seconds, *score(lda_cluster.load(run).topic_word(), train.matrix, test)))
    return Point(*np.median(points, axis=0))


def _race(
    train: Counts, test: sparse.csr_matrix, topics: int, marks: Marks | None, peers: list[str], limit: float
) -> Race:
    curves = {OURS: [_our_point(train, test, topics)]}
    for name in peers:
        curves[name] = []
        for _, seconds, weights in PEERS[name].train(train, topics):
            curves[name].append(point := Point(seconds, *score(weights, train.matrix, test)))
            if seconds > limit or (marks and marks.met_by(point)):
                break
    last = [points[-1] for points in curves.values()]
    lowest, highest = min(point.perplexity for point in last), max(point.npmi for point in last)
    return Race(topics, marks or Marks(lowest * (1 + PERPLEXITY_MARGIN), highest - NPMI_MARGIN), curves)


def arrival(points: list[Point], marks: Marks, unit: float = 1) -> str:
    """When a peer met the marks, in this unit of seconds. That was between two of its checks."""
    first = next((n for n, point in enumerate(points) if marks.met_by(point)), None)
    times = [rounded(point.seconds / unit) for point in points]
    if first is None:
        return f"over {times[-1]}"
    if not first:
        return f"at most {times[0]}"
    # WarpLDA starts again for each check, so on a noisy machine the longer run can be the quicker one.
    earlier, later = sorted(point.seconds for point in points[first - 1 : first + 1])
    return f"{rounded(earlier / unit)} to {rounded(later / unit)}"


def _print(race: Race, source: Input, tokens: int) -> None:
    (ours,), marks, rows = race.curves[OURS], race.marks, []
    for name, points in race.curves.items():
        if name == OURS:
            times = [rounded(ours.seconds), 1] if marks.met_by(ours) else ["misses the marks", ""]
        else:
            times = [arrival(points, marks), arrival(points, marks, ours.seconds) if marks.met_by(ours) else ""]
        last = points[-1]
        scores = f"{last.perplexity:.0f}", f"{last.npmi:.3f}", f"{last.diversity:.2f}"
        rows.append([name, *times, rounded(last.seconds), *scores])
    caption = (
        f"{race.topics:,} topics in {source.description}, with {tokens:,} training tokens.\n"
        f"The marks are a perplexity of {marks.perplexity:.0f} and an NPMI of {marks.npmi:.3f}."
    )
    heading = "Tool", "Seconds to the marks", "Peer ÷ ours", "Seconds in all", "Last perplexity", "NPMI", "Diversity"
    print_table(f"quality-{source.name}-{race.topics}", caption, heading, rows)


def measure(
    source: Input, test_file: Path | None, cases: list[tuple[int, Marks | None]], peers: list[str], limit: float
) -> list[Race]:
    """A table for each case, which is a number of topics with any marks for it."""
    matrix, test = _held_out(source, test_file)
    lda_cluster.split(matrix, source.work / "training")
    train, races = Counts(matrix, source.work), []
    for topics, marks in cases:
        races.append(_race(train, test, topics, marks, peers, limit))
        _print(races[-1], source, matrix.sum())
    return races


def plot(races: list[Race], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.2 * len(races), 3.6), layout="constrained")
    (panels,) = figure.subplots(1, len(races), squeeze=False, sharex=True)
    for panel, race in zip(panels, races, strict=True):
        for name, points in race.curves.items():
            style = {"color": "black", "marker": "*", "markersize": 12, "ls": ""} if name == OURS else {"marker": "."}
            panel.plot([point.seconds for point in points], [point.perplexity for point in points], label=name, **style)
        mark = race.marks.perplexity
        panel.axhline(mark, color="grey", linestyle=":", label="the mark")
        panel.set(title=f"{race.topics:,} topics", xscale="log", xlabel="seconds", ylim=(0.85 * mark, 1.3 * mark))
    panels[0].set_ylabel("held-out perplexity (lower is better)")
    panels[0].legend(fontsize="small")
    figure.savefig(path, dpi=110)
