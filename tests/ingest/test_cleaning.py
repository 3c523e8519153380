"""Stripping, patterns, replacements and words to keep; and the texts as they were before."""

import io
import json
import sys

import numpy as np
import openpyxl
import pytest

from lda_cluster.errors import InputError
from lda_cluster.ingest.cleaning import strip_mail
from lda_cluster.ingest.options import TextOptions
from lda_cluster.ingest.originals import original_texts
from lda_cluster.ingest.preprocessing_choice import choose_preprocessing
from lda_cluster.ingest.unseen import read_unseen
from lda_cluster.store.corpus import Corpus
from tests.ingest.test_distinct_words import words_of
from tests.ingest.test_files import write
from tests.released.test_released import STORED

POST = """From: ann@example.org (Ann)
Subject: Re: Ion gates
Article-I.D.: 7
Organization: Example
 University

In article <1@example.org> bob@example.org (Bob)
writes:
> Bones heal.
|> Do they?
They open: ask cy@example.org today.
--
Ann, who signs
"""
TABLE = {"heart attack": "myocardial_infarction", "MI": "myocardial_infarction", "quality of life": ""}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (POST, "Ion gates They open: ask today."),
        ("Yes.\nOn 2 May 2020, Bob <b@example.org>\nwrote:\n> No.", "Yes."),
        ("Yes.\n-----Original Message-----\nFrom: Bob\nNo.", "Yes."),
        ("Yes.\nM" + "8" * 60 + "\nend", "Yes. end"),
        ("Subject: taxes\nNote: as Kant writes:\nthey rise", "Subject: taxes Note: as Kant writes: they rise"),
        ("One\n--\n" + "more\n" * 20, "One --" + " more" * 20),
    ],
)
def test_what_is_left_of_mail(text, words):
    assert " ".join(strip_mail(text).split()) == words


def test_patterns_match_by_line_and_cut_no_word():
    assert (
        words_of("Ion gate\r\nFunding: bone\r\nskin 12 graft", drop_pattern=["^Funding.*e$", r"\d*"])
        == "ion gate skin graft"
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Heart attacks hurt", "myocardial_infarction hurt"),
        ("a heart-attack, or myocardial infarctions", "myocardial_infarction"),
        ("heart\r\nattack", "myocardial_infarction"),
        ("heart\n\nattack, heart. Attack", "heart attack"),
        ("an MI per mi", "myocardial_infarction mi"),
        ("quality of life and quality", "quality_of_life quality"),
        ("the White House is a white house", "white_house white house"),
        ("tumours and a tumor", "tumor"),
        ("type 2 diabetes, type 2 error", "t2d type_2 error"),
        ("new york city, new york", "nyc ny"),
        ("C++ code", "cpp code"),
        ("leaves leave", "leaf leave"),
        ("give aids for AIDS", "give help AIDS"),
    ],
)
def test_replacements(text, words):
    more = {"White House": "", "tumour": "tumor", "type 2 diabetes": "t2d", "new york": "ny", "new york city": "nyc"}
    assert words_of(text, replace=TABLE | more | {"c++": "cpp", "leaves": "leaf", "aid": "help"}) == words


def test_replacements_stay_in_their_document_and_can_be_stopped():
    assert (
        words_of("heart", "attack heart attack", replace=TABLE, tokenised=True)
        == "heart | attack myocardial_infarction"
    )
    assert words_of("bad heart attack", replace=TABLE, extra_stopwords="myocardial_infarction") == "bad"


def workbook(*rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "heart attack,infarct\ncafé noir,\n"),
        (
            "a.csv",
            'sep=;\r\nMy terms;;\r\nTo;From;Note\r\ninfarct;"heart attack";x, y\r\n;;\r\n;café noir;'.encode(
                "utf-8-sig"
            ),
        ),
        ("a.txt", "# mine\nheart  attack → infarct  # a note\n\ncafé noir\n"),
        ("a.txt", "\theart attack\tinfarct\n\tcafé noir\n".encode("utf-16")),
        ("a.txt", "heart attack=infarct\ncafé noir"),
        ("a.xlsx", workbook(["phrase", "replacement"], ["heart attack", "infarct"], ["café noir"])),
    ],
    ids=range(6),
)
def test_a_table_as_people_save_it(save, name, content):
    chosen = choose_preprocessing(TextOptions(language="english", replace=save(name, content)), [])
    assert chosen.replacements == {"heart attack": "infarct", "café noir": "café_noir"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ion,gate\na,b,c", "line 2: this row has more than two cells"),
        ("ion,gate\nion,door", "line 2: 'ion' is replaced by both"),
        ("heart attack myocardial_infarction", "stands alone"),
        ("year 1984,orwell", "cannot be matched"),
        ("ion,12", "cannot be a word"),
        ("from,to", "is empty"),
        ('"ion\ngate",door', "line 1: a quote is not closed"),
    ],
)
def test_a_doubtful_table_is_refused(save, refusal, content, message):
    assert message in refusal(["ion gate"], replace=save("table.csv", content))


