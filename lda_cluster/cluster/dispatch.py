"""The master's open steps: it orders their tasks, and sees to it that each gets done.

There is one way to recover. A task whose worker is lost or late, or whose output is damaged, is ordered again. It gives
the same bytes whoever does it, so a late output is as good as any.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle

from lda_cluster.cluster.crew import Crew
from lda_cluster.cluster.gather import UnreadableError, gather
from lda_cluster.cluster.mailbox import CHECK_SECONDS, check_seconds
from lda_cluster.cluster.orders import ANSWER_PREFIX, ORDER_PREFIX, Answer, Deal, Order, Reading, order_subject
from lda_cluster.errors import DamagedFileError, LdaClusterError
from lda_cluster.mapping.runner import StateLostError
from lda_cluster.progress import log
from lda_cluster.store.exchange import subject_of

# A worker is late once it has taken this many times as long as half of the others did.
LATE_FACTOR = 3
# Failures of workers, or damage to the same output, with no finished map between them. By then the cause is the job or
# the disk, and not one host or one accident.
MOST_ERRORS = 3
# A worker is stuck once it has owed an output, and computed nothing, for this many timeouts. It is doubled each time,
# because a very slow disk looks the same.
STUCK_TIMEOUTS = 5
# One that does compute is stuck once it has also taken this many times as long as all of the last such step's work.
ENDLESS_FACTOR = 100


class Dispatch:
    def __init__(self, crew: Crew, instruction_set: str) -> None:
        self.crew, self.mailbox, self.instruction_set = crew, crew.mailbox, instruction_set
        self.deals: list[Deal | Reading] = []
        self._errors: Counter[str] = Counter()
        self._damaged_at: dict[str, int] = {}  # the order under which each kind of file was last found damaged
        self._number = 0
        self._stuck_seconds, self._expected_seconds = STUCK_TIMEOUTS * crew.timeout, math.inf
        self._answers: set[str] = set()  # those that have been dealt with
        self._rejected: list[str] = []
        # By task, on a clock that runs only while the master waits: when it was ordered, and when its output showed.
        self._ordered: dict[str, float] = {}
        self._arrived: dict[str, float] = {}
        self._clock = self._checked = 0.0

    def open(self, deal: Deal, expected_seconds: float) -> int:
        """Order it after the last one, whose blocks may still be in the making. Returns the order's size."""
        self._expected_seconds = expected_seconds
        if deal.updates:
            self.mailbox.relay(deal.maps)
        return self.order([*self.deals[-1:], deal], deal.inputs)

    def order(self, deals: list[Deal | Reading], new_inputs: list[str]) -> int:
        """Make these the open deals."""
        self.deals = deals
        tasks = [task for each in self.deals for task in each.workers]
        self._ordered = {task: self._ordered.get(task, self._clock) for task in tasks}
        self._arrived = {task: self._arrived[task] for task in tasks if task in self._arrived}
        # The order and its model share a nudge: Slurm's sockets delay one that follows an unanswered one by 40 ms.
        size = self._publish(announce=False)
        self.mailbox.relay([order_subject(self._number), *new_inputs], self._rejected)
        return size

    def unfinished(self) -> Counter[str]:
        """The number of each worker's tasks whose output has not shown."""
        ready = self.mailbox.ready(self._rejected)
        return Counter(worker for deal in self.deals for task, worker in deal.workers.items() if task not in ready)

    def collect[Content](self, tasks: Sequence[str], read: Callable[[int, str], Content]) -> list[Content]:
        """`read(index, name)` of each task's output."""
        started = self._clock

        def watch(listing: dict[str, str], waited: float) -> None:
            self._clock = started + waited
            self._arrived = dict.fromkeys(self._ordered.keys() & listing.keys(), self._clock) | self._arrived
            for subject in {subject for subject in listing if subject.startswith(ANSWER_PREFIX)} - self._answers:
                self._answers.add(subject)
                self._hear(listing[subject], *subject.removeprefix(ANSWER_PREFIX).split("."))
            if self._clock - self._checked >= check_seconds(waited / 2):
                self._checked = self._clock
                self._replace_missing()

        while True:
            try:
                contents = gather(self.mailbox, tasks, read, self.crew.timeout, watch, self._rejected)
            except UnreadableError as error:
                self._repeat(error.name, str(error))
                started = self._clock
            else:
                self._arrived = dict.fromkeys(tasks, self._clock) | self._arrived
                return contents

    def note_delays(self, deal: Deal | Reading) -> None:
        """Of its finished maps. A worker that is always a little late is rested once that adds up."""
        self._errors.clear()
        for task, lateness in self._lateness(self._taken(deal.maps, deal.inputs)).items():
            member = self.crew.members[deal.workers[task]]
            member.delay = member.delay + lateness if lateness else 0.0
            if member.delay > self.crew.timeout:
                self.crew.rest(deal.workers[task])

    def _publish(self, *, announce: bool = True) -> int:
        self._number += 1
        order = Order(self._number, self.instruction_set, self.deals, self._rejected)
        size = order.write(self.mailbox, announce=announce)
        self.mailbox.forget(order.outdates)
        return size

    def _count_error(self, message: str, subject: str = "") -> None:
        self._errors[subject] += 1
        if self._errors[subject] >= MOST_ERRORS:
            raise LdaClusterError(message)

    def _hear(self, name: str, number: str, worker: str) -> None:
        """An answer to an earlier order is given again if it still holds, unless its worker has stopped."""
        answer = Answer("failed", "It failed, and its report cannot be read.")
        deadline = time.monotonic() + self.crew.pulse.interval
        while time.monotonic() < deadline:
            with suppress(DamagedFileError, OSError):
                answer = Answer.read(self.mailbox, name)
                break
            time.sleep(CHECK_SECONDS)
        self.mailbox.transport.delete(name)
        message = f"On {self.crew.host(worker)}: {answer.message}"
        if answer.kind == "failed":
            self._count_error(message)
            self.crew.dismiss(worker, answer.message)
        elif int(number) == self._number and answer.kind == "stateless":
            raise StateLostError
        elif int(number) == self._number:
            self._repeat(answer.file, message)

    def _repeat(self, name: str, message: str) -> None:
        """Have a damaged file made again."""
        task = subject_of(name)
        # Counted without its number, which changes when an order is repeated or a step begun again.
        kind = ORDER_PREFIX if task.startswith(ORDER_PREFIX) else task.partition(".")[2]
        # One accident may damage a worker's files of several steps. Only a file that was written after it counts anew.
        written_for = int(name.partition("@")[2].partition(".")[0] or self._number + 1)
        if written_for > self._damaged_at.get(kind, 0):
            self._damaged_at[kind] = self._number
            self._count_error(message, kind)
        log.warning("%s Repeating its task.", message)
        if not task.startswith(ORDER_PREFIX):
            if not any(task in deal.workers for deal in self.deals):
                raise StateLostError
            self._rejected.append(name)
            self.mailbox.relay([task], self._rejected)
            self._arrived.pop(task, None)
            self._ordered[task] = self._clock
        self._publish()

    def _replace_missing(self) -> None:
        """Give others the unfinished tasks of workers that are lost, stuck or late."""
        missing = {task: deal for deal in self.deals for task in deal.workers if task not in self._arrived}
        taken: dict[str, float] = {}
        lateness: dict[str, float] = {}
        for deal in self.deals:
            for tasks, inputs in ((deal.maps, deal.inputs), (deal.updates, deal.maps or deal.inputs)):
                alike = self._taken(tasks, inputs)
                taken, lateness = taken | alike, lateness | self._lateness(alike)
        gone = set()
        for task, deal in missing.items():
            if (worker := deal.workers[task]) in gone or self.crew.fault(worker):
                gone.add(worker)
            elif self._is_stuck(worker, taken.get(task, 0)):
                self.crew.dismiss(
                    worker, f"It is stuck: its heartbeat goes on, but a task has taken {taken[task]:.0f} s."
                )
                self._stuck_seconds *= 2
                gone.add(worker)
            elif self.crew.members[worker].delay + lateness.get(task, 0) > self.crew.timeout:
                self.crew.rest(worker)
                gone.add(worker)
        if not gone:
            return
        others = cycle(self.crew.available())
        for task, deal in missing.items():
            if deal.workers[task] in gone:
                if task in deal.maps and not deal.movable:
                    raise StateLostError
                deal.workers[task], self._ordered[task] = next(others), self._clock
        self._publish()

    def _is_stuck(self, worker: str, taken: float) -> bool:
        idle = min(taken, self.crew.pulse.idle_seconds(worker))
        return max(idle, taken - ENDLESS_FACTOR * self._expected_seconds) > self._stuck_seconds

    def _taken(self, tasks: list[str], inputs: list[str]) -> dict[str, float]:
        """How long each of these alike tasks has taken. The wait for its inputs is not its worker's fault."""
        if any(task in self._ordered and task not in self._arrived for task in inputs):
            return {}
        ready = max((self._arrived.get(task, 0.0) for task in inputs), default=0.0)
        return {task: self._arrived.get(task, self._clock) - max(ready, self._ordered[task]) for task in tasks}

    def _lateness(self, taken: dict[str, float]) -> dict[str, float]:
        """How long each has been overdue."""
        times, half = sorted(taken[task] for task in taken if task in self._arrived), (len(taken) + 1) // 2
        if not 0 < half <= len(times):
            return {}
        return {task: max(0.0, seconds - LATE_FACTOR * max(0, times[half - 1])) for task, seconds in taken.items()}
