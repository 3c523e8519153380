"""A new input format takes one file and one line, as docs/architecture.md says."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import lda_cluster
from tests.ingest.conftest import contents

MODULE = '''"""Lines of a speaker's name, a colon and what they said."""

from lda_cluster.ingest.batch import batches_of


def read(source, options):
    return batches_of(_records(source))


def _records(source):
    for number, line in enumerate(source.lines(), 1):
        speaker, colon, text = line.partition(":")
        if not colon:
            raise source.error(number, "this line names no speaker")
        yield "", text, {"speaker": speaker}  # id, text, other columns
'''
LINE = '    "dialogue": Format("dialogue", suffixes=".dialogue"),\n'


def test_a_format_takes_one_file_and_one_line(tmp_path):
    package = shutil.copytree(Path(lda_cluster.__file__).parent, tmp_path / "lda_cluster")
    (package / "ingest/formats/dialogue.py").write_text(MODULE)
    table = package / "ingest/formats/__init__.py"
    table.write_text(table.read_text().replace("\nFORMATS = {\n", "\nFORMATS = {\n" + LINE))
    (tmp_path / "talk.dialogue").write_text("Ann: kidney stone\nBen: retina and retina\n")

    command = [sys.executable, "-m", "lda_cluster", "split", "talk.dialogue", "--out", "corpus"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True)

    corpus = contents(tmp_path / "corpus")
    assert corpus.ids == ["1", "2"]
    assert corpus.bags == [{"kidney": 1, "stone": 1}, {"retina": 2}]
    assert corpus.columns == [{"speaker": "Ann"}, {"speaker": "Ben"}]
