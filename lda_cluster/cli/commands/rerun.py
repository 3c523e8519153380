import logging
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.cli.common import PATH, HeadedOption, command, show
from lda_cluster.cli.config import section_values
from lda_cluster.cli.declared import options_of
from lda_cluster.cli.training import settings_of
from lda_cluster.cli.tuning import SLURM_LOGS_KEPT
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError, RefusedError
from lda_cluster.interrupts import finish_once
from lda_cluster.options import take
from lda_cluster.paths import listed
from lda_cluster.rerun.options import PublishingOptions
from lda_cluster.training.options import CheckpointOptions

if TYPE_CHECKING:
    from lda_cluster.rerun.job import Job
    from lda_cluster.store.home import Home


@command
@click.option("--out", required=True, type=PATH, metavar="HOME", help="Keep the versions and the log in this folder.")
@options_of(PublishingOptions)
@click.option(
    "--report",
    cls=HeadedOption,
    heading=PublishingOptions.HEADING,
    is_flag=True,
    help="Also publish report.html, with the options in the config's report section.",
)
@click.option("--rollback", is_flag=True, help="Go back to the previous version, and train nothing.")
@click.option("--rollback-to", type=click.IntRange(1), metavar="NUMBER", help="Go to this version, and train nothing.")
@click.option("--print-crontab", is_flag=True, help="Print a crontab line that runs this command nightly, and stop.")
@click.option("--print-scrontab", is_flag=True, help="Print such an entry for Slurm's scrontab, and stop.")
def rerun(
    out: Path, rollback: bool, rollback_to: int | None, print_crontab: bool, print_scrontab: bool, **options: Any
) -> None:
    """Update a model when its input files have changed.

    It takes the inputs and the settings from the config file's split and train sections, and publishes the new
    model as HOME/current. Topics keep their ids and labels. Without a terminal, as under cron, it prints only
    failures, and writes everything else to HOME/rerun.log.

    \b
    Examples:
      ldacluster rerun --config nightly.yaml --out home
      ldacluster rerun --config nightly.yaml --out home --print-crontab
      ldacluster rerun --out home --rollback
    """
    from lda_cluster.progress import log
    from lda_cluster.rerun import rerun as rerunning
    from lda_cluster.store.home import Home

    home = Home(out)
    if rollback or rollback_to:
        before = home.link.resolve()
        finish_once(lambda: home.link.resolve() != before)  # Repeating the command would go back a second version.
        number = rerunning.roll_back(home, rollback_to)
        show({"version": number}, f"{out / 'current'} is now version {number}.", summary=True)
        return
    config = click.get_current_context().meta["config"]
    if config is None:
        raise InputError("rerun takes its inputs and settings from a config. Give --config FILE.")
    job = _job(config.absolute(), home, **options)
    if print_crontab or print_scrontab:
        entry = _entry(config.absolute(), home, job, slurm=print_scrontab)
        show({"entry": entry}, entry)
        return

    on_terminal = sys.stderr.isatty()
    if not on_terminal:
        log.handlers = [logging.NullHandler()]
        log.setLevel(logging.INFO)
        warnings.showwarning = lambda message, *where: log.warning("%s", message)  # Otherwise cron mails them.
    if (result := rerunning.rerun(home, job, lambda: _submitted(home, job))) is None:
        return
    show(result, _describe(home, result) if on_terminal else "", summary=True)
    if result["status"] == "refused":
        gate = result["gate"]
        earlier = f", and {gate['accumulated']:.1%} worse than the best version" if gate["carried"] else ""
        raise RefusedError(
            f"The new model is {gate['worsening']:.1%} worse on {gate['documents']:,} held-out documents (perplexity "
            f"{gate['after']:,.1f} against {gate['before']:,.1f}){earlier}, so {home.link} stays at version "
            f"{result['version']}. The new model is in {home.refused}, where changes.txt says what changed. "
            "Correct the input or the settings, or rerun once with --force to publish it."
        )


def _job(config: Path, home: Home, report: bool, **options: Any) -> Job:
    from lda_cluster.rerun.job import Job

    def section(name: str) -> dict[str, Any]:
        values = section_values(config, name)
        return {key: values[key] for key in values.keys() - {"out", "overwrite", "run", "quiet", "as_json"}}

    split, train = section("split"), section("train")
    take(Placement, split)  # These are dropped, because the train section says where both parts run.
    if not (inputs := split.pop("inputs", None)):
        raise InputError(f"{config} names no inputs. Add a line such as: inputs: [baseline, updates]")
    placement = take(Placement, train)
    options["checkpoint_seconds"] = take(CheckpointOptions, train).checkpoint_seconds
    options["report"] = {"title": home.folder.name} | section("report") if report else None
    return Job(list(inputs), split, settings_of(train), placement.on_the_master(), **options)


def _entry(config: Path, home: Home, job: Job, *, slurm: bool) -> str:
    from lda_cluster.rerun import schedule

    context = click.get_current_context()
    arguments = ["--config", str(config), "--out", str(home.folder)]
    repeated_nightly = {
        "tables": [f"--table={table}" for table in job.tables],
        "report": ["--report"],
        "keep": [f"--keep={job.keep}"],
        "max_worsening": [f"--max-worsening={job.max_worsening}"],
    }
    for name, words in repeated_nightly.items():
        if context.get_parameter_source(name) == click.core.ParameterSource.COMMANDLINE:
            arguments += words
    if slurm:
        return schedule.scrontab(arguments, job.placement, home.scron_log, home.cron_script)
    return schedule.crontab(arguments, job.placement, home.cron_script)


def _submitted(home: Home, job: Job) -> bool:
    """Do the work in a Slurm job if one is needed, and say whether it was. The lock keeps other reruns out."""
    from lda_cluster.cluster.submit import submit_to_slurm
    from lda_cluster.store.lock import locked

    if not job.placement.needs_slurm_job():
        return False
    with locked(home.slurm):
        for old in sorted(listed(home.slurm, "job.*"), key=lambda path: path.stat().st_mtime)[:-SLURM_LOGS_KEPT]:
            old.unlink()
        return submit_to_slurm(job.placement, home.slurm / "job") is not None


def _describe(home: Home, result: dict[str, Any]) -> str:
    if result["status"] == "unchanged":
        return f"Nothing has changed: {home.link} is version {result['version']}."
    from lda_cluster.rerun.summary import as_text

    published = f"\nPublished version {result['version']} as {home.link}." if result["status"] == "published" else ""
    return as_text(result) + published
