"""Tables of topics, themes, documents and kept columns."""

import csv
import json

import numpy as np
import pyarrow.parquet
import pytest
from openpyxl import Workbook

import lda_cluster
from lda_cluster.errors import InputError
from lda_cluster.ingest.conditions import Condition
from tests.analysis.runs import THEMES, data_of, theme_counts, themed_records, write_run


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("condition", "holding", "failing"),
    [
        ("tag=ion", ["ion", " Ion ", "gate; ion"], ["", "ions", "gate"]),
        ("tag != ion", ["", "gate"], ["ion; gate"]),
        ("tag=", ["", "NA"], ["ion"]),
        ("n=2", ["2", "2.0"], ["20"]),
        ("n>=10", ["10", "200", "9; 11"], ["9", "", "many"]),
        ("year<=2020", ["2020", "2020-12-31", "20201231", "3/4/1999"], ["2021-01", "20210101", "n.d."]),
        ("date>=2020-03", ["2020-03-01", "2021", "2020"], ["2020-02-29", "2019"]),
    ],
)
def test_conditions(condition, holding, failing):
    assert [cell for cell in holding + failing if Condition.parse(condition).holds(cell)] == holding


def test_a_date_whose_month_is_in_doubt_is_no_limit():
    with pytest.raises(InputError, match="starts with its year"):
        Condition.parse("day>=05/06/2015")


def test_labels_go_through_a_spreadsheet_and_back(themed, ldacluster, tmp_path):
    table = tmp_path / "topics.csv"
    ldacluster("topics", "--label", "9==Bones", "--out", table, "--words", 2)
    assert table.read_text().splitlines()[::3] == ["id,label,share,words", '9,\'=Bones,0.2,"patients, bone"']
    table.write_text(table.read_text().replace("4,,", '4,"Größe, süß",'))
    assert "labels that the run lacks" in ldacluster("topics", "--out", table, status=2).stderr
    ldacluster("topics", "--labels", table, "--out", table)
    assert lda_cluster.load(tmp_path / "run").trained.labels == {4: "Größe, süß", 9: "=Bones"}


def test_labels_are_read_as_spreadsheets_save_them(themed, tmp_path):
    rows = [["Label", "ID", "notes"], ["Augen – Größe", 7, "x"], ["", 9, ""], ["", "", ""], ["None", 4.0, ""]]
    (tmp_path / "a.csv").write_text("".join(";".join(map(str, row)) + "\r\n" for row in rows), "utf-8-sig", newline="")
    (tmp_path / "b.txt").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), "utf-16")
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "c.xlsx")
    for name in ("a.csv", "b.txt", "c.xlsx"):
        themed.label({4: "", 7: "", 9: "Bone"})
        themed.label(tmp_path / name)
        assert themed.trained.labels == {4: "None", 7: "Augen – Größe", 9: "Bone"}, name


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,label,words\n4,A,retina\n7,B,bone\n9,C,insulin\n", "another run"),
        ("id,label\n4,A\n4,B\n", "two labels"),
        ("id,label\n5,A\n", "no topic 5"),
        ("id,label\nfour,A\n", "in place of a topic's id"),
        ("id,name\n4,A\n", "label"),
    ],
)
def test_a_doubtful_table_of_labels_changes_nothing(themed, tmp_path, table, cause):
    (tmp_path / "labels.csv").write_text(table)
    with pytest.raises(InputError, match=cause):
        themed.label(tmp_path / "labels.csv")
    assert not themed.run.model().labels


def test_correlations_are_numpys(themed, tmp_path):
    expected = np.corrcoef(themed.transform().T)
    np.testing.assert_allclose(themed.correlations(tmp_path / "pairs.csv"), expected, atol=1e-6)
    found = [float(row["correlation"]) for row in rows_of(tmp_path / "pairs.csv")]
    assert found == pytest.approx(sorted(expected[np.triu_indices(3, 1)], reverse=True), abs=1e-5)


def test_each_group_has_its_own_words_in_a_topic(tmp_path):
    records = themed_records()
    for number, record in enumerate(records):
        record["side"] = "AB"[number % 2]
        record["text"] = record["text"].replace(*[("dose", "sugar"), ("sugar", "dose")][number % 2])
    lda_cluster.split(records, tmp_path / "corpus")
    found = write_run(tmp_path / "run", tmp_path / "corpus", theme_counts(tmp_path / "corpus", [99] * 3)).group_words(
        "side"
    )
    assert [(one.group, one.words) for one in found[0]] == [("A", ["sugar"]), ("B", ["dose"])]
    assert [one.tokens for one in found[1]] == pytest.approx([40 * 36] * 2, rel=0.02)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("new", [False, True])
