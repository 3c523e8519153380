import faulthandler
import os
import re
import socket
from pathlib import Path

import click

from lda_cluster.cli.common import PATH, command
from lda_cluster.cluster.tuning import MASTER_WAIT_SECONDS
from lda_cluster.errors import InputError


@command
@click.argument("run", type=PATH)
@click.option("--threads", type=click.IntRange(1, 4096), metavar="T", help="The threads to use.  [default: cores / N]")
@click.option("--share", type=click.IntRange(1), default=1, metavar="N", help="How many workers share this machine.")
@click.option("--name", help="The worker's name in the run.  [default: from the host and the process]")
@click.option(
    "--wait",
    type=click.FloatRange(0),
    default=MASTER_WAIT_SECONDS,
    metavar="SECONDS",
    help="How long to wait for a master.",
)
@click.option("--tied", is_flag=True, help="Exit when standard input is closed.")
@click.option("--notify", is_flag=True, hidden=True, help="Like --tied, with notifications on the standard streams.")
def worker(run: Path, threads: int | None, share: int, name: str | None, wait: float, tied: bool, notify: bool) -> None:
    """Do tasks for the master that is training RUN, until it ends.

    Launchers run this command for you. Run it yourself with --launcher manual, or to add a worker to a run under way.

    \b
    Example:
      ldacluster train corpus --out run --launcher manual --nodes 20
      ldacluster worker run      # on each node
    """
    from lda_cluster.cluster.channel import StandardStreams, exit_with_stdin
    from lda_cluster.cluster.heartbeat import MASTER
    from lda_cluster.cluster.worker import Worker, find_exchange
    from lda_cluster.parallel import available_cores

    name = name or re.sub(r"\W", "-", f"{socket.gethostname()[:64]}-{os.getpid()}", flags=re.ASCII)
    if name == MASTER or not re.fullmatch(r"[\w-]{1,100}", name, re.ASCII):
        raise InputError(f"--name takes up to 100 letters, digits, hyphens and underscores, and cannot be {MASTER!r}.")
    faulthandler.enable()  # a crash in a kernel shows where it was
    channel = StandardStreams(name) if notify else None
    if tied:
        exit_with_stdin()
    Worker(find_exchange(run, wait), name, threads or max(1, available_cores() // share), channel).serve()
