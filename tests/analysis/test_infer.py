import csv
import json
import shutil

import numpy as np
import pyarrow.parquet
import pytest

import lda_cluster
from lda_cluster import InputError
from lda_cluster.analysis import fitting, infer, tables
from lda_cluster.analysis.spreadsheet import inert
from lda_cluster.ingest import writing
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.ldac import read_ldac_model
from tests.analysis.runs import themed_records, write_run
from tests.corpora import planted, write_corpus
from tests.rerun.sites import Site, documents


def read_table(path):
    """Ids, tokens and proportions."""
    if path.suffix == ".jsonl":
        rows = [json.loads(line) for line in path.read_bytes().splitlines()]
        rows = [[row["id"], row["tokens"], *row["topics"]] for row in rows]
    elif path.suffix == ".csv":
        with path.open(newline="", encoding="utf-8") as file:
            rows = list(csv.reader(file))[1:]
    else:
        rows = [list(row.values()) for row in pyarrow.parquet.read_table(path).to_pylist()]
    numbers = np.array([row[1:] for row in rows], np.float32)
    return [row[0] for row in rows], numbers[:, 0].tolist(), numbers[:, 1:]


def stored_keys(folder):
    return np.concatenate([batch.keys for batch in Corpus(folder).read(part="all")]).tolist()


def test_agrees_with_lda_c(data, tmp_path, ldacluster):
    lda_cluster.split(data / "ap/ap.dat", tmp_path / "corpus", vocab=data / "ap/vocab.txt")
    topics, alpha = read_ldac_model(data / "ap/lda-c/final")
    write_run(tmp_path / "run", tmp_path / "corpus", topics * 2.0**48, alpha=alpha, eta=0)
    ldacluster("infer", "run", "corpus", "--out", "ap.csv", "--inner-tolerance", 0.001, "--inner-iterations", 200)
    gamma = np.loadtxt(data / "ap/lda-c/inf-gamma.dat")
    distance = np.abs(read_table(tmp_path / "ap.csv")[2] - gamma / gamma.sum(axis=1, keepdims=True)).sum(axis=1) / 2
    print(f"mean total variation {distance.mean():.2e}")
    assert distance.mean() < 5e-4


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_every_document_has_its_row(themed, tmp_path, suffix):
    texts = {"101": "Insulin doses", "102": "the of", "103": "", "104": "retina scan zebra"}
    out = tmp_path / f"out{suffix}"
    account = themed.infer([{"id": id_, "text": text} for id_, text in texts.items()], out=out)
    ids, tokens, proportions = read_table(out)
    assert (ids, tokens) == (list(texts), [2, 0, 0, 2])
    assert (account.documents, account.empty, account.tokens, account.unknown_tokens) == (4, 2, 4, 1)
    assert proportions[[0, 3]].argmax(axis=1).tolist() == [0, 1]
    assert proportions[1:3] == pytest.approx(1 / 3)
    assert np.array_equal(proportions, themed.transform(list(texts.values())))


def test_columns_carry_topic_ids_and_labels(themed, tmp_path):
    themed.label({7: "Eyes"})
    themed.infer(out=tmp_path / "out.csv")
    themed.infer(out=tmp_path / "out.parquet")
    schema = pyarrow.parquet.read_schema(tmp_path / "out.parquet")
    assert schema.names == ["id", "tokens", "topic_4", "topic_7", "topic_9"]
    assert (tmp_path / "out.csv").read_text().splitlines()[0] == ",".join(schema.names)
    assert schema.field("topic_7").metadata == {b"label": b"Eyes"}


