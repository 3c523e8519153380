"""How a corpus's text becomes words: chosen once, recorded, and applied to all later text."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from lda_cluster.errors import InputError
from lda_cluster.ingest import languages
from lda_cluster.ingest.options import TextOptions
from lda_cluster.ingest.stop_entries import StopEntries, read_stop_entries
from lda_cluster.ingest.tokens import without_markup
from lda_cluster.paths import exists, is_file
from lda_cluster.progress import log

VERSION = 2  # 1 has no stop phrases
LANGUAGE_CHARACTERS = 40_000  # from the starts of the texts: enough to tell the language, and quick
FIRST_NON_LATIN = "\u0370"


@dataclass(frozen=True)
class Preprocessing:
    counts: bool = False  # the corpus came as counts
    named_words: int = 0  # the length of their vocabulary, or 0 if the words are only numbers
    tokenised: bool = False
    language: str = "none"
    stem: str = "none"
    stopwords: list[str] = field(default_factory=list)
    extra_stopwords: list[str] = field(default_factory=list)  # these go in all their inflections
    phrases: dict[str, str] = field(default_factory=dict)  # from two terms with a space between to a spelling
    stop_phrases: list[list[str]] = field(default_factory=list)  # tokens, with "" for a break; in all inflections

    def to_dict(self) -> dict[str, Any]:
        """In the lowest version that holds it, so that the same treatment always has the same record."""
        recorded = asdict(self) | {"version": VERSION if self.stop_phrases else 1}
        if not self.stop_phrases:
            del recorded["stop_phrases"]
        return recorded

    def stopped(self, terms: list[str]) -> list[int]:
        """The ids of stop words in the vocabulary. Only counts bring any: text loses them before it is counted."""
        stopwords = set(self.stopwords) if self.counts else None
        return [id_ for id_, term in enumerate(terms) if term.lower() in stopwords] if stopwords else []

    @classmethod
    def from_dict(cls, recorded: dict[str, Any]) -> Preprocessing:
        if recorded.get("version", VERSION) > VERSION:
            raise InputError("This corpus or model was made by a newer ldacluster. Upgrade it.")
        return cls(**{name: value for name, value in recorded.items() if name != "version"})


def _detect_language(sample: list[str]) -> str:
    starts = (without_markup(text[: LANGUAGE_CHARACTERS // len(sample) + 100]) for text in sample)
    return languages.language_of("\n".join(starts)) or "english"


def choose_preprocessing(options: TextOptions, sample: list[str]) -> Preprocessing:
    """Without phrases. What the options leave open follows the language of the sample."""
    stem = options.stem and languages.require_language(options.stem, "--stem", languages.STEMMED)
    listed: str | None = None
    if isinstance(options.stopwords, str) and not exists(options.stopwords):
        listed = languages.require_language(
            options.stopwords, "There is no such file, and --stopwords", languages.LISTED
        )
    elif isinstance(options.stopwords, str):
        listed = languages.language_named(options.stopwords)

    unspaced = None if options.tokenised else languages.unspaced_language("".join(text[:200] for text in sample))
    if options.language:
        known = sorted({*languages.LISTED, *languages.STEMMED})
        language = languages.require_language(options.language, "--language", known)
    elif options.tokenised:
        language = "none"
    else:
        named = [name for name in (listed, stem) if name in languages.LISTED]
        language = str(named[0]) if named else unspaced or _detect_language(sample)
        if not named:
            log.info("Language: %s. To change that, give --language.", language)
    if unspaced and not unspaced == language == "chinese":
        advice = "Give --language chinese" if unspaced == "chinese" else "Cut it into words, and give --tokenised"
        raise InputError(f"The text seems to be {unspaced.title()}, with no spaces between its words. {advice}.")

    own = StopEntries()
    if options.stopwords is None or listed:
        stopwords = set(languages.stop_list(listed or language))
        if stopwords and sorted(stopwords)[len(stopwords) // 2] >= FIRST_NON_LATIN:
            stopwords |= languages.stop_list("english")  # quoted everywhere, and no word of this script is hit
        if not stopwords and not listed and language != "none":
            log.warning("There is no stop list for %s. Give your own with --stopwords FILE.", language)
    else:
        own = read_stop_entries(options.stopwords, tokenised=options.tokenised)
        stopwords = own.words
    extra = options.extra_stopwords
    if isinstance(extra, str) and not is_file(extra) and Path(extra).suffix in ("", ".") and "/" not in extra:
        named_lists = [word for word in extra.split(",") if word in languages.LISTED]
        stopwords.update(*map(languages.stop_list, named_lists))
        extra = [word for word in extra.split(",") if word not in named_lists]
    extras = read_stop_entries(extra or (), tokenised=options.tokenised)
    return Preprocessing(
        tokenised=options.tokenised,
        language=language,
        stem=stem or (language if language in languages.STEMMED else "none"),
        stopwords=sorted(stopwords),
        extra_stopwords=sorted(extras.words),
        stop_phrases=sorted(map(list, own.phrases | extras.phrases)),
    )


def counts_preprocessing(options: TextOptions, named_words: int) -> Preprocessing:
    """Counts keep their words as they are, except for stop words that the user asks to drop."""
    if options.phrases or options.stem not in (None, "none"):
        raise InputError("--phrases and --stem apply to text, and the input is counts.")
    chosen = choose_preprocessing(replace(options, tokenised=True, stem="none"), [])
    stopwords = sorted({word.lower() for word in chosen.stopwords + chosen.extra_stopwords})
    if stopwords and not named_words:
        raise InputError("Stop words cannot be dropped from counts that have no vocabulary. Give --vocab.")
    return Preprocessing(counts=True, named_words=named_words, stopwords=stopwords)
