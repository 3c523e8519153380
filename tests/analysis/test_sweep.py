import csv
import json

import pytest

from lda_cluster import InputError
from lda_cluster.analysis.sweep import Row, recommend, sweep
from lda_cluster.methods.settings import Settings
from tests.corpora import planted, write_corpus


@pytest.mark.parametrize(("truth", "tried"), [(10, [3, 5, 10, 20, 40]), (40, [10, 20, 40, 80, 160])])
def test_the_planted_number_or_its_neighbour_is_picked(tmp_path, truth, tried):
    matrix, _ = planted(topics=truth, words=800, documents=50 * truth + 500, length=80, alpha=2 / truth, eta=0.03)
    result = sweep(write_corpus(tmp_path / "corpus", matrix).folder, tmp_path / "out", tried, seeds=2)
    assert result.recommended in tried[1:4]
    assert result.rows[2].stability > max(result.rows[4].stability, 0.7)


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
        (tmp_path / "out", [2], {"seeds": 0}, "--seeds"),
        (tmp_path / "out", [2], {"settings": Settings(holdout=1e-9)}, "holds out no document"),
    ]:
        with pytest.raises(InputError, match=message):
            sweep(themed_corpus, out, topics, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("scores", "expected", "reason"),
    [
        ([(900, 0.1, 0.9), (700, 0.2, 0.9), (695, 0.2, 0.6)], 20, "within 2%"),
        ([(900, 0.1, 0.9), (700, 0.2, 0.9), (750, 0.2, 0.6)], 20, "lowest here"),
        ([(900, 0.2, 0.8), (800, 0.2, 0.8), (700, 0.1, 0.8)], 20, "clear cost"),
        ([(900, 0.2, 0.8), (800, 0.2, 0.8), (700, 0.2, 0.5)], 20, "clear cost"),
        ([(900, 0.2, None), (800, 0.2, None), (700, 0.19, None)], 40, "Try more"),
    ],
)
def test_the_recommendation_gives_its_reason(scores, expected, reason):
    chosen, why = recommend([Row(k, k, *row, 1.0, "") for k, row in zip([10, 20, 40], scores, strict=True)])
    assert chosen == expected and reason in why
