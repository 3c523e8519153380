"""From a foreign model to a run: its words are matched, and what its files lack is filled in."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.analysis.best import fit_pieces
from lda_cluster.analysis.importing.files import model_file, read_model, with_words
from lda_cluster.analysis.importing.foreign import Foreign
from lda_cluster.analysis.importing.words import Terms, examples, own_treatment, terms_in
from lda_cluster.analysis.matched import model_rows, pieces
from lda_cluster.analysis.options import ImportOptions
from lda_cluster.analysis.outputs import require_lasting_place
from lda_cluster.analysis.tuning import NOMINAL_TOKENS, SIZE_SAMPLE
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows, add_rows
from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.kernels import choose_instruction_set
from lda_cluster.methods.settings import LIMITS
from lda_cluster.options import grouped
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.files import atomic_folder, require_unused
from lda_cluster.store.run import IMPORTED, Run
from lda_cluster.store.trained import TrainedModel

# The defaults of MALLET, and of gensim and scikit-learn.
MALLET_ALPHA_SUM, USUAL_ALPHA_SUM = 5.0, 1.0


@dataclass(frozen=True)
class ImportAccount:
    format: str
    topics: int
    words: int
    joined_words: int  # added to another form of the same word
    dropped_words: int  # stop words and numbers, which the corpus drops
    sizes: str  # where the topics' sizes are from: "model" or "corpus", or else they are "equal"
    known_share: float | None  # of the corpus's tokens, which the model has a word for


def _alpha(foreign: Foreign, given: float | None, path: Path) -> np.ndarray:
    n_topics, (lowest, highest) = foreign.rows.width, LIMITS["alpha"]
    if given is not None:
        return np.full(n_topics, float(given))
    if foreign.alpha is None:
        is_mallet = foreign.format.startswith("MALLET")
        usual = (MALLET_ALPHA_SUM if is_mallet else USUAL_ALPHA_SUM) / n_topics
        log.warning("%s holds no α, so each topic gets the usual %.3g. To change that, give --alpha.", path, usual)
        return np.full(n_topics, usual)
    if not ((foreign.alpha >= 0) & (foreign.alpha <= highest)).all():
        raise InputError(f"The α of {path} must be from 0 to {highest:,}. Give another with --alpha.")
    return foreign.alpha.astype(float).clip(min=lowest)  # a learned α reaches 0 for a topic that has died


def _joined(rows: Rows, words: list[str], terms: Terms, weights: np.ndarray) -> tuple[Rows, Texts, Texts]:
    """A row for each term, with the terms and their spellings. A term's probability is the sum of its words'."""
    distinct = [term for term in dict.fromkeys(terms) if term is not None]
    row_of: dict[str | None, int] = {term: row for row, term in enumerate(distinct)}
    heaviest = {terms[word]: words[word] for word in np.argsort(weights, kind="stable").tolist()}
    if len(distinct) < len(terms):
        new = np.array([row_of.get(term, -1) for term in terms])[rows.row_indices()]
        rows = Rows.from_entries(new[new >= 0], rows.topics[new >= 0], rows.counts[new >= 0], (len(row_of), rows.width))
    return rows, Texts.of(distinct), Texts.of(map(heaviest.__getitem__, distinct))


def _in_terms(foreign: Foreign, alpha: np.ndarray, corpus: Corpus | None, stem: str | None) -> tuple[TrainedModel, int]:
    """Also the number of words that are left out."""
    rows, words = foreign.rows, foreign.words or list(map(str, range(len(foreign.rows))))
    weights = rows.row_sums() / rows.counts.sum()
    terms: Terms
    if corpus:
        terms, preprocessing = terms_in(corpus, foreign, words, weights), corpus.manifest.preprocessing
    elif foreign.terms and foreign.preprocessing is not None:
        terms, preprocessing = list(foreign.terms), foreign.preprocessing
    elif foreign.words:
        terms, treatment = own_treatment(words, weights, stem)
        preprocessing = treatment.to_dict()
    else:
        terms, preprocessing = list(words), Preprocessing(counts=True).to_dict()
    if (dropped := np.array([term is None for term in terms])).any():
        log.warning(
            "Words that the corpus drops are left out, and were %.1f%% of the model: %s. "
            "To keep its stop words, split it with --stopwords none.",
            *(100 * weights[dropped].sum(), examples(words, weights, dropped)),
        )
    rows, *named = _joined(rows, words, terms, weights)
    ids = np.arange(rows.width) if foreign.topic_ids is None else foreign.topic_ids
    model = Model.of(rows, foreign.unit, alpha, foreign.eta)
    trained = TrainedModel(model, IMPORTED, ids, int(ids.max()) + 1, foreign.labels, named[0], named[1], preprocessing)
    return trained, int(dropped.sum())


def _topic_tokens(trained: TrainedModel, corpus: Corpus, word_rows: np.ndarray) -> np.ndarray:
    """The corpus's tokens in each topic."""
    alpha, sums = trained.model.alpha, np.zeros(trained.model.n_topics)
    for _, tokens, proportions in fit_pieces(trained, pieces(corpus, word_rows, len(sums), at_most=SIZE_SAMPLE)):
        sums += (tokens + alpha.sum()) @ proportions - len(tokens) * alpha  # γ, less the prior
    total = corpus.vocabulary.token_counts[word_rows >= 0].sum()
    # A topic that the corpus does not use keeps a token, and so its words.
    return np.maximum(sums * total / max(sums.sum(), 1), 1)


