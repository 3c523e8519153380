"""The master's part that sends tasks to workers and makes sure that each one gets done.

There is one way to recover. A task whose worker is lost or late, or whose output is damaged, is ordered again. A task
gives the same bytes on any worker, so a late output is as good as any other.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle

from lda_cluster.cluster import tuning
from lda_cluster.cluster.gather import UnreadableError, gather
from lda_cluster.cluster.orders import ANSWER_PREFIX, ORDER_PREFIX, Answer, Order, ReadTask, TaskSet, order_subject
from lda_cluster.cluster.pool import WorkerPool
from lda_cluster.cluster.tracker import check_seconds
from lda_cluster.errors import DamagedFileError, LdaClusterError
from lda_cluster.mapping.runner import StateLostError
from lda_cluster.progress import log
from lda_cluster.store.exchange import subject_of


class Dispatcher:
    def __init__(self, pool: WorkerPool, instruction_set: str) -> None:
        self.pool, self.tracker, self.instruction_set = pool, pool.tracker, instruction_set
        self.task_sets: list[TaskSet | ReadTask] = []
        self._errors: Counter[str] = Counter()
        self._damaged_at: dict[str, int] = {}  # the order under which each kind of file was last found damaged
        self._number = 0
        self._stuck_seconds, self._expected_seconds = tuning.STUCK_TIMEOUTS * pool.timeout, math.inf
        self._answers: set[str] = set()  # those that have been handled
        self._rejected: list[str] = []
        # By task, on a clock that runs only while the master waits: when it was ordered, and when its output appeared.
        self._ordered: dict[str, float] = {}
        self._arrived: dict[str, float] = {}
        self._clock = self._checked = 0.0

    def open(self, task_set: TaskSet, expected_seconds: float) -> int:
        """Order a step's tasks, after those of the previous step, which may be unfinished. Returns the bytes sent."""
        self._expected_seconds = expected_seconds
        if task_set.updates:
            self.tracker.announce_together(task_set.maps)
        return self.order([*self.task_sets[-1:], task_set], task_set.inputs)

    def order(self, task_sets: list[TaskSet | ReadTask], new_inputs: list[str]) -> int:
        """Replace the current order with one for these task sets. Returns the bytes sent."""
        self.task_sets = task_sets
        tasks = [task for each in self.task_sets for task in each.workers]
        self._ordered = {task: self._ordered.get(task, self._clock) for task in tasks}
        self._arrived = {task: self._arrived[task] for task in tasks if task in self._arrived}
        # One notification names the order and its inputs, because Slurm's sockets would delay another by 40 ms.
        size = self._write_order(announce=False)
        self.tracker.announce_together([order_subject(self._number), *new_inputs], self._rejected)
        return size

    def unfinished(self) -> Counter[str]:
        """The number of each worker's tasks whose output has not appeared."""
        ready = self.tracker.ready(self._rejected)
        return Counter(worker for each in self.task_sets for task, worker in each.workers.items() if task not in ready)

    def collect[Content](self, tasks: Sequence[str], read: Callable[[int, str], Content]) -> list[Content]:
        """Wait for each task's output, and return `read(index, name)` of each. Failed tasks are ordered again."""
        started = self._clock

        def watch(listing: dict[str, str], waited: float) -> None:
            self._clock = started + waited
            self._arrived = dict.fromkeys(self._ordered.keys() & listing.keys(), self._clock) | self._arrived
            for subject in {subject for subject in listing if subject.startswith(ANSWER_PREFIX)} - self._answers:
                self._answers.add(subject)
                self._on_answer(listing[subject], *subject.removeprefix(ANSWER_PREFIX).split("."))
            if self._clock - self._checked >= check_seconds(waited / 2):
                self._checked = self._clock
                self._reassign()

        while True:
            try:
                contents = gather(self.tracker, tasks, read, self.pool.timeout, watch, self._rejected)
            except UnreadableError as error:
                self._repeat(error.name, str(error))
                started = self._clock
            else:
                self._arrived = dict.fromkeys(tasks, self._clock) | self._arrived
                return contents

    def note_delays(self, task_set: TaskSet | ReadTask) -> None:
        """Add up how late each worker's maps were, so that one which is always a little late is rested in the end."""
        self._errors.clear()
        for task, lateness in self._lateness(self._durations(task_set.maps, task_set.inputs)).items():
            member = self.pool.members[task_set.workers[task]]
            member.delay = member.delay + lateness if lateness else 0.0
            if member.delay > self.pool.timeout:
                self.pool.rest(task_set.workers[task])

    def _write_order(self, *, announce: bool = True) -> int:
        self._number += 1
        order = Order(self._number, self.instruction_set, self.task_sets, self._rejected)
        size = order.write(self.tracker, announce=announce)
        self.tracker.forget(order.outdates)
        return size

    def _count_error(self, message: str, subject: str = "") -> None:
        self._errors[subject] += 1
        if self._errors[subject] >= tuning.MAX_ERRORS_PER_STEP:
            raise LdaClusterError(message)

    def _on_answer(self, name: str, number: str, worker: str) -> None:
        """Answers to earlier orders are ignored, except failures, since a worker repeats any that still apply."""
        answer = Answer("failed", "It failed, and its report cannot be read.")
        deadline = time.monotonic() + self.pool.heartbeats.interval
        while time.monotonic() < deadline:
            with suppress(DamagedFileError, OSError):
                answer = Answer.read(self.tracker, name)
                break
            time.sleep(tuning.MIN_CHECK_SECONDS)
        self.tracker.transport.delete(name)
        message = f"On {self.pool.host(worker)}: {answer.message}"
        if answer.kind == "failed":
            self._count_error(message)
            self.pool.evict(worker, answer.message)
        elif int(number) == self._number and answer.kind == "state_lost":
            raise StateLostError
        elif int(number) == self._number:
            self._repeat(answer.file, message)

    def _repeat(self, name: str, message: str) -> None:
        """Have a damaged file made again."""
        task = subject_of(name)
        # The file is counted without its number, which changes when an order is repeated or a step begun again.
        kind = ORDER_PREFIX if task.startswith(ORDER_PREFIX) else task.partition(".")[2]
        # One accident may damage a worker's files of several steps. Only a file that was written after it counts anew.
        written_for = int(name.partition("@")[2].partition(".")[0] or self._number + 1)
        if written_for > self._damaged_at.get(kind, 0):
            self._damaged_at[kind] = self._number
            self._count_error(message, kind)
        log.warning("%s Repeating its task.", message)
        if not task.startswith(ORDER_PREFIX):
            if not any(task in task_set.workers for task_set in self.task_sets):
                raise StateLostError
            self._rejected.append(name)
            self.tracker.announce_together([task], self._rejected)
            self._arrived.pop(task, None)
            self._ordered[task] = self._clock
        self._write_order()

    def _reassign(self) -> None:
        """Reassign the unfinished tasks of workers that are lost, stuck or late."""
        missing = {task: each for each in self.task_sets for task in each.workers if task not in self._arrived}
        taken: dict[str, float] = {}
        lateness: dict[str, float] = {}
        for each in self.task_sets:
            for tasks, inputs in ((each.maps, each.inputs), (each.updates, each.maps or each.inputs)):
                durations = self._durations(tasks, inputs)
                taken, lateness = taken | durations, lateness | self._lateness(durations)
        gone = set()
        for task, task_set in missing.items():
            if (worker := task_set.workers[task]) in gone or self.pool.fault(worker):
                gone.add(worker)
            elif self._is_stuck(worker, taken.get(task, 0)):
                self.pool.evict(
                    worker, f"It is stuck: its heartbeat goes on, but a task has taken {taken[task]:.0f} s."
                )
                self._stuck_seconds *= 2
                gone.add(worker)
            elif self.pool.members[worker].delay + lateness.get(task, 0) > self.pool.timeout:
                self.pool.rest(worker)
                gone.add(worker)
        if not gone:
            return
        others = cycle(self.pool.available())
        for task, task_set in missing.items():
            if task_set.workers[task] in gone:
                if task in task_set.maps and not task_set.movable:
                    raise StateLostError
                task_set.workers[task], self._ordered[task] = next(others), self._clock
        self._write_order()

    def _is_stuck(self, worker: str, taken: float) -> bool:
        idle = min(taken, self.pool.heartbeats.idle_seconds(worker))
        return max(idle, taken - tuning.ENDLESS_TASK_FACTOR * self._expected_seconds) > self._stuck_seconds

    def _durations(self, tasks: list[str], inputs: list[str]) -> dict[str, float]:
        """The seconds that each of these similar tasks has taken, without the wait for its inputs."""
        if any(task in self._ordered and task not in self._arrived for task in inputs):
            return {}
        ready = max((self._arrived.get(task, 0.0) for task in inputs), default=0.0)
        return {task: self._arrived.get(task, self._clock) - max(ready, self._ordered[task]) for task in tasks}

    def _lateness(self, taken: dict[str, float]) -> dict[str, float]:
        """The seconds by which each task is late. Nothing is late until half of the tasks have finished."""
        times, half = sorted(taken[task] for task in taken if task in self._arrived), (len(taken) + 1) // 2
        if not 0 < half <= len(times):
            return {}
        allowed = tuning.LATE_FACTOR * max(0, times[half - 1])
        return {task: max(0.0, seconds - allowed) for task, seconds in taken.items()}
