"""A dry run of a cluster: the real launcher, workers and files, with no documents."""

import tempfile
from pathlib import Path
from typing import Any

from lda_cluster.cluster.crew import Crew, start_crew
from lda_cluster.cluster.gather import polling
from lda_cluster.cluster.orders import Order, answer_subject
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.paths import is_folder
from lda_cluster.store.exchange import Job

ROUNDS = 2  # the second meets whatever caches the first has filled
SLOW_SECONDS = 3.0


def _round_trip(crew: Crew, number: int) -> dict[str, float]:
    """The seconds until each worker has answered an order."""
    names = [name for name in crew.members if not crew.fault(name)]
    Order(number).write(crew.exchange)
    seconds: dict[str, float] = {}
    for waited in polling():
        listing = crew.exchange.listing()
        seconds = {name: waited for name in names if answer_subject(number, name) in listing} | seconds
        if waited > crew.timeout or all(name in seconds or crew.fault(name) for name in names):
            break
    return seconds


def _finding(crew: Crew, name: str, seconds: float | None) -> dict[str, Any]:
    member, problem = crew.members.get(name), crew.fault(name)
    if not problem and (seconds is None or seconds > SLOW_SECONDS):
        problem = "New files are slow to show there. Mount the folder without caching listings (sshfs: dir_cache=no)."
    return {
        "host": crew.host(name),
        "login": bool(member) or name in crew.launcher.reached,
        "version": member and member.hello.release,
        "instruction_set": member and member.hello.instruction_sets[0],
        "threads": member and member.hello.threads,
        "shared_folder": seconds is not None,
        "round_trip_seconds": seconds,
        "problem": problem,
    }


def examine(placement: Placement, folder: Path) -> list[dict[str, Any]]:
    """A finding for each worker. Without nodes or hosts, for one on this machine."""
    if not is_folder(folder):
        raise InputError(f"There is no folder {folder}.")
    placement = placement.resolved()
    if placement.launcher is None:
        placement = Placement(placement.threads, 1, "local", remote_python=placement.remote_python)
    with (
        tempfile.TemporaryDirectory(prefix="ldacluster-doctor-", dir=folder, ignore_cleanup_errors=True) as scratch,
        start_crew(placement, Path(scratch), Job(placement.worker_timeout)) as crew,
    ):
        for number in range(1, ROUNDS + 1):
            seconds = _round_trip(crew, number)
        return [_finding(crew, name, seconds.get(name)) for name in crew.names()]
