"""Waiting for files and reading them, as the master and the workers both do."""

import time
from collections.abc import Callable, Collection, Sequence

from lda_cluster.cluster.mailbox import Mailbox
from lda_cluster.errors import DamagedFileError
from lda_cluster.parallel import parallel_map

# A file's name may show before its content does. It has this share of the timeout to become whole.
PATIENCE_SHARE = 1 / 4
# Where a file takes this long, most of it is waiting for a server, and files are read side by side.
SLOW_FILE_SECONDS = 0.0005
READERS = 128

type Watch = Callable[[dict[str, str], float], None]


class UnreadableError(DamagedFileError):
    def __init__(self, name: str, cause: Exception) -> None:
        super().__init__(str(cause))
        self.name = name


def gather[Content](
    mailbox: Mailbox,
    subjects: Sequence[str],
    read: Callable[[int, str], Content],
    timeout: float,
    watch: Watch,
    rejected: Collection[str] = (),
) -> list[Content]:
    """`read(index, name)` of each subject's file, as they appear.

    While any is missing, `watch` sees the files that are ready and the seconds waited. It ends the wait by raising.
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

    for waited in mailbox.waiting():
        ready = mailbox.ready(rejected)
        files = [(i, ready[subject]) for i, subject in enumerate(subjects) if i not in contents and subject in ready]
        mailbox.idle = not files
        parallel_map(try_reading, files, READERS if mailbox.transport.latency > SLOW_FILE_SECONDS else 1)
        if len(contents) == len(subjects):
            break
        watch(ready, waited)
    return [contents[index] for index in range(len(subjects))]
