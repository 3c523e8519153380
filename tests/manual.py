"""The manual's pages, for the tests that run their examples."""

import re
import shutil
from pathlib import Path

import lda_cluster

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python|yaml|text)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# Commands that need a cluster are indented, where the others are fenced.
CLUSTER_COMMAND = re.compile(r"^ {4}((?:mpirun .*|srun .*)?ldacluster .*)", re.MULTILINE)


def extended_package(folder, heading):
    """A copy of the package, with the file and the line that docs/architecture.md gives under this heading."""
    section = (ROOT / "docs/architecture.md").read_text("utf-8").partition(f"### {heading}\n")[2]
    module, line, table, table_module = re.findall(r"`([^`]+)`", section)[:4]
    package = shutil.copytree(Path(lda_cluster.__file__).parent, folder / "lda_cluster")
    (package / module).write_text(BLOCK.search(section)[2])
    source = (package / table_module).read_text()
    (package / table_module).write_text(re.sub(rf"^{table} = .", lambda start: start[0] + line, source, flags=re.M))
