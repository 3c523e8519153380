import subprocess
import sys
from pathlib import Path

import pytest

from scripts.projection import Disk, project_map


def test_the_projection_of_two_workers_matches_a_sum_by_hand():
    worker = {"read_cpu": 0.01, "compute_cpu": 1, "write_cpu": 0.02, "write_bytes": 1e6}
    master = {"write_cpu": 0.03, "write_bytes": 4e6, "gather_cpu": 0.04, "add_cpu": 0.05, "gather_bytes": 2e6}
    path = project_map({"master": master, "0": worker | {"compute_cpu": 0.5}, "1": worker}, Disk(0.001, 1e8, 1e8))
    phases = {"master write": 0.03 + 0.004 + 0.04, "worker read": 0.0002 + 0.005 + 0.01 + 0.08, "compute": 1}
    phases["tree"] = 0.02 + 0.004 + 0.02
    overshoot = (phases["worker read"] + 1 + phases["tree"]) / 32
    assert path == pytest.approx(phases | {"master read": overshoot + 0.005 + 0.09 + 0.02})


@pytest.mark.parametrize(("script", "sign"), [("projection", "Check on 2 local"), ("figures", "worker compute")])
def test_the_scripts_run_on_a_sampled_corpus(corpus, tmp_path, script, sign):
    command = [sys.executable, "-m", f"scripts.{script}", corpus.folder, "--work", tmp_path, "--sizes", "1500"]
    command += ["--nodes", "2", *(["--out", tmp_path / "figure.png"] if script == "figures" else [])]
    assert sign in subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
