"""The same documents give the same corpus, however they were saved."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
from contextlib import closing

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lda_cluster.core.texts import Texts
from lda_cluster.errors import InputError
from lda_cluster.ingest import source
from lda_cluster.ingest.numbering import Numbering
from lda_cluster.ingest.options import ReadOptions
from lda_cluster.ingest.reading import Input

ROWS = [
    ["id", "title", "abstract", "year"],
    ["007", "Insulin dose", 'Café owners, with diabetes; took "insulin" daily', "2001"],
    ["null", "Retina scan", "The retina was scanned\nin naïve patients", "2002"],
    ["1e5", "Bone graft", "", "2003"],
]
OBJECTS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
JSON_LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in OBJECTS)


def table(rows=ROWS, separator=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([int(cell) if cell.startswith("20") else cell for cell in row])
    book.save(data)
    return data.getvalue()


def parquet():
    data = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(OBJECTS), data)
    return data.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


SAVED = {
    "clean.csv": table(),
    "semicolons.csv": table(separator=";"),
    "tabs.csv": table(separator="\t"),
    "bars.csv": table(separator="|"),
    "no suffix": table(),
    "UPPER.CSV": table(),
    "hint.csv": "sep=;\n" + table(separator=";"),
    "bom.csv": "\ufeff" + table(),
    "unicode text.txt": table(separator="\t", end="\r\n").encode("utf-16"),
    "utf-16 without a mark.csv": table().encode("utf-16-le"),
    "windows.csv": table(end="\r\n").encode("cp1252"),
    "old mac.csv": table().replace("\n", "\r"),
    "title.csv": "Search results\n\n" + table(),
    "padded title.csv": table([["Title", "My export", "", ""], [""] * 4, *ROWS], ";"),
    "blank rows.csv": table([ROWS[0], [], ROWS[1], [""] * 4, *ROWS[2:], [" "]]),
    "header case.csv": table([["ID", " TITLE ", "Abstract", "year"], *ROWS[1:]]),
    "trailing separator.csv": table([[*row, ""] for row in ROWS]),
    "joined.csv": table(ROWS[:2]) + table([ROWS[0], *ROWS[2:]]),
    "a.csv.gz": gzip.compress(table().encode()),
    "a.jsonl.bz2": bz2.compress(JSON_LINES.encode()),
    "a.jsonl.xz": lzma.compress(JSON_LINES.encode()),
    "gzip in disguise.csv": gzip.compress(table().encode()),
    "a.zip": zipped({"a.csv": table(), "__MACOSX/._a.csv": b"\0"}),
    "a.jsonl": JSON_LINES,
    "gaps.jsonl": ("\n" + JSON_LINES.replace("\n", "\r\n\r\n").rstrip()).encode("utf-16"),
    "unquoted id.jsonl": JSON_LINES.replace('"1e5"', "1e5").replace('"2001"', "2001"),
    "lines.json": JSON_LINES,
    "list.json": json.dumps(OBJECTS, indent=1),
    "wrapped.json": json.dumps({"count": 3, "results": OBJECTS}),
    "by id.json": json.dumps({item["id"]: {key: item[key] for key in ROWS[0][1:]} for item in OBJECTS}),
    "columns.json": json.dumps({name: dict(enumerate(item[name] for item in OBJECTS)) for name in ROWS[0]}),
    "a.parquet": parquet(),
    "a.xlsx": workbook(Notes=[["Made by hand"]], Data=[["Results"], [], *ROWS]),
    "a.xlsx.gz": gzip.compress(workbook(Data=ROWS)),
}


@pytest.mark.parametrize("piece", [None, 7])
@pytest.mark.parametrize("name", SAVED)
def test_same_corpus(corpus_of, save, monkeypatch, name, piece):
    if piece:  # so that characters, line ends and records straddle the reads
        monkeypatch.setattr(source, "BATCH_BYTES", piece)
        monkeypatch.setattr(source, "HEAD_BYTES", 16 if name.endswith((".json", ".jsonl")) else 1 << 16)
    found = corpus_of(save(name, SAVED[name]))
    assert found.ids == ["007", "null", "1e5"]
    assert found.bags == [
        {"insulin": 2, "dose": 1, "café": 1, "owners": 1, "diabetes": 1, "took": 1, "daily": 1},
        {"retina": 2, "scan": 2, "naïve": 1, "patients": 1},
        {"bone": 1, "graft": 1},
    ]
    columns = [{name.lower(): value for name, value in each.items()} for each in found.columns]
    assert columns == [{"title": title, "year": year} for _, title, _, year in ROWS[1:]]
    assert found.excerpts[2] == "Bone graft"


def batches(path, **options):
    documents = Input.of(path, ReadOptions(**options), ids_may_repeat=False)
    with closing(documents.findings.helper):
        return list(documents.batches())


def read(path, **options):
    """Each document's id and text."""
    numbering, pairs = Numbering(), []
    for batch in batches(path, **options):
        pairs += zip(numbering.filled(Texts.of(batch.ids), batch.place).tolist(), batch.texts, strict=True)
    return pairs


