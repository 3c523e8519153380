"""Workers on this machine."""

import socket
import subprocess
from pathlib import Path

from lda_cluster.cluster.launchers import Launcher
from lda_cluster.cluster.launchers.processes import await_end, end, in_background, spawn
from lda_cluster.cluster.placement import Placement


class LocalLauncher(Launcher):
    def __init__(self, placement: Placement, folder: Path) -> None:
        super().__init__(placement, folder)
        self.hosts = dict.fromkeys(self.names, socket.gethostname())
        self._processes: list[subprocess.Popen[str]] = []

    def start(self, command: list[str]) -> None:
        for name in self.names:
            self._processes.append(spawn([*command, "--name", name, "--share", str(len(self.names))]))
            in_background(self._watch, name, self._processes[-1])

    def _watch(self, name: str, process: subprocess.Popen[str]) -> None:
        self.ended[name] = await_end(process)

    def stop(self) -> None:
        end(self._processes)
