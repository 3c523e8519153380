import faulthandler
import os
import re
import socket
from pathlib import Path

import click

from lda_cluster.cli.common import PATH, command
from lda_cluster.errors import InputError


@command
@click.argument("run", type=PATH)
@click.option("--threads", type=click.IntRange(1, 4096), metavar="T", help="[default: its share of the cores]")
@click.option("--share", type=click.IntRange(1), default=1, metavar="N", help="The workers on this machine.")
@click.option("--name", help="Its name in the run.  [default: from the host and the process]")
@click.option("--wait", type=click.FloatRange(0), default=600, metavar="SECONDS", help="For a master to appear.")
@click.option("--tied", is_flag=True, help="End when standard input does.")
@click.option("--nudged", is_flag=True, hidden=True, help="The same, and exchange nudges over the standard streams.")
def worker(run: Path, threads: int | None, share: int, name: str | None, wait: float, tied: bool, nudged: bool) -> None:
    """Work for the master of RUN until it ends.

    Launchers start this themselves. Any other scheduler can too, and a worker may join at any time.

    \b
    Example:
      ldacluster train corpus --out run --launcher manual --nodes 20
      ldacluster worker run      # on each node
    """
    from lda_cluster.cluster.channel import StandardStreams, leave_with_stdin
    from lda_cluster.cluster.pulse import MASTER
    from lda_cluster.cluster.worker import Worker, find_exchange
    from lda_cluster.parallel import available_cores

    name = name or re.sub(r"\W", "-", f"{socket.gethostname()[:64]}-{os.getpid()}", flags=re.ASCII)
    if name == MASTER or not re.fullmatch(r"[\w-]{1,100}", name, re.ASCII):
        raise InputError(f"--name takes up to 100 letters, digits and hyphens, and cannot be {MASTER!r}.")
    faulthandler.enable()  # a crash in a kernel shows where it was
    channel = StandardStreams(name) if nudged else None
    if tied:
        leave_with_stdin()
    Worker(find_exchange(run, wait), name, threads or max(1, available_cores() // share), channel).serve()