TEXTS = st.lists(st.text("ab ,;|\t\"'\n{}é\u2028", max_size=30).map("x{}".format), min_size=1, max_size=6)


@given(TEXTS, st.sampled_from(",;|\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_table_comes_back(save, texts, separator, encoding):
    rows = [(f"d{number}", text) for number, text in enumerate(texts)]
    path = save("a.csv", table([("id", "text"), *rows], separator, "\r\n").encode(encoding))
    if separator == "\t" and any(re.search(r"\n[^\0- ][^\t\n]*\t[^\t\n]*(\n|\Z)", text) for text in texts):
        with pytest.raises(InputError, match="a quote here"):  # the cell looks like a stray quote and further rows
            read(path)
    else:
        assert read(path) == rows


@given(TEXTS, st.booleans(), st.integers(1, 9))
def test_any_json_comes_back(save, texts, escaped, piece):
    lines = [json.dumps({"id": f"d{number}", "text": text}, ensure_ascii=escaped) for number, text in enumerate(texts)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "BATCH_BYTES", piece)
        patch.setattr(source, "HEAD_BYTES", piece)
        for path in save("a.jsonl", "\n".join(lines)), save("a.json", f"[{','.join(lines)}]"):
            assert read(path, encoding="utf-8") == [(f"d{number}", text) for number, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("Rozpočet města schválila rada včera večer", "cp1250"),
        ("Rząd przyjął budżet na przyszły rok, choć posłowie zgłosili poprawki", "cp1250"),
        ("Hükümet gelecek y\u0131l\u0131n bütçesini ve değişiklik tasar\u0131s\u0131n\u0131 sundu", "cp1254"),
        ("Vyriausybė patvirtino kitų metų biudžetą", "cp1257"),
    ],
)
def test_another_latin_code_page_is_named(save, refusal, corpus_of, text, page):
    path = save("a.txt", text.encode(page))
    assert f"Give --encoding {page}" in refusal(path)
    assert corpus_of(path, encoding=page).excerpts == [text]


@pytest.mark.parametrize("text", ["£5 and “quotes”, naïve", "10 µm ± 3 at 37°C ½", "perché è così", "Muñoz and Søren"])
def test_a_little_western_text_is_not_taken_for_another_page(save, text):
    line = f"We asked what the children thought of it, and they said {text} when they were with their teachers."
    assert read(save("a.txt", line.encode("cp1252"))) == [("1", line)]
    try:  # a few words alone may not show their encoding
        assert read(save("a.txt", text.encode("cp1252"))) == [("1", text)]
    except InputError as error:
        assert "or cp1252 if it is Western" in str(error)


def test_windows_1252_that_shows_only_late(save):
    content = "plain ascii line\n" * 200_000 + "it\u2019s a café\n"
    assert read(save("a.txt", content.encode("cp1252")))[-1] == ("200001", "it\u2019s a café")


def test_another_encoding_is_asked_for(save, refusal):
    path = save("a.txt", ("Привет большой зелёный мир\n" * 3).encode("cp1251"))
    assert "--encoding" in refusal(path) and "Unknown --encoding" in refusal(path, encoding="hex")
    assert read(path, encoding="cp1251")[0] == ("1", "Привет большой зелёный мир")


def test_very_long_cell(corpus_of, save):
    assert corpus_of(save("a.csv", table([["id", "text"], ["1", "ion, " * 500_000]]))).bags == [{"ion": 500_000}]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "text\nion, gate\nbone\n", [("1", "ion, gate"), ("2", "bone")]),
        (
            "a.csv",
            ",answer\n0,the ion gate opens\n1,a bone graft\n",
            [("1", "the ion gate opens"), ("2", "a bone graft")],
        ),
        (
            "a.csv",
            "7,the ion gate opens at night\n8,bone graft\n",
            [("1", "the ion gate opens at night"), ("2", "bone graft")],
        ),
        ("a.csv", "type,words\nReview,an ion gate\nText,a bone graft\n", [("1", "an ion gate"), ("2", "a bone graft")]),
        ("a.tsv", 'id\ttext\n1\t"Ion" gate\n2\t5" graft\n', [("1", '"Ion" gate'), ("2", '5" graft')]),
        (
            "a.csv",
            "id,text\n" + "".join(f"{number},ion\n" for number in range(2, 12)) + ",gate\n",
            [*((str(number), "ion") for number in range(2, 12)), ("row 11", "gate")],
        ),
        ("a.txt", "PT\tTI\tAB\tUT\nJ\tIon\tgate\tWOS:1\t\n", [("WOS:1", "Ion\ngate")]),
        ("a.csv", "Title,Abstract,Funding Text 1,EID\nIon,[No abstract available],x,y,2-s\n", [("2-s", "Ion")]),
        ("a.jsonl", '"ion gate"\n["bone", "graft"]\n', [("1", "ion gate"), ("2", "bone graft")]),
        ("a.jsonl", '{"id": 123456789012345678901234, "text": NaN}\n', [("123456789012345678901234", "")]),
        ("a.txt", "d1\tbio\tthe ion gate opens\nd2\tbio\tbone\n", [("d1", "the ion gate opens"), ("d2", "bone")]),
        (
            "a.txt",
            "We read the whole of each title, abstract, and key",
            [("1", "We read the whole of each title, abstract, and key")],
        ),
        ("a.txt", "ion, gate\n\nbone\u2028graft\n\n \n", [("1", "ion, gate"), ("2", ""), ("3", "bone\u2028graft")]),
    ],
)
def test_text_and_ids_are_found(save, name, content, expected):
    assert read(save(name, content)) == expected


