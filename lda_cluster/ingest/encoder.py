"""Batches become bags of word ids, under fixed preprocessing and a vocabulary that only grows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import Bags, Batch
from lda_cluster.ingest.cleaning import cleaned
from lda_cluster.ingest.column_names import ColumnMerger
from lda_cluster.ingest.findings import Findings
from lda_cluster.ingest.lexicon import Lexicon
from lda_cluster.ingest.numbering import Numbering
from lda_cluster.ingest.options import TextOptions
from lda_cluster.ingest.phrases import PhraseJoiner, learn_phrases
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.preprocessing_choice import choose_preprocessing, counts_preprocessing
from lda_cluster.ingest.replacing import Replacer
from lda_cluster.ingest.scanning import Scanned, pack, prepare, scan_batches
from lda_cluster.ingest.selection import Selection
from lda_cluster.ingest.terms import Terms
from lda_cluster.ingest.tuning import LANGUAGE_SAMPLE, PHRASE_SAMPLE
from lda_cluster.kernels import spans
from lda_cluster.kernels.tokens import count
from lda_cluster.progress import log


@dataclass(frozen=True, eq=False)
class Encoded:
    """`bags` and `excerpts` have a row for each passage, and the others for each record."""

    ids: Texts
    excerpts: Texts
    columns: dict[str, Texts]
    bags: Bags
    content_hashes: np.ndarray
    file: int  # its number among the files and archive members that were read
    inputs: list[int]  # as in `Place`
    revises: bool
    deleted: list[str]
    refusals: np.ndarray | int = 0  # as `Selection` numbers them
    passages: np.ndarray | None = None  # as in `Scanned`
    id_hashes: np.ndarray | None = None  # where they are not those of `ids`


class Encoder:
    def __init__(
        self,
        preprocessing: Preprocessing,
        terms: Iterable[str] = (),
        columns: Iterable[str] = (),
        selection: Selection | None = None,
    ) -> None:
        """`terms` and `columns` are those of the corpus or model that the documents will join."""
        self.preprocessing, self._selection = preprocessing, selection or Selection()
        self.lexicon = Lexicon(preprocessing, terms)
        self._context = preprocessing.new_context()
        self.rules = preprocessing.scan_rules(self._selection.chunk)
        self._numbering = Numbering()
        self._scanner = self.rules.scanner()
        self._replacer = None
        if preprocessing.replacements:
            self._replacer = Replacer(preprocessing.replacements, self.rules, Terms(preprocessing), self._scanner)
        self._phrases = PhraseJoiner(self.lexicon, preprocessing) if preprocessing.phrases else None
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
        return map(self._finish, scan_batches(batches, self._scanner, self.rules))

    def encode_scanned(self, batches: Iterable[Scanned]) -> Iterator[Encoded]:
        """Encode batches that another process scanned. Words get the ids that they would have got here."""
        own_forms = np.zeros(1, np.int32)
        for batch in batches:
            numbers, new_forms = self._scanner.number(batch.new_forms.offsets, batch.new_forms.utf8)
            own_forms = np.concatenate([own_forms, numbers])
            yield self._finish(replace(batch, tokens=own_forms.take(batch.tokens), new_forms=Texts.of(new_forms)))

    def _finish(self, batch: Scanned) -> Encoded:
        ids, hashes = self._numbering.filled(batch.ids, batch.place), batch.content_hashes
        if batch.counts and batch.counts.bags:
            bags = self._count_words(*batch.counts.bags, self._columns(batch.counts))
            pairs = np.column_stack([bags.words, bags.counts.view(np.int32)]).view(np.uint8).ravel()
            hashes = hashes + spans.hashes(bags.offsets * 8, pairs)
            refusals = self._refusals(batch, bags)
        else:
            offsets, tokens = self._resolve_tokens(batch.offsets, batch.tokens, batch.new_forms.tolist())
            bags = self._count_text(offsets, tokens)
            if (refusals := self._refusals(batch, bags)).any():  # the forms of refused records must not count
                lengths = np.diff(offsets if batch.passages is None else offsets[batch.passages])
                self.lexicon.uses -= np.bincount(tokens[np.repeat(refusals > 0, lengths)], None, len(self.lexicon.uses))
        # Columns are merged after hashing, so that a record's hash does not depend on the files before it.
        columns, file, inputs = self._merger.merged(batch.columns), self._numbering.file, batch.place.inputs
        return Encoded(
            ids,
            batch.excerpts,
            columns,
            bags,
            hashes,
            file,
            inputs,
            batch.revises,
            batch.deleted,
            refusals,
            batch.passages,
        )

    def _refusals(self, batch: Scanned, bags: Bags) -> np.ndarray:
        tokens = None
        if self._selection.min_tokens:
            offsets = bags.offsets if batch.passages is None else bags.offsets[batch.passages]
            owners = np.repeat(np.arange(len(batch.ids)), np.diff(offsets))
            tokens = np.bincount(owners, bags.counts, len(batch.ids))
        return self._selection.refusals(batch.columns, len(batch.ids), tokens)

    def _resolve_tokens(
        self, offsets: np.ndarray, tokens: np.ndarray, forms: list[str]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Turn the scanner's tokens into the lexicon's, and drop the stop phrases. The lexicon learns the new forms."""
        if self._replacer:
            offsets, tokens, forms = self._replacer.replace(offsets, tokens, forms)
        if self._context:
            offsets, tokens, forms = self._context.resolve(offsets, tokens, forms)
        self.lexicon.add_forms(forms)
        if self.lexicon.stop_phrases:
            self.lexicon.stop_phrases.drop(offsets, tokens)
        return offsets, tokens

    def _count_text(self, offsets: np.ndarray, tokens: np.ndarray) -> Bags:
        lexicon = self.lexicon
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


