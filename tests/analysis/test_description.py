"""`describe`, and the commands that it and `vocab` add."""

import json
import shutil
from dataclasses import replace

import pytest

import lda_cluster
from lda_cluster.analysis.description import describe_run, methods_paragraph
from lda_cluster.analysis.description.facts import Facts
from lda_cluster.cli import cli
from lda_cluster.errors import InputError
from lda_cluster.methods.settings import Settings
from lda_cluster.store.run import Run
from tests.released.test_released import STORED
from tests.rerun.sites import Site, documents


@pytest.fixture
def command(capsys, monkeypatch, request):
    """In this process. Returns what it prints."""
    monkeypatch.setattr(lda_cluster.progress.log, "handlers", [])
    request.addfinalizer(lambda: lda_cluster.progress.log.setLevel(0))

    def run(*arguments):
        cli.main([*map(str, arguments), "--quiet"], standalone_mode=False)
        return capsys.readouterr().out

    return run


@pytest.fixture
def study(tmp_path):
    texts = documents(120, length=20) | {"short": "heart1"}
    records = [{"id": id_, "text": f"{text} tumour [7]", "year": 1990 + len(id_)} for id_, text in texts.items()]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (tmp_path / "keep.txt").write_text("heart29\n")
    cleaning = {"drop_pattern": r"\[\d+\]", "replace": {"tumour": "tumor"}, "keep_words": tmp_path / "keep.txt"}
    choice = {"where": "year>=1992", "min_tokens": 5, "chunk": 10, "min_df": 3, "max_df": 0.9}
    lda_cluster.split(tmp_path / "in.jsonl", tmp_path / "corpus", extra_stopwords=["bone1"], **cleaning, **choice)
    return tmp_path


def trained(study, **settings):
    return lda_cluster.train(study / "corpus", study / "run", **{"topics": 4, "iterations": 12} | settings).run


@pytest.mark.parametrize(
    "settings", [{"holdout": 0.1, "seed": 3, "seed_words": {"no": ["lung1"]}}, {"method": "vem", "tolerance": 1e-5}]
)
def test_the_config_gives_the_same_bytes(study, command, settings):
    run, config = trained(study, **settings), study / "again/config.yaml"
    config.parent.mkdir()
    assert "Wrote" in command("describe", run.folder, "--out", config)
    command("split", "--config", config)
    command("train", "--config", config)
    assert (study / "again/reproduced-run/model.bin").read_bytes() == run.model_path.read_bytes()
    assert json.loads(command("vocab", "--config", config, "--json"))["groups"][0]["status"] == "kept"
    assert "tumor" in command("vocab", run.folder)


def test_the_paragraph_follows_the_corpus_and_the_run(study):
    found = describe_run(run := trained(study, holdout=0.1))
    model = run.model().model
    for words in (
        "Of the 121 records that were read, 11 were dropped: 10 for not meeting the condition year>=1992 and 1 for "
        "having fewer than 5 tokens. That left 110 documents. The text was cut into 220 passages of about 10 words",
        "Text that matched a regular expression was removed.",
        "in fewer than 3 passages or in more than 90% of the passages were dropped",
        "common words were sharpened",
        f"values from {model.alpha.min():.3g} to {model.alpha.max():.3g}",
        f"η, was learned, and ended at {model.eta:.3g}",
        "About 10% of the documents",
    ):
        assert words in found.paragraph
    assert "/" not in found.paragraph and found.paragraph == methods_paragraph(Facts.of(run))
    assert [line.split()[0] for line in found.citations] == ["simplemma.", "Blei,", "Hoffman,", "Minka", "ldacluster"]
    assert len(found.caveats) == 1
    (study / "keep.txt").write_text("other\n")
    assert "keep.txt has changed" in describe_run(run).caveats[0]
    shutil.rmtree(study / "corpus")
    gone = describe_run(run)
    assert "220 texts" in gone.paragraph and "lemmatised" in gone.paragraph and "corpus is gone" in gone.caveats[0]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"warmup": 0, "eta": 0.1}, ["batch variational EM", "by Newton's method", "fixed at 0.1"]),
        ({"method": "gibbs", "alpha": 0.3, "alpha_mode": "fixed"}, ["Magnusson et al.", "α, was fixed at 0.3"]),
        ({"method": "hdp"}, ["hierarchical Dirichlet", "γ, was 1"]),
    ],
)
def test_other_methods_are_not_said_to_sharpen(study, settings, said):
    paragraph = methods_paragraph(Facts.of(trained(study, **settings)))
    assert [words for words in said if words not in paragraph] == [] and "sharpened" not in paragraph


@pytest.mark.parametrize("name", ["auto", "home/current"])
def test_a_released_run_is_described_as_it_was_trained(name):
    found = describe_run(Run(STORED / name))
    for words in ("ldacluster 0.1.0", "Snowball stemmer", "as one value for all topics", "η, was fixed at 0.01"):
        assert words in found.paragraph
    assert "sharpened" not in found.paragraph and "split:" not in found.config
    assert ("was updated" in found.paragraph) == (name != "auto")


def test_a_reruns_first_version_is_reproduced_and_a_later_one_is_not_promised(tmp_path, command):
    site, settings = Site(tmp_path), Settings(topics=4, iterations=12)
    site.write("a", documents(120))
    site.call({"min_df": 2}, settings)
    describe_run(site.current, tmp_path / "again.yaml")
    command("split", "--config", tmp_path / "again.yaml")
    command("train", "--config", tmp_path / "again.yaml")
    assert (tmp_path / "reproduced-run/model.bin").read_bytes() == site.current.model_path.read_bytes()
    site.write("b", documents(10, first=200))
    site.call({"min_df": 2}, settings, force=True)
    found = describe_run(site.current)
    assert "130 documents" in found.paragraph and "was updated" in found.paragraph and "sharpened" in found.paragraph
    assert "not the same model" in found.caveats[0] and "init" not in found.config and "eta" not in found.config
    with pytest.raises(InputError, match="already exists"):
        describe_run(site.current, site.config)


def test_an_imported_model_claims_no_training(study):
    run = trained(study)
    replace(run.model(), method="imported").write(run.model_path)
    found = describe_run(run)
    assert "trained with other software" in found.paragraph and "seed" not in found.paragraph and found.config is None
