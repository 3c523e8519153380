"""Files that are easily misread: each gives all of its documents, or a question."""

import tarfile

import numpy as np
import pandas as pd
import pytest

from lda_cluster.ingest.tuning import HEAD_BYTES
from tests.ingest.test_bibliographies import article, pubmed


def numbered(word, count, start=1):
    return "id,text\n" + "".join(f"{number},{word}\n" for number in range(start, start + count))


@pytest.mark.parametrize(("first", "second", "start"), [(20, 80, 1), (80, 5, 0)])
def test_files_that_number_their_rows_do_not_replace_each_other(refusal, corpus_of, save, first, second, start):
    files = [save("a.csv", numbered("ion", first, start)), save("b.csv", numbered("gate", second, start))]
    assert "--duplicates keep" in refusal(files)
    assert corpus_of(files, duplicates="keep").account.documents == first + second


def test_a_later_export_of_the_same_rows_revises(corpus_of, save):
    later = numbered("ion", 30).replace("\n7,ion", "\n7,gate")
    found = corpus_of([save("a.csv", numbered("ion", 20)), save("b.csv", later)])
    assert (found.account.documents, found.bags[6]) == (30, {"gate": 1})


def test_deleting_an_old_version_leaves_the_new_one(corpus_of, save):
    second = article(1, "gate").replace('Version="1"', "").replace("<PMID", '<PMID Version="2"')
    files = [save("a.xml", pubmed(article(1, "ion"), second)), save("b.xml", pubmed(deleted=[1]))]
    found = corpus_of(files)
    assert (found.ids, found.bags) == (["1.2"], [{"gate": 1}])


def test_a_tar_is_read_in_order_of_name(corpus_of, save):
    path = save("all.tgz", "")
    with tarfile.open(path, "w:gz") as archive:
        archive.add(save("b.xml", pubmed(deleted=[1])), "b.xml")
        archive.add(save("a.xml", pubmed(article(1, "ion"), article(2, "gate"))), "a.xml")
    assert corpus_of(path).ids == ["2"]


@pytest.mark.parametrize(
    ("name", "content", "bags"),
    [
        ("a.json", '{"review": "Battery died", "tags": ["phone", "power"]}', [{"battery": 1, "died": 1}]),
        ("a.ris", "TY  - JOUR\nAB  - \nN2  - ion\nER  - \n", [{"ion": 1}]),
        ("a.ris", "TY  - JOUR\nAB  - ion\nHR - 1.4 gate\nbone\nER  - \n", [{"ion": 1, "HR": 1, "gate": 1, "bone": 1}]),
        ("a.mallet", "1 x ion\n2 x gate\tbone\tskin\n", [{"ion": 1}, {"gate": 1, "bone": 1, "skin": 1}]),
        ("a.txt", " " * (HEAD_BYTES - 4) + "café\n", [{"café": 1}]),
    ],
    ids=["tags", "empty tag", "wrapped line", "tabs in text", "split character"],
)
def test_all_text_is_kept(corpus_of, save, name, content, bags):
    assert corpus_of(save(name, content), stem="none").bags == bags


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", 'id\ttext\n1\t"Great phone\n2\tbattery died\n3\tthe screen is 15"\n', "line 2: a quote"),
        ("a.csv", "1,pos,Great phone\n2,neg,The battery died in two days\n", "a header or a document"),
    ],
)
def test_a_doubtful_row_is_asked_about(refusal, save, name, content, message):
    assert message in refusal(save(name, content))


def test_the_first_word_id_is_asked_for_where_either_fits(refusal, corpus_of, save):
    path, vocab = save("a.svm", "0 1:3 2:1\n"), save("words", "ion\ngate\nbone\n")
    assert "svmlight-0" in refusal(path, vocab=vocab)
    assert corpus_of(path, vocab=vocab, format="svmlight").bags == [{"ion": 3, "gate": 1}]
    assert corpus_of(path, vocab=vocab, format="svmlight-0").bags == [{"gate": 3, "bone": 1}]


def test_a_pattern_passes_over_checksums(corpus_of, save):
    path = save("a.txt", "ion\n")
    path.with_name("a.txt.md5").write_text("d41d8cd9 a.txt\n")
    assert corpus_of(path.with_name("*")).account.documents == 1


def test_one_dict_is_not_read_as_its_keys(refusal):
    assert "list of records" in refusal({"a": "ion gate", "b": "gate pump"})


