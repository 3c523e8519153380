from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from lda_cluster.cli.common import PATH, command, show
from lda_cluster.cli.table import table
from lda_cluster.cli.tuning import PLAIN_SECONDS


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds < PLAIN_SECONDS else str(timedelta(seconds=round(seconds)))


def _summary(status: dict[str, Any]) -> str:
    lines = [
        {
            "running": f"Running. The master is {status['master']}.",
            "stopped": "Stopped. To resume, repeat the train command that started it.",
            "finished": "Finished.",
        }[status["state"]]
    ]
    if status["imported_from"]:
        lines.append(f"Imported from {status['imported_from']}.")
    if status["iteration"]:
        done = f"It reached iteration {status['iteration']:,} ({status['stage']}) in {_duration(status['seconds'])}"
        lines.append(f"{done}, with an objective of {status['objective']:.7g}.")
    if status["seconds_left"] is not None:
        cap = f"the limit of {status['planned_iterations']:,} iterations"
        lines.append(f"It needs about {_duration(status['seconds_left'])} to reach {cap}, and may finish sooner.")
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
    """Show how far a run has come.

    It shows the iteration, the time left, each worker, and where the time goes. It works during and after training,
    from any machine that sees the folder. RUN is the folder that train wrote, and is `run` by default.

    \b
    Example:
      ldacluster status run
    """
    from lda_cluster.training.status import run_status

    found = run_status(run)
    show(found, "\n\n".join(_sections(found)))