def test_formulas_are_escaped_in_csv_alone(themed, tmp_path, caplog):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", '=HYPERLINK("x","y")', "-inf"]
    harmless = ["-5", "+1.5e3", "a=b", 'say "hi", twice', "two\nlines", "a;=1+1", "<script>", "ünï\u2028code", "007"]
    records = [{"id": id_, "text": "bone"} for id_ in formulas + harmless]
    for name in ("out.jsonl", "out.parquet"):
        assert themed.infer(records, out=tmp_path / name).escaped_ids == 0
        assert read_table(tmp_path / name)[0] == formulas + harmless
    assert themed.infer(records, out=tmp_path / "out.csv").escaped_ids == 6
    assert read_table(tmp_path / "out.csv")[0] == [f"'{id_}" for id_ in formulas] + harmless
    assert '"a;=1+1"' in (tmp_path / "out.csv").read_text()
    assert "6 ids or other cells start like a spreadsheet formula" in caplog.text
    assert [inert(text) for text in ("\t=1", "\r=1")] == ["'\t=1", "'\r=1"]


def test_a_result_does_not_depend_on_neighbours_threads_or_table_size(tmp_path, monkeypatch):
    matrix, truth = planted(topics=20, words=2000, documents=3000)
    model = write_run(tmp_path / "run", write_corpus(tmp_path / "corpus", matrix, shards=2).folder, truth * 1e4)
    whole = model.transform(threads=2)
    for rows in ([17], [2999, 5, 17]):
        assert np.array_equal(model.transform(matrix[rows], vocab=model.vocabulary), whole[rows])
    monkeypatch.setattr(fitting, "WHOLE_TABLE_CELLS", 0)
    monkeypatch.setattr(fitting, "PART_TABLE_CELLS", 20_000)
    assert np.array_equal(model.transform(threads=1), whole)


@pytest.mark.parametrize("shards", [1, 4])
@pytest.mark.parametrize("placement", [{}, {"nodes": 2, "launcher": "local"}], ids=["threads", "workers"])
def test_files_and_any_corpus_of_them_give_the_same_table(themed, tmp_path, monkeypatch, placement, shards):
    monkeypatch.setattr(infer, "WINDOW_CELLS", 200)
    monkeypatch.setattr(tables, "GROUP_ROWS", 50)
    # The new corpus has other word ids, a word that the model lacks, and prunes one that it has.
    records = [record | {"text": f"zebra {record['text']}"} for record in themed_records(150, seed=1)[::-1]]
    lda_cluster.split(records, tmp_path / "new", partition="similarity", shards=shards, max_df=0.9)
    assert stored_keys(tmp_path / "new") != list(range(150))
    expected = themed.transform(records)
    for inputs in (records, tmp_path / "new"):
        account = themed.infer(inputs, out=tmp_path / "out.parquet", **placement)
        ids, tokens, proportions = read_table(tmp_path / "out.parquet")
        assert (ids, set(tokens), account.unknown_tokens) == ([record["id"] for record in records], {36}, 150)
        assert proportions == pytest.approx(expected, abs=1e-5)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new", "out.parquet", "run"]


@pytest.mark.parametrize("keys", [[[0, 2], [1, 3]], [[1, 0], [2, 3]], [[0, 1], [3, 2]], [[2, 3], [0, 1]]])
def test_rows_are_in_input_order_however_the_shards_hold_them(tmp_path, monkeypatch, keys):
    monkeypatch.setattr(writing, "similarity_order", lambda *_: np.ravel(keys))
    lda_cluster.split(np.eye(4) * 9, tmp_path / "corpus", partition="similarity", shards=2)
    assert stored_keys(tmp_path / "corpus") == np.ravel(keys).tolist()
    model = write_run(tmp_path / "run", tmp_path / "corpus", np.eye(4) * 100)
    for name in ("lda-c", "mallet"):
        model.export(name, tmp_path / name)
    by_mallet = np.loadtxt(tmp_path / "mallet/doc-topics.txt")
    assert by_mallet[:, 1].tolist() == [0, 1, 2, 3]
    for table in (model.transform(), np.loadtxt(tmp_path / "lda-c/final.gamma"), by_mallet[:, 2:]):
        assert table.argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_a_reruns_table_is_in_order_of_arrival(tmp_path):
    site, texts = Site(tmp_path), documents(200)
    site.configure(split={"partition": "similarity"}, rerun={"table": ["csv"]})
    site.write("b", texts)
    site.rerun()
    assert stored_keys(site.home.link / "corpus") != list(range(200))
    assert read_table(site.home.link / "documents.csv")[0] == list(texts)
    del texts["5"]
    site.write("a", documents(2, first=900))
    site.write("b", texts | {"7": texts["8"]})
    site.rerun()
    ids, _, proportions = read_table(site.home.link / "documents.csv")
    assert ids == [id_ for id_ in texts if id_ != "7"] + ["900", "901", "7"]
    assert np.array_equal(proportions[-1], proportions[ids.index("8")])


