import gzip
import json
import shutil
import tracemalloc
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from lda_cluster import api
from lda_cluster.analysis.perplexity import complete_corpus
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.split import split
from lda_cluster.methods.settings import Settings
from lda_cluster.rerun import gate, summary
from lda_cluster.rerun.retrain import blended
from lda_cluster.rerun.start import renumber_changed_topics, with_new_subjects
from lda_cluster.rerun.subjects import Subject
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.run import Run
from lda_cluster.store.trained import TrainedModel
from tests.rerun.sites import THEMES, Site, counts, documents

METHODS = ("auto", "vem", "gibbs", "polya-urn", "hdp")


# Four tokens are too few for a sampler to tell two topics apart.
@pytest.mark.parametrize(("method", "copies"), [("vem", 1), ("auto", 10)])
def test_a_new_word_is_learned_and_old_ids_keep_their_meaning(empty, method, copies):
    empty.configure(topics=2, method=method)
    empty.write("a", dict(enumerate(["fever cough", "bone graft"] * copies)))
    empty.rerun()
    before = api.load(empty.home.link)
    fever, bone = (next(iter(before.search(word))) for word in ("fever", "bone"))
    assert fever != bone
    empty.write("b", {f"m{number}": "mpox fever" for number in range(20)})
    assert empty.rerun()["words"]["new"]["commonest"] == ["mpox"]
    after = api.load(empty.home.link)
    assert [next(iter(after.search(word))) for word in ("mpox", "fever", "bone")] == [fever, fever, bone]


@pytest.mark.parametrize("method", METHODS)
def test_a_new_theme_gets_a_new_id_and_the_others_keep_ids_and_labels(empty, method):
    settings = Settings(topics=6, method=method)
    empty.write("a", documents(1000))
    empty.call(settings=settings)
    before = empty.themes()
    api.load(empty.home.link).label(before)
    api.load(empty.home.link).themes(named={"Old": list(before)})
    empty.write("b", documents(100, first=1000, themes=["mpox"]) | documents(100, first=2000))
    changes = empty.call(settings=settings)["topics"]
    (born,) = (topic for topic in changes["appeared"] if topic["share"] > 0.01)
    after, labels = empty.themes(), empty.current.model().labels
    assert born["id"] > max(before)
    assert after[born["id"]] == "mpox"
    assert born["id"] not in labels
    grouped = api.load(empty.home.link).themes()
    assert born["id"] in grouped["Other"] and set(grouped["Old"]) == set(labels)
    assert set(labels.values()) == set(THEMES)
    assert all(after[id_] == before[id_] == label for id_, label in labels.items())
    assert f"Appeared   topic {born['id']}" in (empty.home.link / "changes.txt").read_text()
    if method != "hdp":
        assert len(after) == 6
        assert [topic["id"] for topic in changes["ended"]] == list(before.keys() - after.keys())

    empty.write("c", documents(50, first=3000, themes=["mpox"]))
    assert not [topic for topic in empty.call(settings=settings)["topics"]["appeared"] if topic["share"] > 0.01]


def test_a_theme_that_trickles_in_is_found(site):
    for night in range(6):
        site.write(f"c{night}", documents(8, first=2000 + 100 * night, themes=["mpox"]))
        site.call()
    assert site.themes()[5] == "mpox"


def test_a_stock_phrase_is_no_theme(site):
    site.write("c", {id_: f"{text} notice retracted" for id_, text in documents(300, first=2000).items()})
    assert site.call()["topics"]["appeared"] == []


def test_an_id_is_not_reused_after_a_rollback(site):
    site.write("c", documents(100, first=2000, themes=["mpox"]))
    site.call()
    assert site.themes()[5] == "mpox"
    kept = min(site.themes())
    api.load(site.home.link).label({kept: "named later", 5: "pox"})
    assert site.rerun("--rollback") == {"version": 1}
    assert site.current.model().labels == {kept: "named later"}
    assert "no earlier version" in site.cron("--rollback", status=2).stderr
    site.write("c", documents(100, first=2000, themes=["zika"]))
    assert counts(site.call()) == ("published", 100, 0, 0, 1100)
    assert site.themes()[6] == "zika"
    assert site.rerun("--rollback-to", 2) == {"version": 2}
    assert site.current.model().labels[5] == "pox"


