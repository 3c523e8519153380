"""Building the next version in the home's work folder, up to the point where it could be published."""

from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from lda_cluster.cluster.reading import readers_for
from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.files import InputFile
from lda_cluster.ingest.options import StorageOptions
from lda_cluster.ingest.provenance import corpus_notes, input_note
from lda_cluster.ingest.split import group_options
from lda_cluster.ingest.spool import spool_in
from lda_cluster.ingest.writing import Sharding
from lda_cluster.methods.registry import method_of
from lda_cluster.options import take
from lda_cluster.progress import log
from lda_cluster.rerun import guard, summary
from lda_cluster.rerun.changes import Changes, InputReader, find_changes
from lda_cluster.rerun.corpus import write_next_corpus
from lda_cluster.rerun.gate import compare_models, next_holdout
from lda_cluster.rerun.job import Job
from lda_cluster.rerun.retrain import retrain
from lda_cluster.rerun.start import with_new_subjects
from lda_cluster.rerun.stored import passage_keys
from lda_cluster.rerun.subjects import find_new_subjects
from lda_cluster.rerun.tuning import GROWTH_BEFORE_LOOSENING
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.home import Home, Version
from lda_cluster.store.ledger import Ledger, Stamp
from lda_cluster.store.trained import TrainedModel
from lda_cluster.training.origin import in_words_of


def build(home: Home, job: Job, files: dict[Stamp, InputFile], recipe: dict[str, Any]) -> dict[str, Any]:
    """Build the draft and return its change report, whose status says whether to publish it."""
    current, draft = home.current(), Version(home.draft)
    old = Ledger.read(current.ledger_path) if current else Ledger()
    home.discard(home.draft)
    draft.corpus_folder.mkdir(parents=True)
    changes = _update_corpus(draft, job, files, recipe, old, Corpus(current.corpus_folder) if current else None)
    counts = changes.counts
    if current and _is_unchanged(changes, old):
        changes.ledger.write(current.ledger_path)  # so that these files are not read again
        return {"status": "unchanged", **counts}

    log.info(
        "%d documents were added, %d revised and %d deleted.", counts["added"], counts["revised"], counts["deleted"]
    )
    held_before = current.info().settings["holdout"] if current else 0
    holdout = job.settings.holdout or next_holdout(held_before, counts["documents"])
    job, corpus = replace(job, settings=replace(job.settings, holdout=holdout)), Corpus(draft.corpus_folder, holdout)
    fitted = (old.fitted_documents or corpus.manifest.notes["founding_keys"]) if current else counts["documents"]
    outgrown = counts["documents"] >= GROWTH_BEFORE_LOOSENING * fitted
    replace(changes.ledger, fitted_documents=counts["documents"] if outgrown else fitted).write(draft.ledger_path)
    report = {"status": "published", **counts, "examples": changes.examples}
    report["time"] = datetime.now(UTC).isoformat(timespec="seconds")
    if current is None:
        retrain(home, job, corpus)
    else:
        # Train in full if the settings changed, or the last model saw documents that are now held out.
        anew = outgrown or recipe != old.recipe or holdout > held_before
        changed = 1 if anew else (counts["added"] + counts["revised"] + counts["deleted"]) / counts["documents"]
        report |= _train_and_compare(home, job, current, corpus, changes, changed, outgrown)
    draft.write_changes(report, summary.as_text(report))
    return report


