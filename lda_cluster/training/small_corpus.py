"""How many topics a corpus can carry, by its size alone."""

from lda_cluster.methods.registry import method_of
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.start import mean_weight
from lda_cluster.progress import log
from lda_cluster.store.corpus import Corpus

# With fewer documents for each topic, single documents take topics for themselves, however long they are.
DOCUMENTS_PER_TOPIC = 7
# With fewer tokens, chance puts unrelated words among a topic's top ten.
TOKENS_PER_TOPIC = 1000
# Topics worsen gradually, so only this many times the suitable number is too many.
TOLERANCE = 2


def suitable_topics(corpus: Corpus) -> int:
    """About the most that its training documents carry well. At least 2, since one topic tells nothing."""
    tokens = corpus.manifest.tokens / min(1, mean_weight(corpus))  # a small weight still stands for a token
    most = min(corpus.manifest.documents / DOCUMENTS_PER_TOPIC, tokens / TOKENS_PER_TOPIC)
    return max(2, int(most * (1 - corpus.holdout)))


def warn_if_too_small(corpus: Corpus, settings: Settings, topics: int) -> None:
    """Not where an earlier model sets the number, as in each night's rerun, or where the method learns it."""
    if settings.init is not None or method_of(settings).learns_topics:
        return
    if topics > TOLERANCE * (suitable := suitable_topics(corpus)):
        log.warning(
            "The corpus is too small for %s topics: many will be one document's words, or unrelated ones. "
            "About %s would suit its %s documents and %s tokens.",
            *(f"{number:,.0f}" for number in (topics, suitable, corpus.manifest.documents, corpus.manifest.tokens)),
        )
