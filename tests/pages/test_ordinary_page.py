"""Keys, Back, links, zoom, narrow windows and printing."""

import base64
from itertools import combinations

import numpy as np
import pypdfium2
import pytest
from selenium.webdriver.common.keys import Keys

from tests.analysis.runs import write_run
from tests.pages.browser import NARROW, WIDE
from tests.pages.conftest import JOURNAL
from tests.pages.test_drawn_values import LISTED_IDS

VIEWS = [
    "topic=9",
    "topic=4&column=journal&search=bone",
    "search=zzz",
    "view=compare&compare=4,7,9",
    "view=compare&compare=4,7&column=journal",
    "view=groups&column=journal",
    "view=groups&value=2005",
    "view=map",
    "view=training",
    "view=about",
]


def test_keys_do_what_they_do_on_any_page(page, study):
    page.open(study.report).element("#show").send_keys(Keys.TAB)
    assert page.focused().startswith("7 ")
    assert page.press(Keys.TAB).focused().startswith("9 ")
    assert page.press(Keys.TAB * 3).focused() == "SVG"
    page.element("#list a", "Skeleton").send_keys(Keys.ENTER)
    assert (page.focused(), page.text("#topic-name")) == ("topic-name", "Topic 9: Skeleton")
    assert page.press(Keys.TAB, Keys.ENTER).focused().startswith("9 ")


def test_the_address_holds_the_state(page, study):
    def state():
        controls = page.each("[name]", "e.value")
        return controls, page.texts(LISTED_IDS), page.texts("#topic-name, .bar-label, [aria-current=page]")

    page.open(study.report)
    states = [state()]
    for step in (
        lambda: page.type("#search", "patients"),
        lambda: page.click("#list a", "insulin"),
        lambda: page.element("[name=relevance]").send_keys(Keys.LEFT * 7),
        lambda: page.select("[name=column]", "journal"),
        lambda: page.click("#words a", "glucose"),
        lambda: page.click("#map-tab"),
    ):
        step()
        states.append(state())
    assert len(set(map(str, states))) == len(states)
    page.reload()
    while len(states) > 1:
        assert state() == states.pop()
        page.back()
    assert [state()] == states


@pytest.mark.alike_in_all_browsers
def test_an_address_that_names_nothing_says_so(page, study):
    page.open(study.report, "topic=99")
    assert "This model has no topic “99”" in page.text("#topic-notice") and not page.texts("#topic-name")
    for address, said in {
        "view=compare&compare=4,99": "no topic “99”",
        "view=groups&value=1066": "no group “1066”",
        "column=owner": "no column “owner”",
        "view=constructor&sort=toString&show=x&relevance=7&order=x": "no view “constructor”",
    }.items():
        assert said in page.go(address).text("[role=status]")


def test_a_link_to_a_topic_shows_it_in_a_narrow_window(page, study):
    page.open(study.report, "topic=12", NARROW)
    assert page.is_in_view("#topic-name") and page.text("#topic-name").startswith("Topic 12:")
    page.click("#words a", "spine")
    assert page.is_in_view("#search") and page.texts(LISTED_IDS) == ["9", "12"]
    assert page.click("#list a", "Skeleton").is_in_view("#topic-name")
    assert page.click("a", "All topics").is_in_view("#search")


def test_sorting_and_filtering_keep_the_topic_and_the_order(page, study):
    page.open(study.report)
    assert page.texts(LISTED_IDS) == ["7", "9", "12", "4"]
    page.click("#list a", "Skeleton").select("#sort", "id")
    for step, ids in [
        (lambda: None, ["4", "7", "9", "12"]),
        (lambda: page.type("#search", "quality"), ["4", "9", "12"]),
        (lambda: page.select("#show", "duplicate"), ["9", "12"]),
        (lambda: page.select("#sort", "smallest"), ["12", "9"]),
    ]:
        step()
        assert page.texts(LISTED_IDS) == ids
        assert page.text("#topic-name") == "Topic 9: Skeleton" and "Skeleton" in page.text("#list [aria-current]")


def overlap(one, other):
    return all(min(one[end], other[end]) - max(one[start], other[start]) > 1 for start, end in SIDES)


SIDES = ("left", "right"), ("top", "bottom")
LABELS = ".bar-label, .bar-text, .track, .plot text, nav a, label, .downloads button"


@pytest.mark.parametrize(("size", "text_size"), [(WIDE, "200%"), (NARROW, "100%")])
def test_labels_never_overlap_or_leave_the_window(page, study, size, text_size):
    page.open(study.report, size=size).run("document.documentElement.style.fontSize = arguments[0]", text_size)
    for address in VIEWS:
        labels = zip(page.go(address).texts(LABELS), page.boxes(LABELS), strict=True)
        assert [(a, b) for (a, one), (b, other) in combinations(labels, 2) if overlap(one, other)] == [], address
        assert page.run("document.documentElement.scrollWidth <= innerWidth"), address
    assert min(box["height"] for box in page.go("topic=9").boxes(".xtick text")) > 0.11 * int(text_size[:-1])


@pytest.mark.alike_in_all_browsers
def test_axe_finds_no_serious_fault(page, study):
    page.open(study.report)
    assert {address: faults for address in VIEWS if (faults := page.go(address).serious_faults())} == {}


def test_printing_gives_a_handout(page, study):
    page.open(study.report, "topic=7")
    for address, expected in {
        "topic=7": ["Skeleton", "Topic 7: patients", "2012", "Documents that are most about it"],
        "view=groups&column=journal": [JOURNAL.format("Z")[-6:]],
        "view=map": ["9 Skeleton", "7 patients"],
    }.items():
        document = pypdfium2.PdfDocument(base64.b64decode(page.go(address).driver.print_page()))
        # Only text that lies on its sheet is found.
        text = " ".join(" ".join(sheet.get_textpage().get_text_bounded().split()) for sheet in document)
        assert all(part in text for part in expected) and "Download" not in text and len(document) <= 4, text


def test_a_long_list_has_pages_and_opens_on_the_chosen_topic(page, study, tmp_path):
    counts = np.outer(np.arange(250, 0, -1), study.model.topic_word()[0]) * 1000
    write_run(tmp_path / "run", study.folder / "corpus", counts).report(tmp_path / "report.html", by="none")
    page.open(tmp_path / "report.html", "topic=170")
    assert page.text("#pages").startswith("101 to 200 of 250") and page.is_in_view("#list [aria-current]")
    assert page.click("#pages a", "Next").texts(LISTED_IDS) == list(map(str, range(200, 250)))
    assert page.select("#sort", "smallest").text("#list [aria-current]").startswith("170 ")
    assert len(page.table("#list-downloads button")) == 250
