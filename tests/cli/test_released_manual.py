"""The examples, options, Python names and JSON keys in the manual of release 0.1.0 still work.

The examples are copied here because a checkout may have no history. To keep them quick, `--hosts` has become a local
worker, and the run with 10,000 topics stops after two iterations.
"""

import io
import json
import math
import shlex
import shutil
from pathlib import Path

import click
import numpy as np
import pytest

import lda_cluster
from lda_cluster.cli import cli
from tests.analysis.runs import printed
from tests.rerun.sites import documents, pubmed

TEXTS = documents(120, themes=("artery", "nephron", "insulin", "retina"), length=20)
RECORDS = "".join(
    json.dumps({"id": id_, "text": f"{text} {text.split()[0].rstrip('0123456789')}"}) + "\n"
    for id_, text in TEXTS.items()
)
FILES = dict.fromkeys(["abstracts.jsonl", "new.jsonl", "test.jsonl"], RECORDS) | {
    "scopus.csv": "EID,Abstract\n" + "".join(f"{id_},{text}\n" for id_, text in TEXTS.items()),
    "baseline/1.xml": pubmed(TEXTS),
    "updates/2.xml": pubmed({}, deleted=["1"]),
    "ap.dat": "2 0:1 1:2\n1 2:3\n",
    "vocab.txt": "a\nb\nc\n",
    "seeds.yaml": "heart: [artery, cardiac, infarction]\nkidney: nephron, dialysis\n",
    "nightly.yaml": "inputs: [baseline, updates]\ntrain: {topics: 50}\nrerun: {out: home, table: csv, report: true}\n",
}
CONFIG = "inputs: [abstracts.jsonl]\ncorpus: corpus\nsplit:\n  min_df: 2\ntrain:\n  out: model\n  topics: 20\n"
SPLIT = "split abstracts.jsonl --out corpus"
EXAMPLES = {
    "readme": """split scopus.csv --out corpus
        train corpus --out run --topics 50
        topics run
        report run --out report.html
        infer run --out topics.csv
        status run""",
    "folders": "split baseline/ updates/ --out corpus --phrases",
    "counts": "split ap.dat --vocab vocab.txt --out corpus",
    "hdp": f"{SPLIT}\ntrain corpus --out run --method hdp",
    "many topics": f"{SPLIT}\ntrain corpus --out run --method polya-urn --topics 10000 --iterations 2",
    "seed words": f"{SPLIT}\ntrain corpus --out run --seed-words seeds.yaml",
    "reruns": """rerun --config nightly.yaml
        topics home/current
        rerun --config nightly.yaml --print-crontab""",
    "results": f"""{SPLIT}
        split new.jsonl --out other-corpus
        train corpus --out run --holdout 0.05
        infer run --out topics.parquet
        infer run new.jsonl --out new.csv
        infer run other-corpus --out other.jsonl --nodes 1
        evaluate run
        evaluate run test.jsonl
        export run --format npy --out arrays
        topics run --label '7=Diabetes care'""",
}
READING = "format vocab text-column id-column encoding sheet"
PLACEMENT = """threads nodes launcher hosts worker-timeout remote-python ssh-port ssh-key known-hosts ssh-client
    slurm-options dask-scheduler dask-jobqueue"""
SETTINGS = """topics method seed iterations tolerance warmup inner-iterations inner-tolerance inner-bound-tolerance
    alpha alpha-mode eta gamma max-topics holdout seed-words"""
OPTIONS = {
    "split": f"""out {READING} language stem stopwords extra-stopwords phrases tokenised tokenized min-df max-df
        max-words duplicates shards partition""",
    "train": f"out init checkpoint-seconds detach {SETTINGS} {PLACEMENT}",
    "sweep": f"out seeds {SETTINGS} {PLACEMENT}",
    "infer": f"out inner-iterations inner-tolerance {READING} {PLACEMENT}",
    "topics": "words relevance sort overview search topic documents label",
    "evaluate": f"words threads {READING}",
    "report": "out title by documents sample threads",
    "export": "format out",
    "rerun": """out table report keep max-worsening force allow-deletions rollback rollback-to print-crontab
        print-scrontab""",
    "doctor": PLACEMENT,
    "worker": "threads share name wait tied",
    "status": "",
    "demo": "out",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content)


def result_of(line):
    return json.loads(printed(*shlex.split(line), "--json"))


