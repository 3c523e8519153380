"""Figures, numbers and labels leave the page, and users' text stays text."""

import shutil
from xml.etree import ElementTree

import matplotlib.image
import pytest

import lda_cluster
from tests.analysis.runs import printed, themed_records
from tests.pages.conftest import JOURNAL
from tests.pages.test_ordinary_page import VIEWS

MARKUP = "</script><script>alert(1)</script><img/src=x/onerror=alert(2)><a/href='x'>a</a><!--%{x}&lt;$y$"


def text_of(svg):
    return " ".join(" ".join(ElementTree.parse(svg).getroot().itertext()).split())


def test_a_figure_stands_alone(page, study):
    page.open(study.report, "topic=9&column=journal")
    text = text_of(page.download("#shares button", "SVG"))
    assert "Share of topic 9: Skeleton, by journal" in text and "95% confidence interval" in text
    assert all(name in text for name in page.texts("#shares .bar-label a")) and JOURNAL[:40] in text
    assert matplotlib.image.imread(page.download("#words button", "PNG")).shape[1] == pytest.approx(6.9 * 300, abs=2)


def test_labels_go_back_into_the_run(page, study, tmp_path):
    labels = {4: "=SUM(1;2)", 7: 'Eyes, "vision"; @café', 9: "Skeleton", 12: "-1+1"}
    page.open(study.report)
    for id_ in (4, 7, 12):
        page.go(f"topic={id_}").type("#label", labels[id_])
    assert page.reload().text("#topic-name") == "Topic 12: -1+1"
    assert [row["label"] for row in page.table("#save-labels", "")] == ["'=SUM(1;2)", labels[7], "Skeleton", "'-1+1"]
    shutil.copytree(study.folder / "run", tmp_path / "run")
    printed("topics", tmp_path / "run", "--labels", page.downloads / "labels.csv")
    assert lda_cluster.load(tmp_path / "run").trained.labels == labels


def test_a_label_stays_with_its_topic(page, study):
    page.open(study.report, "sort=name").type("#label", "Zebra")
    assert page.texts("#list b") == ["Skeleton", "Zebra"]
    page.go("topic=7")
    assert page.each("#label", "e.value") == [""]


def test_markup_and_formulas_in_any_text_stay_text(page, tmp_path):
    word = "=</script><script>alert(3)</script>"
    records = [
        {
            "id": f"{MARKUP}{number}",
            "text": f"{MARKUP} {f'{word} ' * 9}{record['text']}",
            MARKUP: f"=<b>{number % 2}</b>",
        }
        | {"year": record["year"]}
        for number, record in enumerate(themed_records(60))
    ]
    lda_cluster.split(records, tmp_path / "corpus", tokenised=True)
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=2)
    model.label({0: MARKUP, 1: "@twin"})
    model.report(tmp_path / "report.html", title=MARKUP, by=[MARKUP, "year"], keep=MARKUP)
    page.open(tmp_path / "report.html", "topic=0")
    for selector in ("#title", "#topic-name", "#list", "[name=column]", "#documents p", "#documents .source"):
        assert MARKUP in page.text(selector)
    assert word in page.texts("#words a")
    assert {row[MARKUP] for row in page.table("#shares button")} == {"'=<b>0</b>", "'=<b>1</b>"}
    assert f"'{word}" in [row["word"] for row in page.table("#words button")]
    assert MARKUP in text_of(page.download("#shares button", "SVG")).replace(" ", "")
    assert page.type("#search", word).texts("#words mark") == [word]
    assert MARKUP in page.go("view=compare&compare=0,1&column=year").text(".plot .annotation")
    for address in VIEWS:
        found = page.go(address).run(
            "['script', 'img', 'a[href=x], svg a'].map((tag) => document.querySelectorAll(tag).length)"
        )
        assert found == [4, 0, 0]


@pytest.mark.alike_in_all_browsers
def test_themes_take_the_place_of_topics(page, study, tmp_path):
    shutil.copytree(study.folder / "run", tmp_path / "run")
    lda_cluster.load(tmp_path / "run").themes(named={"Bones": [9, 12]})
    lda_cluster.load(tmp_path / "run").report(tmp_path / "topics.html")
    assert page.open(tmp_path / "topics.html").select("#show", "theme:Bones").texts("#list b") == ["Skeleton"]
    model = lda_cluster.load(tmp_path / "run", themes=True)
    model.report(tmp_path / "themes.html")
    page.open(tmp_path / "themes.html", "topic=0")
    assert page.text("#topic-name") == "Theme 0: Bones" and not page.texts("#label")
    assert "It joins these topics: Skeleton; 12 patients, bone, graft." in page.text("#facts")
    rows = page.go("view=compare&compare=0,1").table("#compared-shares button")
    assert [float(row["estimate"]) for row in rows] == pytest.approx(
        [row.estimate for row in model.effects(over="year")], abs=1e-6
    )