def test_doubtful_columns_are_asked_for(save, refusal):
    path = save("a.csv", "n,question,answer\n5,why does it open,because of ions\n")
    assert "--text-column" in refusal(path) and "n, question, answer" in refusal(path)
    assert "n, question, answer" in refusal(path, text_column="reply")
    assert read(path, text_column=["Answer", "question"], id_column="N") == [("5", "because of ions\nwhy does it open")]


def test_doubtful_sheet_is_asked_for(save, refusal):
    path = save("a.xlsx", workbook(Old=ROWS[:2], New=ROWS))
    assert "--sheet" in refusal(path)
    assert len(read(path, sheet="new")) == 3


def test_nested_and_optional_keys(corpus_of, save):
    found = corpus_of(save("a.jsonl", '{"text": "ion"}\n{"text": "gate", "meta": {"tags": ["a", "b"], "p": 0.10}}\n'))
    assert found.columns == [{"meta.tags": "", "meta.p": ""}, {"meta.tags": "a; b", "meta.p": "0.10"}]


def test_folders_patterns_and_archives(corpus_of, tmp_path):
    files = {"bio/a.txt": "ion\ngate\n", "bio/empty.txt": "", "med/a.txt": "bone", "med/.DS_Store": "\0"}
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(content)
    (tmp_path / "in/med/loop").symlink_to(tmp_path / "in")
    (tmp_path / "in.zip").write_bytes(zipped(files))
    with tarfile.open(tmp_path / "in.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "in", ".")
    for name in "in", "in.zip", "in.tar.gz":
        found = corpus_of(tmp_path / name)
        assert found.ids == ["bio/a.txt", "bio/empty.txt", "med/a.txt"]
        assert found.bags == [{"ion": 1, "gate": 1}, {}, {"bone": 1}]
        assert [columns["folder"] for columns in found.columns] == ["bio", "bio", "med"]
    assert corpus_of(tmp_path / "in/bio/*.txt").ids == ["a.txt:1", "a.txt:2"]
    assert corpus_of(tmp_path / "in/bio/*.txt", format="files").ids == ["a.txt", "empty.txt"]
    assert len(set(corpus_of(tmp_path / "in/*/a.txt").ids)) == 3
