"""The term of a form: what all the forms of one word have in common, and text is matched against."""

import Stemmer  # type: ignore[import-not-found]

from lda_cluster.ingest.lemmas import Lemmatiser
from lda_cluster.ingest.preprocessing import LEMMA, Preprocessing
from lda_cluster.ingest.tokens import KIND_JOINER


class Terms:
    def __init__(self, preprocessing: Preprocessing) -> None:
        self._in_context, self._marks_nouns = bool(preprocessing.context), preprocessing.language == "german"
        self._reduce = None
        if preprocessing.stem == LEMMA and (dictionary := preprocessing.loaded_dictionary()):
            self._reduce = Lemmatiser(dictionary, preprocessing.language).lemmas
        elif preprocessing.stem != "none":
            self._reduce = Stemmer.Stemmer(preprocessing.stem, 0).stemWords
        self._reads_capitals = preprocessing.stem == LEMMA

    def of(self, forms: list[str]) -> list[str]:
        if not self._in_context:
            return self._reduced(forms)
        return [
            term if form.islower() and KIND_JOINER not in form else self._marked(form)
            for form, term in zip(forms, self._reduced(forms), strict=True)
        ]

    def _marked(self, form: str) -> str:
        """Of a kind, an acronym or a name."""
        if KIND_JOINER in form:  # so that `T cells` and `T-cell` are one word
            return "-".join(self.of(form.split(KIND_JOINER)))
        if form.isupper():
            return form
        (term,) = self._reduced([form if self._reads_capitals else form.lower()])
        return term.capitalize() if form.istitle() and not self._marks_nouns else term

    def _reduced(self, forms: list[str]) -> list[str]:
        if self._reduce is None:
            return forms
        # A name such as `cd4s` has no inflections.
        return [
            term if term and (form.isalpha() or not any(map(str.isdigit, form))) else form
            for form, term in zip(forms, self._reduce(forms), strict=True)
        ]
