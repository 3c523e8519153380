"""Each kernel against plain Python."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lda_cluster.core.texts import Texts
from lda_cluster.ingest.tokens import scanner
from lda_cluster.kernels import bisection, spans
from lda_cluster.kernels.numbers import parse_lines
from lda_cluster.kernels.tokens import count, renumber


def slow_tokens(text):
    tokens = []
    for chain in re.findall(r"[^\W_]+(?:-[^\W_]+)*", re.sub("[A-Z]", lambda letter: letter[0].lower(), text)):
        parts = chain.split("-")
        tokens.append(parts[0])
        for before, part in pairwise(parts):
            if len(before) == 1 or len(part) == 1 or (part[0].isdigit() and any(map(str.isalpha, tokens[-1]))):
                tokens[-1] += f"-{part}"
            else:
                tokens.append(part)
    return [token for token in tokens if any(map(str.isalpha, token)) and len(token.encode()) <= 200]


def scanned(batches, **options):
    one, forms, found = scanner(**options), [""], []
    for texts in map(Texts.of, batches):
        offsets, tokens, new = one.scan(texts.offsets, texts.utf8)
        forms += new
        found += [[forms[token] for token in tokens[start:stop]] for start, stop in pairwise(offsets)]
    assert forms[1:] == list(dict.fromkeys(token for tokens in found for token in tokens))
    return found


@settings(max_examples=300)
@given(st.lists(st.lists(st.text("abZ19--  .\néЖ中𐐨😀_", max_size=60), max_size=4), max_size=3))
def test_scanner_follows_the_rules(batches):
    assert scanned(batches) == [slow_tokens(text) for texts in batches for text in texts]


@given(st.lists(st.text("aB1-.é \t\n😀", max_size=40)))
def test_verbatim_scanner_cuts_only_at_white_space(texts):
    assert scanned([texts], verbatim=True) == [text.split() for text in texts]


@settings(max_examples=300)
@given(st.lists(st.text("abZ19  .%\néЖ😀", max_size=40), max_size=4))
def test_detailed_scanner_keeps_capitals_marks_and_short_whole_numbers(texts):
    def slow(text):
        for match in re.finditer(r"[^\W_]+|[^ ]", text):
            is_long_or_decimal = len(match[0]) > 3 or re.match(r"[^\w ]\d", text[match.end() :])
            yield "" if match[0].isdigit() and is_long_or_decimal else match[0]

    packed = Texts.of(texts)
    offsets, tokens, forms = scanner(detailed=True).scan(packed.offsets, packed.utf8, True)
    found = [[["", *forms][token] for token in tokens[start:stop]] for start, stop in pairwise(offsets)]
    assert found == [list(slow(f"\n{text}\n")) for text in texts]


@given(st.lists(st.lists(st.integers(-1, 5))))
def test_renumber(documents):
    ids, numbers = [id_ for document in documents for id_ in document], np.array([0, -1, -1, 1, -1, -1], np.int32)
    offsets, tokens, new = renumber(np.cumsum([0, *map(len, documents)]), np.array(ids, np.int32), numbers, 2)
    order = list(dict.fromkeys([0, 3, *(id_ for id_ in ids if id_ >= 0)]))
    assert new.tolist() == order[2:]
    expected = [[order.index(id_) for id_ in document if id_ >= 0] for document in documents]
    assert [tokens[start:stop].tolist() for start, stop in pairwise(offsets)] == expected


def test_scanner_tells_apart_many_forms_with_one_long_prefix():
    words = [f"{'x' * (number % 210)}q{number}" for number in range(20_000)]
    text = " ".join(words * 2)
    assert scanned([[text], [text]]) == [slow_tokens(text)] * 2


@given(st.lists(st.lists(st.tuples(st.integers(0, 5), st.sampled_from([0, 0.5, 1, 7])))))
def test_count(documents):
    word_of, uses = np.array([-1, 2, 0, 2, 1, -1], np.int32), np.zeros(6, np.int64)
    pairs = np.array([pair for pairs in documents for pair in pairs]).reshape(-1, 2)
    tokens, weights = pairs[:, 0].astype(np.int32), pairs[:, 1].astype(np.float32)
    offsets, words, counts = count(np.cumsum([0, *map(len, documents)]), tokens, weights, word_of, uses, 3)
    for document, (start, stop) in zip(documents, pairwise(offsets), strict=True):
        expected = Counter()
        for token, weight in document:
            if word_of[token] >= 0 and weight:
                expected[word_of[token]] += weight
        assert list(zip(words[start:stop], counts[start:stop], strict=True)) == list(expected.items())
    assert uses.tolist() == np.bincount(tokens, minlength=6).tolist()


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from([*"0179:: \t.-é", "e3", " 2:5", "9" * 16]), max_size=8).map("".join)),
    st.booleans(),
)
def test_parse_lines_accepts_exactly_the_grammar(lines, pairs):
    number = r"-?(\d+\.?\d*|\.\d+)(e\d+)?"
    grammar = rf"\s*({number}(\s+{number}:{number})*\s*)?" if pairs else rf"\s*({number}(\s+{number})*\s*)?"
    good = next((index for index, line in enumerate(lines) if not re.fullmatch(grammar, line)), len(lines))
    offsets, values = parse_lines("".join(f"{line}\n" for line in lines).encode(), len(lines), pairs)
    expected = [list(map(float, line.replace(":", " ").split())) for line in lines[:good]]
    assert [values[start:stop].tolist() for start, stop in pairwise(offsets)] == expected


@given(st.lists(st.text(), min_size=1), st.data())
def test_texts_and_their_hashes(strings, data):
    texts = Texts.of(strings)
    chosen = data.draw(st.lists(st.integers(0, len(strings) - 1)))
    assert texts.take(np.array(chosen, int)).tolist() == [strings[index] for index in chosen]
    hashes = spans.hashes(texts.offsets, texts.utf8).tolist()
    assert len(set(hashes)) == len(set(strings)) == len(set(zip(strings, hashes, strict=True)))


def test_bisection():
    random = np.random.default_rng(0)
    holds, sides = random.random((30, 12)) < 0.4, random.integers(0, 2, 30, np.uint8)
    offsets, words = np.cumsum([0, *holds.sum(axis=1)]), np.nonzero(holds)[1].astype(np.int32)
    holders, worth = np.zeros((12, 2), np.int32), np.sqrt(np.arange(6, dtype=np.float32))
    bisection.move(offsets, words, np.arange(30), sides, holders, 0)
    sides[:10] ^= 1
    bisection.move(offsets, words, np.arange(10), sides, holders, 1)
    for document, pull in enumerate(bisection.pulls(offsets, words, sides, holders, worth)):
        left, right = (holds[(sides == side) & (np.arange(30) != document)].sum(axis=0).clip(0, 5) for side in (0, 1))
        assert np.isclose(pull, (worth[right] - worth[left]) @ holds[document], atol=1e-5)
