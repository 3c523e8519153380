"""Project the speed-up on many nodes from real runs of that many workers on this machine.

    python -m scripts.projection CORPUS --work DIR

Each worker's processor time and bytes are measured for each phase. They are then laid along the longest path through
the tree of results, with one core a node and the costs of a network filesystem. Nothing is taken to overlap.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median

from lda_cluster.cli.table import table
from lda_cluster.cluster.gather import PAUSE_SHARE, SHORTEST_PAUSE, plant_tree
from lda_cluster.cluster.worker import LISTINGS_PER_SECOND
from lda_cluster.methods.settings import Settings
from lda_cluster.training.train import train
from scripts.measuring import Notebook, numbers, parser_for, record_iterations

# On the path of one file from its writer to its reader.
WRITE_OPERATIONS = 4  # create, write, close, rename
LIST_OPERATIONS = 2  # open, read
READ_OPERATIONS = 3  # open, read, close; one process's files are read side by side
ITERATIONS = {"vem": 5, "auto": 7}  # enough for a warm-up pass, and three or four of each later stage


@dataclass(frozen=True)
class Disk:
    operation_seconds: float
    node_rate: float  # bytes a second
    total_rate: float

    def moving(self, own_bytes: float, all_bytes: float) -> float:
        return max(own_bytes / self.node_rate, all_bytes / self.total_rate)


FAST, SLOW = Disk(1e-3, 1e9, 10e9), Disk(1e-3, 1e9, 1e9)
THIS_MACHINE = Disk(0, float("inf"), float("inf"))  # its files are in memory, and copying them is processor time


def default_run(corpus: Path, out: Path, method: str) -> dict[str, int]:
    """The iterations of each stage."""
    run = train(corpus, out, Settings(topics=50, method=method))
    return Counter(record["stage"] for record in run.progress()["iterations"])


def measure(corpus: Path, start: Path, method: str, nodes: int | None) -> dict[str, dict]:
    """For each stage, an iteration with the median of its costs, on one thread in each process."""
    settings = Settings(method=method, warmup=1, iterations=ITERATIONS[method], tolerance=0)
    trace = record_iterations(corpus, start, settings, 1, nodes)
    measured = {}
    for stage in dict.fromkeys(record["stage"] for record in trace):
        records = [record for record in trace if record["stage"] == stage]
        maps = [costs for record in records for costs in record["maps"]]
        typical = {
            name: {key: median(costs[name].get(key, 0) for costs in maps) for key in last}
            for name, last in maps[-1].items()
        }
        measured[stage] = {key: median(record[key] for record in records) for key in ("seconds", "update_seconds")}
        measured[stage]["maps"] = [typical] * len(records[-1]["maps"])
    return measured


def project_map(measured: dict[str, dict[str, float]], disk: Disk) -> Counter:
    """The seconds of each phase along the longest path."""
    costs = {name: defaultdict(float, cost) for name, cost in measured.items()}
    master, workers = costs["master"], sorted(costs.keys() - {"master"}, key=int)
    children: dict[str, list[str]] = {}
    children["master"] = plant_tree(workers, children)

    def height(name: str) -> int:
        return max((1 + height(child) for child in children.get(name, [])), default=0)

    # Processes of one height move their files at the same time, and share the disk's total rate.
    written, read = Counter(), Counter()
    for name in costs:
        written[height(name)] += costs[name]["write_bytes"] * (name != "master")
        read[height(name)] += costs[name]["gather_bytes"]

    def notice(shortest_pause: float, waited: float) -> float:
        """At worst: a whole pause, and a whole listing."""
        return max(shortest_pause, waited * PAUSE_SHARE) + LIST_OPERATIONS * disk.operation_seconds

    def gathered(name: str, own: Counter) -> Counter:
        cost, path = costs[name], own.copy()
        if children.get(name):
            path = max([own, *map(finished, children[name])], key=Counter.total).copy()
            phase = "master read" if name == "master" else "tree"
            path[phase] += notice(SHORTEST_PAUSE, path.total() - own.total())
            path[phase] += READ_OPERATIONS * disk.operation_seconds + cost["gather_cpu"] + cost["add_cpu"]
            path[phase] += disk.moving(cost["gather_bytes"], read[height(name)])
        return path

    def finished(name: str) -> Counter:
        cost, size = costs[name], master["write_bytes"]
        reading = notice(max(SHORTEST_PAUSE, len(workers) / LISTINGS_PER_SECOND), 0) + cost["read_cpu"]
        reading += READ_OPERATIONS * disk.operation_seconds + disk.moving(size, size * len(workers))
        path = gathered(name, Counter({"worker read": reading, "compute": cost["compute_cpu"]}))
        path["tree"] += cost["write_cpu"] + WRITE_OPERATIONS * disk.operation_seconds
        path["tree"] += disk.moving(cost["write_bytes"], written[height(name)])
        return path

    writing = master["write_cpu"] + WRITE_OPERATIONS * disk.operation_seconds
    writing += disk.moving(master["write_bytes"], master["write_bytes"])
    return gathered("master", Counter()) + Counter({"master write": writing})


def project(iteration: dict, disk: Disk) -> Counter:
    return sum((project_map(costs, disk) for costs in iteration["maps"]), Counter(update=iteration["update_seconds"]))


def report(documents: int, iterations: dict[str, int], alone: dict, runs: dict[int, dict]) -> None:
    def whole(seconds: dict[str, float]) -> float:
        return sum(seconds[stage] * count for stage, count in iterations.items())

    full = list(iterations)[1]  # the stage after the warm-up
    one_node = {stage: alone[stage]["seconds"] for stage in iterations}
    print(f"\n{documents:,} documents. One process: {one_node[full]:.3f} s a full iteration, ", end="")
    print(f"{whole(one_node):.1f} s for the whole run's {iterations}. Projected speed-ups:")
    rows = []
    for nodes, run in runs.items():
        rows.append([nodes])
        for disk in (FAST, SLOW):
            seconds = {stage: project(run[stage], disk).total() for stage in iterations}
            rows[-1] += [f"{one_node[full] / seconds[full]:.1f}", f"{whole(one_node) / whole(seconds):.1f}"]
        costs = run[full]["maps"][0]
        words = fmean(cost["words"] for name, cost in costs.items() if name != "master")
        rows[-1] += [f"{costs['master'][key] / 1e6:.1f}" for key in ("write_bytes", "gather_bytes")] + [round(words)]
    speeds = [f"{what}, {rate} GB/s" for rate in (10, 1) for what in ("iteration", "run")]
    print(table(["nodes", *speeds, "model MB", "master reads MB", "words a worker"], rows))
    phases = project(runs[max(runs)][full], FAST)
    print(f"At {max(runs)} nodes, projected ms:", ", ".join(f"{name} {s * 1e3:.0f}" for name, s in phases.items()))
    for nodes in runs.keys() & {1, 2}:
        real, projected = runs[nodes][full]["seconds"], project(runs[nodes][full], THIS_MACHINE).total()
        print(
            f"Check on {nodes} local: measured {real:.3f} s, projected {projected:.3f} s ({projected / real - 1:+.1%})"
        )


def main() -> None:
    parser = parser_for(__doc__, [300_000, 1_000_000])
    parser.add_argument("--nodes", type=numbers, default=[1, 2, 10, 30, 50, 90])
    parser.add_argument("--method", choices=ITERATIONS, default="vem")
    arguments = parser.parse_args()
    notebook, method = Notebook(arguments), arguments.method
    for documents in arguments.sizes:
        corpus, start = notebook.corpus(documents), notebook.folder / f"{method}-{documents}"
        iterations = notebook.recall(start.name, default_run, corpus, start, method)
        runs = {
            nodes: notebook.recall(f"projection-{start.name}-{nodes}", measure, corpus, start, method, nodes)
            for nodes in [None, *arguments.nodes]
        }
        report(documents, iterations, runs.pop(None), runs)


if __name__ == "__main__":
    main()
