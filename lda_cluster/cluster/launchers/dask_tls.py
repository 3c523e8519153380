"""Encryption for a Dask scheduler of our own. Without it, the scheduler would run code for anybody on the network."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Security


@contextmanager
def _forgetting_failures() -> Iterator[None]:
    """Python leaves a broken pipe in OpenSSL's queue of errors, which all of a thread's connections share.

    The next read of any of them would then fail too: https://github.com/python/cpython/issues/148594
    """
    try:
        yield
    except ssl.SSLError:
        raise
    except OSError:
        with suppress(ssl.SSLError):  # Python has no call that only empties the queue, but this failure does
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("")
        raise


class _IsolatedSocket(ssl.SSLSocket):
    """A socket whose failures do not end other connections."""

    do_handshake = _forgetting_failures()(ssl.SSLSocket.do_handshake)
    read = _forgetting_failures()(ssl.SSLSocket.read)
    send = _forgetting_failures()(ssl.SSLSocket.send)


def _isolated(arguments: dict[str, Any]) -> dict[str, Any]:
    arguments["ssl_context"].sslsocket_class = _IsolatedSocket
    return arguments


class SharedKeys(Security):
    """One file is the authority, the certificate and the key of every role."""

    def __init__(self, path: str) -> None:
        files = {f"tls_{role}_{kind}": path for role in ("client", "scheduler", "worker") for kind in ("cert", "key")}
        super().__init__(require_encryption=True, tls_ca_file=path, **files)

    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _isolated(super().get_connection_args(role))

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _isolated(super().get_listen_args(role))


def write_keys(path: Path) -> None:
    made = Security.temporary()
    path.touch(0o600)
    path.write_text(made.tls_worker_key + made.tls_worker_cert)
