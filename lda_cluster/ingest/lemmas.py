"""The lemma of a form: the word of which it is an inflection. Stored corpora depend on every rule here."""

import re
from collections.abc import Mapping

from lda_cluster.kernels.lemmas import Dictionary

SHORTEST_FORM = 3  # letters; the dictionaries take shorter ones for abbreviations, and spell them out
SHORTEST_GUESSED = 5  # letters of an unlisted form or of a compound's last word; shorter ones match by chance
# In these, an irregular form that is also a lemma is mostly a word of its own: `span` is not `spin`.
LEMMAS_STAY = ("english", "russian")
ENGLISH_INFLECTIONS = ("s", "ed", "ing", "er")
# For English words that no dictionary has. Latin singulars end in `is` and `us`.
ENGLISH_ENDINGS = {"ies": "y", "sses": "ss", "xes": "x", "ss": "ss", "is": "is", "us": "us", "s": ""}
ENGLISH_ENDINGS |= {stem + ending: stem + "e" for stem in ("at", "iz", "is") for ending in ("ed", "ing")}
ENGLISH_ENDING = re.compile(f"(?:{'|'.join(ENGLISH_ENDINGS)})$")
ARABIC_VOWELS = dict.fromkeys([0x640, *range(0x64B, 0x660), 0x670])  # and the lengthening stroke
# What most writers leave out. In Russian, it is the dots on an e.
UNWRITTEN: dict[str, Mapping[int, int | None]] = {"arabic": ARABIC_VOWELS, "russian": {0x451: 0x435}}


class Lemmatiser:
    def __init__(self, dictionary: Dictionary, language: str) -> None:
        self._dictionary, self._unwritten = dictionary, UNWRITTEN.get(language)
        self._english, self._lemmas_stay = language == "english", language in LEMMAS_STAY
        self._guessed_endings = ENGLISH_INFLECTIONS if self._english else ""

    def lemmas(self, forms: list[str]) -> list[str]:
        """Each form's lemma, in lower case."""
        forms = self._as_written(forms)
        # Most forms are lemmas or unlisted names, and need no more than this look-up.
        lemmas = [
            form.lower()
            if lemma == form or len(form) < SHORTEST_FORM or not (lemma or form.endswith(self._guessed_endings))
            else (self._listed(form) or self._guessed(form)).lower().replace(" ", "")  # as in Dutch verbs
            for form, lemma in zip(forms, map(self._dictionary.get, forms), strict=True)
        ]
        return self._as_written(lemmas)

    def _as_written(self, forms: list[str]) -> list[str]:
        return [form.translate(self._unwritten) for form in forms] if self._unwritten else forms

    def _listed(self, form: str) -> str | None:
        dictionary = self._dictionary
        lemma = dictionary.get(form)
        if lemma is None:
            form = form.capitalize() if form.islower() else form.lower()
            lemma = dictionary.get(form)
        if lemma is None or lemma == form:
            return lemma
        is_regular = form.startswith(lemma) or self._is_inflected(form)
        if self._lemmas_stay and not is_regular and dictionary.has_lemma(form):
            return form
        # `meeting` goes with `meet`, so `meetings` must too.
        return (dictionary.get(lemma) or lemma) if self._is_inflected(lemma) else lemma

    def _is_inflected(self, form: str) -> bool:
        return self._english and form.endswith(ENGLISH_INFLECTIONS)

    def _guessed(self, form: str) -> str:
        if len(form) < SHORTEST_GUESSED:
            return form
        if self._english and (ending := ENGLISH_ENDING.search(form)):
            return form[: ending.start()] + ENGLISH_ENDINGS[ending[0]]
        # A compound is inflected as its last word is.
        for start in range(1, len(form) - SHORTEST_GUESSED + 1):
            if lemma := self._listed(form[start:].capitalize() if form.istitle() else form[start:]):
                return form[:start] + lemma if lemma[0].lower() == form[start] else form
        return form
