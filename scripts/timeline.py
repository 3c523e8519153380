"""The time that a recorded run would take with a core for each worker, on a network filesystem.

Each task's processor time and bytes were measured. They are laid along the longest path through each step. The only
things that overlap are the tasks of one kind, and an update that the master does not wait for with its own work.
"""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from lda_cluster.cluster.scaling import Scaler, timing_of
from lda_cluster.cluster.tuning import FILE_READER_THREADS

ENTRY_BYTES = 8  # a word and its count, in a shard
WRITE_OPERATIONS = 4  # create, write, close, rename
READ_OPERATIONS = 4  # open, the index, the slices, close
# The master's time to send one notification and to take one in, over paramiko.
SENDING_SECONDS, RECEIVING_SECONDS = 0.00005, 0.0001
LOGIN_SECONDS = 1.5 / 90  # for each SSH host, eight at a time

Record = dict[str, Any]  # of a step or a run, from `measuring.record_run`


@dataclass(frozen=True)
class Disk:
    operation_seconds: float
    node_rate: float  # bytes a second
    total_rate: float

    def moving(self, own_bytes: float, all_bytes: float) -> float:
        return max(own_bytes / self.node_rate, all_bytes / self.total_rate)

    def reading(self, files: float, own_bytes: float, all_bytes: float) -> float:
        """Files are read side by side."""
        turns = math.ceil(files / FILE_READER_THREADS)
        return turns * READ_OPERATIONS * self.operation_seconds + self.moving(own_bytes, all_bytes)

    def writing(self, own_bytes: float, all_bytes: float) -> float:
        return WRITE_OPERATIONS * self.operation_seconds + self.moving(own_bytes, all_bytes)

    def to_master(self, workers: int) -> float:
        """The seconds to receive the workers' notifications, if all come at once."""
        return self.operation_seconds / 2 + workers * RECEIVING_SECONDS

    def to_workers(self, workers: int) -> float:
        """The seconds until the last worker is notified."""
        return self.operation_seconds / 2 + workers * SENDING_SECONDS


FAST, SLOW = Disk(1e-3, 1e9, 10e9), Disk(1e-3, 1e9, 1e9)
THIS_MACHINE = Disk(0, math.inf, math.inf)  # its files are in memory, and copying them is processor time


def _task_phases(tasks: list[dict[str, float]], disk: Disk, names: tuple[str, str, str]) -> list[Counter[str]]:
    """Each task's seconds of reading, working and writing. All of them use the disk at once."""
    tasks = list(map(Counter, tasks))
    read, written = (sum(task[f"{way}_bytes"] for task in tasks) for way in ("read", "write"))
    phases = []
    for task in tasks:
        reading = disk.reading(task["read_files"], task["read_bytes"], read) + task["read_cpu"]
        writing = disk.writing(task["write_bytes"], written) + task["write_cpu"] + task["collect_cpu"]
        seconds = dict(zip(names, (reading, task["compute_cpu"] + task["update_cpu"], writing), strict=True))
        phases.append(Counter(seconds) + Counter(prepare=task["prepare_cpu"]))
    return phases


def step_phases(step: Record, disk: Disk, workers: int, unfinished: Counter[str]) -> tuple[Counter[str], Counter[str]]:
    """The seconds of each phase until the master has its sums, and those of an update that goes on after that.

    `unfinished` is the latter from the step before.
    """
    master = Counter(step["master"])

    def sums(kind: str, tasks: list[Any]) -> Counter[str]:
        size = master[f"{kind}_bytes"]
        reading = disk.to_master(len(tasks)) + disk.reading(len(tasks), size, size)
        return Counter(master=reading + master[f"{kind}_add_cpu"])

    ordering = master["cpu"] - master["map_add_cpu"] - master["update_add_cpu"]
    path = Counter(master=ordering + disk.writing(master["write_bytes"], master["write_bytes"]))
    path["update"] = max(0, unfinished.total() - path.total())
    path["read model"] = disk.to_workers(workers) + disk.reading(
        1, master["write_bytes"], master["write_bytes"] * workers
    )
    mapped, updated = Counter[str](), Counter[str]()
    if step["maps"]:
        path += max(_task_phases(step["maps"], disk, ("read model", "compute", "write counts")), key=Counter.total)
        mapped = sums("map", step["maps"])
    if step["updates"]:
        slowest = max(phases.total() for phases in _task_phases(step["updates"], disk, ("read", "work", "write")))
        # The master is notified of the maps and notifies the owners. It sends the next order once they have finished.
        relaying = disk.to_master(len(step["maps"])) + disk.to_workers(workers) if step["maps"] else 0
        updated["update"] = relaying + slowest + disk.to_master(len(step["updates"])) * (not step["awaited"])
    if not step["awaited"]:
        return path + mapped, Counter(update=max(0, updated.total() - mapped.total()))
    return path + max(mapped, updated, key=Counter.total) + sums("update", step["updates"]), Counter()


def run_phases(runs: dict[int, Record], nodes: int, disk: Disk, *, logins: bool = True) -> list[Counter[str]]:
    """Before the first iteration and after the last, and then in each iteration.

    `runs` has one run by each of several numbers of workers. The master's own rule picks among them for each step.
    """
    any_run, scaler, used, unfinished = runs[nodes], Scaler(), 0, Counter[str]()
    # The master's Python starts, then the workers'.
    ends = Counter({"start": 2 * any_run["starting_seconds"] + nodes * LOGIN_SECONDS * logins})
    phases = [ends, *(Counter[str]() for _ in range(any_run["steps"][-1]["iteration"]))]
    moved: set[str] = set()
    for index, usual in enumerate(any_run["steps"]):
        chosen, kind = used or nodes, usual["kind"]
        if usual["maps"] and (usual["movable"] or kind not in moved):
            wanted = scaler.workers(kind, nodes, chosen, any_run["entries"] / usual["batches"])
            chosen = min((count for count in runs if count <= nodes), key=lambda count: abs(math.log(count / wanted)))
        step, iteration = runs[chosen]["steps"][index], phases[usual["iteration"]]
        if usual["maps"] and chosen != used:
            size = ENTRY_BYTES * any_run["entries"]
            # Moving token assignments takes a checkpoint, which has about half the bytes of the documents.
            size *= 1 if usual["movable"] else 1.5
            opening = disk.moving(size / chosen, size) + max(
                t["open_cpu"] for t in runs[chosen]["steps"][_first_map(any_run)]["maps"]
            )
            iteration["open documents"] += opening
            scaler.opening_seconds = max(scaler.opening_seconds, opening)
            moved |= set() if usual["movable"] else {kind}
        used = chosen if usual["maps"] else used
        path, unfinished = step_phases(step, disk, nodes, unfinished)
        iteration.update(path)
        if step["maps"]:
            names = "read_seconds", "compute_seconds", "collect_seconds"
            latency = {"latency": READ_OPERATIONS * disk.operation_seconds}
            maps = [dict.fromkeys(names, 0) | task | latency for task in _task_phases(step["maps"], disk, names)]
            scaler.timings[kind] = timing_of(path.total(), step["master"]["map_add_cpu"], maps)
    model_bytes = sum(task.get("write_bytes", 0) for task in any_run["steps"][-2]["updates"])
    ends["finish"] = unfinished.total() + any_run["finishing_cpu"] + 3 * disk.moving(model_bytes, model_bytes)
    return phases


def _first_map(run: Record) -> int:
    return next(index for index, step in enumerate(run["steps"]) if step["maps"])
