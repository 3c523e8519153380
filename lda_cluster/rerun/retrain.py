"""Training a version. The first is a new run, and each later one takes a few passes from the published model."""

import math
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows, add_rows
from lda_cluster.methods.registry import method_of
from lda_cluster.methods.settings import Settings
from lda_cluster.paths import exists
from lda_cluster.rerun.job import Job
from lda_cluster.rerun.start import renumber_changed_topics
from lda_cluster.rerun.tuning import (
    BLENDED_COUNT_UNIT,
    CHANGED_SHARE_WITHOUT_BLENDING,
    FEWEST_PASSES,
    LOOSENING_ALPHA,
    LOOSENING_ETA,
    LOOSENING_PASSES,
    LOOSENING_WARMUP_PASSES,
    MOST_PASSES,
    PASS_FACTORS,
    PASSES_IF_ALL_IS_NEW,
    PREVIOUS_MODEL_WEIGHT,
    RETRAINING_TOKENS,
)
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.home import Home, Version
from lda_cluster.store.run import Run
from lda_cluster.store.trained import TrainedModel
from lda_cluster.training.train import train


def passes(corpus: Corpus, method: str, changed_share: float) -> int:
    """Every pass visits every document, so that what was deleted is forgotten and a new word counts everywhere."""
    by_size = min(max(FEWEST_PASSES, RETRAINING_TOKENS // corpus.manifest.tokens), MOST_PASSES)
    return PASS_FACTORS.get(method, 1) * math.ceil(max(by_size, PASSES_IF_ALL_IS_NEW * min(1, changed_share)))


def warm_settings(settings: Settings, corpus: Corpus, changed_share: float) -> Settings:
    cap = min(passes(corpus, settings.method, changed_share), settings.iterations or math.inf)
    learned = settings.alpha_mode != "fixed" and not method_of(settings).learns_topics
    return replace(
        settings,
        iterations=int(cap),
        # A warm-up evens out the topics' sizes, which would make them drift.
        warmup=0 if settings.warmup == 0 else None,
        alpha=None if learned else settings.alpha,
        # The same draws night after night would add up instead of cancelling.
        seed=settings.seed + corpus.manifest.notes["updates"],
    )


def blended(start: TrainedModel, trained: TrainedModel, changed_share: float) -> TrainedModel:
    """Share each word's tokens among the topics partly as the starting model did.

    This averages the samples of several nights, and slows the topics' drift. A word's total stays exact.
    """
    weight, model = PREVIOUS_MODEL_WEIGHT * (1 - changed_share / CHANGED_SHARE_WITHOUT_BLENDING), trained.model
    if weight <= 0:
        return trained
    old, unit = start.model.rows, min(model.unit, BLENDED_COUNT_UNIT)
    places = np.searchsorted(trained.topic_ids, start.topic_ids).clip(max=model.n_topics - 1)
    lasting = trained.topic_ids[places] == start.topic_ids
    old_words, old_tokens = old.row_indices(), old.counts * start.model.unit * lasting[old.topics]
    words, tokens = model.rows.row_indices(), model.rows.counts * model.unit
    before, now = np.bincount(old_words, old_tokens, len(old)), np.bincount(words, tokens, len(old))
    # A word that has become much commoner or rarer follows its new documents.
    remembered = weight * np.minimum(before, now) / np.maximum(np.maximum(before, now), unit)
    old_tokens *= (remembered * now / np.maximum(before, unit))[old_words]
    parts = [
        Rows(
            old.offsets,
            places.astype(np.uint16)[old.topics],
            np.rint(old_tokens / unit).astype(np.int64),
            model.n_topics,
        ),
        replace(model.rows, counts=np.rint(tokens * (1 - remembered[words]) / unit).astype(np.int64)),
    ]
    return replace(trained, model=Model.of(add_rows(parts, [1, 1]), unit, model.alpha, model.eta))


def loosened(home: Home, job: Job, corpus: Corpus, start: TrainedModel) -> TrainedModel:
    """The same topics after a warm-up and heavy smoothing, which let them move as freely as new ones."""
    given, model = job.settings, start.model
    cap = min(LOOSENING_PASSES, given.iterations or LOOSENING_PASSES)
    settings = Settings(
        seed=given.seed,
        iterations=cap,
        tolerance=0,
        warmup=cap * LOOSENING_WARMUP_PASSES // LOOSENING_PASSES or None,
        alpha=LOOSENING_ALPHA,
        eta=max(given.fixed_eta, LOOSENING_ETA),
        holdout=given.holdout,
        seed_words=given.seed_words,
    )
    smoothed = replace(start, model=replace(model, eta=settings.fixed_eta))
    settings = replace(settings, init=str(home.store_start(home.loosening, smoothed)))
    loose = _train(home, home.loosening, job, corpus, settings).model()
    return replace(start, model=replace(loose.model, alpha=model.alpha, eta=model.eta))


def retrain(
    home: Home,
    job: Job,
    corpus: Corpus,
    start: TrainedModel | None = None,
    changed_share: float = 1,
    *,
    loosen: bool = False,
) -> TrainedModel:
    """Train into the draft."""
    settings = job.settings
    if start is not None:
        first = loosened(home, job, corpus, start) if loosen else start
        settings = replace(
            warm_settings(settings, corpus, changed_share), init=str(home.store_start(home.training, first))
        )
    elif settings.init is not None:  # as `train` records it
        settings = replace(settings, init=str(Path(settings.init).resolve()))
    run = _train(home, home.training, job, corpus, settings)
    trained = (
        run.model() if start is None else blended(start, renumber_changed_topics(start, run.model()), changed_share)
    )
    draft, info = Version(home.draft), run.info()
    draft.write_info(asdict(settings), corpus, info.instruction_set, info.plan)
    draft.write_progress(run.progress())
    trained.write(draft.model_path)
    return trained


def _train(home: Home, folder: Path, job: Job, corpus: Corpus, settings: Settings) -> Run:
    """What a killed rerun left is resumed, if it is the very same job."""
    run = Run(folder)
    left = run.info() if exists(run.info_path) else None
    if left is None or (left.corpus_fingerprint, left.settings) != (corpus.fingerprint, asdict(settings)):
        home.discard(run.folder)
    return train(corpus.folder, run.folder, settings, job.placement, job.checkpoint_seconds)