def has_keys(found, names):
    return set(names.split()) <= found.keys()


@pytest.mark.parametrize("name", EXAMPLES)
def test_commands(name):
    assert all(result_of(line) for line in EXAMPLES[name].splitlines())


def test_the_config_file():
    Path("ldacluster.yaml").write_text(CONFIG)
    assert [result_of(name) for name in ("split", "train")][1]["topics"] == len(result_of("topics")["topics"]) == 20


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(RECORDS.encode()))))
    assert lda_cluster.split("-", "corpus").documents == len(TEXTS)


def test_options():
    for name, options in OPTIONS.items():
        known = {flag for parameter in cli.get_command(click.Context(cli), name).params for flag in parameter.opts}
        assert {f"--{option}" for option in f"{options} config quiet json".split()} <= known


def test_json_keys():
    account = "corpus records documents empty duplicates deleted tokens words pruned_words shards language commonest"
    assert has_keys(result_of(SPLIT), account)
    trained = result_of("train --topics 4 --iterations 3")
    assert has_keys(trained, "finished planned_iterations workers iterations topics documents tokens")
    assert has_keys(trained["iterations"][0], "stage seconds objective costs")
    status = "state master iteration planned_iterations stage objective seconds seconds_left phases bytes workers"
    assert has_keys(result_of("status"), status)
    topic = result_of("topics --documents 1")["topics"][0]
    assert has_keys(topic, "id label tokens share unused words probabilities")
    assert has_keys(topic["documents"][0], "id proportion excerpt")
    assert has_keys(result_of("infer --out a.csv"), "out documents empty tokens unknown_tokens escaped_ids")
    scores = result_of("evaluate")
    assert has_keys(scores, "perplexity scored_on documents scored_tokens unknown_tokens npmi diversity absent_words")
    assert has_keys(
        scores["topics"][0], "id label tokens share words npmi exclusivity divergence nearest similarity flags"
    )
    sweep = result_of("sweep corpus --topics 2,3 --seeds 1 --iterations 3 --out sweep")
    assert has_keys(sweep, "recommended reason rows trials")
    assert has_keys(sweep["rows"][0], "topics used perplexity npmi stability diversity best_run")
    Path("nightly.yaml").write_text("inputs: [baseline]\ntrain: {topics: 2}\nrerun: {out: home, force: true}")
    result_of("rerun --config nightly.yaml")
    shutil.copy("updates/2.xml", "baseline")
    changes = "status added revised deleted documents examples gate words topics"
    assert has_keys(result_of("rerun --config nightly.yaml"), changes)


def test_reading_a_model_with_numpy():
    lda_cluster.split("abstracts.jsonl", "corpus")
    lda_cluster.train("corpus", "run", topics=3, iterations=2)
    data = Path("run/model.bin").read_bytes()
    start = 24 + int.from_bytes(data[8:16], "little")
    arrays = {
        name: np.frombuffer(data, entry["dtype"], math.prod(entry["shape"]), start + entry["offset"])
        for name, entry in json.loads(data[24:start])["arrays"].items()
    }
    assert arrays["topic_ids"].tolist() == [0, 1, 2]


def test_python():
    account = lda_cluster.split("abstracts.jsonl", "corpus")
    model = lda_cluster.train("corpus", "run", topics=50, holdout=0.05)
    assert account.documents == len(TEXTS) and account.tokens > account.words == len(model.vocabulary)
    assert [topic.id for topic in lda_cluster.load("run").topics(words=8)] == model.topic_ids.tolist()
    assert model.transform(["Insulin lowered fasting glucose."]).shape == (1, 50)
    assert model.topic_word().shape == (50, account.words)
    assert model.infer(out="topics.csv").documents == len(TEXTS)
    assert model.evaluate(words=10).perplexity > 1
    assert sum(model.search("insulin").values()) > 0.5
    assert model.best_documents(count=5)
    model.label({7: "Diabetes care"})
    assert model.topics(words=10, relevance=1.0)[7].label == "Diabetes care"
    assert "topics.npy" in model.export("npy", "arrays")
    model.export("ldavis", "ldavis")
    prepared = json.loads(Path("ldavis/lda.json").read_text())
    assert has_keys(prepared, "mdsDat tinfo token.table R lambda.step plot.opts topic.order")
    assert issubclass(lda_cluster.InputError, ValueError) and issubclass(
        lda_cluster.InputError, lda_cluster.LdaClusterError
    )
