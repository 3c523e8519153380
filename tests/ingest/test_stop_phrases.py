"""A stop entry of several words drops them only where they stand together."""

import logging

import pytest

from lda_cluster.ingest.preprocessing import Preprocessing
from lda_cluster.ingest.unseen import read_unseen

TEXTS = ["The United States voted", "united workers", "solid states", "united. States", "united", "states"]
BAGS = [
    {"voted": 1},
    {"united": 1, "workers": 1},
    {"solid": 1, "states": 1},
    {"united": 1, "states": 1},
    {"united": 1},
    {"states": 1},
]


@pytest.mark.parametrize("phrases", [False, True])
@pytest.mark.parametrize("entry", ["united_states", "United States", "united-state", ["united states"]])
def test_only_the_phrase_goes(corpus_of, entry, phrases):
    texts = [*TEXTS, *(f"w{number}x united states" for number in range(20))]
    found = corpus_of(texts, extra_stopwords=entry, phrases=phrases)
    assert found.bags == BAGS + [{f"w{number}x": 1} for number in range(20)]
    assert not found.corpus.manifest.preprocessing["phrases"]


@pytest.mark.parametrize("option", ["stopwords", "extra_stopwords"])
def test_a_file_of_words_and_phrases(corpus_of, save, option):
    own = save("stop.txt", "# bone words\nBank of England\nion, gate;skin\tcell\net al. # graft too\nwon't\nnew_york\n")
    texts = ["bank of england, ion gate skin cell et al. won't new york", "bank england won bone graft york"]
    assert corpus_of(texts, **{option: own}).bags == [{}, dict.fromkeys(texts[1].split(), 1)]


def test_tokens_and_counts(corpus_of, save):
    tokens = [["New York", "New", "York", ",", "York", "New"]]
    assert corpus_of(tokens, extra_stopwords=["New York", ","]).bags == [{"York": 1, "New": 1}]
    counts, words = save("a.ldac", "4 0:1 1:1 2:1 3:1"), ["new", "york", "new york", "new_york"]
    assert corpus_of(counts, vocab=words, extra_stopwords="new york").bags == [{"new": 1, "york": 1}]


def test_doubtful_entries_are_asked_about(refusal, save):
    own = save("stop.txt", "ion\nstudy result method patient group\n")
    assert "line 2: 'study result method patient ...' may be one phrase" in refusal(TEXTS, stopwords=own)
    assert "'page 2' cannot be matched" in refusal(TEXTS, extra_stopwords="page 2")


def test_words_with_spaces_between_are_said_to_be_a_phrase(corpus_of, caplog):
    with caplog.at_level(logging.INFO, "lda_cluster"):
        assert corpus_of(["ion bone gate"], extra_stopwords="ion gate").bags == [{"ion": 1, "bone": 1, "gate": 1}]
    assert "such as 'ion gate' are phrases" in caplog.text


def test_new_text_gets_the_recorded_treatment(corpus_of):
    corpus = corpus_of(TEXTS, extra_stopwords="united_states").corpus

    def tokens(recorded):
        (batch,) = read_unseen(["United States", "united workers"], recorded, corpus.vocabulary.terms)
        return (batch.documents.stops - batch.documents.starts).tolist()

    assert tokens(corpus.manifest.preprocessing) == [0, 2]
    first_version = Preprocessing(stem="english", extra_stopwords=["states", "united"]).to_dict()
    assert first_version["version"] == 1 and "stop_phrases" not in first_version
    assert tokens(first_version) == [0, 1]
