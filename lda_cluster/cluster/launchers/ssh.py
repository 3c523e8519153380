"""Workers on other hosts, over SSH."""

import random
import shlex
import threading
import time
from collections import Counter
from itertools import cycle
from pathlib import Path

from lda_cluster.cluster import tuning
from lda_cluster.cluster.hosts import parse_hosts
from lda_cluster.cluster.launchers.base import Launcher
from lda_cluster.cluster.launchers.processes import in_background
from lda_cluster.cluster.launchers.ssh_client import Client, DroppedError, WaitForExit
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError, LdaClusterError
from lda_cluster.paths import exists


class SshLauncher(Launcher):
    def __init__(self, placement: Placement, folder: Path) -> None:
        super().__init__(placement, folder)
        self.hosts = dict(zip(self.names, cycle(parse_hosts(placement.hosts))))
        for option, path in (("--ssh-key", placement.ssh_key), ("--known-hosts", placement.known_hosts)):
            if path and not exists(path):
                raise InputError(f"{option}: there is no file {path}.")
        self._client: Client
        if placement.ssh_client == "system":
            from lda_cluster.cluster.launchers.ssh_system import SystemClient

            self._client = SystemClient(placement)
        else:
            from lda_cluster.cluster.launchers.ssh_paramiko import ParamikoClient

            self._client = ParamikoClient(placement)
        self._logins = threading.Semaphore(tuning.SSH_LOGINS_AT_ONCE)
        self._sharing = Counter(self.hosts.values())
        self._stopped = False

    def launch(self, names: list[str]) -> None:
        for name in names:
            share = self._sharing[self.hosts[name]]
            in_background(self._run, name, shlex.join([*self.command, "--name", name, "--share", str(share)]))

    def send(self, line: str) -> None:
        self._client.send(line)

    def _run(self, name: str, command: str) -> None:
        try:
            wait_for_exit = self._log_in(self.hosts[name], f"exec {command}")
            self.reached.add(name)
            self.ended[name] = wait_for_exit(self.listener)
        except LdaClusterError as error:
            self.ended[name] = str(error)

    def _log_in(self, host: str, command: str) -> WaitForExit:
        for tried in range(1, tuning.SSH_LOGIN_TRIES + 1):
            with self._logins:
                if self._stopped:
                    break
                try:
                    return self._client.run(host, command)
                except DroppedError:
                    if tried == tuning.SSH_LOGIN_TRIES:
                        raise
            time.sleep(tuning.SSH_RETRY_SECONDS * 2**tried * random.random())
        raise LdaClusterError("The job ended first.")

    def stop(self) -> None:
        self._stopped = True
        self._client.close()