def test_workers_give_the_same_bytes_as_threads(themed, tmp_path, ldacluster):
    themed.infer(out=tmp_path / "threads.csv")
    ldacluster("infer", "run", "--out", "workers.csv", "--nodes", 3, "--launcher", "local")
    assert (tmp_path / "workers.csv").read_bytes() == (tmp_path / "threads.csv").read_bytes()


def test_a_failed_writer_leaves_no_folder_of_the_workers(themed, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "number_lines", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError) as failure:  # which keeps the frames, and so the generators, alive
        themed.infer(out=tmp_path / "out.csv", nodes=1, launcher="local")
    assert [path.name for path in tmp_path.iterdir()] == ["run"], failure


def test_a_corpus_is_matched_by_word_or_refused(themed, tmp_path):
    own = write_corpus(tmp_path / "own", [[5, 5]], terms=["lung", "skin"])
    model = write_run(tmp_path / "organs", own.folder, [[100, 0], [0, 100]])
    swapped = write_corpus(tmp_path / "swapped", [[9, 0], [0, 9]], terms=["skin", "lung"])
    assert model.transform(swapped.folder).argmax(axis=1).tolist() == [1, 0]
    with pytest.raises(InputError, match="no words in common"):
        model.transform(write_corpus(tmp_path / "other", [[1, 1]], terms=["ion", "gate"]).folder)
    lda_cluster.split(themed_records(), tmp_path / "unstemmed", stem="none")
    with pytest.raises(InputError, match="differs from the model's corpus in --stem"):
        themed.transform(tmp_path / "unstemmed")


def test_bad_input_loses_nothing(themed, themed_corpus, tmp_path):
    good, bad, out = tmp_path / "good.jsonl", tmp_path / "bad.jsonl", tmp_path / "out.csv"
    good.write_text('{"text": "bone graft"}\n')
    bad.write_text('{"text": "bone graft"}\n{"text": \n')
    themed.infer(out=out)
    earlier = out.read_text()
    for inputs, options, message in [
        (bad, {"out": out}, "line 2"),
        ([], {"out": out}, "no documents"),
        (good, {"out": good}, "part of the input"),
        (tmp_path / "g*.jsonl", {"out": good}, "part of the input"),
        (good, {"out": tmp_path / "out.xlsx"}, "must end in one of"),
        ([good, themed_corpus], {"out": out}, "must be the only input"),
        (good, {"out": out, "inner_iterations": 0}, "--inner-iterations"),
        (good, {"out": out, "thread": 1}, "no option 'thread'"),
    ]:
        with pytest.raises(InputError, match=message):
            themed.infer(inputs, **options)
    assert (out.read_text(), good.read_text()) == (earlier, '{"text": "bone graft"}\n')
    assert len(list(tmp_path.iterdir())) == 4


def test_a_model_works_without_its_corpus(tmp_path, caplog):
    lda_cluster.split(themed_records(), tmp_path / "corpus")
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=3)
    shutil.rmtree(tmp_path / "corpus")
    before = {path: path.stat().st_mtime_ns for path in [tmp_path / "run", *(tmp_path / "run").iterdir()]}
    assert model.transform(["bone graft"]).sum() == pytest.approx(1)
    assert model.evaluate(themed_records(9)).npmi > 0
    model.report(tmp_path / "report.html")
    assert "doc-topics.txt" not in model.export("mallet", tmp_path / "mallet")
    assert caplog.text.count("is no longer at") == 3
    assert before == {path: path.stat().st_mtime_ns for path in before}
    with pytest.raises(InputError, match="is no longer at"):
        model.transform()
