import shutil
import zipfile

import numpy as np
import pytest

from lda_cluster.errors import InputError
from lda_cluster.ingest.split import split
from lda_cluster.methods.settings import Settings
from lda_cluster.rerun.job import Job
from lda_cluster.rerun.rerun import rerun
from lda_cluster.store.corpus import Corpus
from tests.rerun.sites import QUICK, contents, counts, documents, pubmed


def assert_as_split(site, **options):
    shutil.rmtree(site.folder / "fresh", ignore_errors=True)
    split(site.input, site.folder / "fresh", **options)
    assert contents(site.current.corpus()) == contents(Corpus(site.folder / "fresh"))


def test_an_update_revises_and_deletes_and_its_replay_changes_nothing(empty):
    (empty.input / "base.xml").write_text(pubmed({1: "fever cough", 2: "bone graft", 3: "retina scan"}))
    assert counts(empty.rerun()) == ("published", 3, 0, 0, 3)
    update = pubmed({2: "insulin dose"}, deleted=[3])
    (empty.input / "update.xml").write_text(update)
    result = empty.rerun("--allow-deletions")
    assert counts(result) == ("published", 0, 1, 1, 2)
    assert result["examples"] == {"added": [], "revised": ["2"], "deleted": ["3"]}
    assert sorted(empty.current.model().spellings.tolist()) == ["cough", "dose", "fever", "insulin"]
    for name in ("update.xml", "update-again.xml"):
        (empty.input / name).write_text(update)
        assert counts(empty.rerun()) == ("unchanged", 0, 0, 0, 2)
    assert [id_ for id_, _ in contents(empty.current.corpus())[0]] == ["1", "2"]
    assert empty.home.numbers() == [1, 2]


@pytest.mark.parametrize(("seed", "rule"), [(0, None), (1, "last"), (2, "first"), (3, "keep")])
def test_after_any_edits_the_corpus_is_what_a_fresh_split_gives(empty, seed, rule):
    random, options = np.random.default_rng(seed), {"min_df": 2, "language": "english", "duplicates": rule}
    empty.write("0", documents(60, first=1000, length=5))
    before = []
    for _ in range(25):
        name = f"{random.integers(1, 6)}"
        for path in empty.input.glob(f"{name}.*"):
            path.unlink()
        texts = {id_: f"alpha{random.integers(3)} beta{id_ % 9}" for id_ in random.integers(0, 20, 5).tolist()}
        match random.integers(4):
            case 0:
                empty.write(name, texts)
            case 1:
                (empty.input / f"{name}.xml").write_text(pubmed(texts, random.integers(0, 20, 2)))
            case 2:
                with zipfile.ZipFile(empty.input / f"{name}.zip", "w") as archive:
                    archive.writestr("a.xml", pubmed(texts))
                    archive.writestr("b.txt", f"gamma{random.integers(2)} delta")
        result = empty.call(options, QUICK, allow_deletions=True)
        assert_as_split(empty, **options)
        after = contents(empty.current.corpus())[0]
        assert result["added"] - result["deleted"] == len(after) - len(before)
        assert (result["status"] == "unchanged") == (after == before)
        before = after


def test_only_changed_files_are_read(site, monkeypatch):
    from lda_cluster.ingest import contents

    opened, open_source = [], contents.open_source
    monkeypatch.setattr(
        contents, "open_source", lambda path, *rest: opened.append(path.name) or open_source(path, *rest)
    )
    site.write("c", documents(10, first=2000))
    site.call()
    (site.input / "b.jsonl").touch()
    assert [site.call()["status"] for _ in range(2)] == ["unchanged"] * 2
    assert opened == ["c.jsonl", "b.jsonl"]


def test_a_folder_of_text_files(empty):
    for id_, text in documents(30).items():
        (empty.input / f"{id_}.txt").write_text(text)
    empty.call()
    (empty.input / "3.txt").unlink()
    (empty.input / "4.txt").write_text("lung1 lung2")
    (empty.input / "new.txt").write_text("skin1 skin2")
    assert counts(empty.call()) == ("published", 1, 1, 1, 30)
    assert_as_split(empty)


def test_counts_as_input(empty):
    (empty.input / "a.ldac").write_text("2 0:3 1:1\n2 2:2 3:2\n")
    empty.call()
    (empty.input / "b.ldac").write_text("2 0:1 5:4\n")
    assert counts(empty.call()) == ("published", 1, 0, 0, 3)
    assert_as_split(empty)
    empty.write("c", documents(1))
    with pytest.raises(InputError, match="mixes text and counts"):
        empty.call()


