"""Reading a piece of the input in another process: the task, its result, and the processes of this machine."""

import os
import queue
from collections.abc import Buffer, Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from lda_cluster.errors import LdaClusterError
from lda_cluster.helper import Helper, HelperEndedError
from lda_cluster.ingest.contents import read_piece
from lda_cluster.ingest.files import InputFile
from lda_cluster.ingest.findings import Findings
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.pieces import Piece
from lda_cluster.ingest.scanning import Scanned, ScanRules, scan_batches
from lda_cluster.ingest.tuning import READ_AHEAD_BYTES, TASKS_AHEAD
from lda_cluster.parallel import map_ahead
from lda_cluster.store.messages import from_message, to_message


@dataclass(frozen=True)
class Readers:
    """The processes that may read the pieces. The choice never changes the result."""

    processes: int | None = None  # on this machine; by default, one for each core
    workers: Callable[[Iterable[bytes]], Generator[Buffer]] | None = None  # from tasks to their results, in order


class Result(NamedTuple):
    batches: list[Scanned]  # with the forms numbered by a scanner of their own
    findings: Findings
    failure: str = ""

    @classmethod
    def from_message(cls, message: Buffer) -> Result:
        batches, findings, failure = from_message(message)
        return cls(list(map(Scanned.from_plain, batches)), Findings.from_plain(findings), failure)

    def to_message(self) -> bytes:
        return to_message([[batch.to_plain() for batch in self.batches], self.findings.to_plain(), self.failure])


def task_for(piece: Piece, options: ReadOptions, rules: ScanRules, findings: Findings) -> bytes:
    files = [(str(file.path), file.label, file.in_folder) for file in piece.files]
    chosen = Findings(findings.ids_may_repeat, findings.roles).to_plain()
    return to_message([str(Path.cwd()), replace(piece, files=[]), files, replace(options, vocab=None), rules, chosen])


def _read(task: bytes) -> bytes:
    """Do one task. This runs in a child process."""
    folder, plain_piece, files, options, plain_rules, chosen = from_message(task)
    piece = Piece(**plain_piece | {"files": [InputFile(Path(path), *rest) for path, *rest in files]})
    rules, findings = ScanRules(*plain_rules), Findings.from_plain(chosen)
    os.chdir(folder)
    with closing(findings.helper):
        batches = read_piece(piece, ReadOptions(**options), findings)
        scanned = list(scan_batches(batches, rules.scanner(), rules))
    if any(batch.counts for batch in scanned):
        raise LdaClusterError("The input holds counts, which only one process can read.")
    return Result(scanned, findings).to_message()


class Processes:
    """Child processes that do tasks at the same time."""

    def __init__(self, count: int) -> None:
        self._helpers, self._idle = [Helper() for _ in range(count)], queue.LifoQueue[Helper]()
        for helper in self._helpers:
            self._idle.put(helper)

    def results(self, tasks: Iterable[bytes], ahead: int) -> Generator[bytes]:
        """The results, in the order of the tasks."""
        return map_ahead(self._do, tasks, len(self._helpers), ahead, self.interrupt)

    def _do(self, task: bytes) -> bytes:
        helper = self._idle.get()
        try:
            return helper.call(_read, task)
        except (LdaClusterError, OSError, HelperEndedError) as error:
            return Result([], Findings(), str(error)).to_message()
        finally:
            self._idle.put(helper)

    def seconds(self) -> float:
        """The processor time that they and their own helpers have used."""
        import psutil

        try:
            own = [psutil.Process(process.pid) for helper in self._helpers if (process := helper.process)]
            return sum(sum(each.cpu_times()[:2]) for parent in own for each in (parent, *parent.children()))
        except psutil.Error:  # one has just ended
            return 0.0

    def interrupt(self) -> None:
        for helper in self._helpers:
            helper.interrupt()

    def close(self) -> None:
        for helper in self._helpers:
            helper.close()


@contextmanager
def results_on_this_machine(tasks: Iterable[bytes], count: int, largest: int) -> Iterator[Iterator[Buffer]]:
    """The results of `count` child processes. `largest` is the stored size of the largest piece, in bytes."""
    ahead = min(TASKS_AHEAD * count, READ_AHEAD_BYTES // largest)
    with closing(Processes(count)) as processes, closing(processes.results(tasks, ahead)) as results:
        yield results
