"""The lemma of a form: the word of which it is an inflection. Stored corpora depend on every rule here."""

import re

from lda_cluster.kernels.lemmas import Dictionary

SHORTEST_FORM = 3  # letters; the dictionaries take shorter ones for abbreviations, and spell them out
SHORTEST_GUESSED = 5  # letters of an unlisted form or of a compound's last word; shorter ones match by chance
# In these, a form that is also a lemma is mostly a word of its own: `span` is not `spin`. In German it is a participle.
LEMMAS_STAY = ("english", "russian")
# Except with these endings, or `meeting` would be parted from `meet`.
ENGLISH_INFLECTIONS = ("s", "ed", "ing", "er")
# For English words that no dictionary has. Latin singulars end in `is` and `us`.
ENGLISH_ENDINGS = {"ies": "y", "sses": "ss", "ss": "ss", "is": "is", "us": "us", "s": ""}
ENGLISH_ENDINGS |= {stem + ending: stem + "e" for stem in ("at", "iz", "is") for ending in ("ed", "ing")}
ENGLISH_ENDING = re.compile(f"(?:{'|'.join(ENGLISH_ENDINGS)})$")
ARABIC_VOWELS = dict.fromkeys([0x640, *range(0x64B, 0x660), 0x670])  # and the lengthening stroke
# What the dictionary and most writers leave out.
UNWRITTEN = {"arabic": ARABIC_VOWELS, "russian": {0x451: 0x435}}  # the dots on a Cyrillic e


class Lemmatiser:
    def __init__(self, dictionary: Dictionary, language: str) -> None:
        self._dictionary, self._unwritten = dictionary, UNWRITTEN.get(language)
        self._english, self._lemmas_stay = language == "english", language in LEMMAS_STAY

    def lemmas(self, forms: list[str]) -> list[str]:
        """In lower case."""
        if self._unwritten:
            forms = [form.translate(self._unwritten) for form in forms]
        return list(map(self._lemma, forms))

    def _lemma(self, form: str) -> str:
        if len(form) < SHORTEST_FORM:
            return form.lower()
        return (self._listed(form) or self._guessed(form.lower())).lower()

    def _listed(self, form: str) -> str | None:
        dictionary = self._dictionary
        lemma = dictionary.get(form)
        if lemma is None:
            form = form.capitalize() if form.islower() else form.lower()
            lemma = dictionary.get(form)
        if lemma is None or lemma == form:
            return lemma
        if self._lemmas_stay and dictionary.has_lemma(form) and not self._is_inflected(form):
            return form
        return dictionary.get(lemma) or lemma if self._is_inflected(lemma) else lemma

    def _is_inflected(self, form: str) -> bool:
        return self._english and form.endswith(ENGLISH_INFLECTIONS)

    def _guessed(self, form: str) -> str:
        """A compound is inflected as its last word is."""
        if len(form) < SHORTEST_GUESSED:
            return form
        if (start := self._dictionary.known_ending(form, SHORTEST_GUESSED)) > 0:
            lemma = self._listed(form[start:]) or ""
            if lemma[:1].lower() == form[start]:
                return form[:start] + lemma
        if self._english and (ending := ENGLISH_ENDING.search(form)):
            return form[: ending.start()] + ENGLISH_ENDINGS[ending[0]]
        return form
