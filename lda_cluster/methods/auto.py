"""The default method: LDA by whichever stages give a good model soonest."""

import math
from dataclasses import replace

from lda_cluster.methods import vem
from lda_cluster.methods.lda_samplers import burn_in_stage, first_stages
from lda_cluster.methods.sampling import shared_out, why_not_sampled
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import Method, Stage, chosen
from lda_cluster.methods.warm_up import loose_eta, tokens_per_cell
from lda_cluster.store.corpus import Corpus

CHEAP_TOKENS = 5_000_000
MOST_CARE = 5
# A sampler takes a document's tokens one after another, on one lane of one thread, where EM takes each distinct word
# once. A document of this many tokens, and this share of the corpus, would take longer than all the others together.
ENORMOUS_TOKENS, ENORMOUS_SHARE = 500_000, 0.1


def _has_enormous_document(corpus: Corpus) -> bool:
    return corpus.longest_document > max(ENORMOUS_TOKENS, ENORMOUS_SHARE * corpus.manifest.tokens)


def plan(settings: Settings, corpus: Corpus, n_topics: int) -> list[Stage]:
    """EM finds the topics fastest, and averaged samples fit them best."""
    tunes_em = settings.inner_iterations or settings.inner_tolerance is not None or settings.inner_bound_tolerance
    if tunes_em or settings.warmup == 0 or why_not_sampled(settings, corpus) or _has_enormous_document(corpus):
        return vem.plan(settings, corpus, n_topics)
    # More passes are worth the wait where they are cheap, and where thin counts make the sampler mix slowly.
    cheapness = min(MOST_CARE, math.ceil(CHEAP_TOKENS / corpus.manifest.tokens))
    thickness = math.sqrt(tokens_per_cell(corpus, n_topics))
    cap, care = chosen(settings.iterations, 500), max(cheapness, min(MOST_CARE, round(1.8 / thickness)))
    stages, burn_in = first_stages(settings, corpus, n_topics, cap), burn_in_stage(settings, cap, 2e-3 / care)
    # Long loosening starves small topics.
    wishes = [0 if settings.init else math.ceil((4 + 4 * cheapness) * min(1, 1.5 * thickness)), None, 5 * care]
    loosening, burning, averaging = shared_out(cap - sum(stage.iterations for stage in stages), wishes)
    return [
        *stages,
        replace(
            burn_in, name="loosening", iterations=loosening, tolerance=0, eta=loose_eta(settings, corpus, n_topics)
        ),
        replace(burn_in, iterations=burning, window=2 * care),
        replace(burn_in, name="average", iterations=averaging, averaged=True),
    ]


AUTO = Method(plan)
