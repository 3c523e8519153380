import json
import signal
import subprocess
import sys
import threading
import time

import pytest

from lda_cluster.errors import LockedError
from lda_cluster.store import lock
from lda_cluster.store.lock import live_holder, locked

HOLDER = """
import pathlib, sys
from lda_cluster.store import files, lock
lock.RENEW_SECONDS = 0.05
with lock.locked(pathlib.Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
    files.write_json(pathlib.Path(sys.argv[1], "late.json"), "test", 1, {})
"""


@pytest.fixture
def holder(tmp_path):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], **pipes) as process:
        process.stdout.readline()
        yield process
        process.kill()


@pytest.fixture
def on_another_machine(monkeypatch):
    monkeypatch.setattr(lock.socket, "gethostname", lambda: "elsewhere")
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.05)


def test_a_second_holder_is_refused_by_name(tmp_path, holder):
    with pytest.raises(LockedError, match=f"process {holder.pid} on"), locked(tmp_path):
        pass


def test_a_killed_holder_is_replaced_and_nothing_is_left(tmp_path, holder):
    holder.kill()
    holder.wait()
    with locked(tmp_path):
        assert live_holder(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_live_holder_on_another_machine_is_respected(tmp_path, holder, on_another_machine):
    with pytest.raises(LockedError), locked(tmp_path):
        pass


def test_a_stalled_holder_on_another_machine_loses_the_lock_and_writes_nothing(
    tmp_path, holder, on_another_machine, monkeypatch
):
    monkeypatch.setattr(lock, "STALE_SECONDS", 0.2)
    holder.send_signal(signal.SIGSTOP)
    time.sleep(0.05)
    with locked(tmp_path):
        holder.send_signal(signal.SIGCONT)
        assert b"LockedError: Another process took over" in holder.communicate(timeout=30)[1]
        assert [path.name for path in tmp_path.iterdir()] == [".lock-2"]
        assert live_holder(tmp_path).endswith("on elsewhere")


@pytest.mark.parametrize(
    "content", ["", '{"host": "n', json.dumps(lock._identity() | {"started": 1})], ids=["empty", "torn", "reused"]
)
def test_a_torn_lock_or_a_reused_process_id_does_not_block(tmp_path, monkeypatch, content):
    monkeypatch.setattr(lock, "STALE_SECONDS", 0.1)
    (tmp_path / ".lock-7").write_text(content)
    with locked(tmp_path):
        assert [path.name for path in tmp_path.iterdir()] == [".lock-8"]


def test_contenders_never_overlap(tmp_path, monkeypatch):
    monkeypatch.setattr(lock, "RENEW_SECONDS", 0.01)
    inside, seen = [], []

    def contend():
        for _ in range(40):
            try:
                with locked(tmp_path):
                    inside.append(1)
                    time.sleep(0.001)
                    seen.append(len(inside))
                    inside.pop()
            except LockedError:
                time.sleep(0.0005)

    (tmp_path / ".lock-1").write_text(json.dumps(lock._identity() | {"process": 2**22 + 1}))
    threads = [threading.Thread(target=contend) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert set(seen) == {1}
