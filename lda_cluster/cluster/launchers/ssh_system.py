"""Logins by the system's `ssh`, which knows jump hosts, Kerberos and certificates."""

import signal
import subprocess
from functools import partial

from lda_cluster.cluster import tuning
from lda_cluster.cluster.launchers.processes import deadline, end, exit_reason, send_line, spawn, wait_for_exit
from lda_cluster.cluster.launchers.ssh_client import SECOND_FACTOR, DroppedError, WaitForExit
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import LdaClusterError

LOGGED_IN = "ldacluster: logged in"


class SystemClient:
    def __init__(self, placement: Placement) -> None:
        self._command = ["ssh", "-T", "-o", "BatchMode=yes", "-o", f"ConnectTimeout={tuning.SSH_LOGIN_SECONDS}"]
        self._command += ["-o", "RemoteCommand=none"]  # one in the user's config would forbid ours
        if placement.ssh_port:
            self._command += ["-p", str(placement.ssh_port)]
        for option, path in (("IdentityFile", placement.ssh_key), ("UserKnownHostsFile", placement.known_hosts)):
            if path:
                escaped = str(path.absolute()).replace("%", "%%").replace("\\", "\\\\").replace('"', '\\"')
                self._command += ["-o", f'{option}="{escaped}"']
        self._processes: list[subprocess.Popen[str]] = []

    def run(self, host: str, command: str) -> WaitForExit:
        process = spawn([*self._command, "--", host, f"echo {LOGGED_IN}; {command}"])
        self._processes.append(process)
        assert process.stdout
        output = []
        with deadline(tuning.SSH_SHELL_SECONDS, process.kill):
            for line in process.stdout:
                if line.rstrip().endswith(LOGGED_IN):
                    return partial(wait_for_exit, process)
                output.append(line)
        if process.wait() == -signal.SIGKILL:
            raise LdaClusterError(f"Its login did not finish in {tuning.SSH_SHELL_SECONDS} seconds.")
        reason = exit_reason(output, process.returncode)
        if "Host key verification failed" in reason:
            raise LdaClusterError(f"Its host key is unknown or has changed. Check it with: ssh {host}")
        if "Permission denied (keyboard-interactive)" in reason:
            raise LdaClusterError(SECOND_FACTOR)
        dropped = any(sign in "".join(output) for sign in ("exchange_identification", "Connection closed", "reset by"))
        raise (DroppedError if dropped else LdaClusterError)(reason)

    def send(self, line: str) -> None:
        send_line(self._processes, line)

    def close(self) -> None:
        end(self._processes.copy())
