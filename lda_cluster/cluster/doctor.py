"""A dry run of a cluster: the real launcher, workers and files, with no documents."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from lda_cluster.cluster.crew import Crew, start_crew
from lda_cluster.cluster.mounts import mount_problem
from lda_cluster.cluster.orders import Answer, Order, answer_subject
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import DamagedFileError, InputError
from lda_cluster.paths import is_folder
from lda_cluster.store.exchange import Job, file_name

# Rounds without nudges, which test the listings. The second meets whatever caches the first has filled.
LISTED_ROUNDS = 2
SLOW_SECONDS = 3.0
SLOW = (
    "New files are slow to show there. Mount the folder without caching listings: "
    "for NFS without nocto, and for sshfs with dir_cache=no."
)


class Reply(NamedTuple):
    seconds: float
    answer: Answer


def _round_trip(crew: Crew, number: int, *, nudged: bool) -> dict[str, Reply]:
    """Of each worker that answers an order in time."""
    names, mailbox = [name for name in crew.members if not crew.fault(name)], crew.mailbox
    replies: dict[str, Reply] = {}
    listed: set[str] = set()
    mailbox.nudged = False
    Order(number).write(mailbox, announce=nudged)
    for waited in mailbox.waiting(lambda: listed.update(mailbox.transport.listing())):
        known = listed | set(mailbox.ready().values() if nudged else ())
        for name in names:
            if name not in replies and (file := file_name(answer_subject(number, name), name)) in known:
                with suppress(DamagedFileError, OSError):  # not whole yet
                    replies[name] = Reply(waited, Answer.read(mailbox, file))
        if waited > crew.timeout or all(name in replies or crew.fault(name) for name in names):
            break
    return replies


def _finding(crew: Crew, name: str, replies: list[Reply | None]) -> dict[str, Any]:
    member, last = crew.members.get(name), replies[-1]
    problem = last and last.answer.message
    if member and (own := mount_problem(crew.exchange.folder)):
        problem = problem or f"On the master's machine, {own}"
    if member and name not in crew.dismissed and name not in crew.launcher.ended:
        problem = problem or (SLOW if any(not each or each.seconds > SLOW_SECONDS for each in replies) else None)
    return {
        "host": crew.host(name),
        "login": bool(member) or name in crew.launcher.reached,
        "version": member and member.hello.release,
        "instruction_set": member and member.hello.instruction_sets[0],
        "threads": member and member.hello.threads,
        "shared_folder": last is not None,
        "round_trip_seconds": last and last.seconds,
        "nudged": bool(last and last.answer.kind == "nudged" and name in crew.with_channel),
        "problem": problem or crew.fault(name),
    }


def examine(placement: Placement, folder: Path) -> list[dict[str, Any]]:
    """A finding for each worker. Without nodes or hosts, for one on this machine."""
    if not is_folder(folder):
        raise InputError(f"There is no folder {folder}.")
    placement = placement.resolved()
    if placement.launcher is None:
        placement = replace(placement, nodes=1, launcher="local")
    with (
        tempfile.TemporaryDirectory(prefix="ldacluster-doctor-", dir=folder, ignore_cleanup_errors=True) as scratch,
        start_crew(placement, Path(scratch), Job(placement.worker_timeout)) as crew,
    ):
        nudging = [False] * (0 if crew.launcher.transport else LISTED_ROUNDS) + [True]
        rounds = [_round_trip(crew, number, nudged=nudged) for number, nudged in enumerate(nudging, 1)]
        return [_finding(crew, name, [replies.get(name) for replies in rounds]) for name in crew.names()]
