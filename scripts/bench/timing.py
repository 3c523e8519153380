"""Timing commands and calls, and printing the results."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

CORES = os.process_cpu_count() or 1
# A child inherits its parent's peak memory, so this small process starts the command and measures it.
STOPWATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""
PEAK_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of its largest process, with mapped files


def time_command(*arguments: object, cwd: Path) -> Cost:
    """A whole `ldacluster` command, with the start of Python."""
    command = [sys.executable, "-m", "lda_cluster", *map(str, arguments), "--quiet"]
    result = subprocess.run([sys.executable, "-S", "-c", STOPWATCH, *command], cwd=cwd, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"`ldacluster {' '.join(command[3:])}` failed:\n{result.stderr}")
    seconds, peak = map(float, result.stdout.split())
    return Cost(seconds, peak * PEAK_UNIT_BYTES / 1e6)


def time_call(function: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def rounded(value: float) -> str:
    """Seconds or a ratio, with no more digits than a timing can bear."""
    return f"{value:,.{0 if value >= 10 else 1 if value >= 1 else 2}f}" if value >= 0.005 else "under 0.01"


def print_table(name: str, caption: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, under the name by which docs/performance.md knows it."""
    lines = [f"| {' | '.join(map(str, row))} |" for row in (heading, *rows)]
    lines.insert(1, "|---" * len(heading) + "|")
    print(f"<!-- TABLE {name} -->", caption, "", *lines, "", sep="\n", flush=True)
