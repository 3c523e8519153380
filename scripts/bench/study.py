"""The commands of a study beside `infer`, on 2,000 abstracts and on a million.

python -m scripts.bench.study [--sizes 2000,1000000]

The abstracts are repeated as need be, and get random years, journals and authors.
"""

import argparse
import gzip
import json
import random
import shutil
import tempfile
from itertools import cycle, islice
from pathlib import Path

from scripts.bench.data import data_folder
from scripts.bench.timing import ldacluster

COMMANDS = [
    "infer run --out out.csv",
    "infer run --keep year --keep author --top 3 --labels --out out.csv",
    "effects run --by journal --out out.csv",
    "effects run --over year --out out.csv",
    "effects run --by journal --control year --cluster author --out out.csv",
    "effects run --by journal --out out.csv --plot out.pdf",
    "topics run --out out.csv",
    "topics run --by journal",
    "topics run --correlations out.csv",
    "themes run --groups 6",
    "documents run --topic 3",
    "documents run --text insulin",
    "documents run --topic 3 --full",
    "vocab corpus --out out.csv",
    "describe run",
    "evaluate run --against run",
    "import npy/topics.npy --out out",
    "export run --format counts --out out",
]
DOCUMENTS_PER_AUTHOR = 10


def prepare(folder: Path, size: int) -> None:
    with gzip.open(data_folder() / "pubmed/abstracts.jsonl.gz") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    draw = random.Random(0).randrange
    with (folder / "input.jsonl").open("w") as file:
        for number, text in enumerate(islice(cycle(texts), size)):
            author = f"author {draw(size // DOCUMENTS_PER_AUTHOR)}"
            columns = {"year": draw(1980, 2025), "journal": "ABCDE"[draw(5)], "author": author}
            print(json.dumps({"id": number, "text": text, **columns}), file=file)
    for command in ("split input.jsonl --out corpus", "train corpus --out run", "export run --out npy"):
        ldacluster(*command.split(), cwd=folder)


def seconds(folder: Path, command: str) -> float:
    (folder / "out.csv").unlink(missing_ok=True)
    shutil.rmtree(folder / "out", ignore_errors=True)
    return ldacluster(*command.split(), cwd=folder).seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", default="2000,1000000")
    sizes = list(map(int, parser.parse_args().sizes.split(",")))
    with tempfile.TemporaryDirectory() as work:
        folders = [Path(tempfile.mkdtemp(dir=work)) for _ in sizes]
        for folder, size in zip(folders, sizes, strict=True):
            prepare(folder, size)
        for command in COMMANDS:
            print(f"| `{command}` |", *(f"{seconds(folder, command):.2f} |" for folder in folders), flush=True)
