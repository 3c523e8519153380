from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.common import PATH, command, show
from lda_cluster.cli.placement import placement_options
from lda_cluster.cli.table import table
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import LdaClusterError

HEADINGS = ("host", "login", "version", "instructions", "threads", "shared folder", "notifications")


def _row(finding: dict[str, Any]) -> list[Any]:
    shared = f"yes, in {finding['round_trip_seconds'] * 1000:.0f} ms" if finding["shared_folder"] else "no"
    facts = [finding[key] for key in ("version", "instruction_set", "threads")]
    return [finding["host"], "yes" if finding["login"] else "no", *facts, shared, "yes" if finding["nudged"] else "no"]


def _with_train_section(placement: Placement) -> Placement:
    """What the config says for `train` holds here too, unless it is overridden."""
    from dataclasses import replace

    from lda_cluster.cli.config import section_values

    context = click.get_current_context()
    values = section_values(context.meta["config"], "train") if context.meta["config"] else {}
    inherited = {
        name: value
        for name, value in values.items()
        if hasattr(placement, name) and context.get_parameter_source(name) == click.core.ParameterSource.DEFAULT
    }
    return replace(placement, **inherited).on_the_master()


@command
@click.argument("folder", type=PATH, default=".")
@placement_options
def doctor(folder: Path, placement: Placement) -> None:
    """Check that a cluster is ready for training.

    It starts real workers as train would, and checks each host's login, its version of ldacluster, and that it sees
    FOLDER, which is the current folder by default. Options that are not given come from the config's train section.

    \b
    Example:
      ldacluster doctor /shared/project --hosts 'node[01-90]'
    """
    from lda_cluster.cluster.doctor import examine
    from lda_cluster.cluster.pool import describe_faults

    findings = examine(_with_train_section(placement), folder)
    problems = describe_faults([(finding["host"], finding["problem"]) for finding in findings if finding["problem"]])
    show({"hosts": findings}, table(HEADINGS, map(_row, findings)) + (problems and f"\n{problems}"))
    if unfit := sum(bool(finding["problem"]) for finding in findings):
        raise LdaClusterError(f"{unfit} of {len(findings)} workers cannot be used.")
