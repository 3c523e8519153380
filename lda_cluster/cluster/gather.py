"""Waiting for files and reading them, as the master and the workers both do."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence

from lda_cluster.errors import DamagedFileError
from lda_cluster.parallel import parallel_map
from lda_cluster.store.exchange import Exchange

SHORTEST_PAUSE, LONGEST_PAUSE = 0.0002, 0.25
# Looking overshoots a wait by this share of it at most.
PAUSE_SHARE = 1 / 32
# A file's name may show before its content does. It has this share of the timeout to become whole.
PATIENCE_SHARE = 1 / 4
# Where a file takes this long, most of it is waiting for a server, and files are read side by side.
SLOW_FILE_SECONDS = 0.0005
READERS = 128


class UnreadableError(DamagedFileError):
    def __init__(self, name: str, cause: Exception) -> None:
        super().__init__(str(cause))
        self.name = name


def polling(shortest_pause: float = SHORTEST_PAUSE) -> Iterator[float]:
    """Yield the seconds waited so far, often at first and then ever more rarely.

    Time for which this process stood still is left out: those that it waits for are not to blame.
    """
    waited = 0.0
    while True:
        before = time.monotonic()
        yield waited
        time.sleep(min(LONGEST_PAUSE, max(shortest_pause, waited * PAUSE_SHARE)))
        waited += min(time.monotonic() - before, 2 * LONGEST_PAUSE)


def gather[Content](
    exchange: Exchange,
    subjects: Sequence[str],
    read: Callable[[int, str], Content],
    timeout: float,
    watch: Callable[[dict[str, str], float], None],
    rejected: Collection[str] = (),
    pause: float = SHORTEST_PAUSE,
) -> list[Content]:
    """`read(index, name)` of each subject's file, as they appear.

    While any is missing, `watch` sees each listing with the seconds waited, and may end the wait by raising.
    """
    contents: dict[int, Content] = {}
    first_tried: dict[str, float] = {}

    def try_reading(file: tuple[int, str]) -> None:
        index, name = file
        first = first_tried.setdefault(name, time.monotonic())
        try:
            contents[index] = read(index, name)
        except (DamagedFileError, OSError) as error:
            if time.monotonic() - first > timeout * PATIENCE_SHARE:
                raise UnreadableError(name, error) from error

    def read_listed(listing: dict[str, str]) -> bool:
        ready = [
            (i, listing[subject]) for i, subject in enumerate(subjects) if i not in contents and subject in listing
        ]
        parallel_map(try_reading, ready, READERS if exchange.latency > SLOW_FILE_SECONDS else 1)
        return len(contents) == len(subjects)

    if not read_listed(exchange.listing(rejected, fresh=False)):
        for waited in polling(pause):
            if read_listed(listing := exchange.listing(rejected)):
                break
            watch(listing, waited)
    return [contents[index] for index in range(len(subjects))]
