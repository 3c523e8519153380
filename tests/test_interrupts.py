"""A signal ends a command or a Python program, whenever it comes."""

import subprocess
import sys

import pytest

from scripts import signals

# The signal comes just after a pool's thread has started, and before the pool has taken note of it.
AS_A_THREAD_STARTS = """
import signal, threading
from lda_cluster.parallel import parallel_map
start = threading.Thread.start
threading.Thread.start = lambda thread: start(thread) or signal.raise_signal(signal.SIGINT)
parallel_map(abs, range(4), 2)
"""
COMMAND = """
import signal, time
from lda_cluster import interrupts
interrupts.GRACE_SECONDS = {grace}
with interrupts.ending_on_signals():
    {body}
"""


def status_of(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60).returncode


def test_python_exits_when_it_is_interrupted_as_a_thread_starts():
    assert status_of(AS_A_THREAD_STARTS) == -2


@pytest.mark.parametrize(
    ("body", "grace", "status"),
    [
        ("try: signal.raise_signal(15)\n    except SystemExit: time.sleep(1000)", 0.1, 143),
        ("try: signal.raise_signal(2)\n    except SystemExit: raise ImportError", 1000, 130),
        ("interrupts.finish_once(lambda: True); signal.raise_signal(15)", 1000, 0),
    ],
    ids=["swallowed", "turned into another error", "too late"],
)
def test_a_command_ends_with_the_signals_status(body, grace, status):
    assert status_of(COMMAND.format(body=body, grace=grace)) == status


def test_a_short_campaign_of_signals(tmp_path, monkeypatch):
    monkeypatch.setattr(signals, "LIMIT_SECONDS", 60)
    assert signals.campaign(tmp_path, range(8), 1000) == []
