"""SVMlight: each line is `label id:count ...`. MALLET writes words in place of the ids."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.counts import load_vocabulary
from lda_cluster.ingest.formats.ldac import read_pairs
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import LineBlock, Source
from lda_cluster.ingest.tuning import SVMLIGHT_SAMPLE_CHARACTERS, SVMLIGHT_SAMPLE_LINES
from lda_cluster.ingest.unpacking import temporary_copy

FORM = "a label and then id:count pairs, as in SVMlight"
CHOICE = "Give --format svmlight for ids from 1, or --format svmlight-0 for ids from 0"
NAME = re.compile(r"(?<!\S)(\S+):(?=[^\s:]+(?!\S))")
STATED_BASE = re.compile(r"^# Column indices are (zero|one)-based", re.MULTILINE)  # scikit-learn's header
BLANKS_TO_SPACES = bytes.maketrans(b"\t\n", b"  ")


def recognises(source: Source, options: ReadOptions, in_folder: bool) -> bool:
    pairs = r"(?:\s*#.*\n)*\s*[^\s:]+(?:[ \t]+[^\s:]+:[\d.eE+-]+){2,}[ \t]*(?:#.*)?\n"
    return not in_folder and bool(re.match(pairs, source.head))


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    if options.format:
        return read_svmlight(source, options, first_id=1)
    stated = STATED_BASE.search(source.head)
    return read_svmlight(source, options, first_id=int(stated[1] == "one") if stated else None)


def _label_and_pairs(line: str) -> tuple[str, str] | None:
    """The label and the pairs, or None for a line without a document."""
    line = line.partition(" # ")[0].partition("\t#")[0].strip()
    if not line or line.startswith("#"):
        return None
    label, *rest = line.split(None, 1)
    label, pairs = ("", line) if ":" in label else (label, "".join(rest))
    return label, "".join(pairs.split(None, 1)[1:]) if pairs.startswith("qid:") else pairs


def read_svmlight(source: Source, options: ReadOptions, first_id: int | None) -> Iterator[Batch]:
    """Without `first_id`, the file must show it."""
    blocks = source.blocks()
    if (first := next(blocks, None)) is None:
        return
    blocks = chain([first], blocks)
    if _has_words(source.decode(first)):
        source.note("this is read as SVMlight with words in place of ids")
        yield from _word_batches(source, blocks)
        return
    vocabulary = load_vocabulary(options, source)

    def undecided() -> Iterator[bytes]:
        nonlocal first_id
        while first_id is None:
            if (block := next(blocks, None)) is None:
                raise source.error(None, f"word ids may start at 1 or at 0. {CHOICE}")
            first_id = _first_id_shown(block, vocabulary)
            yield block.data

    # The input may be a pipe, so what comes before the evidence waits in a file.
    with temporary_copy(source, undecided()) as copy:
        assert first_id is not None
        source.note(f"this is read as SVMlight with word ids from {first_id}")
        for block in chain(Source(source.name, copy, "utf-8").blocks(), blocks):
            yield _batch(source, block, lambda pairs: pairs.partition("#")[0], vocabulary, first_id)


def _has_words(lines: list[str]) -> bool:
    start = " ".join(line[1] for line in islice(filter(None, map(_label_and_pairs, lines)), SVMLIGHT_SAMPLE_LINES))
    names = NAME.findall(start[:SVMLIGHT_SAMPLE_CHARACTERS])
    return 2 * sum(name.isdigit() for name in names) < len(names)


def _first_id_shown(block: LineBlock, vocabulary: list[str] | None) -> int | None:
    """Id 0 occurs only where ids start at 0, and an id as high as the number of words only where they start at 1."""
    pairs = b" " + re.sub(rb"#.*", b"", block.data).translate(BLANKS_TO_SPACES)
    if b" 0:" in pairs:
        return 0
    return 1 if vocabulary and b" %d:" % len(vocabulary) in pairs else None


def _word_batches(source: Source, blocks: Iterable[LineBlock]) -> Iterator[Batch]:
    ids: dict[str, int] = {}
    vocabulary: list[str] = []

    def word_id(match: re.Match[str]) -> str:
        if (word := match[1]) not in ids:
            ids[word] = len(vocabulary)
            vocabulary.append(word)
        return f"{ids[word]}:"

    return (_batch(source, block, partial(NAME.sub, word_id), vocabulary, 0) for block in blocks)


def _batch(
    source: Source, block: LineBlock, numeric: Callable[[str], str], vocabulary: list[str] | None, first_id: int
) -> Batch:
    """The block is rewritten as LDA-C, line for line. `numeric` leaves only id:count in a line's pairs."""
    lines = list(map(_label_and_pairs, source.decode(block)))
    pairs = [numeric(line[1]) if line else None for line in lines]
    data = "".join("\n" if text is None else f"{text.count(':')} {text}\n" for text in pairs).encode()
    if first_id and (zero := data.find(b" 0:")) >= 0:
        line = block.first_line + data.count(b"\n", 0, zero)
        raise source.error(line, f"word ids were taken to start at 1, but here is a 0. Check --vocab. {CHOICE}")
    batch = read_pairs(source, replace(block, data=data), vocabulary, FORM, first_id)
    return replace(batch, columns={"label": [line[0] for line in lines if line]})
