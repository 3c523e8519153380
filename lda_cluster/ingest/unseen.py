"""New documents in a trained model's words, treated as its corpus was. Every record is kept, in input order."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.core.documents import Documents
from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest.encoder import Encoded, Encoder
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.pruning import word_frequencies
from lda_cluster.ingest.reading import Input, Inputs
from lda_cluster.ingest.shards import read_bags
from lda_cluster.ingest.spool import spool_in
from lda_cluster.ingest.spreading import Readers
from lda_cluster.ingest.writing import Sharding, write_corpus
from lda_cluster.store.corpus import Corpus
from lda_cluster.store.files import atomic_folder
from lda_cluster.store.trained import TrainedModel
from lda_cluster.store.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class UnseenBatch:
    ids: Texts
    documents: Documents  # keys count from 0 through the input; `word_rows` is -1 for words the model lacks
    unknown_tokens: np.ndarray  # float64, for each document
    excerpts: Texts
    columns: dict[str, Texts]


def _encoded(
    inputs: Inputs, options: ReadOptions | None, readers: Readers | None, encoder: Encoder
) -> Generator[Encoded]:
    documents = Input.of(inputs, options, readers, ids_may_repeat=True)
    yield from documents.encode(encoder, kinds_may_mix=True)
    documents.findings.log_left_out()


def read_unseen(
    inputs: Inputs,
    preprocessing: dict[str, Any],
    terms: Texts,
    options: ReadOptions | None = None,
    readers: Readers | None = None,
) -> Iterator[UnseenBatch]:
    encoder, first_key = Encoder(Preprocessing.from_dict(preprocessing), terms.tolist()), 0
    for encoded in _encoded(inputs, options, readers, encoder):
        if length := len(encoded.ids):
            offsets, words, counts = encoded.bags
            word_rows = np.arange(len(encoder.lexicon.terms), dtype=np.int32)
            word_rows[len(terms) :] = -1
            keys = np.arange(first_key, first_key + length, dtype=np.uint64)
            unknown = np.flatnonzero(words >= len(terms))
            unknown_tokens = np.bincount(np.searchsorted(offsets, unknown, "right") - 1, counts[unknown], length)
            documents = Documents(keys, offsets[:-1], offsets[1:], words, counts, word_rows)
            yield UnseenBatch(encoded.ids, documents, unknown_tokens, encoded.excerpts, encoded.columns)
            first_key += length


def read_queries(queries: list[str], model: TrainedModel) -> Iterator[UnseenBatch]:
    """Read words that a user has typed, so that they can be found in the model."""
    if model.preprocessing.get("context"):
        known = {*model.terms.tolist(), *model.spellings.tolist()}
        names = (word for word in model.spellings.tolist() if not word.islower())
        pairs = {word.lower(): word.split("_") for word in names if word.count("_") == 1}
        function_words = set(model.preprocessing["context"]["function_words"])
        queries = [_with_known_capitals(query, known, pairs, function_words) for query in queries]
    return read_unseen(queries, model.preprocessing, model.terms)


def _with_known_capitals(query: str, known: set[str], pairs: dict[str, list[str]], function_words: set[str]) -> str:
    """A name or acronym is found in lower case too, unless the model has the common word."""
    words = query.replace("_", " ").split()
    for index, word in enumerate(words):
        is_grammar = len(words) > 1 and word in function_words  # the `in` of `in vitro` is not the acronym IN
        if word.islower() and not is_grammar and known.isdisjoint([word, word.removesuffix("s")]):
            words[index] = next(filter(known.__contains__, (word.capitalize(), word.upper())), word)
    starts_known = not known.isdisjoint(words[:1])
    for index in range(len(words) - 1):
        if pair := pairs.get("_".join(words[index : index + 2]).lower()):
            words[index : index + 2], starts_known = pair, starts_known or index == 0
    # After a comma, a capital is not put down to the start of a sentence.
    return (", " if starts_known else "") + " ".join(words)


def write_unseen(
    inputs: Inputs,
    out: Path,
    preprocessing: dict[str, Any],
    terms: Texts,
    options: ReadOptions | None = None,
    readers: Readers | None = None,
) -> Corpus:
    """Write the documents as a corpus whose kept words are exactly the model's rows."""
    encoder = Encoder(Preprocessing.from_dict(preprocessing), terms.tolist())
    with atomic_folder(out) as folder, spool_in(folder) as spool:
        spool.fill(_encoded(inputs, options, readers, encoder))
        if not spool.length:
            raise InputError("The input holds no documents.")
        rows, all_terms = np.arange(spool.length), encoder.lexicon.terms
        frequencies = word_frequencies(read_bags(spool, rows), len(all_terms))
        kept = np.arange(len(all_terms)) < len(terms)
        vocabulary = Vocabulary(Texts.of(all_terms), Texts.of(encoder.spellings()), *frequencies, kept)
        write_corpus(folder, spool, rows, vocabulary, encoder.preprocessing, Sharding(), {})
    return Corpus(out)
