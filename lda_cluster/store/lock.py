"""One writer to a folder, on filesystems where `flock` does not reach across machines.

The holder creates `.lock-N` exclusively and keeps rewriting a counter in it. A lock whose process is gone, or whose
counter stands still, is taken over by creating `.lock-(N+1)`, which only one contender can do.

A holder that was only stalled must write nothing when it wakes. So it checks its lock between writing a partial file
and renaming it, and its successor begins by removing partial files: either the check or the rename fails.
"""

import json
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from lda_cluster.errors import LockedError
from lda_cluster.paths import delete_file, listed, make_folder, retried
from lda_cluster.store import partial
from lda_cluster.store.tuning import READS_PER_RENEWAL, RENEW_SECONDS, STALE_SECONDS

PREFIX = ".lock-"


def _locks(folder: Path, prefix: str) -> list[Path]:
    """The folder's lock files, oldest first."""
    numbers = (path.name.removeprefix(prefix) for path in listed(folder, f"{prefix}*"))
    return [folder / f"{prefix}{number}" for number in sorted(map(int, filter(str.isdecimal, numbers)))]


def _identity() -> dict[str, Any]:
    import psutil

    process = {"process": os.getpid(), "started": psutil.Process().create_time()}
    return {"host": socket.gethostname(), "machine": partial.machine(), **process}


@retried
def _read(path: Path) -> dict[str, Any] | None:
    """The lock's content, or None once it is released. A new lock cannot be parsed for a moment, and is then empty."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:
        return {}


def _is_alive(holder: dict[str, Any]) -> bool | None:
    """Whether the holder is alive, or None if this machine cannot tell."""
    import psutil

    if holder.get("machine") != partial.machine():
        return None
    try:
        process = psutil.Process(holder["process"])
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        return process.create_time() == holder["started"] or None
    except psutil.NoSuchProcess, psutil.AccessDenied:
        # The system may hide other users' processes, or their details.
        return None if psutil.pid_exists(holder["process"]) else False


def _inspect(folder: Path, prefix: str, patience: float) -> tuple[str | None, dict[Path, dict[str, Any]]]:
    """The live holder, if there is one, and what each abandoned lock holds."""
    abandoned = {}
    for path in _locks(folder, prefix):
        deadline, first = time.monotonic() + patience, _read(path)
        while (holder := _read(path)) is not None:
            alive = _is_alive(holder)
            if alive or (alive is None and holder and holder != first):
                return f"process {holder['process']} on {holder['host']}", {}
            if alive is False or time.monotonic() > deadline:
                abandoned[path] = holder
                break
            time.sleep(RENEW_SECONDS / READS_PER_RENEWAL)
    return None, abandoned


def live_holder(folder: Path, patience: float = STALE_SECONDS) -> str | None:
    """Who holds the folder's lock. A holder on another machine has `patience` seconds to renew it."""
    return _inspect(folder, PREFIX, patience)[0]


@dataclass(frozen=True, eq=False)
class _Lock:
    path: Path
    holder: dict[str, Any]
    released: threading.Event = field(default_factory=threading.Event)
    rewriting: threading.Lock = field(default_factory=threading.Lock)  # a read must not meet half of a renewal

    @retried
    def write(self, renewal: int) -> None:
        with self.rewriting, self.path.open("r+") as file:
            file.write(json.dumps(self.holder | {"renewal": renewal}))

    def is_held(self) -> bool:
        with self.rewriting:
            return self.holder.items() <= (_read(self.path) or {}).items()

    def require(self) -> None:
        if not self.is_held():
            raise LockedError(f"Another process took over {self.path.parent} while this one was stalled.")

    def renew(self) -> None:
        for renewal in count(1):
            if self.released.wait(RENEW_SECONDS):
                return
            with suppress(OSError):  # a temporary fault of the filesystem is no reason to stop
                if not self.is_held():
                    return
                self.write(renewal)


_held: list[_Lock] = []


def require_locks(path: Path) -> None:
    """Raise LockedError if this process has lost the lock of a folder that holds `path`."""
    for lock in _held.copy():
        if path.resolve().is_relative_to(lock.path.parent) and lock.holder["process"] == os.getpid():
            lock.require()


def _acquire(folder: Path, prefix: str, wait: float) -> _Lock:
    deadline, identity = time.monotonic() + wait, _identity() | {"token": os.urandom(4).hex()}
    while True:
        holder, abandoned = _inspect(folder, prefix, STALE_SECONDS)
        if holder and time.monotonic() >= deadline:
            raise LockedError(f"{folder} is in use by {holder}. Wait for it to finish, or stop it.")
        number = max((int(old.name.removeprefix(prefix)) for old in abandoned), default=0) + 1
        lock = _Lock(folder / f"{prefix}{number}", identity)
        if not holder and _take(lock, prefix, abandoned):
            return lock
        time.sleep(RENEW_SECONDS / READS_PER_RENEWAL)


def _take(lock: _Lock, prefix: str, abandoned: dict[Path, dict[str, Any]]) -> bool:
    try:
        retried(lock.path.touch)(exist_ok=False)
    except FileExistsError:
        return False
    taken = False
    try:
        # Names are used again, so an abandoned lock is known by its content.
        others = [other for other in _locks(lock.path.parent, prefix) if other != lock.path]
        if all((other, _read(other)) in abandoned.items() for other in others):
            lock.write(0)
            for old in abandoned:
                delete_file(old)
            taken = True
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(lock.path)) from error
    finally:
        if not taken:
            delete_file(lock.path)
    return taken


@contextmanager
def locked(folder: Path, prefix: str = PREFIX, wait: float = 0.0) -> Iterator[None]:
    """Hold the folder, which is made if need be. Raise LockedError if another still holds it after `wait` seconds."""
    make_folder(folder)
    lock = _acquire(folder.resolve(), prefix, wait)
    renewer = threading.Thread(target=lock.renew, daemon=True)
    try:
        _held.append(lock)
        renewer.start()
        for left in listed(folder, f".*{partial.SUFFIX}") if prefix == PREFIX else ():
            partial.remove(left)
        yield
    except Exception:
        lock.require()  # a lost lock is the cause of whatever else went wrong
        raise
    finally:
        lock.released.set()
        if renewer.is_alive():
            renewer.join()
        _held[:] = [other for other in _held if other is not lock]
        if lock.is_held():
            delete_file(lock.path)
