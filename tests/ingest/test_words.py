"""From text to words: tokens, languages, phrases and pruning."""

import json
import sys
import unicodedata

import pytest

GERMAN = ["Die Häuser der Stadt sind nicht alt, aber das Haus ist es, und wir wohnen mit den Kindern in dem Haus."] * 3
CHINESE = ["我们住的酒店房间很干净", "酒店的早餐不错"]


def test_scientific_terms_survive(corpus_of):
    terms = "IL-6 IL-10 p53 CD4 CD8 BRCA1 BRCA2 immunohistochemistry"
    assert corpus_of([terms]).words == terms.lower().split()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("TNF-α, 5-HT and T-cell COVID–19", "tnf-α 5-ht t-cell covid-19"),
        ("double-blind in 1999, 3.5% or 10-20", "double blind"),
        (unicodedata.normalize("NFD", "Café") + " CAFÉ", "café"),
        ("ﬁbro\u00adsis \uff23\uff24\uff14 CO₂ Prozac™", "fibrosis cd4 co2 prozac"),
        ("the patient\u2019s nurse doesn't", "patient nurse"),
        ("read https://bit.ly/1GAF?x=yy and www.example.org/page today", "read today"),
        ("CO<sub>2</sub> &amp; caf&eacute;<p class='x'>salt</p>sugar", "co2 café salt sugar"),
        ("aged <ten years or >twenty", "aged years twenty"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("computer fire system research", "computer fire system research"),
        ("cut \ud83d emoji", "cut emoji"),
    ],
)
def test_tokens(corpus_of, text, words):
    assert corpus_of([text], stem="none", language="en").words == words.split()


@pytest.mark.parametrize(("stem", "term"), [(None, "therapy"), ("snowball", "therapi"), ("english", "therapi")])
def test_a_word_is_shown_as_its_commonest_form(corpus_of, stem, term):
    found = corpus_of(["therapies therapy", "Therapy"], stem=stem)
    assert found.corpus.vocabulary.terms.tolist() == [term]
    assert found.bags == [{"therapy": 2}, {"therapy": 1}]


def test_language_is_told_from_the_text(corpus_of):
    found = corpus_of(GERMAN)
    assert found.account.language == "german"
    assert found.bags[0] == {"Haus": 3, "Stadt": 1, "alt": 1, "wohnen": 1, "Kindern": 1}


def test_text_in_another_language_than_the_chosen_one_is_reported(corpus_of, caplog):
    corpus_of(GERMAN, language="english")
    assert "--language german" in caplog.text
    mixed = corpus_of(["the ion", "das Haus"], language="english", extra_stopwords="german")
    assert mixed.words == ["ion", "haus"]


def test_chinese_is_segmented(corpus_of):
    assert corpus_of(CHINESE).bags[1] == {"酒店": 1, "早餐": 1, "不错": 1}


def test_text_without_spaces_needs_a_segmenter(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    assert "pip install rjieba" in refusal(CHINESE)
    assert "--language chinese" in refusal(CHINESE, stem="english")
    assert "Japanese" in refusal(["これは日本語の文章です"])


def test_own_stop_words(corpus_of, save):
    text, own = ["The patients and a patient took insulin"], save("stop.txt", "\ufeffPatient\r\ntook\r\n")
    assert corpus_of(text, extra_stopwords=str(own)).words == ["insulin"]
    assert corpus_of(text, extra_stopwords="patient,took").words == ["insulin"]
    found = corpus_of(text, stopwords=str(own))
    assert found.words == ["the", "patients", "and", "insulin"]
    assert str(own) not in json.dumps(found.corpus.manifest.preprocessing)


@pytest.mark.parametrize("option", ["stem", "stopwords", "language"])
def test_unknown_language(refusal, option):
    assert "english" in refusal(["text"], **{option: "klingon"})


def test_tokenised_input_is_taken_as_it_is(corpus_of, save):
    expected = [{"The": 1, "C++": 2, "a": 1, "New_York": 1, "42": 1}]
    assert corpus_of([["The", "C++", "a", "New York", "C++", "42"]]).bags == expected
    assert corpus_of(save("a.txt", "The C++ a New_York C++ 42"), tokenised=True).bags == expected


def test_phrases(corpus_of):
    texts = [f"w{number}x blood pressure cuff v{number}x" for number in range(20)]
    found = corpus_of([*texts, "Blood. Pressure", "blood", "pressure", "blood pressures"], phrases=True)
    assert found.bags[0] == {"w0x": 1, "blood_pressure": 1, "cuff": 1, "v0x": 1}
    assert found.bags[20:] == [{"blood": 1, "pressure": 1}, {"blood": 1}, {"pressure": 1}, {"blood_pressure": 1}]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_df": 2}, "ion gate bone"),
        ({"max_df": 0.75}, "gate bone graft"),
        ({"max_df": 2}, "bone graft"),
        ({"max_words": 2}, "ion gate"),
    ],
)
def test_pruning_leaves_the_stored_counts_whole(corpus_of, options, words):
    found = corpus_of(["ion gate bone graft graft graft graft graft", "ion gate bone", "ion gate", "ion"], **options)
    assert found.words == words.split()
    assert found.corpus.shard(0).counts.sum() == 14
    assert found.account.tokens == sum(sum(bag.values()) for bag in found.bags)
    assert found.account.empty == found.bags.count({})


def test_nothing_left(refusal):
    assert "--min-df" in refusal(["ion gate"], min_df=2)
    assert "stop words" in refusal(["the of", ""])
    assert "no documents" in refusal([])
