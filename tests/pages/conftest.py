from types import SimpleNamespace

import numpy as np
import pytest

import lda_cluster
from lda_cluster.store.corpus import Corpus
from tests.analysis.runs import THEMES, write_run
from tests.pages import browser

JOURNAL = "Proceedings of the International Conference on Application and Theory of Petri Nets, Part {}"
FILLERS = [f"filler{letter}{other}" for letter in "ab" for other in "abcdefghijklmnopqrtuvwxyz"]
WORDS = [
    ["patients", *THEMES[0], "quality", "pain", "tax", "double", *FILLERS],
    ["patients", *THEMES[1], "life", "café", "blind", "AIDS", "hepatitis_b", "policy"],
    ["patients", *THEMES[2], "quality", "aid", "hepatitis_c"],
]
IDS = [4, 7, 9, 12]  # the last is a twin of 9


def records(count=240):
    """The first is alone in its year and its journal, and is all of topic 4."""
    random = np.random.default_rng(0)
    for number in range(count):
        theme = number % 3
        words = [*random.choice(WORDS[theme], 30), *random.choice(WORDS[0], number % 7), *["patients"] * 6]
        yield {
            "id": f"doc{number}",
            "title": f"Study {number}",
            "abstract": ", ".join(words).replace("_b", " B").replace("_c", " C"),
            "year": 2001 + number % 8 + 2 * theme if number else 2000,
            "journal": JOURNAL.format(number % 21 if number else "Z"),
            "doi": f"10.1000/a<{number}>#b",
            "owner": "Private",
        }


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A model whose counts are written down, and its report."""
    folder = tmp_path_factory.mktemp("study")
    lda_cluster.split(list(records()), folder / "corpus", language="english", extra_stopwords=["study"])
    stored = Corpus(folder / "corpus").vocabulary
    spellings = stored.spellings.take(stored.kept_ids).tolist()
    counts = np.zeros((4, len(spellings)))
    for row, words, size in zip(counts, [*WORDS, WORDS[2]], [600, 4000, 1100, 1000], strict=True):
        row[list(map(spellings.index, words))] = size / np.arange(1, len(words) + 1)
    model = write_run(folder / "run", folder / "corpus", counts, ids=IDS, labels={9: "Skeleton"})
    model.report(folder / "report.html", by=["year", "journal"])
    return SimpleNamespace(model=model, folder=folder, report=folder / "report.html")


@pytest.fixture(scope="session", params=[browser.chromium, browser.firefox])
def window(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        yield browser.Page(driver, downloads)


@pytest.fixture
def page(window):
    yield window
    window.close()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "firefox" in item.name and item.get_closest_marker("alike_in_all_browsers"):
            item.add_marker("thorough")
