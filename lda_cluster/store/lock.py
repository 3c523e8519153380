"""One writer to a folder, on filesystems where `flock` does not reach across machines.

The holder creates `.lock-N` exclusively and keeps rewriting a counter in it. A lock whose process is gone, or whose
counter stands still, is taken over by creating `.lock-(N+1)`, which only one contender can do.
"""

import json
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from lda_cluster.errors import LockedError
from lda_cluster.paths import exists, listed
from lda_cluster.progress import log

PREFIX = ".lock-"
RENEW_SECONDS = 1.0
STALE_SECONDS = 20.0


def _locks(folder: Path) -> list[Path]:
    """Oldest first."""
    numbers = (path.name.removeprefix(PREFIX) for path in listed(folder, f"{PREFIX}*"))
    return [folder / f"{PREFIX}{number}" for number in sorted(map(int, filter(str.isdecimal, numbers)))]


def _identity() -> dict[str, Any]:
    # Containers may share a host name without seeing each other's processes.
    namespace = Path("/proc/self/ns/pid")
    return {
        "host": socket.gethostname(),
        "namespace": namespace.stat().st_ino if exists(namespace) else 0,
        "process": os.getpid(),
        "started": psutil.Process().create_time(),
    }


def _read(path: Path) -> dict[str, Any] | None:
    """None once it is released; empty if it is unreadable, as it is for a moment when it is new."""
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:
        return {}


def _runs_here(holder: dict[str, Any]) -> bool | None:
    """Whether the holder is alive, if this machine can tell."""
    own = _identity()
    if any(holder.get(key) != own[key] for key in ("host", "namespace")):
        return None
    try:
        process = psutil.Process(holder["process"])
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        return process.create_time() == holder["started"] or None
    except psutil.NoSuchProcess:
        # /proc may hide other users' processes.
        return None if psutil.pid_exists(holder["process"]) else False


def _inspect(folder: Path, patience: float) -> tuple[str | None, dict[Path, dict[str, Any]]]:
    """The live holder, if there is one, and what each abandoned lock holds."""
    abandoned = {}
    for path in _locks(folder):
        deadline, first = time.monotonic() + patience, _read(path)
        while (holder := _read(path)) is not None:
            alive = _runs_here(holder)
            if alive or (alive is None and holder and holder != first):
                return f"process {holder['process']} on {holder['host']}", {}
            if alive is False or time.monotonic() > deadline:
                abandoned[path] = holder
                break
            time.sleep(RENEW_SECONDS / 10)
    return None, abandoned


def live_holder(folder: Path, patience: float = STALE_SECONDS) -> str | None:
    """Who holds the folder's lock. A holder on another machine has `patience` seconds to show that it lives."""
    return _inspect(folder, patience)[0]


def _acquire(folder: Path) -> Path:
    while True:
        holder, abandoned = _inspect(folder, STALE_SECONDS)
        if holder:
            raise LockedError(f"{folder} is in use by {holder}. Wait for it to finish, or stop it.")
        path = folder / f"{PREFIX}{max((int(old.name.removeprefix(PREFIX)) for old in abandoned), default=0) + 1}"
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            # Names are used again, so an abandoned lock is known by its content.
            if all(other == path or (other, _read(other)) in abandoned.items() for other in _locks(folder)):
                for old in abandoned:
                    old.unlink(missing_ok=True)
                return path
            path.unlink(missing_ok=True)
        time.sleep(RENEW_SECONDS / 10)


def _write(path: Path, holder: dict[str, Any], renewal: int) -> None:
    with path.open("r+") as file:
        file.write(json.dumps(holder | {"renewal": renewal}))


def _is_ours(path: Path, holder: dict[str, Any]) -> bool:
    return holder.items() <= (_read(path) or {}).items()


def _renew(path: Path, holder: dict[str, Any], released: threading.Event) -> None:
    for renewal in count(1):
        if released.wait(RENEW_SECONDS):
            return
        with suppress(OSError):  # a passing fault of the filesystem is no reason to stop
            if _is_ours(path, holder):
                _write(path, holder, renewal)
            elif _locks(path.parent):
                log.error("Another process took over %s while this one was stalled. Stopping.", path.parent)
                os.kill(os.getpid(), signal.SIGTERM)
                return


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder, which is made if need be, or raise LockedError."""
    folder.mkdir(parents=True, exist_ok=True)
    holder, released = _identity(), threading.Event()
    path = _acquire(folder)
    try:
        _write(path, holder, 0)
    except OSError as error:
        path.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error
    renewer = threading.Thread(target=_renew, args=(path, holder, released), daemon=True)
    renewer.start()
    try:
        yield
    finally:
        released.set()
        renewer.join()
        if _is_ours(path, holder):
            path.unlink()
