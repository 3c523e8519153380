"""A growing vocabulary, and the word that each form of a token stands for."""

from collections.abc import Iterable

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.stop_phrases import StopPhrases
from lda_cluster.ingest.terms import Terms
from lda_cluster.ingest.tokens import KIND_JOINER, normalise
from lda_cluster.store.vocabulary import Forms

FIRST_IDEOGRAPH = "\u3400"  # from here on, one character can be a word


class Lexicon:
    """Word ids follow `terms`, then the order of first appearance."""

    def __init__(self, preprocessing: Preprocessing, terms: Iterable[str] = ()) -> None:
        self.terms: list[str] = []
        self._ids: dict[str, int] = {}
        self.extend(list(terms))
        self._verbatim = preprocessing.tokenised
        self._in_context = bool(preprocessing.context)
        self._terms = Terms(preprocessing)
        self._stopwords, extra = set(preprocessing.stopwords), preprocessing.extra_stopwords
        self._stop_terms = set(self._terms.of(extra))
        self._in_any_capitals: set[str] = set()
        if self._in_context:
            # A function word that has kept its capitals is an acronym or a name.
            self._in_any_capitals = self._stopwords.difference(preprocessing.context["function_words"]).union(extra)
            self._stop_terms.update(self._terms.ignoring_capitals([word for word in extra if not word.isupper()]))
        phrases = list(map(self._terms.ignoring_capitals, preprocessing.stop_phrases))
        if preprocessing.replacements:  # a stop phrase may have become one word
            self._stop_terms.update(self._terms.of(list(map(KIND_JOINER.join, preprocessing.stop_phrases))))
        self._keep_words = set(preprocessing.keep_words)
        self.stop_phrases = StopPhrases(phrases) if phrases else None
        self.forms = [""]
        self.word_of = np.full(1, -1, np.int32)  # by form, with room to spare; -1 for a form that is dropped
        self.uses = np.zeros(1, np.int64)  # by form

    def extend(self, terms: list[str]) -> None:
        """Give each the next id, even one that is repeated: a vocabulary file's ids must hold."""
        for id_, term in enumerate(terms, len(self.terms)):
            self._ids.setdefault(term, id_)
        self.terms += terms

    def ids(self, terms: Iterable[str | None]) -> list[int]:
        known, listed, found = self._ids, self.terms, []
        for term in terms:
            id_ = -1 if term is None else known.get(term)
            if id_ is None:
                id_ = known[str(term)] = len(listed)
                listed.append(str(term))
            found.append(id_)
        return found

    def _kept_terms(self, forms: list[str]) -> list[str | None]:
        """Each form's term, or None for a form that is dropped."""
        stopwords, stop_terms, shortest = self._stopwords, self._stop_terms, 1 if self._verbatim else 2
        all_terms = self._terms.of(forms)
        terms = [
            None
            if form in stopwords or term in stop_terms or (len(form) < shortest and form < FIRST_IDEOGRAPH)
            else term
            for form, term in zip(forms, all_terms, strict=True)
        ]
        if self._in_any_capitals:
            for index, (form, term) in enumerate(zip(forms, self._terms.ignoring_capitals(forms), strict=True)):
                if form.lower() in self._in_any_capitals or (term in stop_terms and not form.isupper()):
                    terms[index] = None
        for index, form in enumerate(forms) if self._keep_words else ():
            if form in self._keep_words or (self._in_context and form.lower() in self._keep_words):
                terms[index] = all_terms[index]
        return terms

    def protected(self) -> list[int]:
        """The ids of the user's words to keep."""
        words = sorted(self._keep_words)
        terms = {*self._terms.of(words), *self._terms.ignoring_capitals(words)}
        return sorted(self._ids[term] for term in terms if term in self._ids)

    def add_forms(self, forms: list[str]) -> None:
        """Add the next forms that the scanner or the context has numbered."""
        if not (self._verbatim or self._in_context):
            forms = [form if form.isascii() else normalise(form) for form in forms]
        if self.stop_phrases:
            self.stop_phrases.add_forms(self._terms.ignoring_capitals(forms))
        words = self.ids(self._kept_terms(forms))
        start, stop = len(self.forms), len(self.forms) + len(forms)
        if stop > len(self.word_of):
            self.word_of, self.uses = np.pad(self.word_of, (0, stop)), np.pad(self.uses, (0, stop))
        self.word_of[start:stop] = words
        self.forms += forms

    def counted_forms(self) -> Forms:
        """The forms that were dropped, and the forms of words that have several, with their counts."""
        forms = 1 + np.flatnonzero(self.uses[1 : len(self.forms)])
        words = self.word_of[forms]
        forms = forms[(words < 0) | (np.bincount(words + 1)[words + 1] > 1)]
        return Forms(Texts.of([self.forms[form] for form in forms.tolist()]), self.word_of[forms], self.uses[forms])

    def spellings(self) -> list[str]:
        """Each word's commonest form, the earliest in a tie. A word that no text held is spelled as its term."""
        forms = np.flatnonzero(self.word_of[: len(self.forms)] >= 0)
        best = np.zeros(len(self.terms), np.int64)
        np.maximum.at(best, self.word_of[forms], self.uses[forms] * len(self.forms) + len(self.forms) - forms)
        chosen = (-best % len(self.forms)).tolist()
        return [self.forms[form] or term for form, term in zip(chosen, self.terms, strict=True)]
