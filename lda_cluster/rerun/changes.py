"""Which documents to add and remove, so that the corpus holds what `split` would make of the same files."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from lda_cluster.core.texts import gather_spans
from lda_cluster.ingest.choosing import ChosenRecords, check_selection, choose
from lda_cluster.ingest.duplicates import Records, Traits, find_survivors, spooled_traits, traits_of
from lda_cluster.ingest.encoder import Encoded, Encoder
from lda_cluster.ingest.files import InputFile
from lda_cluster.ingest.findings import Findings, Roles
from lda_cluster.ingest.options import ReadOptions, TextOptions
from lda_cluster.ingest.papers import paper_hashes
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.reading import Input
from lda_cluster.ingest.selection import Selection
from lda_cluster.ingest.spool import Spool
from lda_cluster.ingest.spreading import Readers
from lda_cluster.progress import log
from lda_cluster.rerun.stored import bags_at, columns_at, document_ids, passage_keys, rows_of_keys
from lda_cluster.rerun.tuning import REPORTED_IDS
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.ledger import Entry, Ledger, Lines, Stamp

HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # it is odd, so multiplying by it loses no bits


class InputReader:
    """Reads files into a spool, in the words of the corpus `base` if there is one."""

    encoder: Encoder

    def __init__(
        self,
        spool: Spool,
        reading: ReadOptions,
        text: TextOptions,
        base: Corpus | None,
        readers: Readers,
        rule: str | None,
        selection: Selection | None = None,
    ) -> None:
        """`rule` is the value of --duplicates."""
        self.spool, self.base, self._reading, self._text, self._readers = spool, base, reading, text, readers
        self.selection = selection or Selection()
        self.findings = Findings(ids_may_repeat=rule is not None)
        self.entries: list[Entry] = []  # in the order of the spool
        if base is not None:
            preprocessing = Preprocessing.from_dict(base.manifest.preprocessing)
            columns = [name for index, _ in base.locate() for name in base.shard(index).columns()]
            self.encoder = Encoder(preprocessing, base.vocabulary.terms.tolist(), columns, self.selection)

    def read(self, files: dict[Stamp, InputFile]) -> None:
        entries = list(map(Entry, files))
        self.entries += entries
        # An empty file is a download that has not begun.
        entries = [entry for entry in entries if entry.stamp.size]
        findings = Findings(self.findings.ids_may_repeat, self.findings.roles, self.findings.notes)
        documents = Input.of_files([files[entry.stamp] for entry in entries], self._reading, findings, self._readers)
        if self.base is None:
            self.encoder = documents.start_encoder(self._text, self.selection)
        self.spool.fill(_counted(documents.encode(self.encoder), entries))
        if self.base is None:
            check_selection(self.selection, self.spool)
        findings.log_left_out()


def _counted(batches: Generator[Encoded], entries: list[Entry]) -> Generator[Encoded]:
    """Note each file's records and deletions in its entry."""
    with closing(batches):
        for batch in batches:
            for index in batch.inputs:
                entry = entries[index]
                entry.records += len(batch.ids) // len(batch.inputs)
                entry.withdrawn |= dict.fromkeys(batch.deleted, entry.records)
            yield batch


@dataclass(frozen=True, eq=False)
class Changes:
    ledger: Ledger  # whose keys are still -1 for the arriving documents
    arriving: np.ndarray  # the lines that need a document
    spool_rows: np.ndarray  # where those are, passage by passage
    starts: np.ndarray  # the offset of each one's among those rows
    unused_rows: np.ndarray  # of the spool: records that were read, and are superseded, withdrawn or repeat a paper
    leaving: np.ndarray  # keys, of every passage
    erased: np.ndarray  # the same, rising, with those that the published corpus only marks as deleted
    moved: np.ndarray  # the lines that hold a leaving document's content under another id
    undone: int  # records that were superseded or withdrawn, and come back
    filtered: int  # deleted documents whose records are still in the input
    choice: ChosenRecords
    counts: dict[str, int]  # added, revised, deleted and documents
    examples: dict[str, list[str]]  # a few ids of each kind


class _UnreadError(Exception):
    """The words of these lines are needed, and are neither in the spool nor in the corpus."""

    def __init__(self, lines: np.ndarray) -> None:
        self.lines = lines


