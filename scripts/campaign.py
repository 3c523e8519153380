"""Train again and again through seeded faults, and check that each run gives the undisturbed model.

    sudo .venv/bin/python -m scripts.campaign --runs 100

A seed decides the method, the launcher, the faults and the step at which each strikes. A run fails if its model
differs by a bit, if it hangs, if a master gives up while it has a healthy worker, or if a process is left over.
"""

import argparse
import random
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from lda_cluster.cluster.orders import newest_order
from lda_cluster.cluster.scaling import ALL_WORKERS_VARIABLE
from lda_cluster.store.exchange import Exchange, attempts
from scripts.rig import HOSTS, Rig, wait_until, why_unavailable
from tests.corpora import planted, write_corpus

# Each takes about 100 steps. The samplers' warm-ups are short, so that most faults strike token assignments.
METHODS = {
    "vem": ["--warmup", 4, "--iterations", 70],
    "auto": ["--warmup", 6, "--iterations", 80],
    "gibbs": ["--warmup", 1, "--iterations", 70],
    "polya-urn": ["--warmup", 0, "--iterations", 100],
    "hdp": ["--warmup", 1, "--iterations", 90],
}
TIMEOUT = 1.5
MOUNTS = 4
CATCHING_TRIES = 50
HANG_SECONDS = 60
# What the master says when it has met a fault, and not merely missed it.
RECOVERY_MESSAGES = {
    "worker ended": "It was ended by",
    "worker silent": "sent no heartbeat",
    "worker late": " is slow.",
    "worker back": "is available again",
    "worker restarted": "Restarting the worker",
    "task repeated": "Repeating its task",
    "rolled back": "Going back to the last checkpoint",
    "resumed": "Resuming after",
    "checkpoint passed over": "Going back past",
}


def train_command(corpus: Path, out: Path, method: str) -> list:
    settings = ["--topics", 8, "--method", method, "--tolerance", 0, *METHODS[method]]
    return [sys.executable, "-m", "lda_cluster", "train", corpus, "--out", out, *settings]


