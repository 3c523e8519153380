"""Make a corpus."""

import os
from collections.abc import Generator
from contextlib import closing
from dataclasses import asdict, dataclass, fields, replace
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest import languages
from lda_cluster.ingest.choosing import choose, require_fitting
from lda_cluster.ingest.duplicates import RULES, Records, find_survivors
from lda_cluster.ingest.encoder import Encoded
from lda_cluster.ingest.options import ReadOptions, TextOptions
from lda_cluster.ingest.overwriting import corpus_folder, own_files, require_usable
from lda_cluster.ingest.papers import can_tell_papers, paper_hashes
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.provenance import selection_notes
from lda_cluster.ingest.pruning import Pruning, word_frequencies
from lda_cluster.ingest.reading import Input, Inputs
from lda_cluster.ingest.selection import Selection
from lda_cluster.ingest.shards import read_bags, write_shards
from lda_cluster.ingest.similarity import similarity_order
from lda_cluster.ingest.spool import Spool, spool_in
from lda_cluster.ingest.spreading import Readers
from lda_cluster.progress import log, progress
from lda_cluster.store.corpus import MANIFEST, Manifest
from lda_cluster.store.shard import ShardInfo
from lda_cluster.store.vocabulary import Vocabulary

PARTITIONS = ("balanced", "similarity")
VOCABULARY_FILE = "vocabulary.bin"


@dataclass(frozen=True)
class Account:
    files: int  # read
    left_out: dict[str, list[str]]  # files and folders, by the reason
    records: int  # read
    dropped: dict[str, int]  # records, by the reason. The others are the documents
    documents: int  # in the corpus, empty ones included
    passages: int | None  # that the documents were cut into
    empty: int  # with no word left
    duplicates: int  # records that repeat an id, whether or not they stay
    deleted: int
    same_papers: int  # records that repeat a paper, whether or not they stay
    dropped_papers: list[tuple[str, str]]  # the id of each that was dropped, and of the one that stays
    tokens: float
    words: int
    pruned_words: int
    shards: int
    language: str
    commonest: list[str]


def group_options(options: dict[str, Any]) -> tuple[ReadOptions, TextOptions, Selection, Pruning]:
    options = dict(options)
    for name in ("text_column", "where", "drop_pattern"):
        if isinstance(options.get(name), str):
            options[name] = [options[name]]

    def group(kind: Any) -> Any:
        return kind(**{field.name: options.pop(field.name) for field in fields(kind) if field.name in options})

    groups = group(ReadOptions), group(TextOptions), group(Selection), group(Pruning)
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
    overwrite: bool = False,
    readers: Readers | None = None,
    **options: Any,
) -> Account:
    """Write the corpus `out`, whole or not at all. `options` are the fields of those that `group_options` gives."""
    reading, text, selection, pruning = group_options(options)
    if partition not in PARTITIONS or duplicates not in (None, *RULES) or (shards is not None and shards < 1):
        raise InputError(f"partition must be one of {PARTITIONS}, duplicates one of {RULES}, and shards at least 1.")
    out = Path(out)
    require_usable(out, overwrite=overwrite)
    replaced = [out / MANIFEST, *own_files(out)] if overwrite else []
    documents = Input.of(inputs, reading, readers, ids_may_repeat=duplicates is not None, replaced=replaced)
    encoder = documents.start_encoder(text, selection)
    preprocessing = encoder.preprocessing
    if reading.vocab is not None and str(reading.vocab) != "none" and not preprocessing.counts:
        raise InputError("--vocab names the words of counts, and the input was read as text. Name its --format.")
    with corpus_folder(out, overwrite=overwrite) as folder, spool_in(folder) as spool:
        fill(spool, documents.encode(encoder))
        require_fitting(selection, spool)
        survivors = find_survivors(Records.of(spool), duplicates)
        papers = paper_hashes(spool) if can_tell_papers(spool.column_names) else None
        choice = choose(selection, survivors, spool.refusals.view(), papers)
        (starts, rows), lexicon = spool.rows_of(choice.records), encoder.lexicon
        terms = lexicon.terms
        document_counts, token_counts = word_frequencies(read_bags(spool, rows), len(terms))
        stopped, protected = preprocessing.stopped(terms), lexicon.protected()
        kept = pruning.kept(
            document_counts, len(rows), counts=preprocessing.counts, stopped=stopped, protected=protected
        )
        spellings, forms = Texts.of(encoder.spellings()), lexicon.counted_forms()
        vocabulary = Vocabulary(Texts.of(terms), spellings, document_counts, token_counts, kept, forms)
        keys = (
            similarity_order(spool, rows, vocabulary.word_rows) if partition == "similarity" else np.arange(len(rows))
        )
        infos = write_shards(spool, folder, rows[keys], keys, shards)
        notes = {"pruning": asdict(pruning), "partition": partition, "duplicates": duplicates}
        notes |= selection_notes(selection, spool.length, len(choice.records), choice.dropped)
        notes |= {"input": documents.note(text)}
        manifest = write_manifest(folder, infos, vocabulary, preprocessing, notes)
        filled = np.concatenate([_are_filled(bags.offsets, kept[bags.words]) for bags in read_bags(spool, rows)])
        pairs = np.array(list(choice.same_papers.items()) if choice.dropped.same_paper else [], np.int64)
        dropped_papers = list(batched(spool.ids(pairs.ravel()).tolist(), 2, strict=True))

    ranked = vocabulary.kept_ids[np.argsort(-token_counts[kept], kind="stable")]
    commonest = vocabulary.spellings.take(ranked[:25]).tolist()
    if str(text.stopwords) != "none" and text.language != "none":
        _warn_of_stop_words([word for word in commonest if word not in preprocessing.keep_words])
    return Account(
        files=documents.findings.files_read,
        left_out=documents.findings.left_out,
        records=spool.length,
        dropped=selection.reasons(choice.dropped),
        documents=len(choice.records),
        passages=len(rows) if selection.chunk else None,
        empty=len(choice.records) - int(np.logical_or.reduceat(filled, starts[:-1]).sum()),
        duplicates=survivors.duplicates,
        deleted=survivors.deleted,
        same_papers=len(choice.same_papers),
        dropped_papers=dropped_papers,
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


def _are_filled(offsets: np.ndarray, kept_entries: np.ndarray) -> np.ndarray:
    """Whether each row has a word that is kept."""
    filled = np.diff(offsets) > 0
    filled[filled] = np.logical_or.reduceat(kept_entries, offsets[:-1][filled])
    return filled


def _warn_of_stop_words(commonest: list[str]) -> None:
    if found := languages.leading_stop_words(commonest):
        language, words = found
        log.warning(
            "Much of the text seems to be %s, and its stop words (%s) would fill the topics. "
            "Split it again with --language %s or, for mixed text, --extra-stopwords %s.",
            *(language.title(), ", ".join(words[:5]), language, language),
        )
