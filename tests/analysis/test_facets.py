import pytest

import lda_cluster
from lda_cluster.analysis.facets import make_facet, parse_date


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2019", (2019,)),
        ("2019.0", (2019,)),
        ("2019-03", (2019, 3)),
        ("2019/03/07", (2019, 3, 7)),
        ("20190307", (2019, 3, 7)),
        ("2019-03-07T10:00:00Z", (2019, 3, 7)),
        ("2019 Mar 7", (2019,)),
        ("01/02/2024", (2024,)),
        ("01.02.2024", (2024,)),
        ("2019-20", (2019,)),
        ("Thu Apr 09 01:31:50 +0000 2015", (2015,)),
        ("1552003200", None),
        ("n.d.", None),
    ],
)
def test_dates_are_read_as_far_as_they_are_certain(text, expected):
    assert parse_date(text) == expected


@pytest.mark.parametrize(
    ("name", "cells", "labels"),
    [
        ("Year", ["2001", " 2000", ""] * 20, ["2000", "2001"]),
        ("Year", list(map(str, range(2000, 2020))), ["2000–2004", "2005–2009", "2010–2014", "2015–2019"]),
        ("when", [f"2020-{month:02}-{day}" for month in (9, 10) for day in range(10, 29)], ["2020-09", "2020-10"]),
        ("keywords", ["ion; gate", "ion", "bone"] * 5, ["ion", "bone", "gate"]),
        ("Cited by", list(map(str, range(1990, 2020))) * 5, None),
        ("Link", [f"https://example.org/{number}" for number in range(50)], None),
        ("Source", ["Scopus"] * 50, None),
    ],
)
def test_columns_that_suit_become_dates_or_categories(name, cells, labels):
    facet = make_facet(name, cells, asked=False)
    assert (facet and facet.labels) == labels


def test_a_document_counts_in_each_of_its_categories():
    facet = make_facet("keywords", ["ion; gate", "", "ion"], asked=True)
    assert (facet.labels, facet.members.toarray().tolist()) == (["ion", "gate"], [[1, 0, 1], [1, 0, 0]])


def test_other_columns_stay_out_of_the_report_unless_asked_for(tmp_path):
    records = [{"text": "ion gate", "patient": f"Person{n % 2}", "journal": f"Annals{n % 2}"} for n in range(12)]
    lda_cluster.split(records, tmp_path / "corpus")
    model, page = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=2), tmp_path / "report.html"
    model.report(page)
    assert "Annals1" in page.read_text() and "Person1" not in page.read_text()
    model.report(page, by="patient")
    assert "Person1" in page.read_text()
