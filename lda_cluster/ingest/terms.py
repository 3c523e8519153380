"""The term of a form: what all the forms of one word have in common, and text is matched against."""

from collections.abc import Callable

import Stemmer  # type: ignore[import-not-found]

from lda_cluster.ingest.lemmas import Lemmatiser
from lda_cluster.ingest.preprocessing import LEMMA, Preprocessing
from lda_cluster.ingest.tokens import KIND_JOINER


class Terms:
    def __init__(self, preprocessing: Preprocessing) -> None:
        self._in_context, self._marks_nouns = bool(preprocessing.context), preprocessing.language == "german"
        self._reduce: Callable[[list[str]], list[str]] | None = None
        if preprocessing.stem == LEMMA and (dictionary := preprocessing.loaded_dictionary()):
            self._reduce = Lemmatiser(dictionary, preprocessing.language).lemmas
        elif preprocessing.stem != "none":
            self._reduce = Stemmer.Stemmer(preprocessing.stem, 0).stemWords
        self.are_lemmas = preprocessing.stem == LEMMA

    def of(self, forms: list[str]) -> list[str]:
        terms = self._reduced(forms)
        if self._in_context:
            for index, form in enumerate(forms):
                if KIND_JOINER in form or form != form.lower():
                    terms[index] = self._marked(form)
        return terms

    def ignoring_capitals(self, forms: list[str]) -> list[str]:
        """The terms of a user's stop entries, which may be typed in any capitals."""
        if self._in_context:
            forms = list(map(str.capitalize if self._marks_nouns else str.lower, forms))
        return self.of(forms)

    def _marked(self, form: str) -> str:
        """The term of an acronym, a name, or a word with its label, such as `t_cells`."""
        if KIND_JOINER in form:  # so that `T cells` and `T-cell` are one word
            return "-".join(self.of(form.split(KIND_JOINER)))
        if form.isupper():
            return form
        (term,) = self._reduced([form if self.are_lemmas else form.lower()])
        return term.capitalize() if form.istitle() and not self._marks_nouns else term

    def _reduced(self, forms: list[str]) -> list[str]:
        if self._reduce is None:
            return forms.copy()
        # A name such as `cd4s` has no inflections.
        return [
            term if term == form or (term and (form.isalpha() or not any(map(str.isdigit, form)))) else form
            for form, term in zip(forms, self._reduce(forms), strict=True)
        ]
