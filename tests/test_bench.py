"""The benchmark runs without any data or peer of its own, and its scorer is right. No test here judges a time."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from scripts.bench.quality import Marks, Point, arrival
from scripts.bench.score import score

ROOT = Path(__file__).parents[1]


def bench(*arguments):
    environment = {name: value for name, value in os.environ.items() if name not in ("LDACLUSTER_DATA", "MALLET_HOME")}
    command = [sys.executable, "-m", "scripts.bench", *arguments]
    return subprocess.run(
        command, cwd=ROOT, env=environment | {"PYTHON_CPU_COUNT": "1"}, capture_output=True, text=True
    )


@pytest.mark.thorough
def test_the_default_parts_print_their_tables_and_name_the_peers():
    tiny = ["--corpus", "synthetic", "--documents", "150", "--topics", "5", "--limit", "0"]
    result = bench(*tiny, "--peers", "scikit-learn", "MALLET")
    assert result.returncode == 0, result.stderr
    _, introduction, quality, features, scaling = result.stdout.split("<!-- TABLE ")
    assert "Peers found: scikit-learn" in introduction
    assert "MALLET was not found. To include it, set MALLET_HOME" in introduction
    assert "150 **synthetic** documents" in quality
    assert [line.split()[1] for line in quality.splitlines() if line.startswith("| ")][1:] == [
        "ldacluster",
        "scikit-learn",
    ]
    assert "| `rerun`, with 1% new |" in features
    assert features.count("| scikit-learn, ") == 3
    assert "| `--nodes 1 --threads 1` |" in scaling


def test_a_corpus_that_is_not_there_is_refused_before_any_work():
    result = bench("--corpus", "nowhere.jsonl")
    assert (result.returncode, result.stdout) == (2, "")
    assert "There is no file or folder nowhere.jsonl" in result.stderr


def test_scores_of_topics_whose_answers_are_known():
    # Half of the documents have each of the first ten words, and the others have each of the last ten.
    halves = np.repeat(np.eye(2, dtype=int), 10, axis=1)
    counts = sparse.csr_matrix(np.tile(halves * 1000, (20, 1)))
    # The background takes half a per cent of each topic away from its own ten words.
    assert score(halves, counts, counts) == pytest.approx((10 / 0.995, 1, 1), rel=1e-3)
    assert score(np.ones((2, 20)), counts, counts) == pytest.approx((20, 1, 0.5))
    # Of the 45 pairs among five words of each half, 20 always meet and 25 never do.
    never = 2 * np.log(0.5) / np.log(1e-12) - 1
    assert score(np.arange(20)[None] % 2, counts, counts).npmi == pytest.approx((20 + 25 * never) / 45)


@pytest.mark.parametrize(
    ("marks", "seconds", "ratio"),
    [
        (Marks(1000, 0.1), "at most 10", "at most 5.0"),
        (Marks(1000, 0.2), "10 to 20", "5.0 to 10"),
        (Marks(800, 0.1), "over 20", "over 10"),
    ],
)
def test_a_peers_time_is_bounded_by_its_checks(marks, seconds, ratio):
    points = [Point(10, 1000, 0.1, 1), Point(20, 900, 0.2, 1)]
    assert (arrival(points, marks), arrival(points, marks, 2)) == (seconds, ratio)