@pytest.mark.parametrize("pattern", ["(ion", "*", "[[:alpha:]]", "a{99999999999}"])
def test_an_invalid_pattern_is_refused(refusal, pattern):
    assert f"'{pattern}' is not a valid regular expression" in refusal(["ion gate"], drop_pattern=pattern)


@pytest.mark.parametrize("options", [{"strip": "mail"}, {"replace": TABLE}, {"chunk": 5}])
def test_options_for_text_are_refused_for_counts(refusal, options):
    assert "the input is counts" in refusal(np.eye(2), **options)


def test_words_to_keep_escape_stop_lists_and_pruning(corpus_of, save):
    texts = ["ion gate, not in R, and DNA", "ion gate, not C++ or bone grafts"]
    keep = save("keep.csv", '"Not"\r\nR\r\nDNA\r\nC++\r\nbone graft\r\nunused\r\n')
    found = corpus_of(texts, keep_words=keep, min_df=2, max_words=1)
    assert list(map(set, found.bags)) == [{"ion", "not", "r", "dna"}, {"ion", "not", "c++", "bone_graft"}]


def test_new_text_gets_the_recorded_treatment(corpus_of):
    text = POST.replace("today", "not now, [7] after a heart attack")
    found = corpus_of([text], strip="mail", drop_pattern=r"\bask\b", keep_words=["not"], replace=TABLE)
    recorded = json.loads(json.dumps(found.corpus.manifest.preprocessing))
    (batch,) = read_unseen([text], recorded, found.corpus.vocabulary.terms)
    assert recorded["version"] == 4 and found.excerpts[0].startswith("Ion gates")
    assert {"not", "myocardial_infarction"} < set(found.words) and {"ask", "bones", "ann"}.isdisjoint(found.words)
    assert (batch.unknown_tokens.sum(), batch.documents.counts.sum()) == (0, found.account.tokens)


@pytest.fixture
def folder(tmp_path):
    rows = "key,notes,year\n" + "".join(f"k{number},Ion &amp; gate {number}. It opens.,2001\n" for number in range(3))
    write(tmp_path, {"in/a.csv": rows, "in/b.csv": "key,notes,year\nk1,Bone graft.,2002\n,No key.,2003\n"})
    return tmp_path / "in"


def test_original_texts_are_whole_and_the_latest(corpus_of, folder):
    options = {"text_column": "notes", "id_column": "key", "duplicates": "last"}
    corpus = corpus_of(folder, chunk=2, drop_pattern="gate", **options).corpus
    (folder / "0.bin").write_bytes(bytes(9))
    wanted = {"k2": "Ion &amp; gate 2. It opens.", "k1": "Bone graft.", "b.csv:2": "No key."}
    assert original_texts(corpus, list(wanted)) == wanted
    (folder / "b.csv").write_text("key,notes,year\nk1,Bone grafts.,2002\n")
    assert original_texts(corpus, ["k2"]) == {"k2": wanted["k2"]}
    with pytest.raises(InputError, match=r"has changed.*'k1'"):
        original_texts(corpus, ["k1"])
    folder.rename(folder.with_name("elsewhere"))
    with pytest.raises(InputError, match="has moved"):
        original_texts(corpus, ["k2"])


def test_a_file_that_is_a_document_is_read_alone(corpus_of, tmp_path, monkeypatch):
    write(tmp_path, {f"{number}.txt": f"{POST}{number}" for number in range(5)})
    corpus, opened = corpus_of(tmp_path, strip="mail").corpus, []
    monkeypatch.setattr("lda_cluster.ingest.originals.is_file", lambda path: not opened.append(path.name))
    assert original_texts(corpus, ["3.txt"]) == {"3.txt": f"{POST}3"}
    assert opened == ["3.txt"]


def test_input_that_cannot_be_read_again_is_named(corpus_of, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(b"ion gate\n"))))
    corpora = {
        "in memory": corpus_of(["ion gate"]).corpus,
        "standard input": corpus_of("-").corpus,
        "counts": corpus_of(np.eye(2)).corpus,
        "earlier release": Corpus(STORED / "corpus"),
    }
    for cause, corpus in corpora.items():
        with pytest.raises(InputError, match=cause):
            original_texts(corpus, ["1"])
