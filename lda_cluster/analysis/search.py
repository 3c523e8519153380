"""Finding the topics that use the words which a reader has typed."""

import difflib
import re
from itertools import pairwise

import numpy as np

from lda_cluster.analysis.tuning import MOST_SEARCH_WORDS, SMALLEST_MATCH
from lda_cluster.analysis.words import largest
from lda_cluster.errors import InputError
from lda_cluster.store.trained import TrainedModel


def ignored_words(trained: TrainedModel) -> set[str]:
    """Stop words of the language, such as the `of` in `quality of life`. A user's own list may be private."""
    from lda_cluster.ingest.languages import stop_list

    recorded = trained.preprocessing
    return set(recorded.get("stopwords", ())).intersection(stop_list(recorded.get("language", "none")))


def _no_such_words(trained: TrainedModel, words: list[str]) -> InputError:
    close = difflib.get_close_matches(words[0].lower()[:100], trained.spellings.tolist(), n=3, cutoff=0.8)
    advice = f"Did you mean {' or '.join(map(repr, close))}?" if close else "It may be rare, or a stop word."
    return InputError(f"The model has no word {' or '.join(map(repr, words))}. {advice}")


def _read(trained: TrainedModel, query: str, parts: list[str]) -> tuple[list[int], list[str]]:
    """The rows that the model's preprocessing makes of a query's parts, and the parts that the model lacks."""
    from lda_cluster.ingest.unseen import read_queries

    # The model lacks a part if the query is the same without it. Alone, half of a phrase might be unknown too.
    without = [" ".join(parts[:index] + parts[index + 1 :]) for index in range(len(parts))]
    bags, unknown = [], []
    for batch in read_queries([query, *without], trained):
        offsets, rows, counts = batch.documents.entries()
        bags += [dict(zip(rows[a:b].tolist(), counts[a:b].tolist(), strict=True)) for a, b in pairwise(offsets)]
        unknown += batch.unknown_tokens.tolist()
    ignored = {"", *ignored_words(trained)} if bags[0] else set()
    lacking = [
        part
        for part, bag, others_unknown in zip(parts, bags[1:], unknown[1:], strict=True)
        if others_unknown < unknown[0] or (bag == bags[0] and _letters(part).lower() not in ignored)
    ]
    return list(bags[0]), list(dict.fromkeys(lacking)) or [query] * bool(unknown[0] or not bags[0])


def _letters(part: str) -> str:
    """Without quotation marks and the like around it."""
    return re.sub(r"^\W+|(?<!\W)\W+$", "", part)


def _with_accents(trained: TrainedModel, parts: list[str], lacking: list[str]) -> list[str]:
    from lda_cluster.analysis.inflections import rows_by_form, without_accents

    rows = rows_by_form(trained)
    found = {part: rows.get(without_accents(_letters(part))) for part in lacking if not _letters(part).isdigit()}
    return [part if (row := found.get(part)) is None else trained.spellings[row] for part in parts]


def searched_rows(trained: TrainedModel, query: str) -> np.ndarray:
    """The model's word that is spelled like the query, or else what its preprocessing makes of all of it."""
    for words in (trained.spellings.tolist(), trained.terms.tolist()):
        if query in words:
            return np.array([words.index(query)])
    parts = query.split() if trained.preprocessing.get("tokenised") else re.findall(r"[^\s,;/]+", query)
    if len(parts) > MOST_SEARCH_WORDS:
        raise InputError(f"A search may have at most {MOST_SEARCH_WORDS} words.")
    rows, lacking = _read(trained, query, parts)
    if lacking and (accented := _with_accents(trained, parts, lacking)) != parts:
        rows, lacking = _read(trained, " ".join(accented), accented)
    if lacking:
        raise _no_such_words(trained, lacking)
    return np.array(rows)


def search(trained: TrainedModel, query: str) -> dict[int, float]:
    """By topic id, largest first: the topic's share of the word's tokens. For several words, the mean share."""
    counts = trained.model.rows.take(searched_rows(trained, query)).to_dense()
    totals = counts.sum(axis=1, keepdims=True).clip(min=1)
    shares = (counts / totals).mean(axis=0)
    found = largest(shares, int((shares > SMALLEST_MATCH * shares.max()).sum()))
    return {int(trained.topic_ids[topic]): float(shares[topic]) for topic in found}
