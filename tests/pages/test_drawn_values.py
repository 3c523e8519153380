"""What the pages draw is what the commands print."""

import json
import re

import numpy as np
import pytest

import lda_cluster
from lda_cluster.analysis.sweep import sweep
from tests.analysis.runs import printed
from tests.pages.conftest import JOURNAL, records

LISTED_IDS = "#list a > :first-child"


def effects(model, topic, **question):
    """By value, each row of a group's or a period's share."""
    rows = [row for row in model.effects(topic=topic, **question) if "over" in question or row.term.startswith("mean(")]
    return {row.term.partition("=")[2].removesuffix(")" * ("by" in question)): row for row in rows}


def lengths(page, selector, side="width"):
    return np.array([box[side] for box in page.boxes(selector)])


def assert_in_proportion(drawn, values):
    values = np.array(values)
    assert drawn == pytest.approx(values * drawn.max() / values.max(), abs=0.1)


def test_a_words_bars_are_in_proportion(page, study):
    page.open(study.report, "topic=4")
    (topic,) = json.loads(printed("topics", study.folder / "run", "--topic", 4, "--words", 15, "--json"))["topics"]
    assert page.texts("#words .bar-label") == topic["words"]
    dark, pale = lengths(page, "#words .bar"), lengths(page, "#words .total")
    assert dark / dark[0] == pytest.approx(np.divide(topic["probabilities"], topic["probabilities"][0]), abs=0.003)
    assert dark / pale == pytest.approx([study.model.search(word)[4] for word in topic["words"]], abs=0.02)
    assert dark[0] / pale[0] < 0.11
    shown = [float(text.rstrip("%")) / 100 for text in page.texts("#words .bar-text")]
    assert shown == pytest.approx(topic["probabilities"], abs=0.0005)
    for relevance in (0, 0.3):
        page.go(f"topic=4&relevance={relevance}")
        assert page.texts("#words .bar-label") == study.model.topics(15, relevance)[0].words


def test_groups_are_led_by_the_true_leaders_and_named_in_full(page, study):
    page.open(study.report, "topic=7&column=journal")
    rows = effects(study.model, 7, by="journal")
    ranked = sorted(rows, key=lambda name: -rows[name].estimate)
    assert page.texts("#shares .bar-label a") == ranked[:12]
    assert "12 values with the highest shares; 10 with lower ones are not drawn" in page.text("#shares .note")
    page.click("#shares a", "Show all 22")
    names = page.texts("#shares .bar-label a")
    assert sorted(names) == sorted(rows) and not any(page.each(".bar-label", "e.scrollWidth > e.clientWidth"))
    assert_in_proportion(lengths(page, "#shares .bar"), [rows[name].estimate for name in names])
    scale = lengths(page, "#shares .bar").max() / rows[ranked[0]].estimate
    with_interval = [rows[name] for name in names if rows[name].n > 1]
    starts = lengths(page, "#shares .interval", "left") - lengths(page, "#shares .bar", "left")[0]
    assert starts == pytest.approx([scale * row.low for row in with_interval], abs=0.2)
    assert page.texts("#shares .bar-text")[0] == "{:.1f}% ({:.1f}–{:.1f})".format(
        *(100 * getattr(rows[ranked[0]], name) for name in ("estimate", "low", "high"))
    )
    assert page.texts("#shares li:has(.hollow) .bar-label") == [f"{JOURNAL.format('Z')} 1 document"]
    for row in page.table("#shares button"):
        own = rows[row["journal"]]
        taken_out = [float(row[name]) if row[name] else None for name in ("estimate", "low", "high", "n")]
        assert taken_out == pytest.approx([own.estimate, own.low, own.high, own.n], abs=1e-6)


