"""A host's settings, as OpenSSH reads them from the user's files and the system's."""

import os
import pwd
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

from lda_cluster.cluster import tuning
from lda_cluster.errors import LdaClusterError
from lda_cluster.paths import is_file


def _listed_home() -> str | None:
    """ssh takes the home folder from the password file and not from $HOME, and refuses a user who is not there."""
    try:
        return pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:
        return None


def ssh_settings(host: str, port: int | None) -> dict[str, list[str]]:
    """The values of each keyword, in lower case. A keyword may be absent."""
    config = Path.home() / ".ssh/config"
    listed_home = _listed_home()
    if not (shutil.which("ssh") and listed_home):
        if is_file(config):
            raise LdaClusterError(f"{config} is read with OpenSSH's ssh, which cannot run here. Install it.")
        user, _, name = host.rpartition("@")
        return {"hostname": [name], "port": [str(port or 22)]} | ({"user": [user]} if user else {})
    options = ["-F", str(config)] if Path(listed_home) != Path.home() and is_file(config) else []
    command = ["ssh", "-G", "-T", *options, *(["-p", str(port)] if port else []), "--", host]
    try:
        answer = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="surrogateescape",
            timeout=tuning.SSH_CONFIG_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise LdaClusterError(f"`ssh -G {host}` did not answer in {tuning.SSH_CONFIG_SECONDS} seconds.") from error
    if answer.returncode:
        raise LdaClusterError(f"ssh cannot read its settings: {' '.join(answer.stderr.split())}")
    settings = defaultdict(list)
    for keyword, _, value in (line.partition(" ") for line in answer.stdout.splitlines()):
        settings[keyword].append(value.replace(f"{listed_home}/.ssh/", "~/.ssh/"))
    return dict(settings)
