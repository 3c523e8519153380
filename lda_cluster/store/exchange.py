"""The files through which a master and its workers talk. See docs/clusters.md.

Each is written once under a new name, and its rename is the sign that it is complete. Readers open only names that
they were told or have seen listed, because NFS remembers for up to a minute that a name did not exist.
"""

import math
import os
import shutil
import time
from collections.abc import Buffer, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from lda_cluster.paths import appears, delete_file, is_file, is_folder, make_folder, retried
from lda_cluster.store.files import read_json, write_json
from lda_cluster.store.slices import read_slices, write_slices

VERSION = 1
ATTEMPT_PREFIX = "attempt-"
ROSTER = "workers.json"


@dataclass(frozen=True)
class Job:
    """The settings that workers need, which do not change while their master runs."""

    timeout: float
    corpus: str | None = None  # None when workers read input, or only answer for `doctor`
    fingerprint: str = ""
    holdout: float = 0.0
    state_folder: str = ""
    launcher: str = ""


@dataclass(frozen=True)
class Registration:
    """What a worker tells the master when it starts."""

    host: str
    process: int
    release: str
    instruction_sets: list[str]
    threads: int


class Heartbeat(NamedTuple):
    number: int
    busy: bool  # whether the process has computed since its last heartbeat


def file_name(subject: str, version: str = "") -> str:
    """Name a file of the exchange. Its subject says what it holds, such as `7.map.0` for the first map of step 7.

    A repeated task writes the same content under another version, which ends with the worker's name.
    """
    return f"{subject}@{version}"


def subject_of(name: str) -> str:
    return name.partition("@")[0]


def writer_of(name: str) -> str:
    """The worker's name, or nothing for the master."""
    return name.partition("@")[2].rpartition(".")[2]


@retried
def _names(folder: Path) -> list[str]:
    """List a folder without its hidden files, which are unfinished or are what NFS and FUSE leave of deleted ones."""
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
        self.registrations, self.heartbeats = folder / "registrations", folder / "heartbeats"
        self.steps = folder / "steps"
        self.latency = 0.0  # the least time that reading a file has taken, in seconds
        self._heartbeat_files: list[Path] = []

    @classmethod
    def create(cls, scratch: Path, job: Job) -> Exchange:
        """The caller must be the only master of `scratch`: what others left there is removed."""
        for earlier in attempts(scratch):
            earlier.remove()
        exchange = cls(scratch.resolve() / f"{ATTEMPT_PREFIX}{os.urandom(6).hex()}")
        for folder in (exchange.registrations, exchange.heartbeats, exchange.steps):
            make_folder(folder)
        write_json(exchange.folder / "job.json", "job", VERSION, asdict(job), durable=False)
        return exchange

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def job(self) -> Job | None:
        """Read the job's settings. Returns None if this machine cannot see the folder."""
        path = self.folder.absolute() / "job.json"
        return Job(**read_json(path, "job", VERSION)) if appears(path) else None

    def claim_name(self, wanted: str, *, taken: bool = False) -> str:
        """A name that has been used gets a number after it, so that the worker is not taken for the other."""
        for earlier in count(int(taken)):
            name = f"{wanted}_{earlier}" if earlier else wanted
            with suppress(FileExistsError):
                retried((self.registrations / f".{name}").touch)(exist_ok=False)
                break
        return name

    def register(self, worker: str, registration: Registration) -> None:
        write_json(self.registrations / worker, "registration", VERSION, asdict(registration), durable=False)

    def registered_workers(self) -> list[str]:
        return _names(self.registrations)

    def registration(self, worker: str) -> Registration:
        return Registration(**read_json(self.registrations / worker, "registration", VERSION))

    def write_heartbeat(self, name: str, heartbeat: Heartbeat) -> None:
        path = self.heartbeats / f"{name}.{heartbeat.number}{'.busy' * heartbeat.busy}"
        path.touch(exist_ok=False)
        self._heartbeat_files.append(path)
        while len(self._heartbeat_files) > 1:
            delete_file(self._heartbeat_files.pop(0))

    def latest_heartbeats(self) -> dict[str, Heartbeat]:
        """The latest heartbeat of each process, by its name."""
        parts = (name.split(".") for name in _names(self.heartbeats) if "." in name)
        return dict(
            sorted((name, Heartbeat(int(number), bool(busy))) for name, number, *busy in parts if number.isdecimal())
        )

    def refresh_listings(self) -> None:
        """An NFSv3 client keeps a listing until the folder's time changes, and two changes can share one time."""
        for folder in (self.steps, self.registrations):
            os.utime(folder)

    def put(self, name: str, slices: Sequence[Buffer]) -> int:
        return write_slices(self.steps / name, f"{self.folder.name} {subject_of(name)}", slices)

    def get(self, name: str, slices: range) -> list[memoryview]:
        started = time.perf_counter()
        found = read_slices(self.steps / name, f"{self.folder.name} {subject_of(name)}", slices)
        self.latency = min(self.latency or math.inf, time.perf_counter() - started)
        return found

    def listing(self) -> list[str]:
        return _names(self.steps)

    def delete(self, name: str) -> None:
        delete_file(self.steps / name)
