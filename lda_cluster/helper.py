"""A child process that calls functions: for work that holds the GIL, and for libraries that need a limit or may abort.

It imports only the module of the function, and not the user's script as `multiprocessing` would.
"""

import fcntl
import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any

from lda_cluster.tuning import PARENT_CHECK_SECONDS, PIPE_BYTES

STARTER = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(int(sys.argv[1]))"
# What Python, Rust and C++ say when an allocation fails.
OUT_OF_MEMORY = ("MemoryError", "memory allocation", "bad_alloc")


class HelperEndedError(Exception):
    """The helper process ended in the middle of a call."""

    def __init__(self, status: int, stderr: str) -> None:
        last_line = stderr.rpartition("\n")[2]
        super().__init__(last_line or (status < 0 and signal.strsignal(-status)) or f"status {status}")
        self.out_of_memory = any(words in stderr for words in OUT_OF_MEMORY)


class Helper:
    """The process starts at the first call, and again if it has ended.

    Only one thread may make calls, but any thread may interrupt them.
    """

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._stderr: IO[bytes]

    def call[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call the function in the helper process, and return its result or raise its exception."""
        process = self.process or self._start()
        assert process.stdin and process.stdout
        try:
            if self._closed:
                raise EOFError
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            succeeded, outcome = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            self.process = None
            with self._stderr, suppress(BrokenPipeError), process:
                process.kill()
                self._stderr.seek(0)
                stderr = self._stderr.read().decode(errors="replace").strip()
            raise HelperEndedError(process.returncode, stderr) from error
        if not succeeded:
            raise outcome
        return outcome

    def _start(self) -> subprocess.Popen[bytes]:
        self._stderr = TemporaryFile()  # noqa: SIM115
        # Rust needs memory to print a backtrace, and can hang without it.
        environment = os.environ | {"RUST_BACKTRACE": "0", "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-P", "-c", STARTER, str(os.getpid()), *sys.path]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._stderr, env=environment
        )
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(AttributeError, OSError):  # only Linux has it, and only up to a quota for each user
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        return self.process

    def interrupt(self) -> None:
        """End the call in progress, and refuse later ones."""
        self._closed = True
        if process := self.process:
            process.kill()

    def close(self) -> None:
        """End the process and close its pipes. No call may be in progress."""
        self.interrupt()
        if process := self.process:
            self.process = None
            with self._stderr, suppress(BrokenPipeError), process:
                pass


def limited[Result](memory: int, seconds: int, function: Callable[..., Result], *arguments: Any) -> Result:
    """Call this in a helper. The helper ends if the function needs more memory, in bytes, or processor time."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for kind, limit in (resource.RLIMIT_DATA, memory), (resource.RLIMIT_CPU, int(time.process_time()) + 1 + seconds):
        with suppress(ValueError):  # a lower limit is in force already, or the system has no such limit
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))
    return function(*arguments)


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(PARENT_CHECK_SECONDS)
    os._exit(1)


def serve(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # in case a library prints
    while requests.peek():
        function, arguments = pickle.load(requests)
        try:
            reply = True, function(*arguments)
        except MemoryError:
            raise
        except Exception as error:
            reply = False, error
        pickle.dump(reply, replies)
        replies.flush()
        del reply
