"""Every command and the Python interface, on a small and a large input, on threads, local workers and SSH.

python -m scripts.bench.commands [--sizes N ...]

It prints a table of seconds. The SSH hosts are two loopback addresses of a real sshd that it starts.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import yaml
from xopen import xopen

from scripts.bench.data import data_folder
from scripts.bench.timing import ldacluster, timed
from scripts.rig import loopback_sshd

# Each is timed with its imports, in a new process.
PYTHON = {
    "split, train": "split('input', 'made/corpus'); lda.train('made/corpus', 'made/run', **where)",
    "load, transform": "load('run').transform(**where)",
    "load, transform of one text": "load('run').transform(['Insulin lowered fasting glucose.'], **where)",
}


def measure(folder: Path, where: dict, update: Path) -> dict[str, float]:
    """In a folder that has `input`. Commands that start no workers are timed only on threads."""
    config = {"inputs": "input", **dict.fromkeys(("train", "infer", "sweep"), where), "rerun": {"out": "home"}}
    (folder / "ldacluster.yaml").write_text(yaml.safe_dump(config))
    for name in ("run", "home", "sweep", "made", "npy", *(() if where else ("corpus",))):
        shutil.rmtree(folder / name, ignore_errors=True)
    lines = [
        "train",
        "infer --out t.parquet",
        "infer run input --out t.csv",
        "sweep --topics 20,50 --seeds 1",
        "doctor",
    ]
    if not where:
        alone = ["topics", "topics --documents 3", "status", "evaluate", "report", "export --out npy"]
        lines = ["split", *lines, *alone]
    seconds = {f"`{line}`": ldacluster(*line.split(), cwd=folder).seconds for line in lines}
    seconds["`rerun`, the first"] = ldacluster("rerun", cwd=folder).seconds
    added = Path(shutil.copy(update, folder / "input"))
    for name in ("1% new", "nothing new"):
        seconds[f"`rerun`, {name}"] = ldacluster("rerun", cwd=folder).seconds
    added.unlink()
    for name, code in PYTHON.items():
        program = f"import lda_cluster as lda; where = {where!r}; lda.{code}"
        seconds[f"Python: {name}"] = timed(sys.executable, "-c", program, cwd=folder).seconds
    return seconds


def write_input(folder: Path, texts: list[str], documents: int) -> Path:
    """Returns a file with 1% more."""
    (folder / "input").mkdir(parents=True)
    parts = {"input/base.jsonl.gz": range(documents), "update.jsonl.gz": range(documents, documents * 101 // 100)}
    for name, numbers in parts.items():
        with xopen(folder / name, "w") as file:
            file.writelines(json.dumps({"id": n, "text": texts[n % len(texts)]}) + "\n" for n in numbers)
    return folder / "update.jsonl.gz"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 500_000], help="abstracts, repeated if need be")
    sizes, columns = parser.parse_args().sizes, {}
    with xopen(data_folder() / "pubmed/abstracts.jsonl.gz", encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in file]
    with tempfile.TemporaryDirectory() as name, loopback_sshd(Path(name)) as sshd:
        places = {
            "threads": {},
            "local": {"nodes": 2},
            "SSH": {"hosts": "127.0.0.[2-3]", "threads": 1, **sshd.settings},
        }
        for size in sizes:
            update = write_input(Path(name, str(size)), texts, size)
            for place, where in places.items():
                columns[f"{size:,}, {place}"] = measure(update.parent, where, update)
        ldacluster("split", data_folder() / "ap/ap.dat", "--out", "ap", cwd=Path(name))
        on_ap = [ldacluster("train", "ap", "--topics", 20, "--out", f"ap{n}", cwd=Path(name)).seconds for n in range(5)]
    print("| | " + " | ".join(columns) + " |\n|" + "---|" * (len(columns) + 1))
    for row in next(iter(columns.values())):
        print(f"| {row} | " + " | ".join(f"{each[row]:.2f}" if row in each else "" for each in columns.values()) + " |")
    helping = [timed(Path(sys.executable).with_name("ldacluster"), "--help").seconds for _ in range(5)]
    print(f"--help: {median(helping):.3f} s; train on AP at K = 20: {median(on_ap):.2f} s")


if __name__ == "__main__":
    main()
