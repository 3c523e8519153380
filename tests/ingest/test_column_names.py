"""Columns that mean the same become one."""

from itertools import permutations

import pytest

from lda_cluster.core.texts import Texts
from lda_cluster.ingest.column_names import ColumnMerger

EXPORTS = {
    "scopus.csv": "Title,Year,Source title,DOI,Abstract,EID\nIon,2001,Cell,10.1/a,gate,2-s\n",
    "plain.txt": "FN x\nVR 1\nPT J\nTI Bone\nSO Gut\nPY 2002\nDI 10.1/b\nUT WOS:1\nER\nEF\n",
    "tabs.txt": "TI\tAB\tPY\tSO\tDI\tUT\nSkin\tgraft\t2003\tEye\t10.1/c\tWOS:2\n",
    "wos.csv": "Article Title,Abstract,Publication Year,Source Title,DOI,UT\nLung,scan,2004,Age,10.1/d,WOS:3\n",
}
VALUES = {
    "scopus.csv": {"Title": "Ion", "Year": "2001", "Source title": "Cell", "DOI": "10.1/a"},
    "plain.txt": {"title": "Bone", "year": "2002", "journal": "Gut", "doi": "10.1/b"},
    "tabs.txt": {"TI": "Skin", "PY": "2003", "SO": "Eye", "DI": "10.1/c"},
    "wos.csv": {"Article Title": "Lung", "Publication Year": "2004", "Source Title": "Age", "DOI": "10.1/d"},
}


@pytest.mark.parametrize(("first", "second"), list(permutations(EXPORTS, 2)))
def test_two_exports_share_the_first_ones_columns(corpus_of, save, first, second):
    found = corpus_of([save(name, EXPORTS[name]) for name in (first, second)])
    assert found.columns == [VALUES[first], dict(zip(VALUES[first], VALUES[second].values(), strict=True))]
    alone = corpus_of(save(second, EXPORTS[second]))
    assert (alone.columns, alone.hashes) == ([VALUES[second]], found.hashes[1:])


def test_names_that_differ_in_case(corpus_of):
    records = [{"text": "ion", "Party": "red"}, {"text": "gate", "party": "blue"}]
    assert corpus_of(records).columns == [{"Party": "red"}, {"Party": "blue"}]


def test_no_value_is_lost(corpus_of):
    values = {"Year": "2001", "year": "1950", "PY": "2002", "C++": "yes", "C#": "no"}
    assert corpus_of([{"text": "ion"} | values]).columns == [values]


def test_later_documents_take_the_names_of_their_corpus():
    columns = {"PY": Texts.of(["2001"]), "dt": Texts.of(["noon"])}
    merged = ColumnMerger(["Year", "year", "Document Type"]).merged(columns)
    assert {name: values.tolist() for name, values in merged.items()} == {"Year": ["2001"], "dt": ["noon"]}
