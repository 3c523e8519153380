"""The whole texts of a corpus's documents, read again from its input."""

import logging
from collections.abc import Generator
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.contents import read_piece
from lda_cluster.ingest.files import InputFile, find_files
from lda_cluster.ingest.findings import Findings
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.pieces import Piece
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.provenance import FILES, MEMORY
from lda_cluster.ingest.scanning import content_hashes, pack, prepare
from lda_cluster.paths import is_file
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.shard import hash_ids

REFUSAL = "The whole texts cannot be read"


def original_texts(corpus: Corpus, ids: list[str]) -> dict[str, str]:
    """The texts as they were before any cleaning. A record is found by the hash of its text and columns."""
    note, wanted = _input_of(corpus), _stored_hashes(corpus, ids)
    rules = Preprocessing.from_dict(corpus.manifest.preprocessing).scan_rules()
    lacking, texts, faults = set(wanted.values()), dict[int, str](), list[str]()
    # `split` has already shown the notes on columns and encodings.
    findings = Findings(corpus.manifest.notes["duplicates"] is not None, least_level=logging.ERROR)
    with closing(findings.helper), closing(_batches(note, set(ids), findings, faults)) as batches:
        while lacking and (batch := next(batches, None)):
            # An id that is blank, or is a file's label, may have been given in another way since.
            if all(batch.ids) and batch.place.member >= 0 and wanted.keys().isdisjoint(batch.ids):
                continue
            columns = {name: pack(cells) for name, cells in batch.columns.items()}
            hashes = content_hashes(prepare(batch.texts, rules), columns, batch.title).tolist()
            texts |= {hash_: text for hash_, text in zip(hashes, batch.texts, strict=True) if hash_ in lacking}
            lacking -= texts.keys()
    if lost := [id_ for id_, hash_ in wanted.items() if hash_ in lacking]:
        changed = f"the input has changed since it was split, and no longer has the document {lost[0]!r} as it was"
        raise InputError(f"{REFUSAL}: {changed}. {' '.join([*faults[:1], 'Restore it, or split it again.'])}")
    return dict(zip(wanted, pack([texts[hash_] for hash_ in wanted.values()]).tolist(), strict=True))


def _input_of(corpus: Corpus) -> dict[str, Any]:
    note = corpus.manifest.notes.get("input")
    if corpus.manifest.preprocessing.get("counts"):
        raise InputError(f"{REFUSAL}: the corpus was made from counts, which have no text.")
    if note is None:
        raise InputError(
            f"{REFUSAL}: an earlier release made the corpus, and did not record its input. Split it again."
        )
    if note["kind"] != FILES:
        origin = "documents in memory" if note["kind"] == MEMORY else "standard input or a pipe"
        raise InputError(f"{REFUSAL}: the corpus was made from {origin}. Save the input as a file, and split that.")
    return note


def _stored_hashes(corpus: Corpus, ids: list[str]) -> dict[str, int]:
    """Each document's content hash."""
    id_hashes, found = hash_ids(Texts.of(ids)), dict[int, int]()
    for index, span in corpus.locate():
        shard = corpus.shard(index)
        if len(rows := np.flatnonzero(np.isin(shard.id_hashes, id_hashes) & corpus.members(shard, span, "all"))):
            for id_hash, hash_ in zip(
                shard.id_hashes[rows].tolist(), shard.content_hashes()[rows].tolist(), strict=True
            ):
                if found.setdefault(id_hash, hash_) != hash_:
                    shared = ids[id_hashes.tolist().index(id_hash)]
                    raise InputError(
                        f"{REFUSAL}: several documents have the id {shared!r}. Split with --id-column none."
                    )
    for id_, id_hash in zip(ids, id_hashes.tolist(), strict=True):
        if id_hash not in found:
            raise InputError(f"The corpus has no document {id_!r}.")
    return dict(zip(ids, map(found.__getitem__, id_hashes.tolist()), strict=True))


def _batches(note: dict[str, Any], ids: set[str], findings: Findings, faults: list[str]) -> Generator[Batch]:
    """A file that cannot be read is noted in `faults`, since it may have been put there later."""
    names = {field.name for field in fields(ReadOptions)}
    options = ReadOptions(**{name: value for name, value in note["options"].items() if name in names})
    files: list[InputFile] = []
    moved = None
    for path in map(Path, note["paths"]):
        try:
            files += find_files([path], findings)
        except InputError as error:
            moved = moved or error
    # A file that is one document has its label for an id.
    for file in sorted(files, key=lambda file: file.label not in ids):
        try:
            if is_file(file.path):
                yield from (batch for batch in read_piece(Piece(0, [file], None), options, findings) if not batch.bags)
        except InputError as error:
            faults.append(str(error))
    if moved:
        raise InputError(f"{REFUSAL}: the input has moved or is gone. {moved} Put it back, or split it again.")
