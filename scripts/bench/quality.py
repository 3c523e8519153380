"""How readable the default model is, and how soon it comes, beside the peers.

python -m scripts.bench.quality [pubmed:50 nips:50 FILE:20 ...] [--peers tomotopy,mallet] [--work FOLDER] [--plot FILE]

Our time is the whole command with only --topics and --seed given. A peer's is its training time when it first meets
the marks or, without marks, first comes within 1% of its best perplexity. Its last model, after the usual 1,000
iterations or at the time limit, is shown too. Each result is kept in the work folder, so an interrupted benchmark
carries on.
"""

import argparse
import json
import os
import statistics
import sys
from pathlib import Path

from scripts.bench import peers
from scripts.bench.data import Task, load_task

MARKS = {"pubmed:50": (1010, 0.175), "pubmed:200": (770, 0.185), "pubmed:1000": (700, 0.135)}
NEEDS = {"mallet": "MALLET_HOME", "warplda": "WARPLDA"}
PEERS = ["mallet", "tomotopy", "warplda", "scikit_learn", "gensim"]


def meets(point: dict, marks: tuple[float, float]) -> bool:
    return point["perplexity"] <= marks[0] and point["npmi"] >= marks[1]


def our_points(task: Task, n_topics: int) -> list[dict]:
    runs = [task.run_ours("--topics", n_topics, "--seed", seed) for seed in range(3)]
    return [
        {"iterations": len(result["iterations"]), "seconds": seconds} | task.score(run.model().model.probabilities())
        for seconds, result, run in runs
    ]


def peer_points(name: str, task: Task, n_topics: int, enough: tuple[float, float] | None, limit: float) -> list[dict]:
    """Until it meets the marks that are `enough`, has done its usual iterations, or has passed the limit."""
    points = []
    for iterations, seconds, topics in getattr(peers, name)(task, n_topics):
        points.append({"iterations": iterations, "seconds": seconds} | task.score(topics))
        if seconds > limit or iterations >= peers.USUAL_ITERATIONS or (enough and meets(points[-1], enough)):
            break
    return points


def arrival(points: list[dict], marks: tuple[float, float] | None) -> dict | None:
    marks = marks or (1.01 * min(point["perplexity"] for point in points), -1)
    return next((point for point in points if meets(point, marks)), None)


def recall(path: Path, measure, *arguments) -> list[dict]:
    if not path.exists():
        path.write_text(json.dumps(measure(*arguments)))
    return json.loads(path.read_text())


def line(name: str, point: dict, note: str) -> str:
    quality = (
        f"perplexity {point['perplexity']:7.1f}  NPMI {point['npmi']:.3f} (median {point['median_npmi']:.3f})  "
        f"diversity {point['diversity']:.2f}"
    )
    return f"  {name:13}{point['seconds']:7.2f} s  {point['iterations']:5.0f} iterations  {quality}  {note}"


def race(case: str, names: list[str], work: Path, limit: float, to_marks: bool) -> dict[str, list[dict]]:
    corpus, _, n_topics = case.rpartition(":")
    task, marks = load_task(corpus, work), MARKS.get(case)
    seeds = recall(task.work / f"ldacluster-{n_topics}.json", our_points, task, int(n_topics))
    ours = {key: statistics.median(point[key] for point in seeds) for key in seeds[0]}
    lowest, highest = min(point["npmi"] for point in seeds), max(point["npmi"] for point in seeds)
    note = f"NPMI {lowest:.3f} to {highest:.3f} by seed" + "; misses the marks" * bool(marks and not meets(ours, marks))
    print(case, line("ldacluster", ours, note), sep="\n", flush=True)
    curves = {"ldacluster": seeds}
    for name in names:
        arguments = name, task, int(n_topics), marks if to_marks else None, limit
        points = curves[name] = recall(task.work / f"{name}-{n_topics}.json", peer_points, *arguments)
        if point := arrival(points, marks):
            print(line(name, point, f"{point['seconds'] / ours['seconds']:.1f} times our time"))
        if point is not points[-1]:
            print(line(name, points[-1], "its last model" if point else "stopped short of the marks"))
        sys.stdout.flush()
    return curves


def plot(results: dict[str, dict[str, list[dict]]], path: Path) -> None:
    import matplotlib.pyplot as plt

    figure, (panels,) = plt.subplots(
        1, len(results), figsize=(4.2 * len(results), 3.6), layout="constrained", squeeze=False, sharex=True
    )
    for panel, (case, curves) in zip(panels, results.items(), strict=True):
        for name, points in curves.items():
            style = {"color": "black", "marker": "*", "markersize": 12, "linestyle": ""}
            if name != "ldacluster":
                style = {"color": f"C{PEERS.index(name)}", "marker": "."}
            panel.plot(
                [p["seconds"] for p in points], [p["perplexity"] for p in points], label=name.replace("_", "-"), **style
            )
        best = min(point["perplexity"] for points in curves.values() for point in points)
        if case in MARKS:
            panel.axhline(MARKS[case][0], color="grey", linestyle=":", label="the mark")
        panel.set(title=case.replace(":", ", K = "), xscale="log", xlabel="seconds", ylim=(0.97 * best, 1.3 * best))
    panels[0].set_ylabel("held-out perplexity (lower is better)")
    panels[0].legend(fontsize="small")
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", default=list(MARKS))
    parser.add_argument(
        "--peers", default=",".join(name for name in PEERS if name not in NEEDS or NEEDS[name] in os.environ)
    )
    parser.add_argument("--limit", type=float, default=600, help="seconds of training for each peer")
    parser.add_argument("--to-marks", action="store_true", help="stop a peer once it meets the marks")
    parser.add_argument("--work", type=Path, default=Path("build/bench"))
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    names = [name for name in arguments.peers.split(",") if name]
    results = {case: race(case, names, arguments.work, arguments.limit, arguments.to_marks) for case in arguments.cases}
    plot(results, arguments.plot or arguments.work / "quality.png")
