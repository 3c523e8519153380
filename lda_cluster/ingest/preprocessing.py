"""How a corpus's text becomes words: chosen once, recorded, and applied to all later text."""

from dataclasses import asdict, dataclass, field
from typing import Any

from lda_cluster.errors import InputError
from lda_cluster.ingest import dictionaries
from lda_cluster.ingest.context import Context
from lda_cluster.ingest.scanning import ScanRules
from lda_cluster.kernels.lemmas import Dictionary

VERSION = 4
ADDED_FIELDS = {  # by version
    2: ["stop_phrases"],
    3: ["dictionary", "context", "commonest_phrase_wins"],
    4: ["strip", "drop_patterns", "keep_words", "replacements"],
}
LEMMA, SNOWBALL = "lemma", "snowball"  # for --stem: the language's dictionary, and its stemmer


@dataclass(frozen=True)
class Preprocessing:
    counts: bool = False  # the corpus came as counts
    named_words: int = 0  # the length of their vocabulary, or 0 if the words are only numbers
    tokenised: bool = False
    language: str = "none"
    stem: str = "none"  # or LEMMA, or the name of a Snowball stemmer
    stopwords: list[str] = field(default_factory=list)
    extra_stopwords: list[str] = field(default_factory=list)  # removed in all their inflections
    phrases: dict[str, str] = field(default_factory=dict)  # from two terms with a space between to a spelling
    stop_phrases: list[list[str]] = field(default_factory=list)  # tokens, with "" for a break; in all inflections
    dictionary: str = ""  # the release and checksum of the language's dictionary
    context: dict[str, list[str]] = field(default_factory=dict)  # the word lists for capitals and kinds, if they count
    commonest_phrase_wins: bool = False  # of two that overlap; otherwise the first
    strip: str = ""
    drop_patterns: list[str] = field(default_factory=list)
    keep_words: list[str] = field(default_factory=list)  # neither stop lists nor pruning drop these
    replacements: dict[str, str] = field(default_factory=dict)  # from a phrase, as it was typed, to one word

    def to_dict(self) -> dict[str, Any]:
        """Use the lowest version that can hold it, so that the same preprocessing always has the same record."""
        recorded, version = asdict(self), VERSION
        while version > 1 and not any(recorded[name] for name in ADDED_FIELDS[version]):
            recorded = {name: value for name, value in recorded.items() if name not in ADDED_FIELDS[version]}
            version -= 1
        return recorded | {"version": version}

    def scan_rules(self, chunk: int | None = None) -> ScanRules:
        detailed, chinese = bool(self.context), self.language == "chinese"
        breaks = detailed or bool(self.phrases or self.stop_phrases)
        return ScanRules(self.tokenised, chinese, breaks, detailed, self.strip, self.drop_patterns, chunk)

    def loaded_dictionary(self) -> Dictionary | None:
        return dictionaries.load_dictionary(self.language, self.dictionary) if self.dictionary else None

    def new_context(self) -> Context | None:
        if not self.context:
            return None
        return Context(self.language, self.context, self.loaded_dictionary(), joins_plurals=self.stem != "none")

    def stopped(self, terms: list[str]) -> list[int]:
        """The ids of stop words in the vocabulary. Only counts bring any: text loses them before it is counted."""
        stopwords = set(self.stopwords) if self.counts else None
        return [id_ for id_, term in enumerate(terms) if term.lower() in stopwords] if stopwords else []

    @classmethod
    def from_dict(cls, recorded: dict[str, Any]) -> Preprocessing:
        if recorded.get("version", VERSION) > VERSION:
            raise InputError("This corpus or model was made by a newer ldacluster. Upgrade it.")
        return cls(**{name: value for name, value in recorded.items() if name != "version"})
