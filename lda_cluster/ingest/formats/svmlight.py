"""SVMlight: each line is `label id:count ...`. MALLET writes words in place of the ids."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lda_cluster.ingest.batch import Batch
from lda_cluster.ingest.counts import load_vocabulary
from lda_cluster.ingest.formats.ldac import read_pairs
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.source import Source

FORM = "SVMlight: a label, then id:count pairs"
NAME = re.compile(r"(?<!\S)(\S+):(?=[^\s:]+(?!\S))")


def recognises(source: Source, options: ReadOptions) -> bool:
    pairs = r"(?:\s*#.*\n)*\s*[^\s:]+(?:[ \t]+[^\s:]+:[\d.eE+-]+){2,}[ \t]*(?:#.*)?\n"
    return source.suffix in (".svmlight", ".svm", ".libsvm") or bool(re.match(pairs, source.head))


def read(source: Source, options: ReadOptions) -> Iterator[Batch]:
    return read_svmlight(source, options, first_id=1 if options.format else None)


def _split_line(line: str) -> tuple[str, str] | None:
    """The label and the pairs, or None for a line without a document."""
    line = line.partition(" # ")[0].partition("\t#")[0].strip()
    if not line or line.startswith("#"):
        return None
    label, *rest = line.split(None, 1)
    label, pairs = ("", line) if ":" in label else (label, "".join(rest))
    return label, "".join(pairs.split(None, 1)[1:]) if pairs.startswith("qid:") else pairs


def read_svmlight(source: Source, options: ReadOptions, first_id: int | None) -> Iterator[Batch]:
    """Each block is rewritten as LDA-C, line for line."""
    words: dict[str, int] = {}
    vocabulary: list[str] | None = None
    named, guessed, highest = None, first_id is None, -1

    def word_id(match: re.Match[str]) -> str:
        return f"{words.setdefault(match[1], len(words))}:"

    for block in source.blocks():
        lines = list(map(_split_line, source.decode(block)))
        pairs = [line[1] if line else None for line in lines]
        if named is None:
            start = " " + " ".join(filter(None, pairs))
            first_names = NAME.findall(start[:2000])
            named = 2 * sum(name.isdigit() for name in first_names) < len(first_names)
            vocabulary = [] if named else load_vocabulary(options, source)
            first_id = 0 if named or first_id == 0 or (guessed and " 0:" in start) else 1
            source.note("SVMlight with " + ("words in place of ids" if named else f"word ids from {first_id}"))
        if named and vocabulary is not None:
            pairs = [text and NAME.sub(word_id, text) for text in pairs]
            vocabulary += list(words)[len(vocabulary) :]
        else:
            pairs = [text and text.partition("#")[0] for text in pairs]
        data = "".join("\n" if text is None else f"{text.count(':')} {text}\n" for text in pairs).encode()
        if first_id and (zero := data.find(b" 0:")) >= 0:
            line = block.first_line + data.count(b"\n", 0, zero)
            raise source.error(line, "word ids seemed to start at 1, but here is a 0. Give --format svmlight-0")
        batch = read_pairs(source, replace(block, data=data), vocabulary, FORM, first_id or 0)
        highest = max(highest, batch.bags.words.max(initial=-1) if batch.bags else -1)
        yield replace(batch, columns={"label": [line[0] for line in lines if line]})
    if guessed and first_id and highest + 1 < len(vocabulary or ()):
        raise source.error(None, "word ids may start at 1 or at 0. Give --format svmlight or --format svmlight-0")
