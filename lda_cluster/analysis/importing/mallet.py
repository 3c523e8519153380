"""The three text files in which MALLET gives a whole model."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, groupby

import numpy as np

from lda_cluster.analysis.importing.foreign import Foreign, from_smoothed_counts, require_topic_count, require_weights
from lda_cluster.core.rows import Rows, add_rows
from lda_cluster.core.texts import Texts
from lda_cluster.ingest.limits import WORD_LIMIT
from lda_cluster.ingest.source import LineBlock, Source
from lda_cluster.kernels import spans, sparse
from lda_cluster.kernels.mallet import parse_state
from lda_cluster.kernels.numbers import parse_lines
from lda_cluster.progress import progress

USUAL_BETA = 0.01  # MALLET's default
STATE_HEADER = re.compile(rb"#doc source pos typeindex type topic *\n#alpha : (.*)\n#beta : (.*)\n")
COUNTS_LINE = re.compile(r"(\d+) (.+?)((?: \d{1,9}:\d{1,15})*) *", re.ASCII)


class State:
    """The counts and words of a state file's lines, a block at a time."""

    def __init__(self, source: Source, n_topics: int) -> None:
        self._source, self._n_topics = source, n_topics
        self.documents = 0
        self.words: dict[int, str] = {}  # by id
        self._hashes = np.zeros(0, np.uint64)  # of those words; 0 until an id is met
        self._tallies: list[sparse.Tally] = []

    def add(self, block: LineBlock) -> None:
        fields, hashes = parse_state(block.data, block.lines)
        documents, ids, topics, starts, stops = fields

        def require(sound: np.ndarray, problem: str) -> None:
            if not sound.all():
                raise self._source.error(block.first_line + block.data.count(b"\n", 0, stops[sound.argmin()]), problem)

        form = "expected the fields doc, source, pos, typeindex, type and topic"
        require((fields[:3].min(axis=0) >= 0) & (ids < WORD_LIMIT), form)
        require(topics < self._n_topics, f"the topic must be from 0 to {self._n_topics - 1}, as '#alpha' says")
        if (highest := ids.max(initial=0)) >= len(self._hashes):
            self._hashes = np.pad(self._hashes, (0, 2 * highest + 1 - len(self._hashes)))
            self._tallies.append(sparse.Tally(len(self._hashes), self._n_topics))  # a tally cannot grow
        hashes |= np.uint64(1)
        unmet = np.flatnonzero(self._hashes[ids] != hashes)
        new, first = np.unique(ids[unmet], return_index=True)
        if len(unmet):
            first = unmet[first]
            known, given = self._hashes[new], hashes[first]
            self._hashes[new] = np.where(known, known, given)
            require(self._hashes[ids] == hashes, "an earlier line gives this typeindex another word")
            try:
                words = Texts(*spans.gather(np.frombuffer(block.data, np.uint8), starts[first], stops[first])).tolist()
            except UnicodeDecodeError:
                self._source.decode(block)  # names the line
                raise
            self.words.update(zip(new.tolist(), words, strict=True))
        self._tallies[-1].add(ids, topics, np.ones(len(ids), np.int64))
        self.documents = max(self.documents, int(documents.max(initial=-1)) + 1)

    def rows(self) -> Rows:
        """Of the words that were met, in order of id."""
        parts = [Rows(*sparse.drain([tally], 0, tally.blocks), self._n_topics) for tally in self._tallies]
        rows = add_rows([part.placed_at(np.arange(len(part)), len(self._hashes)) for part in parts])
        return rows.take(np.flatnonzero(self._hashes))


def _state_header(source: Source) -> tuple[np.ndarray, float, Iterator[LineBlock]]:
    """α, β and the rest of the file."""
    blocks = source.blocks()
    first = next(blocks)
    # A header of many topics may be longer than the first block.
    first = LineBlock(1, first.lines + more.lines, first.data + more.data) if (more := next(blocks, None)) else first
    try:
        if not (header := STATE_HEADER.match(first.data)):
            raise ValueError
        alpha, beta = np.array(header[1].split(), float), float(header[2])
    except ValueError as error:
        raise source.error(2, "expected '#alpha :' with a number for each topic, and then '#beta :'") from error
    require_topic_count(source.name, len(alpha))
    return alpha, beta, chain([LineBlock(4, first.lines - 3, first.data[header.end() :])], blocks)


