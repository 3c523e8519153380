"""Signs of life, through the shared folder."""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from lda_cluster.errors import LdaClusterError
from lda_cluster.store.exchange import Beat, Exchange

MASTER = "master"
BEATS_IN_TIMEOUT = 10
# Each beat lists a folder, and a process has only so many listings a second.
SHORTEST_BEAT_SECONDS = 0.2


def beat_seconds(timeout: float) -> float:
    return max(SHORTEST_BEAT_SECONDS, timeout / BEATS_IN_TIMEOUT)


class Pulse:
    """A thread that beats for this process, and counts how many of its own beats each other process has let pass.

    Beats are counted instead of seconds, so that nobody is blamed for a time when this process or the disk stood still.
    """

    def __init__(
        self,
        exchange: Exchange,
        name: str,
        timeout: float,
        busy: Callable[[], bool] = lambda: False,
        after_beat: Callable[[], None] = lambda: None,
    ) -> None:
        self.interval = beat_seconds(timeout)
        self.heard: dict[str, Beat] = {}
        self.stopped = threading.Event()
        self._missed: Counter[str] = Counter()
        self._idle: Counter[str] = Counter()
        self._thread = threading.Thread(target=self._run, args=(exchange, name, busy, after_beat), daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self.stopped.set()
        self._thread.join(self.interval)

    def expect(self, name: str) -> None:
        """Count its silence even if it never beats."""
        self.heard.setdefault(name, Beat(-1, busy=False))

    def silent_seconds(self, name: str) -> float:
        return self._missed[name] * self.interval

    def idle_seconds(self, name: str) -> float:
        """For how long it has computed nothing."""
        return self._idle[name] * self.interval

    def _run(self, exchange: Exchange, name: str, busy: Callable[[], bool], after_beat: Callable[[], None]) -> None:
        for number in count():
            with suppress(OSError):
                exchange.beat(name, Beat(number, busy()))
            with suppress(OSError, LdaClusterError):
                latest = exchange.beats()
                for other in {*self.heard, *latest}:
                    fresh = other in latest and (other not in self.heard or latest[other] > self.heard[other])
                    self._missed[other] = 0 if fresh else self._missed[other] + 1
                    self._idle[other] = 0 if fresh and latest[other].busy else self._idle[other] + 1
                self.heard |= latest
                after_beat()
            if self.stopped.wait(self.interval):
                return
