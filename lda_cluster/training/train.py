"""`train`: check the job, plan its stages, run the loop, and write the model into the run's folder."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.cluster.placement import Placement
from lda_cluster.cluster.runner import open_runner
from lda_cluster.core.model import Model
from lda_cluster.errors import InputError
from lda_cluster.methods.registry import method_of
from lda_cluster.methods.seed_words import SeedWords
from lda_cluster.methods.settings import DEFAULT_ETA, Settings
from lda_cluster.methods.stage import describe
from lda_cluster.paths import delete_file, exists, is_folder, listed
from lda_cluster.progress import log, progress
from lda_cluster.store.checkpoint import Checkpoints
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.exchange import read_roster
from lda_cluster.store.lock import locked, require_locks
from lda_cluster.store.passages import is_chunked
from lda_cluster.store.run import IMPORTED, Run, RunInfo
from lda_cluster.store.trained import TrainedModel
from lda_cluster.training.capacity import check_capacity
from lda_cluster.training.loop import Loop, Trace
from lda_cluster.training.origin import first_model, last_model
from lda_cluster.training.seeding import seed_topics
from lda_cluster.training.small_corpus import warn_if_too_small
from lda_cluster.training.tuning import CHECKPOINT_SECONDS, PROGRESS_SECONDS, PROGRESS_WAIT_FACTOR
from lda_cluster.version import VERSION


def train(
    corpus_folder: Path,
    out: Path,
    settings: Settings,
    placement: Placement | None = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    submit_job: Callable[[], bool] = lambda: False,
    *,
    warn_of_size: bool = True,
) -> Run:
    """Train into `out`, or resume or return the run there if it has the same corpus and settings.

    `submit_job` is called once the job is known to be sound, and says whether another process has taken it on.
    """
    placement = placement or Placement()
    corpus, run = Corpus(corpus_folder, settings.holdout), Run(out)
    if settings.init is not None:
        settings = replace(settings, init=str(Path(settings.init).resolve()))
    _check_folder(run, corpus, settings)
    if exists(run.model_path):
        run.model()  # This raises an error if the file is damaged.
        _remove_scratch(run)  # A kill just after the model was written would have left it.
        log.info("%s is already trained.", out)
        return run
    if not corpus.has_training_words():
        raise InputError(
            f"{corpus_folder} has no words to train on. Lower --holdout, or split it again and keep more words."
        )
    method = method_of(settings)

    def seeded_start() -> tuple[TrainedModel, SeedWords]:
        return seed_topics(first_model(corpus, settings), settings.seed_words, is_trained=settings.init is not None)

    start, seed_words = seeded_start()
    # The first model's rows are freed once the runner has them. They are made again if they are lost.
    unused, start = [start.model], replace(start, model=start.model.without_rows())

    def starting_model() -> Model:
        return unused.pop() if unused else seeded_start()[0].model

    stages = [stage for stage in method.plan(settings, corpus, start.model.n_topics) if stage.iterations]
    for name in dict.fromkeys(stage.method for stage in stages):
        check_capacity(corpus, name, start.model.n_topics, placement, out)
    if submit_job():
        return run

    with _holding(run):
        _check_folder(run, corpus, settings)  # another process may have got there first
        if exists(run.model_path):
            return run
        plan = list(map(describe, stages))
        resumed_set = _resumed_instruction_set(run, plan)
        checkpoints, planned = Checkpoints(run.checkpoints), sum(stage.iterations for stage in stages)
        with open_runner(corpus, placement, run.exchange, run.checkpoints, resumed_set) as runner:
            if resumed_set is None:
                run.write_info(asdict(settings), corpus, runner.instruction_set, plan)
                if warn_of_size:
                    warn_if_too_small(corpus, settings, start.model.n_topics)
            unit = "passages" if is_chunked(corpus) else "documents"
            sizes = f"{start.model.n_topics:,} topics, {corpus.manifest.documents:,} {unit}"
            words = f"{corpus.manifest.words:,}"
            log.info("Training %s and %s words, with the %s instruction set.", sizes, words, runner.instruction_set)
            with _reporting(run, planned) as report:
                loop = Loop(stages, runner, checkpoints, settings.seed, checkpoint_seconds, report, seed_words)
                chain, trace = loop.run(starting_model)
        finished = last_model(start, method.finish(chain, settings, corpus))
        manifest = corpus.manifest
        totals = {"topics": finished.model.n_topics, "documents": manifest.documents, "tokens": manifest.tokens}
        history = {"planned_iterations": planned, "workers": read_roster(run.exchange), "iterations": trace}
        run.write_progress({"finished": True, **totals, **history})
        finished.write(run.model_path)
        _remove_scratch(run)
    return run


def _remove_scratch(run: Run) -> None:
    for scratch in (run.checkpoints, run.exchange):
        shutil.rmtree(scratch, ignore_errors=True)


def _resumed_instruction_set(run: Run, plan: list[dict[str, Any]]) -> str | None:
    """The instruction set to resume with, or None to start afresh, as after a change of release or plan."""
    if not exists(run.info_path):
        return None
    info = run.info()
    if (info.release, info.numpy, info.plan) == (VERSION, np.__version__, plan):
        return info.instruction_set
    if info.release != VERSION:
        cause = f"by ldacluster {info.release}"
    else:
        cause = "with another plan" if info.plan != plan else f"with NumPy {info.numpy}"
    log.warning("%s was begun %s, so its training starts over.", run.folder, cause)
    for path in listed(run.checkpoints):
        delete_file(path)
    return None


def _check_folder(run: Run, corpus: Corpus, settings: Settings) -> None:
    advice = "Choose another --out, or remove it."
    if not exists(run.info_path):
        if exists(run.folder) and (not is_folder(run.folder) or not run.holds_only_scratch()):
            raise InputError(f"{run.folder} already exists and is not a run. {advice}")
        return
    info = run.info()
    if info.settings["method"] == IMPORTED:
        raise InputError(f"{run.folder} holds an imported model. To train it further, give it as --init. {advice}")
    if info.corpus_fingerprint != corpus.fingerprint:
        raise InputError(f"{run.folder} holds a run on another corpus, {info.corpus} as it was then. {advice}")
    changes = [
        f"--{name.replace('_', '-')} was {_shown(info.settings.get(name))} and is now {_shown(value)}"
        for name, value in asdict(settings).items()
        if info.settings.get(name) != value and not _is_former_default(info, name, value)
    ]
    if changes:
        raise InputError(f"{run.folder} holds a run with other settings: {'; '.join(changes)}. {advice}")


def _is_former_default(info: RunInfo, name: str, value: object) -> bool:
    """Format 1 recorded a number for η also where none was given."""
    return info.plan is None and (name, value, info.settings.get(name)) == ("eta", None, DEFAULT_ETA)


def _shown(value: object) -> str:
    return "not set" if value is None else str(value)


@contextmanager
def _holding(run: Run) -> Iterator[None]:
    """Lock the run. If it fails before it has started, nothing is left."""
    existed = exists(run.folder)
    try:
        with locked(run.folder):
            try:
                yield
            finally:
                if not exists(run.info_path):
                    require_locks(run.folder)
                    _remove_scratch(run)
    finally:
        if not existed:
            with suppress(OSError):  # it is not empty
                run.folder.rmdir()


@contextmanager
def _reporting(run: Run, planned: int) -> Iterator[Callable[[Trace], None]]:
    shown, next_write = 0, 0.0

    with progress("Training", "iterations") as advance:

        def report(trace: Trace) -> None:
            nonlocal shown, next_write
            advance(len(trace) - shown, f"{trace[-1]['stage']}, objective {trace[-1]['objective']:.7g}")
            shown, now = len(trace), time.monotonic()
            if now >= next_write:
                run.write_progress({"finished": False, "planned_iterations": planned, "iterations": trace})
                next_write = now + max(PROGRESS_SECONDS, PROGRESS_WAIT_FACTOR * (time.monotonic() - now))

        yield report
