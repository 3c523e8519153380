"""Finding the documents that are about a topic, like another document, or like a sentence."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.analysis.best import shortest_ranked
from lda_cluster.analysis.columns import beside, column_names
from lda_cluster.analysis.fitting import HasDocuments, fit_each
from lda_cluster.analysis.infer import Inference
from lda_cluster.analysis.inferred import Inferred, whole_documents
from lda_cluster.analysis.matched import Piece, has_numbers_for_words, model_rows
from lda_cluster.analysis.options import DocumentOptions
from lda_cluster.analysis.spreadsheet import check_csv_path, write_csv
from lda_cluster.analysis.topics import require_topics
from lda_cluster.analysis.tuning import LISTED_DOCUMENTS, QUOTED_WORDS
from lda_cluster.cluster.placement import Placement
from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.chunks import cut_passages
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.passages import is_chunked
from lda_cluster.store.shard import hash_ids
from lda_cluster.store.trained import TrainedModel

OWN_FIELDS = ("id", "score", "excerpt")
SCORED = np.dtype([("key", "u8"), ("id", object), ("score", "f4")])

type Scorer = Callable[[np.ndarray], np.ndarray]  # of each row of proportions


def _fit(trained: TrainedModel, batches: Iterable[HasDocuments]) -> tuple[np.ndarray, np.ndarray]:
    _, tokens, proportions = zip(*fit_each(trained, batches, threads=1), strict=True)
    return np.concatenate(tokens), np.concatenate(proportions)


def _fit_texts(trained: TrainedModel, texts: list[str], *, typed: bool) -> tuple[np.ndarray, np.ndarray]:
    from lda_cluster.ingest.unseen import read_queries, read_unseen

    batches = read_queries(texts, trained) if typed else read_unseen(texts, trained.preprocessing, trained.terms)
    return _fit(trained, batches)


def _fit_stored(trained: TrainedModel, corpus: Corpus, id_: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The keys, tokens and proportions of the document's rows."""
    wanted, word_rows, found = hash_ids(Texts.of([id_]))[0], model_rows(trained, corpus), []
    for index, span in corpus.locate():
        shard = corpus.shard(index)
        if len(rows := np.flatnonzero(corpus.members(shard, span, "all") & (shard.id_hashes == wanted))):
            found.append(Piece(index, rows, shard.documents(rows, word_rows)))
    if not found:
        example = next(iter(Inference(trained, corpus))).ids[0]
        raise InputError(f"The corpus has no document {id_!r}. Its ids are such as {example!r}.")
    return np.concatenate([piece.documents.keys for piece in found]), *_fit(trained, found)


def _scorer(trained: TrainedModel, corpus: Corpus, search: DocumentOptions) -> tuple[Scorer, np.ndarray]:
    """Also the keys to leave out. Likeness is the Bhattacharyya coefficient of the proportions."""
    keys = np.empty(0, np.uint64)
    if search.topic is not None:
        require_topics(trained, [search.topic])
        index = trained.topic_ids.tolist().index(search.topic)
        return lambda proportions: proportions[:, index], keys
    if search.like is not None:
        keys, tokens, proportions = _fit_stored(trained, corpus, search.like)
    elif has_numbers_for_words(trained.preprocessing):
        raise InputError("--text needs a model that has words, and this one's counts came without a vocabulary.")
    else:
        tokens, proportions = _fit_texts(trained, [search.text or ""], typed=True)
    if not tokens.any():
        raise InputError(f"The model knows no word of {'the text' if search.like is None else search.like}.")
    roots = np.sqrt(tokens @ proportions / tokens.sum()).astype(np.float32)
    return lambda proportions: (np.sqrt(proportions) @ roots).clip(max=1), keys


