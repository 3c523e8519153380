"""A new input format takes one file and one line, as docs/architecture.md says."""

import os
import subprocess
import sys

from tests.ingest.conftest import contents
from tests.manual import extended_package


def test_a_format_takes_one_file_and_one_line(tmp_path):
    extended_package(tmp_path, "A reader")
    (tmp_path / "talk.dialogue").write_text("Ann: kidney stone\nBen: retina and retina\n")

    command = [sys.executable, "-m", "lda_cluster", "split", "talk.dialogue", "--out", "corpus"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True)

    corpus = contents(tmp_path / "corpus")
    assert corpus.ids == ["1", "2"]
    assert corpus.bags == [{"kidney": 1, "stone": 1}, {"retina": 2}]
    assert corpus.columns == [{"speaker": "Ann"}, {"speaker": "Ben"}]