@pytest.mark.parametrize("others", [0, 1000])
def test_seeded_topics_hold(empty, others):
    settings = Settings(topics=6, seed_words={"cardiac": ["heart0"], "vessels": ["heart1"]})
    empty.write("a", documents(1000))
    empty.call(settings=settings)
    seeded = empty.current.model().seeded
    empty.write("b", documents(100, first=1000, themes=["mpox"]) | documents(others, first=2000))
    empty.call(settings=settings)
    model = api.load(empty.home.link)
    assert model.trained.seeded == seeded
    assert list(model.search("heart0")) == [seeded["cardiac"]]
    assert list(model.search("heart1")) == [seeded["vessels"]]


def test_a_topic_that_turns_to_another_theme_loses_its_id(site):
    old = replace(site.current.model(), labels={0: "first"})
    table = old.model.rows.to_dense()
    other = next(id_ for id_, theme in site.themes().items() if theme != site.themes()[0])
    table[:, 0] = table[:, other]
    new = renumber_changed_topics(
        old, replace(old, model=Model.of(Rows.from_dense(table), old.model.unit, old.model.alpha, 0.01))
    )
    assert (new.topic_ids.tolist(), new.labels) == ([1, 2, 3, 4, 5], {})


def test_steadying_keeps_each_words_total(site):
    old = site.current.model()
    table = np.roll(old.model.rows.to_dense(), 1, axis=1) * np.arange(old.model.n_words)[:, None]
    new = replace(old, model=Model.of(Rows.from_dense(table), old.model.unit, old.model.alpha, 0.01))
    steady = blended(old, new, 0).model
    tokens = steady.rows.to_dense() * steady.unit
    assert tokens.sum(axis=1) == pytest.approx(table.sum(axis=1) * old.model.unit, abs=0.05)
    assert tokens[1] == pytest.approx(
        (0.75 * old.model.rows.to_dense()[1] + 0.25 * table[1]) * old.model.unit, abs=0.01
    )


def test_a_worse_model_is_kept_aside_until_it_is_resolved(site):
    site.write("c", documents(50, first=2000))
    site.configure(eta=1000)
    for _ in range(2):
        assert counts(site.rerun(status=3)) == ("refused", 50, 0, 0, 1050)
        assert site.home.numbers() == [1]
    assert Run(site.home.refused).corpus().manifest.documents == 1050
    assert json.loads((site.home.refused / "changes.json").read_text())["gate"]["worsening"] > 0.02
    site.configure()
    assert counts(site.rerun()) == ("published", 50, 0, 0, 1050)
    assert not site.home.refused.exists()
    site.configure(eta=1000)
    assert site.rerun("--force")["status"] == "published"


def test_the_same_documents_stay_held_out(site):
    def held_out():
        return {int(key) for part in site.current.corpus().read(part="held_out") for key in part.keys if key < 1000}

    before = held_out()
    site.write("c", documents(500, first=2000))
    site.call()
    assert held_out() == before
    assert 20 < len(before) < 80


def test_another_number_of_topics_is_refused(site):
    with pytest.raises(InputError, match="asks for 9 topics"):
        site.call(settings=Settings(topics=9))


def test_the_first_version_takes_over_the_ids_and_labels_of_a_run(site):
    site.write("c", documents(100, first=2000, themes=["mpox"]))
    site.call()
    api.load(site.home.link).label({5: "pox"})
    themes = site.themes()
    shutil.copytree(site.home.link, site.folder / "run")
    shutil.rmtree(site.home.folder)
    site.configure(init="run")
    assert site.rerun()["version"] == 1
    assert (site.themes(), site.current.model().labels) == (themes, {5: "pox"})
    shutil.rmtree(site.folder / "run")
    site.write("d", documents(10, first=3000))
    assert site.rerun()["version"] == 2


def test_small_losses_do_not_add_up_past_the_limit(site):
    def step(eta, **options):
        return site.call(settings=Settings(topics=5, eta=eta), **options)

    total = 1
    for eta in np.arange(1, 20) * 0.5:
        result = step(eta)
        if result["status"] == "refused":
            break
        total *= 1 + result["gate"]["worsening"]
    assert result["status"] == "refused"
    assert result["gate"]["worsening"] < 0.02 < result["gate"]["accumulated"]
    assert 1.005 < total <= 1.02
    assert step(eta, force=True)["gate"]["forced"]
    after_force = step(eta + 0.1)
    assert (after_force["status"], after_force["gate"]["carried"]) == ("published", 0)


