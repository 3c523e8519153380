"""Which of a run's files are ready, as far as one process has been told or has seen."""

import threading
import time
from collections.abc import Buffer, Callable, Collection, Iterable, Iterator, Sequence
from typing import Protocol

from lda_cluster.cluster.pulse import beat_seconds
from lda_cluster.store.exchange import subject_of

# Each listing is a call to the file server, and sites end jobs that make too many. This counts the heartbeat's too.
LISTINGS_PER_SECOND = 9
# A process without nudges lists at least this often, and overshoots a long wait by this share of it at most.
LONGEST_PAUSE, PAUSE_SHARE = 1.0, 1 / 16
# One with nudges lists only after a time without news: as long as it had waited before, within these seconds.
LEAST_QUIET, MOST_QUIET = 1.0, 5.0
# A waiting process wakes to check on those that it waits for: after this share of its wait, within these seconds.
CHECK_SHARE, CHECK_SECONDS, LONGEST_CHECK_SECONDS = 1 / 2, 0.05, 0.5
# A longer gap between two checks means that this process stood still, for which the others are not to blame.
LONGEST_GAP = 0.75


def check_seconds(waited: float) -> float:
    return min(LONGEST_CHECK_SECONDS, max(CHECK_SECONDS, waited * CHECK_SHARE))


class Transport(Protocol):
    """What moves orders and outputs: the shared folder, or MPI. Each is a named list of slices, and is written once."""

    latency: float  # the least time that `get` has taken, in seconds

    def put(self, name: str, slices: Sequence[Buffer]) -> int:
        """Returns the bytes written."""
        ...

    def get(self, name: str, slices: range) -> list[memoryview]: ...

    def delete(self, name: str) -> None: ...

    def listing(self) -> list[str]:
        """The names that can be found without a nudge."""
        ...


class Mailbox:
    def __init__(self, transport: Transport, timeout: float, announce: Callable[[list[str]], None]) -> None:
        self.transport, self._announce = transport, announce
        self.nudged = False  # whether every file can be expected to come with a nudge
        self.idle = False  # whether this process is waiting, with nothing to read
        self.shortest_pause = 1 / (LISTINGS_PER_SECOND - 1 / beat_seconds(timeout))
        self._subjects: dict[str, str] = {}  # by the name of each known file
        self._relays: list[tuple[set[str], set[str]]] = []  # subjects, and those of them that are still missing
        self._lock, self._news = threading.RLock(), threading.Event()
        self._listed_at = self._learned_at = 0.0

    def put(self, name: str, slices: Sequence[Buffer], *, announce: bool = True) -> int:
        size = self.transport.put(name, slices)
        if announce:
            self._announce([name])
        self.learn([name])
        return size

    def learn(self, names: Iterable[str]) -> None:
        """From any thread."""
        with self._lock:
            new = {name: subject_of(name) for name in names if name not in self._subjects}
            self._subjects |= new
            for _, missing in self._relays:
                missing.difference_update(new.values())
            complete = {subject for subjects, missing in self._relays if not missing for subject in subjects}
            self._relays = [(subjects, missing) for subjects, missing in self._relays if missing]
            ready = [name for name, subject in self._subjects.items() if subject in complete] if complete else []
        if ready:
            self._announce(ready)
        self._learned_at = time.monotonic()
        self._news.set()

    def relay(self, subjects: Sequence[str], rejected: Collection[str] = ()) -> None:
        """Announce these files together once all are ready. One by one, they would take workers × workers nudges."""
        with self._lock:
            self._relays.append((set(subjects), set(subjects) - self.ready(rejected).keys()))
        self.learn([])

    def forget(self, outdated: Callable[[str], bool]) -> None:
        with self._lock:
            self._subjects = {name: subject for name, subject in self._subjects.items() if not outdated(subject)}
            self._relays = [relay for relay in self._relays if not outdated(next(iter(relay[1])))]

    def ready(self, rejected: Collection[str] = ()) -> dict[str, str]:
        """A file's name for each subject that has one."""
        with self._lock:
            return {subject: name for name, subject in self._subjects.items() if name not in rejected}

    def look(self) -> None:
        self._listed_at = time.monotonic()
        self.learn(self.transport.listing())

    def wake(self) -> None:
        self._news.set()

    def waiting(self, look: Callable[[], None] | None = None) -> Iterator[float]:
        """Yield the seconds waited: at once, on any news, and now and then. `look` lists another folder instead."""
        waited, started = 0.0, time.monotonic()
        while True:
            before = time.monotonic()
            self._news.clear()
            yield waited
            self._news.wait(min(check_seconds(waited), max(0, self._next_look(started, waited) - time.monotonic())))
            if time.monotonic() >= self._next_look(started, waited):
                self._listed_at = time.monotonic()
                (look or self.look)()
            waited += min(time.monotonic() - before, LONGEST_GAP)

    def _next_look(self, started: float, waited: float) -> float:
        if self.nudged:
            news = max(started, self._learned_at, self._listed_at)
            return news + min(MOST_QUIET, max(LEAST_QUIET, news - started))
        return self._listed_at + min(LONGEST_PAUSE, max(self.shortest_pause, waited * PAUSE_SHARE))
