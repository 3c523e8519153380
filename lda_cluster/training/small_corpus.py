"""How many topics a corpus can support, by its size alone."""

from lda_cluster.methods.registry import method_of
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.start import mean_weight
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus
from lda_cluster.training.tuning import FEWEST_DOCUMENTS_PER_TOPIC, FEWEST_TOKENS_PER_TOPIC, TOO_MANY_TOPICS_FACTOR


def suitable_topics(corpus: Corpus) -> int:
    """About the most topics that the training documents support. It is at least 2, since one topic tells nothing."""
    tokens = corpus.manifest.tokens / min(1, mean_weight(corpus))  # a small weight still stands for a token
    most = min(corpus.manifest.documents / FEWEST_DOCUMENTS_PER_TOPIC, tokens / FEWEST_TOKENS_PER_TOPIC)
    return max(2, int(most * (1 - corpus.holdout)))


def warn_if_too_small(corpus: Corpus, settings: Settings, topics: int) -> None:
    """There is no warning where an earlier model sets the number, as in a rerun, or where the method learns it."""
    if settings.init is not None or method_of(settings).learns_topics:
        return
    if topics > TOO_MANY_TOPICS_FACTOR * (suitable := suitable_topics(corpus)):
        log.warning(
            "The corpus is too small for %s topics: many will be one document's words, or unrelated ones. "
            "About %s would suit its %s documents and %s tokens.",
            *(f"{number:,.0f}" for number in (topics, suitable, corpus.manifest.documents, corpus.manifest.tokens)),
        )
