"""The `split` command: read the input, choose the documents, prune the words and write a corpus."""

import os
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest import languages
from lda_cluster.ingest.choosing import check_selection, choose
from lda_cluster.ingest.duplicates import Records, find_survivors
from lda_cluster.ingest.encoder import Encoder
from lda_cluster.ingest.options import ReadOptions, StorageOptions, TextOptions
from lda_cluster.ingest.overwriting import corpus_folder, own_files, require_usable
from lda_cluster.ingest.papers import can_tell_papers, paper_hashes
from lda_cluster.ingest.provenance import corpus_notes
from lda_cluster.ingest.pruning import Pruning, word_frequencies
from lda_cluster.ingest.reading import Input, Inputs
from lda_cluster.ingest.selection import Selection
from lda_cluster.ingest.shards import read_bags
from lda_cluster.ingest.spool import Spool, spool_in
from lda_cluster.ingest.spreading import Readers
from lda_cluster.ingest.tuning import COMMONEST_WORDS_CHECKED, COMMONEST_WORDS_SHOWN
from lda_cluster.ingest.writing import Sharding, write_corpus
from lda_cluster.options import grouped, take
from lda_cluster.progress import log
from lda_cluster.store.corpus import MANIFEST
from lda_cluster.store.vocabulary import Vocabulary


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
    reading, text, selection, pruning = grouped(options, ReadOptions, TextOptions, Selection, Pruning)
    return reading, text, selection, pruning


def split(inputs: Inputs, out: str | os.PathLike[str], *, readers: Readers | None = None, **options: Any) -> Account:
    """Write the corpus `out`, whole or not at all. `options` are the fields of the classes in `SPLIT_OPTIONS`."""
    storage = take(StorageOptions, options)
    reading, text, selection, pruning = group_options(options)
    sharding, duplicates, overwrite = Sharding(storage.shards, storage.partition), storage.duplicates, storage.overwrite
    out = Path(out)
    require_usable(out, overwrite=overwrite)
    replaced = [out / MANIFEST, *own_files(out)] if overwrite else []
    documents = Input.of(inputs, reading, readers, ids_may_repeat=duplicates is not None, replaced=replaced)
    encoder = documents.start_encoder(text, selection)
    preprocessing = encoder.preprocessing
    if reading.vocab is not None and str(reading.vocab) != "none" and not preprocessing.counts:
        raise InputError("--vocab names the words of counts, and the input was read as text. Name its --format.")
    with corpus_folder(out, overwrite=overwrite) as folder, spool_in(folder) as spool:
        spool.fill(documents.encode(encoder))
        check_selection(selection, spool)
        survivors = find_survivors(Records.of(spool), duplicates)
        papers = paper_hashes(spool) if can_tell_papers(spool.column_names) else None
        choice = choose(selection, survivors, spool.refusals.view(), papers)
        starts, rows = spool.rows_of(choice.records)
        vocabulary = _pruned_vocabulary(spool, rows, encoder, pruning)
        notes = corpus_notes(selection, pruning, duplicates, choice, documents.note(text))
        notes["partition"] = sharding.partition
        manifest = write_corpus(folder, spool, rows, vocabulary, preprocessing, sharding, notes)
        kept = vocabulary.kept
        filled = np.concatenate([_are_filled(bags.offsets, kept[bags.words]) for bags in read_bags(spool, rows)])
        pairs = np.array(list(choice.same_papers.items()) if choice.dropped.same_paper else [], np.int64)
        dropped_papers = list(batched(spool.ids(pairs.ravel()).tolist(), 2, strict=True))

    order = np.argsort(-vocabulary.token_counts[kept], kind="stable")
    ranked = vocabulary.kept_ids[order]
    commonest = vocabulary.spellings.take(ranked[:COMMONEST_WORDS_CHECKED]).tolist()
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
        pruned_words=int(np.count_nonzero(vocabulary.document_counts[~kept])),
        shards=len(manifest.shards),
        language=preprocessing.language,
        commonest=commonest[:COMMONEST_WORDS_SHOWN],
    )


def _pruned_vocabulary(spool: Spool, rows: np.ndarray, encoder: Encoder, pruning: Pruning) -> Vocabulary:
    lexicon = encoder.lexicon
    documents, tokens = word_frequencies(read_bags(spool, rows), len(lexicon.terms))
    counts, stopped = encoder.preprocessing.counts, encoder.preprocessing.stopped(lexicon.terms)
    kept = pruning.kept(documents, len(rows), counts=counts, stopped=stopped, protected=lexicon.protected())
    terms, spellings = Texts.of(lexicon.terms), Texts.of(encoder.spellings())
    return Vocabulary(terms, spellings, documents, tokens, kept, lexicon.counted_forms())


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