def read_state(source: Source) -> Foreign:
    alpha, beta, blocks = _state_header(source)
    state = State(source, len(alpha))
    with progress("Reading", "tokens") as advance:
        for block in blocks:
            state.add(block)
            advance(block.lines)
    if not state.words:
        raise source.error(None, "this state file lists no tokens")
    words = [word for _, word in sorted(state.words.items())]
    return Foreign("MALLET's state", state.rows(), 1.0, beta, words=words, alpha=alpha, documents=state.documents)


def read_counts(source: Source) -> Foreign:
    words: list[str] = []
    pairs = []
    for number, line in enumerate(source.lines(), 1):
        if (found := COUNTS_LINE.fullmatch(line)) and found[1] == str(len(words)):
            words.append(found[2])
            pairs.append(found[3])
        elif line.strip():
            raise source.error(number, f"expected the id {len(words)}, a word, and pairs such as 3:17")
    topics, counts = np.array("".join(pairs).replace(":", " ").split(), np.int64).reshape(-1, 2).T
    require_topic_count(source.name, n_topics := int(topics.max(initial=-1)) + 1)
    word_ids = np.repeat(np.arange(len(words)), [each.count(":") for each in pairs])
    rows = Rows.from_entries(word_ids, topics, counts, (len(words), n_topics))
    return Foreign("MALLET's word-topic counts", rows, 1.0, USUAL_BETA, words=words)


def _weights_by_topic(source: Source) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each run of lines of one topic: its id, words and weights."""
    topic, fields = "", list[str]()
    for block in source.blocks():
        lines = source.decode(block)
        filled = list(filter(str.strip, lines))
        new = "\t".join(filled).split("\t") if filled else []
        if len(new) != 3 * len(filled):
            line = lines.index(next(line for line in filled if line.count("\t") != 2))
            raise source.error(block.first_line + line, "expected a topic, a word and a weight, with tabs between")
        start = 0
        for next_topic, run in groupby(new[::3]):
            if next_topic != topic and fields:
                yield topic, fields[1::3], fields[2::3]
                fields = []
            stop = start + 3 * len(list(run))
            fields += new[start:stop]
            topic, start = next_topic, stop
    yield topic, fields[1::3], fields[2::3]


def read_weights(source: Source) -> Foreign:
    first_words: list[str] = []
    weights: dict[int, np.ndarray] = {}  # by topic id
    for topic, words, numbers in _weights_by_topic(source):
        first_words = first_words or words
        if not re.fullmatch("[0-9]{1,9}", topic) or int(topic) in weights:
            raise source.error(None, f"each topic must be a number with its lines together, and {topic!r} is not")
        if words != first_words:
            lists = f"topic {topic} lists {len(words):,} words, and the first topic {len(first_words):,}"
            raise source.error(None, f"every topic must list the same words in the same order; {lists}")
        offsets, values = parse_lines(("\n".join(numbers) + "\n").encode(), len(numbers), False)
        if not (sound := np.append(np.diff(offsets) == 1, len(offsets) > len(numbers))).all():
            raise source.error(None, f"the weight of {words[sound.argmin()]!r} in topic {topic} is not a number")
        weights[int(topic)] = values.copy()  # lets go of the parser's spare room
    table = np.array(list(weights.values()))
    require_weights(source.name, table)
    foreign = from_smoothed_counts("MALLET's topic-word weights", table)
    return replace(foreign, words=first_words, topic_ids=np.array(list(weights)))


# How each file starts.
READERS: dict[str, Callable[[Source], Foreign]] = {
    r"#doc source pos": read_state,
    r"0 [^\t\n]+ \d+:\d+ *\n|0 \S+ *\n(?=(.*\n)*\d+ .+ \d+:\d+ *\n)": read_counts,
    r"\d+\t[^\t\n]+\t[\d.Ee+-]+\n": read_weights,
}


def read_mallet(source: Source) -> Foreign | None:
    """None if it is none of the three."""
    for start, reader in READERS.items():
        if re.match(start, source.head + "\n"):
            foreign = reader(source)
            # MALLET ranks the later of two equal words first, and `topics` the earlier.
            backwards = np.arange(len(foreign.rows))[::-1]
            return replace(foreign, rows=foreign.rows.take(backwards), words=(foreign.words or [])[::-1])
    return None