def _ranked(
    trained: TrainedModel, corpus: Corpus, search: DocumentOptions, score: Scorer, left_out: np.ndarray
) -> np.ndarray:
    """The best documents, as an array of `SCORED`. Each has the key of its best passage."""
    chunked, shortest = is_chunked(corpus), shortest_ranked(corpus)
    count = search.count or (None if search.min is not None else LISTED_DOCUMENTS)
    passage_keys, passage_scores = [], []

    def rows() -> Iterator[Inferred]:
        for batch in Inference(trained, corpus, placement=Placement(threads=search.threads), passages=chunked):
            if chunked:
                passage_keys.append(batch.keys)
                passage_scores.append(score(batch.proportions) - (batch.tokens < shortest))
            yield batch

    parts, first_keys, least = [], [], search.min or 0.0
    for batch in whole_documents(rows()) if chunked else rows():
        scores = score(batch.proportions)
        # A threshold asks for all that pass it, where a ranking must not be led by stubs.
        long_enough = batch.tokens >= shortest if search.min is None else batch.tokens > 0
        passing = np.flatnonzero((scores >= least) & long_enough & ~np.isin(batch.keys, left_out))
        part = np.empty(len(passing), SCORED)
        part["key"], part["id"], part["score"] = batch.keys[passing], batch.ids.take(passing).tolist(), scores[passing]
        parts.append(part)
        first_keys.append(batch.keys)
        if count and len(passing):
            parts = [_best(parts, count)]
            least = float(parts[0]["score"][-1]) if len(parts[0]) == count else least
    best = _best(parts, count)
    if not chunked:
        return best
    keys, scores = np.concatenate(passage_keys), np.concatenate(passage_scores)
    edges = np.append(keys.searchsorted(np.concatenate(first_keys)), len(keys))
    starts = keys.searchsorted(best["key"])
    stops = edges[edges.searchsorted(starts, "right")]
    best["key"] = keys[[start + scores[start:stop].argmax() for start, stop in zip(starts, stops, strict=True)]]
    return best


def _best(parts: list[np.ndarray], count: int | None) -> np.ndarray:
    """The earliest comes first among equals."""
    found = np.concatenate(parts)
    return found[np.lexsort((found["key"], -found["score"]))[:count]]


def _field_names(corpus: Corpus) -> dict[str, str]:
    """By column."""
    return {name: beside(name, (*OWN_FIELDS, "text")) for name in column_names(corpus)}


def _records(corpus: Corpus, found: np.ndarray) -> list[dict[str, Any]]:
    names = _field_names(corpus)
    blank = {"excerpt": "", **dict.fromkeys(names.values(), "")}
    records = [{"id": id_, "score": round(score, 6)} | blank for _, id_, score in found.tolist()]
    order = np.argsort(found["key"])
    for index, _ in corpus.locate():
        shard = corpus.shard(index)
        if len(rows := np.flatnonzero(np.isin(shard.keys, found["key"]))):
            places = order[found["key"][order].searchsorted(shard.keys[rows])].tolist()
            columns = {names[name]: cells for name, cells in shard.columns().items()}
            for field, cells in ({"excerpt": shard.excerpts()} | columns).items():
                for place, cell in zip(places, cells.take(rows).tolist(), strict=True):
                    records[place][field] = cell
    return records


def _add_full_texts(trained: TrainedModel, corpus: Corpus, records: list[dict[str, Any]], score: Scorer) -> None:
    """Each gets its `text`, and the passage that scores best for its `excerpt`."""
    from lda_cluster.ingest.originals import original_texts

    texts = original_texts(corpus, [record["id"] for record in records])
    quotations = [cut_passages(texts[record["id"]], QUOTED_WORDS) for record in records]
    tokens, proportions = _fit_texts(trained, [each for own in quotations for each in own], typed=False)
    # The square root of the tokens keeps a passage of two known words from winning.
    scores = np.split(score(proportions) * np.sqrt(tokens), np.cumsum(list(map(len, quotations))))
    for record, own, own_scores in zip(records, quotations, scores, strict=False):
        record |= {"excerpt": " ".join(own[int(own_scores.argmax())].split()), "text": texts[record["id"]]}


def find_documents(
    trained: TrainedModel, corpus: Corpus, search: DocumentOptions, out: Path | None = None
) -> list[dict[str, Any]]:
    """The best first, each with its `id`, `score`, `excerpt` and columns. `out` is a CSV file to write them to."""
    heading = [*OWN_FIELDS, *_field_names(corpus).values(), *["text"] * search.full]
    if out:
        check_csv_path(out, "a list of documents with these columns", heading)
    score, left_out = _scorer(trained, corpus, search)
    records = _records(corpus, _ranked(trained, corpus, search, score, left_out))
    if search.full and records:
        _add_full_texts(trained, corpus, records, score)
    if out:
        write_csv(out, heading, [[record[field] for field in heading] for record in records])
    return records
