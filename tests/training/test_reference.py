"""Against lda-c's own output, and the quality marks on PubMed."""

import json
import subprocess
import sys

import numpy as np
import pytest


def test_agrees_with_ldac(data, ldacluster, tmp_path):
    reference = data / "ap/lda-c"
    ldacluster("split", data / "ap/ap.dat", "--vocab", data / "ap/vocab.txt", "--out", "corpus")
    options = "--method vem --eta 0 --warmup 0 --tolerance 0 --iterations 10 --alpha-mode symmetric"
    options += " --inner-tolerance 0.001 --inner-iterations 200 --json"
    result = json.loads(
        ldacluster("train", "corpus", "--out", "run", "--init", reference / "start", *options.split()).stdout
    )
    ldacluster("export", "run", "--format", "npy", "--out", "npy")
    bounds = [record["objective"] for record in result["iterations"]]
    np.testing.assert_allclose(bounds, np.loadtxt(reference / "likelihood.dat")[:, 0], rtol=1e-4)
    alpha = float((reference / "final.other").read_text().split()[-1])
    assert np.load(tmp_path / "npy/alpha.npy") == pytest.approx(alpha, rel=0.01)
    distances = (
        np.abs(np.load(tmp_path / "npy/topics.npy") - np.exp(np.loadtxt(reference / "final.beta"))).sum(axis=1) / 2
    )
    assert distances.max() < 0.01


def test_default_model_meets_the_marks_on_pubmed(data, ldacluster, tmp_path):
    files = [data / "pubmed/train.ldac.gz", data / "pubmed/test.ldac.gz"]
    ldacluster("split", files[0], "--vocab", data / "pubmed/vocab.txt", "--out", "corpus")
    ldacluster("train", "corpus", "--out", "run", "--topics", 50)
    ldacluster("export", "run", "--format", "npy", "--out", "npy")
    judge = [sys.executable, data.parent / "tools/judge.py", tmp_path / "npy/topics.npy", *files]
    scores = json.loads(subprocess.run(judge, capture_output=True, check=True).stdout)
    assert scores["perplexity"] <= 1010
    assert scores["npmi"] >= 0.175
