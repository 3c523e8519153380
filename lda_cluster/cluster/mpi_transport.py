"""Orders and outputs over MPI. Each stays in its writer's memory, and a reader asks that rank for its slices."""

import math
import time
from collections.abc import Buffer, Sequence
from concurrent.futures import Future
from itertools import accumulate, count, pairwise

from lda_cluster.cluster.mpi import MASTER_RANK, Tag, World
from lda_cluster.store.exchange import writer_of
from lda_cluster.store.messages import from_message, payload_of, to_message

# Requests are numbered across all jobs, so that a late reply is never taken for the reply to another request.
_request_numbers = count()


class MpiTransport:
    """It serves one job. Each request carries the job's name, because ranks change jobs at different moments."""

    def __init__(self, world: World, job: str, timeout: float) -> None:
        self.world, self.job, self.timeout = world, job, timeout
        self.latency = 0.0
        self._held: dict[str, list[memoryview]] = {}
        self._replies: dict[int, Future[list[memoryview]]] = {}
        world.handlers |= {Tag.REQUEST: self._reply, Tag.REPLY: self._receive}

    def put(self, name: str, slices: Sequence[Buffer]) -> int:
        self._held[name] = [memoryview(data) for data in slices]
        return sum(map(len, self._held[name]))

    def get(self, name: str, slices: range) -> list[memoryview]:
        started, number, rank = time.perf_counter(), next(_request_numbers), int(writer_of(name) or MASTER_RANK)
        self._replies[number] = Future()
        self.world.send(rank, Tag.REQUEST, to_message([number, self.job, name, slices.start, slices.stop]))
        try:
            found = self._replies[number].result(self.timeout)
        except TimeoutError:
            raise TimeoutError(f"MPI rank {rank} has not sent {name} in {self.timeout:g} s.") from None
        finally:
            del self._replies[number]
        self.latency = min(self.latency or math.inf, time.perf_counter() - started)
        return found

    def delete(self, name: str) -> None:
        self._held.pop(name, None)

    def listing(self) -> list[str]:
        """MPI loses no notification, so there is nothing to find without one."""
        return []

    def _reply(self, rank: int, request: memoryview) -> None:
        number, job, name, start, stop = from_message(request)
        slices = self._held.get(name, [])[start:stop] if job == self.job else []
        self.world.send(rank, Tag.REPLY, b"".join([to_message([number, name, list(map(len, slices))]), *slices]))

    def _receive(self, rank: int, reply: memoryview) -> None:
        (number, name, lengths), data = from_message(reply), payload_of(reply)
        if (awaited := self._replies.get(number)) and lengths:
            awaited.set_result([data[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0))])
        elif awaited:
            awaited.set_exception(FileNotFoundError(f"MPI rank {rank} no longer holds {name}."))
