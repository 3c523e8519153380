"""Workers that somebody else starts: a job array, a container platform, or a person."""

import shlex
from pathlib import Path

from lda_cluster.cluster.launchers.base import Launcher
from lda_cluster.cluster.placement import Placement
from lda_cluster.progress import log


class ManualLauncher(Launcher):
    queued = True

    def __init__(self, placement: Placement, folder: Path) -> None:
        super().__init__(placement, folder)
        self.names = []  # they name themselves

    def launch(self, names: list[str]) -> None:
        alone = [word for word in self.command if word != "--notify"]
        log.warning("Waiting for workers. Start each with: %s", shlex.join(alone))

    def send(self, line: str) -> None:
        """These workers have no channel, and find each file by listing the folder."""

    def stop(self) -> None:
        """These workers exit when the master's folder is gone."""