def test_kept_columns_and_top_topics(themed, tmp_path, suffix, new):
    themed.label({4: "Diabetes"})
    out, documents = tmp_path / f"t.{suffix}", themed_records() if new else None
    for _ in range(2):  # the second replaces the first
        themed.infer(documents, out=out, keep=["journal", "YEAR"], top=2, labels=True)
    readers = {"csv": rows_of, "parquet": lambda path: pyarrow.parquet.read_table(path).to_pylist()}
    rows = readers.get(suffix, lambda path: list(map(json.loads, path.read_text().splitlines())))(out)
    assert list(rows[0]) == ["id", "tokens", "journal", "YEAR", "top_1", "top_1_share", "top_2", "top_2_share"]
    assert [(row["journal"], row["YEAR"], row["top_1"]) for row in rows[:2]] == [
        ("Endocrine", "2000", "Diabetes"),
        ("Eye", "2011", "7 patients, retina, scan"),
    ]
    shares = [[float(row["top_2_share"]), float(row["top_1_share"])] for row in rows]
    np.testing.assert_allclose(shares, np.sort(themed.transform())[:, 1:], rtol=1e-6)
    with pytest.raises(InputError, match="Its columns are: year, journal"):
        themed.infer(documents, out=tmp_path / f"other.{suffix}", keep="party")
    assert not (tmp_path / f"other.{suffix}").exists()


def test_columns_follow_their_documents_through_partitions_and_workers(tmp_path):
    records = [record | {"journal": f"={number}+1"} for number, record in enumerate(themed_records())]
    lda_cluster.split(records, tmp_path / "corpus", partition="similarity", shards=3)
    model = write_run(tmp_path / "run", tmp_path / "corpus", theme_counts(tmp_path / "corpus", [99] * 3))
    model.infer(out=tmp_path / "t.csv", keep="journal", nodes=2)
    assert [(row["id"], row["journal"]) for row in rows_of(tmp_path / "t.csv")] == [
        (record["id"], f"'{record['journal']}") for record in records
    ]


def test_themes_add_up_their_topics_in_every_result(themed, ldacluster, tmp_path):
    assert "ldacluster themes" in ldacluster("topics", "--themes", status=2).stderr
    themed.label({9: "Bones"})
    (tmp_path / "themes.yaml").write_text("Body: [4, Bones]\n")
    printed = json.loads(ldacluster("themes", "--file", "themes.yaml", "--json").stdout)["themes"]
    assert [(one["name"], one["topics"], round(one["share"], 3)) for one in printed] == [
        ("Body", [4, 9], 0.3),
        ("Other", [7], 0.7),
    ]
    grouped, sums = lda_cluster.load(tmp_path / "run", themes=True), np.array([[1, 0], [0, 1], [1, 0]])
    np.testing.assert_allclose(grouped.transform(), themed.transform() @ sums, rtol=1e-6)
    by_topic, by_theme = (
        np.array([row.estimate for row in model.effects(by="journal") if "mean" not in row.term])
        for model in (themed, grouped)
    )
    np.testing.assert_allclose(by_theme.reshape(2, -1), sums.T @ by_topic.reshape(3, -1), atol=1e-5)
    grouped.infer(out=tmp_path / "t.csv")
    assert list(rows_of(tmp_path / "t.csv")[0]) == ["id", "tokens", "theme_0", "theme_1"]
    for _ in range(2):
        grouped.write_topics(tmp_path / "themes.csv")
    with pytest.raises(InputError, match="no column 'id'"):
        themed.label(tmp_path / "themes.csv")
    grouped.report(tmp_path / "report.html")
    assert [theme["label"] for theme in data_of(tmp_path / "report.html")["topics"]] == ["Body", "Other"]
    assert grouped.documents(topic=1)[0]["journal"] == "Eye"


