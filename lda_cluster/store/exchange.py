"""The files through which a master and its workers talk. See docs/clusters.md.

Each is written once under a new name, and its rename is the sign that it is complete. Readers find files by listing
a folder and never by trying a name, because NFS remembers for up to a minute that a name did not exist.
"""

import math
import os
import shutil
import time
from collections.abc import Buffer, Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from lda_cluster.paths import is_file, is_folder
from lda_cluster.store.files import read_json, write_json
from lda_cluster.store.slices import read_slices, write_slices

VERSION = 1
ATTEMPT_PREFIX = "attempt-"
ROSTER = "workers.json"


@dataclass(frozen=True)
class Job:
    """What holds for a master's whole life."""

    timeout: float
    corpus: str | None = None  # None when workers only answer, for `doctor`
    fingerprint: str = ""
    holdout: float = 0.0
    state_folder: str = ""


@dataclass(frozen=True)
class Hello:
    host: str
    process: int
    release: str
    instruction_sets: list[str]
    threads: int


def _names(folder: Path) -> list[str]:
    """Without hidden ones: files in the making, and what NFS and FUSE leave of deleted ones."""
    return [name for name in os.listdir(folder) if not name.startswith(".")]  # noqa: PTH208


def attempts(scratch: Path) -> list[Exchange]:
    names = _names(scratch) if is_folder(scratch) else []
    return [Exchange(scratch / name) for name in names if name.startswith(ATTEMPT_PREFIX)]


def write_roster(scratch: Path, workers: list[dict[str, Any]]) -> None:
    write_json(scratch / ROSTER, "roster", VERSION, {"workers": workers}, durable=False)


def read_roster(scratch: Path) -> list[dict[str, Any]]:
    return read_json(scratch / ROSTER, "roster", VERSION)["workers"] if is_file(scratch / ROSTER) else []


class Exchange:
    """One master's folder. Its random name keeps out whatever an earlier master's workers may still write."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.hellos, self.pulses = folder / "hellos", folder / "pulses"
        self.steps = folder / "steps"
        self.latency = 0.0  # the least time that reading a file has taken, in seconds
        self._listed: list[str] = []

    @classmethod
    def create(cls, scratch: Path, job: Job) -> Exchange:
        """The caller must be the only master of `scratch`: what others left there is removed."""
        for earlier in attempts(scratch):
            earlier.remove()
        exchange = cls(scratch.resolve() / f"{ATTEMPT_PREFIX}{os.urandom(6).hex()}")
        for folder in (exchange.hellos, exchange.pulses, exchange.steps):
            folder.mkdir(parents=True)
        write_json(exchange.folder / "job.json", "job", VERSION, asdict(job), durable=False)
        return exchange

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def job(self) -> Job:
        return Job(**read_json(self.folder / "job.json", "job", VERSION))

    def say_hello(self, worker: str, hello: Hello) -> None:
        write_json(self.hellos / worker, "hello", VERSION, asdict(hello), durable=False)

    def greeters(self) -> list[str]:
        return _names(self.hellos)

    def hello(self, worker: str) -> Hello:
        return Hello(**read_json(self.hellos / worker, "hello", VERSION))

    def beat(self, name: str, count: int) -> None:
        (self.pulses / f"{name}.{count}").touch(exist_ok=False)
        (self.pulses / f"{name}.{count - 1}").unlink(missing_ok=True)

    def beats(self) -> dict[str, int]:
        """Each process's latest count."""
        pairs = (name.partition(".")[::2] for name in _names(self.pulses))
        return dict(sorted((name, int(count)) for name, count in pairs if count.isdecimal()))

    def put(self, subject: str, version: str, slices: Sequence[Buffer]) -> tuple[str, int]:
        """Returns the file's name and size. Files of one subject hold the same, and differ only in their `version`."""
        name = f"{subject}@{version}"
        return name, write_slices(self.steps / name, f"{self.folder.name} {subject}", slices)

    def get(self, name: str, slices: range) -> list[memoryview]:
        started = time.perf_counter()
        found = read_slices(self.steps / name, f"{self.folder.name} {name.partition('@')[0]}", slices)
        self.latency = min(self.latency or math.inf, time.perf_counter() - started)
        return found

    def listing(self, rejected: Collection[str] = (), *, fresh: bool = True) -> dict[str, str]:
        """A file's name for each subject that has one, or had one at the last look."""
        if fresh:
            self._listed = _names(self.steps)
        return {name.partition("@")[0]: name for name in self._listed if name not in rejected}

    def delete(self, name: str) -> None:
        (self.steps / name).unlink(missing_ok=True)
