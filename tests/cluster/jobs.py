"""A `train` command that a test watches and disturbs."""

import subprocess
import sys
from contextlib import suppress

import psutil

from lda_cluster.cluster.orders import newest_order
from lda_cluster.store.exchange import attempts
from scripts.rig import wait_until

LDACLUSTER = [sys.executable, "-m", "lda_cluster"]
SETTINGS = ["--topics", "5", "--iterations", "4"]
# For workers that have no channel, and for 90 that share two cores.
FEW_STEPS = ["--topics", "5", "--method", "vem", "--warmup", "0", "--iterations", "4", "--tolerance", "0"]
# Long enough to be caught at work.
LONG = ["--topics", "5", "--iterations", "200", "--tolerance", "0"]
MEDIUM = ["--topics", "5", "--method", "vem", "--warmup", "0", "--iterations", "100", "--tolerance", "0"]
ENDLESS = ["--topics", "5", "--iterations", "100000000", "--tolerance", "0"]


def stand_in(folder, program, script):
    """Write a program into `folder/bin`, which is returned."""
    (folder / "bin").mkdir(exist_ok=True)
    (folder / "bin" / program).write_text(f"#!/bin/sh\n{script}\n")
    (folder / "bin" / program).chmod(0o755)
    return folder / "bin"


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def await_gone(processes):
    wait_until(lambda: all(map(is_gone, processes)), "the workers to end", 20)


class Job:
    def __init__(self, corpus, out, options, to_freeze=False):
        """A job `to_freeze` gets a process group of its own.

        When the shell that started pytest exits, pytest's group is orphaned, and the kernel sends SIGHUP to a stopped
        process in it. Other jobs stay in that group, so that they end with it.
        """
        self.out, self.workers = out, []
        command = [*LDACLUSTER, "train", *map(str, [corpus, "--out", out, *options])]
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, process_group=0 if to_freeze else None, **streams)
        self._earlier = {exchange.folder for exchange in attempts(out / "exchange")}

    def await_order(self, number):
        def reached():
            assert self.process.poll() is None, self.process.stderr.read()
            with suppress(OSError):
                for exchange in attempts(self.out / "exchange"):
                    if exchange.folder not in self._earlier and newest_order(exchange.listing()) >= number:
                        return exchange
            return None

        self.exchange = wait_until(reached, f"order {number}", pause=0.001)
        names = sorted(self.exchange.registered_workers())
        self.workers = self.workers or [psutil.Process(self.exchange.registration(name).process) for name in names]
        return self

    def await_worker(self, name):
        wait_until(lambda: name in self.exchange.registered_workers(), f"worker {name}")
        self.workers.append(psutil.Process(self.exchange.registration(name).process))
        return self.workers[-1]

    def await_more(self, orders):
        return self.await_order(newest_order(self.exchange.listing()) + orders)

    def finish(self, status=0):
        """What it wrote to stderr."""
        errors = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == status, f"status {self.process.returncode}: {errors}"
        assert "Traceback" not in errors
        await_gone(self.workers)
        return errors

    def model(self):
        return (self.out / "model.bin").read_bytes()

    def clean_up(self):
        self.process.kill()
        for worker in self.workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        self.process.wait()
        self.process.stderr.close()
