"""Under a real cron daemon, and on each launcher."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from scripts.rig import PATH, SSH_PORT, wait_until
from tests.cluster.conftest import _missing, rig  # noqa: F401
from tests.rerun.sites import Site, documents

# This daemon sees none of the machine's own tables.
PRIVATE_CRON = """
for folder in /run /etc/cron.d /var/spool/cron; do mount -t tmpfs none $folder; done
mount --bind /dev/null /etc/crontab && mkdir /var/spool/cron/crontabs && crontab "$1" && exec cron -f
"""


def two_nights(site, run):
    site.write("a", documents(400))
    run()
    site.write("b", documents(60, first=400, themes=["mpox"]))
    run()
    assert site.home.numbers() == [1, 2]
    return site.current.model_path.read_bytes()


def test_cron_runs_the_printed_line(rig, tmp_path):  # noqa: F811
    if not shutil.which("cron", path=PATH):
        _missing("needs cron")
    site = Site(tmp_path / "Ann's 100% café")
    site.configure(hosts="127.0.0.[2-3]", **ssh(rig))
    site.write("a", documents(400))
    command = site.cron("--print-crontab").stdout.strip().split(" ", 5)[5]
    (tmp_path / "crontab").write_text(f"@reboot {command} >{tmp_path}/mail 2>&1; echo $? >{tmp_path}/status\n")
    rig.daemon("unshare", "--mount", "sh", "-ec", PRIVATE_CRON, "sh", tmp_path / "crontab")
    status = wait_until(lambda: (tmp_path / "status").exists() and (tmp_path / "status").read_text(), "cron")
    assert (status, (tmp_path / "mail").read_text()) == ("0\n", "")
    assert site.current.corpus().manifest.documents == 400
    assert "by the ssh launcher" in site.home.log_path.read_text()


def ssh(rig):  # noqa: F811
    return {"ssh_port": SSH_PORT, "ssh_key": str(rig.folder / "key"), "known_hosts": str(rig.folder / "known_hosts")}


@pytest.mark.parametrize(
    ("launcher", "method"),
    [("local", "vem"), ("ssh", "gibbs"), ("slurm", "auto"), ("scrontab", "polya-urn"), ("dask", "hdp")],
)
def test_each_launcher_gives_the_same_model(rig, tmp_path, launcher, method):  # noqa: F811
    alone, site = Site(tmp_path / "alone"), Site(tmp_path / "cluster")
    settings = {"method": method, "iterations": 12, "rerun": {"table": "csv"}}
    alone.configure(**settings)
    placement = {"launcher": "slurm" if launcher == "scrontab" else launcher, "nodes": 3}
    if launcher == "ssh":
        placement |= {"hosts": "127.0.0.[2-4]", **ssh(rig)}
    elif launcher == "dask":
        pytest.importorskip("distributed")
        dask, placement["dask_scheduler"] = Path(sys.executable).with_name("dask"), "tcp://127.0.0.1:8786"
        rig.daemon(dask, "scheduler", "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        rig.daemon(dask, "worker", placement["dask_scheduler"], "--nthreads", 3, "--no-dashboard", "--no-nanny")
        rig.await_port(8786)
    elif launcher != "local":
        rig.start_slurm()
    site.configure(**settings, **placement)

    def by_cron():
        command = rig.run(*site.command, "--print-crontab").stdout.strip().split(" ", 5)[5]
        result = rig.run("sh", "-c", f"{command} --json", env=site.environment)
        assert (json.loads(result.stdout)["status"], result.stderr) == ("published", "")

    def as_slurm_job():
        """scrontab makes a batch job of the command, with the #SCRON lines as its options."""
        *options, entry = rig.run(*site.command, "--print-scrontab").stdout.replace("#SCRON", "#SBATCH").splitlines()
        (tmp_path / "job").write_text("\n".join(["#!/bin/sh", *options, entry.split(" ", 5)[5], ""]))
        rig.run("sbatch", "--wait", tmp_path / "job")

    assert two_nights(site, as_slurm_job if launcher == "scrontab" else by_cron) == two_nights(alone, alone.cron)
    assert site.home.log_path.read_text().count(f"by the {placement['launcher']} launcher") >= 2
