"""Signs of life, through the shared folder."""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from lda_cluster.errors import LdaClusterError
from lda_cluster.store.exchange import Exchange

MASTER = "master"
BEATS_IN_TIMEOUT = 10


class Pulse:
    """A thread that beats for this process, and counts how many of its own beats each other process has let pass.

    Beats are counted instead of seconds, so that nobody is blamed for a time when this process or the disk stood still.
    """

    def __init__(self, exchange: Exchange, name: str, timeout: float, after_beat: Callable[[], None]) -> None:
        self.interval = timeout / BEATS_IN_TIMEOUT
        self.heard: dict[str, int] = {}
        self.missed: Counter[str] = Counter()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(exchange, name, after_beat), daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join(self.interval)

    def _run(self, exchange: Exchange, name: str, after_beat: Callable[[], None]) -> None:
        for beat in count():
            with suppress(OSError):
                exchange.beat(name, beat)
            with suppress(OSError, LdaClusterError):
                latest = exchange.beats()
                for other in {*self.heard, *latest}:
                    fresh = latest.get(other, -1) > self.heard.get(other, -1)
                    self.missed[other] = 0 if fresh else self.missed[other] + 1
                self.heard = self.heard | latest
                after_beat()
            if self._stopped.wait(self.interval):
                return