def test_a_period_shows_how_many_documents_stand_behind_it(page, study):
    page.open(study.report, "topic=4")
    rows = list(effects(study.model, 4, over="year").values())
    assert rows[0].n == 1
    heights = np.array([box["top"] + box["height"] / 2 for box in page.boxes("#shares .scatterlayer .point")])
    slope, offset = np.polyfit([row.estimate for row in rows], heights, 1)
    assert slope < 0 and heights == pytest.approx([offset + slope * row.estimate for row in rows], abs=0.6)
    assert lengths(page, "#shares .barlayer .point", "height") == pytest.approx(
        np.array([row.n for row in rows]) * lengths(page, "#shares .barlayer .point", "height")[-1] / rows[-1].n,
        abs=1.2,
    )
    bottoms = [box["bottom"] for box in page.boxes("#shares .yerror") if box["height"]]
    assert bottoms[-len(rows) + 1 :] == pytest.approx([offset + slope * row.low for row in rows[1:]], abs=1.5)
    # The lone document is a hollow point, and the line starts after it.
    assert page.each("#shares .scatterlayer .point", "e.style.fill === 'none'") == [row.n == 1 for row in rows]
    assert page.boxes("#shares .js-line")[0]["left"] > page.boxes("#shares .scatterlayer .point")[0]["right"]


def test_a_view_starts_from_a_column(page, study):
    journal = JOURNAL.format(1)
    page.open(study.report).click("#groups-tab").select("select[name=column]", "journal").select("#value", journal)
    rows = {id_: effects(study.model, id_, by="journal")[journal] for id_ in (4, 7, 9, 12)}
    page.select("select[name=order]", "largest")
    ids = [int(name.partition(":")[0]) for name in page.texts("#groups .bar-label")]
    assert ids[0] == 7 and ids == sorted(ids, key=lambda id_: -round(rows[id_].estimate, 6))
    assert_in_proportion(lengths(page, "#groups .bar"), [rows[id_].estimate for id_ in ids])
    assert f"({rows[7].n} documents)" in page.text("#groups h3")
    page.click("#groups a", "See all groups")
    leaders = dict(zip(page.texts(".group h3 a"), page.texts(".group h3 + p"), strict=True))
    assert leaders[JOURNAL.format("Z")] == "One document is too few to tell."
    assert leaders[journal].startswith(f"7: patients, retina, scan {rows[7].estimate:.1%} against")


@pytest.mark.alike_in_all_browsers
def test_a_duplicate_is_listed_and_compared_with_its_twin(page, study):
    flagged = {topic.id: topic for topic in study.model.evaluate().topics if "duplicate" in topic.flags}
    page.open(study.report).select("#show", "duplicate")
    assert page.texts(LISTED_IDS) == ["9", "12"] == list(map(str, flagged))
    assert "nearly the same words as topic 12: patients, bone, graft" in page.text("#facts")
    assert page.texts(".measures b") == [
        f"{flagged[9].share:.1%}",
        f"{flagged[9].npmi:.2f}",
        f"{flagged[9].exclusivity:.2f}",
    ]
    assert all(len(meaning) > 40 for meaning in page.texts(".measures dd"))
    page.click("#facts a", "Compare the two").select("#add-topic", "7").click("#add")
    assert page.texts("#compared-words h4 a") == [
        "9: Skeleton",
        "12: patients, bone, graft",
        "7: patients, retina, scan",
    ]
    assert page.texts("#compared-words .card:last-child mark") == ["patients"]
    page.select("#compare-view select[name=column]", "journal")
    shares = [effects(study.model, id_, by="journal") for id_ in (9, 12, 7)]
    expected = [own[name].estimate for name in page.texts("#compared-shares .bar-label a") for own in shares]
    assert_in_proportion(lengths(page, "#compared-shares .bar"), expected)


