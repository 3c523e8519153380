"""Choosing the number of topics: several runs of each, scored on the same held-out documents."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import fmean

from lda_cluster.analysis.align import match
from lda_cluster.analysis.evaluate import evaluate
from lda_cluster.analysis.outputs import require_replaceable, starts_like
from lda_cluster.analysis.pages import is_page, write_page
from lda_cluster.analysis.recommend import Row, recommend
from lda_cluster.analysis.spreadsheet import write_csv
from lda_cluster.analysis.tuning import HELD_OUT_DOCUMENTS, HELD_OUT_SHARE, SWEEP_SEEDS, WEAK_FLAGGED
from lda_cluster.cluster.placement import Placement
from lda_cluster.errors import InputError
from lda_cluster.methods.registry import method_of
from lda_cluster.methods.settings import Settings
from lda_cluster.paths import exists, is_file, is_folder, listed
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.files import read_json, write_json
from lda_cluster.store.lock import locked
from lda_cluster.store.run import Run
from lda_cluster.training.small_corpus import suitable_topics
from lda_cluster.training.train import train

KIND, VERSION = "sweep", 2
RECORD, TABLE, PAGE = "sweep.json", "sweep.csv", "sweep.html"
# The columns that every release's table starts with.
HEADING = b"topics,used,perplexity,npmi,stability,diversity,best_run[,\n]"


@dataclass(frozen=True)
class Trial:
    run: str  # its folder, below the sweep's
    topics: int
    seed: int
    used: int
    perplexity: float
    npmi: float | None
    diversity: float
    linked: float
    flagged: float
    held_out: int  # the documents that were scored


@dataclass(frozen=True)
class Sweep:
    recommended: int
    reason: str
    rows: list[Row]
    trials: list[Trial]
    weak: bool  # the reason then ends with why
    seed_choices: list[int]  # what each seed would recommend if it were the only one


def _trial(run: Run, settings: Settings, threads: int | None) -> Trial:
    result = evaluate(run, threads=threads)
    if result.perplexity is None:
        raise InputError("The held-out documents have no word that the others do. Give a larger --holdout.")
    used = [topic for topic in result.topics if "unused" not in topic.flags]
    return Trial(
        run=run.folder.name,
        topics=settings.topics or len(used),
        seed=settings.seed,
        used=len(used),
        perplexity=result.perplexity,
        npmi=result.npmi,
        diversity=result.diversity,
        linked=fmean(0 if "duplicate" in topic.flags else topic.linked or 0 for topic in result.topics),
        flagged=fmean(bool(topic.flags) for topic in used),
        held_out=result.documents,
    )


def _stability(trials: list[Trial], out: Path) -> float | None:
    models = [Run(out / trial.run).model() for trial in trials]
    stabilities = [
        float(match(*pair)[2].sum() / max(1, one.used, other.used))
        for pair, (one, other) in zip(combinations(models, 2), combinations(trials, 2), strict=True)
    ]
    return fmean(stabilities) if stabilities else None


def _row(trials: list[Trial], stability: float | None = None) -> Row:
    # A seed that is stuck with two topics merged says little about the number, and would favour too large a one.
    best = min(trials, key=lambda trial: trial.perplexity)
    coherences = [trial.npmi for trial in trials if trial.npmi is not None]
    return Row(
        topics=trials[0].topics,
        used=round(fmean(trial.used for trial in trials)),
        perplexity=best.perplexity,
        npmi=fmean(coherences) if coherences else None,
        stability=stability,
        diversity=fmean(trial.diversity for trial in trials),
        best_run=best.run,
        linked=fmean(trial.linked for trial in trials),
        flagged=fmean(trial.flagged for trial in trials),
    )


def _conclude(rows: list[Row], trials: list[Trial], suitable: int, settings: Settings) -> Sweep:
    held_out, seeds = trials[0].held_out, len(trials) // len(rows)
    recommended, reason = recommend(rows, held_out, suitable)
    chosen = next(row for row in rows if row.topics == recommended)
    if method_of(settings).learns_topics:
        reason = f"That is to start from: the method itself settles on about {chosen.used:,}. {reason}"
    by_seed = ([_row([trial]) for trial in trials[seed::seeds]] for seed in range(seeds))
    seed_choices = [recommend(own, held_out, suitable)[0] for own in by_seed]
    choices = sorted({recommended, *seed_choices})
    doubts = ["one seed cannot show how much of it is chance"] if seeds == 1 and len(rows) > 1 else []
    if len(choices) > 1:
        doubts.append(f"it varies from {choices[0]:,} to {choices[-1]:,} when the seeds are also judged singly")
    if chosen.flagged >= WEAK_FLAGGED:
        doubts.append(f"{chosen.flagged:.0%} of the topics are flagged")
    if doubts:
        reason += f" The choice is weak: {', and '.join(doubts)}."
    return Sweep(recommended, reason, rows, trials, bool(doubts), seed_choices)


def _in_full(value: object) -> object:
    """`write_csv` would round a number."""
    return repr(value) if isinstance(value, float) else value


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
    require_replaceable(out / TABLE, "a sweep's table", partial(starts_like, pattern=HEADING))
    require_replaceable(out / PAGE, "a sweep's page", partial(is_page, "sweep"))


def sweep(
    corpus: Path,
    out: Path,
    topics: Sequence[int],
    seeds: int = SWEEP_SEEDS,
    settings: Settings | None = None,
    placement: Placement | None = None,
    submit_job: Callable[[], bool] = lambda: False,
) -> Sweep | None:
    """Train what `out` lacks, and write its table and plot. None if `submit_job` gave the job to another process."""
    if not topics:
        raise InputError("--topics must name at least one number.")
    base, placement = _with_holdout(settings or Settings(), corpus), placement or Placement()
    plan = [[replace(base, topics=k, seed=base.seed + seed) for seed in range(seeds)] for k in sorted(set(topics))]
    shared = replace(base, topics=None, seed=0).recorded() | {"corpus": Corpus(corpus).fingerprint}
    _check_folder(out, shared)
    if submit_job():
        return None

    with locked(out):
        write_json(out / RECORD, KIND, VERSION, {"shared": shared})
        rows: list[Row] = []
        trials: list[Trial] = []
        for group in plan:
            for one in group:
                log.info("Run %d of %d: %d topics, seed %d.", len(trials) + 1, len(plan) * seeds, one.topics, one.seed)
                run = train(corpus, out / f"k{one.topics}-seed{one.seed}", one, placement, warn_of_size=False)
                trials.append(_trial(run, one, placement.threads))
            rows.append(_row(trials[-seeds:], _stability(trials[-seeds:], out)))
        result = _conclude(rows, trials, suitable_topics(Corpus(corpus)), base)
        write_csv(out / TABLE, list(vars(rows[0])), [list(map(_in_full, vars(row).values())) for row in rows])
        write_page(out / PAGE, "sweep", f"How many topics for {corpus.resolve().name}?", asdict(result))
        write_json(out / RECORD, KIND, VERSION, {"shared": shared} | asdict(result))
    return result