def _with_sizes(trained: TrainedModel, tokens: np.ndarray) -> TrainedModel:
    """The same probabilities, of a model without η."""
    model = trained.model
    unit = 2.0 ** math.ceil(math.log2(tokens.sum() / model.totals.sum()))
    rows = add_rows([model.rows], [tokens / unit / model.totals.clip(min=1)])
    return replace(trained, model=Model.of(rows, unit, model.alpha, model.eta))


def import_model(model: Path, out: Path, **options: Any) -> ImportAccount:
    """Write the new run `out`, whole or not at all. `options` are those of `ImportOptions`."""
    (given,) = grouped(options, ImportOptions)
    require_unused(out)
    require_lasting_place(out)
    documents, path = Corpus(given.corpus) if given.corpus else None, model_file(model)
    reading = ReadOptions(vocab=given.vocab, encoding=given.encoding)
    foreign = with_words(read_model(path, given.encoding), path, reading, documents)
    if not foreign.rows.entries:
        raise InputError(f"{path} gives no word any weight.")
    if not 0 <= foreign.eta <= LIMITS["eta"][1]:
        raise InputError(f"The β of {path} must be from 0 to {LIMITS['eta'][1]:,}, not {foreign.eta}.")
    trained, dropped = _in_terms(foreign, _alpha(foreign, given.alpha, path), documents, given.stem)
    n_topics, n_words, sizes, known_share = trained.model.n_topics, trained.model.n_words, "model", None
    totals: dict[str, float | None] = {"documents": foreign.documents, "tokens": None}
    if documents:
        word_rows, uses = model_rows(trained, documents), documents.vocabulary.token_counts
        known_share = float(uses[word_rows >= 0].sum() / uses.sum())
        totals = {"documents": documents.manifest.documents, "tokens": documents.manifest.tokens}
        if not foreign.has_sizes:
            trained, sizes = _with_sizes(trained, _topic_tokens(trained, documents, word_rows)), "corpus"
    elif foreign.has_sizes:
        totals["tokens"] = round(trained.model.topic_tokens.sum())
    else:
        log.warning("%s does not say how large its topics are, so they are shown as equal. Give --corpus.", path)
        trained, sizes = _with_sizes(trained, np.full(n_topics, NOMINAL_TOKENS)), "equal"

    settings = {"method": IMPORTED, "format": foreign.format, "topics": n_topics, "holdout": 0.0}
    with atomic_folder(out) as folder:
        run = Run(folder)
        run.write_info(settings | {"init": str(path.resolve())}, documents, choose_instruction_set())
        run.write_progress({"finished": True, "topics": n_topics, **totals, "iterations": []})
        trained.write(run.model_path)
    joined = len(foreign.rows) - dropped - n_words
    return ImportAccount(foreign.format, n_topics, n_words, joined, dropped, sizes, known_share)
