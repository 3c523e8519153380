"""The time of every feature, through the command and through Python, beside a peer that does the same job."""

import json
import shutil
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import NamedTuple

import lda_cluster
from lda_cluster import TopicModel
from scripts.bench import analysis, peers
from scripts.bench.inputs import Counts, Input, counts_in
from scripts.bench.timing import print_table, rounded, time_call, time_command

# The methods other than the default are cut short, since whole runs would take most of the benchmark's time.
ITERATIONS = 10


class Feature(NamedTuple):
    command: str  # INPUT stands for the input's path. Anything named `out` is deleted afterwards.
    call: Callable[[], object] | None = None
    peer: str = ""
    time_peer: Callable[[], float] | None = None


def _model() -> TopicModel:
    return lda_cluster.load("run")


def _training(method: str, topics: int, *peer: object) -> Feature:
    """Without the warm-up, an iteration is the same job as the peer's."""
    options = {"method": method, "iterations": ITERATIONS, "tolerance": 0} | ({"warmup": 0} if peer else {})
    command = " ".join(f"--{name} {value}" for name, value in options.items())
    call = partial(lda_cluster.train, "corpus", "out", topics=topics, **options)
    return Feature(f"train {command} --out out", call, *peer)


def _features(source: Input, topics: int) -> list[Feature]:
    """In an order in which each finds what it needs: the corpus, the run, and the exported arrays."""

    def counts() -> Counts:
        return Counts(counts_in(Path("corpus")), Path.cwd())

    vectorizer = ("scikit-learn", partial(analysis.count_words, source.path)) if source.update else ()
    with_columns = [
        Feature("effects --by party --out out.csv", lambda: _model().effects(by="party", out="out.csv")),
        Feature(
            "effects --over year --out out.csv --plot out.pdf",
            lambda: _model().effects(over="year", out="out.csv", plot="out.pdf"),
        ),
        Feature("topics --by party", lambda: _model().group_words("party")),
    ]
    return [
        Feature("split INPUT", lambda: lda_cluster.split(source.path, "out"), *vectorizer),
        Feature("vocab --out out.csv", lambda: lda_cluster.vocab("corpus", "out.csv")),
        Feature("train", lambda: lda_cluster.train("corpus", "out", topics=topics)),
        _training("vem", topics, "scikit-learn", lambda: ITERATIONS * analysis.em_iteration(counts(), topics)),
        _training("gibbs", topics, "tomotopy", lambda: next(peers.tomotopy(counts(), topics, ITERATIONS))[1]),
        _training("polya-urn", topics, "WarpLDA", lambda: next(peers.warplda(counts(), topics, [ITERATIONS]))[1]),
        _training("hdp", topics),
        Feature("status", lambda: lda_cluster.status("run")),
        Feature("topics", lambda: _model().topics()),
        Feature("topics --documents 3", lambda: _model().best_documents(3)),
        Feature("topics --correlations out.csv", lambda: _model().correlations("out.csv")),
        Feature("documents --topic 1", lambda: _model().documents(topic=1)),
        Feature(
            "infer --out out.parquet",
            lambda: _model().infer(out="out.parquet"),
            "scikit-learn",
            lambda: analysis.transform(counts(), _model()),
        ),
        Feature("infer run INPUT --out out.csv", lambda: _model().infer(source.path, out="out.csv")),
        Feature("evaluate", lambda: _model().evaluate(), "gensim", lambda: analysis.coherence(counts(), _model())),
        Feature("evaluate --against run", lambda: _model().compare("run")),
        *(with_columns if source.update else []),
        Feature("describe", lambda: _model().describe()),
        Feature("report --out out.html", lambda: _model().report("out.html")),
        Feature("export --format counts --out out", lambda: _model().export("counts", "out")),
        Feature("export --format npy --out arrays", lambda: _model().export("npy", "out")),
        Feature("import arrays --out out", lambda: lda_cluster.import_model("arrays", "out")),
        Feature("themes --groups 2", lambda: _model().themes(2)),
        Feature(
            f"sweep --topics {topics // 2},{topics} --seeds 1 --out out",
            lambda: lda_cluster.sweep("corpus", "out", topics=[topics // 2, topics], seeds=1),
        ),
    ]


def _configure(topics: int, *inputs: Path) -> None:
    Path("ldacluster.yaml").write_text(json.dumps({"inputs": list(map(str, inputs)), "train": {"topics": topics}}))


def _delete_output() -> None:
    shutil.rmtree("out", ignore_errors=True)
    for path in Path().glob("out.*"):
        path.unlink()


def _row(feature: Feature, source: Input, found: list[str]) -> list[str]:
    words = [source.path if word == "INPUT" else word for word in feature.command.split()]
    cost = time_command(*words, cwd=Path.cwd())
    _delete_output()
    in_python = rounded(time_call(feature.call)) if feature.call else ""
    _delete_output()
    beside = ["", ""]
    if feature.peer in found:
        seconds = feature.time_peer()
        beside = [f"{feature.peer}, {rounded(seconds)}", rounded(seconds / cost.seconds)]
    name = feature.command.removesuffix(" --out out")
    return [f"`{name}`", rounded(cost.seconds), in_python, f"{cost.megabytes:,.0f}", *beside]


def _rerun_rows(source: Input, topics: int) -> list[list[str]]:
    def rerun(case: str) -> list[str]:
        return [f"`rerun`, {case}", *_row(Feature("rerun --out home"), source, [])[1:]]

    rows = [rerun("the first time"), rerun("with nothing new")]
    if source.update:
        _configure(topics, source.path, source.update)
        rows.append(rerun("with 1% new"))
    return rows


def measure(source: Input, topics: int, found: list[str]) -> None:
    folder = source.work / "features"
    folder.mkdir()
    with chdir(folder):
        _configure(topics, source.path)
        rows = [_row(feature, source, found) for feature in _features(source, topics)] + _rerun_rows(source, topics)
    heading = "Command", "Seconds", "In Python", "Peak MB", "A peer's seconds", "Peer ÷ ours"
    print_table(f"features-{source.name}", f"{topics:,} topics in {source.description}.", heading, rows)
