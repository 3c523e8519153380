"""A worker's end of the launcher's channel: its standard input and output."""

import os
import select
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from lda_cluster.cluster.nudges import read_nudge

# sshd's ChannelTimeout closes a channel that carries no bytes, and its keepalives do not count.
QUIET_SECONDS = 1.0
READ_BYTES = 65_536  # all that a pipe holds


def leave(status: int, message: str = "") -> NoReturn:
    """From any thread, and even while the main one is stuck in the filesystem."""
    with suppress(OSError):
        os.write(2, message.encode())
    os._exit(status)


def leave_with_stdin() -> None:
    def watch() -> None:
        with suppress(OSError):
            while os.read(sys.stdin.fileno(), READ_BYTES):
                pass
        leave(0)

    threading.Thread(target=watch, daemon=True).start()


class Channel:
    """That of a worker which has none: it hears nothing, and what it sends is lost."""

    tells_of_life = False  # whether it ends the worker of a silent master by itself

    def __init__(self) -> None:
        self.listener: Callable[[str], None] = lambda line: None

    def send(self, line: str) -> None:
        pass


class StandardStreams(Channel):
    """A launcher holds stdin open, so the process ends the moment that the master does, or dismisses it."""

    def __init__(self, worker: str) -> None:
        super().__init__()
        threading.Thread(target=self._listen, args=(worker,), daemon=True).start()

    def send(self, line: str) -> None:
        with suppress(OSError):
            os.write(sys.stdout.fileno(), f"{line}\n".encode())

    def _listen(self, worker: str) -> None:
        unfinished = ""
        with suppress(OSError):
            while data := self._read():
                *lines, unfinished = (unfinished + data.decode(errors="replace")).split("\n")
                if unfinished:
                    self.send("")  # Slurm sends a long line in pieces, and delays each until the last is answered
                for line in filter(None, lines):
                    if read_nudge(line) == ("leave", [worker]):
                        leave(0)
                    self.listener(line)
        leave(0)

    def _read(self) -> bytes:
        while not select.select([sys.stdin], [], [], QUIET_SECONDS)[0]:
            self.send("")
        return os.read(sys.stdin.fileno(), READ_BYTES)
