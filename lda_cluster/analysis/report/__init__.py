"""The report: one page for a reader who has no terminal. Its size follows the model, and never the documents.

Every number that the page shows is computed here. `pages/scripts/types.d.ts` describes the data.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from lda_cluster.analysis.description.facts import Facts
from lda_cluster.analysis.matched import corpus_if_present, model_rows, pieces
from lda_cluster.analysis.options import ReportOptions
from lda_cluster.analysis.outputs import require_replaceable
from lda_cluster.analysis.pages import is_page, write_page
from lda_cluster.analysis.perplexity import complete_corpus
from lda_cluster.analysis.tuning import REPORT_HELD_OUT_SAMPLE
from lda_cluster.errors import InputError
from lda_cluster.ingest.provenance import count_documents
from lda_cluster.parallel import available_cores
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.passages import is_chunked
from lda_cluster.store.run import Run
from lda_cluster.store.themes import ThemedModel, ungrouped
from lda_cluster.store.trained import TrainedModel


def _names(given: Sequence[str]) -> list[str] | None:
    """None leaves the choice to the report."""
    names = list(dict.fromkeys(given))
    return [] if names == ["none"] else names or None


def _corpus_data(trained: TrainedModel, corpus: Corpus, options: ReportOptions, scratch: Path) -> dict[str, Any]:
    from lda_cluster.analysis.effects.shares import WholeDocuments
    from lda_cluster.analysis.report.documents import DocumentList
    from lda_cluster.analysis.report.shares import Charts

    read = partial(pieces, corpus, model_rows(trained, corpus), ungrouped(trained).model.n_topics, whole=True)
    sample = WholeDocuments(corpus, list(read(at_most=options.sample)) or list(read()))
    # Both refuse a mistaken column before any document is fitted.
    charts, listed = Charts(trained, sample, _names(options.by)), DocumentList(sample.columns, _names(options.keep))
    data = {
        "documents": count_documents(corpus.manifest),
        "passages": corpus.manifest.documents if is_chunked(corpus) else None,
        "sampled": len(sample.firsts) if len(sample.of_row) < corpus.manifest.documents else None,
        **charts.data(options.threads, scratch),
        **listed.data(trained, sample.work, options.documents, options.threads),
    }
    if corpus.holdout:
        at_most = round(options.sample * REPORT_HELD_OUT_SAMPLE / corpus.holdout)
        (fit,) = complete_corpus([ungrouped(trained)], corpus, "held_out", options.threads, at_most)
        data["perplexity"] = fit.perplexity
    return data


def check_report_path(out: Path) -> None:
    """For a path that the user gave."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out must end in .html, and is {out}.")
    require_replaceable(out, "a report", partial(is_page, "report"))


def write_report(run: Run, out: Path, options: ReportOptions, trained: TrainedModel) -> list[str]:
    """Of `trained`, which is the run's model unless that is grouped into themes. Returns what the page holds."""
    from lda_cluster.analysis.report.about import contents_of, methods_data
    from lda_cluster.analysis.report.topics import topics_data
    from lda_cluster.analysis.report.training import training_data
    from lda_cluster.analysis.report.words import words_data

    corpus = corpus_if_present(run, "The report leaves out documents and coherence.")
    facts = Facts.given(run, ungrouped(trained), corpus)
    kind = "theme" if isinstance(trained, ThemedModel) else "topic"
    data: dict[str, Any] = {"kind": kind, "tokens": facts.progress.get("tokens"), "has_sizes": facts.has_sizes}
    data |= {"columns": [], "best": []}
    # The table of words is plain Python, so it can be made while the kernels work.
    with ThreadPoolExecutor(1) as pool:
        words = pool.submit(words_data, trained, corpus)
        if (options.threads or available_cores()) == 1:
            words.result()
        if corpus:
            data |= _corpus_data(trained, corpus, options, out.parent)
        data |= topics_data(run, trained, corpus, options.threads) | methods_data(facts)
    data |= {"words": words.result(), "training": training_data(run, facts)}
    data["contents"] = contents_of(data)
    title = options.title or f"{kind.title()}s in {Path(facts.info.corpus or run.folder).name}"
    write_page(out, "report", title, data, {"topic": kind, "Topic": kind.title()})
    return data["contents"]
