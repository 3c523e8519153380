"""Under a real cron daemon, and as Slurm would run the scrontab entry."""

import json
import shutil

from scripts.rig import PATH, wait_until
from tests.conftest import missing
from tests.rerun.sites import Site, documents

# This daemon sees none of the machine's own tables.
PRIVATE_CRON = """
for folder in /run /etc/cron.d /var/spool/cron; do mount -t tmpfs none $folder; done
mount --bind /dev/null /etc/crontab && mkdir /var/spool/cron/crontabs && crontab "$1" && exec cron -f
"""


def test_cron_runs_the_printed_line(rig, tmp_path):
    if not shutil.which("cron", path=PATH):
        missing("needs cron")
    site = Site(tmp_path / "Ann's 100% café")
    site.configure(hosts="127.0.0.[2-3]", **rig.ssh_settings())
    site.write("a", documents(400))
    command = site.cron("--print-crontab").stdout.strip().split(" ", 5)[5]
    (tmp_path / "crontab").write_text(f"@reboot {command} >{tmp_path}/mail 2>&1; echo $? >{tmp_path}/status\n")
    rig.daemon("unshare", "--mount", "sh", "-ec", PRIVATE_CRON, "sh", tmp_path / "crontab")
    status = wait_until(lambda: (tmp_path / "status").exists() and (tmp_path / "status").read_text(), "cron")
    assert (status, (tmp_path / "mail").read_text()) == ("0\n", "")
    assert site.current.corpus().manifest.documents == 400
    assert "by the ssh launcher" in site.home.log_path.read_text()


def test_the_printed_entries_reach_slurm(rig, tmp_path):
    rig.start_slurm()
    site = Site(tmp_path)
    site.configure(launcher="slurm", nodes=3, slurm_options="-p p --exclude=n[1-2]")
    site.write("a", documents(400))
    command = rig.run(*site.command, "--print-crontab").stdout.strip().split(" ", 5)[5]
    result = rig.run("sh", "-c", f"{command} --json", env=site.environment)
    assert (json.loads(result.stdout)["status"], result.stderr) == ("published", "")

    # scrontab, which Debian lacks, makes a batch job of the command, with each #SCRON line as whole options.
    site.write("b", documents(60, first=400))
    *options, entry = rig.run(*site.command, "--print-scrontab").stdout.replace("#SCRON", "#SBATCH").splitlines()
    assert {"#SBATCH -p p", "#SBATCH --exclude=n[1-2]"} <= set(options)
    (tmp_path / "job").write_text("\n".join(["#!/bin/sh", *options, entry.split(" ", 5)[5], ""]))
    rig.run("sbatch", "--wait", tmp_path / "job")
    assert site.home.numbers() == [1, 2]
    assert site.home.log_path.read_text().count("by the slurm launcher") == 2
