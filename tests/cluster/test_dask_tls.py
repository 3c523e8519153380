import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from lda_cluster.cluster.launchers.dask_tls import SharedKeys, write_keys


def test_a_broken_connection_does_not_break_the_next(tmp_path):
    write_keys(tmp_path / "keys.pem")
    keys = SharedKeys(str(tmp_path / "keys.pem"))
    server, client = keys.get_listen_args("scheduler")["ssl_context"], keys.get_connection_args("worker")["ssl_context"]
    with ExitStack() as stack, ThreadPoolExecutor() as pool:

        def connected():
            near, far = socket.socketpair()
            far = pool.submit(client.wrap_socket, far)
            return stack.enter_context(server.wrap_socket(near, server_side=True)), stack.enter_context(far.result())

        (broken, gone), (sound, _) = connected(), connected()
        gone.close()
        with pytest.raises(BrokenPipeError):
            broken.send(b"reply")
        sound.setblocking(False)
        with pytest.raises(ssl.SSLWantReadError):
            sound.recv(1)
