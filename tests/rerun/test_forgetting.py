"""None of a deleted or replaced text is in a later version."""

import json
import shutil

import pytest

from lda_cluster.store.corpus import Corpus
from tests.analysis.runs import data_of
from tests.released.test_released import STORED
from tests.released.write import write_records
from tests.rerun.sites import QUICK, documents, pubmed


def holders(site, *texts):
    files = (path for path in site.current.folder.rglob("*") if path.is_file())
    contents = {path: str(data_of(path)).encode() if path.suffix == ".html" else path.read_bytes() for path in files}
    return {path.name for path, content in contents.items() if any(text.encode() in content for text in texts)}


def spellings(site):
    return set(site.current.model().spellings.tolist())


@pytest.mark.parametrize("options", [{}, {"phrases": True}, {"stem": "none"}])
def test_a_deleted_document_leaves_no_excerpt_column_or_word(empty, options):
    def call():
        return empty.call(options, QUICK, force=True, tables=("csv",), report={})

    secret = json.dumps({"id": "s", "text": "heart1 " + "zorblax quuxly " * 30, "patient": "Wilhelmina"}) + "\n"
    empty.write("a", documents(150))
    path = empty.input / "a.jsonl"
    others = path.read_text()
    path.write_text(secret + others)
    call()
    assert {"vocabulary.bin", "model.bin", "report.html"} < holders(empty, "zorblax")
    path.write_text(others)
    assert call()["deleted"] == 1
    assert holders(empty, "zorblax", "quux", "Wilhelmina") == set()
    path.write_text(secret + others)
    call()
    assert "zorblax" in "".join(spellings(empty))


def test_replaced_and_withdrawn_records_leave_nothing_even_if_they_were_never_published(empty):
    (empty.input / "1.xml").write_text(pubmed({1: "fever zorblax", 2: "bone graft", 3: "quux"}))
    (empty.input / "2.xml").write_text(pubmed({1: "fever plugh"}, deleted=[3]))
    empty.call(settings=QUICK)
    assert holders(empty, "zorblax", "quux") == set()
    (empty.input / "3.xml").write_text(pubmed({1: "fever cough"}))
    empty.call(settings=QUICK)
    assert holders(empty, "zorblax", "quux", "plugh") == set()


def test_a_word_is_spelled_as_the_remaining_documents_spell_it(empty):
    staying = {"b": "retina studied", "c": "bone " * 60 + "qualifies", "d": "injuries"}
    empty.write("a", {"a": "studying studying qualifying qualifying injuries"} | staying)
    empty.call(settings=QUICK)
    assert {"studying", "qualifying"} < spellings(empty)
    empty.write("a", staying)
    empty.call(settings=QUICK, allow_deletions=True)
    assert spellings(empty) == {"retina", "bone", "studied", "qualifies", "injuries"}


def test_spellings_are_found_in_excerpts_where_no_file_is_read(empty):
    empty.write("a", {"a": "studying studying qualifying qualifying injuries"})
    empty.write("b", {"b": "retina studied", "c": "bone " * 60 + "qualifies", "d": "injuries"})
    empty.call(settings=QUICK)
    (empty.input / "a.jsonl").unlink()
    empty.call(settings=QUICK, allow_deletions=True)
    assert spellings(empty) == {"retina", "bone", "studied", "qualify", "injuries"}


def test_counts_that_name_their_words_lose_them_too(empty):
    path, options = empty.input / "a.txt", {"format": "mallet"}
    path.write_text("a x zorblax:2 fever:1\nb x fever:2 cough:1\n")
    empty.call(options, QUICK)
    assert "vocabulary.bin" in holders(empty, "zorblax")
    path.write_text("b x fever:2 cough:1\n")
    empty.call(options, QUICK, allow_deletions=True)
    assert holders(empty, "zorblax") == set()


def test_shards_that_lose_nothing_are_shared(site):
    site.write("c", documents(20, first=2000))
    site.call()
    site.write("c", dict(list(documents(20, first=2000).items())[1:]))
    site.call()
    corpus = site.current.corpus()
    assert [(corpus.folder / info.name).stat().st_nlink for info in corpus.manifest.shards] == [3, 1]


def test_what_the_first_release_only_marked_as_deleted_is_erased(tmp_path, ldacluster):
    shutil.copytree(STORED, tmp_path, symlinks=True, dirs_exist_ok=True)
    assert len(Corpus(tmp_path / "home/current/corpus").deleted_keys) == 2
    write_records(tmp_path / "input/c.jsonl", range(130, 140))
    ldacluster("rerun", "--config", "nightly.yaml")
    corpus = Corpus(tmp_path / "home/current/corpus")
    assert corpus.positions == corpus.manifest.documents == 138
