"""A new launcher takes one new file and one line."""

import os

from tests.cluster.jobs import SETTINGS
from tests.manual import extended_package


def test_a_new_launcher_trains_the_same_model(ldacluster, corpus, expected, tmp_path):
    extended_package(tmp_path / "source", "A launcher")
    command = ["train", corpus.folder, *SETTINGS, "--launcher", "nice", "--nodes", 2]
    result = ldacluster(*command, env=os.environ | {"PYTHONPATH": str(tmp_path / "source")})
    assert "2 workers at work, by the nice launcher" in result.stderr
    assert (tmp_path / "run/model.bin").read_bytes() == expected()
