"""A corpus's words: which were kept, which were dropped, and why."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lda_cluster.analysis.spreadsheet import check_csv_path, write_csv
from lda_cluster.analysis.tuning import EXAMPLE_WORDS
from lda_cluster.core.texts import Texts
from lda_cluster.ingest.pruning import Pruning
from lda_cluster.paths import is_file
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.passages import is_chunked
from lda_cluster.store.run import Run
from lda_cluster.store.vocabulary import Forms

KEPT, PROTECTED = "kept", "kept by --keep-words"
STOP_WORD, EXTRA_STOP_WORD, STOP_PHRASE, LETTER = "stop word", "extra stop word", "stop phrase", "single letter"
RARE, COMMON, SURPLUS, UNUSED = "too rare", "too common", "over --max-words", "not in the model"
STATUSES = (KEPT, PROTECTED, STOP_WORD, EXTRA_STOP_WORD, STOP_PHRASE, LETTER, COMMON, SURPLUS, RARE, UNUSED)


class Word(NamedTuple):
    """A count is None where the corpus does not hold it."""

    word: str
    status: str  # kept, or why it was dropped
    documents: int | None  # passages, in a corpus that was split with --chunk
    tokens: float | None
    forms: dict[str, int]  # the commonest first


@dataclass(frozen=True)
class Group:
    """The words of one status."""

    status: str
    rule: str
    words: int
    tokens: float | None
    commonest: list[str]


class WordList:
    """Iterate over it for each `Word`: the kept ones first, and the commonest first within each status."""

    def __init__(self, corpus: Corpus) -> None:
        manifest, vocabulary = corpus.manifest, corpus.vocabulary
        self._vocabulary, self._recorded = vocabulary, manifest.preprocessing
        self._forms = vocabulary.forms or Forms(Texts.of([]), np.empty(0, np.int32), np.empty(0, np.int64))
        self.counts_forms = vocabulary.forms is not None or bool(self._recorded.get("counts"))
        self._rules: dict[str, str] = {}
        self._statuses = self._pruned(corpus)
        self._stopped = self._stopped_in_text() if not self._recorded.get("counts") else {}

    def _pruned(self, corpus: Corpus) -> np.ndarray:
        """The index of each stored word's status, or -1 for one that no document holds."""
        manifest, vocabulary, is_counts = corpus.manifest, corpus.vocabulary, bool(self._recorded.get("counts"))
        documents, kept = vocabulary.document_counts, vocabulary.kept
        tests = {}
        if is_counts and (stopwords := set(self._recorded["stopwords"])):
            tests[STOP_WORD] = np.array([term.lower() in stopwords for term in vocabulary.terms.tolist()])
        if "pruning" in manifest.notes:
            fewest, most, words = Pruning(**manifest.notes["pruning"]).limits(manifest.documents, counts=is_counts)
            unit = "passages" if is_chunked(corpus) else "documents"
            self._rules = {RARE: f"in under {fewest:,} {unit}", COMMON: f"in over {int(most):,} {unit}"}
            self._rules[SURPLUS] = f"beyond the first {words or 0:,}"
            tests |= {RARE: documents < fewest, COMMON: documents > most}
            within = np.flatnonzero(~np.any(list(tests.values()), axis=0))
            tests[SURPLUS] = np.zeros(len(kept), bool)
            if words and len(within) > words:
                tests[SURPLUS][within[np.argsort(-documents[within], kind="stable")[words:]]] = True
        failed = np.select([*tests.values(), ~kept], list(map(STATUSES.index, [*tests, UNUSED])), 0)
        statuses = np.where(kept, np.where(failed > 0, STATUSES.index(PROTECTED), 0), failed)
        return np.where(kept | (documents > 0) | is_counts, statuses, -1)

    def _stopped_in_text(self) -> dict[str, list[Word]]:
        """What text loses before it is counted. Without counts of forms, these are the lists themselves."""
        recorded, stopped = self._recorded, defaultdict[str, list[Word]](list)
        stopwords, extra = set(recorded.get("stopwords", ())), recorded.get("extra_stopwords", ())
        if self._vocabulary.forms is None:
            for status, words in (STOP_WORD, stopwords), (EXTRA_STOP_WORD, set(extra) - stopwords):
                unprotected = sorted(words.difference(recorded.get("keep_words", ())))
                stopped[status] = [Word(word, status, None, None, {}) for word in unprotected]
        for form, count in self._ranked_forms(np.flatnonzero(self._forms.form_words < 0)):
            is_letter = len(form) == 1 and form not in extra and not recorded["tokenised"]
            status = STOP_WORD if {form, form.lower()} & stopwords else LETTER if is_letter else EXTRA_STOP_WORD
            stopped[status].append(Word(form, status, None, count, {form: count}))
        for tokens in recorded.get("stop_phrases", ()):
            stopped[STOP_PHRASE].append(Word(" ".join(filter(None, tokens)), STOP_PHRASE, None, None, {}))
        return stopped

    def _ranked_forms(self, which: np.ndarray) -> Iterator[tuple[str, int]]:
        order = np.argsort(-self._forms.form_counts[which], kind="stable")
        which = which[order]
        return zip(self._forms.forms.take(which).tolist(), self._forms.form_counts[which].tolist(), strict=True)

    def _ranked(self, status: str) -> np.ndarray:
        ids = np.flatnonzero(self._statuses == STATUSES.index(status))
        return ids[np.argsort(-self._vocabulary.token_counts[ids], kind="stable")]

    def groups(self) -> list[Group]:
        groups = []
        for status in STATUSES:
            if len(ids := self._ranked(status)):
                tokens = _number(float(self._vocabulary.token_counts[ids].sum()))
                commonest = self._vocabulary.spellings.take(ids[:EXAMPLE_WORDS]).tolist()
                groups.append(Group(status, self._rules.get(status, ""), len(ids), tokens, commonest))
            elif words := self._stopped.get(status):
                total = sum(word.tokens or 0 for word in words) or None
                groups.append(Group(status, "", len(words), total, [word.word for word in words[:EXAMPLE_WORDS]]))
        return groups

    def __iter__(self) -> Iterator[Word]:
        vocabulary, forms = self._vocabulary, defaultdict[int, dict[str, int]](dict)
        order = np.argsort(-self._forms.form_counts, kind="stable")
        for word, (form, count) in zip(self._forms.form_words[order].tolist(), self._ranked_forms(order), strict=True):
            forms[word][form] = forms[word].get(form, 0) + count
        for status in STATUSES:
            yield from self._stopped.get(status, ())
            ids = self._ranked(status)
            counts = vocabulary.document_counts[ids].tolist(), map(_number, vocabulary.token_counts[ids].tolist())
            for id_, word, documents, tokens in zip(
                ids.tolist(), vocabulary.spellings.take(ids).tolist(), *counts, strict=True
            ):
                own = forms.get(id_) or ({word: int(tokens)} if vocabulary.forms else {})
                yield Word(word, status, documents, tokens, own)


def _number(count: float) -> float:
    return int(count) if count.is_integer() else count


def list_words(folder: Path, out: Path | None = None) -> WordList:
    """Of a corpus, or of a run's corpus. `out` is a CSV file for the whole table."""
    if out:
        check_csv_path(out, "a table of words", Word._fields)
    run = Run(folder)
    words = WordList(run.corpus() if is_file(run.info_path) else Corpus(folder))
    if out:
        rows = ((*word[:-1], "; ".join(f"{form} {count}" for form, count in word.forms.items())) for word in words)
        write_csv(out, Word._fields, rows)
    return words
