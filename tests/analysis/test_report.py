"""The report's data. `tests/pages` looks at it in browsers."""

import json
import re
import shutil

import numpy as np
import pytest
import yaml
from scipy.sparse import csr_matrix

import lda_cluster
from lda_cluster import InputError
from lda_cluster.analysis.inflections import rows_by_form
from lda_cluster.analysis.layout import lay_out
from lda_cluster.analysis.report import words
from lda_cluster.analysis.search import searched_rows
from tests.analysis.runs import data_of, printed, themed_records
from tests.corpora import planted, write_corpus
from tests.released.test_released import STORED


def report_of(tmp_path, records, **options):
    lda_cluster.split(records, tmp_path / "corpus")
    lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=2).report(tmp_path / "report.html", **options)
    return data_of(tmp_path / "report.html")


def test_options(themed, tmp_path):
    out = tmp_path / "report.html"
    themed.report(out, by="Journal", documents=0, sample=100)
    data = data_of(out)
    (column,) = data["columns"]
    assert column["name"] == "journal" and not data["best"]
    assert 70 < data["sampled"] == sum(value["documents"] for value in column["values"]) < 130
    for option in ("by", "keep"):
        with pytest.raises(InputError, match=r"no column 'yr'. Its columns are: year, journal"):
            themed.report(out, **{option: ["yr"]})
    with pytest.raises(InputError, match=r"must end in \.html"):
        themed.report(tmp_path / "run/model.bin")


def test_a_chart_counts_the_documents_that_it_leaves_out(tmp_path):
    records = themed_records(240)
    for number, record in enumerate(records):
        record["year"] = {0: "", 1: "", 2: "in press"}.get(number, record["year"])
        record["journal"] = f"Annals {number}" if number else ""
    columns = report_of(tmp_path, records, by=["year", "journal"])["columns"]
    left_out = [[column[name] for name in ("without_value", "rare_values", "with_rare_values")] for column in columns]
    assert left_out == [[3, 0, 0], [1, 209, 209]]


def test_a_sample_of_passages_keeps_whole_documents(tmp_path):
    lda_cluster.split(themed_records(), tmp_path / "corpus", chunk=10)
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=3)
    model.report(tmp_path / "report.html", sample=400)
    data = data_of(tmp_path / "report.html")
    assert data["documents"] == 240 < data["passages"]
    assert data["sampled"] == pytest.approx(400 * 240 / data["passages"], rel=0.3)
    assert sum(value["documents"] for value in data["columns"][0]["values"]) == data["sampled"]


@pytest.mark.parametrize(
    ("columns", "options", "held"),
    [
        (["title", "journal", "doi", "patient"], {}, ["title", "journal", "doi"]),
        (["title", "journal", "doi", "patient"], {"keep": "none"}, []),
        (["title", "journal", "doi", "patient"], {"documents": 0}, []),
        (["title", "doi", "patient"], {"keep": "patient"}, ["patient"]),
        (["journal", "patient"], {}, []),
        (["title", "patient"], {}, []),
    ],
)
def test_it_holds_only_a_citations_columns_and_lists_them(tmp_path, columns, options, held):
    cells = {name: f"10.1000/secret-{name}" for name in columns}
    records = [{"text": record["text"]} | cells for record in themed_records(30)]
    lda_cluster.split(records, tmp_path / "corpus", text_column="text")
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=2)
    contents = " ".join(model.report(tmp_path / "report.html", by="none", **options))
    data = data_of(tmp_path / "report.html")
    assert [name for name in columns if cells[name] in json.dumps(data)] == held
    assert [name for name in columns if f"“{name}”" in contents] == held and " ".join(data["contents"]) == contents


def test_ids_lose_the_folder_that_they_share(tmp_path):
    files = [tmp_path / name / "notes.txt" for name in ("one", "two")]
    for path in files:
        path.parent.mkdir()
        path.write_text("\n".join(record["text"] for record in themed_records(3)))
    lda_cluster.split(files, tmp_path / "corpus", format="lines")
    lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=3).report(tmp_path / "report.html")
    data = data_of(tmp_path / "report.html")
    assert str(tmp_path) not in json.dumps(data)
    assert {one["id"].partition(":")[0] for best in data["best"] for one in best} == {"one/notes.txt", "two/notes.txt"}


def test_an_imported_model_says_that_its_sizes_are_unknown(themed, tmp_path):
    np.save(tmp_path / "topics.npy", themed.topic_word())
    imported = lda_cluster.import_model(tmp_path / "topics.npy", tmp_path / "imported", vocab="none")
    for model in (themed, imported):
        model.report(tmp_path / "report.html")
        assert data_of(tmp_path / "report.html")["has_sizes"] == (model is themed)


