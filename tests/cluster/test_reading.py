"""The input is read by other processes, and gives the same bytes."""

import gzip
import json
import os
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

import lda_cluster
from lda_cluster.errors import InputError
from lda_cluster.ingest import pieces, reading
from lda_cluster.ingest.encoder import Encoder
from lda_cluster.store.corpus import Corpus
from scripts.rig import wait_until
from tests.cluster.jobs import LDACLUSTER, await_gone
from tests.cluster.test_mpi import STARTERS
from tests.ingest.documents import mail, pdf
from tests.ingest.test_bibliographies import article, pubmed
from tests.ingest.test_files import write
from tests.ingest.test_text_formats import zipped
from tests.rerun.sites import QUICK, Site, contents, documents

LOCAL = {"launcher": "local", "nodes": 2, "threads": 2}


def stored(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def spread(monkeypatch):
    """Small pieces. Returns a list that gains an item for each piece that another process has read."""
    monkeypatch.setattr(pieces, "PIECE_COST", 30_000)
    monkeypatch.setattr(reading, "WORTH_PROCESSES", 0)
    taken, encode_scanned = [], Encoder.encode_scanned
    monkeypatch.setattr(Encoder, "encode_scanned", lambda *arguments: taken.append(1) or encode_scanned(*arguments))
    return taken


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder, texts = tmp_path_factory.mktemp("input"), documents(1500)
    lines = [json.dumps({"text": f"blood pressure {text} café", "bytes": "1"}) + "\n" for text in texts.values()]
    files = {f"notes/{number}.txt": f"Bones graft{number % 3}" for number in range(9)}
    files |= {
        "a.jsonl": "".join(lines),
        "b.xml": pubmed(*(article(number, f"ion{number} bone") for number in range(9))),
        "c.xml": pubmed(article(2, "gate"), deleted=[3]),
        "d1.csv": "Year,q1,q2\n2001,yes,an ion gate opens\n",
        "d9.csv": "Year,q1,q2\n2002,a skin graft heals,no\n",  # alone, it would choose the other column
        "e.eml": str(mail("Retina", "scan")),
        "README": "x",
    }
    write(folder, files)
    (folder / "d5.jsonl.gz").write_bytes(gzip.compress("".join(lines[:300]).encode()))
    (folder / "f.zip").write_bytes(
        zipped({"a.csv": "text,PY\nlens,2003\n", "b.pdf": pdf(["cornea"]), "c.pdf": pdf([])})
    )
    return folder


@pytest.mark.parametrize("options", [{}, {"phrases": True, "extra_stopwords": "skin graft,bone"}, {"tokenised": True}])
@pytest.mark.parametrize("where", [{"threads": 3}, LOCAL], ids=["processes", "workers"])
def test_split_gives_the_same_bytes(mixed, tmp_path, spread, monkeypatch, where, options):
    account = lda_cluster.split(mixed, tmp_path / "alone", threads=1, **options)
    assert not spread and (account.files, account.documents) == (18, 1822)
    assert lda_cluster.split(mixed, tmp_path / "spread", **where, **options) == account
    assert len(spread) > 8 and stored(tmp_path / "spread") == stored(tmp_path / "alone")
    monkeypatch.undo()
    lda_cluster.split(mixed, tmp_path / "whole", threads=1, **options)
    assert stored(tmp_path / "whole") == stored(tmp_path / "alone")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["alone", "spread", "whole"]


def test_cleaning_filters_and_passages_give_the_same_bytes(mixed, tmp_path, spread, monkeypatch):
    options = {"strip": "mail", "drop_pattern": "heart1\\b", "replace": {"blood pressure": "bp"}, "keep_words": ["an"]}
    options |= {"where": "year!=2002", "min_tokens": 2, "chunk": 15, "phrases": True}
    account = lda_cluster.split(mixed, tmp_path / "spread", threads=2, **options)
    assert spread and len(account.dropped) == 4 and account.passages > 2 * account.documents
    monkeypatch.undo()
    assert lda_cluster.split(mixed, tmp_path / "whole", threads=1, **options) == account
    assert stored(tmp_path / "whole") == stored(tmp_path / "spread")


def test_over_ssh_with_relative_paths(mixed, tmp_path, spread, sshd, monkeypatch):
    monkeypatch.chdir(mixed)
    lda_cluster.split(".", tmp_path / "alone", threads=1)
    lda_cluster.split(".", tmp_path / "spread", hosts="127.0.0.[2-3]", **sshd.settings)
    assert spread and stored(tmp_path / "spread") == stored(tmp_path / "alone")


@pytest.mark.parametrize("where", [{"threads": 2}, LOCAL], ids=["processes", "workers"])
def test_infer_gives_the_same_table(mixed, tmp_path, spread, where):
    lda_cluster.split(mixed, tmp_path / "corpus", threads=1)
    model = lda_cluster.train(tmp_path / "corpus", tmp_path / "run", topics=3, iterations=2)
    model.infer(mixed, out=tmp_path / "alone.csv", threads=1)
    model.infer(mixed, out=tmp_path / "spread.csv", **where)
    assert spread and (tmp_path / "spread.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()


def test_rerun_holds_what_split_gives(mixed, tmp_path, spread):
    site = Site(tmp_path)
    site.input.rmdir()
    site.input.symlink_to(mixed)
    assert site.call({}, QUICK)["documents"] == 1822 and spread
    lda_cluster.split(site.input, tmp_path / "fresh", threads=1)
    assert contents(site.current.corpus()) == contents(Corpus(tmp_path / "fresh"))


@pytest.mark.parametrize("where", [{"threads": 3}, LOCAL], ids=["processes", "workers"])
def test_a_fault_in_a_range_names_its_line(tmp_path, spread, where):
    lines = [json.dumps({"text": "ion gate " * 20}) + "\n"] * 5000
    lines[4320] = "{broken\n"
    write(tmp_path, {"a.jsonl": "".join(lines)})
    with pytest.raises(InputError, match=r"a\.jsonl, line 4,321: this is not JSON"):
        lda_cluster.split(tmp_path / "a.jsonl", tmp_path / "corpus", **where)
    assert spread and [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """A folder that is five pieces, and its corpus."""
    folder = tmp_path_factory.mktemp("many")
    write(folder / "in", {f"{id_}.txt": text for id_, text in documents(14_000, length=5).items()})
    lda_cluster.split(folder / "in", folder / "corpus", threads=1)
    return folder / "in", stored(folder / "corpus")


def start_reading(folder, out, *options):
    """The command, and a process that reads for it."""
    job = psutil.Popen([*LDACLUSTER, "split", folder, "--out", out, *map(str, options)], stderr=subprocess.PIPE)

    def reader():
        with suppress(psutil.Error):
            return next((each for each in job.children(recursive=True) if "helper" in " ".join(each.cmdline())), None)

    return job, wait_until(reader, "a reader", pause=0.001)


@pytest.mark.parametrize("victim", ["reader", "worker", "frozen reader"])
def test_a_lost_process_loses_no_document(many, tmp_path, victim):
    job, reader = start_reading(many[0], tmp_path / "c", "--launcher", "local", "--nodes", 2, "--worker-timeout", 1)
    everyone = job.children(recursive=True)
    if victim == "frozen reader":
        reader.suspend()
    else:
        (reader if victim == "reader" else reader.parent()).kill()
    errors = job.communicate(timeout=60)[1].decode()
    assert job.returncode == 0 and stored(tmp_path / "c") == many[1], errors
    if victim == "frozen reader":
        reader.resume()  # it then finds that its worker has gone
    await_gone(everyone)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_no_reader_outlives_the_command(many, tmp_path, number):
    job, reader = start_reading(many[0], tmp_path / "c", "--threads", 2)
    os.kill(job.pid, number)
    assert b"Traceback" not in job.communicate(timeout=10)[1]
    await_gone([reader])
    assert not (tmp_path / "c").exists()


@pytest.mark.parametrize("launcher", ["slurm", "mpi"])
def test_under_slurm_and_mpi(rig, many, tmp_path, launcher):
    if launcher == "slurm":
        rig.start_slurm()
    starter = [*STARTERS["mpich"], "-n", 3] if launcher == "mpi" else []
    result = rig.run(*starter, *LDACLUSTER, "split", many[0], "--launcher", launcher, "--nodes", 2, cwd=tmp_path)
    assert "2 workers reading" in result.stderr and stored(tmp_path / "corpus") == many[1]


def test_windows_1252_that_shows_only_in_the_last_range(tmp_path, spread):
    lines = ['{"text": "We met the owners of the shops"}\n'] * 4000 + ['{"text": "They were at the café"}\n']
    (tmp_path / "a.jsonl").write_bytes("".join(lines).encode("cp1252"))
    assert "café" in lda_cluster.split(tmp_path / "a.jsonl", tmp_path / "c", threads=3, min_df=1).commonest and spread
