import json
from dataclasses import replace

import numpy as np
import pytest

import lda_cluster
from lda_cluster.analysis.columns import Column
from lda_cluster.analysis.facets import make_facet
from lda_cluster.core.texts import Texts
from lda_cluster.ingest.dates import parse_date
from lda_cluster.store.shard import write_shard
from tests.analysis.runs import data_of
from tests.corpora import write_corpus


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
        ("notes", ["", " "], None),
    ],
)
def test_columns_become_dates_or_categories(name, cells, labels):
    facet = make_facet(Column.of(name, cells))
    assert (facet and facet.labels) == labels


def test_a_document_counts_in_each_of_its_categories():
    facet = make_facet(Column.of("keywords", ["ion; gate", "", "ion"]))
    assert {label: facet.documents(label).tolist() for label in facet.labels} == {"ion": [0, 2], "gate": [0]}


def charts_of(tmp_path, **options):
    lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=2).report(tmp_path / "report.html", **options)
    charts = {chart["name"]: chart for chart in data_of(tmp_path / "report.html")["columns"]}
    for chart in charts.values():
        chart["labels"], chart["documents"] = (
            [value[key] for value in chart["values"]] for key in ("label", "documents")
        )
    return charts


@pytest.mark.parametrize("own", ["Year", "date", "Publication Year", "created_at", "PY"])
def test_only_the_documents_own_date_is_charted_unasked(tmp_path, own):
    dates = dict.fromkeys(["date_of_birth", "Birth Year", "admitted", "update_time", "dob"], "193{}-01-02")
    names = dict.fromkeys(["id", "patient", "folder", "party", "label", "journal", "time"], "Private{}")
    columns = dates | names | {"id": "Private{1}", own: "201{}"}
    records = [{"text": "ion gate"} | {k: cell.format(n % 2, n) for k, cell in columns.items()} for n in range(12)]
    lda_cluster.split(records, tmp_path / "corpus")
    assert list(charts_of(tmp_path, documents=0)) == [own]
    held = json.dumps(data_of(tmp_path / "report.html"))
    assert not any(secret in held for secret in ("Private", "1931-", "ion gate", str(tmp_path)))
    charts = charts_of(tmp_path, by=["patient", "date_of_birth"])
    assert [chart["labels"] for chart in charts.values()] == [["Private0", "Private1"], ["1930-01-02", "1931-01-02"]]


def store_with_columns(folder, *columns):
    """A shard of four documents for each set of columns, which are stored under exactly these names."""
    corpus = write_corpus(folder, np.ones((4 * len(columns), 3)), shards=len(columns))
    infos = []
    for index, own in enumerate(columns):
        shard, cells = corpus.shard(index), {name: Texts.of(values) for name, values in own.items()}
        arrays = {name: getattr(shard, name) for name in ("keys", "offsets", "words", "counts")}
        infos.append(
            write_shard(folder, f"{index}.bin", ids=shard.ids(), excerpts=shard.ids(), columns=cells, **arrays)
        )
    replace(corpus.manifest, shards=infos).write(folder)


@pytest.mark.parametrize(("by", "name"), [((), "Year"), ("year", "year"), ("YEAR", "Year")])
def test_columns_that_differ_in_case_are_one(tmp_path, by, name):
    store_with_columns(tmp_path / "corpus", {"Year": ["2001"] * 4}, {"year": ["2001", "2002", "2002", ""]}, {})
    (chart,) = charts_of(tmp_path, by=by).values()
    assert (chart["name"], chart["labels"]) == (name, ["2001", "2002"])
    assert (chart["documents"], chart["without_value"]) == ([5, 2], 5)


def test_columns_that_disagree_stay_apart(tmp_path):
    store_with_columns(tmp_path / "corpus", {"Type": ["a", "a", "b", ""], "type": ["x", "x", "y", "y"]})
    assert [chart["labels"] for chart in charts_of(tmp_path, by=["Type", "type"]).values()] == [["a", "b"], ["x", "y"]]


def test_infer_keeps_the_cells_that_the_charts_count(tmp_path):
    years = {"Year": ["2001", "", "", "2004"], "year": ["", "2002", "", "2004"]}
    store_with_columns(tmp_path / "corpus", years | {"Type": ["a"] * 4, "type": ["x", "", "", ""]}, {"Type": ["b"] * 4})
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=2)
    model.infer(out=tmp_path / "kept.jsonl", keep=["year", "type"])
    rows = [json.loads(line) for line in (tmp_path / "kept.jsonl").read_text().splitlines()]
    assert [row["year"] for row in rows] == ["2001", "2002", "", "2004", "", "", "", ""]
    assert [row["type"] for row in rows] == ["x", *[""] * 7]


def test_a_column_has_the_same_names_as_in_split(tmp_path):
    store_with_columns(tmp_path / "corpus", {"Publication Year": ["2001", "2002", "2003", "2003"]})
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=2)
    rows = model.effects(over="year", period=1, where="PY>=2002", topic=0)
    assert [(row.term, row.n) for row in rows] == [("Publication Year=2002", 1), ("Publication Year=2003", 2)]
