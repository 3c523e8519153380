"""The master's view of its workers: who has started, and who can be given work."""

import re
import textwrap
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lda_cluster.cluster import tuning
from lda_cluster.cluster.environment import ldacluster_command
from lda_cluster.cluster.heartbeat import MASTER, HeartbeatMonitor
from lda_cluster.cluster.launchers import make_launcher
from lda_cluster.cluster.launchers.base import Launcher
from lda_cluster.cluster.notifications import format_notification, parse_notification
from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.tracker import FileTracker
from lda_cluster.errors import DamagedFileError, LdaClusterError
from lda_cluster.kernels import INSTRUCTION_SETS
from lda_cluster.progress import log, progress
from lda_cluster.store.exchange import Exchange, Job, Registration, write_roster
from lda_cluster.version import VERSION

# What a shell or Python says where the modules of the user's login are not loaded.
LACKS_MODULES = re.compile("shared libraries|No module named|not found|No such file")


@dataclass
class Member:
    registration: Registration
    host: str
    delay: float = 0.0  # the seconds that it has held up the maps since it was last on time
    rests: int = 0
    rests_until: float = 0.0
    maps: int = 0
    compute_seconds: float = 0.0


class WorkerPool:
    def __init__(self, exchange: Exchange, launcher: Launcher, timeout: float) -> None:
        self.exchange, self.launcher, self.timeout = exchange, launcher, timeout
        self.members: dict[str, Member] = {}
        self.evicted: dict[str, str] = {}  # with the reason
        self.with_channel: set[str] = set()  # the workers whose registration came with a notification
        self.instruction_set: str | None = None
        self.tracker = FileTracker(
            launcher.transport or exchange, timeout, lambda names: self._send(format_notification("ready", names))
        )
        self.heartbeats = HeartbeatMonitor(exchange, MASTER, timeout, after_heartbeat=self._after_heartbeat)
        self._logged_faults: dict[str, str] = {}
        self._not_to_restart: set[str] = set()  # the workers that are incompatible, or have been replaced
        self._replacements: set[str] = set()
        self._sending = threading.Lock()
        launcher.listener = self._on_notification

    def _send(self, line: str) -> None:
        with self._sending:
            self.launcher.send(line)

    def _on_notification(self, line: str) -> None:
        kind, names = parse_notification(line)
        if kind == "ready":
            self.tracker.mark_ready(names)
        elif kind == "registered":
            self.with_channel.update(names)
            self.tracker.wake()

    def _after_heartbeat(self) -> None:
        self.launcher.unresponsive = {name for name in self.members.copy() if self._is_silent(name)}
        self.exchange.refresh_listings()
        self.write_status()

    def names(self) -> list[str]:
        """The workers that were launched, followed by those that joined by themselves."""
        return list(dict.fromkeys([*self.launcher.names, *self.members.copy()]))

    def host(self, name: str) -> str:
        return self.members[name].host if name in self.members else self.launcher.hosts.get(name, f"worker {name}")

    def fault(self, name: str) -> str | None:
        """Why this worker cannot be used, or None. A missed heartbeat is the only fault that it can recover from."""
        reason = self.evicted.get(name) or self.launcher.ended.get(name)
        if name in self.members:
            return reason or (f"It has sent no heartbeat for {self.timeout:g} s." if self._is_silent(name) else None)
        if reason and LACKS_MODULES.search(reason) and not self.launcher.placement.worker_setup:
            return f"{reason}\nWhere Python needs modules, give --worker-setup 'module load ...'."
        return reason or "It did not start in time."

    def _is_silent(self, name: str) -> bool:
        known = self.launcher.silent_seconds(name)
        return (self.heartbeats.silent_seconds(name) if known is None else known) > self.timeout

    def _starting(self) -> set[str]:
        return self._replacements - self.members.keys() - self.launcher.ended.copy().keys()

    def faults(self) -> dict[str, str]:
        starting = self._starting()
        return {name: fault for name in self.names() if name not in starting and (fault := self.fault(name))}

    def evict(self, name: str, reason: str) -> None:
        self.evicted[name] = reason
        self._send(format_notification("stop", [name]))

    def describe(self, faults: dict[str, str]) -> str:
        return describe_faults([(self.host(name), reason) for name, reason in faults.items()])

    def _add_registered(self, listed: list[str] | None = None) -> None:
        """Add the new workers among those listed, and among those that have sent a notification or a heartbeat."""
        for name in {*(listed or ()), *self.with_channel, *self.heartbeats.latest} - self.members.keys() - {MASTER}:
            with suppress(DamagedFileError, OSError):  # its registration is not complete yet
                registration = self.exchange.registration(name)
                self.heartbeats.expect(name)
                self.members[name] = Member(registration, self.launcher.hosts.get(name, registration.host))
                self._evict_if_incompatible(name)

    def _evict_if_incompatible(self, name: str) -> None:
        registration = self.members[name].registration
        if registration.release != VERSION:
            self.evicted[name] = (
                f"It runs ldacluster {registration.release}, and the master runs {VERSION}. Install the same release."
            )
        elif self.instruction_set and self.instruction_set not in registration.instruction_sets:
            self.evicted[name] = f"It lacks {self.instruction_set}, the instruction set that this run computes with."
        else:
            return
        self._not_to_restart.add(name)

    def _wait_loop(self) -> Iterator[float]:
        """Yield the seconds waited, and add the workers that register meanwhile."""
        self.tracker.notified = False
        for waited in self.tracker.wait_loop(lambda: self._add_registered(self.exchange.registered_workers())):
            self._add_registered()
            yield waited

    def _first_start_seconds(self) -> float:
        if self.launcher.queued:
            return self.launcher.placement.queue_timeout
        return max(tuning.FIRST_START_SECONDS, self.timeout)

    def wait_for_start(self, advance: Callable[[int], None]) -> None:
        """Wait until every worker has started or failed, or none has for a while. Others may still join later."""
        settled, last_change = 0, 0.0
        for waited in self._wait_loop():
            now_settled = len({*self.members, *self.launcher.ended.copy()})
            advance(now_settled - settled)
            if now_settled > settled:
                settled, last_change = now_settled, waited
            limit = self.timeout if self.members and not self.launcher.needs_all else self._first_start_seconds()
            if settled >= (self.launcher.placement.nodes or 0) or waited - last_change > limit:
                return

    def agree_on_instruction_set(self, required: str | None, own: list[str]) -> str:
        """Choose the required instruction set, or else the best one that the master and all workers have."""
        supported = [
            member.registration.instruction_sets for name, member in self.members.items() if not self.fault(name)
        ]
        candidates = [name for name in INSTRUCTION_SETS if name in own]
        self.instruction_set = required or max(candidates, key=lambda name: sum(name in sets for sets in supported))
        for name in self.members:
            self._evict_if_incompatible(name)
        return self.instruction_set

    def available(self) -> list[str]:
        """The workers that can be given tasks, in a stable order. This also restarts lost ones and logs each change."""
        self._add_registered()
        if self.launcher.needs_all and (faults := self.faults()):
            self.launcher.give_up()
            raise LdaClusterError(f"The job has lost a worker. The same command resumes it.{self.describe(faults)}")
        faults, healthy = self._restart_lost()
        if not healthy and self._replacements | (self.members.keys() - self.launcher.names):
            faults, healthy = self._wait_for_new_worker(faults)
        if not healthy:
            summary = (
                "No worker is left. The same command resumes the job." if self.worked() else "No worker could start."
            )
            raise LdaClusterError(summary + self.describe(faults))
        self._log_changes(f"Carrying on with {count_workers(len(healthy))}", faults)
        self.tracker.notified = self.with_channel.issuperset(healthy)
        return [name for name in healthy if self.members[name].rests_until <= time.monotonic()] or healthy

    def _log_changes(self, summary: str, faults: dict[str, str]) -> None:
        if new_faults := {name: fault for name, fault in faults.items() if name not in self._logged_faults}:
            log.warning("%s, without:%s", summary, self.describe(new_faults))
        for name in self._logged_faults.keys() - faults.keys():
            log.info("The worker on %s is available again.", self.host(name))
        self._logged_faults = faults

    def _restart_lost(self) -> tuple[dict[str, str], list[str]]:
        """Restart the workers that are gone. Returns the faults, and the workers that have none.

        A worker that has only missed its heartbeats may come back, so it is restarted only if no other is left.
        """
        faults = self.faults()
        healthy = sorted(self.members.keys() - faults.keys(), key=lambda name: (len(name), name))
        for name in faults.keys() & self.members.keys() - self._not_to_restart:
            if not healthy or name in self.evicted or name in self.launcher.ended:
                self._not_to_restart.add(name)
                if replacement := self.launcher.restart(name):
                    self._replacements.add(replacement)
                    self.evict(name, faults[name])  # or it might come back and compete with its replacement
                    log.info("Restarting the worker on %s.", self.host(name))
        return faults, healthy

    def _wait_for_new_worker(self, faults: dict[str, str]) -> tuple[dict[str, str], list[str]]:
        """Wait for a replacement, or for a worker that was started by hand to be started again."""
        self_started = bool(self.members.keys() - self.launcher.names)
        if self_started or self._starting():
            self._log_changes("Waiting for a worker to start", faults)
        for waited in self._wait_loop():
            faults, healthy = self._restart_lost()
            if self._starting():
                limit = self._first_start_seconds()
            else:
                limit = max(tuning.FIRST_START_SECONDS, self.timeout) if self_started else 0
            if healthy or waited >= limit:
                break
        return self.faults() | dict.fromkeys(() if healthy else self._starting(), "It did not start in time."), healthy

    def worked(self) -> bool:
        return any(member.maps for member in self.members.values())

    def rest(self, name: str) -> None:
        """Give a slow worker no tasks for a while."""
        member = self.members[name]
        seconds = tuning.FIRST_REST_TIMEOUTS * self.timeout * 2**member.rests
        member.delay, member.rests, member.rests_until = 0.0, member.rests + 1, time.monotonic() + seconds
        log.warning("The worker on %s is slow. The others take its work for %g s.", member.host, seconds)

    def write_status(self) -> None:
        """Record each worker's state for `ldacluster status`."""
        rows = []
        for name in self.names():
            member, fault = self.members.get(name), self.fault(name)
            row: dict[str, Any] = {"name": name, "host": self.host(name)}
            row |= {"state": "lost" if fault else "working", "reason": fault}
            if member:
                row |= {"process": member.registration.process, "threads": member.registration.threads}
                row |= {"maps": member.maps, "compute_seconds": member.compute_seconds}
                if not fault and member.rests_until > time.monotonic():
                    row["state"] = "resting"
            elif name not in self.launcher.ended:
                row |= {"state": "starting", "reason": None}
            rows.append(row)
        write_roster(self.exchange.folder.parent, rows)


