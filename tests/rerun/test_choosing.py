"""Filters, repeated papers and passages from night to night."""

import json

import numpy as np
import pytest

import lda_cluster
from lda_cluster.errors import InputError
from lda_cluster.ingest.originals import original_texts
from lda_cluster.rerun import corpus as rerun_corpus
from lda_cluster.store.corpus import Corpus
from tests.rerun.sites import QUICK, contents, counts, documents

OPTIONS = {"chunk": 10, "where": ["kind!=retracted"], "min_tokens": 5, "same_paper": "drop", "max_df": 0.1}


def write(site, name, texts, **columns):
    records = ({"id": id_, "text": text, "kind": "note", "doi": f"10.1/{id_}"} | columns for id_, text in texts.items())
    (site.input / f"{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def id_hashes(corpus):
    return sorted(np.concatenate([corpus.shard(index).id_hashes for index, _ in corpus.locate()]))


def test_each_night_holds_what_a_fresh_split_does(empty, tmp_path, monkeypatch):
    def night(**changed):
        result = empty.call(OPTIONS | changed, QUICK, force=True)
        lda_cluster.split(empty.input, tmp_path / "fresh", overwrite=True, **OPTIONS | changed)
        ours, fresh = empty.current.corpus(), Corpus(tmp_path / "fresh")
        assert contents(ours) == contents(fresh) and id_hashes(ours) == id_hashes(fresh)
        assert ours.manifest.notes["account"] == fresh.manifest.notes["account"]
        return result

    monkeypatch.setattr(rerun_corpus, "SMALL_SHARDS_TO_MERGE", 2)
    texts = documents(60)
    write(empty, "a", texts | {"short": "heart1"})
    assert counts(night()) == ("published", 60, 0, 0, 60)
    revised = {id_: f"{texts[id_]} {'skin1 ' * 20}".strip() for id_ in "1379"}
    write(empty, "b", revised)
    write(empty, "c", {"5": texts["5"]}, kind="retracted")
    write(empty, "d", {"copy": texts["6"]}, doi="10.1/6")
    result = night()
    assert counts(result) == ("published", 0, 4, 1, 59) and result["examples"]["deleted"] == ["5"]
    assert original_texts(empty.current.corpus(), ["1", "6"]) == {"1": revised["1"], "6": texts["6"]}
    assert counts(night()) == ("unchanged", 0, 0, 0, 59)
    write(empty, "e", {"6": texts["6"]}, kind="retracted")
    assert night()["examples"]["added"] == ["copy"]
    assert counts(night(min_tokens=50, chunk=None, max_df=1)) == ("published", 0, 0, 55, 4)


def test_input_that_the_same_filters_refuse_looks_lost(empty):
    write(empty, "a", documents(30))
    write(empty, "b", documents(30, first=30))
    empty.call(OPTIONS, QUICK)
    write(empty, "b", documents(30, first=30), kind="retracted")
    with pytest.raises(InputError, match="30 of 60 documents"):
        empty.call(OPTIONS, QUICK)


def test_a_changed_table_is_applied_to_old_documents(empty, tmp_path):
    empty.write("a", documents(30))
    for word in ("pump", "valve"):
        (tmp_path / "table.csv").write_text(f"heart1,{word}\n")
        empty.call({"replace": tmp_path / "table.csv"}, QUICK, force=True)
        assert {"pump", "valve", "heart1"}.intersection(empty.current.model().spellings.tolist()) == {word}
    with pytest.raises(InputError, match="rerun keeps"):
        lda_cluster.split(empty.input, empty.current.corpus().folder, overwrite=True)