@pytest.mark.parametrize("missing", [None, float("nan"), pd.NA])
@pytest.mark.parametrize("form", [str, str.split, lambda text: {"text": text}])
def test_a_missing_document_in_memory_keeps_its_place(corpus_of, form, missing):
    found = corpus_of([missing, form("ion gate"), missing, form("pump")])
    assert found.bags == [{}, {"ion": 1, "gate": 1}, {}, {"pump": 1}]


@pytest.mark.parametrize("first", [["ion"], {"text": "ion"}])
@pytest.mark.parametrize("second", [7, "gate"])
def test_documents_in_memory_must_be_of_one_kind(refusal, first, second):
    assert "Document 1 is" in refusal([first, second])


def test_a_data_frame_may_hold_the_arrays_that_parquet_gives(corpus_of):
    cells = {"text": [["ion", "gate"], ["pump"]], "tags": [["a", "b"], []]}
    found = corpus_of(pd.DataFrame({name: list(map(np.array, column)) for name, column in cells.items()}))
    assert (found.bags, found.columns) == ([{"ion": 1, "gate": 1}, {"pump": 1}], [{"tags": "a; b"}, {"tags": ""}])


@pytest.mark.parametrize("between", ["", "\n"])
def test_slack_messages_do_not_depend_on_the_lines_beside_them(corpus_of, save, between):
    joined = '{"type": "message", "ts": "1.2", "subtype": "channel_join", "text": "<@U1> has joined"}\n'
    said = '{"type": "message", "ts": "1.3", "text": "<@WXYZ> ion"}\n'
    assert corpus_of(save("a.jsonl", joined + between + said)).bags == [{}, {"ion": 1}]


@pytest.mark.parametrize("name", ["id", "respondent"])
def test_a_survey_of_three_columns_keeps_its_header(corpus_of, save, name):
    rows = "".join(f"{number}\t{30 + number}\tThe ion gate opens the pump\n" for number in range(3))
    found = corpus_of(save("survey.tsv", f"{name}\tage\tWhat did you like most?\n{rows}"))
    assert [columns["age"] for columns in found.columns] == ["30", "31", "32"]


def test_mallet_s_lines_may_start_with_a_question(corpus_of, save):
    rows = "".join(f"q{number}\tscience\tHow does the ion gate open?\n" for number in range(3))
    assert corpus_of(save("questions.tsv", rows)).ids == ["q0", "q1", "q2"]


@pytest.mark.parametrize(
    "row",
    [
        "d{n},x,{text},y",
        "d{n},x,How does {text}?",
        "2024-01-0{n},x,y,{text}",
        "north,x,y,{text}",
    ],
)
def test_a_first_row_that_reads_like_a_document_is_asked_about(refusal, corpus_of, save, row):
    text = "the ion gate open the pump"
    path = save("a.csv", "".join(row.format(n=n, text=f"{text} {'abc'[n] * 3}") + "\n" for n in range(3)))
    assert "may be a header or a document" in refusal(path)
    number = 1 + next(place for place, cell in enumerate(row.split(",")) if "{text}" in cell)
    assert corpus_of(path, text_column=str(number)).account.documents == 3


@pytest.mark.parametrize(
    "row", ["d{}\tx\tThe ion gate opens the pump\t\n", "d{}\tx\tThe ion gate opens the pump\n\t\t\n"]
)
def test_spare_tabs_neither_lose_nor_add_a_document(corpus_of, save, row):
    assert corpus_of(save("a.tsv", "".join(map(row.format, range(3))))).account.documents == 3


def test_a_form_s_heading_may_be_a_sentence(corpus_of, save):
    rows = "".join(f"2024/01/0{n} 10:00,north,x,The ion gate opens the pump\n" for n in range(1, 4))
    found = corpus_of(save("form.csv", f"Timestamp,Region,Team,Tell us about your last visit here\n{rows}"))
    assert [columns["Region"] for columns in found.columns] == ["north"] * 3


def test_links_in_a_tar_archive_are_named_as_left_out(corpus_of, save):
    path = save("a.txt", "ion gate")
    path.with_name("b.txt").symlink_to("a.txt")
    path.with_name("c.txt").hardlink_to(path)
    with tarfile.open(path.with_name("all.tar"), "w") as archive:
        for name in ("a.txt", "b.txt", "c.txt"):
            archive.add(path.with_name(name), name)
    account = corpus_of(path.with_name("all.tar")).account
    assert (account.documents, len(account.left_out["links inside an archive"])) == (1, 2)