def send(process: psutil.Process, number: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process.send_signal(number)


class Trial:
    def __init__(self, rig: Rig, seed: int, methods: list[str]) -> None:
        self.rig, self.random = rig, random.Random(seed)
        self.method = methods[seed % len(methods)]
        self.launcher = self.random.choice(["local", "ssh", "sshfs"])
        self.nodes = MOUNTS if self.launcher == "sshfs" else self.random.choice([4, 4, 13])
        self.folder = rig.disk / f"run-{seed}"
        out = rig.shared / self.folder.name if self.launcher == "sshfs" else self.folder
        where = ["--launcher", "local"] if self.launcher == "local" else rig.ssh_options(self.nodes, out != self.folder)
        timing = ["--worker-timeout", TIMEOUT, "--checkpoint-seconds", self.random.choice([0, 0.02, 0.1, 1])]
        self.command = [*train_command(rig.disk / "corpus", out, self.method), "--nodes", self.nodes, *where, *timing]
        self.log = rig.folder / f"run-{seed}.log"
        self.injected: list[str] = []

    def run(self) -> bytes:
        faults = [self.kill_worker, self.freeze_worker, self.stop_master, self.freeze_master]
        faults += [self.kill_owner, self.freeze_owner, self.kill_every_worker]
        faults += [self.truncate_order, self.truncate_outputs, self.truncate_checkpoint]
        faults += [self.cut_off] * 4 if self.launcher == "sshfs" else []
        self.start()
        if self.random.random() < 0.25:
            time.sleep(self.random.uniform(0, 0.6))  # while it locks the run and starts its workers
            self.stop_master()
            self.injected.append("stop_master_early")
        for fault in self.random.choices(faults, k=self.random.randint(1, 3)):
            if self.await_orders(self.random.randint(1, 20)):
                time.sleep(self.random.uniform(0, 0.005))
                fault()
                self.injected.append(fault.__name__)
        if status := self.master.wait(HANG_SECONDS):
            raise RuntimeError(f"the master ended with {status}")
        self.await_no_process()
        return (self.folder / "model.bin").read_bytes()

    def start(self) -> None:
        self.earlier = {exchange.folder for exchange in attempts(self.folder / "exchange")}
        with self.log.open("a") as log:
            self.master = self.rig.popen(*self.command, stdout=log, stderr=log)

    def exchanges(self) -> list[Exchange]:
        """The exchange of the present master, once it has one."""
        return [exchange for exchange in attempts(self.folder / "exchange") if exchange.folder not in self.earlier]

    def newest_order(self) -> int:
        with suppress(OSError):
            for exchange in self.exchanges():
                return newest_order(exchange.listing())
        return 0

    def await_orders(self, more: int, seconds: float = HANG_SECONDS) -> bool:
        """Wait for so many more orders. Returns False if the run has ended first."""
        goal = self.newest_order() + more
        wait_until(lambda: self.master.poll() is not None or self.newest_order() >= goal, "a step", seconds, 0.001)
        return self.master.poll() is None

    def await_no_process(self) -> None:
        wait_until(lambda: not self.rig.processes("lda_cluster"), "the workers to end", 30)

    def workers(self) -> list[psutil.Process]:
        """One worker, chosen at random, if any is left."""
        found = sorted(self.rig.processes("lda_cluster", "worker"), key=lambda process: process.pid)
        return self.random.sample(found, min(1, len(found)))

    def kill_worker(self) -> None:
        for worker in self.workers():
            send(worker, signal.SIGKILL)

    def kill_every_worker(self) -> None:
        for worker in self.rig.processes("lda_cluster", "worker"):
            send(worker, signal.SIGKILL)

    def freeze_worker(self) -> None:
        """Suspend a worker, and resume it with its old order once its tasks have been reassigned."""
        for worker in self.workers():
            send(worker, signal.SIGSTOP)
            self.await_orders(3)
            send(worker, signal.SIGCONT)

    def owner_at_work(self) -> list[psutil.Process]:
        """A worker that is suspended after its map of a step and before its update, if one can be caught there."""
        for worker in self.workers():
            with suppress(psutil.Error, OSError, IndexError):
                name, exchange = worker.cmdline()[worker.cmdline().index("--name") + 1], self.exchanges()[0]
                for _ in range(CATCHING_TRIES):
                    worker.suspend()
                    time.sleep(0.002)
                    own = [file.split(".") for file in exchange.listing() if file.endswith(f".{name}")]
                    if own and max((int(serial), kind) for serial, kind, *_ in own)[1] == "map":
                        self.injected.append("caught_in_update")
                        return [worker]
                    worker.resume()
                    time.sleep(self.random.uniform(0, 0.005))
            send(worker, signal.SIGCONT)
        return []

    def kill_owner(self) -> None:
        for worker in self.owner_at_work():
            send(worker, signal.SIGKILL)

    def freeze_owner(self) -> None:
        for worker in self.owner_at_work():
            self.await_orders(3)
            send(worker, signal.SIGCONT)

    def cut_off(self) -> None:
        self.rig.cut_off(self.random.choice(HOSTS[: self.nodes]))
        self.await_orders(3)
        self.rig.reconnect()

    def freeze_master(self) -> None:
        self.master.send_signal(signal.SIGSTOP)
        time.sleep(self.random.uniform(0, 1.5 * TIMEOUT))
        self.master.send_signal(signal.SIGCONT)

    def stop_master(self, pattern: str | None = None) -> None:
        number = self.random.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
        self.master.send_signal(number)
        if (status := self.master.wait(HANG_SECONDS)) not in (0, -number, 128 + number):
            raise RuntimeError(f"the master ended with {status} on {number.name}")
        self.await_no_process()
        if pattern:
            self.truncate(pattern, 0.5)
        self.start()

    def truncate(self, pattern: str, chance: float = 1) -> None:
        for path in sorted(self.folder.glob(pattern)):
            if self.random.random() < chance:
                with suppress(FileNotFoundError), path.open("r+b") as file:
                    file.truncate(int(file.seek(0, 2) * self.random.random()))

    def truncate_checkpoint(self) -> None:
        self.stop_master("checkpoints/*")

    def truncate_order(self) -> None:
        """Damage the order while a worker is suspended, so that the worker has yet to read it."""
        for worker in self.workers():
            send(worker, signal.SIGSTOP)
            time.sleep(0.1)
            self.truncate("exchange/*/steps/order.*")
            send(worker, signal.SIGCONT)

    def truncate_outputs(self) -> None:
        self.master.send_signal(signal.SIGSTOP)
        time.sleep(0.1)
        self.truncate(f"exchange/*/steps/*.{self.random.choice(['map', 'update'])}.*")
        self.master.send_signal(signal.SIGCONT)


def campaign(rig: Rig, seeds: range, methods: list[str]) -> tuple[list[int], Counter]:
    """The seeds that failed, and a count of the faults and of the recoveries."""
    rig.environment[ALL_WORKERS_VARIABLE] = "1"  # so that every fault strikes a worker that has tasks
    rig.mount(MOUNTS)
    corpus, expected = rig.disk / "corpus", {}
    write_corpus(corpus, planted(topics=8, words=500, documents=4000)[0], shards=5)
    for method in methods:
        rig.run(*train_command(corpus, rig.disk / method, method))
        expected[method] = (rig.disk / method / "model.bin").read_bytes()
    failed, counts = [], Counter()
    for seed in seeds:
        trial, started = Trial(rig, seed, methods), time.monotonic()
        try:
            verdict = "same model" if trial.run() == expected[trial.method] else "ANOTHER MODEL"
        except Exception as error:
            verdict = f"FAILED: {error}"
        log = trial.log.read_text()
        recoveries = [recovery for recovery, words in RECOVERY_MESSAGES.items() if words in log]
        counts.update(trial.injected + recoveries)
        summary = (
            f"{trial.method}, {trial.nodes} by {trial.launcher}; {', '.join(trial.injected)}; {', '.join(recoveries)}"
        )
        print(f"{seed}: {verdict} in {time.monotonic() - started:.1f} s ({summary})", flush=True)
        if verdict != "same model":
            failed.append(seed)
            print(log)
            rig.reconnect()
            for process in rig.processes("lda_cluster"):
                send(process, signal.SIGKILL)
    return failed, counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    arguments = parser.parse_args()
    if reason := why_unavailable():
        sys.exit(reason)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the rig is taken down
    with Rig() as rig:
        seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)
        failed, counts = campaign(rig, seeds, arguments.methods)
    print(f"{len(seeds) - len(failed)} of {len(seeds)} runs passed. {dict(counts)}")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
