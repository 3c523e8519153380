"""Child processes that are watched until they end."""

import os
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from lda_cluster.cluster.nudges import read_nudge
from lda_cluster.errors import LdaClusterError

LINES_SHOWN = 3
# More than any traceback has, since Python abridges a recursion.
LINES_KEPT = 500
TRACEBACK_STARTS = ("Traceback (most recent call last)", "Fatal Python error")
GRACE_SECONDS = 3.0

# So that no thread writes to a descriptor that another has just closed, and that may be a file's by now.
_stdin_lock = threading.Lock()


def last_words(lines: Iterable[str], status: int | None, unknown: str = "The connection was lost.") -> str:
    """Why a worker ended, from its output and its exit status, which may not be known."""
    said = [line.rstrip() for line in lines if line.strip()]
    if said and said[-1].startswith("Error: "):
        return said[-1].removeprefix("Error: ")
    if starts := [place for place, line in enumerate(said) if line.startswith(TRACEBACK_STARTS)]:
        return "\n".join(said[starts[0] :])
    if status is None:
        return unknown
    if status < 0 or 128 < status < 160:
        return f"It was ended by signal {abs(status) % 128}."
    return " ".join(map(str.strip, said[-LINES_SHOWN:])) or f"It ended with status {status}."


class Output:
    """Of one worker. Its nudges go to the listener, and the latest of its other lines are kept."""

    def __init__(self, listener: Callable[[str], None]) -> None:
        self.listener = listener
        self.lines: deque[str] = deque(maxlen=LINES_KEPT)

    def read(self, lines: Iterable[str]) -> deque[str]:
        for line in filter(str.strip, lines):
            (self.listener if read_nudge(line)[0] else self.lines.append)(line)
        return self.lines


def spawn(command: list[str], environment: dict[str, str] | None = None) -> subprocess.Popen[str]:
    """With stdin held open, and all output on stdout."""
    pipe, merged = subprocess.PIPE, subprocess.STDOUT
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=merged, errors="replace", env=environment)
    except OSError as error:
        raise LdaClusterError(f"Cannot run {command[0]}: {error.strerror}.") from error
    assert process.stdin
    os.set_blocking(process.stdin.fileno(), False)
    return process


def as_input(line: str) -> bytes:
    """It starts on a new line, in case the last was cut short."""
    return f"\n{line}\n".encode()


def tell(processes: Iterable[subprocess.Popen[str]], line: str) -> None:
    data = as_input(line)
    with _stdin_lock:
        for process in list(processes):
            if process.stdin and not process.stdin.closed:
                with suppress(BlockingIOError, BrokenPipeError):
                    os.write(process.stdin.fileno(), data)


def end(processes: list[subprocess.Popen[str]]) -> None:
    """Workers leave when their stdin closes. Those that are frozen or cut off need more."""
    with _stdin_lock:
        for process in processes:
            assert process.stdin
            process.stdin.close()
    for force in (subprocess.Popen.terminate, subprocess.Popen.kill):
        latest = time.monotonic() + GRACE_SECONDS / 2
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, latest - time.monotonic()))
        for process in processes:
            force(process)


def await_end(process: subprocess.Popen[str], listener: Callable[[str], None]) -> str:
    assert process.stdout
    with process.stdout:
        return last_words(Output(listener).read(process.stdout), process.wait())


@contextmanager
def deadline(seconds: float, give_up: Callable[[], None]) -> Iterator[None]:
    """For a call that has no timeout of its own, and that `give_up` makes return."""
    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def in_background(function: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread
