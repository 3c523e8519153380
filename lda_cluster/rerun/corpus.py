"""The next version's corpus: the last one's shards, shared by hard links, and new ones after them."""

import os
import shutil
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.ingest.batch import Bags
from lda_cluster.ingest.encoder import Encoded
from lda_cluster.ingest.pruning import Pruning, word_frequencies
from lda_cluster.ingest.shards import SHARD_COST, read_bags, write_shards
from lda_cluster.ingest.similarity import similarity_order
from lda_cluster.ingest.split import write_manifest
from lda_cluster.ingest.spool import spool_in
from lda_cluster.rerun.changes import Changes, Intake
from lda_cluster.store.corpus import DOCUMENT_COST, Corpus, write_deletions
from lda_cluster.store.shard import Shard, ShardInfo
from lda_cluster.store.texts import Texts, gather_spans
from lda_cluster.store.vocabulary import Vocabulary

DELETIONS_FILE = "deletions.bin"
# A shard is rewritten once this share of it is deleted, and small ones once this many stand in a row.
MOST_DELETED = 0.1
MOST_SMALL = 8


def write_corpus(folder: Path, intake: Intake, changes: Changes, pruning: Pruning, options: dict[str, Any]) -> None:
    """This also fills in the arriving documents' keys in `changes.lines`."""
    base, spool, rows = intake.base, intake.spool, changes.spool_rows
    vocabulary = _vocabulary(intake, changes, pruning)
    first_key, order = base.manifest.next_key if base else 0, np.arange(len(rows))
    changes.lines.keys[changes.arriving] = first_key + order
    notes = {"pruning": asdict(pruning), "duplicates": options.get("duplicates")}
    if base is None:
        if options.get("partition") == "similarity":
            order = similarity_order(spool, rows, vocabulary.word_rows)
        shards, deleted = write_shards(spool, folder, rows[order], order, options.get("shards")), changes.leaving[:0]
        notes = notes | {"partition": options.get("partition", "balanced"), "founding_keys": len(rows), "updates": 0}
    else:
        notes = base.manifest.notes | notes | {"updates": base.manifest.notes["updates"] + 1}
        prefix = f"update{notes['updates']:06}"
        added = write_shards(spool, folder, rows, first_key + order, prefix=prefix)
        carried, deleted = _carry_over(base, folder, np.union1d(base.deleted_keys, changes.leaving), prefix)
        shards = carried + added
    if len(deleted):
        write_deletions(folder / DELETIONS_FILE, deleted)
    sizes = {"documents": changes.counts["documents"], "next_key": first_key + len(rows)}
    deletions = DELETIONS_FILE if len(deleted) else None
    write_manifest(folder, shards, vocabulary, intake.encoder.preprocessing, notes, deletions=deletions, **sizes)


def bags_at(shard: Shard, rows: np.ndarray) -> Bags:
    offsets, places = gather_spans(shard.offsets[rows], shard.offsets[rows + 1])
    return Bags(offsets, shard.words[places], shard.counts[places])


def _among(keys: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    return np.searchsorted(ranked, keys, "right") > np.searchsorted(ranked, keys)


def _vocabulary(intake: Intake, changes: Changes, pruning: Pruning) -> Vocabulary:
    """Pruned anew. Shards hold every word, so one that enters is there in the old documents too."""
    base, preprocessing, terms = intake.base, intake.encoder.preprocessing, intake.encoder.lexicon.terms
    spellings = intake.encoder.spellings()
    documents, tokens = word_frequencies(read_bags(intake.spool, changes.spool_rows), len(terms))
    if base is not None:
        old, leaving = base.vocabulary, np.sort(changes.leaving)
        known = len(old.terms)
        shards = (base.shard(index) for index, _ in base.locate() if len(leaving))
        gone = (bags_at(shard, np.flatnonzero(_among(shard.keys, leaving))) for shard in shards)
        lost_documents, lost_tokens = word_frequencies(gone, known)
        # A word keeps its spelling unless it now arrives more often than it had ever been seen.
        respelled = {word: spellings[word] for word in np.flatnonzero(tokens[:known] > old.token_counts).tolist()}
        spellings[:known] = map(respelled.get, range(known), old.spellings.tolist(), strict=True)
        documents[:known] += old.document_counts - lost_documents
        tokens[:known] += old.token_counts - lost_tokens
        tokens[documents == 0] = 0  # fractional weights need not cancel
    stopped = preprocessing.stopped(terms)
    kept = pruning.kept(documents, changes.counts["documents"], counts=preprocessing.counts, stopped=stopped)
    return Vocabulary(Texts.of(terms), Texts.of(spellings), documents, tokens, kept)


def _carry_over(base: Corpus, folder: Path, deleted: np.ndarray, prefix: str) -> tuple[list[ShardInfo], np.ndarray]:
    """The old shards in their order, some compacted, and the deleted keys that are still in them."""
    infos = base.manifest.shards
    dead = [_among(base.shard(index).keys, deleted) for index in range(len(infos))]
    worn = [mask.mean() > MOST_DELETED for mask in dead]
    small = [info.entries + DOCUMENT_COST * info.documents < SHARD_COST / 2 for info in infos]
    shards, remaining = [], [deleted[:0]]
    for candidate, group in groupby(range(len(infos)), lambda index: worn[index] or small[index]):
        indices = list(group)
        if candidate and (len(indices) >= MOST_SMALL or any(worn[index] for index in indices)):
            living = {index: np.flatnonzero(~dead[index]) for index in indices}
            shards += _compact(base, living, folder, f"{prefix}-from{indices[0]:05}")
            continue
        for index in indices:
            _share(base.folder / infos[index].name, folder / infos[index].name)
            shards.append(infos[index])
            remaining.append(base.shard(index).keys[dead[index]])
    return shards, np.concatenate(remaining)


def _compact(base: Corpus, living: dict[int, np.ndarray], folder: Path, prefix: str) -> list[ShardInfo]:
    scratch, keys = folder / ".compacting", []
    scratch.mkdir()
    with spool_in(scratch) as spool:
        for index, rows in living.items():
            shard = base.shard(index)
            columns = {name: values.take(rows) for name, values in shard.columns().items()}
            texts = shard.ids().take(rows), shard.excerpts().take(rows), columns
            spool.append(Encoded(*texts, bags_at(shard, rows), shard.content_hashes()[rows], 0, False, []))
            keys.append(shard.keys[rows])
        shards = write_shards(spool, folder, np.arange(spool.length), np.concatenate(keys), prefix=prefix)
    shutil.rmtree(scratch, ignore_errors=True)
    return shards


def _share(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # some cluster filesystems have no hard links between folders
        shutil.copyfile(source, target)
