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

from lda_cluster.cluster.environment import ldacluster_command
from lda_cluster.cluster.launchers import Launcher, make_launcher
from lda_cluster.cluster.mailbox import Mailbox
from lda_cluster.cluster.nudges import nudge, read_nudge
from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.pulse import MASTER, Pulse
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
# What a shell or Python says where the modules of the user's login are not loaded.
LACKS_MODULES = re.compile("shared libraries|No module named|not found|No such file")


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
        self.with_channel: set[str] = set()  # those whose hello came with a nudge
        self.instruction_set: str | None = None
        self.mailbox = Mailbox(launcher.transport or exchange, timeout, lambda names: self._send(nudge("ready", names)))
        self.pulse = Pulse(exchange, MASTER, timeout, after_beat=self._after_beat)
        self._announced: dict[str, str] = {}
        self._not_to_restart: set[str] = set()  # those that are unfit, or have had their turn
        self._replacements: set[str] = set()
        self._sending = threading.Lock()
        launcher.listener = self._hear

    def _send(self, line: str) -> None:
        with self._sending:
            self.launcher.send(line)

    def _hear(self, line: str) -> None:
        kind, names = read_nudge(line)
        if kind == "ready":
            self.mailbox.learn(names)
        elif kind == "hello":
            self.with_channel.update(names)
            self.mailbox.wake()

    def _after_beat(self) -> None:
        self.launcher.unresponsive = {name for name in self.members.copy() if self._is_silent(name)}
        self.exchange.refresh_listings()
        self.publish()

    def names(self) -> list[str]:
        """Those that were launched, then those that came by themselves."""
        return list(dict.fromkeys([*self.launcher.names, *self.members.copy()]))

    def host(self, name: str) -> str:
        return self.members[name].host if name in self.members else self.launcher.hosts.get(name, f"worker {name}")

    def fault(self, name: str) -> str | None:
        """Why this worker cannot be counted on. A missed heartbeat is the only fault that it can recover from."""
        reason = self.dismissed.get(name) or self.launcher.ended.get(name)
        if name in self.members:
            return reason or (f"It has been silent for {self.timeout:g} s." if self._is_silent(name) else None)
        if reason and LACKS_MODULES.search(reason) and not self.launcher.placement.worker_setup:
            return f"{reason}\nWhere Python needs modules, give --worker-setup 'module load ...'."
        return reason or "It did not start in time."

    def _is_silent(self, name: str) -> bool:
        known = self.launcher.silent_seconds(name)
        return (self.pulse.silent_seconds(name) if known is None else known) > self.timeout

    def _starting(self) -> set[str]:
        return self._replacements - self.members.keys() - self.launcher.ended.copy().keys()

    def faults(self) -> dict[str, str]:
        starting = self._starting()
        return {name: fault for name in self.names() if name not in starting and (fault := self.fault(name))}

    def dismiss(self, name: str, reason: str) -> None:
        self.dismissed[name] = reason
        self._send(nudge("leave", [name]))

    def describe(self, faults: dict[str, str]) -> str:
        return describe_faults([(self.host(name), reason) for name, reason in faults.items()])

    def _admit(self, greeters: list[str] | None = None) -> None:
        """Those that are listed here, and those that have nudged or beaten."""
        for name in {*(greeters or ()), *self.with_channel, *self.pulse.heard} - self.members.keys() - {MASTER}:
            with suppress(DamagedFileError, OSError):  # not whole yet
                hello = self.exchange.hello(name)
                self.pulse.expect(name)
                self.members[name] = Member(hello, self.launcher.hosts.get(name, hello.host))
                self._examine(name)

    def _examine(self, name: str) -> None:
        hello = self.members[name].hello
        if hello.release != VERSION:
            self.dismissed[name] = f"It runs ldacluster {hello.release}, and the master {VERSION}."
        elif self.instruction_set and self.instruction_set not in hello.instruction_sets:
            self.dismissed[name] = f"It lacks {self.instruction_set}, which this run computes with."
        else:
            return
        self._not_to_restart.add(name)

    def _admitting(self) -> Iterator[float]:
        """Yield the seconds waited, while newcomers are admitted."""
        self.mailbox.nudged = False
        for waited in self.mailbox.waiting(lambda: self._admit(self.exchange.greeters())):
            self._admit()
            yield waited

    def _first_start_seconds(self) -> float:
        return self.launcher.placement.queue_timeout if self.launcher.queued else max(FIRST_START_SECONDS, self.timeout)

    def assemble(self, advance: Callable[[int], None]) -> None:
        """Wait until every worker has started or failed, or none has for a while. Others may still join later."""
        settled, last_news = 0, 0.0
        for waited in self._admitting():
            now_settled = len({*self.members, *self.launcher.ended.copy()})
            advance(now_settled - settled)
            if now_settled > settled:
                settled, last_news = now_settled, waited
            patience = self.timeout if self.members and not self.launcher.needs_all else self._first_start_seconds()
            if settled >= (self.launcher.placement.nodes or 0) or waited - last_news > patience:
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
        """Those to deal work to, in a steady order. It restarts lost workers, and tells the user of each change."""
        self._admit()
        if self.launcher.needs_all and (faults := self.faults()):
            self.launcher.give_up()
            raise LdaClusterError(f"The job has lost a worker. The same command resumes it.{self.describe(faults)}")
        faults, sound = self._restart_lost()
        if not sound and self._replacements | (self.members.keys() - self.launcher.names):
            faults, sound = self._await_newcomer(faults)
        if not sound:
            lead = "No worker is left. The same command resumes the job." if self.worked() else "No worker could start."
            raise LdaClusterError(lead + self.describe(faults))
        self._announce(f"Carrying on with {count_workers(len(sound))}", faults)
        self.mailbox.nudged = self.with_channel.issuperset(sound)
        return [name for name in sound if self.members[name].rests_until <= time.monotonic()] or sound

    def _announce(self, lead: str, faults: dict[str, str]) -> None:
        if news := {name: fault for name, fault in faults.items() if name not in self._announced}:
            log.warning("%s, without:%s", lead, self.describe(news))
        for name in self._announced.keys() - faults.keys():
            log.info("The worker on %s joins in.", self.host(name))
        self._announced = faults

    def _restart_lost(self) -> tuple[dict[str, str], list[str]]:
        """Returns the faults, and the workers that have none. A silent one may come back, so it is restarted last."""
        faults = self.faults()
        sound = sorted(self.members.keys() - faults.keys(), key=lambda name: (len(name), name))
        for name in faults.keys() & self.members.keys() - self._not_to_restart:
            if not sound or name in self.dismissed or name in self.launcher.ended:
                self._not_to_restart.add(name)
                if replacement := self.launcher.restart(name):
                    self._replacements.add(replacement)
                    self.dismiss(name, faults[name])  # or a silent one might come back, to share the host
                    log.info("Restarting the worker on %s.", self.host(name))
        return faults, sound

    def _await_newcomer(self, faults: dict[str, str]) -> tuple[dict[str, str], list[str]]:
        """A replacement, or a worker that whoever started the last ones starts again."""
        self_started = bool(self.members.keys() - self.launcher.names)
        if self_started or self._starting():
            self._announce("Waiting for a worker to start", faults)
        for waited in self._admitting():
            faults, sound = self._restart_lost()
            if self._starting():
                patience = self._first_start_seconds()
            else:
                patience = max(FIRST_START_SECONDS, self.timeout) if self_started else 0
            if sound or waited >= patience:
                break
        return self.faults() | dict.fromkeys(() if sound else self._starting(), "It did not start in time."), sound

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


