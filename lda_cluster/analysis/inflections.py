"""The ways to type each of a model's words, as a table for where its preprocessing cannot run."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from lda_cluster.analysis.tuning import MOST_LISTED_FORMS
from lda_cluster.ingest import dictionaries
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.terms import Terms
from lda_cluster.store.trained import TrainedModel

ACCENTS = re.compile("[\u0300-\u036f]")


def _joined(phrase: str) -> str:
    return phrase.replace("-", "_").replace(" ", "_")


def without_accents(text: str) -> str:
    """Also in lower case, and with `_` between its parts."""
    return ACCENTS.sub("", unicodedata.normalize("NFD", _joined(text.lower())))


def _possible_forms(words: list[str], language: str) -> Iterator[str]:
    """More than the preprocessing will accept."""
    if language in dictionaries.FILE_NAMES:
        dictionary = dictionaries.load_dictionary(language, dictionaries.edition(language))
        lemmas = [(dictionary.get(word) or word).lower() for word in words]
        yield from islice(chain.from_iterable(dictionary.forms_of(lemmas)), MOST_LISTED_FORMS)
    if language == "english":  # no dictionary has a field's own words
        for word in words:
            yield word[:-1] if word.endswith("s") else f"{word}s"


def _forms_by_term(words: list[str], seen: Iterable[str], preprocessing: Preprocessing) -> dict[str, list[str]]:
    """Those that the preprocessing takes for one of these words."""
    terms, by_term = Terms(preprocessing), defaultdict(list)
    forms = list(dict.fromkeys(chain(words, seen, _possible_forms(words, preprocessing.language))))
    term_of = dict(zip(forms, terms.of(forms), strict=True))
    for form, term in term_of.items():
        by_term[term].append(form)
    return {word: by_term[term_of[word]] for word in words}


def rows_by_form(trained: TrainedModel, seen: Iterable[str] = ()) -> dict[str, int]:
    """The model's row for each form, with `_` between the parts of a phrase. `seen` has the forms of the corpus.

    A form is also listed in lower case and without accents, unless that is another word's form. The phrases of
    `--replace` are not listed, since such a table may be the key to pseudonyms.
    """
    model, preprocessing = trained.model, Preprocessing.from_dict(trained.preprocessing)
    commonest_first = np.argsort(-model.rows.row_sums(), stable=True)
    rows: dict[str, int] = {}
    for words in (trained.spellings, trained.terms):
        for word, row in zip(words.take(commonest_first).tolist(), commonest_first.tolist(), strict=True):
            rows.setdefault(_joined(word), row)
    spelled = dict(islice(rows.items(), model.n_words))
    if preprocessing.stem != "none":
        # A phrase is inflected as its last word is.
        parts = [form.rpartition("_") for form in spelled]
        forms, stopwords = _forms_by_term([last for *_, last in parts], seen, preprocessing), preprocessing.stopwords
        dropped = set(stopwords).difference(rows)
        for (start, joiner, last), row in zip(parts, spelled.values(), strict=True):
            for form in forms[last]:
                if start or form not in dropped:
                    rows.setdefault(start + joiner + form, row)
    for form, row in list(rows.items()):
        if not (form.isascii() and form.islower()):
            rows.setdefault(form.lower(), row)
    for form, row in list(rows.items()):
        if not form.isascii():
            rows.setdefault(without_accents(form), row)
    return rows
