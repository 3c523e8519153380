import csv
import json

import pytest

from lda_cluster import InputError, split
from lda_cluster.analysis.recommend import Row, recommend
from lda_cluster.analysis.sweep import sweep
from lda_cluster.methods.settings import Settings
from tests.corpora import planted, write_corpus


@pytest.mark.parametrize(("truth", "tried"), [(10, [3, 5, 10, 20, 40]), (40, [10, 20, 40, 80, 160])])
def test_the_planted_number_or_its_neighbour_is_picked(tmp_path, truth, tried):
    matrix, _ = planted(topics=truth, words=800, documents=50 * truth + 500, length=80, alpha=2 / truth, eta=0.03)
    result = sweep(write_corpus(tmp_path / "corpus", matrix).folder, tmp_path / "out", tried, seeds=2)
    assert result.recommended in tried[1:4]
    assert result.rows[2].stability > max(result.rows[4].stability, 0.7)


@pytest.mark.parametrize("alpha_mode", ["symmetric", "asymmetric"])
def test_the_planted_number_is_picked_from_sixty_documents(tmp_path, alpha_mode, caplog):
    corpus = write_corpus(tmp_path / "corpus", planted(topics=5, words=1500, documents=60, length=120)[0])
    result = sweep(corpus.folder, tmp_path / "out", [3, 5, 8, 20], seeds=2, settings=Settings(alpha_mode=alpha_mode))
    assert (result.recommended, result.rows[1].flagged) == (5, 0)
    assert "too small" not in caplog.text


def test_sixty_papers_give_one_weak_choice_whatever_the_seed(data, tmp_path):
    split(data / "formats/biblio/scopus.csv", tmp_path / "corpus")
    for seed in (0, 2):
        result = sweep(tmp_path / "corpus", tmp_path / "out", [2, 5, 12], seeds=2, settings=Settings(seed=seed))
        assert (result.recommended, result.weak) == (5, True)
        assert f"{result.rows[1].flagged:.0%} of the topics are flagged" in result.reason


def test_a_sweep_resumes_and_grows(themed_corpus, tmp_path, ldacluster):
    out = tmp_path / "out"
    first = sweep(themed_corpus, out, [3, 2], seeds=1)
    written = (out / "k2-seed0/model.bin").stat().st_mtime_ns
    (out / "k3-seed0/model.bin").unlink()
    result = json.loads(ldacluster("sweep", themed_corpus, "--topics", "2,3,6", "--out", out, "--json").stdout)
    assert (out / "k2-seed0/model.bin").stat().st_mtime_ns == written
    assert [trial for trial in result["trials"] if trial["seed"] == 0][:2] == list(map(vars, first.trials))
    assert len(result["trials"]) == 9 and result["recommended"] in (3, 6)
    table = list(csv.DictReader((out / "sweep.csv").read_text().splitlines()))
    assert [float(row["perplexity"]) for row in table] == [row["perplexity"] for row in result["rows"]]
    with pytest.raises(InputError, match="another --eta"):
        sweep(themed_corpus, out, [9], settings=Settings(eta=0.5))


def test_bad_requests_write_nothing(themed_corpus, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out, topics, options, message in [
        (tmp_path, [2], {}, "is not a sweep"),
        (tmp_path / "out", [2, 0], {}, "--topics must be"),
        (tmp_path / "out", [], {}, "at least one number"),
        (tmp_path / "out", [2], {"settings": Settings(holdout=1e-9)}, "holds out no document"),
    ]:
        with pytest.raises(InputError, match=message):
            sweep(themed_corpus, out, topics, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("perplexities", "links", "held_out", "suitable", "expected", "reason"),
    [
        ([900, 700, 695], [0.4, 0.4, 0.4], 500, 100, 20, "within 2% of the lowest here, with fewer topics than 40"),
        ([900, 700, 750], [0.4, 0.4, 0.4], 500, 100, 20, "lowest here"),
        ([900, 800, 700], [0.4, 0.4, 0.2], 500, 100, 20, "within 0.10 of the best (0.40) at 10 and 20."),
        ([900, 800, 700], [0.2, 0.4, 0.2], 500, 100, 20, "best here: 0.40, and next 0.20"),
        ([900, 800, 700], [0.4, 0.4, 0.35], 500, 100, 40, "Try more"),
        ([900, 800, 700], [0.4, 0.4, 0.4], 500, 15, 20, "about 30 topics at most, which leaves 10 and 20"),
        ([700, 800, 600], [0.1, 0.1, 0.1], 6, 25, 20, "too few documents (6)"),
        ([700, 800, 900], [0.9, 0.9, 0.9], 6, 25, 10, "lowest here"),
        ([900, 800, 700], [0.1, 0.1, 0.1], 6, 7, 10, "Try fewer"),
    ],
)
def test_the_recommendation_gives_its_reason(perplexities, links, held_out, suitable, expected, reason):
    rows = [
        Row(k, k, perplexity, None, None, 1.0, "", linked, 0.0)
        for k, perplexity, linked in zip([10, 20, 40], perplexities, links, strict=True)
    ]
    chosen, why = recommend(rows, held_out, suitable)
    assert chosen == expected and reason in why
