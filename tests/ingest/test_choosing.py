"""Filters, repeated papers, passages and --overwrite."""

import json

import numpy as np
import pytest

from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest import overwriting
from lda_cluster.ingest.chunks import cut_passages
from lda_cluster.ingest.split import split
from lda_cluster.store.corpus import Corpus, Manifest
from lda_cluster.store.shard import hash_ids
from tests.ingest.conftest import contents

RECORDS = [
    {"id": "a", "text": "ion gates open slowly", "Year": 2001, "kind": "note; review"},
    {"id": "b", "text": "bone grafts bone grafts", "Year": 1999, "kind": "letter"},
    {"id": "c", "text": "the gate", "Year": 2005, "kind": "Review"},
    {"id": "d", "text": "bone graft heals", "Year": 2010, "kind": "note"},
]
TITLE = "Gating of ion channels in the café"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_each_dropped_record_counts_under_its_first_reason(corpus_of):
    found = corpus_of(RECORDS, where=["PY>=2000", "kind=review"], min_tokens=2)
    assert (found.ids, found.account.records, found.account.documents) == (["a"], 4, 1)
    reasons = ["does not meet PY>=2000", "does not meet kind=review", "shorter than --min-tokens 2"]
    assert found.account.dropped == dict.fromkeys(reasons, 1)


def test_dropped_records_do_not_decide_spellings_or_the_language(corpus_of):
    assert corpus_of(RECORDS, where="Year>2000").bags[-1] == {"bone": 1, "graft": 1, "heals": 1}
    english = {"text": "This is what the others have said about all of their work. " * 50, "tongue": "en"}
    german = {"text": "Die Häuser stehen seit vielen Jahren in der kleinen Stadt am Fluss. " * 5, "tongue": "de"}
    assert corpus_of([english, german], where="tongue=de").account.language == "german"


def test_a_revision_that_a_filter_refuses_still_replaces_its_record(corpus_of):
    revised = [*RECORDS, RECORDS[0] | {"kind": "retracted"}]
    assert corpus_of(revised, duplicates="last", where="kind!=retracted").ids == ["b", "c", "d"]


def test_counts_are_filtered_by_their_tokens(corpus_of):
    assert corpus_of(np.array([[1, 0], [2, 3], [0, 0]]), min_tokens=2).ids == ["1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "party=Whig"}, "no column 'party'. Its columns are: Year, kind."),
        ({"where": "Year"}, "--where takes a column and a value"),
        ({"where": "Year=1066"}, "left by --where Year=1066. The column has values such as '2001', '1999'"),
        ({"min_tokens": 9}, "No document is left of 4 records. Dropped: 4 (shorter than --min-tokens 9)"),
        ({"same_paper": "drop"}, "needs DOIs, or titles and years"),
        ({"same_paper": "first"}, "keep or drop"),
        ({"chunk": 0}, "--chunk must be from 1"),
    ],
)
def test_a_bad_choice_is_explained(refusal, options, message):
    assert message in refusal(RECORDS, **options)


@pytest.mark.parametrize("doi", ["10.1000/ab", " 10.1000/AB.", "10.1000/ab.", "doi:10.1000%2Fab", "10.1000/ab [doi]"])
def test_a_doi_is_known_however_it_is_written(corpus_of, doi):
    cells = ["10.1000/Ab", "NA", "NA", "", "10.1000/a.b", doi, "1"]
    found = corpus_of([{"text": "ion", "DOI": cell} for cell in cells], same_paper="drop")
    assert found.account.dropped_papers == [("5", "0")]


def test_blank_cells_are_no_shared_paper(corpus_of):
    assert (
        corpus_of([{"text": "ion", "title": "", "year": "", "doi": ""}] * 2, same_paper="drop").account.documents == 2
    )


def test_one_paper_in_two_databases(corpus_of, save):
    first = save(
        "scopus.csv",
        f"EID,Title,Year,DOI,Abstract\ns1,Bone,2020,10.1000/AB,graft\ns2,{TITLE},2020,,ion\n"
        "s3,Editorial,2020,,on grafts\ns4,Skin grafts that heal with time,2020,10.1000/x,skin\n",
    )
    second = save(
        "wos.csv",
        "UT,TI,PY,DI,AB\nw1,Bones,2021,https://doi.org/10.1000/ab,graft\n"
        "w2,GATING OF <i>ION</i>-CHANNELS IN THE CAFE.,2020,10.1000/q,ion\n"
        f"w3,Editorial,2020,,on gates\nw4,Skin grafts that heal with time,2020,10.1000/y,skin\nw5,{TITLE},2019,,ion\n",
    )
    kept = corpus_of([first, second]).account
    assert (kept.documents, kept.same_papers, kept.dropped, kept.dropped_papers) == (9, 2, {}, [])
    found = corpus_of([first, second], same_paper="drop")
    assert found.ids == ["s1", "s2", "s3", "s4", "w3", "w4", "w5"]
    assert found.account.dropped_papers == [("w1", "s1"), ("w2", "s2")]
    assert found.account.dropped == {"the same paper as an earlier record": 2}


