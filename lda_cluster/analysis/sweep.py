"""Choosing the number of topics: several runs of each, scored on the same held-out documents."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import fmean

from lda_cluster.analysis.align import match
from lda_cluster.analysis.evaluate import evaluate
from lda_cluster.analysis.outputs import require_replaceable, starts_like
from lda_cluster.analysis.pages import is_page, write_page
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.methods.registry import method_of
from lda_cluster.methods.settings import Settings
from lda_cluster.paths import exists, is_file, is_folder, listed
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.files import atomic_file, read_json, write_json
from lda_cluster.store.lock import locked
from lda_cluster.store.run import Run
from lda_cluster.training.train import train

KIND, VERSION = "sweep", 1
RECORD, TABLE, PAGE = "sweep.json", "sweep.csv", "sweep.html"
MAX_SEEDS = 100
HELD_OUT_SHARE, HELD_OUT_DOCUMENTS = 0.1, 5000
# What counts as no worse than the best.
FIT_MARGIN, NPMI_MARGIN, STABILITY_MARGIN = 0.02, 0.02, 0.1


@dataclass(frozen=True)
class Trial:
    run: str  # its folder, below the sweep's
    topics: int
    seed: int
    used: int
    perplexity: float
    npmi: float | None
    diversity: float


@dataclass(frozen=True)
class Row:
    """One number of topics: the perplexity of its best seed, and otherwise the means over its seeds."""

    topics: int
    used: int
    perplexity: float
    npmi: float | None
    stability: float | None  # the similarity of matched topics between seeds
    diversity: float
    best_run: str


@dataclass(frozen=True)
class Sweep:
    recommended: int
    reason: str
    rows: list[Row]
    trials: list[Trial]


def recommend(rows: Sequence[Row]) -> tuple[int, str]:
    """`rows` rise by their number of topics."""
    if len(rows) == 1:
        return rows[0].topics, "It is the only number that was tried."
    best = min(rows, key=lambda row: row.perplexity)
    enough = next(row for row in rows if row.perplexity <= best.perplexity * (1 + FIT_MARGIN))
    if enough is not rows[-1]:
        if enough is best:
            reason = "Held-out perplexity is lowest here."
        else:
            reason = (
                f"Held-out perplexity is within {FIT_MARGIN:.0%} of the lowest, at {best.topics}, with fewer topics."
            )
        return enough.topics, reason + " Fewer may do as well: try them too." * (enough is rows[0])

    # On real text, fit goes on improving long after topics have stopped making sense.
    def shortfall(row: Row) -> float:
        margins = {"npmi": NPMI_MARGIN, "stability": STABILITY_MARGIN}
        gaps = [
            (max(getattr(other, name) or 0 for other in rows) - (getattr(row, name) or 0)) / margin
            for name, margin in margins.items()
        ]
        return max(1.0, *gaps)

    chosen = min(reversed(rows), key=shortfall)
    quality = "coherence" if chosen.stability is None else "coherence and stability across seeds"
    if chosen is rows[-1]:
        return chosen.topics, f"Held-out perplexity is lowest here, at little cost in {quality}. Try more, too."
    return chosen.topics, f"More topics lower the held-out perplexity, but at a clear cost in {quality}."


def _trial(run: Run, settings: Settings, threads: int | None) -> Trial:
    result = evaluate(run, threads=threads)
    if result.perplexity is None:
        raise InputError("The held-out documents have no word that the others do. Give a larger --holdout.")
    used = sum("unused" not in topic.flags for topic in result.topics)
    topics = settings.topics or used
    return Trial(run.folder.name, topics, settings.seed, used, result.perplexity, result.npmi, result.diversity)


def _row(trials: list[Trial], out: Path) -> Row:
    models = [Run(out / trial.run).model() for trial in trials]
    stabilities = [
        float(match(*pair)[2].sum() / max(1, one.used, other.used))
        for pair, (one, other) in zip(combinations(models, 2), combinations(trials, 2), strict=True)
    ]
    # A seed that is stuck with two topics merged says little about the number, and would favour too large a one.
    best = min(trials, key=lambda trial: trial.perplexity)
    coherences = [trial.npmi for trial in trials if trial.npmi is not None]
    return Row(
        topics=trials[0].topics,
        used=round(fmean(trial.used for trial in trials)),
        perplexity=best.perplexity,
        npmi=fmean(coherences) if coherences else None,
        stability=fmean(stabilities) if stabilities else None,
        diversity=fmean(trial.diversity for trial in trials),
        best_run=best.run,
    )


def _with_holdout(settings: Settings, folder: Path) -> Settings:
    share = settings.holdout or min(HELD_OUT_SHARE, HELD_OUT_DOCUMENTS / Corpus(folder).manifest.documents)
    if not any(map(len, Corpus(folder, share).read(part="held_out"))):
        raise InputError(f"A share of {share:g} holds out no document of {folder}. Give a larger --holdout.")
    return replace(settings, holdout=share)


def _check_folder(out: Path, shared: dict[str, object]) -> None:
    """Runs are only comparable, and only resumed, if all but their topics and seeds agree."""
    advice = "Choose another --out, or remove it."
    if is_file(out / RECORD):
        recorded = read_json(out / RECORD, KIND, VERSION)["shared"]
        if changed := [name for name, value in shared.items() if recorded.get(name) != value]:
            what = "another corpus" if "corpus" in changed else f"another --{changed[0].replace('_', '-')}"
            if any(exists(Run(folder).info_path) for folder in listed(out)):
                raise InputError(f"{out} holds a sweep with {what}. {advice}")
    elif exists(out) and (not is_folder(out) or any(not path.name.startswith(".") for path in out.iterdir())):
        raise InputError(f"{out} already exists and is not a sweep. {advice}")
    heading = ",".join(field.name for field in fields(Row)).encode() + b"\n"
    require_replaceable(out / TABLE, "a sweep's table", partial(starts_like, pattern=heading))
    require_replaceable(out / PAGE, "a sweep's page", partial(is_page, "sweep"))


def sweep(
    corpus: Path,
    out: Path,
    topics: Sequence[int],
    seeds: int = 3,
    settings: Settings | None = None,
    placement: Placement | None = None,
    hand_over: Callable[[], bool] = lambda: False,
) -> Sweep | None:
    """Train what `out` lacks, and write its table and plot. None if `hand_over` gave the job to another process."""
    if not topics or not 1 <= seeds <= MAX_SEEDS:
        raise InputError(f"--topics must name at least one number, and --seeds be from 1 to {MAX_SEEDS}.")
    base, placement = _with_holdout(settings or Settings(), corpus), placement or Placement()
    plan = [[replace(base, topics=k, seed=base.seed + seed) for seed in range(seeds)] for k in sorted(set(topics))]
    shared = asdict(replace(base, topics=None, seed=0)) | {"corpus": Corpus(corpus).fingerprint}
    _check_folder(out, shared)
    if hand_over():
        return None

    with locked(out):
        write_json(out / RECORD, KIND, VERSION, {"shared": shared})
        rows: list[Row] = []
        trials: list[Trial] = []
        for group in plan:
            for one in group:
                log.info("Run %d of %d: %d topics, seed %d.", len(trials) + 1, len(plan) * seeds, one.topics, one.seed)
                run = train(corpus, out / f"k{one.topics}-seed{one.seed}", one, placement)
                trials.append(_trial(run, one, placement.threads))
            rows.append(_row(trials[-seeds:], out))
        recommended, reason = recommend(rows)
        if method_of(base).learns_topics:
            used = next(row.used for row in rows if row.topics == recommended)
            reason = f"That is to start from: the method itself settles on about {used:,}. {reason}"
        result = Sweep(recommended, reason, rows, trials)
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([vars(rows[0]), *(vars(row).values() for row in rows)])
        with atomic_file(out / TABLE) as file:
            file.write(text.getvalue().encode())
        write_page(out / PAGE, "sweep", f"How many topics for {corpus.resolve().name}?", asdict(result))
        write_json(out / RECORD, KIND, VERSION, {"shared": shared} | asdict(result))
    return result
