"""The methods paragraph's sentences on the model. They follow the stages that ran, as docs/methods.md has them."""

from collections.abc import Iterator

from lda_cluster.analysis.description import sources
from lda_cluster.analysis.description.facts import Facts, counted, listed, was

DESCRIBED_METHODS = ("auto", "vem", "gibbs", "polya-urn", "hdp")
STAGES = {
    "warm-up": f"of stepwise variational EM on mini-batches ({sources.WARM_UP})",
    "loosening": "of approximate collapsed Gibbs sampling under heavier smoothing",
    "burn-in": "of approximate collapsed Gibbs sampling",
    "search": "of splitting and merging topics",
    "vem": f"of batch variational EM ({sources.PARALLEL_EM})",
    "gibbs": f"of partially collapsed Gibbs sampling ({sources.GIBBS})",
    "polya-urn": f"of Pólya urn sampling ({sources.POLYA_URN})",
    "hdp": "of partially collapsed Gibbs sampling",
}


def sentences(facts: Facts) -> Iterator[str]:
    model, settings, release = facts.trained.model, facts.info.settings, facts.info.release
    topics = counted(model.n_topics, "topic")
    if facts.is_imported:
        yield (
            f"A topic model with {topics} and {counted(model.n_words, 'word')} was trained with other software and "
            f"imported into ldacluster {release}, which has no record of how it was fitted."
        )
        return
    if facts.trained.method not in DESCRIBED_METHODS:
        yield f"A topic model with {topics} was fitted by the method {facts.trained.method} of ldacluster {release}."
        return
    if facts.trained.method == "hdp":
        name = f"A hierarchical Dirichlet process topic model ({sources.HDP})"
        yield f"{name} was fitted with ldacluster {release}, and it found {topics}."
    else:
        yield f"Latent Dirichlet allocation ({sources.LDA}) with {topics} was fitted with ldacluster {release}."
    yield from _start(facts)
    yield from _training(facts)
    yield _alpha(facts)
    yield _eta(facts)
    if settings["holdout"]:
        share = f"{100 * settings['holdout']:.3g}%"
        yield f"About {share} of the documents, chosen by a hash of their ids, were held out of training."
    yield f"The random seed was {settings['seed']}."


def _start(facts: Facts) -> Iterator[str]:
    if facts.is_update:
        yield (
            "The model was updated as the collection or the settings changed. This version was trained from the one "
            "before, with which its counts were blended if little had changed."
        )
    elif facts.info.settings["init"]:
        yield "Training started from an earlier model."
    if seeded := len(facts.trained.seeded):
        yield f"Of its topics, {seeded:,} {was(seeded)} guided by seed words."


def _training(facts: Facts) -> Iterator[str]:
    stages = facts.stages
    if steps := [f"{counted(count, 'iteration')} {STAGES[name]}" for name, count in stages.items() if name in STAGES]:
        yield f"Training ran {listed(steps)}."
    if (samples := stages["average"]) > 1:
        yield f"The topics are the average of the next {samples:,} samples."
    elif samples:
        yield "The topics are those of the next sample."
    if _planned(facts, "sharpening"):
        yield (
            "To make the topics easier to read, common words were sharpened: in the counts that the sampler read, up "
            f"to {_planned(facts, 'sharpening'):.0%} of such a word's tokens were moved towards the topics that "
            "already held most of it. The result is therefore not a sample from the model's exact posterior."
        )


def _planned(facts: Facts, option: str) -> float:
    """Its largest value in the stages that ran. Release 0.1.0 stored no plan, and had none of these options."""
    return max((stage.get(option, 0) for stage in facts.info.plan or () if facts.stages[stage["name"]]), default=0)


def _alpha(facts: Facts) -> str:
    alpha, settings, stages = facts.trained.model.alpha, facts.info.settings, facts.stages
    mode, start = settings["alpha_mode"], "The Dirichlet prior on each document's topics, α,"
    if facts.trained.method == "hdp":
        how = "fixed at" if mode == "fixed" or (mode is None and settings["alpha"]) else "learned, and ended at"
        return (
            f"The concentration of each document's topics, α, was {how} {alpha.sum():.3g}, and the top-level "
            f"concentration, γ, was {settings['gamma']:g}."
        )
    is_even = alpha.min() == alpha.max()
    value = f"{alpha[0]:.3g}" if is_even else f"values from {alpha.min():.3g} to {alpha.max():.3g}"
    if mode == "fixed" or stages.keys() <= {"warm-up"}:
        return f"{start} was fixed at {value}."
    way = "by Newton's method" if stages["vem"] else f"by a fixed-point iteration ({sources.MINKA})"
    # The default's own rule came with its sharpening.
    if mode is None and _planned(facts, "sharpening"):
        from lda_cluster.methods.tuning import ALPHA_SHRINKAGE

        shrunk = f"moved {ALPHA_SHRINKAGE:.0%} of the way to the mean of all topics at each step"
        return f"{start} was learned for each topic {way} and {shrunk}; it ended at {value}."
    each = "for each topic" if mode == "asymmetric" or not is_even else "as one value for all topics"
    return f"{start} was learned {each} {way}, and ended at {value}."


def _eta(facts: Facts) -> str:
    if not (eta := facts.trained.model.eta):
        return "The topics were not smoothed (η = 0)."
    how = "learned, and ended at" if _planned(facts, "learns_eta") else "fixed at"
    return f"The symmetric Dirichlet prior on each topic's words, η, was {how} {eta:.3g}."
