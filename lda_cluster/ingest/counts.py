"""What the bag-of-words formats share: vocabulary files, and checks on word ids and counts."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import Bags, Batch
from lda_cluster.ingest.files import vocabulary_names
from lda_cluster.ingest.limits import EMPTY_LIMIT, UNNAMED_WORD_LIMIT, WORD_LIMIT
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import LineBlock, Source, read_lines
from lda_cluster.ingest.tuning import BATCH_DOCUMENTS
from lda_cluster.kernels.numbers import parse_lines
from lda_cluster.paths import is_file

COUNT_LIMIT = 1 << 24  # whole numbers up to here are exact in float32

ErrorAt = Callable[[int, str], Exception]  # from an entry's index and its problem


def load_vocabulary(options: ReadOptions, source: Source | None = None) -> list[str] | None:
    given = options.vocab
    if given is None and source:
        beside = (Path(source.name).with_name(name) for name in vocabulary_names(source.name) if is_file(source.name))
        if given := next(filter(is_file, beside), None):
            source.note(f"the words are read from {given}. To change that, give --vocab FILE or --vocab none")
    if not isinstance(given, str | Path):
        return None if given is None else [str(word) for word in given]
    if str(given) == "none":
        return None
    words = read_lines(given, options.encoding)
    while words and not words[-1]:
        words.pop()
    if "" in words or not words:
        line = words.index("") + 1 if words else 1
        raise InputError(
            f"{given}, line {line:,}: a blank line in a vocabulary leaves the words' ids in doubt. "
            "Remove it, or put a word there."
        )
    return words


def parse_numbers(source: Source, block: LineBlock, form: str, *, pairs: bool) -> tuple[np.ndarray, np.ndarray]:
    """The offset of each line's numbers, and the numbers."""
    offsets, values = parse_lines(block.data, block.lines, pairs)
    if len(offsets) <= block.lines:
        raise source.error(block.first_line + len(offsets) - 1, f"this line should hold {form}")
    return offsets, values


def counts_batch(
    offsets: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    vocabulary: list[str] | None,
    error_at: ErrorAt,
    *,
    width: int = 0,
    first_id: int = 0,
) -> Batch:
    """`first_id` is what the file calls the vocabulary's first word."""
    limit = len(vocabulary) if vocabulary else width or UNNAMED_WORD_LIMIT
    valid = (words >= first_id) & (words < limit + first_id) & (words == np.floor(words))
    if not valid.all():
        entry = int(valid.argmin())
        bounds = f"the vocabulary, whose {limit:,} words have ids" if vocabulary else "the range"
        advice = ". Is it the right --vocab?" if vocabulary else "" if width else ". Higher ids need a --vocab"
        problem = f"word id {words[entry]:.15g} is outside {bounds} {first_id} to {limit + first_id - 1}{advice}"
        raise error_at(entry, problem)
    valid = (counts >= 0) & (counts <= COUNT_LIMIT)
    if not valid.all():
        entry = int(valid.argmin())
        raise error_at(entry, f"the count {counts[entry]:.15g} is not between 0 and {COUNT_LIMIT:,}")
    bags = Bags(offsets.astype(np.int64), words.astype(np.int32) - first_id, counts.astype(np.float32))
    width = max(width, int(bags.words.max(initial=-1)) + 1)
    return Batch([""] * (len(offsets) - 1), bags=bags, vocabulary=vocabulary, width=width)


def check_shape(
    name: str, documents: int, words: int, entries: int, vocabulary: list[str] | None, *, held: bool = False
) -> None:
    """`held` says that the entries are in memory, and not only announced."""
    if documents - entries > EMPTY_LIMIT or words > WORD_LIMIT:
        raise InputError(f"{name} is over the limit of {WORD_LIMIT:,} words or {EMPTY_LIMIT:,} empty documents.")
    if not vocabulary and words > UNNAMED_WORD_LIMIT + held * entries:
        raise InputError(f"{name} has {words:,} columns, over the limit of {UNNAMED_WORD_LIMIT:,} without a --vocab.")
    if vocabulary and (len(vocabulary) < words or len(vocabulary) == documents != words):
        advice = "Documents must be rows: transpose it." if len(vocabulary) == documents else "Is it the right --vocab?"
        raise InputError(f"{name} has {words:,} columns, but the vocabulary has {len(vocabulary):,} words. {advice}")


def matrix_batches(name: str, matrix: Any, vocabulary: list[str] | None) -> Iterator[Batch]:
    """Read a SciPy or NumPy matrix that has a row for each document."""
    from scipy.sparse import csr_matrix

    if np.dtype(matrix.dtype).kind not in "biuf":
        raise InputError(f"{name} holds {matrix.dtype} values, not counts.")
    check_shape(name, matrix.shape[0], matrix.shape[1], matrix.size, vocabulary, held=True)
    matrix = csr_matrix(matrix)
    for start in range(0, matrix.shape[0], BATCH_DOCUMENTS):
        rows = matrix[start : start + BATCH_DOCUMENTS].sorted_indices()

        def error_at(entry: int, problem: str, start: int = start, offsets: np.ndarray = rows.indptr) -> InputError:
            return InputError(f"{name}, row {start + np.searchsorted(offsets, entry, 'right'):,}: {problem}.")

        yield counts_batch(rows.indptr, rows.indices, rows.data, vocabulary, error_at, width=matrix.shape[1])