def find_changes(
    files: dict[Stamp, InputFile], recipe: dict[str, Any], old: Ledger, published: Corpus | None, reader: InputReader
) -> Changes:
    """Only new and changed files are read; all of them if the reader does not build on the published corpus."""
    known = {entry.stamp for entry in old.entries} if reader.base else set()
    unread = {stamp: file for stamp, file in files.items() if stamp not in known}
    if len(unread) < len(files):  # new files get the column roles that the unchanged ones have
        reader.findings.roles = {kind: Roles(*roles) for kind, roles in old.roles.items()}
    rule = recipe["selection"].get("duplicates")
    while True:
        reader.read(unread)
        entries, lines, rows = _assemble(list(files), old, reader)
        try:
            found = find_survivors(_records(entries, lines, rows, reader.spool, published, old), rule, old.accepted)
        except _UnreadError as error:
            unread = _files_of(error.lines, entries, files)
            continue
        choice = choose(reader.selection, found, lines.refusals, lines.papers if lines.papers.size else None)
        survivors = choice.records
        keys = np.full(len(rows), -1)
        keys[survivors] = lines.keys[survivors]
        lacking = survivors[keys[survivors] < 0]
        released = np.flatnonzero((old.lines.keys >= 0) & ~np.isin(old.lines.keys, keys, kind="table"))
        same, was = _pair(_identities(lines, lacking), _identities(old.lines, released))
        if reader.base:
            matched, earlier = lacking[same], released[was]
            keys[matched] = old.lines.keys[earlier]
        arriving = lacking[keys[lacking] < 0]
        # A record that was superseded, and no longer is, has to be fetched from its unchanged file.
        unread = _files_of(arriving[rows[arriving] < 0], entries, files)
        if not unread:
            break

    new, gone = np.delete(lacking, same), np.delete(released, was)
    revised, replaced = _pair(lines.id_hashes[new], old.lines.id_hashes[gone])
    added, deleted = np.delete(new, revised), np.delete(gone, replaced)
    counts = {"added": len(added), "revised": len(revised), "deleted": len(deleted), "documents": len(survivors)}
    first_added, first_revised, first_deleted = (kind[:REPORTED_IDS] for kind in (added, new[revised], deleted))
    examples = {
        "added": reader.spool.ids(rows[first_added]).tolist(),
        "revised": reader.spool.ids(rows[first_revised]).tolist(),
        "deleted": _stored_ids(published, old.lines.id_hashes[first_deleted]),
    }
    leaving = passage_keys(published, old.lines.keys, old.lines.keys[gone])[0] if published else np.empty(0, np.uint64)
    starts, spool_rows = reader.spool.rows_of(rows[arriving])
    # Records that a filter refused are skipped, because their word forms were never counted.
    unused = np.setdiff1d(np.flatnonzero(reader.spool.refusals.view() == 0), rows[survivors], assume_unique=True)
    repeats = rows[list(choice.same_papers)]
    for id_ in reader.spool.ids(repeats[repeats >= 0]).tolist():
        log.info("The record %r was dropped, because it is the same paper as an earlier record.", id_)
    has_moved = np.isin(lines.content_hashes[new], old.lines.content_hashes[gone])
    return Changes(
        ledger=Ledger(
            recipe, entries, lines._replace(keys=keys), found.accepted, old.fitted_documents, reader.findings.roles
        ),
        arriving=arriving,
        spool_rows=spool_rows,
        starts=starts,
        unused_rows=reader.spool.rows_of(unused)[1],
        leaving=leaving,
        erased=np.union1d(published.deleted_keys, leaving) if published else leaving,
        moved=new[has_moved],
        undone=int(np.isin(_identities(lines, new), _identities(old.lines, old.lines.keys < 0)).sum()),
        filtered=int(np.isin(old.lines.id_hashes[deleted], lines.id_hashes[found.rows]).sum()) if len(deleted) else 0,
        choice=choice,
        counts=counts,
        examples=examples,
    )


def _files_of(lines: np.ndarray, entries: list[Entry], files: dict[Stamp, InputFile]) -> dict[Stamp, InputFile]:
    ends = np.cumsum([entry.records for entry in entries])
    stamps = (entries[index].stamp for index in np.unique(np.searchsorted(ends, lines, "right")))
    return {stamp: files[stamp] for stamp in stamps}


