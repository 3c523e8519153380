"""The master's view of its workers: who has started, and who can be given work."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lda_cluster.cluster.gather import polling
from lda_cluster.cluster.launchers import Launcher, make_launcher
from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.pulse import BEATS_IN_TIMEOUT, MASTER, Pulse
from lda_cluster.errors import DamagedFileError, LdaClusterError
from lda_cluster.kernels import INSTRUCTION_SETS
from lda_cluster.progress import log, progress
from lda_cluster.store.exchange import Exchange, Hello, Job, write_roster
from lda_cluster.version import VERSION

# The first worker gets this long at least: Python starts slowly from a cold shared disk.
FIRST_START_SECONDS = 60.0
# A worker that lagged sits out for this many timeouts, doubled each time.
FIRST_REST = 3
REASONS_SHOWN, HOSTS_SHOWN = 5, 8


@dataclass
class Member:
    hello: Hello
    host: str
    delay: float = 0.0  # the seconds that it has held up the maps since it was last on time
    rests: int = 0
    rests_until: float = 0.0
    maps: int = 0
    compute_seconds: float = 0.0


class Crew:
    def __init__(self, exchange: Exchange, launcher: Launcher, timeout: float) -> None:
        self.exchange, self.launcher, self.timeout = exchange, launcher, timeout
        self.members: dict[str, Member] = {}
        self.dismissed: dict[str, str] = {}  # with the reason
        self.instruction_set: str | None = None
        self.pulse = Pulse(exchange, MASTER, timeout, self.publish)
        self._announced: dict[str, str] = {}

    def names(self) -> list[str]:
        """Those that were launched, then those that came by themselves."""
        return list(dict.fromkeys([*self.launcher.names, *self.members.copy()]))

    def host(self, name: str) -> str:
        return self.members[name].host if name in self.members else self.launcher.hosts.get(name, f"worker {name}")

    def fault(self, name: str) -> str | None:
        """Why this worker cannot be counted on. Only silence can pass."""
        if reason := self.dismissed.get(name) or self.launcher.ended.get(name):
            return reason
        if name not in self.members:
            return "It did not start in time."
        return f"It has been silent for {self.timeout:g} s." if self.pulse.missed[name] > BEATS_IN_TIMEOUT else None

    def faults(self) -> dict[str, str]:
        return {name: fault for name in self.names() if (fault := self.fault(name))}

    def describe(self, faults: dict[str, str]) -> str:
        """A line for each reason, with its hosts."""
        by_reason = defaultdict(list)
        for name, reason in faults.items():
            by_reason[reason].append(self.host(name))
        lines = []
        for reason, every in list(by_reason.items())[:REASONS_SHOWN]:
            hosts = list(dict.fromkeys(every))
            more = f" and {len(hosts) - HOSTS_SHOWN} more" if len(hosts) > HOSTS_SHOWN else ""
            lines.append(f"\n  {', '.join(hosts[:HOSTS_SHOWN])}{more}: {reason}")
        rest = [host for hosts in list(by_reason.values())[REASONS_SHOWN:] for host in hosts]
        return "".join(lines) + (f"\n  Also: {', '.join(dict.fromkeys(rest))}" if rest else "")

    def admit(self) -> None:
        for name in set(self.exchange.greeters()) - self.members.keys():
            with suppress(DamagedFileError, OSError):  # not whole yet
                hello = self.exchange.hello(name)
                self.pulse.heard.setdefault(name, -1)
                self.members[name] = Member(hello, self.launcher.hosts.get(name, hello.host))
                self._examine(name)

    def _examine(self, name: str) -> None:
        hello = self.members[name].hello
        if hello.release != VERSION:
            self.dismissed[name] = f"It runs ldacluster {hello.release}, and the master {VERSION}."
        elif self.instruction_set and self.instruction_set not in hello.instruction_sets:
            self.dismissed[name] = f"It lacks {self.instruction_set}, which this run computes with."

    def assemble(self, advance: Callable[[int], None]) -> None:
        """Wait until every worker has started or failed, or none has for a while. Others may still join later."""
        settled, last_news = 0, 0.0
        for waited in polling(0.005):
            self.admit()
            now_settled = len({*self.members, *self.launcher.ended.copy()})
            advance(now_settled - settled)
            if now_settled > settled:
                settled, last_news = now_settled, waited
            if settled >= (self.launcher.placement.nodes or 0):
                return
            if self.members:
                patience = self.timeout
            else:
                patience = float("inf") if self.launcher.queued else max(FIRST_START_SECONDS, self.timeout)
            if waited - last_news > patience:
                return

    def agree_on_instruction_set(self, required: str | None, own: list[str]) -> str:
        """The required one, or the best that the master and all workers have."""
        offers = [member.hello.instruction_sets for name, member in self.members.items() if not self.fault(name)]
        candidates = [name for name in INSTRUCTION_SETS if name in own]
        self.instruction_set = required or max(candidates, key=lambda name: sum(name in offer for offer in offers))
        for name in self.members:
            self._examine(name)
        return self.instruction_set

    def available(self) -> list[str]:
        """Those to deal work to, in a steady order. It tells the user of each change."""
        if self.pulse.heard.keys() - self.members.keys() - {MASTER}:
            self.admit()
        faults = self.faults()
        sound = sorted(self.members.keys() - faults.keys(), key=lambda name: (len(name), name))
        if not sound:
            lead = "No worker is left. The same command resumes the job." if self.worked() else "No worker could start."
            raise LdaClusterError(lead + self.describe(faults))
        if news := {name: fault for name, fault in faults.items() if name not in self._announced}:
            log.warning("Carrying on with %s, without:%s", count_workers(len(sound)), self.describe(news))
        for name in self._announced.keys() - faults.keys():
            log.info("The worker on %s joins in.", self.host(name))
        self._announced = faults
        return [name for name in sound if self.members[name].rests_until <= time.monotonic()] or sound

    def worked(self) -> bool:
        return any(member.maps for member in self.members.values())

    def rest(self, name: str) -> None:
        member = self.members[name]
        seconds = FIRST_REST * self.timeout * 2**member.rests
        member.delay, member.rests, member.rests_until = 0.0, member.rests + 1, time.monotonic() + seconds
        log.warning("The worker on %s lags. The others take its work for %g s.", member.host, seconds)

    def publish(self) -> None:
        """For `status`."""
        rows = []
        for name in self.names():
            member, fault = self.members.get(name), self.fault(name)
            row: dict[str, Any] = {"name": name, "host": self.host(name)}
            row |= {"state": "lost" if fault else "working", "reason": fault}
            if member:
                row |= {"process": member.hello.process, "threads": member.hello.threads}
                row |= {"maps": member.maps, "compute_seconds": member.compute_seconds}
                if not fault and member.rests_until > time.monotonic():
                    row["state"] = "resting"
            elif name not in self.launcher.ended:
                row |= {"state": "starting", "reason": None}
            rows.append(row)
        write_roster(self.exchange.folder.parent, rows)


def count_workers(number: int) -> str:
    return f"{number} worker{'s' * (number != 1)}"


@contextmanager
def start_crew(placement: Placement, scratch: Path, job: Job) -> Iterator[Crew]:
    """Start the workers of a resolved placement, and end them afterwards."""
    with ExitStack() as stack:
        exchange = Exchange.create(scratch, job)
        stack.callback(exchange.remove)
        launcher = make_launcher(placement, exchange.folder)
        stack.callback(launcher.stop)
        crew = Crew(exchange, launcher, job.timeout)
        crew.pulse.start()
        stack.enter_context(_published_at_the_end(crew))
        python = placement.remote_python or sys.executable
        threads = ["--threads", str(placement.threads)] if placement.threads else []
        launcher.start([python, "-P", "-m", "lda_cluster", "worker", str(exchange.folder), "--tied", *threads])
        with progress("Starting", "workers", placement.nodes) as advance:
            crew.assemble(advance)
        yield crew


@contextmanager
def _published_at_the_end(crew: Crew) -> Iterator[None]:
    try:
        yield
    finally:
        crew.pulse.stop()
        with suppress(LdaClusterError, OSError):
            crew.publish()