def test_a_rare_word_enters_in_old_documents_too(empty):
    options = {"min_df": 3}
    empty.write("a", documents(40) | {"old": "mpox mpox heart1"})
    empty.call(options)
    assert "mpox" not in empty.current.model().terms.tolist()
    empty.write("b", {"x": "mpox heart1", "y": "mpox heart2"})
    assert "mpox" in empty.call(options)["words"]["new"]["commonest"]
    trained = empty.current.model()
    tokens = trained.model.rows.to_dense()[trained.terms.tolist().index("mpox")].sum() * trained.model.unit
    assert tokens == pytest.approx(4, abs=0.05)


def test_unfinished_downloads_are_passed_over(site):
    (site.input / "c.jsonl.part").write_text('{"id": "x", "te')
    (site.input / "d.xml.gz").touch()
    assert site.call()["status"] == "unchanged"


def test_new_split_settings_take_effect_and_topics_keep_their_ids(site):
    themes, stopwords = site.themes(), site.folder / "stop.txt"
    site.configure(split={"extra_stopwords": "stop.txt"})
    for word in ("heart9", "bone9"):
        stopwords.write_text(word)
        assert counts(site.rerun()) == ("published", 0, 0, 0, 1000)
        assert {"heart9", "bone9"} - set(site.current.model().terms.tolist()) == {word}
    assert site.themes() == themes


def test_shards_and_disk_stay_bounded(site):
    sizes = []
    for night in range(24):
        site.write("b", documents(200, first=800 + 10 * night))
        site.write(f"c{night}", documents(1, first=5000 + night))
        site.call(settings=Settings(topics=5, iterations=2), keep=3, force=True)
        corpus = site.current.corpus()
        assert len(corpus.manifest.shards) <= 9
        assert corpus.positions == corpus.manifest.documents
        sizes.append(sum(path.stat().st_size for path in site.home.versions.rglob("*")))
    assert site.home.numbers() == [23, 24, 25]
    assert max(sizes[12:]) < 1.2 * max(sizes[:12])
    assert_as_split(site)


def test_a_file_of_stop_words_that_is_missing_is_named(site):
    with pytest.raises(InputError, match=r"stop\.txt") as error:
        site.call({"extra_stopwords": site.folder / "stop.txt"})
    assert "Unexpected" not in str(error.value)


def test_the_tenth_update_revises_the_ninth(empty):
    empty.write("update1", documents(20))
    for night in (9, 10):
        empty.write(f"update{night}", {"7": f"heart1 night{night}"})
        empty.call(settings=QUICK)
    assert dict(contents(empty.current.corpus())[0])["7"] == [("heart1", 1), ("night10", 1)]


def test_a_later_export_joins_the_columns_of_the_corpus(empty):
    for name, column in (("a", "Year"), ("b", "PY")):
        (empty.input / f"{name}.csv").write_text(f"id,text,{column}\n{name},fever cough,2020\n")
        empty.call(settings=QUICK)
    corpus = empty.current.corpus()
    assert [list(corpus.shard(index).columns()) for index, _ in corpus.locate()] == [["Year"], ["Year"]]


def test_a_new_file_is_read_as_earlier_ones_of_its_kind(empty):
    (empty.input / "1.csv").write_text("id,text\n" + "".join(f"a{n},ion gate{n % 3}\n" for n in range(60)))
    empty.call({}, QUICK)
    (empty.input / "2.csv").write_text("id,text\na0,ion bone\n,skin\n,graft\n")  # alone, it would have no ids
    assert counts(empty.call({}, QUICK, force=True)) == ("published", 2, 1, 0, 62)
    assert_as_split(empty)


def test_a_corrected_vocabulary_is_noticed(empty):
    (empty.input / "a.ldac").write_text("2 0:3 1:1\n2 1:2 2:2\n")
    (empty.input / "a.ldac.vocab").write_text("ion\ngate\npmup\n")
    empty.call()
    assert empty.call()["status"] == "unchanged"
    (empty.input / "a.ldac.vocab").write_text("ion\ngate\npump\n")
    assert empty.call()["status"] == "published"
    assert_as_split(empty)


def test_a_pattern_does_not_read_what_was_published(empty):
    rows = "".join(f"{text}\n" for text in documents(20).values())
    (empty.input / "documents.csv").write_text(f"text\n{rows}")
    job = Job([empty.folder / "**/*.csv"], {}, QUICK, tables=("csv",))
    assert counts(rerun(empty.home, job)) == ("published", 20, 0, 0, 20)
    assert counts(rerun(empty.home, job)) == ("unchanged", 0, 0, 0, 20)
