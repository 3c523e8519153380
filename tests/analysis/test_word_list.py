"""`vocab`."""

import csv

import numpy as np
import pytest

import lda_cluster
from lda_cluster.analysis.word_list import list_words
from lda_cluster.errors import InputError
from tests.released.test_released import STORED

TEXTS = ["The tumors and tumors of a study, x ion gate", "The tumor, ion gate bone", "ion bone tumors lens skin", "ion"]


def test_every_word_has_its_status_forms_and_counts(tmp_path):
    options = {"min_df": 2, "max_df": 3, "max_words": 2, "extra_stopwords": "studies,red_cell", "keep_words": ["lens"]}
    lda_cluster.split(TEXTS, tmp_path / "corpus", **options)
    words = list_words(tmp_path / "corpus", tmp_path / "words.csv")
    assert (tmp_path / "words.csv").read_text().splitlines() == [
        "word,status,documents,tokens,forms",
        "tumors,kept,3,4,tumors 3; tumor 1",
        "gate,kept,2,2,gate 2",
        "lens,kept by --keep-words,1,1,lens 1",
        "the,stop word,,2,the 2",
        *(f"{word},stop word,,1,{word} 1" for word in ("and", "of", "a")),
        "study,extra stop word,,1,study 1",
        "red cell,stop phrase,,,",
        "x,single letter,,1,x 1",
        "ion,too common,4,4,ion 4",
        "bone,over --max-words,2,2,bone 2",
        "skin,too rare,1,1,skin 1",
    ]
    groups = {group.status: group for group in words.groups()}
    assert (groups["stop word"].words, groups["stop word"].tokens, groups["kept"].commonest) == (
        4,
        5,
        ["tumors", "gate"],
    )
    assert groups["too rare"].rule == "in under 2 documents"


def test_words_of_counts_stay_text_and_replace_no_other_file(tmp_path):
    lda_cluster.split(np.array([[1, 2.5, 0]]), tmp_path / "corpus", vocab=["the", "=1+1", "ion"], stopwords="english")
    list_words(tmp_path / "corpus", tmp_path / "words.csv")
    rows = list(csv.reader((tmp_path / "words.csv").read_text().splitlines()))
    assert [row[:4] for row in rows[1:]] == [
        ["'=1+1", "kept", "1", "2.5"],
        ["ion", "kept", "0", "0"],
        ["the", "stop word", "1", "1"],
    ]
    (tmp_path / "mine.csv").write_text("word\nion\n")
    with pytest.raises(InputError, match="already exists"):
        list_words(tmp_path / "corpus", tmp_path / "mine.csv")


@pytest.mark.parametrize("folder", ["corpus", "home/current"])
def test_a_released_corpus_shows_what_it_holds(folder):
    words = list_words(STORED / folder)
    kept = [word for word in words if word.status == "kept"]
    assert all(word.tokens and not word.forms for word in kept) and not words.counts_forms
    assert len(kept) == lda_cluster.load(STORED / folder.replace("corpus", "auto")).trained.model.n_words
    assert ("the", "stop word", None, None, {}) in list(words)
