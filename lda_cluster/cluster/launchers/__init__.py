"""Launchers start the same worker command in different places. They know nothing of topics.

A new one is a module here whose class is named after it, and that name in `placement.LAUNCHERS`.
"""

import importlib
from abc import ABC, abstractmethod
from pathlib import Path

from lda_cluster.cluster.placement import Placement


class Launcher(ABC):
    queued = False  # whether workers may wait in a batch queue for any length of time

    def __init__(self, placement: Placement, folder: Path) -> None:
        self.placement = placement
        self.folder = folder  # on the shared disk, and removed at the end
        self.names = [str(number) for number in range(placement.nodes or 0)]
        self.hosts: dict[str, str] = {}  # by worker, where the launcher knows
        self.reached: set[str] = set()  # workers whose command got to its host
        self.ended: dict[str, str] = {}  # by worker: why it is gone, or never started

    @abstractmethod
    def start(self, command: list[str]) -> None:
        """Run the command with `--name` and each name, without waiting. Hold each one's stdin open."""

    @abstractmethod
    def stop(self) -> None:
        """End whatever was started, even if `start` failed."""


def make_launcher(placement: Placement, folder: Path) -> Launcher:
    module = importlib.import_module(f"{__name__}.{placement.launcher}")
    return getattr(module, f"{str(placement.launcher).title()}Launcher")(placement, folder)
