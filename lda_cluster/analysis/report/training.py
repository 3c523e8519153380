"""What the report says of training: whether it settled, and where its time went."""

from itertools import groupby
from operator import itemgetter
from statistics import fmean
from typing import Any

import numpy as np

from lda_cluster.analysis.description.facts import Facts, counted
from lda_cluster.analysis.tuning import RECENT_ITERATIONS, SETTLED_GAIN, TRACE_POINTS
from lda_cluster.store.run import Run
from lda_cluster.training.status import run_status

# These run for a set time, so they do not show whether the model has settled.
UNJUDGED_STAGES = ("warm-up", "loosening", "average")
RETRAIN = "Train it again with {}, or without that option, before you rely on it."


def _recent_gain(objectives: list[float]) -> tuple[float, int]:
    """As a share of the fit, in an iteration, and the iterations over which that was measured."""
    window = max(1, min(RECENT_ITERATIONS, len(objectives) // 4))
    before, last = fmean(objectives[-2 * window : -window]), fmean(objectives[-window:])
    return (last - before) / (window * abs(before) or 1), 2 * window


def _verdict(facts: Facts, objectives: dict[str, list[float]]) -> tuple[bool | None, str]:
    """None where the run's record cannot tell."""
    if facts.is_imported or not objectives:
        return None, "This model has no record of its training."
    if facts.is_update:
        return None, "This version was brought up to date from an earlier one in a few steps, which is as intended."
    more, given_tolerance = RETRAIN.format("more --iterations"), facts.info.settings["tolerance"]
    judged = [name for name in objectives if name not in UNJUDGED_STAGES]
    if not judged or len(objectives[judged[-1]]) < 2:
        return False, f"It was stopped before its main stage had got under way. {more}"
    caps = {stage["name"]: stage["iterations"] for stage in facts.info.plan or ()}
    last, done = objectives[judged[-1]], sum(map(len, objectives.values()))
    # Release 0.1.0 recorded only the sum of its stages' limits.
    ended_early = len(last) < caps[judged[-1]] if caps else done < facts.progress["planned_iterations"]
    if "search" in objectives and len(objectives["search"]) == caps.get("search") and given_tolerance != 0:
        return False, f"It was still looking for the number of topics when that stage reached its limit. {more}"
    gain, iterations = _recent_gain(last)
    change = f"{100 * gain:.2g}% an iteration over the last {counted(iterations, 'iteration')} of its main stage"
    met_own_rule = ended_early and not given_tolerance
    if not ended_early and len(last) < RECENT_ITERATIONS:
        return False, f"Its main stage was stopped after only {counted(len(last), 'iteration')}. {more}"
    if met_own_rule or gain <= SETTLED_GAIN:
        small = f"The fit improved by only {change}, which is small enough to stop."
        return True, small if gain > 0 else "The fit had stopped improving by the end of its main stage."
    advice = RETRAIN.format("a lower --tolerance") if ended_early else more
    return False, f"The fit was still improving by {change}. {advice}"


def training_data(run: Run, facts: Facts) -> dict[str, Any]:
    status, stages, objectives = run_status(run.folder), [], {}
    for name, group in groupby(facts.progress["iterations"], itemgetter("stage")):
        records = list(group)
        objectives[name] = [record["objective"] for record in records]
        shown = [records[index] for index in np.unique(np.linspace(0, len(records) - 1, TRACE_POINTS).astype(int))]
        stages.append({"name": name} | {key: [one[key] for one in shown] for key in ("iteration", "objective")})
    settled, reason = _verdict(facts, objectives)
    # The names of its hosts do not belong in a page that is sent around.
    totals = {name: status[name] for name in ("iteration", "seconds", "phases")} | {"workers": len(status["workers"])}
    return totals | {"stages": stages, "settled": settled, "reason": reason}
