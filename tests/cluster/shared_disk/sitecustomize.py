"""Makes a local folder behave as a shared one does, in every process that has this file on its PYTHONPATH.

SHARED_DISK is the folder, SHARED_DISK_FAULT names one of the functions below, and SHARED_DISK_NOTES is a folder for
what they record.
"""

import errno
import os
import sys
import threading
import time
import traceback
import zlib

DISK, NOTES = os.environ["SHARED_DISK"], os.environ["SHARED_DISK_NOTES"]
plain_listdir, plain_stat = os.listdir, os.stat


def on_disk(path):
    return isinstance(path, str | os.PathLike) and os.path.abspath(path).startswith(DISK)  # noqa: PTH100


def count_listings():
    notes = os.open(f"{NOTES}/{os.getpid()}", os.O_WRONLY | os.O_CREAT | os.O_APPEND)

    def note(event, arguments):
        if event in ("os.listdir", "os.scandir") and on_disk(arguments[0]):
            os.write(notes, f"{time.monotonic()}\n".encode())

    sys.addaudithook(note)


def stale_listings(tick_ns=150_000_000):
    """NFSv3 keeps a listing while the folder's time is unchanged. The tick is long, so that it strikes often."""
    kept = {}

    def listdir(path="."):
        if not on_disk(path):
            return plain_listdir(path)
        tick = plain_stat(path).st_mtime_ns // tick_ns
        if kept.get(os.fspath(path), [None])[0] != tick:
            kept[os.fspath(path)] = tick, plain_listdir(path)
        return kept[os.fspath(path)][1]

    os.listdir = listdir


def nocto():
    """A listing is kept without asking the server."""
    import psutil

    stale_listings(10**18)
    mounts = psutil.disk_partitions(all=True)
    psutil.disk_partitions = lambda all: [*mounts, mounts[0]._replace(mountpoint=DISK, opts="rw,vers=3,nocto")]


def absent_names(seconds=1.0):
    """A worker sees nothing at first. A name that it tries in that time stays absent until its folder is listed."""
    if "worker" not in sys.orig_argv:
        return
    absent, first = set(), []

    def too_early():
        first.append(time.monotonic())
        return first[-1] < first[0] + seconds

    def look_up(path):
        if on_disk(path) and (too_early() or os.fspath(path) in absent):
            absent.add(os.fspath(path))
            raise FileNotFoundError(errno.ENOENT, "No such file or directory", os.fspath(path))

    def listdir(path="."):
        if on_disk(path) and too_early():
            return []
        absent.difference_update([name for name in absent if os.path.dirname(name) == os.fspath(path)])  # noqa: PTH120
        return plain_listdir(path)

    os.listdir, os.stat = listdir, lambda path, **options: look_up(path) or plain_stat(path, **options)
    sys.addaudithook(lambda event, arguments: event == "open" and look_up(arguments[0]))


def passing_errors():
    """One EIO for each way in which the code reaches the disk, over all runs that share the notes."""
    thread = threading.local()
    calls = ["open", *(f"os.{name}" for name in ("listdir", "scandir", "rename", "remove", "mkdir", "rmdir", "utime"))]
    calls += ["os.chown", "os.chmod"]

    def strike(operation):
        frames = [
            frame for frame, _ in traceback.walk_stack(sys._getframe()) if "lda_cluster/" in frame.f_code.co_filename
        ]
        way = [f"{frame.f_code.co_name}:{frame.f_lineno}" for frame in frames if frame.f_code.co_name != "repeat"]
        # While an operation is tried again, the disk is well.
        if not way or any(
            frame.f_code.co_name == "repeat" and frame in getattr(thread, "struck", ()) for frame in frames
        ):
            return
        try:
            note = os.open(f"{NOTES}/{operation}-{way[0]}-{zlib.crc32(str(way[:6]).encode())}", os.O_CREAT | os.O_EXCL)
        except FileExistsError:
            return
        os.close(note)
        thread.struck = frames
        raise OSError(errno.EIO, "Input/output error")

    def audit(event, arguments):
        if event in calls and on_disk(arguments[0]):
            strike(event)

    def failing(name):
        plain = getattr(os, name)

        def call(file, *arguments, **options):
            if on_disk(os.readlink(f"/proc/self/fd/{file}") if isinstance(file, int) else file):  # noqa: PTH115
                strike(name)
            return plain(file, *arguments, **options)

        setattr(os, name, call)

    sys.addaudithook(audit)
    for name in ("stat", "lstat", "statvfs", "fstat", "fsync", "pread"):
        failing(name)


globals()[os.environ["SHARED_DISK_FAULT"]]()
