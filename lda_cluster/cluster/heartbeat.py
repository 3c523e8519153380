"""Heartbeats, which the master and the workers write to the shared folder to show that they are alive."""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from lda_cluster.cluster import tuning
from lda_cluster.errors import LdaClusterError
from lda_cluster.store.exchange import Exchange, Heartbeat

MASTER = "master"


def heartbeat_interval(timeout: float) -> float:
    return max(tuning.MIN_HEARTBEAT_SECONDS, timeout / tuning.HEARTBEATS_PER_TIMEOUT)


class HeartbeatMonitor:
    """A thread that writes this process's heartbeats, and counts how many each other process has missed.

    It counts its own heartbeats and not seconds, so a stall of this process or the disk is not counted against others.
    """

    def __init__(
        self,
        exchange: Exchange,
        name: str,
        timeout: float,
        busy: Callable[[], bool] = lambda: False,
        after_heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        self.interval = heartbeat_interval(timeout)
        self.latest: dict[str, Heartbeat] = {}
        self.stopped = threading.Event()
        self._missed: Counter[str] = Counter()
        self._idle: Counter[str] = Counter()
        self._thread = threading.Thread(target=self._run, args=(exchange, name, busy, after_heartbeat), daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self.stopped.set()
        self._thread.join(self.interval)

    def expect(self, name: str) -> None:
        """Count this process's missed heartbeats even if it never writes a first one."""
        self.latest.setdefault(name, Heartbeat(-1, busy=False))

    def silent_seconds(self, name: str) -> float:
        return self._missed[name] * self.interval

    def idle_seconds(self, name: str) -> float:
        """For how long this process has computed nothing."""
        return self._idle[name] * self.interval

    def _run(
        self, exchange: Exchange, name: str, busy: Callable[[], bool], after_heartbeat: Callable[[], None]
    ) -> None:
        for number in count():
            with suppress(OSError):
                exchange.write_heartbeat(name, Heartbeat(number, busy()))
            with suppress(OSError, LdaClusterError):
                latest = exchange.latest_heartbeats()
                for other in {*self.latest, *latest}:
                    fresh = other in latest and (other not in self.latest or latest[other] > self.latest[other])
                    self._missed[other] = 0 if fresh else self._missed[other] + 1
                    self._idle[other] = 0 if fresh and latest[other].busy else self._idle[other] + 1
                self.latest |= latest
                after_heartbeat()
            if self.stopped.wait(self.interval):
                return
