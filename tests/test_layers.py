"""Imports run one way, from the command line down to the store and kernels."""

import ast
from pathlib import Path

import lda_cluster

LAYERS = ["cli", "estimator", "api", "demo", "rerun", "analysis", "training", "cluster", "mapping", "methods", "ingest"]
LAYERS += ["store", "core", "kernels", "parallel", "helper", "progress", "paths", "interrupts", "errors", "version"]


def test_no_module_imports_from_above():
    root, upward = Path(lda_cluster.__file__).parent, []
    for path in root.rglob("*.py"):
        layer = path.relative_to(root).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())) if not layer.startswith("__") else ():
            if isinstance(node, ast.ImportFrom | ast.Import):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for package, used, *_ in ([*f"{prefix}{alias.name}".split("."), ""] for alias in node.names):
                    if package == "lda_cluster" and LAYERS.index(used) < LAYERS.index(layer):
                        upward.append(f"{path.relative_to(root)} imports {used}")
    assert not upward


def test_no_module_takes_a_failed_stat_for_an_absent_file():
    hiding = {"exists", "lexists", "is_file", "isfile", "is_dir", "isdir", "is_symlink", "islink", "glob", "rglob"}
    found = [
        f"{path.name}: {ast.unparse(node)}"
        for path in Path(lda_cluster.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr in hiding
    ]
    # A tar entry is not on the disk.
    assert set(found) <= {"archives.py: tarfile.TarInfo.isfile"}
