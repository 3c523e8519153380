"""Which files an input stands for, and in what order."""

import errno
import glob
import io
import json
import os
import tarfile
from pathlib import Path

import numpy as np
import pytest

import lda_cluster
from lda_cluster.errors import InputError
from lda_cluster.ingest.files import find_files, name_order
from tests.ingest.test_text_formats import zipped


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content.encode()))
    return data.getvalue()


@pytest.mark.parametrize("name", ["update{}.jsonl", "day{}/update.jsonl"])
@pytest.mark.parametrize("given", ["in", "in/**/*.jsonl", "in.zip", "in.tar"])
def test_the_tenth_file_revises_the_ninth(corpus_of, tmp_path, name, given):
    files = {name.format(n): json.dumps({"id": "a", "text": text}) for n, text in [(10, "gate"), (9, "ion")]}
    write(tmp_path / "in", files)
    (tmp_path / "in.zip").write_bytes(zipped(files))
    (tmp_path / "in.tar").write_bytes(tarred(files))
    assert corpus_of(tmp_path / given, duplicates="last").bags == [{"gate": 1}]


def test_order_of_names():
    names = ["2024-9-30", "2024-10-01", "a-b", "a.txt", "a01.txt", "a1.txt", "a2.txt", "a10.txt", "a_b", "ab"]
    assert sorted(set(names), key=name_order) == names


@pytest.mark.parametrize("pattern", ["*", "*/*.txt", "**", "**/a.txt", "b/**/?.txt", "[bc]/a.*", "*/c/a.txt", ".h*/*"])
def test_a_pattern_matches_as_in_a_shell(tmp_path, pattern):
    write(tmp_path, dict.fromkeys(["a.txt", "b/a.txt", "b/c/a.txt", "b/c/d.csv", "c/a.csv", ".hidden/a.txt"], ""))
    expected = sorted(filter(os.path.isfile, glob.glob(str(tmp_path / pattern), recursive=True)))  # noqa: PTH207
    assert [str(file.path) for file in find_files([tmp_path / pattern])] == expected


def test_a_pattern_does_not_follow_a_loop_or_hide_a_broken_link(corpus_of, refusal, tmp_path):
    write(tmp_path, {"b/a.txt": "ion"})
    (tmp_path / "b/loop").symlink_to(tmp_path)
    assert corpus_of(tmp_path / "**/*.txt").bags == [{"ion": 1}]
    (tmp_path / "b/c.txt").symlink_to("gone")
    assert "c.txt: No such file" in refusal(tmp_path / "**/*.txt")


def test_a_config_in_a_folder_whose_name_is_like_a_pattern(tmp_path, ldacluster):
    write(tmp_path, {"a[x]/a.jsonl": '"ion gate"', "ax/b.jsonl": '"bone"', "a[x]/c.yaml": "inputs: '*.jsonl'"})
    assert json.loads(ldacluster("split", "--config", "a[x]/c.yaml", "--json").stdout)["commonest"] == ["ion", "gate"]
    with pytest.raises(InputError, match="does not exist"):
        find_files([tmp_path / "a[x]/b.jsonl"], allow_empty=True)


@pytest.mark.parametrize("pattern", ["*/*.txt", "**/*.txt"])
def test_a_folder_that_cannot_be_listed_is_not_empty(tmp_path, monkeypatch, pattern):
    write(tmp_path, {"a/a.txt": "ion", "b/a.txt": "gate"})
    scandir = os.scandir

    def failing(path):
        if Path(path).name == "b":
            raise OSError(errno.EIO, "Input/output error", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", failing)
    with pytest.raises(OSError, match="Input/output error"):
        find_files([tmp_path / pattern], allow_empty=True)


@pytest.mark.parametrize("given", ["in", "in/*", "in.zip", "in.tar"])
def test_files_that_are_left_out_are_named(corpus_of, tmp_path, given):
    files = {"a.txt": "ion", "a.txt.md5": "d41d8cd9", "README": "gate", "_SUCCESS": "", "pubmed25n1300_stats.html": "x"}
    write(tmp_path / "in", files)
    (tmp_path / "in.zip").write_bytes(zipped(files))
    (tmp_path / "in.tar").write_bytes(tarred(files))
    found = corpus_of(tmp_path / given)
    assert (found.bags, found.account.files) == ([{"ion": 1}], 1)
    assert {Path(name).name for name in found.account.left_out["about the other files"]} == files.keys() - {"a.txt"}


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array])
@pytest.mark.parametrize("names", [["a.jsonl", "b.jsonl"], ["gone/*.xml.gz"], ["my notes", "in"]])
def test_file_names_are_not_taken_for_documents(refusal, tmp_path, monkeypatch, kind, names):
    write(tmp_path, {"a.jsonl": "", "my notes": "", "in/a.txt": ""})
    monkeypatch.chdir(tmp_path)
    assert f"pass Paths: [Path({names[0]!r}), ...]" in refusal(kind(names))


def test_a_model_refuses_file_names_and_still_searches_for_them(corpus_of, tmp_path, monkeypatch):
    write(tmp_path, {"ions/a.txt": "ion"})
    monkeypatch.chdir(tmp_path)
    assert corpus_of(["ions", "ion gate", "see a.txt"]).account.documents == 3
    lda_cluster.split([{"text": "ions"}, {"text": "ion ion gate"}], "corpus")
    model = lda_cluster.train("corpus", "run", topics=2, iterations=2)
    for method in model.transform, model.evaluate, lambda names: model.infer(names, out="table.csv"):
        with pytest.raises(InputError, match="pass Paths"):
            method(["ions/a.txt"])
    assert model.search("ions") == model.search("ion")