@pytest.mark.parametrize(
    ("text", "passages"),
    [
        ("", [""]),
        ("aa bb cc dd ee", ["aa bb cc dd ee"]),
        ("aa bb cc\n\ndd. ee ff gg hh", ["aa bb cc\n\n", "dd. ee ff gg hh"]),
        ("aa bb cc Mr. dd ee. ff gg hh", ["aa bb cc Mr. dd ee. ", "ff gg hh"]),
        ("aa bb cc dd ee ff gg hh ii", ["aa bb cc dd ", "ee ff gg hh ii"]),
        ("今天天气很好。我们一起去公园散步。", ["今天天气很好。", "我们一起去公园散步。"]),
    ],
)
def test_where_passages_end(text, passages):
    assert cut_passages(text, 4) == passages


@pytest.mark.parametrize("options", [{}, {"partition": "similarity", "shards": 3}])
def test_a_passage_knows_its_document(corpus_of, options):
    long = {"id": "a#1", "text": "Ion gates open. " * 9, "year": 1}
    records = [long, {"id": "b", "text": "Bone.", "year": 2}, {"id": "c", "text": "It is so. " * 4, "year": 3}, long]
    found = corpus_of(records, chunk=3, **options)
    assert found.ids == ["b#1", *(f"c#{n}" for n in range(1, 5)), *(f"a#1#{n}" for n in range(1, 10))]
    assert (found.keys, found.excerpts[-1], found.columns[-1]) == (list(range(14)), "Ion gates open. ", {"year": "1"})
    assert (found.account.documents, found.account.passages, found.account.empty) == (3, 14, 1)
    assert found.corpus.manifest.notes["chunk"] == 3
    hashes = np.concatenate([found.corpus.shard(index).id_hashes for index, _ in found.corpus.locate()])
    assert sorted(hashes) == sorted(hash_ids(Texts.of(["b", *["c"] * 4, *["a#1"] * 9])))
    assert corpus_of(records, chunk=3, min_tokens=20).account.passages == 9


def stored(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def old(tmp_path):
    """A corpus whose folder also holds its input."""
    split(RECORDS, tmp_path / "corpus", shards=3)
    (tmp_path / "corpus/input.jsonl").write_text(lines(*RECORDS[:2]))
    return tmp_path / "corpus"


def test_overwrite_gives_a_fresh_corpus_and_keeps_other_files(old, tmp_path):
    split(old / "input.jsonl", tmp_path / "fresh")
    split(old / "input.jsonl", old, overwrite=True)
    assert stored(old) == stored(tmp_path / "fresh") | {"input.jsonl": lines(*RECORDS[:2]).encode()}
    assert split(old, old, overwrite=True).documents == 2


def test_overwrite_that_fails_or_is_refused_changes_nothing(old, tmp_path):
    before = stored(old)
    with pytest.raises(InputError, match="Give --overwrite"):
        split(RECORDS, old)
    with pytest.raises(InputError, match="no column"):
        split(RECORDS, old, overwrite=True, where="party=Whig")
    with pytest.raises(InputError, match="is not a corpus"):
        split(RECORDS, tmp_path, overwrite=True)
    assert stored(old) == before
    (old / "shard-00007.bin").write_text("mine")
    with pytest.raises(InputError, match="would be lost"):
        split(RECORDS, old, overwrite=True)


@pytest.mark.parametrize("step", ["delete_file", "share_file"])
def test_overwrite_that_is_stopped_leaves_a_whole_corpus(old, monkeypatch, step):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(overwriting, step, stop)
        split(RECORDS[:1], old, overwrite=True)
    assert contents(old).ids == ["a"]
    split(RECORDS[1:], old, overwrite=True)
    assert sorted(stored(old)) == ["corpus.json", "input.jsonl", "shard-00000.bin", "vocabulary.bin"]
    assert Manifest.read(old).documents == Corpus(old).positions == 3
