"""A whole command's time and memory."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Timed(NamedTuple):
    seconds: float
    megabytes: float  # the peak of its main process, mapped files included
    printed: dict | None


def timed(*command: object, cwd: Path | None = None) -> Timed:
    # A child of this process would inherit its peak, so GNU time starts it.
    with tempfile.NamedTemporaryFile() as peak:
        line = ["time", "--format=%M", f"--output={peak.name}", *map(str, command)]
        started = time.perf_counter()
        output = subprocess.run(line, cwd=cwd, check=True, stdout=subprocess.PIPE).stdout
        seconds = time.perf_counter() - started
        return Timed(seconds, int(peak.read()) / 1000, json.loads(output) if output.startswith(b"{") else None)


def ldacluster(*arguments: object, cwd: Path | None = None) -> Timed:
    return timed(sys.executable, "-m", "lda_cluster", *arguments, "--json", "--quiet", cwd=cwd)
