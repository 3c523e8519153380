import re

import pytest

from tests.pages.conftest import FILLERS
from tests.pages.test_drawn_values import LISTED_IDS

QUERIES = ["taxes", "Taxing", "quality of life", "double-blind", '"bone"', "“retinas”", "cafe", "CAFÉS", "policies"]
QUERIES += [
    "AIDS",
    "aids",
    "Hepatitis B",
    "hepatitis-c",
    "patient's",
    "bone, graft",
    "pains",
    "bone & graft",
    FILLERS[-1],
]


def test_the_page_finds_what_the_command_finds(page, study):
    page.open(study.report)
    assert FILLERS[-1] not in {word for low in (0, 1) for topic in study.model.topics(15, low) for word in topic.words}
    for query in QUERIES:
        found = study.model.search(query)
        page.type("#search", query)
        assert page.texts(LISTED_IDS) == list(map(str, found)), query
        shares = [int(re.search(r"\d+", remark)[0]) / 100 for remark in page.texts("#list small")]
        assert shares == pytest.approx(list(found.values()), abs=0.0051), query
        assert page.text("#topic-name").startswith(f"Topic {next(iter(found))}:")
    for query, ids in {"skeleton": ["9"], "12": ["12"]}.items():
        assert page.type("#search", query).texts(LISTED_IDS) == ids


def test_it_says_that_nothing_was_found(page, study):
    page.open(study.report, "topic=4")
    for query, lacking in {
        "painting": "painting",
        "retina zzzz": "zzzz",
        "of": "of",
        "???": "???",
        "reti": "reti",
    }.items():
        page.type("#search", query)
        assert f"Nothing was found. The model has no word “{lacking}”" in page.text("#found")
        assert page.texts(LISTED_IDS) == page.texts("#topic-name") == []
    assert page.click("#found a", "retina").texts(LISTED_IDS) == ["7"]
    assert "You chose this topic earlier" in page.text("#topic-notice")
    page.type("#search", "zzzz").click("#groups-tab").select("#value", "2005").click("#groups .bar-label a", "7:")
    assert page.text("#topic-name").startswith("Topic 7:")
    page.go("topic=4&search=bone")
    assert page.type("#search", "").text("#topic-name").startswith("Topic 4:")
    assert page.text("#topic-notice") == ""
