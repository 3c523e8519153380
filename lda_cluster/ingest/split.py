"""Make a corpus."""

import os
from collections.abc import Generator
from contextlib import closing
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.ingest import languages
from lda_cluster.ingest.duplicates import RULES, Records, find_survivors
from lda_cluster.ingest.encoder import Encoded
from lda_cluster.ingest.options import ReadOptions, TextOptions
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.pruning import Pruning, word_frequencies
from lda_cluster.ingest.reading import Input, Inputs
from lda_cluster.ingest.shards import read_bags, write_shards
from lda_cluster.ingest.similarity import similarity_order
from lda_cluster.ingest.spool import Spool, spool_in
from lda_cluster.ingest.spreading import Readers
from lda_cluster.progress import log, progress
from lda_cluster.store.corpus import Manifest
from lda_cluster.store.files import atomic_folder, require_unused
from lda_cluster.store.shard import ShardInfo
from lda_cluster.store.texts import Texts
from lda_cluster.store.vocabulary import Vocabulary

PARTITIONS = ("balanced", "similarity")
VOCABULARY_FILE = "vocabulary.bin"
REPEATED, DELETED = "another record with the same id stays", "deleted by a later file or record"


@dataclass(frozen=True)
class Account:
    files: int  # read
    left_out: dict[str, list[str]]  # files and folders, by the reason
    records: int  # read
    dropped: dict[str, int]  # records, by the reason. The others are the documents
    documents: int  # in the corpus, empty ones included
    empty: int  # with no word left
    duplicates: int  # records that repeat an id, whether or not they stay
    deleted: int
    tokens: float
    words: int
    pruned_words: int
    shards: int
    language: str
    commonest: list[str]


def group_options(options: dict[str, Any]) -> tuple[ReadOptions, TextOptions, Pruning]:
    options = dict(options)
    if isinstance(options.get("text_column"), str):
        options["text_column"] = [options["text_column"]]

    def group(kind: Any) -> Any:
        return kind(**{field.name: options.pop(field.name) for field in fields(kind) if field.name in options})

    groups = group(ReadOptions), group(TextOptions), group(Pruning)
    if options:
        raise InputError(f"split has no option {next(iter(options))!r}.")
    return groups


def split(
    inputs: Inputs,
    out: str | os.PathLike[str],
    *,
    shards: int | None = None,
    partition: str = "balanced",
    duplicates: str | None = None,
    readers: Readers | None = None,
    **options: Any,
) -> Account:
    """Write the corpus `out`, whole or not at all. `options` are the fields of ReadOptions, TextOptions and Pruning."""
    reading, text, pruning = group_options(options)
    if partition not in PARTITIONS or duplicates not in (None, *RULES) or (shards is not None and shards < 1):
        raise InputError(f"partition must be one of {PARTITIONS}, duplicates one of {RULES}, and shards at least 1.")
    require_unused(Path(out))
    documents = Input.of(inputs, reading, readers, ids_may_repeat=duplicates is not None)
    encoder = documents.start_encoder(text)
    preprocessing = encoder.preprocessing
    if reading.vocab is not None and str(reading.vocab) != "none" and not preprocessing.counts:
        raise InputError("--vocab names the words of counts, and the input was read as text. Name its --format.")
    with atomic_folder(Path(out)) as folder, spool_in(folder) as spool:
        fill(spool, documents.encode(encoder))
        survivors = find_survivors(Records.of(spool), duplicates)
        rows, terms = survivors.rows, encoder.lexicon.terms
        document_counts, token_counts = word_frequencies(read_bags(spool, rows), len(terms))
        kept = pruning.kept(
            document_counts, len(rows), counts=preprocessing.counts, stopped=preprocessing.stopped(terms)
        )
        vocabulary = Vocabulary(Texts.of(terms), Texts.of(encoder.spellings()), document_counts, token_counts, kept)
        keys = (
            similarity_order(spool, rows, vocabulary.word_rows) if partition == "similarity" else np.arange(len(rows))
        )
        infos = write_shards(spool, folder, rows[keys], keys, shards)
        notes = {"pruning": asdict(pruning), "partition": partition, "duplicates": duplicates}
        manifest = write_manifest(folder, infos, vocabulary, preprocessing, notes)
        empty = sum(_count_empty(bags.offsets, kept[bags.words]) for bags in read_bags(spool, rows))

    ranked = vocabulary.kept_ids[np.argsort(-token_counts[kept], kind="stable")]
    commonest = vocabulary.spellings.take(ranked[:25]).tolist()
    if str(text.stopwords) != "none" and text.language != "none":
        _warn_of_stop_words(commonest)
    dropped = {REPEATED: spool.length - len(rows) - survivors.deleted, DELETED: survivors.deleted}
    return Account(
        files=documents.findings.files_read,
        left_out=documents.findings.left_out,
        records=spool.length,
        dropped={reason: count for reason, count in dropped.items() if count},
        documents=manifest.documents,
        empty=empty,
        duplicates=survivors.duplicates,
        deleted=survivors.deleted,
        tokens=manifest.tokens,
        words=manifest.words,
        pruned_words=int(np.count_nonzero(document_counts[~kept])),
        shards=len(infos),
        language=preprocessing.language,
        commonest=commonest[:12],
    )


def fill(spool: Spool, batches: Generator[Encoded]) -> None:
    with closing(batches), progress("Reading", "documents") as advance:
        for encoded in batches:
            spool.append(encoded)
            advance(len(encoded.ids))


def write_manifest(
    folder: Path,
    shards: list[ShardInfo],
    vocabulary: Vocabulary,
    preprocessing: Preprocessing,
    notes: dict[str, Any],
    **others: Any,
) -> Manifest:
    """`others` are the fields in which a corpus with deletions differs."""
    documents, tokens = sum(shard.documents for shard in shards), float(vocabulary.token_counts[vocabulary.kept].sum())
    manifest = Manifest(
        shards,
        VOCABULARY_FILE,
        vocabulary.write(folder / VOCABULARY_FILE),
        documents=documents,
        tokens=int(tokens) if tokens.is_integer() else tokens,
        words=len(vocabulary.kept_ids),
        next_key=documents,
        preprocessing=preprocessing.to_dict(),
        notes=notes,
    )
    manifest = replace(manifest, **others)
    manifest.write(folder)
    return manifest


def _count_empty(offsets: np.ndarray, kept_entries: np.ndarray) -> int:
    filled_starts = offsets[:-1][np.diff(offsets) > 0]
    return len(offsets) - 1 - int(np.logical_or.reduceat(kept_entries, filled_starts).sum())


def _warn_of_stop_words(commonest: list[str]) -> None:
    if found := languages.leading_stop_words(commonest):
        language, words = found
        log.warning(
            "Much of the text seems to be %s, and its stop words (%s) would fill the topics. "
            "Split it again with --language %s or, for mixed text, --extra-stopwords %s.",
            *(language.title(), ", ".join(words[:5]), language, language),
        )
