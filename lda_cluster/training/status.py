"""A run's status. It is read from the run's files alone, so that any machine can ask."""

from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from lda_cluster.paths import exists
from lda_cluster.store.exchange import read_roster
from lda_cluster.store.lock import live_holder
from lda_cluster.store.run import IMPORTED, Run
from lda_cluster.training import tuning


def run_status(folder: Path) -> dict[str, Any]:
    run = Run(folder)
    master = live_holder(run.folder, tuning.STATUS_WAIT_SECONDS)
    # A master may not have written its settings yet. Otherwise this refuses a folder that is not a run.
    settings = run.info().settings if exists(run.info_path) or not master else {}
    progress = run.progress()
    iterations, planned = progress["iterations"], progress.get("planned_iterations")
    state = "finished" if exists(run.model_path) else "running" if master else "stopped"
    costs: Counter[str] = Counter()
    for record in iterations:
        costs.update(record["costs"])
    costs.pop("map_seconds", None)  # release 0.1.0 also recorded the sum of the other phases
    last = iterations[-1] if iterations else {}
    seconds_left = None
    if iterations and planned and state != "finished":
        pace = fmean(record["seconds"] for record in iterations[-tuning.RECENT_ITERATIONS :])
        seconds_left = pace * (planned - len(iterations))
    return {
        "state": state,
        "method": settings.get("method"),
        "imported_from": settings["init"] if settings.get("method") == IMPORTED else None,
        "master": master,
        "iteration": len(iterations),
        "planned_iterations": planned,
        "stage": last.get("stage"),
        "objective": last.get("objective"),
        "seconds": sum(record["seconds"] for record in iterations),
        "seconds_left": seconds_left,
        "phases": {key.removesuffix("_seconds"): cost for key, cost in costs.items() if key.endswith("_seconds")},
        "bytes": {key.removesuffix("_bytes"): int(cost) for key, cost in costs.items() if key.endswith("_bytes")},
        "workers": [
            worker | ({"state": "ended"} if state != "running" and worker["state"] != "lost" else {})
            for worker in progress.get("workers") or read_roster(run.exchange)
        ],
    }
