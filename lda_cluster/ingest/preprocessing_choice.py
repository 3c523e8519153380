"""Choosing a new corpus's preprocessing, from the user's options and a sample of the text."""

from dataclasses import replace
from pathlib import Path

from lda_cluster.errors import InputError
from lda_cluster.ingest import dictionaries, function_words, languages
from lda_cluster.ingest.cleaning import STRIPS, check_patterns, cleaned
from lda_cluster.ingest.kind_words import kind_words
from lda_cluster.ingest.options import TextOptions
from lda_cluster.ingest.preprocessing import LEMMA, SNOWBALL, Preprocessing
from lda_cluster.ingest.stop_entries import StopEntries, read_stop_entries
from lda_cluster.ingest.tokens import without_markup
from lda_cluster.ingest.tuning import LANGUAGE_DETECTOR_CHARACTERS
from lda_cluster.ingest.user_words import read_user_words
from lda_cluster.paths import exists, is_file
from lda_cluster.progress import log

FIRST_NON_LATIN = "\u0370"


def _detect_language(sample: list[str]) -> str:
    starts = (without_markup(text[: LANGUAGE_DETECTOR_CHARACTERS // len(sample) + 100]) for text in sample)
    return languages.language_of("\n".join(starts)) or "english"


def choose_preprocessing(options: TextOptions, sample: list[str]) -> Preprocessing:
    """Choose all but the phrases. Where the options leave a choice open, the sample's language decides."""
    if options.strip not in (None, *STRIPS):
        raise InputError(f"--strip must be {' or '.join(STRIPS)}, not {options.strip!r}.")
    stem, strip, patterns = options.stem, options.strip or "", list(options.drop_pattern)
    check_patterns(patterns)
    sample = cleaned(sample, strip, patterns)
    if stem and stem not in (LEMMA, SNOWBALL):
        stem = languages.require_language(stem, "--stem", [LEMMA, SNOWBALL, *languages.STEMMED])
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
            log.info("The text is read as %s. To change that, give --language.", language.title())
    if unspaced and not unspaced == language == "chinese":
        advice = "Give --language chinese" if unspaced == "chinese" else "Cut it into words, and give --tokenised"
        raise InputError(f"The text seems to be {unspaced.title()}, with no spaces between its words. {advice}.")

    chosen = Preprocessing(tokenised=options.tokenised, language=language, stem=_choose_stem(stem, language))
    if chosen.stem == LEMMA or not options.tokenised:
        chosen = replace(chosen, dictionary=dictionaries.edition(language))
    if not options.tokenised:
        names = function_words.ENGLISH_NAMES.split() if language == "english" else []
        lists = {"function_words": sorted(_stop_words(language)), "names": names}
        chosen = replace(chosen, context=lists | kind_words(language))
    if options.keep_words or options.replace:
        keep_words, replacements = read_user_words(options, chosen.scan_rules())
        chosen = replace(chosen, keep_words=keep_words, replacements=replacements)
    return _with_stop_words(replace(chosen, strip=strip, drop_patterns=patterns), options, listed)


def _choose_stem(asked: str | None, language: str) -> str:
    has_dictionary, snowball = (
        language in dictionaries.FILE_NAMES,
        language if language in languages.STEMMED else "none",
    )
    if asked is None:
        return LEMMA if has_dictionary else snowball
    if (asked == LEMMA and not has_dictionary) or (asked == SNOWBALL and snowball == "none"):
        known = dictionaries.FILE_NAMES if asked == LEMMA else languages.STEMMED
        raise InputError(f"--stem {asked} needs a --language. Choose one of: {', '.join(known)}.")
    return snowball if asked == SNOWBALL else asked


def _stop_words(language: str) -> set[str]:
    words = set(languages.stop_list(language))
    if words and sorted(words)[len(words) // 2] >= FIRST_NON_LATIN:
        words |= languages.stop_list("english")  # English is often quoted, and cannot clash with this script
    return words


def _with_stop_words(chosen: Preprocessing, options: TextOptions, listed: str | None) -> Preprocessing:
    """`listed` is the language that --stopwords names."""
    own, language = StopEntries(), chosen.language
    if options.stopwords is None or listed:
        stopwords = _stop_words(listed or language)
        if not stopwords and not listed and language != "none":
            log.warning("There is no stop list for %s. Give your own with --stopwords FILE.", language)
    else:
        own = read_stop_entries(options.stopwords, chosen.new_context())
        stopwords = own.words
    extra = options.extra_stopwords
    if isinstance(extra, str) and not is_file(extra) and Path(extra).suffix in ("", ".") and "/" not in extra:
        named_lists = [word for word in extra.split(",") if word in languages.LISTED]
        stopwords.update(*map(languages.stop_list, named_lists))
        extra = [word for word in extra.split(",") if word not in named_lists]
    extras = read_stop_entries(extra or (), chosen.new_context())
    return replace(
        chosen,
        stopwords=sorted(stopwords),
        extra_stopwords=sorted(extras.words),
        stop_phrases=sorted(map(list, own.phrases | extras.phrases)),
    )


def counts_preprocessing(options: TextOptions, named_words: int) -> Preprocessing:
    """Counts keep their words as they are, except for stop words that the user asks to drop."""
    if options.phrases or options.stem not in (None, "none"):
        raise InputError("--phrases and --stem apply to text, and the input is counts.")
    if options.strip or options.drop_pattern or options.replace:
        raise InputError("--strip, --drop-pattern and --replace apply to text, and the input is counts.")
    chosen = choose_preprocessing(replace(options, tokenised=True, stem="none"), [])
    listed = {word.lower() for word in chosen.stopwords + chosen.extra_stopwords}
    stopwords = sorted(listed.difference(map(str.lower, chosen.keep_words)))
    if stopwords and not named_words:
        raise InputError("Stop words cannot be dropped from counts that have no vocabulary. Give --vocab.")
    return Preprocessing(counts=True, named_words=named_words, stopwords=stopwords, keep_words=chosen.keep_words)
