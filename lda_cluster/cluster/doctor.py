"""A dry run of a cluster: the real launcher, workers and files, with no documents."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from lda_cluster.cluster import tuning
from lda_cluster.cluster.mounts import mount_problem
from lda_cluster.cluster.orders import Answer, Order, answer_subject
from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.pool import WorkerPool, start_pool
from lda_cluster.errors import DamagedFileError, InputError
from lda_cluster.paths import is_folder
from lda_cluster.store.exchange import Job, file_name

SLOW = (
    "New files are slow to appear there. Mount the folder without caching listings: "
    "for NFS without nocto, and for sshfs with dir_cache=no."
)


class Reply(NamedTuple):
    seconds: float
    answer: Answer


def _round_trip(pool: WorkerPool, number: int, *, notified: bool) -> dict[str, Reply]:
    """Send an empty order, and return the reply of each worker that answers in time."""
    names, tracker = [name for name in pool.members if not pool.fault(name)], pool.tracker
    replies: dict[str, Reply] = {}
    listed: set[str] = set()
    tracker.notified = False
    Order(number).write(tracker, announce=notified)
    for waited in tracker.wait_loop(lambda: listed.update(tracker.transport.listing())):
        known = listed | set(tracker.ready().values() if notified else ())
        for name in names:
            if name not in replies and (file := file_name(answer_subject(number, name), name)) in known:
                with suppress(DamagedFileError, OSError):  # the answer is not complete yet
                    replies[name] = Reply(waited, Answer.read(tracker, file))
        if waited > pool.timeout or all(name in replies or pool.fault(name) for name in names):
            break
    return replies


def _finding(pool: WorkerPool, name: str, replies: list[Reply | None]) -> dict[str, Any]:
    member, last = pool.members.get(name), replies[-1]
    problem = last and last.answer.message
    if member and (own := mount_problem(pool.exchange.folder)):
        problem = problem or f"On the master's machine, {own}"
    if member and name not in pool.evicted and name not in pool.launcher.ended:
        slow = any(not each or each.seconds > tuning.DOCTOR_SLOW_SECONDS for each in replies)
        problem = problem or (SLOW if slow else None)
    return {
        "host": pool.host(name),
        "login": bool(member) or name in pool.launcher.reached,
        "version": member and member.registration.release,
        "instruction_set": member and member.registration.instruction_sets[0],
        "threads": member and member.registration.threads,
        "shared_folder": last is not None,
        "round_trip_seconds": last and last.seconds,
        # Whether the worker gets notifications. Users' scripts read the key, so its name stays.
        "nudged": bool(last and last.answer.kind == "notified" and name in pool.with_channel),
        "problem": problem or pool.fault(name),
    }


def examine(placement: Placement, folder: Path) -> list[dict[str, Any]]:
    """Return a finding for each worker. If no nodes or hosts are given, one worker on this machine is checked."""
    if not is_folder(folder):
        raise InputError(f"There is no folder {folder}.")
    placement = placement.resolved()
    if placement.launcher is None:
        placement = replace(placement, nodes=1, launcher="local")
    with (
        tempfile.TemporaryDirectory(prefix="ldacluster-doctor-", dir=folder, ignore_cleanup_errors=True) as scratch,
        start_pool(placement, Path(scratch), Job(placement.worker_timeout)) as pool,
    ):
        notifying = [False] * (0 if pool.launcher.transport else tuning.DOCTOR_LISTING_ROUNDS) + [True]
        rounds = [_round_trip(pool, number, notified=notified) for number, notified in enumerate(notifying, 1)]
        return [_finding(pool, name, [replies.get(name) for replies in rounds]) for name in pool.names()]
