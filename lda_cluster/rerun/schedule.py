"""The crontab or scrontab entry for this installation."""

import os
import shlex
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from lda_cluster.cluster.environment import python_variables
from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.slurm import allocation_options
from lda_cluster.errors import InputError
from lda_cluster.paths import make_folder
from lda_cluster.progress import log
from lda_cluster.store.files import atomic_file

NIGHTLY = "17 3 * * *"
# In bytes: what `crontab` accepts.
LONGEST_COMMAND = 998
CRON_PATH = ["/usr/bin", "/bin"]
# By launcher or batch system, the program that it runs; and by program, how the variables that it reads begin.
PROGRAMS = {"ssh": "ssh", "slurm": "sbatch", "pbs": "qsub", "sge": "qsub", "lsf": "bsub", "htcondor": "condor_submit"}
SETTINGS = {
    "sbatch": ("SLURM_CONF", "SBATCH_"),
    "qsub": ("SGE_ROOT", "SGE_CELL", "PBS_CONF_FILE", "PBS_DEFAULT"),
    "bsub": ("LSF_ENVDIR", "LSF_SERVERDIR"),
    "condor_submit": ("CONDOR_CONFIG",),
}


def _command(arguments: list[str], environment: dict[str, str], script: Path) -> str:
    """The shell command for the entry. A command that is too long for cron is written to `script`."""
    assignments = [f"{name}={shlex.quote(value)}" for name, value in (python_variables() | environment).items()]
    command = " ".join([*assignments, shlex.join([sys.executable, "-P", "-m", "lda_cluster", "rerun", *arguments])])
    if "\n" in command or "\\" in command:
        raise InputError("A crontab cannot hold a path with a line break or a backslash.")
    if len(os.fsencode(command)) + command.count("%") <= LONGEST_COMMAND:
        return command
    make_folder(script.parent)
    with atomic_file(script) as file:
        file.write(os.fsencode(f"#!/bin/sh\n{command}\n"))
    log.warning("The command is too long for a crontab, so the line runs it from %s. Keep that file.", script)
    return shlex.join(["/bin/sh", str(script)])


def crontab(arguments: list[str], placement: Placement, script: Path) -> str:
    needed = PROGRAMS.get(placement.dask_jobqueue or str(placement.resolved().launcher))
    prefixes = SETTINGS.get(needed or "", ())
    environment = {name: value for name, value in sorted(os.environ.items()) if name.startswith(prefixes)}
    if needed and (found := shutil.which(needed)) and str(Path(found).parent) not in CRON_PATH:
        environment["PATH"] = ":".join([str(Path(found).parent), *CRON_PATH])
    # cron ends a command at a bare %.
    return f"{NIGHTLY} {_command(arguments, environment, script)}".replace("%", r"\%")


def scrontab(arguments: list[str], placement: Placement, output: Path, script: Path) -> str:
    if placement.hosts and placement.launcher is None:
        raise InputError("Inside a Slurm job the hosts would go unused. Give `launcher: ssh` or `launcher: slurm`.")
    nodes = placement.nodes if placement.launcher in (None, "slurm") else 1
    options = allocation_options(replace(placement, nodes=nodes or 1))
    options += [f"--output={str(output).replace('%', '%%')}", "--open-mode=append"]
    # scrontab knows no quotes, and reads each line apart, so a value stays beside its option.
    if spaced := [option for option in options if len(option.split()) != 1]:
        raise InputError(f"scrontab cannot hold an option with a space in it: {spaced[0]!r}.")
    lines = "".join(f"\n#SCRON {word}" if word.startswith("-") else f" {word}" for word in options)
    return f"{lines.strip()}\n{NIGHTLY} {_command(arguments, {}, script)}"
