"""The crontab or scrontab entry for this installation."""

import os
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.submit import allocation_options
from lda_cluster.errors import InputError

NIGHTLY = "17 3 * * *"
CRON_PATH = ["/usr/bin", "/bin"]


def _command(arguments: list[str], environment: dict[str, str]) -> str:
    words = [sys.executable, "-P", "-m", "lda_cluster", "rerun", *arguments]
    command = " ".join([*(f"{name}={shlex.quote(value)}" for name, value in environment.items()), shlex.join(words)])
    if "\n" in command or "\\" in command:
        raise InputError("A crontab cannot hold a path with a line break or a backslash.")
    return command


def crontab(arguments: list[str], placement: Placement) -> str:
    launcher, environment = placement.resolved().launcher, {}
    needed = "sbatch" if launcher == "slurm" or placement.dask_jobqueue else "ssh" if launcher == "ssh" else None
    if needed and (found := shutil.which(needed)) and str(Path(found).parent) not in CRON_PATH:
        environment["PATH"] = ":".join([str(Path(found).parent), *CRON_PATH])
    if needed == "sbatch" and "SLURM_CONF" in os.environ:
        environment["SLURM_CONF"] = os.environ["SLURM_CONF"]
    # cron ends a command at a bare %.
    return f"{NIGHTLY} {_command(arguments, environment)}".replace("%", r"\%")


def scrontab(arguments: list[str], placement: Placement, output: Path) -> str:
    nodes = placement.nodes if placement.launcher in (None, "slurm") else 1
    options = allocation_options(replace(placement, nodes=nodes or 1))
    options += [f"--output={str(output).replace('%', '%%')}", "--open-mode=append"]
    return "\n".join([*(f"#SCRON {shlex.quote(option)}" for option in options), f"{NIGHTLY} {_command(arguments, {})}"])
