"""Batches become bags of word ids, under fixed preprocessing and a vocabulary that only grows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, starmap

import numpy as np
from xxhash import xxh3_64_intdigest

from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import Bags, Batch
from lda_cluster.ingest.column_names import ColumnMerger
from lda_cluster.ingest.languages import chinese_segmenter
from lda_cluster.ingest.lexicon import Lexicon
from lda_cluster.ingest.options import TextOptions
from lda_cluster.ingest.phrases import PhraseJoiner, learn_phrases
from lda_cluster.ingest.preprocessing import Preprocessing, choose_preprocessing, counts_preprocessing
from lda_cluster.ingest.tokens import scanner, without_markup
from lda_cluster.kernels import spans
from lda_cluster.kernels.tokens import count
from lda_cluster.parallel import map_ahead
from lda_cluster.progress import log
from lda_cluster.store.texts import Texts

EXCERPT_CHARACTERS = 240
LANGUAGE_SAMPLE = 300_000  # characters from the start of the input
PHRASE_SAMPLE = 50_000_000
BATCHES_AHEAD = 3

Scanned = tuple[np.ndarray, np.ndarray, list[str]]


@dataclass(frozen=True, eq=False)
class Encoded:
    ids: Texts
    excerpts: Texts
    columns: dict[str, Texts]
    bags: Bags
    content_hashes: np.ndarray
    file: int
    revises: bool
    deleted: list[str]


class Encoder:
    def __init__(self, preprocessing: Preprocessing, terms: Iterable[str] = (), columns: Iterable[str] = ()) -> None:
        """`terms` and `columns` are those of the corpus or model that the documents will join."""
        self.preprocessing = preprocessing
        self.lexicon = Lexicon(preprocessing, terms)
        self._scanner = scanner(verbatim=preprocessing.tokenised)
        self._phrases = PhraseJoiner(self.lexicon, preprocessing.phrases) if preprocessing.phrases else None
        self._merger = ColumnMerger(columns)
        self._given_words = len(self.lexicon.terms)
        self._vocabulary: list[str] | None = None  # of the counts that came last
        self._word_of_column = np.empty(0, np.int32)

    def spellings(self) -> list[str]:
        spellings = self.lexicon.spellings()
        for word, spelling in self._phrases.spellings.items() if self._phrases else ():
            spellings[word] = spelling
        return spellings

    def encode(self, batches: Iterable[Batch]) -> Iterator[Encoded]:
        """A second thread scans text while this one reads on. Ids are given in input order all the same."""
        breaks = bool(self.preprocessing.phrases or self.preprocessing.stop_phrases)

        def scan(prepared: tuple[Batch, Texts]) -> tuple[Batch, Texts, Scanned]:
            batch, texts = prepared
            return batch, texts, self._scanner.scan(texts.offsets, texts.utf8, breaks)

        prepared = ((batch, self._prepare(batch.texts)) for batch in batches)
        return starmap(self._finish, map_ahead(scan, prepared, 1, BATCHES_AHEAD))

    def _prepare(self, texts: list[str]) -> Texts:
        if not self.preprocessing.tokenised:
            texts = list(map(without_markup, texts))
            if self.preprocessing.language == "chinese":
                texts = list(map(" ".join, map(chinese_segmenter(), texts)))
        return _pack(texts)

    def _finish(self, batch: Batch, texts: Texts, scanned: Scanned) -> Encoded:
        if batch.bags is None:
            bags, excerpts = self._count_text(*scanned), [text[:EXCERPT_CHARACTERS] for text in batch.texts]
            hashes = spans.hashes(texts.offsets, texts.utf8)
        else:
            bags, excerpts = self._count_words(*batch.bags, self._columns(batch)), [""] * len(batch.ids)
            hashes = spans.hashes(
                bags.offsets * 8, np.column_stack([bags.words, bags.counts.view(np.int32)]).view(np.uint8).ravel()
            )
        columns = {name: _pack(values) for name, values in batch.columns.items()}
        for name, values in columns.items():
            salt = np.uint64(xxh3_64_intdigest(name.encode()) | 1)
            hashes += spans.hashes(values.offsets, values.utf8) * salt * (np.diff(values.offsets) > 0)
        # After hashing, so that a record's hash does not depend on the files before it.
        merged = self._merger.merged(batch.columns)
        columns = {
            name: columns[name] if values is batch.columns.get(name) else _pack(values)
            for name, values in merged.items()
        }
        return Encoded(
            _pack(batch.ids), _pack(excerpts), columns, bags, hashes, batch.file, batch.revises, batch.deleted
        )

    def _take_in(self, offsets: np.ndarray, tokens: np.ndarray, forms: list[str]) -> None:
        """Learn the new forms, and take the stop phrases out of `tokens`."""
        self.lexicon.add_forms(forms)
        if self.lexicon.stop_phrases:
            self.lexicon.stop_phrases.drop(offsets, tokens)

    def _count_text(self, offsets: np.ndarray, tokens: np.ndarray, forms: list[str]) -> Bags:
        lexicon = self.lexicon
        self._take_in(offsets, tokens, forms)
        if self._phrases is None:
            return Bags(*count(offsets, tokens, None, lexicon.word_of, lexicon.uses, len(lexicon.terms)))
        lexicon.uses += np.bincount(tokens, minlength=len(lexicon.uses))
        words = lexicon.word_of[tokens]
        self._phrases.join(offsets, words)
        return self._count_words(offsets, words + 1, None, np.arange(-1, len(lexicon.terms), dtype=np.int32))

    def _count_words(
        self, offsets: np.ndarray, tokens: np.ndarray, weights: np.ndarray | None, word_of: np.ndarray
    ) -> Bags:
        return Bags(
            *count(offsets, tokens, weights, word_of, np.zeros(len(word_of), np.int64), len(self.lexicon.terms))
        )

    def _columns(self, batch: Batch) -> np.ndarray:
        """The word id for each column of a batch of counts."""
        lexicon, vocabulary, recorded = self.lexicon, batch.vocabulary, self.preprocessing
        numbered = recorded.counts and not recorded.named_words
        if vocabulary is None and not numbered:
            # Only a vocabulary that was neither pruned nor reordered still has the file's ids.
            if recorded.named_words != self._given_words or batch.width > self._given_words:
                raise InputError("These counts have no vocabulary, so their words cannot be matched. Give --vocab.")
            return np.arange(self._given_words, dtype=np.int32)
        if numbered:
            vocabulary = None
        if vocabulary is not self._vocabulary:
            self._vocabulary, self._word_of_column = vocabulary, np.empty(0, np.int32)
        known = len(self._word_of_column)
        new = vocabulary[known:] if vocabulary else list(map(str, range(known, batch.width)))
        if not lexicon.terms:
            lexicon.extend(new)
            self._given_words = len(new)
        if new:
            same = lexicon.terms[known : known + len(new)] == new
            ids = np.arange(known, known + len(new)) if same else lexicon.ids(new)
            self._word_of_column = np.concatenate([self._word_of_column, ids], dtype=np.int32)
        return self._word_of_column


def _pack(strings: list[str]) -> Texts:
    try:
        return Texts.of(strings)
    except UnicodeEncodeError:  # half of a surrogate pair
        return Texts.of(string.encode(errors="replace").decode() for string in strings)


def _sample(batches: Iterator[Batch], characters: int) -> tuple[list[str], Iterator[Batch]]:
    """The first texts, however they are batched, and all of the batches again."""
    seen, texts = [], []
    for batch in batches:
        seen.append(batch)
        for text in batch.texts:
            if characters > 0:
                texts.append(text[:characters])
                characters -= len(text) + 1
        if characters <= 0 or batch.bags is not None:
            break
    return texts, chain(iter(seen), batches)


def start_encoder(batches: Iterator[Batch], options: TextOptions) -> tuple[Encoder, Iterator[Batch]]:
    """An encoder that suits the start of a new corpus's input, and all of the batches again."""
    first = next((batch for batch in batches if batch.ids), None)
    if first is None:
        raise InputError("The input holds no documents.")
    batches = of_one_kind(chain([first], batches), counts=first.bags is not None)
    if first.bags is not None:
        return Encoder(counts_preprocessing(options, len(first.vocabulary or ()))), batches
    sample, batches = _sample(batches, LANGUAGE_SAMPLE)
    options = replace(options, tokenised=options.tokenised or first.tokenised)
    preprocessing = choose_preprocessing(options, _pack(sample).tolist())
    if options.phrases:
        sample, batches = _sample(batches, PHRASE_SAMPLE)
        learner = Encoder(preprocessing)
        texts = learner._prepare(sample)
        offsets, tokens, forms = learner._scanner.scan(texts.offsets, texts.utf8, True)
        learner._take_in(offsets, tokens, forms)
        preprocessing = replace(preprocessing, phrases=learn_phrases(learner.lexicon, offsets, tokens))
        log.info("Learned %s phrases from %s documents.", f"{len(preprocessing.phrases):,}", f"{len(sample):,}")
    return Encoder(preprocessing), batches


def of_one_kind(batches: Iterable[Batch], *, counts: bool) -> Iterator[Batch]:
    for batch in batches:
        if batch.ids and (batch.bags is not None) != counts:
            raise InputError(f"The input mixes text and counts, from document {batch.ids[0]} on. Give only one kind.")
        yield batch
