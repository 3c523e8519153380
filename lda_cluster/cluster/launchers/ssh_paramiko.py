"""Logins by paramiko, with the user's SSH settings, agent and known hosts."""

import getpass
import logging
import re
import select
import shlex
import socket
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

import paramiko
from paramiko.hostkeys import HostKeyEntry, InvalidHostKey

from lda_cluster.cluster import tuning
from lda_cluster.cluster.launchers.processes import Output, as_input, deadline, exit_reason
from lda_cluster.cluster.launchers.ssh_client import SECOND_FACTOR, DroppedError, WaitForExit
from lda_cluster.cluster.launchers.ssh_settings import ssh_settings
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import LdaClusterError
from lda_cluster.paths import is_file

USE_SYSTEM = "--ssh-client system"
# SSSD sets this for every host of a site. It connects directly.
DIRECT_PROXY = "sss_ssh_knownhostsproxy"


def _matches(name: str, pattern: str) -> bool:
    if pattern.startswith("|1|"):
        return paramiko.HostKeys.hash_host(name, pattern) == pattern
    return fnmatchcase(name, pattern.lower().replace("[", "[[]"))


def trusted_keys(name: str, files: list[Path]) -> list[paramiko.PKey]:
    """A host's keys in known_hosts files. paramiko's own reader fails on markers and ignores patterns."""
    found: dict[str, list[paramiko.PKey]] = {"": [], "@revoked": []}
    for line in (line for path in files if is_file(path) for line in path.read_text(errors="replace").splitlines()):
        fields = line.split()
        marker = fields.pop(0) if line.lstrip().startswith("@") else ""
        if len(fields) < 3 or fields[0].startswith("#") or marker not in found:
            continue
        with suppress(InvalidHostKey, paramiko.SSHException, ValueError, AssertionError):  # ssh skips bad lines too
            hits = [pattern for pattern in fields[0].split(",") if _matches(name, pattern.removeprefix("!"))]
            if hits and not any(hit.startswith("!") for hit in hits):
                entry = HostKeyEntry.from_line(" ".join(fields[:3]))
                found[marker] += [entry.key] if entry else []
    return [key for key in found[""] if key not in found["@revoked"]]


def _key_files(config: dict[str, str], patterns: list[str], alias: str) -> list[Path]:
    """`ssh -G` leaves the tokens of IdentityFile as they are."""
    tokens = {"%": "%", "d": str(Path.home()), "u": getpass.getuser(), "l": socket.gethostname(), "n": alias}
    tokens |= {"h": config["hostname"], "p": config["port"], "r": config.get("user", tokens["u"])}
    return [Path(re.sub("%(.)", lambda found: tokens.get(found[1], found[0]), name)).expanduser() for name in patterns]


class _Transport(paramiko.Transport):
    def auth_interactive_dumb(self, *arguments: Any, **options: Any) -> list[str]:
        """Asked for a second factor, paramiko would prompt on every thread and echo the answer."""
        raise LdaClusterError(SECOND_FACTOR)


