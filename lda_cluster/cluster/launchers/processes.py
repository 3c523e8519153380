"""Child processes that are watched until they end."""

import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from lda_cluster.errors import LdaClusterError

LINES_KEPT = 3
GRACE_SECONDS = 3.0


def last_words(lines: Iterable[str], status: int | None) -> str:
    """Why a worker ended, from its output and its exit status, which is None if the connection broke."""
    kept = deque(filter(None, map(str.strip, lines)), LINES_KEPT)
    if kept and kept[-1].startswith("Error: "):
        return kept[-1].removeprefix("Error: ")
    if status is None:
        return "The connection was lost."
    if status < 0 or 128 < status < 160:
        return f"It was ended by signal {abs(status) % 128}."
    return " ".join(kept) or f"It ended with status {status}."


def spawn(command: list[str]) -> subprocess.Popen[str]:
    """With stdin held open, and all output on stdout."""
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True, errors="replace")
    except OSError as error:
        raise LdaClusterError(f"Cannot run {command[0]}: {error.strerror}.") from error


def end(processes: list[subprocess.Popen[str]]) -> None:
    """Workers leave when their stdin closes. Those that are frozen or cut off need more."""
    for process in processes:
        assert process.stdin
        process.stdin.close()
    for force in (subprocess.Popen.terminate, subprocess.Popen.kill):
        deadline = time.monotonic() + GRACE_SECONDS / 2
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))
        for process in processes:
            force(process)


def await_end(process: subprocess.Popen[str]) -> str:
    assert process.stdout
    with process.stdout:
        return last_words(deque(process.stdout, 10 * LINES_KEPT), process.wait())


def in_background(function: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()
