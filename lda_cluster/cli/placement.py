"""The options that say where a command's maps run."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from lda_cluster.cli.common import PATH
from lda_cluster.cli.config import WordOrPath
from lda_cluster.cluster.placement import LAUNCHERS, MAX_NODES, Placement

OPTIONS = [
    click.option("--threads", type=click.IntRange(1, 4096), metavar="T", help="Threads a process.  [default: all]"),
    click.option("--nodes", type=click.IntRange(1, MAX_NODES), metavar="W", help="Spread the work over W workers."),
    click.option(
        "--launcher",
        type=click.Choice(LAUNCHERS),
        help="What starts them.  [default: slurm inside an allocation, ssh given --hosts, otherwise local]",
    ),
    click.option("--hosts", type=WordOrPath(), metavar="LIST|FILE", help="SSH hosts, such as 'node[01-90],me@big'."),
    click.option(
        "--worker-timeout",
        type=click.FloatRange(0.5, 86_400),
        default=Placement.worker_timeout,
        metavar="SECONDS",
        help="A worker that is silent or late for this long loses its work to the others.",
    ),
    click.option(
        "--queue-timeout",
        type=click.FloatRange(1),
        default=Placement.queue_timeout,
        metavar="SECONDS",
        show_default="a week",
        help="Give up if no worker has left the batch queue in this time.",
    ),
    click.option("--worker-setup", metavar="COMMAND", help="Run before each worker, such as 'module load python'."),
    click.option("--remote-python", metavar="PATH", help="The workers' Python.  [default: the path of this one]"),
    click.option("--ssh-port", type=click.IntRange(1, 65_535), metavar="P", help="[default: by ~/.ssh/config, or 22]"),
    click.option("--ssh-key", type=PATH, metavar="FILE", help="[default: by ~/.ssh/config, the agent, or ~/.ssh/id_*]"),
    click.option("--known-hosts", type=PATH, metavar="FILE", help="Trusted host keys.  [default: ~/.ssh/known_hosts]"),
    click.option(
        "--ssh-client",
        type=click.Choice(["paramiko", "system"]),
        default=Placement.ssh_client,
        help="The system's ssh serves jump hosts, Kerberos and certificates.",
    ),
    click.option(
        "--slurm-options",
        multiple=True,
        metavar="OPTIONS",
        help="For a new Slurm job, such as '--partition=short --time=30'.",
    ),
    click.option("--dask-scheduler", metavar="ADDRESS", help="A running Dask scheduler."),
    click.option(
        "--dask-jobqueue",
        type=click.Choice(["pbs", "sge", "lsf", "htcondor", "slurm"]),
        help="Start Dask on this batch system, as Dask's jobqueue.yaml describes it.",
    ),
]


def placement_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and hand them to the command as one argument, `placement`."""

    @wraps(function)
    def run(**options: Any) -> None:
        placement = Placement(**{field.name: options.pop(field.name) for field in fields(Placement)})
        function(placement=placement.on_the_master(), **options)

    for option in reversed(OPTIONS):
        run = option(run)
    return run