def _sample(batches: Iterator[Batch], characters: int, selection: Selection) -> tuple[list[str], Iterator[Batch]]:
    """The first texts that meet the conditions, and an iterator that gives all the batches from the start."""
    seen, texts, wanted, held = [], [], characters, 0
    for batch in batches:
        seen.append(batch)
        for text, refusal in zip(batch.texts, selection.refusals(batch.columns, len(batch.ids)).tolist(), strict=False):
            if wanted > 0 and held < PHRASE_SAMPLE and not refusal:
                texts.append(text[:wanted])
                wanted -= len(text) + 1
            held += len(text) + 1
        if wanted <= 0 or held >= PHRASE_SAMPLE or batch.bags is not None:
            break
    if not texts and selection.where:  # no more fits in memory, so use the records that were seen
        texts, _ = _sample(iter(seen), characters, Selection())
    return texts, chain(iter(seen), batches)


def start_encoder(
    batches: Iterator[Batch], options: TextOptions, findings: Findings, selection: Selection
) -> tuple[Encoder, Iterator[Batch]]:
    """Choose a new corpus's encoder from the start of its input. The batches are returned from the start."""
    first = next((batch for batch in batches if batch.ids), None)
    if first is None:
        raise InputError(f"The input holds no documents.{findings.sentences_on_left_out()}")
    batches = chain([first], batches)
    if first.bags is not None:
        if selection.chunk:
            raise InputError("--chunk applies to text, and the input is counts.")
        return Encoder(counts_preprocessing(options, len(first.vocabulary or ())), selection=selection), batches
    sample, batches = _sample(batches, LANGUAGE_SAMPLE, selection)
    options = replace(options, tokenised=options.tokenised or first.tokenised)
    preprocessing = choose_preprocessing(options, pack(sample).tolist())
    if options.phrases:
        sample, batches = _sample(batches, PHRASE_SAMPLE, selection)
        learner = Encoder(preprocessing)
        texts = prepare(cleaned(sample, preprocessing.strip, preprocessing.drop_patterns), learner.rules)
        offsets, tokens = learner._resolve_tokens(*learner._scanner.scan(texts.offsets, texts.utf8, True))
        phrases = learn_phrases(learner.lexicon, offsets, tokens)
        preprocessing = replace(preprocessing, phrases=phrases, commonest_phrase_wins=True)
        log.info("Learned %s phrases from %s documents.", f"{len(preprocessing.phrases):,}", f"{len(sample):,}")
    return Encoder(preprocessing, selection=selection), batches


def of_one_kind(batches: Iterable[Batch], *, counts: bool) -> Iterator[Batch]:
    for batch in batches:
        if batch.ids and (batch.bags is not None) != counts:
            where = f", starting at {batch.place.label}" if batch.place.label else ""
            raise InputError(f"The input mixes text and counts{where}. Give only one kind.")
        yield batch
