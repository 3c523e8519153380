"""A cluster on one machine: 90 SSH hosts, 90 Slurm nodes, and a shared disk that caches as NFS does.

    sudo .venv/bin/python scripts/rig.py        # opens a shell inside it

It lives in network and mount namespaces of its own, so nothing listens on the machine's real interfaces.
Debian packages: openssh-server openssh-client sshfs fuse3 slurmctld slurmd slurm-client munge nftables iproute2.
"""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import psutil

NODES = 90
# Each Slurm node is a daemon that has to start and register, and most tests need only a few.
FEW_SLURM_NODES = 12
HOSTS = [f"127.0.0.{number}" for number in range(2, NODES + 2)]
SSH_PORT, DASK_PORT = 2222, 8786
MOUNTED_PORT = 2223  # a login here sees the shared folder through its host's own mount
NFS_LIKE = "negative_timeout=5,attr_timeout=5,entry_timeout=5,dir_cache=no"
PATH = f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin"
PROGRAMS = ("sshd", "ssh", "sshfs", "slurmctld", "slurmd", "srun", "munged", "nft", "ip", "nsenter", "unshare")

SSHD_CONFIG = """
HostKey {folder}/host_key
AuthorizedKeysFile {folder}/key.pub
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
UsePAM no
PidFile none
SetEnv HOME={folder}
Subsystem sftp internal-sftp
"""

SLURM_CONFIG = """
ClusterName=rig
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort=26817
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
ReturnToService=2
KillWait=3
MessageTimeout=60
NodeName=n[1-{nodes}] NodeHostname={host} NodeAddr=127.0.0.1 Port=[27001-{last_port}] CPUs=4 RealMemory=4000
PartitionName=p Nodes=ALL Default=YES MaxTime=INFINITE State=UP
PartitionName=small Nodes=n[1-4] MaxNodes=2 MaxTime=10 State=UP
PartitionName=closed Nodes=n[1-4] State=DOWN
"""

MOUNTED_LOGIN = """#!/bin/sh
set -- $SSH_CONNECTION
exec unshare --mount sh -c 'mount --bind "$1" "$2" && exec sh -c "$SSH_ORIGINAL_COMMAND"' sh {mounts}/"$3" {shared}
"""


def why_unavailable() -> str | None:
    if absent := [name for name in PROGRAMS if not shutil.which(name, path=PATH)]:
        return f"the test cluster needs {', '.join(absent)}"
    if subprocess.run(["unshare", "--net", "--mount", "true"], capture_output=True).returncode:
        return "the test cluster needs root, to make namespaces"
    return None if Path("/dev/fuse").exists() else "the test cluster needs /dev/fuse"


def wait_until(condition, what: str, seconds: float = 60, pause: float = 0.02):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(pause)
    return value


