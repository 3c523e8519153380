"""Send SIGTERM or SIGINT at seeded random moments of split, train, infer and rerun.

    python -m scripts.signals --runs 200

A run fails unless the command ends within five seconds, leaves no process behind, and the same command then gives the
undisturbed result and leaves no partial file. Every other command of train, infer and rerun has two local workers.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.rerun.sites import LDACLUSTER, documents

LIMIT_SECONDS = 5
WORKERS = "--launcher local --nodes 2"
# Each command line, and what it makes.
COMMANDS = {
    "split input --out made": "made/*",
    "train corpus --out made --topics 8 --checkpoint-seconds 0.05": "made/model.bin",
    "infer run input --out made.csv": "made.csv",
    "rerun --config threads.yaml": "home/current/model.bin",
    "split input --out made --phrases --partition similarity": "made/*",
    f"train corpus --out made --method hdp --iterations 60 {WORKERS}": "made/model.bin",
    f"infer run input --out made.csv {WORKERS}": "made.csv",
    "rerun --config workers.yaml": "home/current/model.bin",
}


def run(line: str, folder: Path) -> None:
    result = subprocess.run([*LDACLUSTER, *line.split()], cwd=folder, capture_output=True, text=True, timeout=120)
    if result.returncode:
        raise RuntimeError(f"{line} ended with {result.returncode}: {result.stderr}")


def prepare(folder: Path, size: int) -> None:
    """A corpus, a run, and a home whose input has changed."""

    def write(name: str, texts: dict[str, str]) -> None:
        lines = (json.dumps({"id": id_, "text": text}) + "\n" for id_, text in texts.items())
        (folder / "input" / name).write_text("".join(lines))

    (folder / "input").mkdir(parents=True)
    for name, placement in {"threads": "", "workers": ", launcher: local, nodes: 2"}.items():
        sections = f"inputs: [input]\ntrain: {{topics: 5{placement}}}\nrerun: {{out: home, table: csv}}\n"
        (folder / f"{name}.yaml").write_text(sections)
    write("a.jsonl", documents(size))
    for line in ("split input --out corpus", "train corpus --out run --topics 8", "rerun --config threads.yaml"):
        run(line, folder)
    write("b.jsonl", documents(size // 10, first=size))
    (folder / "home").rename(folder / "first-home")


def reset(folder: Path) -> None:
    for name in ("made", "home"):
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / "made.csv").unlink(missing_ok=True)
    shutil.copytree(folder / "first-home", folder / "home", symlinks=True)


def made(line: str, folder: Path) -> list[bytes]:
    return [path.read_bytes() for path in sorted(folder.glob(COMMANDS[line]))]


def in_session(leader: int) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if os.getsid(process.pid) == leader and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def interrupt(line: str, folder: Path, number: int, delay: float) -> tuple[int, float]:
    """The command's status, and the seconds from the signal until its last process had ended."""
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with subprocess.Popen([*LDACLUSTER, *line.split()], cwd=folder, start_new_session=True, **quiet) as process:
        time.sleep(delay)
        process.send_signal(number)
        sent = time.monotonic()
        while (left := in_session(process.pid)) and time.monotonic() - sent < LIMIT_SECONDS:
            time.sleep(0.01)
        for stuck in left:
            stuck.kill()
    if left:
        raise RuntimeError(f"{len(left)} processes were still there after {LIMIT_SECONDS} s")
    return process.returncode, time.monotonic() - sent


def campaign(folder: Path, seeds: range, size: int) -> list[int]:
    """The seeds that failed."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on that it is ignored
    prepare(folder, size)
    expected, durations, failed, slowest = {}, {}, [], 0.0
    for line in COMMANDS:
        reset(folder)
        started = time.monotonic()
        run(line, folder)
        expected[line], durations[line] = made(line, folder), time.monotonic() - started
    for seed in seeds:
        chance, line = random.Random(seed), list(COMMANDS)[seed % len(COMMANDS)]
        number, delay = chance.choice([signal.SIGTERM, signal.SIGINT]), chance.uniform(0, durations[line])
        reset(folder)
        try:
            status, seconds = interrupt(line, folder, number, delay)
            slowest = max(slowest, seconds)
            # While Python itself starts, Ctrl-C ends it with status 1.
            if status not in (0, 128 + number, -number) and not (status == 1 and delay < durations[line] / 10):
                raise RuntimeError(f"it ended with {status}")
            if status:
                run(line, folder)
            if made(line, folder) != expected[line]:
                raise RuntimeError("the result differs")
            if partials := list(folder.rglob("*.partial")):
                raise RuntimeError(f"{partials[0]} is left")
        except (RuntimeError, subprocess.TimeoutExpired) as error:
            failed.append(seed)
            print(f"{seed}: {number.name} after {delay:.3f} s of {line}: {error}", flush=True)
    print(f"{len(seeds) - len(failed)} of {len(seeds)} runs passed. The slowest took {slowest:.2f} s to end.")
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--documents", type=int, default=10_000)
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(bool(campaign(Path(folder), seeds, arguments.documents)))


if __name__ == "__main__":
    main()
