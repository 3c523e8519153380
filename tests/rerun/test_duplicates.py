"""A later file's record replaces one with its id only as a revision of it, in split and in rerun alike."""

import csv

import numpy as np
import pytest

from lda_cluster.errors import InputError
from lda_cluster.ingest.split import split
from lda_cluster.rerun.changes import InputReader
from tests.rerun.sites import QUICK, counts


def texts(ids, seed, length=40):
    random = np.random.default_rng(seed)
    return {f"r{id_}": " ".join(f"word{word}" for word in random.integers(500, size=length)) for id_ in ids}


def revised(records, count):
    return {id_: text.rsplit(" ", 3)[0] + " corrected" for id_, text in list(records.items())[:count]}


def documents_in(site, **options):
    return split(site.input, site.folder / "corpus", **options).documents


@pytest.mark.parametrize(("shared", "length"), [(40, 40), (40, 4), (3, 40)])
def test_unrelated_tables_that_share_ids_are_refused(empty, shared, length):
    empty.write("a", texts(range(100), 1, length))
    empty.write("b", texts(range(100 - shared, 200 - shared), 2, length))
    with pytest.raises(InputError, match=rf"{shared} records, such as 'r{100 - shared}'.*--duplicates keep"):
        documents_in(empty)
    assert documents_in(empty, duplicates="keep") == 200


@pytest.mark.parametrize(("count", "length"), [(40, 40), (40, 6), (3, 40), (1, 40)])
def test_revisions_replace(empty, count, length):
    first = texts(range(200), 1, length)
    empty.write("a", first)
    empty.write("b", revised(first, count))
    assert documents_in(empty) == 200


def test_a_few_texts_may_be_rewritten_or_give_way_to_a_notice(empty):
    empty.write("a", texts(range(100), 1))
    empty.write("b", texts([7, 9], 2))
    empty.write("c", dict.fromkeys(["r20", "r30", "r40", "r50"], "retracted"))
    assert documents_in(empty) == 100


@pytest.mark.parametrize("column", ["title", "constant", "id"])
def test_rewritten_texts_are_known_by_columns_that_tell_records_apart(empty, column):
    for name, ids in (("a", range(100)), ("b", range(80, 110))):
        with (empty.input / f"{name}.csv").open("w") as file:
            values = {"title": "On {}", "constant": "English", "id": "{}"}[column]
            rows = [(id_, text, values.format(id_)) for id_, text in texts(ids, len(ids)).items()]
            csv.writer(file).writerows([("id", "text", "other"), *rows])
    if column == "title":
        assert documents_in(empty) == 110
    else:
        with pytest.raises(InputError, match="20 records"):
            documents_in(empty)


def test_revisions_of_one_file_do_not_hide_a_clash_with_another(empty):
    first = texts(range(400), 1)
    empty.write("a", first)
    empty.write("b", texts(range(500, 600), 2))
    empty.write("c", revised(first, 100) | texts(range(500, 510), 3))
    with pytest.raises(InputError, match="10 records, such as 'r500'"):
        documents_in(empty)


def test_rerun_weighs_a_new_file_against_the_corpus_and_only_once(empty, monkeypatch):
    first, opened, read = texts(range(100), 1), [], InputReader.read
    empty.write("a", first)
    empty.call(settings=QUICK)
    monkeypatch.setattr(InputReader, "read", lambda reader, files: opened.extend(files.values()) or read(reader, files))
    empty.write("b", texts(range(80, 180), 2))
    with pytest.raises(InputError, match="20 records, such as 'r80'"):
        empty.call(settings=QUICK)
    empty.write("b", revised(first, 20))
    assert counts(empty.call(settings=QUICK)) == ("published", 0, 20, 0, 100)
    empty.write("c", texts([500], 3))
    assert empty.call(settings=QUICK)["added"] == 1
    assert [file.path.stem for file in opened] == ["b", "b", "c"]


def test_rerun_reads_replaced_records_again_to_weigh_them(empty):
    empty.write("a", texts(range(100), 1))
    empty.write("b", texts(range(80, 180), 2))
    empty.call({"duplicates": "last"}, QUICK)
    with pytest.raises(InputError, match="20 records, such as 'r80'"):
        empty.call(settings=QUICK)
    assert counts(empty.call({"duplicates": "keep"}, QUICK, force=True)) == ("published", 20, 0, 0, 200)