def test_alike_topics_share_a_theme(themed_corpus, tmp_path):
    counts = theme_counts(themed_corpus, [3000, 2000, 1000]) * np.random.default_rng(0).uniform(0.5, 1.5, (3, 1, 19))
    model = write_run(tmp_path / "run", themed_corpus, counts.reshape(9, -1))
    themes = model.themes(groups=3)
    assert list(themes.values()) == [[0, 3, 6], [1, 4, 7], [2, 5, 8]]
    assert all(set(name.split(", ")) & set(words) for name, words in zip(themes, THEMES, strict=True))


@pytest.mark.parametrize(
    ("named", "cause"),
    [({"A": [4], "B": "4, 7"}, "in both"), ({"A": [5]}, "no topic 5"), ({"A": ["x"]}, "neither"), ([4], "a name")],
)
def test_wrong_themes_are_refused(themed, named, cause):
    with pytest.raises(InputError, match=cause):
        themed.themes(named=named)


def test_documents_about_a_topic_or_like_another(themed, ldacluster, tmp_path):
    found = json.loads(ldacluster("documents", "--topic", 7, "--count", 3, "--json").stdout)["documents"]
    shares, records = themed.transform()[:, 1], {record["id"]: record for record in themed_records()}
    assert [one["id"] for one in found] == [f"doc{row}" for row in np.argsort(-shares, kind="stable")[:3]]
    assert list(found[0]) == ["id", "score", "excerpt", "year", "journal"]
    assert all(records[one["id"]]["text"].startswith(one["excerpt"][:50]) for one in found)
    assert all(str(records[one["id"]]["year"]) == one["year"] for one in found)
    assert len(themed.documents(topic=7, min=0.5, out=tmp_path / "d.csv")) == len(rows_of(tmp_path / "d.csv")) == 80
    alike = themed.documents(like="doc2", min=0.9)
    assert {one["journal"] for one in alike} == {"Bone"} and len(alike) == 79
    assert {one["journal"] for one in themed.documents(text="Fractures of the spine")} == {"Bone"}
    for options, cause in [({"like": "x"}, "such as 'doc0'"), ({"text": "zebra"}, "knows no word"), ({}, "one of")]:
        with pytest.raises(InputError, match=cause):
            themed.documents(**options)


def test_a_chunked_corpus_gives_whole_documents_and_quotes_their_best_passage(tmp_path):
    random = np.random.default_rng(0)

    def paragraph(theme, words):
        return " ".join([*random.choice(THEMES[theme], words - 1), "patients."])

    texts = [f"{paragraph(0, 80)}\n\n{paragraph(1 + n % 2, 70)}\n\n{paragraph(0, 90)}" for n in range(900)]
    records = [{"id": f"book#{n}", "text": text, "shelf": "AB"[n % 2]} for n, text in enumerate(texts)]
    (tmp_path / "books.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    lda_cluster.split(tmp_path / "books.jsonl", tmp_path / "corpus", chunk=80, shards=7)
    model = write_run(tmp_path / "run", tmp_path / "corpus", theme_counts(tmp_path / "corpus", [99] * 3))
    passages = model.transform(passages=True).reshape(900, 3, 3)
    np.testing.assert_allclose(model.transform(), np.array([80, 70, 90]) @ passages / 240, rtol=1e-5)
    model.infer(out=tmp_path / "t.csv", keep="shelf")
    assert [(row["id"], row["shelf"], row["tokens"]) for row in rows_of(tmp_path / "t.csv")] == [
        (record["id"], record["shelf"], "240") for record in records
    ]
    assert {row.n for row in model.effects(by="shelf")} == {450, 900}
    for full in (False, True):
        (best,) = model.documents(topic=2, count=1, full=full)
        text = texts[int(best["id"].partition("#")[2])]
        assert best["shelf"] == "B" and best["excerpt"][:200] == text.split("\n\n")[1][:200]
        assert best.get("text") == (text if full else None)
    assert "book#1" not in [one["id"] for one in model.documents(like="book#1", min=0.9)]


def test_two_chunked_records_with_one_id_stay_two_documents(tmp_path):
    records = [record | {"id": f"doc{number // 2}"} for number, record in enumerate(themed_records())]
    lda_cluster.split(records, tmp_path / "corpus", chunk=10, duplicates="keep", partition="similarity", shards=3)
    model = write_run(tmp_path / "run", tmp_path / "corpus", theme_counts(tmp_path / "corpus", [99] * 3))
    assert model.transform().argmax(axis=1).tolist() == [0, 1, 2] * 80
    assert {row.n for row in model.effects(by="journal")} == {80, 160}
