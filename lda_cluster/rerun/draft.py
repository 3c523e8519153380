"""Building the next version in the home's work folder, up to the point where it could be published."""

from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from lda_cluster.errors import InputError
from lda_cluster.ingest.files import InputFile
from lda_cluster.ingest.split import group_options
from lda_cluster.ingest.spool import spool_in
from lda_cluster.methods.registry import method_of
from lda_cluster.progress import log
from lda_cluster.rerun import summary
from lda_cluster.rerun.changes import Changes, Intake, find_changes
from lda_cluster.rerun.corpus import write_corpus
from lda_cluster.rerun.gate import default_holdout, judge
from lda_cluster.rerun.job import Job
from lda_cluster.rerun.retrain import retrain
from lda_cluster.rerun.start import with_themes
from lda_cluster.rerun.themes import find_themes
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.files import atomic_file, write_json
from lda_cluster.store.home import CHANGES_VERSION, Home, Version
from lda_cluster.store.ledger import Ledger, Stamp
from lda_cluster.store.texts import Texts
from lda_cluster.store.trained import TrainedModel
from lda_cluster.training.origin import in_words_of

MOST_LOST = 0.1


def build(home: Home, job: Job, files: dict[Stamp, InputFile], recipe: dict[str, Any]) -> dict[str, Any]:
    """The change report. Its status says what is to become of the draft."""
    current = home.current()
    old = Ledger.read(current.ledger_path) if current else Ledger()
    published = Corpus(current.corpus_folder) if current else None
    layout = {name: value for name, value in job.split.items() if name in ("shards", "partition", "duplicates")}
    reading, text, pruning = group_options({name: job.split[name] for name in job.split.keys() - layout.keys()})
    home.discard(home.draft)
    draft = Version(home.draft)
    draft.corpus_folder.mkdir(parents=True)
    with spool_in(draft.folder) as spool:
        intake = Intake(spool, reading, text, published if old.recipe.get("words") == recipe["words"] else None)
        changes = find_changes(files, old, published, intake, layout.get("duplicates"))
        ledger = Ledger(recipe, changes.entries, changes.lines)
        if current and recipe == old.recipe and not len(changes.arriving) and not len(changes.leaving):
            ledger.write(current.ledger_path)  # so that these files are not read again
            return {"status": "unchanged", **changes.counts}
        if published and not job.allow_deletions:
            _guard_deletions(changes, published, old)
        write_corpus(draft.corpus_folder, intake, changes, pruning, layout)
    ledger.write(draft.ledger_path)

    counts = changes.counts
    log.info("%d documents added, %d revised and %d deleted.", counts["added"], counts["revised"], counts["deleted"])
    held_before = current.info().settings["holdout"] if current else 0
    holdout = job.settings.holdout or held_before or default_holdout(counts["documents"])
    job, corpus = replace(job, settings=replace(job.settings, holdout=holdout)), Corpus(draft.corpus_folder, holdout)
    report = {"status": "published", **counts, "examples": changes.examples}
    report["time"] = datetime.now(UTC).isoformat(timespec="seconds")
    if current is None:
        retrain(home, job, corpus)
    else:
        changed = (len(changes.arriving) + counts["deleted"]) / counts["documents"] if recipe == old.recipe else 1
        # Documents that the published model was trained on would flatter it.
        fair = Corpus(corpus.folder, held_before) if held_before < holdout else corpus
        report |= _follow(home, job, current, corpus, fair, changed, len(changes.arriving))
    write_json(draft.changes_path, "changes", CHANGES_VERSION, report)
    with atomic_file(draft.summary_path) as file:
        file.write(f"{summary.as_text(report)}\n".encode())
    return report


def _guard_deletions(changes: Changes, published: Corpus, old: Ledger) -> None:
    lost, had = changes.counts["deleted"], published.manifest.documents
    if lost > MOST_LOST * had:
        now = {entry.stamp.path: entry.records for entry in changes.entries}
        worst = max(old.entries, key=lambda entry: entry.records - now.get(entry.stamp.path, 0))
        left = now.get(worst.stamp.path)
        cause = f" {worst.stamp.path} is gone." if left is None else ""
        if left is not None and left < worst.records:
            cause = f" {worst.stamp.path} has {left:,} records, and had {worst.records:,}."
        raise InputError(
            f"{lost:,} of {had:,} documents ({lost / had:.0%}) would be deleted.{cause} "
            "Is a disk not mounted, or a download unfinished? If this is meant, rerun once with --allow-deletions."
        )


def _follow(
    home: Home, job: Job, current: Version, corpus: Corpus, fair: Corpus, changed: float, arrived: int
) -> dict[str, Any]:
    """Train from the current version, and compare the result with it."""
    old, settings = _respelled(current.model(), corpus), job.settings
    if settings.topics not in (None, old.model.n_topics) and not method_of(settings).learns_topics:
        raise InputError(
            f"The config asks for {settings.topics} topics, and the published model has {old.model.n_topics}. "
            "Topic ids cannot survive that: restore the number, or choose a new --out."
        )
    plain = in_words_of(corpus, replace(old, next_topic_id=max(old.next_topic_id, home.counters()[1])), settings)
    themed = with_themes(plain, find_themes(corpus, arrived), settings)
    # If the topic that made way is missed too much, the new theme has to share one.
    for start in dict.fromkeys([themed, plain]):
        new = retrain(home, job, corpus, start, changed)
        verdict = judge(plain.model, new.model, fair, job.placement.threads)
        if not verdict.exceeds(job.max_worsening):
            break
    return {
        "status": "refused" if verdict.exceeds(job.max_worsening) and not job.force else "published",
        "previous": current.number,
        "gate": asdict(verdict) | {"worsening": verdict.worsening},
        "words": summary.word_changes(old, new),
        "topics": summary.topic_changes(old, new),
    }


def _respelled(old: TrainedModel, corpus: Corpus) -> TrainedModel:
    """After a change of stemmer, words are known again by their spellings."""
    if old.preprocessing["stem"] == corpus.manifest.preprocessing["stem"]:
        return old
    terms = dict(zip(corpus.vocabulary.spellings.tolist(), corpus.vocabulary.terms.tolist(), strict=True))
    return replace(old, terms=Texts.of(map(terms.get, old.spellings.tolist(), old.terms.tolist(), strict=True)))
