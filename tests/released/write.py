"""Store what a release writes from made-up text, so that later releases can be tested against it.

Run it with the release's own Python, in a new folder: `python write.py FOLDER`. Then copy the folder here, under the
release's number. The files record the folder's path, so choose one that says nothing about your machine.
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import lda_cluster

THEMES = {
    "Eye": "retina cornea lens vision laser glaucoma",
    "Bone": "bone graft fracture marrow joint spine",
    "Sugar": "insulin glucose diabetes doses pancreas sugars",
}
METHODS = ("auto", "vem", "gibbs", "polya-urn", "hdp")
NEW_TEXTS = ["The retina and its lenses.", "Insulin doses after a fracture", "zebra"]
ENDLESS = "--topics 3 --iterations 3000 --tolerance 0 --checkpoint-seconds 0"


def write_records(path, numbers):
    with path.open("w") as file:
        for number in numbers:
            journal = list(THEMES)[number % 3]
            words = random.Random(number).choices([*THEMES[journal].split(), "patients"], k=12)
            record = {"id": f"d{number}", "text": " ".join(words), "year": 2000 + number % 4, "journal": journal}
            file.write(json.dumps(record) + "\n")


def command(line):
    return [sys.executable, "-m", "lda_cluster", *line.split(), "--quiet"]


def run(line):
    subprocess.run(command(line), check=True)


def stop_at_a_checkpoint(method):
    with subprocess.Popen(command(f"train corpus --out stopped-{method} --method {method} {ENDLESS}")) as process:
        while not list(Path(f"stopped-{method}").glob("checkpoints/checkpoint-00000000[4-9]*")):
            time.sleep(0.001)
        process.terminate()


def results(folder):
    model = lda_cluster.load(folder)
    return {
        "topics": [[topic.id, topic.label, topic.tokens, topic.words] for topic in model.topics(4)],
        "proportions": model.transform()[::10].round(5).tolist(),
        "new_proportions": model.transform(NEW_TEXTS).round(5).tolist(),
    }


def main():
    os.environ["LDACLUSTER_ISA"] = "baseline"  # so that any machine can resume the runs
    os.chdir(sys.argv[1])
    Path("input").mkdir()
    write_records(Path("input/a.jsonl"), range(120))
    run("split input --out corpus --shards 2")
    for method in METHODS:
        run(f"train corpus --out {method} --method {method} --topics 3 --iterations 12 --holdout 0.1")
    run("topics auto --label 1=Named")
    for method in ("vem", "gibbs"):
        stop_at_a_checkpoint(method)
    run("sweep corpus --topics 2,3 --seeds 1 --iterations 6 --out sweep")
    Path("sweep/sweep.html").unlink()  # it holds a library, and is made again from sweep.json
    Path("nightly.yaml").write_text("inputs: [input]\ntrain: {topics: 3, iterations: 12}\nrerun: {out: home}\n")
    run("rerun --config nightly.yaml")
    write_records(Path("input/a.jsonl"), range(2, 120))
    write_records(Path("input/b.jsonl"), range(120, 130))
    run("rerun --config nightly.yaml")
    Path("home/rerun.log").unlink()
    runs = [*METHODS, "sweep/k3-seed0", "home/versions/000001", "home/current"]
    Path("expected.json").write_text(json.dumps({folder: results(folder) for folder in runs}))


if __name__ == "__main__":
    main()
