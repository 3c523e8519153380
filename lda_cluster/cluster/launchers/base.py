"""What every launcher provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from lda_cluster.cluster import tuning
from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.transport import Transport


class Launcher(ABC):
    """A subclass provides `launch`, `send` and `stop`.

    It passes each worker's notifications to `listener`, and puts the reason in `ended` when a worker is gone.
    """

    queued = False  # whether workers may have to wait in a batch queue
    needs_all = False  # whether the loss of any worker ends the job
    transport: Transport | None = None  # of orders and outputs, in place of the shared folder

    def __init__(self, placement: Placement, folder: Path) -> None:
        self.placement = placement
        self.folder = folder  # on the shared disk, and removed at the end
        self.command: list[str] = []
        self.names = [str(number) for number in range(placement.nodes or 0)]
        self.hosts: dict[str, str] = {}  # by worker, where the launcher knows
        self.reached: set[str] = set()  # workers whose command got to its host
        self.ended: dict[str, str] = {}  # by worker: why it is gone, or never started
        self.unresponsive: set[str] = set()  # workers that the master has not heard from for a while
        self.listener: Callable[[str], None] = lambda line: None  # it is given each notification of a worker

    def start(self, command: list[str]) -> None:
        self.command = command
        self.launch(self.names.copy())

    def restart(self, name: str) -> str | None:
        """Start a replacement for this worker, if possible. Returns its name: 7 is replaced by 7-1, then by 7-2."""
        slot, _, restarts = name.partition("-")
        if name not in self.names or int(restarts or 0) >= tuning.MAX_RESTARTS:
            return None
        new = f"{slot}-{int(restarts or 0) + 1}"
        if name in self.hosts:
            self.hosts[new] = self.hosts[name]
        self.names.append(new)
        self.launch([new])
        return new

    @abstractmethod
    def launch(self, names: list[str]) -> None:
        """Run the command with `--name` and each name, without waiting. Hold each one's stdin open."""

    @abstractmethod
    def send(self, line: str) -> None:
        """Write the line to every worker's stdin. Skip a worker that cannot take it at once."""

    def silent_seconds(self, name: str) -> float | None:
        """The seconds since the worker's last heartbeat, if the launcher has heartbeats that do not need the disk."""
        return None

    def give_up(self) -> None:  # noqa: B027
        """The master calls this when a worker is lost and `needs_all` is set."""

    @abstractmethod
    def stop(self) -> None:
        """End whatever was started, even if `start` failed."""
