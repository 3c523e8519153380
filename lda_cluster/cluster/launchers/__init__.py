"""Launchers start the same worker command in different places. They know nothing of topics.

A new one is a module here whose class is named after it, and that name in `placement.LAUNCHERS`.
"""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from lda_cluster.cluster.mailbox import Transport
from lda_cluster.cluster.placement import Placement

# For each place. More would hide a fault that is no accident, such as too little memory.
MOST_RESTARTS = 3


class Launcher(ABC):
    queued = False  # whether workers may have to wait in a batch queue
    needs_all = False  # whether the loss of any worker ends the job
    transport: Transport | None = None  # of orders and outputs, in place of the shared folder

    def __init__(self, placement: Placement, folder: Path) -> None:
        self.placement = placement
        self.folder = folder  # on the shared disk, and removed at the end
        self.command: list[str] = []
        self.names = [str(number) for number in range(placement.nodes or 0)]
        self.hosts: dict[str, str] = {}  # by worker, where the launcher knows
        self.reached: set[str] = set()  # workers whose command got to its host
        self.ended: dict[str, str] = {}  # by worker: why it is gone, or never started
        self.unresponsive: set[str] = set()  # workers that the master has not heard from for a while
        self.listener: Callable[[str], None] = lambda line: None  # it is given each nudge of a worker

    def start(self, command: list[str]) -> None:
        self.command = command
        self.launch(self.names.copy())

    def restart(self, name: str) -> str | None:
        """Start another in this worker's place, if that can be done. Returns its name: 7, then 7-1, 7-2 and so on."""
        place, _, restarts = name.partition("-")
        if name not in self.names or int(restarts or 0) >= MOST_RESTARTS:
            return None
        new = f"{place}-{int(restarts or 0) + 1}"
        if name in self.hosts:
            self.hosts[new] = self.hosts[name]
        self.names.append(new)
        self.launch([new])
        return new

    @abstractmethod
    def launch(self, names: list[str]) -> None:
        """Run the command with `--name` and each name, without waiting. Hold each one's stdin open."""

    @abstractmethod
    def send(self, line: str) -> None:
        """To every worker's stdin. One that cannot take it at once goes without."""

    def silent_seconds(self, name: str) -> float | None:
        """Where the launcher has a heartbeat of its own, which a stall of the disk does not stop."""
        return None

    def give_up(self) -> None:  # noqa: B027
        """A worker is lost, and `needs_all` is set."""

    @abstractmethod
    def stop(self) -> None:
        """End whatever was started, even if `start` failed."""


def make_launcher(placement: Placement, folder: Path) -> Launcher:
    module = importlib.import_module(f"{__name__}.{placement.launcher}")
    return getattr(module, f"{str(placement.launcher).title()}Launcher")(placement, folder)
