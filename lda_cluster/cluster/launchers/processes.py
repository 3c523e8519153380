"""Child processes that are watched until they end."""

import os
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from lda_cluster.cluster import tuning
from lda_cluster.cluster.notifications import parse_notification
from lda_cluster.errors import LdaClusterError

TRACEBACK_STARTS = ("Traceback (most recent call last)", "Fatal Python error")

# This keeps a thread from writing to a descriptor that another has just closed, which may be a file's by now.
_stdin_lock = threading.Lock()


def exit_reason(lines: Iterable[str], status: int | None, unknown: str = "The connection was lost.") -> str:
    """Why a worker ended, from its output and its exit status, which may not be known."""
    output = [line.rstrip() for line in lines if line.strip()]
    if output and output[-1].startswith("Error: "):
        return output[-1].removeprefix("Error: ")
    if starts := [position for position, line in enumerate(output) if line.startswith(TRACEBACK_STARTS)]:
        return "\n".join(output[starts[0] :])
    if status is None:
        return unknown
    if status < 0 or 128 < status < 160:
        return f"It was ended by signal {abs(status) % 128}."
    return " ".join(map(str.strip, output[-tuning.OUTPUT_LINES_SHOWN :])) or f"It ended with status {status}."


class Output:
    """The output of one worker. Its notifications go to the listener, and the latest of its other lines are kept."""

    def __init__(self, listener: Callable[[str], None]) -> None:
        self.listener = listener
        self.lines: deque[str] = deque(maxlen=tuning.OUTPUT_LINES_KEPT)

    def read(self, lines: Iterable[str]) -> deque[str]:
        for line in filter(str.strip, lines):
            (self.listener if parse_notification(line)[0] else self.lines.append)(line)
        return self.lines


def spawn(command: list[str], environment: dict[str, str] | None = None) -> subprocess.Popen[str]:
    """Start a process whose stdin is held open, and whose stderr goes to its stdout."""
    pipe, merged = subprocess.PIPE, subprocess.STDOUT
    try:
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=merged, errors="replace", env=environment)
    except OSError as error:
        raise LdaClusterError(f"Cannot run {command[0]}: {error.strerror}.") from error
    assert process.stdin
    os.set_blocking(process.stdin.fileno(), False)
    return process


def as_input(line: str) -> bytes:
    """Encode a line for stdin. It starts with a line break, in case the previous line was cut short."""
    return f"\n{line}\n".encode()


def send_line(processes: Iterable[subprocess.Popen[str]], line: str) -> None:
    data = as_input(line)
    with _stdin_lock:
        for process in list(processes):
            if process.stdin and not process.stdin.closed:
                with suppress(BlockingIOError, BrokenPipeError):
                    os.write(process.stdin.fileno(), data)


def end(processes: list[subprocess.Popen[str]]) -> None:
    """Close each process's stdin, on which a worker exits. Those that are frozen or cut off get signals as well."""
    with _stdin_lock:
        for process in processes:
            assert process.stdin
            process.stdin.close()
    for force in (subprocess.Popen.terminate, subprocess.Popen.kill):
        latest = time.monotonic() + tuning.EXIT_GRACE_SECONDS / 2
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, latest - time.monotonic()))
        for process in processes:
            force(process)


def wait_for_exit(process: subprocess.Popen[str], listener: Callable[[str], None]) -> str:
    """Pass the worker's notifications to the listener until it exits, and return why it did."""
    assert process.stdout
    with process.stdout:
        return exit_reason(Output(listener).read(process.stdout), process.wait())


@contextmanager
def deadline(seconds: float, give_up: Callable[[], None]) -> Iterator[None]:
    """Limit the time of a call that has no timeout of its own. `give_up` must make that call return."""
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
