"""Where a run starts: near-uniform topics, an earlier model, or one of lda-c's. And the topic ids that it ends with."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from lda_cluster.core.chain import Chain
from lda_cluster.core.model import Model
from lda_cluster.core.rows import Rows
from lda_cluster.errors import InputError
from lda_cluster.methods.registry import method_of
from lda_cluster.methods.regrouping.regroup import keep_topics
from lda_cluster.methods.settings import Settings
from lda_cluster.methods.stage import or_default
from lda_cluster.methods.start import mean_weight, random_start, starting_alpha
from lda_cluster.methods.tuning import DEFAULT_TOPICS
from lda_cluster.paths import exists, is_folder
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.ldac import is_ldac_model, read_ldac_model
from lda_cluster.store.run import Run
from lda_cluster.store.trained import TrainedModel
from lda_cluster.store.vocabulary import rows_of_terms

# lda-c's probabilities become counts that add up to this many bits in a topic: finer than a float, and within an int64.
TOPIC_TOTAL_BITS = 56


def first_model(corpus: Corpus, settings: Settings) -> TrainedModel:
    """The model to start from, over the corpus's words, with the topic ids and labels that the result will keep."""
    learns_topics = method_of(settings).learns_topics

    def first_alpha(n_topics: int) -> np.ndarray:
        if settings.alpha is None:
            return np.full(n_topics, starting_alpha(n_topics) * min(1, mean_weight(corpus)))
        return np.full(n_topics, settings.alpha / n_topics if learns_topics else settings.alpha)

    if settings.init is None:
        usual = DEFAULT_TOPICS
        if learns_topics and settings.max_topics is not None:
            usual = min(usual, settings.max_topics)
        alpha = first_alpha(or_default(settings.topics, usual))
        return _named(random_start(corpus, alpha, settings.seed), corpus, settings)
    start = load_for(corpus, Path(settings.init), settings)
    n_topics = start.model.n_topics
    if settings.topics not in (None, n_topics) and not learns_topics:
        raise InputError(
            f"--topics is {settings.topics}, but {settings.init} has {n_topics} topics. Leave out --topics."
        )
    return start if settings.alpha is None else replace(start, model=replace(start.model, alpha=first_alpha(n_topics)))


def last_model(start: TrainedModel, chain: Chain) -> TrainedModel:
    """Topics that came from the first model keep their ids and labels. The others get ids that were never used."""
    new = chain.origins < 0
    ids = np.where(new, start.next_topic_id + np.cumsum(new) - 1, start.topic_ids[chain.origins])
    labels = {id_: start.labels[id_] for id_ in ids.tolist() if id_ in start.labels}
    model = chain.model
    if (np.diff(ids) < 0).any():
        model = keep_topics(chain, np.argsort(ids)).model
    next_id = start.next_topic_id + int(new.sum())
    return replace(start, model=model, topic_ids=np.sort(ids), next_topic_id=next_id, labels=labels)


def _named(model: Model, corpus: Corpus, settings: Settings) -> TrainedModel:
    words = corpus.vocabulary
    terms, spellings = words.terms.take(words.kept_ids), words.spellings.take(words.kept_ids)
    ids = np.arange(model.n_topics)
    return TrainedModel(model, settings.method, ids, len(ids), {}, terms, spellings, corpus.manifest.preprocessing)


def load_for(corpus: Corpus, path: Path, settings: Settings) -> TrainedModel:
    """A run, a model file or an lda-c prefix, with its rows moved to the corpus's words."""
    if is_ldac_model(path):
        return _named(_from_ldac(corpus, path), corpus, settings)
    if not exists(path):
        raise InputError(f"There is no run at {path}, and no lda-c model at {path}.beta.")
    old = Run(path).model() if is_folder(path) else TrainedModel.read(path)
    return in_words_of(corpus, old, settings, str(path))


def in_words_of(corpus: Corpus, old: TrainedModel, settings: Settings, name: str = "The last model") -> TrainedModel:
    new = _named(old.model, corpus, settings)
    rows = old.model.rows.take(rows_of_terms(old.terms, new.terms))
    if not len(rows.counts):
        raise InputError(f"{name} and {corpus.folder} have no words in common.")
    model = Model.of(rows, old.model.unit, old.model.alpha, old.model.eta)
    return replace(
        old, model=model, method=new.method, terms=new.terms, spellings=new.spellings, preprocessing=new.preprocessing
    )


def _from_ldac(corpus: Corpus, prefix: Path) -> Model:
    topics, alpha = read_ldac_model(prefix)
    n_topics, n_words = topics.shape
    vocabulary = corpus.vocabulary
    # lda-c's files hold no words, so the ids must be the corpus's own. It leaves out unused ids at the end.
    if n_words > len(vocabulary.kept) or vocabulary.token_counts[n_words:].any():
        raise InputError(
            f"{prefix}.beta has {n_words:,} words and the corpus {len(vocabulary.kept):,}. "
            "Split the LDA-C file that the model was trained on, with its --vocab."
        )
    tokens = corpus.manifest.tokens / n_topics
    unit = 2.0 ** math.ceil(math.log2(tokens) - TOPIC_TOTAL_BITS)
    by_word = np.zeros((len(vocabulary.kept), n_topics))
    by_word[:n_words] = topics.T
    rows = Rows.from_dense(np.rint(by_word[vocabulary.kept] * (tokens / unit)))
    return Model.of(rows, unit, np.full(n_topics, alpha), eta=0.0)