def _update_corpus(
    draft: Version,
    job: Job,
    files: dict[Stamp, InputFile],
    recipe: dict[str, Any],
    old: Ledger,
    published: Corpus | None,
    *,
    rebuild: bool = False,
) -> Changes:
    """Write the draft's corpus, unless nothing has changed."""
    options = dict(job.split)
    storage = take(StorageOptions, options)
    sharding, duplicates = Sharding(storage.shards, storage.partition), storage.duplicates
    reading, text, selection, pruning = group_options(options)
    base = None if rebuild or old.recipe.get("words") != recipe["words"] else published
    readers = readers_for(job.placement, draft.reading_folder)
    with spool_in(draft.folder) as spool:
        reader = InputReader(spool, reading, text, base, readers, duplicates, selection)
        changes = find_changes(files, recipe, old, published, reader)
        if not job.allow_deletions:
            guard.require_unchanged(entry.stamp for entry in reader.entries)
            if published:
                guard.require_no_lost_input(job.inputs, old, changes)
        if _is_unchanged(changes, old):
            return changes
        # Counts keep their unused words. Where files bring their own, only reading them all shows which are left.
        own_words = reader.encoder.preprocessing.named_words and reading.vocab is None
        if not (base and own_words and len(changes.leaving)):
            source = input_note(job.inputs, list(files.values()), reading, text)
            notes = corpus_notes(selection, pruning, duplicates, changes.choice, source)
            write_next_corpus(draft.corpus_folder, reader, changes, pruning, sharding, notes)
            return changes
    return _update_corpus(draft, job, files, recipe, old, published, rebuild=True)


def _is_unchanged(changes: Changes, old: Ledger) -> bool:
    return changes.ledger.recipe == old.recipe and not len(changes.arriving) and not len(changes.leaving)


def _train_and_compare(
    home: Home, job: Job, current: Version, corpus: Corpus, changes: Changes, changed: float, outgrown: bool
) -> dict[str, Any]:
    """Train from the current version, and compare the result with it."""
    old, settings = _respelled(current.model(), corpus), job.settings
    if settings.topics not in (None, old.model.n_topics) and not method_of(settings).learns_topics:
        raise InputError(
            f"The config asks for {settings.topics} topics, and the published model has {old.model.n_topics}. "
            "A rerun keeps the topics' ids, so it cannot change their number. Restore it, or choose a new --out."
        )
    plain = in_words_of(corpus, replace(old, next_topic_id=max(old.next_topic_id, home.counters()[1])), settings)
    with_subjects = with_new_subjects(plain, find_new_subjects(corpus, len(changes.spool_rows)), settings)
    # The published model would score too well on documents that it was trained on.
    fair = Corpus(corpus.folder, min(corpus.holdout, current.info().settings["holdout"]))
    keys = changes.ledger.lines.keys
    seen_keys, _ = passage_keys(corpus, keys, keys[changes.moved])
    carried = _carried_loss(current)
    # If the gate refuses the result, try again without the new topics, and then without loosening.
    for start, loosen in dict.fromkeys([(with_subjects, outgrown), (plain, outgrown), (plain, False)]):
        new = retrain(home, job, corpus, start, changed, loosen=loosen)
        comparison = replace(
            compare_models(plain.model, new.model, fair, seen_keys, job.placement.threads), carried=carried
        )
        if not (worse := comparison.exceeds(job.max_worsening)):
            break
    if len(changes.erased):
        old = summary.without_lost_words(old, corpus.vocabulary)
    scores = {"worsening": comparison.worsening, "accumulated": comparison.accumulated, "forced": worse and job.force}
    return {
        "status": "refused" if worse and not job.force else "published",
        "previous": current.number,
        "gate": asdict(comparison) | scores,
        "words": summary.word_changes(old, new),
        "topics": summary.topic_changes(old, new),
    }


def _carried_loss(version: Version) -> float:
    """A loss that was accepted with --force is not held against later versions."""
    gate = version.changes().get("gate", {})
    return 0.0 if gate.get("forced") else gate.get("accumulated", 0.0)


def _respelled(old: TrainedModel, corpus: Corpus) -> TrainedModel:
    """If the stemmer has changed, give the old model the corpus's terms, matching the words by their spellings."""
    if old.preprocessing["stem"] == corpus.manifest.preprocessing["stem"]:
        return old
    terms = dict(zip(corpus.vocabulary.spellings.tolist(), corpus.vocabulary.terms.tolist(), strict=True))
    return replace(old, terms=Texts.of(map(terms.get, old.spellings.tolist(), old.terms.tolist(), strict=True)))
