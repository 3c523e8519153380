import logging
import sys
import warnings
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cluster.cli.common import PATH, command, show
from lda_cluster.cli.config import section_values
from lda_cluster.errors import InputError, RefusedError
from lda_cluster.interrupts import finish_once
from lda_cluster.paths import listed

if TYPE_CHECKING:
    from lda_cluster.rerun.job import Job
    from lda_cluster.store.home import Home

SLURM_LOGS_KEPT = 30


@command
@click.option("--out", required=True, type=PATH, metavar="HOME", help="The folder for the versions and the log.")
@click.option(
    "--table",
    "tables",
    multiple=True,
    type=click.Choice(["csv", "jsonl", "parquet"]),
    help="Publish each document's topic proportions too. May be repeated.",
)
@click.option("--report", is_flag=True, help="Publish report.html too, by the config's report section.")
@click.option("--keep", type=click.IntRange(2), default=7, metavar="N", help="The versions to keep.")
@click.option(
    "--max-worsening",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.02,
    metavar="SHARE",
    help="Refuse a model whose held-out perplexity rises by more, counting the rises of earlier versions.",
)
@click.option("--force", is_flag=True, help="Publish the new model even so.")
@click.option("--allow-deletions", is_flag=True, help="Go on when the input looks lost, cut short or still changing.")
@click.option("--rollback", is_flag=True, help="Only make the version before the current one current.")
@click.option("--rollback-to", type=click.IntRange(1), metavar="NUMBER", help="Only make this version current.")
@click.option("--print-crontab", is_flag=True, help="Only print the crontab line for this installation.")
@click.option("--print-scrontab", is_flag=True, help="Only print the entry for Slurm's scrontab.")
def rerun(
    out: Path, rollback: bool, rollback_to: int | None, print_crontab: bool, print_scrontab: bool, **options: Any
) -> None:
    """Bring a model up to date with its input files, and publish it as HOME/current.

    The inputs and settings are the config's split and train sections. Topics keep their ids and labels.
    Without a terminal, as under cron, it prints only failures; the rest goes to HOME/rerun.log.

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
        finish_once(lambda: home.link.resolve() != before)  # the same command would go back one version more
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

    watched = sys.stderr.isatty()
    if not watched:
        log.handlers = [logging.NullHandler()]
        log.setLevel(logging.INFO)
        warnings.showwarning = lambda message, *where: log.warning("%s", message)  # cron would mail each night's
    if (result := rerunning.rerun(home, job, lambda: _submitted(home, job))) is None:
        return
    show(result, _describe(home, result) if watched else "", summary=True)
    if result["status"] == "refused":
        gate = result["gate"]
        earlier = f", and {gate['accumulated']:.1%} worse than the best version" if gate["carried"] else ""
        raise RefusedError(
            f"The new model is {gate['worsening']:.1%} worse on {gate['documents']:,} held-out documents (perplexity "
            f"{gate['after']:,.1f} against {gate['before']:,.1f}){earlier}, so {home.link} stays at version "
            f"{result['version']}. It is kept in {home.refused}, where changes.txt says what changed. "
            "Mend the input or the settings, or rerun once with --force to publish it."
        )


def _job(config: Path, home: Home, report: bool, **options: Any) -> Job:
    from lda_cluster.cli.training import settings_of
    from lda_cluster.cluster.placement import Placement
    from lda_cluster.rerun.job import Job

    def section(name: str) -> dict[str, Any]:
        values = section_values(config, name)
        return {key: values[key] for key in values.keys() - {"out", "overwrite", "run", "quiet", "as_json"}}

    split, train = section("split"), section("train")
    split = {name: split[name] for name in split.keys() - vars(Placement()).keys()}  # the train section places both
    if not (inputs := split.pop("inputs", None)):
        raise InputError(f"{config} names no inputs. Add a line such as: inputs: [baseline, updates]")
    placement = Placement(**{field.name: train[field.name] for field in fields(Placement) if field.name in train})
    options["checkpoint_seconds"] = train.get("checkpoint_seconds", Job.checkpoint_seconds)
    options["report"] = {"title": home.folder.name} | section("report") if report else None
    return Job(list(inputs), split, settings_of(train), placement.on_the_master(), **options)


def _entry(config: Path, home: Home, job: Job, *, slurm: bool) -> str:
    from lda_cluster.rerun import schedule

    context = click.get_current_context()
    arguments = ["--config", str(config), "--out", str(home.folder)]
    lasting = {
        "tables": [f"--table={table}" for table in job.tables],
        "report": ["--report"],
        "keep": [f"--keep={job.keep}"],
        "max_worsening": [f"--max-worsening={job.max_worsening}"],
    }
    for name, words in lasting.items():
        if context.get_parameter_source(name) == click.core.ParameterSource.COMMANDLINE:
            arguments += words
    script = home.folder.with_name(f"{home.folder.name}.cron.sh")
    if slurm:
        log = home.folder.with_name(f"{home.folder.name}.scron.log")
        return schedule.scrontab(arguments, job.placement, log, script)
    return schedule.crontab(arguments, job.placement, script)


def _submitted(home: Home, job: Job) -> bool:
    """Whether a Slurm job has done the work. A second lock keeps other reruns away while it queues."""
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

    published = f"\nPublished  version {result['version']} as {home.link}" if result["status"] == "published" else ""
    return as_text(result) + published