def describe_faults(faults: list[tuple[str, str]]) -> str:
    """Group (host, reason) pairs by reason. Each reason goes on a new line, after its hosts."""
    by_reason = defaultdict(list)
    for host, reason in faults:
        by_reason[reason].append(host)
    lines = []
    for reason, every in list(by_reason.items())[: tuning.FAULTS_SHOWN]:
        hosts = list(dict.fromkeys(every))
        shown = hosts[: tuning.HOSTS_SHOWN_PER_FAULT]
        more = f" and {len(hosts) - len(shown)} more" if shown != hosts else ""
        lines.append(f"\n  {', '.join(shown)}{more}: {textwrap.indent(reason, ' ' * 4).lstrip()}")
    others = [host for hosts in list(by_reason.values())[tuning.FAULTS_SHOWN :] for host in hosts]
    return "".join(lines) + (f"\n  Also: {', '.join(dict.fromkeys(others))}" if others else "")


def count_workers(number: int) -> str:
    return f"{number} worker{'s' * (number != 1)}"


@contextmanager
def start_pool(placement: Placement, scratch: Path, job: Job) -> Iterator[WorkerPool]:
    """Start the workers of a resolved placement, and end them afterwards."""
    with ExitStack() as stack:
        exchange = Exchange.create(scratch, replace(job, launcher=str(placement.launcher)))
        stack.callback(exchange.remove)
        launcher = make_launcher(placement, exchange.folder)
        stack.callback(launcher.stop)
        pool = WorkerPool(exchange, launcher, job.timeout)
        pool.heartbeats.start()
        stack.enter_context(_final_status(pool))
        threads = ["--threads", str(placement.threads)] if placement.threads else []
        launcher.start([*ldacluster_command(placement), "worker", str(exchange.folder), "--notify", *threads])
        with progress("Starting", "workers", placement.nodes) as advance:
            pool.wait_for_start(advance)
        yield pool


@contextmanager
def _final_status(pool: WorkerPool) -> Iterator[None]:
    try:
        yield
    finally:
        pool.heartbeats.stop()
        with suppress(LdaClusterError, OSError):
            pool.write_status()
