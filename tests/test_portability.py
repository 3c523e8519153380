"""The build suits other processors, and the laptop commands run without what only Linux has."""

import os
import subprocess
import sys

import pytest

import setup
from lda_cluster.kernels import INSTRUCTION_SETS
from tests.ingest.documents import pdf

# Every Python that the commands start imports this. psutil has other code on other systems, so it may read /proc.
WITHOUT_LINUX = r"""
import errno, fcntl, mmap, os, re, resource, select, signal, socket, sys
import psutil

LINUX_ONLY = {
    os: "sched_(?!yield).*|posix_f.*|fdatasync|O_(TMPFILE|DIRECT|NOATIME|PATH)|pipe2|.*xattr|splice|copy_file_range|"
        "(memfd|pidfd|timerfd)_.*|eventfd.*|getrandom|unshare|setns",
    fcntl: "F_.ETPIPE_SZ",
    mmap: "MAP_POPULATE|MADV_.*HUGEPAGE",
    resource: "prlimit|RUSAGE_THREAD",
    select: "epoll",
    signal: "pidfd_send_signal|sigtimedwait|sigwaitinfo|SIGRT.*",
    socket: "TCP_(KEEPIDLE|USER_TIMEOUT|QUICKACK|CORK)|SO_PEERCRED",
    psutil.Process: "cpu_affinity|cpu_num|io_counters|ionice|rlimit",
}
for owner, pattern in LINUX_ONLY.items():
    for name in filter(re.compile(pattern).fullmatch, dir(owner)):
        delattr(owner, name)
os.process_cpu_count = os.cpu_count


def refuse_linux_paths(path):
    if str(path).startswith(("/proc/", "/sys/", "/dev/shm")):
        frame = sys._getframe()
        while frame and "psutil" not in frame.f_code.co_filename:
            frame = frame.f_back
        if frame is None:
            raise FileNotFoundError(errno.ENOENT, "No such file or directory", str(path))


def stat(path, stat=os.stat, **options):
    refuse_linux_paths(path)
    return stat(path, **options)


def setrlimit(kind, limits, setrlimit=resource.setrlimit):
    if kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        raise ValueError("current limit exceeds maximum limit")
    setrlimit(kind, limits)


sys.addaudithook(lambda event, arguments: event in ("open", "os.listdir") and refuse_linux_paths(arguments[0]))
os.stat, resource.setrlimit = stat, setrlimit
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))  # the default on macOS
"""
IN_ONE_PROCESS = """
import os, sys
from lda_cluster.cli import cli
assert not hasattr(os, "sched_getaffinity") and not os.path.exists("/proc/self")
for command in sys.argv[1:]:
    cli(command.split(), standalone_mode=False)
"""
COMMANDS = [
    "split papers --out corpus --threads 2",
    "train corpus --out run --topics 2 --iterations 5",
    "train corpus --out on-workers --topics 2 --iterations 5 --launcher local --nodes 2",
    "topics run",
    "infer run --out topics.csv",
    "report run --out report.html",
    "rerun --config nightly.yaml",
]


def test_the_main_job_runs_without_linux(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_LINUX)
    (tmp_path / "nightly.yaml").write_text("inputs: [papers]\ntrain: {topics: 2, iterations: 5}\nrerun: {out: home}")
    (tmp_path / "papers").mkdir()
    for number, text in enumerate(["insulin glucose diet", "bone graft fracture", "neuron cortex memory"] * 8):
        (tmp_path / f"papers/{number}.pdf").write_bytes(pdf(f"{text} sample{number}"))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    command = [sys.executable, "-c", IN_ONE_PROCESS, *COMMANDS]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "insulin" in done.stdout and (tmp_path / "report.html").read_text("utf-8").endswith("</html>\n")
    assert len((tmp_path / "topics.csv").read_text().splitlines()) == 25
    assert (tmp_path / "run/model.bin").read_bytes() == (tmp_path / "on-workers/model.bin").read_bytes()
    assert (tmp_path / "home/current/model.bin").exists()


@pytest.mark.parametrize(
    ("platform", "vector_sets"),
    [
        ("linux-x86_64", {"avx2", "avx512"}),
        ("linux-aarch64", {"neon"}),
        ("linux-ppc64le", set()),
        ("macosx-14.0-arm64", {"neon"}),
        ("macosx-10.15-universal2", set(INSTRUCTION_SETS)),
    ],
)
def test_the_platform_decides_which_instruction_sets_are_built(platform, vector_sets):
    assert set(setup.instruction_sets(platform)) == {"baseline", *vector_sets}
