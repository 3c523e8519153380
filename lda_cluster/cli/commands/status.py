from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.common import PATH, command, show
from lda_cluster.cli.table import table


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < 100 else str(timedelta(seconds=round(seconds)))


def _summary(status: dict[str, Any]) -> str:
    lines = [
        {
            "running": f"Running, as {status['master']}.",
            "stopped": "Stopped. Its train command resumes it.",
            "finished": "Finished.",
        }[status["state"]]
    ]
    if status["imported_from"]:
        lines.append(f"Imported from {status['imported_from']}.")
    if status["iteration"]:
        done = f"Iteration {status['iteration']:,} ({status['stage']}) after {_duration(status['seconds'])}"
        lines.append(f"{done}, objective {status['objective']:.7g}.")
    if status["seconds_left"] is not None:
        cap = f"the cap of {status['planned_iterations']:,} iterations"
        lines.append(f"About {_duration(status['seconds_left'])} left to {cap}; it may converge sooner.")
    return "\n".join(lines)


def _sections(status: dict[str, Any]) -> list[str]:
    sections = [_summary(status)]
    if total := sum(status["phases"].values()):
        phases = sorted(status["phases"].items(), key=lambda phase: -phase[1])
        rows = [(name.replace("_", " "), _duration(seconds), f"{seconds / total:.0%}") for name, seconds in phases]
        sections.append(table(("phase", "time", "share"), rows))
    if status["workers"]:
        workers = [
            [worker.get(key) for key in ("name", "host", "process", "state", "maps")]
            + [_duration(worker.get("compute_seconds", 0)), worker["reason"] or ""]
            for worker in status["workers"]
        ]
        sections.append(table(("worker", "host", "process", "state", "maps", "computing", ""), workers))
    return sections


@command
@click.argument("run", type=PATH, default="run")
def status(run: Path) -> None:
    """Show a live or finished run: its iteration, the time left, each worker, and where the time goes.

    \b
    Example:
      ldacluster status run
    """
    from lda_cluster.training.status import run_status

    found = run_status(run)
    show(found, "\n\n".join(_sections(found)))
