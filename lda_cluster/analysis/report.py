"""The report's data. Its size follows the topics, and never the documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.analysis.align import nearest, profiles
from lda_cluster.analysis.best import Ranking, fit_pieces
from lda_cluster.analysis.diagnostics import diagnose
from lda_cluster.analysis.facets import find_facets
from lda_cluster.analysis.layout import lay_out
from lda_cluster.analysis.matched import corpus_if_present, model_rows, pieces
from lda_cluster.analysis.outputs import require_replaceable
from lda_cluster.analysis.pages import is_page, write_page
from lda_cluster.analysis.perplexity import complete_corpus
from lda_cluster.analysis.words import TopicWords, largest
from lda_cluster.errors import InputError
from lda_cluster.ingest.scanning import EXCERPT_CHARACTERS
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.run import Run
from lda_cluster.store.themes import ungrouped
from lda_cluster.store.trained import TrainedModel
from lda_cluster.training.status import run_status

SHOWN_WORDS = 15
SIMILAR_TOPICS = 3
MAPPED_TOPICS = 1000  # the largest
TRACE_POINTS = 500  # for each stage
MAX_DOCUMENTS = 100


@dataclass(frozen=True)
class ReportOptions:
    title: str | None = None
    by: Sequence[str] = ()  # columns
    documents: int = 5  # for each topic
    sample: int = 100_000  # documents to read
    threads: int | None = None


def _topics(trained: TrainedModel, corpus: Corpus | None, threads: int | None) -> dict[str, Any]:
    model, ranked = trained.model, TopicWords(trained.model)
    quality, vectors = diagnose(trained, corpus, threads=threads), profiles(ranked)
    candidates = [ranked.candidates(topic, SHOWN_WORDS) for topic in range(model.n_topics)]
    listed = np.unique(np.concatenate([words for words, _ in candidates]))
    mapped = np.sort(largest(model.topic_tokens, min(MAPPED_TOPICS, int(ranked.used.sum()))))
    places = dict(zip(mapped.tolist(), lay_out(vectors[mapped]).round(4), strict=True)) if len(mapped) else {}
    neighbours, similarities = nearest(vectors, SIMILAR_TOPICS)
    topics: list[dict[str, Any]] = []
    for index, (diagnosis, (words, tokens)) in enumerate(zip(quality.topics, candidates, strict=True)):
        kept = ("id", "label", "tokens", "share", "npmi", "exclusivity", "flags")
        topics.append(
            {name: getattr(diagnosis, name) for name in kept}
            | {
                "place": places.get(index),
                "similar": trained.topic_ids[neighbours[index][similarities[index] > 0.1]],
                "words": np.searchsorted(listed, words),
                "probabilities": ranked.probability(index, tokens).astype(np.float32),
                "documents": [],
            }
        )
    vocabulary = {
        "spellings": trained.spellings.take(listed).tolist(),
        "terms": trained.terms.take(listed).tolist(),
        "probabilities": ranked.word_probabilities[listed].astype(np.float32),
    }
    return {"topics": topics, "vocabulary": vocabulary, "npmi": quality.npmi, "diversity": quality.diversity}


def _add_documents(data: dict[str, Any], trained: TrainedModel, corpus: Corpus, options: ReportOptions) -> None:
    """Each topic's best documents, and its share of the tokens of each date and category."""
    n_topics = trained.model.n_topics
    work = list(pieces(corpus, model_rows(trained, corpus), n_topics, at_most=options.sample))
    facets = find_facets(corpus, work, [options.by] if isinstance(options.by, str) else options.by)
    ranking, first = Ranking(trained, corpus, options.documents), 0
    sums = [np.zeros((len(facet.labels), n_topics)) for facet in facets]
    sizes = [np.zeros(len(facet.labels)) for facet in facets]
    for piece, tokens, proportions in fit_pieces(trained, work if facets or options.documents else [], options.threads):
        ranking.add(piece, tokens, proportions)
        for facet, total, size in zip(facets, sums, sizes, strict=True):
            members = facet.members[:, first : first + len(tokens)]
            total += members.multiply(tokens.astype(np.float32)).tocsr() @ proportions
            size += members @ (tokens > 0)
        first += len(tokens)

    for topic, best in zip(data["topics"], ranking.result(), strict=True):
        topic["documents"] = [(document.id, round(document.proportion, 3), document.excerpt) for document in best]
    for facet, total, size in zip(facets, sums, sizes, strict=True):
        if len(filled := np.flatnonzero(size)):
            shares = total[filled] / total[filled].sum(axis=1, keepdims=True)
            labels = [facet.labels[index] for index in filled]
            described = {"name": facet.name, "kind": facet.kind, "labels": labels, "documents": size[filled]}
            with_rare_values = int((facet.members.getnnz(axis=0) == 0).sum()) - facet.without_value
            left_out = {"withoutValue": facet.without_value, "withRareValues": with_rare_values}
            data["facets"].append(described | left_out | {"shares": shares.T.round(6).tolist()})
    data["sampled"] = first if 0 < first < corpus.manifest.documents else None
    if corpus.holdout:
        at_most = round(options.sample / 10 / corpus.holdout)
        data["perplexity"] = complete_corpus([ungrouped(trained)], corpus, "held_out", options.threads, at_most)[
            0
        ].perplexity


def _training(run: Run) -> dict[str, Any]:
    status, stages = run_status(run.folder), []
    for name, group in groupby(run.progress()["iterations"], itemgetter("stage")):
        records = list(group)
        shown = [records[index] for index in np.unique(np.linspace(0, len(records) - 1, TRACE_POINTS).astype(int))]
        stages.append({"name": name} | {key: [one[key] for one in shown] for key in ("iteration", "objective")})
    # Neither the paths of the run nor the names of its hosts belong in a page that is sent around.
    given = run.info().settings
    left_out = {"init", "inner_bound_tolerance", *["gamma"] * (given["method"] != "hdp")}
    settings = {
        name.replace("_", " "): value
        for name, value in given.items()
        if isinstance(value, int | float | str) and name not in left_out
    }
    totals = {name: status[name] for name in ("iteration", "seconds", "phases", "bytes")}
    return totals | {"stages": stages, "settings": settings, "workers": len(status["workers"])}


def check_report_path(out: Path) -> None:
    """For a path that the user gave."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out must end in .html, and is {out}.")
    require_replaceable(out, "a report", partial(is_page, "report"))


def write_report(
    run: Run, out: Path, options: ReportOptions | None = None, trained: TrainedModel | None = None
) -> None:
    """Of `trained`, which is the run's model unless that is grouped into themes."""
    options = options or ReportOptions()
    if not 0 <= options.documents <= MAX_DOCUMENTS or options.sample < 1:
        raise InputError(f"--documents must be from 0 to {MAX_DOCUMENTS}, and --sample at least 1.")
    trained, progress = trained or run.model(), run.progress()
    corpus = corpus_if_present(run, "The report leaves out documents and coherence.")
    data: dict[str, Any] = _topics(trained, corpus, options.threads) | {
        "shownWords": SHOWN_WORDS,
        "excerptLength": EXCERPT_CHARACTERS,
        "documents": progress.get("documents"),
        "tokens": progress.get("tokens"),
        "words": trained.model.n_words,
        "training": _training(run),
        "facets": [],
    }
    if corpus:
        _add_documents(data, trained, corpus, options)
    write_page(out, "report", options.title or f"Topics in {Path(run.info().corpus or run.folder).name}", data)
