"""How orders and outputs travel between the master and its workers."""

from collections.abc import Buffer, Sequence
from typing import Protocol


class Transport(Protocol):
    """The shared folder, or MPI. An order or output is a named list of slices, and is written once."""

    latency: float  # the least time that `get` has taken, in seconds

    def put(self, name: str, slices: Sequence[Buffer]) -> int:
        """Returns the bytes written."""
        ...

    def get(self, name: str, slices: range) -> list[memoryview]: ...

    def delete(self, name: str) -> None: ...

    def listing(self) -> list[str]:
        """The names that can be found without a notification."""
        ...
