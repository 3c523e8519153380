"""The manual's examples run, and its links lead somewhere."""

import gzip
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
import pytest

import lda_cluster
from lda_cluster.cli import cli
from lda_cluster.version import VERSION
from tests.manual import BLOCK, PAGES, ROOT
from tests.peers import ask_peers
from tests.rerun.sites import documents, pubmed

TEXTS = documents(200, themes=("artery", "nephron", "insulin", "retina"), length=30)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """All that the examples name."""
    folder = tmp_path_factory.mktemp("examples")
    texts = {id_: f"{text} {text.split()[0].rstrip('0123456789')}" for id_, text in TEXTS.items()}
    records = [
        {"id": id_, "text": text, "year": 2000 + number % 20, "journal": "ABC"[number % 3], "party": "DR"[number % 2]}
        for number, (id_, text) in enumerate(texts.items())
    ]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    contents = dict.fromkeys(["abstracts.jsonl", "new.jsonl", "test.jsonl"], lines) | {
        "scopus.csv": "EID,Abstract\n" + "".join(f"{id_},{text}\n" for id_, text in texts.items()),
        "baseline/1.xml": pubmed(texts),
        "updates/2.xml": pubmed({}, deleted=["1"]),
        "ap.dat": "2 0:1 1:2\n1 2:3\n",
        "vocab.txt": "a\nb\nc\n",
    }
    for name, content in contents.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    for corpus in ("corpus", "other-corpus"):
        lda_cluster.split(folder / "abstracts.jsonl", folder / corpus)
    model = lda_cluster.train(folder / "corpus", folder / "run", topics=8)
    for format_ in ("ldavis", "lda-c"):
        model.export(format_, folder / format_)
    np.save(folder / "components.npy", model.topic_word() * 1000)
    (folder / "words.txt").write_text("\n".join(model.vocabulary))
    tokens = (f"0 NA {n} {n} {word} {n % 2}\n" for n, word in enumerate(model.vocabulary))
    state = "#doc source pos typeindex type topic\n#alpha : 0.5 0.5 \n#beta : 0.01\n" + "".join(tokens)
    (folder / "topic-state.gz").write_bytes(gzip.compress(state.encode()))
    return folder


def run_line(line, request):
    """In this process, which is quicker. The examples' hosts become those of a real sshd."""
    name, *arguments = shlex.split(line, comments=True)[1:]
    if "--hosts" in arguments:
        arguments[arguments.index("--hosts") + 1] = "127.0.0.[2-3]"
        arguments += request.getfixturevalue("sshd").options
    if name in ("split", "train") and "--overwrite" not in arguments:  # each example starts afresh
        made = arguments[arguments.index("--out") + 1] if "--out" in arguments else name == "split" and "corpus"
        shutil.rmtree(made or "model", ignore_errors=True)
    assert cli.main([name, *arguments, "--quiet"], standalone_mode=False) is None


@pytest.mark.parametrize("page", [page for page in PAGES if page.stem != "architecture"], ids=lambda page: page.stem)
def test_examples(page, files, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path if page.stem == "tutorial" else shutil.copytree(files, tmp_path / "copy"))
    names, ran = {"texts": list(TEXTS.values()), "labels": [number % 4 for number in range(200)]}, 0
    for kind, block in BLOCK.findall(page.read_text("utf-8")):
        if kind == "yaml" or (kind == "text" and block.startswith("# ")):
            Path(re.match(r"# (\w+\.\w+)", block)[1]).write_text(block)
        elif kind == "python" and "pyLDAvis" not in block:
            for made in ("corpus", "run") if "lda_cluster.split(" in block else ():
                shutil.rmtree(made)
            exec(block, names)
            ran += 1
        for line in block.splitlines() if kind == "sh" else ():
            if line.startswith("ldacluster "):
                run_line(line, request)
                ran += 1
    assert ran or page.stem in ("performance", "glossary", "install")


def test_the_commands_in_the_tables_of_contents(files, tmp_path, monkeypatch, request):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "copy"))
    lines = [line for page in PAGES for line in re.findall(r"\| \[`(ldacluster [^`]*)`\]", page.read_text("utf-8"))]
    assert len(lines) > 10
    for line in dict.fromkeys(lines):
        run_line(line.replace("20,50,100", "2,3 --seeds 1"), request)


def page_saved_by(block):
    from pathlib import Path

    exec(block, {})
    yield Path("ldavis.html").read_text()


def test_the_pyldavis_example(files, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(files / "ldavis", tmp_path / "ldavis").parent)
    (block,) = (block for page in PAGES for _, block in BLOCK.findall(page.read_text("utf-8")) if "pyLDAvis" in block)
    assert "insulin" in ask_peers(page_saved_by, block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_options_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    context = click.Context(cli)
    commands = [cli, *(cli.get_command(context, name) for name in cli.list_commands(context))]
    known = {option for command in commands for parameter in command.get_params(context) for option in parameter.opts}
    if page.stem != "performance":  # it names the benchmarks' own
        assert set(re.findall(r"`(--[a-z-]*[a-z])[ `]", text)) <= known


def test_every_command_has_an_example_and_every_option_its_help():
    context = click.Context(cli)
    for name in cli.list_commands(context):
        command = cli.get_command(context, name)
        assert f"ldacluster {name}" in command.help
        assert all(parameter.help for parameter in command.params if isinstance(parameter, click.Option))


def test_version_and_completion_in_bash(ldacluster):
    assert VERSION in ldacluster("--version").stdout
    line = re.search(r"`(eval .*bash_source.*)`", (ROOT / "docs/commands.md").read_text("utf-8"))[1]
    asking = "COMP_WORDS=(ldacluster train --method po); COMP_CWORD=3; _ldacluster_completion ldacluster"
    path = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    answer = subprocess.run(["bash", "-c", f"{line}; {asking}; echo $COMPREPLY"], env=path, capture_output=True)
    assert answer.stdout == b"polya-urn\n"
