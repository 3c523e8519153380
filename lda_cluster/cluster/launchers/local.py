"""Workers on this machine."""

import socket
import subprocess
from pathlib import Path

from lda_cluster.cluster.launchers.base import Launcher
from lda_cluster.cluster.launchers.processes import end, in_background, send_line, spawn, wait_for_exit
from lda_cluster.cluster.placement import Placement


class LocalLauncher(Launcher):
    def __init__(self, placement: Placement, folder: Path) -> None:
        super().__init__(placement, folder)
        self.hosts = dict.fromkeys(self.names, socket.gethostname())
        self._processes: list[subprocess.Popen[str]] = []

    def launch(self, names: list[str]) -> None:
        for name in names:
            self._processes.append(spawn([*self.command, "--name", name, "--share", str(self.placement.nodes)]))
            in_background(self._watch, name, self._processes[-1])

    def _watch(self, name: str, process: subprocess.Popen[str]) -> None:
        self.ended[name] = wait_for_exit(process, self.listener)

    def send(self, line: str) -> None:
        send_line(self._processes, line)

    def stop(self) -> None:
        end(self._processes)