class ParamikoClient:
    def __init__(self, placement: Placement) -> None:
        logging.getLogger("paramiko").setLevel(logging.CRITICAL)  # it logs a traceback for each dropped login
        self.placement = placement
        self._clients: list[paramiko.SSHClient] = []
        self._channels: list[paramiko.Channel] = []

    def run(self, host: str, command: str) -> WaitForExit:
        client = paramiko.SSHClient()
        try:
            self._connect(client, host)
            self._clients.append(client)
            transport = client.get_transport()
            assert transport
            channel = transport.open_session(timeout=tuning.SSH_LOGIN_SECONDS)
            channel.set_combine_stderr(True)
            with deadline(tuning.SSH_SHELL_SECONDS, client.close):
                channel.exec_command(command)
        except LdaClusterError:
            client.close()
            raise
        except (paramiko.SSHException, OSError, EOFError, ValueError) as error:
            client.close()
            raise LdaClusterError(f"The login failed: {error or 'the connection closed'}.") from error
        self._channels.append(channel)
        return partial(_wait_for_exit, channel)

    def send(self, line: str) -> None:
        data = as_input(line)
        for channel in self._channels.copy():
            with suppress(paramiko.SSHException, OSError, EOFError, ValueError):  # it has closed
                # paramiko would wait for room, which a frozen worker or a dead link never makes.
                connection = select.poll()
                connection.register(channel.get_transport().sock, select.POLLOUT)
                if channel.send_ready() and connection.poll(0):
                    channel.send(data)

    def _connect(self, client: paramiko.SSHClient, host: str, shown: paramiko.PKey | None = None) -> None:
        settings = ssh_settings(host, self.placement.ssh_port)
        config = {keyword: values[0] for keyword, values in settings.items()}
        proxies = [config.get(key, "none") for key in ("proxyjump", "proxycommand")]
        if any(proxy != "none" and DIRECT_PROXY not in proxy for proxy in proxies):
            raise LdaClusterError(f"Your SSH settings reach it through a jump host. Use {USE_SYSTEM}.")
        address, port = config["hostname"].lower(), int(config["port"])
        keys = _key_files(config, settings.get("identityfile", []), host.rpartition("@")[2])
        keys = [self.placement.ssh_key] if self.placement.ssh_key else keys
        listed = config.get("userknownhostsfile", "~/.ssh/known_hosts").split()
        listed += ["~/.ssh/known_hosts"] * (listed == ["/dev/null"])  # as some sites set it for all users
        listed += config.get("globalknownhostsfile", "/etc/ssh/ssh_known_hosts").split()
        files = [self.placement.known_hosts] if self.placement.known_hosts else [Path(p).expanduser() for p in listed]
        known_as = address if port == 22 else f"[{address}]:{port}"
        trusted = trusted_keys(config.get("hostkeyalias", known_as), files)
        # paramiko holds one key of each type, the last that it is given. Any that is listed is good.
        for key in [shown] if shown else reversed(trusted):
            client.get_host_keys().add(known_as, key.get_name(), key)
        try:
            connection = socket.create_connection((address, port), tuning.SSH_LOGIN_SECONDS)
        except OSError as error:
            raise LdaClusterError(
                f"Cannot connect to port {port}: {error.strerror or error}. Check --hosts and --ssh-port."
            ) from error
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not trusted:
            connection.close()
            if files[0] == Path("/dev/null") or "hostkeyalias" in config:
                raise LdaClusterError(f"Its host key is unknown. Give --known-hosts FILE, or use {USE_SYSTEM}.")
            trust = f"ssh-keyscan -p {port} {shlex.quote(address)} >> {shlex.quote(str(files[0]))}"
            raise LdaClusterError(f"Its host key is unknown. If you trust this network, run: {trust}")
        try:
            client.connect(
                address,
                port,
                config.get("user"),
                key_filename=[str(key) for key in keys if is_file(key)],
                sock=connection,
                timeout=tuning.SSH_LOGIN_SECONDS,
                transport_factory=_Transport,  # type: ignore[arg-type]  # the stubs name options that are gone
            )
        except paramiko.BadHostKeyException as error:
            client.close()
            if error.key in trusted and not shown:
                return self._connect(client, host, error.key)
            raise LdaClusterError(
                f"Its host key is not the one in {files[0]}. Ask the administrator why before you replace it."
            ) from error
        except (paramiko.SSHException, OSError, EOFError, ValueError) as error:
            transport = client.get_transport()
            reached = transport is not None and transport.initial_kex_done
            client.close()
            if reached:
                raise LdaClusterError(
                    f"It accepts none of your keys. Give --ssh-key, add the key to ssh-agent, or try {USE_SYSTEM}."
                ) from error
            raise DroppedError(f"Port {port} does not complete an SSH login: {error}.") from error

    def close(self) -> None:
        for client in self._clients.copy():
            client.close()


def _wait_for_exit(channel: paramiko.Channel, listener: Callable[[str], None]) -> str:
    lines = Output(listener).read(line.decode(errors="replace") for line in channel.makefile("rb"))
    status = channel.recv_exit_status()
    # paramiko gives -1 both for a signal and for a broken connection.
    if status == -1 and channel.get_transport().is_active():
        return exit_reason(lines, None, "It was ended by a signal.")
    return exit_reason(lines, None if status == -1 else status)