def prepare_sshd(folder: Path, addresses: list[str], ports: list[int], extra: str = "", first: str = "") -> list[str]:
    """Write throwaway keys, `known_hosts` and a config with sshd's default limits. Returns sshd's command.

    Settings in `first` override the usual ones, and `extra` may hold Match blocks.
    """
    for name in ("host_key", "key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    public = (folder / "host_key.pub").read_text()
    (folder / "known_hosts").write_text("".join(f"[127.0.0.*]:{port} {public}" for port in ports))
    listening = [f"ListenAddress {address}:{port}\n" for address in addresses for port in ports]
    (folder / "sshd_config").write_text("".join(listening) + first + SSHD_CONFIG.format(folder=folder) + extra)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    return [str(shutil.which("sshd", path=PATH)), "-D", "-e", "-f", str(folder / "sshd_config")]


def ssh_options(folder: Path, port: int) -> list[str]:
    return ["--ssh-port", str(port), "--ssh-key", str(folder / "key"), "--known-hosts", str(folder / "known_hosts")]


def ssh_settings(folder: Path, port: int) -> dict:
    """The same, as keys of a config."""
    return {"ssh_port": port, "ssh_key": str(folder / "key"), "known_hosts": str(folder / "known_hosts")}


@contextmanager
def loopback_sshd(folder: Path, settings: str = "") -> Iterator[SimpleNamespace]:
    """A real sshd for three loopback hosts. It needs no root."""
    with socket.create_server(("127.0.0.2", 0)) as probe:
        port = probe.getsockname()[1]

    def listening():
        with suppress(OSError), socket.create_connection(("127.0.0.4", port)):
            return True

    command = prepare_sshd(folder, ["127.0.0.2", "127.0.0.3", "127.0.0.4"], [port], first=settings)
    with (folder / "log").open("w") as log, subprocess.Popen(command, stderr=log) as server:
        try:
            wait_until(listening, "sshd", 10)
            login = {"options": ssh_options(folder, port), "settings": ssh_settings(folder, port)}
            yield SimpleNamespace(folder=folder, port=port, **login)
        finally:
            server.terminate()


class Rig:
    """A context manager. SSH is up from the start; call `start_slurm` and `mount` for the rest."""

    def __enter__(self) -> Rig:
        self.folder = Path(tempfile.mkdtemp(prefix="rig-"))
        self.disk, self.shared, self.mounts = (self.folder / name for name in ("disk", "shared", "mounts"))
        self.environment = os.environ | {"PATH": PATH, "SLURM_CONF": str(self.folder / "slurm.conf")}
        self._log = (self.folder / "daemons.log").open("w")
        hold = ["unshare", "--net", "--mount", "sh", "-c", "echo; exec cat"]
        self._holder = subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self._holder.stdout.readline():
            raise RuntimeError("cannot make the namespaces")
        self._namespace = Path(f"/proc/{self._holder.pid}/ns/net").readlink()
        self._daemons = [self._holder]
        try:
            self._start_ssh()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_) -> None:
        while processes := self.processes():
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(0.05)
        for daemon in self._daemons:
            daemon.communicate()
        self._log.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def processes(self, *words: str) -> list[psutil.Process]:
        """The processes inside the rig whose arguments include all these."""
        found = []
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                inside = Path(f"/proc/{process.pid}/ns/net").readlink() == self._namespace
                if inside and set(words) <= set(process.cmdline()):
                    found.append(process)
        return found

    def popen(self, *command, cwd: Path | None = None, **options) -> subprocess.Popen:
        enter = ["nsenter", f"--target={self._holder.pid}", "--net", "--mount", "env", f"--chdir={cwd or self.folder}"]
        return subprocess.Popen([*enter, *map(str, command)], **{"env": self.environment, "text": True} | options)

    def run(self, *command, status: int | None = 0, **options) -> subprocess.CompletedProcess:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = self.popen(*command, **pipes | options)
        output, errors = process.communicate()
        if status not in (None, process.returncode):
            raise RuntimeError(f"{shlex.join(map(str, command))} ended with {process.returncode}:\n{errors}")
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def daemon(self, *command) -> None:
        self._daemons.append(self.popen(*command, stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log))

    def await_port(self, port: int) -> None:
        wait_until(lambda: self.run("ss", "-Hltn", f"sport = {port}").stdout, f"port {port}")

    def _start_ssh(self) -> None:
        self.run("ip", "link", "set", "lo", "up")
        self.run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # Slurm resolves no address without a second one
        self.run(
            "nft",
            "add table ip rig; add set ip rig cut { type ipv4_addr; };"
            "add chain ip rig out { type filter hook output priority 0; };"
            "add rule ip rig out ip daddr @cut drop; add rule ip rig out ip saddr @cut drop",
        )
        login = self.folder / "mounted_login"
        login.write_text(MOUNTED_LOGIN.format(mounts=self.mounts, shared=self.shared))
        login.chmod(0o755)
        forced = f"Match LocalPort {MOUNTED_PORT}\n  ForceCommand {login}\n"
        self.daemon(*prepare_sshd(self.folder, ["0.0.0.0"], [SSH_PORT, MOUNTED_PORT], forced))
        self.await_port(MOUNTED_PORT)

    def ssh_options(self, hosts: int = NODES, mounted: bool = False) -> list[str]:
        port = MOUNTED_PORT if mounted else SSH_PORT
        return ["--hosts", f"127.0.0.[2-{hosts + 1}]", *ssh_options(self.folder, port)]

    def ssh_settings(self) -> dict:
        return ssh_settings(self.folder, SSH_PORT)

    def start_dask(self, workers: int, threads: int) -> str:
        """Returns the address of its scheduler."""
        dask, address = Path(sys.executable).with_name("dask"), f"tcp://127.0.0.1:{DASK_PORT}"
        if not self.processes("scheduler", str(DASK_PORT)):
            unwatched = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            self.daemon(dask, "scheduler", "--host", "127.0.0.1", "--port", DASK_PORT, *unwatched)
            self.daemon(dask, "worker", address, "--nworkers", workers, "--nthreads", threads, *unwatched)
            self.await_port(DASK_PORT)
        return address

    def mount(self, hosts: int) -> None:
        """Show `disk` as `shared` through one sshfs mount for the master, and another for each of the first hosts."""
        self.disk.mkdir(exist_ok=True)
        options = f"{NFS_LIKE},IdentityFile={self.folder}/key,UserKnownHostsFile={self.folder}/known_hosts"
        for host, point in [("127.0.0.1", self.shared), *((host, self.mounts / host) for host in HOSTS[:hosts])]:
            if not point.exists():
                point.mkdir(parents=True)
                self.run(
                    "sshfs", "-p", SSH_PORT, "-o", options, f"{host}:{self.disk}", point, stdout=None, stderr=self._log
                )

    def throttle(self, bytes_per_second: float) -> None:
        """Limit the rate of all traffic together."""
        self.run("tc", *f"qdisc replace dev lo root tbf rate {bytes_per_second:.0f}bps burst 128k latency 5s".split())

    def cut_off(self, host: str) -> None:
        """Drop the host's packets: its login and its mount both hang, and nobody is told."""
        self.run("nft", f"add element ip rig cut {{ {host} }}")

    def reconnect(self) -> None:
        self.run("nft", "flush set ip rig cut")

    def start_slurm(self, nodes: int = FEW_SLURM_NODES) -> None:
        """Does nothing if Slurm is running already."""
        folder = self.folder
        if (folder / "slurm.conf").exists():
            return
        host = socket.gethostname().partition(".")[0]
        config = SLURM_CONFIG.format(folder=folder, host=host, nodes=nodes, last_port=27000 + nodes)
        (folder / "slurm.conf").write_text(config)
        (folder / "spool").mkdir()
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        self.daemon("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists, "munged")
        self.daemon("slurmctld", "-D")
        self.await_port(26817)
        for node in range(1, nodes + 1):
            self.daemon("slurmd", "-D", "-N", f"n{node}")
        wait_until(
            lambda: self.run("sinfo", "-h", "-p", "p", "-o", "%t %D").stdout.split() == ["idle", str(nodes)], "Slurm"
        )


def main() -> None:
    if reason := why_unavailable():
        sys.exit(reason)
    with Rig() as rig:
        rig.start_slurm(NODES)
        rig.mount(4)
        print(f"SSH:    ldacluster doctor {shlex.join(rig.ssh_options())}")
        print(f"sshfs:  cd {rig.shared}; ldacluster doctor {shlex.join(rig.ssh_options(4, mounted=True))}")
        print(f"Slurm:  ldacluster doctor --launcher slurm --nodes {NODES}", flush=True)
        rig.popen(*sys.argv[1:] or [os.environ.get("SHELL", "sh")], cwd=Path.cwd()).wait()


if __name__ == "__main__":
    main()
