"""A run's fit, coherence and diversity."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from lda_cluster.analysis.diagnostics import Diagnosis, diagnose
from lda_cluster.analysis.matched import as_corpus, corpus_if_present, preprocessing_of_new
from lda_cluster.analysis.perplexity import complete_corpus
from lda_cluster.analysis.tuning import PERPLEXITY_SAMPLE, TOP_WORDS
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus, Part
from lda_cluster.store.run import IMPORTED, Run
from lda_cluster.store.trained import TrainedModel

if TYPE_CHECKING:
    from lda_cluster.ingest.options import ReadOptions


@dataclass(frozen=True)
class Evaluation:
    perplexity: float | None  # None if no document has a word that the model knows
    scored_on: str  # "input", "held-out", "training" where the model has seen the documents, or "none"
    documents: int
    scored_tokens: float
    unknown_tokens: float
    npmi: float | None
    diversity: float
    absent_words: list[str]
    topics: list[Diagnosis]


@contextmanager
def _as_corpus(
    trained: TrainedModel, inputs: Any, reading: ReadOptions | None, threads: int | None
) -> Iterator[Corpus]:
    if corpus := as_corpus(inputs):
        yield corpus
        return
    from lda_cluster.ingest.spreading import Readers
    from lda_cluster.ingest.unseen import write_unseen

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield write_unseen(
            inputs, Path(folder, "corpus"), preprocessing_of_new(trained), trained.terms, reading, Readers(threads)
        )


def evaluate(
    run: Run,
    inputs: Any = None,
    reading: ReadOptions | None = None,
    top_words: int = TOP_WORDS,
    threads: int | None = None,
) -> Evaluation:
    """Perplexity is of the inputs, or else of the documents that the run held out, or else of those it trained on."""
    trained = run.model()
    if inputs is None and not run.info().corpus:
        log.warning("%s was imported without a corpus. For perplexity and NPMI, give it some documents.", run.folder)
        return Evaluation(None, "none", 0, 0, 0, **vars(diagnose(trained, None, top_words, threads)))
    own = run.corpus() if inputs is None else corpus_if_present(run, "NPMI is counted in the input instead.")
    with _as_corpus(trained, own if inputs is None else inputs, reading, threads) as corpus:
        part: Part = "all"
        scored_on = "input"
        if own is not None and corpus.fingerprint == own.fingerprint:
            held_out = own.holdout > 0 and any(map(len, own.read(part="held_out")))
            corpus, part, scored_on = own, "held_out" if held_out else "all", "held-out" if held_out else "training"
        at_most = None
        if scored_on == "training":
            at_most = PERPLEXITY_SAMPLE
            if trained.method == IMPORTED:
                log.warning("If the model was trained on these documents, perplexity flatters it. Give it others.")
            else:
                log.warning("The model has seen these documents, so perplexity flatters it. Train with --holdout 0.05.")
        (fit,) = complete_corpus([trained], corpus, part, threads, at_most)
        quality = diagnose(trained, own or corpus, top_words, threads)
    return Evaluation(fit.perplexity, scored_on, fit.documents, fit.tokens, fit.unknown_tokens, **vars(quality))
