"""Which of a run's files are ready, as far as one process knows from notifications and from listing the folder."""

import threading
import time
from collections.abc import Buffer, Callable, Collection, Iterable, Iterator, Sequence

from lda_cluster.cluster import tuning
from lda_cluster.cluster.heartbeat import heartbeat_interval
from lda_cluster.cluster.transport import Transport
from lda_cluster.store.exchange import subject_of


def check_seconds(waited: float) -> float:
    """How long a process that has waited for so long may sleep before it checks on the others again."""
    return min(tuning.MAX_CHECK_SECONDS, max(tuning.MIN_CHECK_SECONDS, waited * tuning.CHECK_BACKOFF))


class FileTracker:
    def __init__(self, transport: Transport, timeout: float, announce: Callable[[list[str]], None]) -> None:
        self.transport, self._announce = transport, announce
        self.notified = False  # whether every file can be expected to come with a notification
        self.idle = False  # whether this process is waiting, with nothing to read
        self.shortest_pause = 1 / (tuning.MAX_LISTINGS_PER_SECOND - 1 / heartbeat_interval(timeout))
        self._subjects: dict[str, str] = {}  # by the name of each known file
        self._groups: list[tuple[set[str], set[str]]] = []  # subjects, and those of them that are still missing
        self._lock, self._changed = threading.RLock(), threading.Event()
        self._listed_at = self._changed_at = 0.0

    def put(self, name: str, slices: Sequence[Buffer], *, announce: bool = True) -> int:
        size = self.transport.put(name, slices)
        if announce:
            self._announce([name])
        self.mark_ready([name])
        return size

    def mark_ready(self, names: Iterable[str]) -> None:
        """Any thread may call this."""
        with self._lock:
            new = {name: subject_of(name) for name in names if name not in self._subjects}
            self._subjects |= new
            for _, missing in self._groups:
                missing.difference_update(new.values())
            complete = {subject for subjects, missing in self._groups if not missing for subject in subjects}
            self._groups = [(subjects, missing) for subjects, missing in self._groups if missing]
            ready = [name for name, subject in self._subjects.items() if subject in complete] if complete else []
        if ready:
            self._announce(ready)
        self._changed_at = time.monotonic()
        self._changed.set()

    def announce_together(self, subjects: Sequence[str], rejected: Collection[str] = ()) -> None:
        """Announce these files once all are ready. One by one, they would take workers × workers notifications."""
        with self._lock:
            self._groups.append((set(subjects), set(subjects) - self.ready(rejected).keys()))
        self.mark_ready([])

    def forget(self, outdated: Callable[[str], bool]) -> None:
        with self._lock:
            self._subjects = {name: subject for name, subject in self._subjects.items() if not outdated(subject)}
            self._groups = [group for group in self._groups if not outdated(next(iter(group[1])))]

    def ready(self, rejected: Collection[str] = ()) -> dict[str, str]:
        """The name of a ready file for each subject that has one."""
        with self._lock:
            return {subject: name for name, subject in self._subjects.items() if name not in rejected}

    def poll(self) -> None:
        self._listed_at = time.monotonic()
        self.mark_ready(self.transport.listing())

    def wake(self) -> None:
        self._changed.set()

    def wait_loop(self, poll: Callable[[], None] | None = None) -> Iterator[float]:
        """Yield the seconds waited: at once, whenever a file becomes ready, and at intervals.

        In between, the folder of steps is listed, or `poll` is called if it is given.
        """
        waited, started = 0.0, time.monotonic()
        while True:
            before = time.monotonic()
            self._changed.clear()
            yield waited
            self._changed.wait(min(check_seconds(waited), max(0, self._next_poll(started, waited) - time.monotonic())))
            if time.monotonic() >= self._next_poll(started, waited):
                self._listed_at = time.monotonic()
                (poll or self.poll)()
            waited += min(time.monotonic() - before, tuning.MAX_COUNTED_GAP_SECONDS)

    def _next_poll(self, started: float, waited: float) -> float:
        if self.notified:
            quiet_since = max(started, self._changed_at, self._listed_at)
            return quiet_since + min(
                tuning.MAX_FALLBACK_POLL_SECONDS, max(tuning.MIN_FALLBACK_POLL_SECONDS, quiet_since - started)
            )
        return self._listed_at + min(tuning.MAX_POLL_SECONDS, max(self.shortest_pause, waited * tuning.POLL_BACKOFF))
