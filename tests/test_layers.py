"""Imports run one way, from the command line down to the store and kernels, and never in a circle."""

import ast
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import lda_cluster

ROOT = Path(lda_cluster.__file__).parent
LAYERS = ["cli", "estimator", "api", "demo", "rerun", "analysis", "training", "cluster", "mapping", "methods", "ingest"]
LAYERS += ["store", "core", "kernels", "options", "parallel", "helper", "progress", "paths", "interrupts", "errors"]
LAYERS += ["version", "tuning"]


def imported_names(path: Path, module: str, modules: list[str]) -> Iterator[str]:
    """The dotted names that a file imports anywhere, including inside functions and under TYPE_CHECKING."""
    package = module.split(".") if path.stem == "__init__" else module.split(".")[:-1]
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(source, names, level):
                base = package[: len(package) - level + 1] if level else []
                yield from (".".join(filter(None, [*base, source, alias.name])) for alias in names)
            case ast.Call(function, [name, *_]) if ast.unparse(function).endswith("import_module"):
                # A name that is worked out at run time may be any module that starts with its fixed part.
                text = ast.unparse(name).removeprefix("f").strip("'").replace("{__name__}", module)
                fixed, variable, _ = text.partition("{")
                yield from (other for other in modules if (other.startswith(fixed) if variable else other == fixed))


def import_graph(root: Path) -> dict[str, set[str]]:
    """For each module of a package, the others that it imports."""
    paths = {
        ".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in sorted(root.rglob("*.py"))
    }
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        for name in imported_names(path, module, list(paths)):
            found = [other for other in paths if f"{name}.".startswith(f"{other}.")]
            # Python also runs the packages around the imported module, but the importer's own have started already.
            graph[module].update(other for other in found if not module.startswith(f"{other}."))
            graph[module].update([max(found, key=len)] if found else [])
        graph[module].discard(module)
    return graph


def find_circle(graph: dict[str, set[str]]) -> list[str]:
    """Modules of which each imports the next, and the last imports the first. It is empty if there are none."""
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][:0:-1]
    return []


@pytest.fixture(scope="module")
def graph():
    return import_graph(ROOT)


def test_no_module_imports_from_above(graph):
    layers = {module: module.split(".")[1] for module in graph if module not in ("lda_cluster", "lda_cluster.__main__")}
    upward = [
        f"{module} imports {used}"
        for module, layer in layers.items()
        for used in graph[module]
        if used not in layers or LAYERS.index(layers[used]) < LAYERS.index(layer)
    ]
    assert not upward


def test_there_is_no_import_circle(graph):
    assert find_circle(graph) == []


@pytest.mark.parametrize(
    "closing",
    [
        "import top.a",
        "from top import a",
        "from top.a import name",
        "from .. import a",
        "def later():\n    from top.a import name",
        "if TYPE_CHECKING:\n    from top.a import Name",
        "importlib.import_module('top.a')",
    ],
)
def test_a_circle_would_be_found(tmp_path, closing):
    (tmp_path / "top/inner").mkdir(parents=True)
    files = {"__init__": "", "a": "from top.inner import name", "inner/b": "import os"}
    files["inner/__init__"] = "importlib.import_module(f'{__name__}.{chosen}')"
    for name, text in files.items():
        (tmp_path / f"top/{name}.py").write_text(text)
    assert find_circle(import_graph(tmp_path / "top")) == []
    (tmp_path / "top/inner/b.py").write_text(closing)
    assert sorted(find_circle(import_graph(tmp_path / "top"))) == ["top.a", "top.inner", "top.inner.b"]


def test_no_module_takes_a_failed_stat_for_an_absent_file():
    hiding = {"exists", "lexists", "is_file", "isfile", "is_dir", "isdir", "is_symlink", "islink", "glob", "rglob"}
    found = [
        f"{path.name}: {ast.unparse(node)}"
        for path in ROOT.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr in hiding
    ]
    # A tar entry is not on the disk.
    assert set(found) <= {"archives.py: tarfile.TarInfo.isfile"}
