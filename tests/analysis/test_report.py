import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from scipy.sparse import csr_matrix

import lda_cluster
from lda_cluster import InputError
from lda_cluster.analysis.layout import lay_out
from lda_cluster.analysis.sweep import sweep
from tests.analysis.runs import data_of, themed_records, write_run

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, "--disable-component-update"])


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails on any message in the console, any dialog, and any other request."""
    page, problems = browser.new_page(viewport={"width": 1366, "height": 800}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda problem: problems.append(str(problem)))

    def open_page(path):
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector(".main-svg")
        return page

    yield open_page
    page.close()
    assert problems == []


def point_at(page, selector):
    box = page.locator(selector).first.bounding_box()
    place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*place)
    page.wait_for_selector(".hovertext")
    return place


def test_search_knows_acronyms_and_kinds(tmp_path, visit):
    lda_cluster.split(["with AIDS, aid, hepatitis B, hepatitis C, policy"], tmp_path / "corpus")
    write_run(tmp_path / "run", tmp_path / "corpus", np.eye(5) * 100).report(tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    for query, topic in [("AIDS", "0"), ("aid", "1"), ("Hepatitis B", "2"), ("hepatitis-c", "3"), ("policies", "4")]:
        page.fill("#search", query)
        expect(page.locator("#list td:first-child").first).to_have_text(topic)


def test_click_sort_search_and_slide(themed, tmp_path, ldacluster, visit):
    themed.label({9: "Skeleton"})
    ldacluster("report", "run", "--out", "report.html", "--by", "year", "--by", "journal")
    page = visit(tmp_path / "report.html")
    ids, name, words = page.locator("#list td:first-child"), page.locator("#name"), page.locator("#words button")
    expect(ids).to_have_text(["7", "9", "4"])
    expect(page.locator("#list td:nth-child(3)")).to_have_text(["70.0%", "20.0%", "10.0%"])
    page.click("th[data-key=id]")
    expect(ids).to_have_text(["4", "7", "9"])

    page.click("#list tr[data-id='4']")
    expect(name).to_have_text("Topic 4: patients, insulin, glucose, diabetes")
    expect(page.locator("#documents li")).to_have_count(5)
    assert all(int(id_[3:]) % 3 == 0 for id_ in page.locator("#documents .note").all_inner_texts())
    page.mouse.click(*point_at(page, "#map .point >> nth=1"))
    expect(name).to_have_text("Topic 9: Skeleton")

    page.fill("#relevance", "0.3")
    expect(words).to_have_text(themed.topics(15, relevance=0.3)[2].words)
    assert words.first.inner_text() != "patients"
    for query, found in [("Retin", ["7"]), ("doses", ["4"]), ("skel", ["9"]), ("7", ["7"]), ("bone lens", [])]:
        page.fill("#search", query)
        expect(ids).to_have_text(found)
        expect(page.locator("#lacking")).to_be_hidden()
    page.fill("#search", "retina <b>zzzz")
    expect(page.get_by_text("No topic has “<b>zzzz” among its top words.")).to_be_visible()
    page.fill("#search", "")
    expect(page.locator("#left-out")).to_be_empty()
    page.select_option("#facet", "journal")
    expect(page.locator("#facet-chart .ytick").first).to_contain_text("Eye")

    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360")
    page.click("#list tr[data-id='9']")
    expect(name).to_be_in_viewport()


def test_markup_in_any_text_stays_text(tmp_path, visit):
    markup = "</script><script>alert(1)</script><img/src=x/onerror=alert(2)><a/href='x'>a</a><!--%{x}&lt;"
    word = "</script><script>alert(3)</script>"
    records = [
        {
            "id": f"{markup}{number}",
            "text": f"{markup} {f'{word} ' * 9}{record['text']}",
            markup: f"<b>{number % 2}</b>",
        }
        for number, record in enumerate(themed_records(60))
    ]
    lda_cluster.split(records, tmp_path / "corpus", tokenised=True)
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=1, nodes=1, launcher="local")
    model.label({0: markup})
    model.report(tmp_path / "report.html", title=markup, by=markup)
    page = visit(tmp_path / "report.html")
    for selector in ("#title", "#name", "#list", "#facet", "#documents p >> nth=0", "#documents p >> nth=1"):
        expect(page.locator(selector)).to_contain_text(markup)
    expect(page.locator("#words button").first).to_have_text(word)
    expect(page.locator("#facet-chart .ytick").first).to_contain_text(re.compile("<b>[01]</b>"))
    point_at(page, "#map .point")
    expect(page.locator(".hovertext")).to_contain_text(markup[:50])
    assert (page.locator("img, a").count(), page.locator("script").count()) == (0, 4)

    page.click("#training-tab")
    expect(page.locator("#time")).to_contain_text("Workers reading files")
    expect(page.locator("#convergence .point")).to_have_count(len(model.run.progress()["iterations"]))
    assert str(tmp_path) not in (tmp_path / "report.html").read_text()


def test_a_chart_says_which_documents_it_leaves_out(tmp_path, visit):
    records = themed_records(60)
    for number, record in enumerate(records):
        record["year"] = {0: "", 1: "", 2: "in press"}.get(number, record["year"])
        record["journal"] = f"Annals {number}" if number else ""
    lda_cluster.split(records, tmp_path / "corpus")
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=2)
    model.report(tmp_path / "report.html", by=["year", "journal"])
    page = visit(tmp_path / "report.html")
    expect(page.locator("#left-out")).to_have_text("3 of 60 documents have no date.")
    page.select_option("#facet", "journal")
    said = "1 of 60 documents has no value. 29 have none of the 30 commonest values."
    expect(page.locator("#left-out")).to_have_text(said)


def test_the_sweep_page(themed_corpus, tmp_path, visit):
    result = sweep(themed_corpus, tmp_path / "out", [1, 3], seeds=2)
    page = visit(tmp_path / "out/sweep.html")
    expect(page.locator("tr.chosen td").first).to_have_text(str(result.recommended))
    for chart, points in {"linked": 4 + 2 + 1, "perplexity": 4 + 2 + 1, "npmi": 4 + 2 + 1, "stability": 2 + 1}.items():
        expect(page.locator(f"#{chart} .point")).to_have_count(points)


def test_shares_by_date_and_category_are_those_of_infer(themed, tmp_path):
    themed.report(tmp_path / "report.html", by=["year", "journal"])
    facets, proportions = data_of(tmp_path / "report.html")["facets"], themed.transform()
    assert [(facet["name"], facet["kind"]) for facet in facets] == [("year", "date"), ("journal", "category")]
    for facet in facets:
        cells = np.array([str(record[facet["name"]]) for record in themed_records()])
        expected = [proportions[cells == label].mean(axis=0) for label in facet["labels"]]
        assert np.transpose(facet["shares"]) == pytest.approx(np.array(expected), abs=1e-5)
        assert sum(facet["documents"]) == 240


def test_options(themed, tmp_path):
    out = tmp_path / "report.html"
    themed.report(out, by="Journal", documents=0, sample=100)
    data = data_of(out)
    (facet,) = data["facets"]
    assert facet["name"] == "journal" and 70 < data["sampled"] == sum(facet["documents"]) < 130
    assert not any(topic["documents"] for topic in data["topics"])
    with pytest.raises(InputError, match=r"no column 'yr'. Its columns are: year, journal"):
        themed.report(out, by=["yr"])
    with pytest.raises(InputError, match=r"must end in \.html"):
        themed.report(tmp_path / "run/model.bin")


@pytest.mark.parametrize("groups", [2, 30])
def test_the_map_keeps_similar_topics_together(groups):
    random, group = np.random.default_rng(0), np.arange(4 * groups) % groups
    vectors = np.sqrt(
        random.dirichlet(np.full(900, 0.02), groups)[group] + random.dirichlet(np.full(900, 0.02), len(group))
    )
    places = lay_out(csr_matrix(vectors / np.sqrt(2)))
    distances = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(len(group))
    assert np.abs(places).max() <= 1
    assert np.mean(group[distances.argmin(axis=1)] == group) > 0.95
