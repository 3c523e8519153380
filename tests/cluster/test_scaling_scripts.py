import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from scripts.projection import computing_seconds, extended
from scripts.timeline import THIS_MACHINE, Disk, step_phases


def seconds(maps, updates=(), disk=THIS_MACHINE, awaited=True, unfinished=0):
    """Of a step, beyond those of one that does nothing."""

    def total(maps, updates, unfinished):
        step = {"master": {}, "maps": maps, "updates": list(updates), "awaited": awaited}
        return step_phases(step, disk, len(maps), Counter(update=unfinished))[0].total()

    return total(maps, updates, unfinished) - total([{}] * len(maps), [{}] * len(updates), 0)


def test_a_projected_step_waits_for_its_slowest_map_and_then_for_its_slowest_owner():
    maps, updates = [{"compute_cpu": 2}, {"compute_cpu": 5}], [{"update_cpu": 3}, {"update_cpu": 1}]
    assert seconds(maps, updates) == pytest.approx(8, abs=0.1)
    assert seconds(maps, updates, awaited=False) == pytest.approx(5, abs=0.1)
    assert seconds(maps, updates, awaited=False, unfinished=3) == pytest.approx(8, abs=0.2)


@pytest.mark.parametrize(("workers", "expected"), [(1, 1), (10, 1), (40, 4)])
def test_projected_readers_are_held_back_by_their_own_link_or_by_the_server(workers, expected):
    ten_links = Disk(0, node_rate=1e9, total_rate=1e10)
    assert seconds([{"read_bytes": 1e9}] * workers, disk=ten_links) == pytest.approx(expected, rel=0.02)


def test_a_run_that_was_broken_off_goes_on_like_a_smaller_one():
    def run(*seconds):
        steps = [
            {"iteration": i, "maps": [{"compute_cpu": s}], "updates": [], "master": {}}
            for i, s in enumerate(seconds, 1)
        ]
        return {"steps": steps, "finishing_cpu": 0}

    assert computing_seconds(extended(run(7, 40), run(1, 4, 3, 2))) == 7 + 40 + 30 + 20


@pytest.mark.parametrize(
    ("script", "options", "sign"),
    [
        ("projection", "--cases 1500:5 --nodes 1,3 --check 2", "Check on 2 local"),
        ("projection", "--cases 1500:5 --nodes 2 --iterations 26 --like 1000", "projected seconds"),
        ("figures", "--sizes 1500 --nodes 2 --out {}/figure.png", "owners update"),
        ("footprint", "workers --documents 1500 --topics 5 --nodes 2 --methods init", "busiest worker"),
    ],
)
@pytest.mark.thorough
def test_the_scripts_run_on_a_sampled_corpus(corpus, tmp_path, script, options, sign):
    command = [sys.executable, "-m", f"scripts.{script}", corpus.folder, "--work", tmp_path]
    command += options.format(tmp_path).split()
    assert sign in subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
