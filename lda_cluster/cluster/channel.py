"""A worker's end of the launcher's channel: its standard input and output."""

import os
import select
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from lda_cluster.cluster import tuning
from lda_cluster.cluster.notifications import parse_notification

READ_BYTES = 65_536  # all that a pipe holds


def exit_now(status: int, message: str = "") -> NoReturn:
    """End the process. This works from any thread, even while the main one is stuck in the filesystem."""
    with suppress(OSError):
        os.write(2, message.encode())
    os._exit(status)


def exit_with_stdin() -> None:
    def watch() -> None:
        with suppress(OSError):
            while os.read(sys.stdin.fileno(), READ_BYTES):
                pass
        exit_now(0)

    threading.Thread(target=watch, daemon=True).start()


class Channel:
    """The base class serves a worker that has no channel: it receives nothing, and what it sends is discarded."""

    has_heartbeat = False  # whether the channel itself detects a lost master and ends the worker

    def __init__(self) -> None:
        self.listener: Callable[[str], None] = lambda line: None

    def send(self, line: str) -> None:
        pass


class StandardStreams(Channel):
    """A launcher holds stdin open, so the worker exits as soon as the master does, or tells it to stop."""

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
                    if parse_notification(line) == ("stop", [worker]):
                        exit_now(0)
                    self.listener(line)
        exit_now(0)

    def _read(self) -> bytes:
        while not select.select([sys.stdin], [], [], tuning.CHANNEL_KEEPALIVE_SECONDS)[0]:
            self.send("")
        return os.read(sys.stdin.fileno(), READ_BYTES)
