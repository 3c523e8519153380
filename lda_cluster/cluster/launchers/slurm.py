"""Workers as the tasks of one Slurm job step."""

import os
import re
import subprocess
from collections import defaultdict, deque
from pathlib import Path

from lda_cluster.cluster.launchers import Launcher
from lda_cluster.cluster.launchers.processes import LINES_KEPT, end, in_background, last_words, spawn
from lda_cluster.cluster.placement import Placement, allocated_nodes
from lda_cluster.cluster.submit import allocation_options, living_nodes

# srun stays quiet about a single task for too long, so each has a shell that tells where it is and how it ended.
TASK = 'echo "node $SLURMD_NODENAME"; "$@" --name "$SLURM_PROCID" 2>&1; echo "status $?"'
LABELLED_LINE = re.compile(r" *(\d+): (?:node (\S+)|status (\d+)|(.*))")


class SlurmLauncher(Launcher):
    def __init__(self, placement: Placement, folder: Path) -> None:
        super().__init__(placement, folder)
        self.queued = not allocated_nodes()
        self._processes: list[subprocess.Popen[str]] = []

    def start(self, command: list[str]) -> None:
        tasks = len(self.names)
        if self.queued:
            options, share = allocation_options(self.placement), 1
        else:
            nodes = min(tasks, allocated_nodes(), living_nodes())
            share = -(-tasks // nodes)
            options = ["--no-kill", "--overlap", f"--nodes={nodes}", f"--ntasks-per-node={share}"]
            if share > 1:
                options.append("--overcommit")
            # However the job was cut into tasks, a worker gets its node's cores. They are listed as "72(x2),36".
            if cores := re.findall(r"(?:^|,)(\d+)", os.environ.get("SLURM_JOB_CPUS_PER_NODE", "")):
                options.append(f"--cpus-per-task={max(1, min(map(int, cores)) // share)}")
        # Whatever the site has set, one task's end must not end the rest.
        options += [f"--ntasks={tasks}", "--kill-on-bad-exit=0", "--wait=0", "--label", "--cpu-bind=none"]
        task = ["/bin/sh", "-c", TASK, "sh", *command, "--share", str(share)]
        self._processes.append(spawn(["srun", *options, "--export=ALL", *task]))
        in_background(self._watch, self._processes[0])

    def _watch(self, process: subprocess.Popen[str]) -> None:
        assert process.stdout
        said: defaultdict[str, deque[str]] = defaultdict(lambda: deque(maxlen=LINES_KEPT))
        for line in process.stdout:
            if not (found := LABELLED_LINE.fullmatch(line.rstrip("\n"))):
                said["srun"].append(line)
                continue
            name, node, status, text = found.groups()
            if node:
                self.hosts[name] = node
                self.reached.add(name)
            elif status:
                self.ended[name] = last_words(said[name], int(status))
            else:
                said[name].append(text)
        reason = last_words(said["srun"], process.wait())
        self.ended = dict.fromkeys(self.names, reason) | self.ended

    def stop(self) -> None:
        end(self._processes)