@pytest.mark.alike_in_all_browsers
def test_a_document_has_its_title_date_journal_and_link(page, study):
    page.open(study.report, "topic=7")
    best, by_id = study.model.best_documents()[7], {record["id"]: record for record in records()}
    assert page.texts("#documents li > b") == [f"{one.proportion:.0%}" for one in best]
    assert page.texts("#documents h4") == [by_id[one.id]["title"] for one in best]
    first = by_id[best[0].id]
    cited = f"journal: {first['journal']} · year: {first['year']} · doi:{first['doi']} · document {first['id']}"
    assert page.texts("#documents li .note")[0] == cited
    assert page.each("#documents a", "e.href")[0] == f"https://doi.org/10.1000/a%3C{first['id'][3:]}%3E%23b"
    assert first["abstract"].startswith(page.texts("#documents li p")[0].removesuffix(" …"))
    assert [row["id"] for row in page.table("#documents button")] == [one.id for one in best]


def test_the_map_has_the_topics_sizes_and_opens_them(page, study):
    page.open(study.report, "view=map")
    shares = sorted((topic.share for topic in study.model.topics()), reverse=True)
    areas = lengths(page, "#map .point") ** 2
    assert areas / areas[0] == pytest.approx(np.divide(shares, shares[0]), abs=0.02)
    page.point_and_click("#map .point")
    assert page.text("#topic-name").startswith("Topic 7:")


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [({}, "Training settled."), ({"method": "vem", "warmup": 0, "iterations": 4}, "Training did not settle.")],
)
def test_training_has_a_verdict_and_settings(page, study, tmp_path, settings, verdict):
    model = lda_cluster.train(study.folder / "corpus", tmp_path / "run", topics=3, seed=5, **settings)
    model.report(tmp_path / "report.html")
    page.open(tmp_path / "report.html", "view=training")
    assert page.text("#verdict").startswith(verdict)
    assert ("more --iterations" in page.text("#verdict")) == bool(settings)
    drawn = page.each("#stages .js-plotly-plot", "e.data[0].y")
    assert np.concatenate(drawn) == pytest.approx([one["objective"] for one in model.run.progress()["iterations"]])
    assert (
        page.text("#config").partition("train:")[2] == " ".join(model.describe().config.split()).partition("train:")[2]
    )
    assert page.go("view=about").text("#paragraph") == model.describe().paragraph


def test_a_sweeps_reason_follows_from_its_table_and_its_spread_is_drawn(page, study, tmp_path):
    result = sweep(study.folder / "corpus", tmp_path / "out", [2, 3, 12], seeds=2)
    page.open(tmp_path / "out/sweep.html")
    assert page.text("#reason") == result.reason and ("weak choice" in page.text("#recommended")) == result.weak
    assert page.text("tr.chosen th") == f"{result.recommended} (recommended)"
    linked = page.texts("#scores td:nth-child(3) .score > span")
    assert linked == [f"{row.linked:.2f}" for row in result.rows]
    assert re.search(r"best(?: here:)? \(?(\d\.\d\d)", result.reason)[1] == max(linked)
    for measure in ("linked", "perplexity", "npmi"):
        values = [getattr(trial, measure) for trial in result.trials]
        heights = [box["top"] + box["height"] / 2 for box in page.boxes(f"#{measure} .point")][: len(values)]
        assert np.corrcoef(values, heights)[0, 1] < -0.999
    perplexities = sorted(trial.perplexity for trial in result.trials[-2:])
    assert page.texts("#scores td:nth-child(4) small")[-1] == "{:.1f} to {:.1f}".format(*perplexities)
    assert all(f"{heading}. " in page.text("#scores .note") for heading in page.texts("#scores thead th")[2:-1])
    assert page.serious_faults() == []


@pytest.mark.alike_in_all_browsers
def test_a_choice_that_changes_with_the_seed_is_called_weak(page, data, tmp_path):
    lda_cluster.split(data / "formats/biblio/scopus.csv", tmp_path / "corpus")
    result = sweep(tmp_path / "corpus", tmp_path / "out", [3, 5, 7], seeds=3)
    page.open(tmp_path / "out/sweep.html")
    assert page.text("#recommended").endswith("(a weak choice)")
    assert all(str(choice) in page.text("#seeds").partition("Judged alone")[2] for choice in result.seed_choices)
