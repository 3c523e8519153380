"""Waiting for files and reading them, as the master and the workers both do."""

import time
from collections.abc import Callable, Collection, Sequence

from lda_cluster.cluster import tuning
from lda_cluster.cluster.tracker import FileTracker
from lda_cluster.errors import DamagedFileError
from lda_cluster.parallel import parallel_map

type Watch = Callable[[dict[str, str], float], None]


class UnreadableError(DamagedFileError):
    def __init__(self, name: str, cause: Exception) -> None:
        super().__init__(str(cause))
        self.name = name


def gather[Content](
    tracker: FileTracker,
    subjects: Sequence[str],
    read: Callable[[int, str], Content],
    timeout: float,
    watch: Watch,
    rejected: Collection[str] = (),
) -> list[Content]:
    """Wait for a file of each subject, and return `read(index, name)` of each.

    While any is missing, `watch` is given the ready files and the seconds waited. It can end the wait by raising.
    """
    contents: dict[int, Content] = {}
    first_tried: dict[str, float] = {}

    def try_reading(file: tuple[int, str]) -> None:
        index, name = file
        first = first_tried.setdefault(name, time.monotonic())
        try:
            contents[index] = read(index, name)
        except (DamagedFileError, OSError) as error:
            if time.monotonic() - first > timeout * tuning.INCOMPLETE_FILE_TIMEOUTS:
                raise UnreadableError(name, error) from error

    for waited in tracker.wait_loop():
        ready = tracker.ready(rejected)
        files = [(i, ready[subject]) for i, subject in enumerate(subjects) if i not in contents and subject in ready]
        tracker.idle = not files
        slow = tracker.transport.latency > tuning.SLOW_FILE_SECONDS
        parallel_map(try_reading, files, tuning.FILE_READER_THREADS if slow else 1)
        if len(contents) == len(subjects):
            break
        watch(ready, waited)
    return [contents[index] for index in range(len(subjects))]
