import csv
import io
import itertools
import os
import pty
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from lda_cluster import api
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError, LockedError
from lda_cluster.ingest.options import ReadOptions, TextOptions
from lda_cluster.ingest.spool import spool_in
from lda_cluster.ingest.spreading import Readers
from lda_cluster.methods.settings import Settings
from lda_cluster.rerun.changes import InputReader
from lda_cluster.store.lock import locked
from scripts.rig import wait_until
from tests.analysis.runs import data_of
from tests.rerun.sites import LDACLUSTER, Site, contents, documents

CHANGES_A_FOLDER = ("os.rename", "os.link", "os.symlink", "os.mkdir", "shutil.rmtree")


def test_it_is_silent_and_writes_a_log(empty):
    empty.write("a", documents(300))
    for _ in range(2):
        empty.write("b", {"7": "heart1 revised"})  # which split would warn of
        result = empty.cron()
        assert result.stdout + result.stderr == ""
    log = empty.home.log_path.read_text()
    assert all(line in log for line in ("Published version 1", "300 added", "which replaces", "Nothing has changed"))


def test_a_terminal_is_told_what_changed(site):
    site.write("c", documents(10, first=2000))
    ours, theirs = pty.openpty()
    output = subprocess.run(site.command, stdout=subprocess.PIPE, stderr=theirs, text=True, check=True).stdout
    os.close(ours), os.close(theirs)
    assert "10 added" in output
    assert "Published version 2" in output


def test_an_overlapping_run_exits_with_75(tiny):
    with locked(tiny.home.folder):
        assert "in use by process" in tiny.cron(status=75).stderr


def lose_lock(home):
    """Everything in the home, once another process has taken it."""
    (home.folder / ".lock-1").rename(home.folder / ".lock-2")
    return everything_in(home)


def everything_in(home):
    return {path: (path.lstat().st_ino, path.is_file() and path.read_bytes()) for path in home.folder.rglob("*")}


@pytest.mark.parametrize(
    "change",
    [
        lambda home: home.publish(9),
        lambda home: home.point_to(1),
        lambda home: home.keep_refused(),
        lambda home: home.discard(home.work),
        lambda home: home.tidy(2),
    ],
)
def test_a_home_is_not_changed_without_its_lock(tiny, change):
    tiny.home.draft.mkdir(parents=True)
    with locked(tiny.home.folder):
        before = lose_lock(tiny.home)
        with pytest.raises(LockedError):
            change(tiny.home)
    assert everything_in(tiny.home) == before


def test_a_rerun_that_stalls_while_it_reads_leaves_its_successors_work_alone(site, monkeypatch):
    read, seen = InputReader.read, []

    def read_after_a_stall(reader, files):
        site.home.discard(site.home.draft)
        site.home.draft.mkdir()
        theirs = successor.enter_context(spool_in(site.home.draft))
        read(InputReader(theirs, ReadOptions(), TextOptions(), None, Readers(), None), files)
        seen.append(lose_lock(site.home))
        read(reader, files)

    site.write("c", documents(10, first=2000))
    monkeypatch.setattr(InputReader, "read", read_after_a_stall)
    with ExitStack() as successor:
        with pytest.raises(LockedError):
            site.call()
        assert [everything_in(site.home)] == seen


def test_a_folder_of_other_files_is_left_alone(site):
    (site.folder / "mine" / "work").mkdir(parents=True)
    assert "not made by rerun" in site.cron("--out", site.folder / "mine", status=2).stderr
    assert [path.name for path in (site.folder / "mine").iterdir()] == ["work"]
    assert "inside the input" in site.cron("--out", site.input / "home", status=2).stderr
    assert not (site.input / "home").exists()


def test_tables_and_the_report_are_published_with_the_model(site, ldacluster):
    site.configure(rerun={"table": ["csv", "parquet"], "report": True})
    assert site.rerun()["status"] == "unchanged"
    assert (site.home.link / "report.html").exists()
    site.write("b", documents(200, first=810))
    site.rerun()
    assert {"documents.parquet", "report.html"} < {path.name for path in site.home.link.iterdir()}
    ldacluster("infer", "home/current", "--out", "again.csv")
    assert (site.home.link / "documents.csv").read_text() == (site.folder / "again.csv").read_text()
    ids = [int(row["id"]) for row in csv.DictReader(io.StringIO((site.folder / "again.csv").read_text()))]
    assert ids == [*range(800), *range(810, 1010)]


@pytest.mark.parametrize("themes", [False, True])
def test_a_published_report_has_the_themes_of_the_last_version(site, themes):
    site.call(report={"themes": themes})  # There are none yet.
    api.load(site.home.link).themes(named={"Ours": [0, 1]})
    site.write("b", documents(200, first=810))
    site.call(report={"themes": themes})
    data = data_of(site.home.link / "report.html")
    assert data["kind"] == ("theme" if themes else "topic")
    assert data["topics"][0]["label" if themes else "theme"] == "Ours"


def test_a_home_in_place_of_a_run_is_explained(tiny):
    with pytest.raises(InputError, match=r"is a rerun's home\. Its latest run is .*/home/current\."):
        api.load(tiny.home.folder)


def test_a_moved_home_carries_on(site):
    moved = site.folder.with_name(f"{site.folder.name}-moved")
    site.folder.rename(moved)
    assert Site(moved).call()["status"] == "unchanged"
    assert Site(moved).current.corpus().manifest.documents == 1000


