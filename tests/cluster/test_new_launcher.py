"""A new launcher takes one new file and one line."""

import os
import shutil
from pathlib import Path

import lda_cluster
from tests.cluster.jobs import SETTINGS

NICE = '''"""Workers on this machine, at a lower priority."""

from lda_cluster.cluster.launchers.base import Launcher
from lda_cluster.cluster.launchers.processes import end, in_background, send_line, spawn, wait_for_exit


class NiceLauncher(Launcher):
    def __init__(self, placement, folder):
        super().__init__(placement, folder)
        self.processes = []

    def launch(self, names):
        for name in names:
            self.processes.append(spawn(["nice", *self.command, "--name", name]))
            in_background(self.watch, name, self.processes[-1])

    def watch(self, name, process):
        self.ended[name] = wait_for_exit(process, self.listener)

    def send(self, line):
        send_line(self.processes, line)

    def stop(self):
        end(self.processes)
'''


def test_a_new_launcher_trains_the_same_model(ldacluster, corpus, expected, tmp_path):
    cluster = shutil.copytree(Path(lda_cluster.__file__).parent, tmp_path / "source/lda_cluster") / "cluster"
    (cluster / "launchers/nice.py").write_text(NICE)
    placement = cluster / "placement.py"
    placement.write_text(placement.read_text().replace("LAUNCHERS = (", 'LAUNCHERS = ("nice", '))

    command = ["train", corpus.folder, *SETTINGS, "--launcher", "nice", "--nodes", 2]
    result = ldacluster(*command, env=os.environ | {"PYTHONPATH": str(tmp_path / "source")})
    assert "2 workers at work, by the nice launcher" in result.stderr
    assert (tmp_path / "run/model.bin").read_bytes() == expected()
