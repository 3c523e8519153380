"""MALLET's import lines: a name, a label, then the text."""

import re
from collections.abc import Iterator

from lda_cluster.ingest.batch import Batch, Record, batches_of
from lda_cluster.ingest.columns import IDS, plain_name
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.tables import QUESTION_ENDINGS, is_word_above_numbers
from lda_cluster.ingest.tuning import MALLET_SAMPLE_LINES

# Tabs let a name or a label hold spaces. Otherwise MALLET's own rule holds.
TABBED = re.compile(r"([^\t]*)\t([^\t]*)\t(.*)")
SPACED = re.compile(r"\s*([^\s,]+)[\s,]+([^\s,]+)[\s,]*(.*)")


def recognises(source: Source, options: ReadOptions, in_folder: bool) -> bool:
    # Three columns whose first row already holds text, so that it is no header.
    lines = [line for line in source.head.split("\n", MALLET_SAMPLE_LINES)[:MALLET_SAMPLE_LINES] if line.strip()]
    return (
        (not in_folder or source.suffix == ".tsv")
        and not options.text_column
        and bool(lines and re.fullmatch(r"\S+\t\S+\t *(\S+ +){3}[^\t]+", lines[0]))
        and all(line.count("\t") >= 2 for line in lines[:-1])
        and not _starts_with_header(lines)
    )


def _starts_with_header(lines: list[str]) -> bool:
    """A survey's header has a long question too, but above numbered rows it starts with a name such as `respondent`."""
    first, *others = (line.partition("\t")[0] for line in lines)
    is_numbered = is_word_above_numbers(first, others)
    return plain_name(first) in IDS or (is_numbered and lines[0].rstrip().endswith(QUESTION_ENDINGS))


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    source.note("this is read as MALLET's lines of name, label and text")
    return batches_of(_records(source, numbered=options.id_column == "none"))


def _records(source: Source, *, numbered: bool) -> Iterator[Record]:
    tabbed = all(
        line.count("\t") >= 2
        for line in source.head.split("\n", MALLET_SAMPLE_LINES)[:MALLET_SAMPLE_LINES][:-1]
        if line.strip()
    )
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        if match := (tabbed and TABBED.match(line)) or SPACED.match(line):
            yield "" if numbered else match[1].strip(), match[3], {"label": match[2]}
        else:
            raise source.error(number, "this line should hold a name, a label and the text")