def test_a_gain_makes_up_for_earlier_losses_and_excuses_no_later_one():
    assert gate.Comparison(50, 1000, 100, 99, carried=0.015).accumulated == pytest.approx(0.00485)
    assert gate.Comparison(50, 1000, 100, 90, carried=0.015).accumulated == 0
    assert not gate.Comparison(50, 1000, 100, 99, carried=0.5).exceeds(0.02)


def test_a_growing_home_withholds_no_more_than_a_new_one(site, monkeypatch):
    monkeypatch.setattr(gate, "HELD_OUT_DOCUMENTS", 30)
    site.write("c", documents(200, first=2000))
    site.call()
    assert site.current.corpus().holdout == gate.default_holdout(1200) == 0.025
    (site.input / "c.jsonl").unlink()
    site.call(allow_deletions=True)
    assert site.current.corpus().holdout == 0.025


def test_documents_that_only_change_their_ids_do_not_judge_the_model(site):
    site.write("a", {f"renamed{id_}": text for id_, text in documents(800).items()})
    assert site.call(allow_deletions=True)["gate"]["documents"] < 20


@pytest.mark.parametrize("method", METHODS)
def test_topics_keep_their_ids_when_the_collection_outgrows_them(empty, method):
    settings = Settings(topics=4, method=method)
    empty.write("a", documents(200))
    empty.call(settings=settings)
    before = empty.themes()
    empty.write("b", documents(400, first=200))
    assert empty.call(settings=settings)["status"] == "published"
    assert before.items() <= empty.themes().items()


def test_a_home_grown_from_a_few_abstracts_is_as_good_as_a_new_one(tmp_path, data):
    with gzip.open(data / "pubmed/abstracts.jsonl.gz", "rt") as file:
        lines = list(islice(file, 6200))
    settings, grown, new = Settings(topics=20), Site(tmp_path / "grown"), Site(tmp_path / "new")
    for site, sizes in ((grown, np.geomspace(30, 4200, 10).round().astype(int)), (new, [4200])):
        for size in sizes:
            (site.input / "a.jsonl").write_text("".join(lines[:size]))
            site.call(settings=settings)
    (tmp_path / "test.jsonl").write_text("".join(lines[4200:]))
    split(tmp_path / "test.jsonl", tmp_path / "test")
    ours, theirs = complete_corpus([grown.current.model(), new.current.model()], Corpus(tmp_path / "test"))
    assert ours.perplexity < 1.01 * theirs.perplexity


def planted(topics):
    """Each topic has 1,000 tokens of one of 500 words, except that topics 1 and 2 are small and alike."""
    words, tokens = np.arange(topics) % 500, np.full(topics, 1000)
    words[2], tokens[1:3] = 1, (10, 5)
    model = Model.of(Rows.from_entries(words, np.arange(topics), tokens, (501, topics)), 1, np.ones(topics), 0.01)
    terms = Texts.of(map(str, range(501)))
    return TrainedModel(model, "auto", np.arange(topics), topics, {}, terms, terms, {})


def subject_of(tokens):
    return Subject(np.array([500]), np.append(np.zeros(500), tokens))


@pytest.mark.parametrize(("share", "ids"), [(0.09, [0, 1, 2, 3]), (0.11, [0, 1, 3, 4])])
def test_a_theme_needs_a_tenth_of_a_mean_topic(share, ids):
    old = planted(4)
    new = with_new_subjects(old, [subject_of(share * old.model.topic_tokens.mean())], Settings())
    assert new.topic_ids.tolist() == ids


def test_very_many_topics_are_not_compared_in_all_pairs(monkeypatch):
    monkeypatch.setattr("lda_cluster.rerun.start.MOST_COMPARED_TOPICS", 100)
    topics = 3000
    old = planted(topics)
    renumber_changed_topics(old, old)  # imports SciPy
    tracemalloc.start()
    try:
        new = renumber_changed_topics(old, with_new_subjects(old, [subject_of(1000)], Settings()))
        changes = summary.topic_changes(old, new)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < topics**2
    assert [(topic["id"], topic["words"]) for topic in changes["appeared"]] == [(topics, ["500"])]
    assert (len(changes["ended"]), changes["drifted"]) == (1, [])
    assert new.model.totals.sum() == old.model.totals.sum() + 1000
