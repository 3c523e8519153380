"""LDA-C: each line is `N id:count ...`, with N pairs and ids from 0."""

import re
from collections.abc import Iterator

import numpy as np

from lda_cluster.errors import InputError
from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.counts import counts_batch, load_vocabulary, parse_numbers
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import LineBlock, Source
from lda_cluster.ingest.tuning import LONGEST_PAIR

FORM = "the number of pairs and then id:count pairs, as in LDA-C"


def recognises(source: Source, options: ReadOptions, in_folder: bool) -> bool:
    # SVMlight looks the same, but starts a line with a label.
    first = re.match(r"(?:\s*0[ \t]*\n)*\s*(\d{1,9})((?:[ \t]+\d+:[\d.eE+-]*)+)(\s*\n)?", source.head)
    if not first:
        return False
    return int(first[1]) == first[2].count(":") if first[3] else len(source.head) - first.end() < LONGEST_PAIR


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    vocabulary = load_vocabulary(options, source)
    for block in source.blocks():
        yield read_pairs(source, block, vocabulary, FORM)


def read_pairs(source: Source, block: LineBlock, vocabulary: list[str] | None, form: str, first_id: int = 0) -> Batch:
    starts, values = parse_numbers(source, block, form, pairs=True)
    lines = np.flatnonzero(np.diff(starts))
    lengths, stated = np.diff(starts)[lines] // 2, values[starts[lines]]
    if (lengths != stated).any():
        wrong = int((lengths != stated).argmax())
        problem = f"this line announces {stated[wrong]:.15g} id:count pairs, but holds {lengths[wrong]}"
        raise source.error(block.first_line + int(lines[wrong]), problem)
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    pairs = np.delete(values, starts[lines])

    def error_at(entry: int, problem: str) -> InputError:
        return source.error(block.first_line + int(lines[np.searchsorted(offsets, entry, "right") - 1]), problem)

    return counts_batch(offsets, pairs[0::2], pairs[1::2], vocabulary, error_at, first_id=first_id)
