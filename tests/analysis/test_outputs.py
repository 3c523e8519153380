"""A result replaces only an earlier one of its kind."""

import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest

import lda_cluster
from lda_cluster import InputError
from lda_cluster.analysis.sweep import sweep

RELEASED = Path(__file__).parents[1] / "released/0.1.0"
# As release 0.1.0 wrote them.
EARLIER = {
    "a.csv": 'id,tokens,topic_0,topic_12\n"a,""b""\nc",3,0.9999,1e-4\n',
    "a.jsonl": '{"id":"a\\"b","tokens":1e+10,"topics":[0.9999,1e-4]}\n',
    "a.html": '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src 'sha256-abc'\">\n"
    '</head>\n<body>\n<main id="topics-view">\n',
}
OTHERS = [
    ("a.jsonl", '{"id":"1","text":"bone"}\n'),
    ("a.jsonl", '{"id":"1","tokens":["bone"],"topics":[1]}\n'),
    ("a.jsonl", '{"id":"1","tokens":1,"topics":[1.0],"checked":true}\n'),
    ("a.csv", "id,text\n1,bone\n"),
    ("a.csv", "id,tokens,topic_0\n1,bone graft,1\n"),
    ("a.csv", "id,tokens,topic_0,my notes\n1,1,1.0,5\n"),
    ("a.parquet", "not Parquet"),
    ("a.html", '<!doctype html>\n<main id="topics-view">Mine</main>'),
]


def write(model, out):
    return model.report(out) if out.suffix == ".html" else model.infer(out=out)


def test_the_source_of_the_corpus_is_kept(tmp_path, ldacluster):
    source = Path(shutil.copy(RELEASED / "input/a.jsonl", tmp_path))
    lda_cluster.split(source, tmp_path / "corpus")
    lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=2)
    assert "is not a table of proportions" in ldacluster("infer", "run", "--out", "a.jsonl", status=2).stderr
    assert source.read_bytes() == (RELEASED / "input/a.jsonl").read_bytes()


@pytest.mark.parametrize(("name", "content"), OTHERS)
def test_other_files_are_kept(themed, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match="already exists and is not"):
        write(themed, tmp_path / name)
    assert (tmp_path / name).read_text() == content


def test_other_parquet_files_and_folders_are_kept(themed, tmp_path):
    pyarrow.parquet.write_table(pa.table({"id": ["1"], "text": ["bone"]}), tmp_path / "a.parquet")
    pyarrow.parquet.write_table(pa.table({"id": ["1"], "tokens": ["bone"], "topic_0": [1]}), tmp_path / "b.parquet")
    (tmp_path / "c.parquet").mkdir()
    for name in "abc":
        with pytest.raises(InputError, match="already exists and is not"):
            write(themed, tmp_path / f"{name}.parquet")


@pytest.mark.parametrize("name", [*EARLIER, "a.parquet"])
def test_earlier_results_and_empty_files_are_replaced(themed, tmp_path, name):
    out = tmp_path / name
    write(themed, out)
    fresh = out.read_bytes()
    for before in (fresh, b"", EARLIER.get(name, "").encode()):
        out.write_bytes(before)
        write(themed, out)
        assert out.read_bytes() == fresh


@pytest.mark.parametrize("name", EARLIER)
def test_a_link_is_kept_with_what_it_leads_to(themed, tmp_path, name):
    target = tmp_path / "target"
    target.write_text(EARLIER[name])
    (tmp_path / name).symlink_to(target)
    with pytest.raises(InputError, match="is a link to"):
        write(themed, tmp_path / name)
    assert (tmp_path / name).is_symlink() and target.read_text() == EARLIER[name]


@pytest.mark.parametrize("folder", ["run/checkpoints", "run/exchange", "home/current", "home/versions", "home/work"])
def test_nothing_is_put_where_it_would_be_deleted(themed, themed_corpus, tmp_path, folder):
    shutil.copytree(RELEASED / "home", tmp_path / "home", symlinks=True)
    place = tmp_path / folder
    place.mkdir(exist_ok=True)
    before = sorted(place.iterdir())
    for attempt in (
        lambda: themed.infer(out=place / "documents.csv"),
        lambda: themed.report(place / "report.html"),
        lambda: themed.export("npy", place / "arrays"),
        lambda: sweep(themed_corpus, place / "sweep", [2]),
    ):
        with pytest.raises(InputError, match="deletes files"):
            attempt()
    assert sorted(place.iterdir()) == before


def test_results_may_lie_beside_the_files_of_a_run_or_corpus(themed, themed_corpus, tmp_path):
    corpus = shutil.copytree(themed_corpus, tmp_path / "corpus")
    for folder in (tmp_path / "run", corpus) * 2:
        assert themed.infer(corpus, out=folder / "topics.csv").documents == 240


def test_a_sweep_and_its_files(themed, themed_corpus, tmp_path):
    out = tmp_path / "sweep"
    sweep(themed_corpus, out, [2], seeds=1)
    for name in ("sweep.csv", "sweep.html"):
        with pytest.raises(InputError, match="already exists and is not"):
            write(themed, out / name)
        (out / name).write_text("mine")
        with pytest.raises(InputError, match=f"{name} already exists and is not a sweep's"):
            sweep(themed_corpus, out, [2, 3], seeds=1)
        assert (out / name).read_text() == "mine" and not (out / "k3-seed0").exists()
        (out / name).unlink()
