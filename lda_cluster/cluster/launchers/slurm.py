"""Workers as the tasks of a Slurm job step."""

import os
import re
import subprocess
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from lda_cluster.cluster import tuning
from lda_cluster.cluster.launchers.base import Launcher
from lda_cluster.cluster.launchers.processes import Output, end, exit_reason, in_background, send_line, spawn
from lda_cluster.cluster.placement import Placement, allocated_nodes
from lda_cluster.cluster.slurm import SlurmJob, allocation_options, environment_for_new_job, live_nodes
from lda_cluster.errors import LdaClusterError

# srun reports the end of a single task too late, so each runs in a shell that prints its node and its exit status.
TASK = 'echo "node $SLURMD_NODENAME"; "$@" --name {name} 2>&1; echo "status $?"'
LABELLED_LINE = re.compile(r" *(\d+): (?:node (\S+)|status (\d+)|(.*))")
CLUSTER_OPTION = re.compile(r"(?:^| )(?:-M ?|--clusters?[= ])(\S+)")
QUEUED_LINE = re.compile(r"job (\d+) queued and waiting")


class SlurmLauncher(Launcher):
    def __init__(self, placement: Placement, folder: Path) -> None:
        super().__init__(placement, folder)
        self.queued = placement.needs_slurm_job()
        self._ended_by_slurm: set[str] = set()
        self._share = 1  # the workers on a node
        self._processes: list[subprocess.Popen[str]] = []

    def restart(self, name: str) -> str | None:
        """A worker that Slurm itself has ended is not restarted, because somebody may have cancelled it."""
        return None if name in self._ended_by_slurm else super().restart(name)

    def launch(self, names: list[str]) -> None:
        """Start one job step, either for all of the first workers or for one replacement."""
        first = not self._processes
        if self.queued:
            options = allocation_options(replace(self.placement, nodes=len(names)))
        elif first:
            nodes = min(len(names), allocated_nodes(), live_nodes())
            self._share = -(-len(names) // nodes)
            options = [f"--nodes={nodes}", *self._step_options()]
        else:
            options = ["--nodes=1", f"--nodelist={self.hosts[names[0]]}", *self._step_options()]
        # Whatever the site has set, one task's end must not end the rest.
        options += [f"--ntasks={len(names)}", "--kill-on-bad-exit=0", "--wait=0", "--label", "--cpu-bind=none"]
        task = ["/bin/sh", "-c", TASK.format(name='"$SLURM_PROCID"' if first else names[0]), "sh", *self.command]
        command = ["srun", *options, "--export=ALL", *task, "--share", str(self._share)]
        self._processes.append(spawn(command, environment_for_new_job() if self.queued else None))
        in_background(self._watch, self._processes[-1], names)

    def _step_options(self) -> list[str]:
        options = ["--no-kill", "--overlap", f"--ntasks-per-node={self._share}", *["--overcommit"] * (self._share > 1)]
        # However the job was cut into tasks, a worker gets its node's cores. They are listed as "72(x2),36".
        if cores := re.findall(r"(?:^|,)(\d+)", os.environ.get("SLURM_JOB_CPUS_PER_NODE", "")):
            options.append(f"--cpus-per-task={max(1, min(map(int, cores)) // self._share)}")
        return options

    def _watch(self, process: subprocess.Popen[str], names: list[str]) -> None:
        assert process.stdout
        output: defaultdict[str, Output] = defaultdict(lambda: Output(self.listener))
        watchers, cluster = [], "".join(CLUSTER_OPTION.findall(" ".join(self.placement.slurm_options))[-1:])
        for line in process.stdout:
            if not (found := LABELLED_LINE.fullmatch(line.rstrip("\n"))):
                output["srun"].read([line])
                if (queued := QUEUED_LINE.search(line)) and "," not in cluster:
                    watchers.append(in_background(self._watch_queue, SlurmJob(queued[1], cluster), names))
                continue
            task, node, status, text = found.groups()
            name = names[int(task)]
            if node:
                self.hosts[name] = node
                self.reached.add(name)
            elif status:
                self.ended[name] = exit_reason(output[name].lines, int(status))
            else:
                output[name].read([text])
        status_of_srun = process.wait()
        for watcher in watchers:  # if it has cancelled the job, it knows the better reason
            watcher.join(tuning.EXIT_GRACE_SECONDS)
        for name in names:
            if name not in self.ended:
                self._ended_by_slurm.add(name)
                self.ended[name] = exit_reason(output["srun"].lines, status_of_srun)

    def _watch_queue(self, job: SlurmJob, names: list[str]) -> None:
        try:
            for fields in job.follow(self.placement.queue_timeout):
                if fields["JobState"] != "PENDING":
                    return
        except LdaClusterError as error:
            self.ended |= dict.fromkeys(names, str(error))

    def send(self, line: str) -> None:
        """srun copies its input to each of its tasks."""
        send_line(self._processes, line)

    def stop(self) -> None:
        end(self._processes)
