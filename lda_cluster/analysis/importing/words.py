"""The term of each of an imported model's words: what new text and the corpus are matched against."""

import re

import numpy as np

from lda_cluster.analysis.importing.foreign import Foreign
from lda_cluster.analysis.tuning import EXPECTED_TOKENS, LANGUAGE_WORDS, MOST_ABSENCE, NOTED_ABSENCE
from lda_cluster.analysis.words import largest
from lda_cluster.errors import InputError
from lda_cluster.ingest import languages
from lda_cluster.ingest.lexicon import Lexicon
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.tokens import normalise
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus

type Terms = list[str | None]  # by word; None for one that is left out

PHRASE = re.compile(r"([^\W\d_]{2,})[_ ]([^\W\d_]{2,})")
EXAMPLES = 5


def examples(words: list[str], weights: np.ndarray, chosen: np.ndarray) -> str:
    """The heaviest of the chosen words."""
    places = np.flatnonzero(chosen)
    return ", ".join(words[place] for place in places[largest(weights[places], EXAMPLES)])


def own_treatment(words: list[str], weights: np.ndarray, stem: str | None) -> tuple[Terms, Preprocessing]:
    """Without a corpus: a treatment of text that leads to these words."""
    terms = list(map(normalise, words))
    phrases = {" ".join(found.groups()): word for word in words if (found := PHRASE.fullmatch(normalise(word)))}
    stem = languages.require_language(stem or "none", "--stem", languages.STEMMED)
    commonest = " ".join(terms[word] for word in largest(weights, LANGUAGE_WORDS))
    language = stem if stem != "none" else languages.language_of(commonest) or "english"
    # Stop words would otherwise count as unknown, and are half of any text.
    stopwords = sorted(languages.stop_list(language).difference(terms, *map(str.split, phrases)))
    treatment = Preprocessing(language=language, stem=stem, stopwords=stopwords, phrases=phrases)
    return [term.replace(" ", "_") for term in terms], treatment


def _treated(words: list[str], corpus: Corpus) -> Terms:
    """What the corpus makes of each word where it stands in a text."""
    preprocessing, vocabulary = Preprocessing.from_dict(corpus.manifest.preprocessing), corpus.vocabulary
    forms = words if preprocessing.tokenised else list(map(normalise, words))
    lexicon = Lexicon(preprocessing, vocabulary.terms.tolist())
    lexicon.add_forms(forms)
    uses = np.pad(vocabulary.token_counts, (0, len(lexicon.terms) - len(vocabulary.terms))).tolist()
    spellings = vocabulary.spellings.tolist()
    exact = {spelling: id_ for id_, spelling in enumerate(spellings) if spelling != spelling.lower()}
    commonest = {spellings[id_].lower(): id_ for id_ in np.argsort(vocabulary.token_counts, kind="stable").tolist()}

    def term(word: str, id_: int) -> str | None:
        # The corpus tells `AIDS` from `aids`. A model in lower case does not, so its word is the commoner of them.
        if word in exact:
            id_ = exact[word]
        elif not (preprocessing.tokenised or any(map(str.isalpha, word))):
            return None  # a number is no token
        elif id_ >= 0:
            id_ = max(id_, commonest.get(word.lower().replace(" ", "_"), id_), key=uses.__getitem__)
        return lexicon.terms[id_] if id_ >= 0 else None

    return list(map(term, words, lexicon.word_of[1 : len(words) + 1].tolist(), strict=True))


def terms_in(corpus: Corpus, foreign: Foreign, words: list[str], weights: np.ndarray) -> Terms:
    """With a corpus: its terms. `weights` has each word's share of the model."""
    preprocessing, vocabulary = corpus.manifest.preprocessing, corpus.vocabulary
    uses: dict[str | None, float] = dict(zip(vocabulary.terms.tolist(), vocabulary.token_counts.tolist(), strict=True))

    def are_used(terms: Terms) -> np.ndarray:
        return np.array([bool(uses.get(term)) for term in terms])

    terms: Terms = list(words)
    if foreign.terms and foreign.preprocessing == preprocessing:
        terms = list(foreign.terms)
    elif not preprocessing.get("counts"):
        terms = _treated(words, corpus)
        # A stem must not be stemmed again, so the words are taken as they are if more of them match that way.
        as_given: Terms = [word if term or word in uses else None for word, term in zip(words, terms, strict=True)]
        if preprocessing.get("stem", "none") != "none" and weights @ are_used(as_given) > weights @ are_used(terms):
            terms = as_given
        _require_phrases(corpus, terms, uses)
    kept = np.array([term is not None for term in terms])
    _require_words(corpus, words, weights * kept, are_used(terms))
    return terms


def _require_phrases(corpus: Corpus, terms: Terms, uses: dict[str | None, float]) -> None:
    """A phrase takes the tokens of its two words, which a model without it would then not see."""
    phrases = {pair.replace(" ", "_") for pair in corpus.manifest.preprocessing.get("phrases", ())}
    lost = 2 * sum(uses.get(phrase, 0) for phrase in phrases.difference(terms))
    if lost > NOTED_ABSENCE * corpus.manifest.tokens:
        raise InputError(f"{corpus.folder} joins phrases that the model lacks. Split it again without --phrases.")


def _require_words(corpus: Corpus, words: list[str], weights: np.ndarray, used: np.ndarray) -> None:
    if not weights[used].any():
        raise InputError(f"The model and {corpus.folder} have no words in common. Is it the right --vocab for both?")
    shares = weights / weights.sum()
    absent = ~used & (shares * corpus.manifest.tokens >= EXPECTED_TOKENS)
    if (share := shares[absent].sum()) > NOTED_ABSENCE:
        lacks = f"{corpus.folder} lacks words that are {share:.0%} of the model: {examples(words, shares, absent)}."
        if share > MOST_ABSENCE:
            raise InputError(
                f"{lacks} If they are stems, split it again with --stem snowball, or --stem porter. If another tool "
                "cut the text into words, split its output with --tokenised. If these are other documents than the "
                "model's, import without --corpus, and give them to `ldacluster infer`."
            )
        log.warning("%s Effects may be off by as much.", lacks)