def killed_at(step, work):
    """Whether a child process that does the work got as far as its `step`th change to a folder, and died there."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return bool(status)
    steps = itertools.count()
    sys.addaudithook(lambda event, _: event in CHANGES_A_FOLDER and next(steps) == step and os.kill(os.getpid(), 9))
    try:
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("first", [True, False])
def test_killed_at_any_step_current_is_whole_and_the_next_run_finishes(empty, first, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # a killed process loses nothing that it has written
    site, saved = empty, empty.folder / "saved"
    saved.mkdir()
    site.write("a", documents(200, length=10))

    def work():
        options = {"settings": Settings(topics=4, iterations=2), "placement": Placement(threads=1)}
        site.call(keep=2, tables=("csv",), checkpoint_seconds=0, force=True, **options)

    def state():
        assert (site.home.link / "documents.csv").exists()
        return site.current.model_path.read_bytes(), contents(site.current.corpus())

    if not first:
        work()
        site.write("b", documents(20, first=200))
        work()
        shutil.copytree(site.home.folder, saved, symlinks=True, dirs_exist_ok=True)
        site.write("b", documents(40, first=210))
    before = None if first else state()
    work()
    after = state()
    for step in itertools.count():
        shutil.rmtree(site.home.folder)
        shutil.copytree(saved, site.home.folder, symlinks=True)
        if not killed_at(step, work):
            break
        assert (state() if site.home.link.is_symlink() else None) in (before, after)
        work()
        assert state() == after
        assert len(site.home.numbers()) <= 2
        left = {path.name for path in site.home.folder.iterdir()}
        assert left == {"current", "home.json", "rerun.log", "versions"}
    assert step > 20


def test_interrupted_training_is_resumed(empty):
    empty.configure(iterations=300, tolerance=0, method="vem", checkpoint_seconds=0)
    empty.write("a", documents(1000))
    with subprocess.Popen(empty.command, env=empty.environment) as process:
        wait_until((empty.home.training / "progress.json").exists, "an iteration")
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    empty.configure(iterations=300, tolerance=0, method="vem")
    assert empty.rerun()["status"] == "published"
    assert "Resuming after iteration" in empty.home.log_path.read_text()


def test_four_readers_each_see_one_whole_model_while_versions_are_published(site):
    (site.folder / "probe.txt").write_text("\n".join(documents(8).values()))

    def read(number):
        out, seen = site.folder / f"read-{number}.csv", set()
        while not (finished and seen):
            command = [*LDACLUSTER, "infer", site.home.link, site.folder / "probe.txt", "--out", out, "--quiet"]
            subprocess.run(command, check=True, env=site.environment)
            seen.add(out.read_text())
        return seen

    finished = False
    for path in site.current.folder.rglob("*"):
        path.chmod(0o555 if path.is_dir() else 0o444)
    with ThreadPoolExecutor(4) as pool:
        readers = [pool.submit(read, number) for number in range(4)]
        try:
            for night in range(12):
                site.write(f"c{night}", documents(20, first=2000 + 20 * night))
                site.call(keep=20)
        finally:
            finished = True
    whole = set()
    for number in site.home.numbers():
        api.load(site.home.version(number).folder).infer(site.folder / "probe.txt", out=site.folder / "whole.csv")
        whole.add((site.folder / "whole.csv").read_text())
    assert len(whole) > 6
    assert set().union(*(reader.result() for reader in readers)) <= whole


def test_the_crontab_line_carries_what_the_batch_system_needs(empty):
    empty.configure(dask_jobqueue="sge", nodes=2)
    (empty.folder / "qsub").touch(0o755)
    empty.environment |= {"PATH": str(empty.folder), "SGE_ROOT": "/opt/sge", "SECRET": "x"}
    assert (
        f"* SGE_ROOT=/opt/sge PATH={empty.folder}:/usr/bin:/bin {sys.executable} "
        in empty.cron("--print-crontab").stdout
    )


def test_the_examples_in_configs_work(empty):
    configs = Path(__file__).parents[2] / "configs"
    shutil.copy(configs / "nightly.yaml", empty.config)
    for folder in ("baseline", "updates"):
        (empty.folder / folder).mkdir()
    empty.input = empty.folder / "baseline"
    empty.write("a", documents(300))
    assert empty.rerun()["status"] == "published"
    for name in ("crontab", "scrontab"):
        entry = (configs / name).read_text().splitlines()[-1]
        entry = entry.replace("/srv/topics/venv/bin/python", sys.executable).replace("/srv/topics", str(empty.folder))
        assert entry == empty.cron(f"--print-{name}").stdout.splitlines()[-1]


@pytest.mark.parametrize("table", ["crontab", "scrontab"])
def test_an_entry_carries_the_variables_of_modules_and_still_fits(empty, table):
    def printed(folders):
        variables = dict.fromkeys(("LD_LIBRARY_PATH", "PYTHONPATH"), ":".join(folders))
        text = subprocess.check_output(
            [*empty.command, f"--print-{table}"], env=empty.environment | variables, text=True
        )
        return text.splitlines()[-1].split(" ", 5)[5]

    assert printed(["/m"]).startswith("LD_LIBRARY_PATH=/m PYTHONPATH=/m ")
    (empty.folder / "sitecustomize.py").write_text(f"open({str(empty.folder / 'carried')!r}, 'w').close()")
    command = printed([*(f"/software/modules/{'package' * 6}/{number}/lib" for number in range(16)), str(empty.folder)])
    assert len(command) <= 998
    (empty.folder / "carried").unlink()
    empty.write("a", documents(300))
    subprocess.run(command, shell=True, check=True, env=empty.environment, cwd="/")
    assert empty.home.numbers() == [1] and (empty.folder / "carried").exists()