def describe_faults(faults: list[tuple[str, str]]) -> str:
    """From hosts and reasons: each reason on a new line, after its hosts."""
    by_reason = defaultdict(list)
    for host, reason in faults:
        by_reason[reason].append(host)
    lines = []
    for reason, every in list(by_reason.items())[:REASONS_SHOWN]:
        hosts = list(dict.fromkeys(every))
        more = f" and {len(hosts) - HOSTS_SHOWN} more" if len(hosts) > HOSTS_SHOWN else ""
        lines.append(f"\n  {', '.join(hosts[:HOSTS_SHOWN])}{more}: {textwrap.indent(reason, ' ' * 4).lstrip()}")
    rest = [host for hosts in list(by_reason.values())[REASONS_SHOWN:] for host in hosts]
    return "".join(lines) + (f"\n  Also: {', '.join(dict.fromkeys(rest))}" if rest else "")


def count_workers(number: int) -> str:
    return f"{number} worker{'s' * (number != 1)}"


@contextmanager
def start_crew(placement: Placement, scratch: Path, job: Job) -> Iterator[Crew]:
    """Start the workers of a resolved placement, and end them afterwards."""
    with ExitStack() as stack:
        exchange = Exchange.create(scratch, replace(job, launcher=str(placement.launcher)))
        stack.callback(exchange.remove)
        launcher = make_launcher(placement, exchange.folder)
        stack.callback(launcher.stop)
        crew = Crew(exchange, launcher, job.timeout)
        crew.pulse.start()
        stack.enter_context(_published_at_the_end(crew))
        threads = ["--threads", str(placement.threads)] if placement.threads else []
        launcher.start([*ldacluster_command(placement), "worker", str(exchange.folder), "--nudged", *threads])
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
