"""What the SSH launcher needs of a client, and what its two clients share."""

from collections.abc import Callable
from typing import Protocol

from lda_cluster.errors import LdaClusterError

SECOND_FACTOR = (
    "It asks for a second factor, which workers cannot give. Run this from inside the cluster, use --launcher slurm, "
    "or open a ControlMaster connection and give --ssh-client system."
)

# Gives a worker's notifications to a listener until it ends, and then tells why it did.
type WaitForExit = Callable[[Callable[[str], None]], str]


class DroppedError(LdaClusterError):
    """The server hung up before the login, as a busy one does."""


class Client(Protocol):
    def run(self, host: str, command: str) -> WaitForExit:
        """Log in and start the command."""
        ...

    def send(self, line: str) -> None: ...

    def close(self) -> None: ...
