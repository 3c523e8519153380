"""The three text files in which MALLET gives a whole model."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from lda_cluster.analysis.importing.foreign import Foreign, from_smoothed_counts, require_topic_count, require_weights
from lda_cluster.ingest.limits import WORD_LIMIT
from lda_cluster.ingest.source import Block, Source
from lda_cluster.kernels import spans, sparse
from lda_cluster.kernels.numbers import parse_lines
from lda_cluster.progress import progress
from lda_cluster.store.rows import Rows
from lda_cluster.store.texts import Texts

USUAL_BETA = 0.01  # MALLET's default
STATE_HEADER = re.compile(rb"#doc source pos typeindex type topic *\n#alpha : (.*)\n#beta : (.*)\n")
COUNTS_LINE = re.compile(r"(\d+) (.+?)((?: \d{1,9}:\d{1,15})*) *", re.ASCII)
NO_SOURCE = np.frombuffer(b" NA ", np.uint8)


class Lines:
    """A block's lines with the places of their separators, since a state file has a line for every token."""

    def __init__(self, source: Source, block: Block, separator: str, form: str) -> None:
        self._source, self._block, self._form = source, block, form
        self.data = np.frombuffer(block.data, np.uint8)
        # The places of separators and line ends, and which of them are each line's first and its end.
        self.marks = np.flatnonzero((self.data == ord(separator)) | (self.data == ord("\n")))
        ends = np.flatnonzero(self.data[self.marks] == ord("\n"))
        firsts = np.append(0, ends[:-1] + 1)
        starts = np.append(0, self.marks[ends[:-1]] + 1)
        self._filled = np.flatnonzero(starts < self.marks[ends])
        self.firsts, self.ends, self.starts = firsts[self._filled], ends[self._filled], starts[self._filled]

    def __len__(self) -> int:
        return len(self.ends)

    def require(self, sound: np.ndarray, problem: str | None = None) -> None:
        """`sound` has an entry for each line that is not blank."""
        if not sound.all():
            line = self._block.first_line + int(self._filled[sound.argmin()])
            raise self._source.error(line, problem or f"expected {self._form}")

    def two_numbers(self, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each line: the field between these places, and the last one."""
        edges = (starts, self.marks[self.ends - 1] + 1), (stops + 1, self.marks[self.ends] + 1)
        _, text = spans.gather(self.data, *(np.column_stack(pair).ravel() for pair in edges))
        offsets, values = parse_lines(text.tobytes(), len(self), False)
        self.require(np.append(np.diff(offsets) == 2, len(offsets) > len(self)))
        return values[::2], values[1::2]

    def words(self, marks: np.ndarray) -> Texts:
        """What stands between these marks and the last field."""
        return Texts(*spans.gather(self.data, self.marks[marks] + 1, self.marks[self.ends - 1]))

    def decoded(self, words: Texts) -> list[str]:
        try:
            return words.tolist()
        except UnicodeDecodeError:
            self._source.decode(self._block)  # names the line
            raise


def _is_index(values: np.ndarray, limit: int) -> np.ndarray:
    return (values >= 0) & (values < limit) & (values == np.floor(values))


class Alphabet:
    """The words of ids that come in any order, and again and again."""

    def __init__(self) -> None:
        self.words: dict[int, str] = {}
        self._hashes = np.zeros(0, np.uint64)  # by id; 0 until it is met

    def add(self, lines: Lines, ids: np.ndarray, words: Texts, problem: str) -> None:
        """`problem` is that of a line whose id had another word before."""
        hashes = spans.hashes(words.offsets, words.utf8) | np.uint64(1)
        self._hashes = np.pad(self._hashes, (0, max(0, ids.max() + 1 - len(self._hashes))))
        unmet = np.flatnonzero(self._hashes[ids] == 0)
        new, first = np.unique(ids[unmet], return_index=True)
        self._hashes[new] = hashes[unmet[first]]
        self.words.update(zip(new.tolist(), lines.decoded(words.take(unmet[first])), strict=True))
        lines.require(self._hashes[ids] == hashes, problem)


def _state_header(source: Source) -> tuple[np.ndarray, float, Iterator[Block]]:
    """α, β and the rest of the file."""
    blocks = source.blocks()
    first = next(blocks)
    # A header of many topics may be longer than the first block.
    first = Block(1, first.lines + more.lines, first.data + more.data) if (more := next(blocks, None)) else first
    try:
        if not (header := STATE_HEADER.match(first.data)):
            raise ValueError
        alpha, beta = np.array(header[1].split(), float), float(header[2])
    except ValueError as error:
        raise source.error(2, "expected '#alpha :' with a number for each topic, and then '#beta :'") from error
    require_topic_count(source.name, len(alpha))
    return alpha, beta, chain([Block(4, first.lines - 3, first.data[header.end() :])], blocks)


def _tokens(lines: Lines, n_topics: int, alphabet: Alphabet) -> tuple[np.ndarray, np.ndarray]:
    """Each line's word id and topic."""
    separators = lines.ends - lines.firsts
    lines.require(separators >= 5)
    after_id = lines.ends - 2
    if len(wide := np.flatnonzero(separators > 5)):
        # Nothing is quoted. Further spaces are in the source, if there is one, and otherwise in the word.
        following = lines.data[lines.marks[lines.firsts[wide], None] + np.arange(len(NO_SOURCE))]
        wide = wide[(following == NO_SOURCE).all(axis=1)]
        after_id[wide] = lines.firsts[wide] + 3
    ids, topics = lines.two_numbers(lines.marks[after_id - 1] + 1, lines.marks[after_id])
    lines.require(_is_index(ids, WORD_LIMIT))
    lines.require(_is_index(topics, n_topics), f"the topic must be from 0 to {n_topics - 1}, as '#alpha' says")
    ids = ids.astype(np.int64)
    alphabet.add(lines, ids, lines.words(after_id), "an earlier line gives this typeindex another word")
    return ids, topics.astype(np.int64)


def read_state(source: Source) -> Foreign:
    alpha, beta, blocks = _state_header(source)
    alphabet, documents = Alphabet(), None
    length, tallies = 0, []
    with progress("Reading", "tokens") as advance:
        for block in filter(lambda block: block.data.strip(), blocks):
            lines = Lines(source, block, " ", "the fields doc, source, pos, typeindex, type and topic")
            ids, topics = _tokens(lines, len(alpha), alphabet)
            if ids.max() >= length:  # a tally cannot grow
                length = 2 * int(ids.max()) + 1
                tallies.append(sparse.Tally(length, len(alpha)))
            tallies[-1].add(ids, topics, np.ones(len(ids), np.int64))
            last = block.data[lines.starts[-1] : lines.marks[lines.firsts[-1]]]
            documents = int(last) + 1 if last.isdigit() else None
            advance(len(ids))
    if not tallies:
        raise source.error(None, "this state file lists no tokens")
    parts = [Rows(*sparse.drain([tally], 0, tally.blocks), len(alpha)) for tally in tallies]
    entries = zip(*((part.row_indices(), part.topics, part.counts) for part in parts), strict=True)
    word_ids, topics, counts = map(np.concatenate, entries)
    used = sorted(alphabet.words)
    rows = Rows.from_entries(word_ids, topics, counts, (length, len(alpha))).take(np.array(used))
    words = [alphabet.words[id_] for id_ in used]
    return Foreign("MALLET's state", rows, 1.0, beta, words=words, alpha=alpha, documents=documents)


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


def read_weights(source: Source) -> Foreign:
    alphabet, ids, parts = Alphabet(), [-1], []
    lengths = [0]  # the lines of each of those topics so far
    for block in filter(lambda block: block.data.strip(), source.blocks()):
        lines = Lines(source, block, "\t", "a topic, a word and a weight, with tabs between them")
        lines.require(lines.ends - lines.firsts >= 2)
        topics, weights = lines.two_numbers(lines.starts, lines.marks[lines.firsts])
        lines.require(_is_index(topics, np.iinfo(np.int32).max))
        steps = np.diff(topics, prepend=ids[-1])
        lines.require(steps >= 0, "the lines must be in order of topic")
        runs = np.diff(np.flatnonzero(steps), prepend=0, append=len(lines)).tolist()
        places = np.concatenate([lengths[-1] + np.arange(runs[0]), *map(np.arange, runs[1:])])
        alphabet.add(lines, places, lines.words(lines.firsts), "every topic must list the same words in the same order")
        ids += topics[steps > 0].astype(int).tolist()
        lengths[-1:] = [lengths[-1] + runs[0], *runs[1:]]
        parts.append(weights.copy())
    for id_, length in zip(ids[1:], lengths[1:], strict=True):
        if length < len(alphabet.words):
            raise source.error(None, f"topic {id_} lists only {length:,} of the {len(alphabet.words):,} words")
    table = np.concatenate(parts).reshape(len(ids) - 1, -1)
    require_weights(source.name, table)
    foreign = from_smoothed_counts("MALLET's topic-word weights", table)
    return replace(foreign, words=list(alphabet.words.values()), topic_ids=np.array(ids[1:]))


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