def test_its_settings_repeat_the_run_but_name_nobody(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Wilhelmina.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in themed_records(60)))
    private = {"extra_stopwords": "zorblax,quuxly", "drop_pattern": ["Smith|Jones"], "replace": "key.csv"}
    (tmp_path / "key.csv").write_text("from,to\nZelda Unseen,retina\n")
    lda_cluster.split("Wilhelmina.jsonl", "corpus", min_df=3, stopwords="english", **private)
    lda_cluster.train("corpus", "run", topics=3, seed=4, eta=0.3).report("report.html")
    data = data_of(tmp_path / "report.html")
    assert not any(secret in json.dumps(data) for secret in ("Wilhelmina", "zorblax", "Smith", "Zelda", str(tmp_path)))
    config = yaml.safe_load(data["config"])
    config["inputs"], config["split"] = ["Wilhelmina.jsonl"], config["split"] | private
    (tmp_path / "again.yaml").write_text(yaml.safe_dump(config))
    for command in ("split", "train"):
        printed(command, "--config", "again.yaml")
    assert (tmp_path / "reproduced-run/model.bin").read_bytes() == (tmp_path / "run/model.bin").read_bytes()


@pytest.mark.parametrize(
    ("settings", "settled", "reason"),
    [
        *[({"method": method}, True, "The fit") for method in ("auto", "vem", "gibbs", "hdp")],
        ({"tolerance": 0, "iterations": 150}, True, "The fit"),
        ({"iterations": 12}, False, "more --iterations"),
        ({"iterations": 2}, False, "more --iterations"),
        ({"method": "gibbs", "warmup": 0, "iterations": 12}, False, "more --iterations"),
        ({"method": "vem", "warmup": 0, "tolerance": 0.2}, False, "a lower --tolerance"),
    ],
)
def test_whether_training_settled(tmp_path, settings, settled, reason):
    corpus = write_corpus(tmp_path / "corpus", planted(documents=600)[0])
    lda_cluster.train(corpus.folder, tmp_path / "run", topics=5, **settings).report(tmp_path / "report.html")
    training = data_of(tmp_path / "report.html")["training"]
    assert training["settled"] is settled and reason in training["reason"]


@pytest.mark.parametrize("run", ["auto", "vem", "hdp", "home/versions/000002"])
def test_stored_runs_get_a_report(tmp_path, run):
    shutil.copytree(STORED, tmp_path / "stored", symlinks=True)
    lda_cluster.load(tmp_path / "stored" / run).report(tmp_path / "report.html")
    data = data_of(tmp_path / "report.html")
    assert data["training"]["reason"] and any(data["best"]) and "retinas" in data["words"]["forms"]


@pytest.mark.parametrize(
    ("text", "options", "forms"),
    [
        ("tax cytokines child meeting", {}, ["taxes", "taxed", "cytokine", "children", "meetings"]),
        ("tax cytokines studies", {"stem": "snowball"}, ["taxes", "cytokine", "studied"]),
        ("heart attack", {"replace": {"heart attack": "heart_attack"}}, ["heart attacks"]),
        ("T cells and IL-6", {}, ["t cell", "il-6"]),
        ("die Häuser und das Jahr", {"language": "german"}, ["Haus", "häusern", "Jahren", "jahres"]),
    ],
)
def test_the_table_of_forms_agrees_with_the_preprocessing(tmp_path, text, options, forms):
    lda_cluster.split([text] * 3, tmp_path / "corpus", **{"language": "english"} | options)
    trained = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=1).trained
    rows = rows_by_form(trained)
    assert [[rows[re.sub("[ -]", "_", form)]] for form in forms] == [
        list(searched_rows(trained, form)) for form in forms
    ]


def test_a_large_model_keeps_each_words_heaviest_topics(themed, monkeypatch):
    monkeypatch.setattr(words, "MOST_SEARCH_ENTRIES", 20)
    index, row = words.words_data(themed.trained, None), themed.vocabulary.index("patients")
    assert np.diff(index["offsets"]).min() == 1 and len(index["topics"]) <= 20
    assert index["shares"][index["offsets"][row] : index["offsets"][row + 1]].tolist() == [7000]
    assert index["smallest_match"] == pytest.approx(2 / 7)


@pytest.mark.parametrize("groups", [2, 30])
def test_the_map_keeps_similar_topics_together(groups):
    random, group = np.random.default_rng(0), np.arange(4 * groups) % groups
    vectors = np.sqrt(
        random.dirichlet(np.full(900, 0.02), groups)[group] + random.dirichlet(np.full(900, 0.02), len(group))
    )
    places = lay_out(csr_matrix(vectors / np.sqrt(2)))
    distances = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(len(group))
    assert np.abs(places).max() <= 1
    assert np.mean(group[distances.argmin(axis=1)] == group) > 0.95