def _assemble(stamps: list[Stamp], old: Ledger, reader: InputReader) -> tuple[list[Entry], Lines, np.ndarray]:
    """The files' entries and lines, and each line's row in the spool, which is negative if it was not read."""
    spool, available = reader.spool, old.entries + reader.entries
    starts = accumulate((entry.records for entry in available), initial=0)
    latest = {entry.stamp: (entry, start) for entry, start in zip(available, starts, strict=False)}
    entries, firsts = [latest[stamp][0] for stamp in stamps], np.array([latest[stamp][1] for stamp in stamps])
    _, places = gather_spans(firsts, firsts + [entry.records for entry in entries])
    papers = paper_hashes(spool) if reader.selection.same_paper == "drop" else np.empty((spool.length, 0), np.uint64)
    hashes, keys = (spool.id_hashes.view(), spool.content_hashes.view()), np.full(spool.length, -1)
    fresh = Lines(*hashes, spool.files.view(), keys, spool.refusals.view(), papers)
    # Without a base every file has been read, and the old lines may be of other options.
    kept = old.lines if reader.base else Lines(*(np.zeros((len(old.lines.keys), *a.shape[1:]), a.dtype) for a in fresh))
    lines = Lines(*(np.concatenate(pair)[places] for pair in zip(kept, fresh, strict=True)))
    return entries, lines, places - len(old.lines.keys)


def _records(
    entries: list[Entry], lines: Lines, rows: np.ndarray, spool: Spool, published: Corpus | None, old: Ledger
) -> Records:
    def id_of(line: int) -> str:
        read = rows[(lines.id_hashes == lines.id_hashes[line]) & (rows >= 0)]
        return [*spool.ids(read[:1]).tolist(), *_stored_ids(published, lines.id_hashes[[line]]), "a withdrawn one"][0]

    def traits(wanted: np.ndarray) -> list[Traits]:
        read, stored = wanted[rows[wanted] >= 0], wanted[rows[wanted] < 0]
        if (lines.keys[stored] < 0).any():
            raise _UnreadError(stored[lines.keys[stored] < 0])
        by_line = dict(zip(read.tolist(), spooled_traits(spool, rows[read]), strict=True))
        by_key = _stored_traits(published, old, lines.keys[stored]) if published else {}
        return [by_line[line] if line in by_line else by_key[lines.keys[line]] for line in wanted.tolist()]

    lengths = [entry.records for entry in entries]
    withdrawn: dict[str, int] = {}
    for entry, first in zip(entries, accumulate(lengths, initial=0), strict=False):
        withdrawn |= {id_: first + before for id_, before in entry.withdrawn.items()}
    files = np.where(lines.sources < 0, -1, np.repeat(np.arange(len(entries)) << 32, lengths) | lines.sources)
    return Records(lines.id_hashes, lines.content_hashes, files, withdrawn, id_of, traits)


def _identities(lines: Lines, which: np.ndarray) -> np.ndarray:
    return lines.id_hashes[which] * HASH_MULTIPLIER + lines.content_hashes[which]


def _pair(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Match equal hashes one to one, and return the positions of the matches in each array."""

    def distinct(hashes: np.ndarray) -> np.ndarray:
        order = np.argsort(hashes, kind="stable")
        ranked, repeats = hashes[order], np.empty_like(hashes)
        repeats[order] = np.arange(len(order)) - np.searchsorted(ranked, ranked)
        return hashes + repeats * HASH_MULTIPLIER

    if not len(first) or not len(second):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    return np.intersect1d(distinct(first), distinct(second), return_indices=True)[1:]


def _stored_ids(corpus: Corpus | None, hashes: np.ndarray) -> list[str]:
    found: set[str] = set()
    if corpus is not None and len(hashes):
        for shard in (corpus.shard(index) for index, _ in corpus.locate()):
            if len(rows := np.flatnonzero(np.isin(shard.id_hashes, hashes))):
                found.update(document_ids(corpus, shard, rows).tolist())
    return sorted(found)


def _stored_traits(corpus: Corpus, ledger: Ledger, firsts: np.ndarray) -> dict[int, Traits]:
    """Each document's words and columns, over all of its passages, by its first key."""
    found: dict[int, Traits] = {}
    keys, owners = passage_keys(corpus, ledger.lines.keys, firsts)
    owner_of = dict(zip(keys.tolist(), owners.tolist(), strict=True))
    for shard, rows in rows_of_keys(corpus, keys):
        traits = traits_of(document_ids(corpus, shard, rows), bags_at(shard, rows), columns_at(shard, rows))
        for key, own in zip(shard.keys[rows].tolist(), traits, strict=True):
            found.setdefault(owner_of[key], own).words.update(own.words)
    return found
