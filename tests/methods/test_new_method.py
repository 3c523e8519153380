"""A new method takes one file in `methods/` and one line in its registry."""

import subprocess
import sys

from lda_cluster.store.run import Run
from tests.corpora import planted, write_corpus
from tests.manual import extended_package
from tests.methods.test_quality import worst_distance


def test_one_file_and_one_line_add_a_method(tmp_path):
    # Python finds this copy first, because the commands run in its folder.
    extended_package(tmp_path, "A method")
    matrix, truth = planted(topics=3, documents=300)
    write_corpus(tmp_path / "corpus", matrix)

    command = [sys.executable, "-m", "lda_cluster", "train", "corpus", "--method", "plain-em", "--topics", "3"]
    subprocess.run([*command, "--out", "run"], cwd=tmp_path, check=True)

    run = Run(tmp_path / "run")
    assert [record["stage"] for record in run.progress()["iterations"]] == ["plain-em"] * 50
    assert worst_distance(run.model().model, truth) < 0.2
