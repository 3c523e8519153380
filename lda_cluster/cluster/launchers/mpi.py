"""Workers as the other ranks of this MPI job. They are running already, and are told of each job."""

from pathlib import Path

from lda_cluster.cluster.launchers.base import Launcher
from lda_cluster.cluster.mpi import Tag, world
from lda_cluster.cluster.mpi_transport import MpiTransport
from lda_cluster.cluster.notifications import format_notification, parse_notification
from lda_cluster.cluster.placement import Placement
from lda_cluster.store.messages import from_message, to_message


class MpiLauncher(Launcher):
    needs_all = True

    def __init__(self, placement: Placement, folder: Path) -> None:
        super().__init__(placement, folder)
        self.world = world()
        self.names = [str(rank) for rank in range(1, self.world.size)]
        self.reached = set(self.names)
        self.transport = MpiTransport(self.world, str(folder), placement.worker_timeout)
        self.world.handlers[Tag.LINE] = self._receive

    def launch(self, names: list[str]) -> None:
        self.world.send_to_workers(Tag.START, to_message(str(self.folder)))

    def _receive(self, rank: int, message: memoryview) -> None:
        """A line that is no notification says why the worker has stopped."""
        job, line = from_message(message)
        if job == str(self.folder) and parse_notification(line)[0]:
            self.listener(line)
        elif job == str(self.folder):
            self.ended[str(rank)] = line

    def send(self, line: str) -> None:
        self.world.send_to_workers(Tag.LINE, to_message([str(self.folder), line]))

    def silent_seconds(self, name: str) -> float:
        return self.world.silent_seconds(int(name))

    def give_up(self) -> None:
        self.world.broken = True

    def stop(self) -> None:
        self.send(format_notification("stop", self.names))
