"""Putting one word in the place of the user's phrases and synonyms. Stored corpora depend on every rule here."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from lda_cluster.core.texts import Texts
from lda_cluster.ingest.capitals import LONGEST_ACRONYM
from lda_cluster.ingest.scanning import ScanRules, prepare
from lda_cluster.ingest.terms import Terms
from lda_cluster.ingest.tokens import normalise_keeping_case
from lda_cluster.kernels.tokens import Scanner

# How a word of an entry matches a token: as typed, in any capitals, or in any inflection too.
EXACT, ANY_CASE, INFLECTED = range(3)
GAPS = ("\n", "\r", "_")  # may stand between the words of a phrase, but a blank line may not

type Key = tuple[int, str]


def _normal(form: str, rules: ScanRules) -> str:
    return form if rules.tokenised or form.isascii() else normalise_keeping_case(form).replace("\u2019", "'")


def typed_tokens(entries: list[str], rules: ScanRules) -> list[list[str]]:
    """Each entry's words and marks, with "" for a number that is no token."""
    texts = prepare(entries, rules)
    offsets, tokens, forms = rules.scanner().scan(texts.offsets, texts.utf8, True)
    spelled = ["", *(_normal(form, rules) for form in forms)]
    lists = ([spelled[form] for form in tokens[start:stop]] for start, stop in pairwise(offsets))
    return [[form for form in forms if form not in GAPS] for forms in lists]


@dataclass
class _Node:
    """A node in the tree of entries, which has a level for each word of a phrase."""

    word: int = 0  # the form that replaces the entry which ends here
    children: dict[Key, _Node] = field(default_factory=dict)


class Replacer:
    """It works on a scanner's tokens, before anything else has changed them."""

    def __init__(self, replacements: dict[str, str], rules: ScanRules, terms: Terms, scanner: Scanner) -> None:
        self._rules, self._terms, self._root, self._known = rules, terms, _Node(), set[Key]()
        packed = Texts.of(replacements.values())
        numbers, self._pending_forms = scanner.number(packed.offsets, packed.utf8)
        # A replacement also stands for its own words, so `myocardial infarction` is joined wherever it is.
        given = typed_tokens(list(replacements), rules)
        own = typed_tokens([word.replace("_", " ") for word in replacements.values()], rules)
        for tokens, word in zip(given, numbers.tolist(), strict=True):
            self._add_entry(tokens, word)
        listed = {" ".join(tokens).lower() for tokens in given}  # `White House` must not bring `white house`
        for tokens, word in zip(own, numbers.tolist(), strict=True):
            if len(tokens) > 1 and all(tokens) and " ".join(tokens).lower() not in listed:
                self._add_entry(tokens, word)
        self._forms, self._keys = [""], [list[Key]()]
        self._starts = np.zeros(1, bool)  # by form: whether an entry may start with it

    def _add_entry(self, tokens: list[str], word: int) -> None:
        if any(token != token.lower() for token in tokens):
            paths = [[(EXACT, token) for token in tokens]]
        else:
            # `leaves` must be able to name that form alone, so only a word's plain form stands for all of them.
            inflected = [
                (INFLECTED, term) if term == token or not self._terms.are_lemmas else (ANY_CASE, token)
                for token, term in zip(tokens, self._reduced(tokens), strict=True)
            ]
            paths = [[(ANY_CASE, token) for token in tokens], inflected]
        for path in paths:
            node = self._root
            for key in path:
                node = node.children.setdefault(key, _Node())
            node.word = node.word or word
            self._known.update(path)

    def _reduced(self, forms: list[str]) -> list[str]:
        """An acronym such as `AIDS` is no inflection."""
        words = [form for form in forms if form.isalpha() and not (form.isupper() and len(form) <= LONGEST_ACRONYM)]
        terms = dict(zip(words, self._terms.ignoring_capitals(words), strict=True))
        return [terms.get(form, form).lower() for form in forms]

    def _add_forms(self, new: list[str]) -> None:
        forms = [_normal(form, self._rules) for form in new]
        keys = [
            [key for key in enumerate((form, form.lower(), term)) if key in self._known]
            for form, term in zip(forms, self._reduced(forms), strict=True)
        ]
        starts = [bool(own) and any(key in self._root.children for key in own) for own in keys]
        self._forms += forms
        self._keys += keys
        self._starts = np.append(self._starts, np.array(starts, bool))

    def replace(
        self, offsets: np.ndarray, tokens: np.ndarray, new: list[str]
    ) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """Replace the entries in a scanner's output. The first entry in the text wins, and then the longest."""
        new, self._pending_forms = self._pending_forms + new, []
        self._add_forms(new)
        starts, tokens = np.flatnonzero(self._starts[tokens]), tokens.copy()
        ends = offsets[np.searchsorted(offsets, starts, "right")]
        view, done, removed = tokens.data, 0, list[int]()
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            if start >= done and (found := self._longest(view, start, end)):
                view[start], done = found
                removed += range(start + 1, done)
        places = np.array(removed, np.int64)
        return offsets - np.searchsorted(places, offsets), np.delete(tokens, places), new

    def _longest(self, tokens: memoryview, start: int, end: int) -> tuple[int, int] | None:
        """The replacement of an entry that starts here, and where the entry stops."""
        nodes, found, line_ends = [self._root], None, 0
        for place in range(start, end):
            form = self._forms[tokens[place]]
            line_ends = line_ends + (form == "\n") if form in GAPS else 0
            if form in GAPS and line_ends < 2:
                continue
            keys = self._keys[tokens[place]]
            nodes = [node.children[key] for node in nodes for key in keys if key in node.children]
            if word := next((node.word for node in nodes if node.word), 0):
                found = word, place + 1
            if not any(node.children for node in nodes):
                break
        return found
