"""BibTeX. An entry's fields are its columns, with LaTeX's accents and symbols as characters."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.columns import object_batches
from lda_cluster.ingest.formats.objects import in_groups
from lda_cluster.ingest.limits import RECORD_LIMIT, RECORD_NODE_LIMIT, TOO_LONG
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source

ENTRY_START = re.compile(r"\n(?=@[A-Za-z]+ ?\{)")
# One macro at a time. Given a whole field, the library would drop all that follows a bare %, as in "5% of".
MACRO = re.compile(
    r"""\\(?: ['"^`~=.] (?: \{\\?[A-Za-z]\} | \\[ij]\b\ ? | [A-Za-z] )  # an accent and its letter
           | [cuvHkr] (?: \{\\?[A-Za-z]\} | \ [A-Za-z] )
           | (?:ss|aa|AA|ae|AE|oe|OE|[oOlLij])\b\ ?  # a letter, whose name a space ends
           | [A-Za-z]+ | . )""",
    re.VERBOSE,
)
GROUPING = str.maketrans({"{": "", "}": "", "~": " "})
VERBATIM = ("url", "doi", "file")
# A macro for a letter or symbol gives at most this many characters. A longer result, such as a date, is dropped.
LONGEST_SYMBOL = 3


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    return object_batches(source, in_groups(source, _entries(source)), options)


def _sections(source: Source) -> Iterator[tuple[int, str]]:
    """Runs of whole entries, each with its first line."""
    line, waiting = 1, ""
    for block in source.blocks():
        waiting += "\n".join([*source.decode(block), ""])
        if len(waiting) > RECORD_LIMIT or sum(map(waiting.count, "{=@")) > RECORD_NODE_LIMIT:
            raise source.error(line, f"{TOO_LONG} or {RECORD_NODE_LIMIT:,} fields and braces")
        if end := max((found.end() for found in ENTRY_START.finditer(waiting)), default=0):
            yield line, waiting[:end]
            line, waiting = line + waiting.count("\n", 0, end), waiting[end:]
    yield line, waiting


def _entries(source: Source) -> Iterator[dict[str, Any]]:
    from bibtexparser import model, parse_string

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # its failures are raised below
    abbreviations: dict[str, str] = {}
    for line, section in _sections(source):
        for block in parse_string(section).blocks:
            # A repeated key or field still has a whole entry.
            while isinstance(block, model.ParsingFailedBlock) and block.ignore_error_block:
                block = block.ignore_error_block
            if isinstance(block, model.ParsingFailedBlock):
                raise source.error(line + (block.start_line or 0), "this BibTeX entry is malformed or cut short")
            if isinstance(block, model.String):
                abbreviations[block.key] = block.value
            elif isinstance(block, model.Entry):
                fields: dict[str, list[str]] = {"citation key": [block.key], "entry type": [block.entry_type]}
                for field in block.fields:
                    name, value = field.key.lower(), abbreviations.get(field.value, field.value)
                    fields.setdefault(name, []).append(value.strip('{}"') if name in VERBATIM else _as_text(value))
                yield {name: "; ".join(values) for name, values in fields.items()}


def _as_text(latex: str) -> str:
    if latex[:1] == latex[-1:] == '"':
        latex = latex[1:-1]
    return " ".join(
        MACRO.sub(lambda macro: _character(macro[0][:2] + macro[0][2:].rstrip()), latex).translate(GROUPING).split()
    )


@lru_cache(10_000)
def _character(macro: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    # Empty arguments, for a macro such as \textit whose own follow it in the text.
    try:
        text = LatexNodes2Text().latex_to_text(macro + "{}{}{}")
    except Exception:  # from its rule for a macro such as \href, which stands for no character
        return " "
    return text if len(text) <= LONGEST_SYMBOL else " "
