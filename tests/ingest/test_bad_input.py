"""Each refusal names the file and, where there is one, the line. `refusal` checks that no corpus is left."""

import bz2
import contextlib
import gzip
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lda_cluster.errors import InputError
from lda_cluster.ingest.limits import RECORD_LIMIT
from lda_cluster.ingest.split import split

MARKET = "%%MatrixMarket matrix coordinate real general\n"
CASES = [
    ("a.jsonl", '{"text": "ion"}\n\n{"text": "ga\n', 3, "not JSON"),
    ("a.jsonl", '{"text": "ion"}\n' + "[" * 100_000, 2, "nested"),
    ("a.jsonl", '{"text": "ion", "x": ' + "[" * 200 + "]" * 200 + "}", 1, "nested"),
    ("a.json", '[{"text": "ion"},\n{"text" "gate"}]', 2, "not JSON"),
    ("a.json", '[{"text": "ion"},\n{"text": "gate"}', 2, "cut short"),
    ("a.json", "[" * 100_000, 1, "nested"),
    ("a.csv", 'id,text\n1,"ion\ngate"\n2,"bone\n3,graft\n', 4, "not closed"),
    ("a.csv", "id,text\n1,ion\n2,bone, graft\n", 3, "3 cells"),
    ("a.csv", "id,text\n1,ion\ngate\n", 3, "line break"),
    ("a.txt", "café\n".encode() * 100 + b"\xff\n", 101, "--encoding"),
    ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0", 3, "binary"),
    ("a.pdf", "%PDF-1.7\n", None, "cut short"),
    ("a.xml", "<shelf><book>ion</book><book/></shelf>", None, "--records book"),
    ("a.xml", "<PubmedArticleSet>\n<PubmedArticle>\n<Medl", 3, "cut short"),
    ("a.xml", "<PubmedArticleSet>\n<PubmedArticle/></PubmedArticleSet>", 2, "no PMID"),
    ("a.ris", "TY  - JOUR\nTI  - Ion\nER  - \nTY  - JOUR\nTI  - Gate\n", 4, "cut short"),
    ("a.ris", "TY  - JOUR\nTI  - Ion\nTY  - JOUR\nER  - \n", 1, "no ER"),
    ("a.ris", "TY  - JOUR\nER  - \nTI  - Ion\nER  - \n", 3, "should start with TY"),
    ("a.nbib", "PMID- 1\nTI  - Ion\nstray text\n", 3, "MEDLINE tag"),
    ("a.mallet", "1 en ion\nalone\n", 2, "label"),
    ("a.ldac", "1 0:1\n\n2 0:1\n", 3, "announces 2"),
    ("a.ldac", "1 0:1\n1 0:x\n", 2, "id:count"),
    ("a.ldac", "0\n1 0:1\n1 0:-1\n", 3, "count -1"),
    ("a.ldac", "1 0:nan\n", 1, "count nan"),
    ("a.ldac", "1 0.5:1\n", 1, "word id 0.5"),
    ("a.ldac", "1 99999999999:1\n", 1, "word id 99999999999"),
    ("a.uci", "2\n2\n2\n2 1 1\n1 1 1\n", 5, "Sort"),
    ("a.uci", "2\n2\n2\n1 1 1\n", 4, "announces 2"),
    ("a.uci", "2\n2\n1\n3 1 1\n", 4, "document id"),
    ("a.uci", "2000000000\n2\n1\n1 1 1\n", None, "limit"),
    ("a.mm", MARKET + "2 2 3\n1 1 1\n2 2 1\n", 4, "announces 3"),
    ("a.uci", "2\n2\n3\n1 1 1\n2 2 1\n", 5, "announces 3"),
    ("a.mm", MARKET + "2 2 1\n1 3 1\n", 3, "word id 3"),
    ("a.mm", MARKET + "2 2 2\n1 1 1\n2 2\n", 4, "a count"),
    ("a.mm", MARKET.replace("general", "symmetric") + "1 1 1\n1 1 1\n", 1, "general"),
    ("a.npz", b"PK\3\4 broken", None, "save_npz"),
    ("a.xlsx", b"PK\3\4 broken", None, "workbook"),
    ("a.zip", b"PK\3\4 broken", None, "archive"),
    ("a.parquet", b"PAR1 broken", None, "Parquet"),
    ("a.csv", "text" + ",x" * 2000 + "\n", None, "1,000 columns"),
]


@pytest.mark.parametrize(("name", "content", "line", "cause"), CASES, ids=[f"{c[0]} {c[3]}" for c in CASES])
def test_malformed(refusal, save, name, content, line, cause):
    path = save(name, content)
    message = refusal(path)
    assert message.startswith(f"{path}, line {line}:" if line else str(path)) and cause in message


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_truncated_archive(refusal, save, suffix, module):
    whole = module.compress(b"".join(b"ion gate%d\n" % number for number in range(20_000)))
    for length in 20, len(whole) // 2, len(whole) - 2:
        message = refusal(save(f"a.txt.{suffix}", whole[:length]))
        assert f"a.txt.{suffix}, line" in message and "cut short" in message


@pytest.mark.parametrize(("name", "start"), [("a.txt", "ion\n"), ("a.jsonl", '"ion"\n"')])
def test_record_size_limit(refusal, save, name, start):
    assert "line 2: this record is over the limit" in refusal(save(name, start + "x" * (2 * RECORD_LIMIT + 9)))


def test_record_size_limit_in_streamed_json(refusal, save):
    assert "after 1 records, this record is over" in refusal(save("a.json", '["ion",\n"' + "x" * (2 * RECORD_LIMIT)))


def test_word_beyond_the_vocabulary(refusal, save):
    message = refusal(save("a.ldac", "1 1:1\n1 2:1\n"), vocab=save("words", "ion\ngate\n"))
    assert "line 2: word id 2" in message and "--vocab" in message
    assert "words, line 2" in refusal(save("a.ldac", "1 1:1\n"), vocab=save("words", "ion\n\ngate\n"))


def test_missing_empty_and_mixed_inputs(refusal, save, tmp_path):
    assert "does not exist" in refusal(tmp_path / "a.txt")
    assert "no files" in refusal(tmp_path / "*.txt") and "no files" in refusal(tmp_path)
    assert "no documents" in refusal(save("a.csv", "id,text\n")) and "no documents" in refusal(save("a.txt", ""))
    assert "mixes" in refusal([save("a.txt", "ion"), save("a.ldac", "1 0:1")])
    assert "--vocab" in refusal(save("a.txt", "ion"), vocab=["ion"])
    assert "Document 1 is int" in refusal(["ion", 7])


SOUND = {
    "a.csv": 'id,text\n1,"ion, gate"\n2,bone\n',
    "a.json": '{"data": [{"id": 1, "text": "ion"}, {"text": ["bone"]}]}',
    "a.jsonl": '{"id": 1, "text": "ion"}\n{"text": "bone"}\n',
    "a.ris": "TY  - JOUR\nTI  - Ion\nER  - \n",
    "a.txt": "FN x\nVR 1\nPT J\nTI Ion\nER\nEF",
    "a.ldac": "2 0:1 3:2\n0\n",
    "a.svmlight": "1 qid:1 1:1 3:2 # x\n0 2:1\n",
    "a.uci": "2\n3\n2\n1 1 1\n2 3 1\n",
    "a.mm": MARKET + "2 3 2\n1 1 1\n2 3 1\n",
    "a.xml": "<PubmedArticle><MedlineCitation><PMID>1</PMID></MedlineCitation></PubmedArticle>",
    "a.bib": '@string{j="Cell"}\n@article{a,\ntitle={Caf{\\\'e} ion},journal=j}\n@misc{b,abstract="bone"}',
    "a.enw": "%0 Book\n%T Ion\n%X gate\n\n%0 Book\n%T Bone\n",
    "a.atom": '<feed><entry a="1"><id>1</id><title>Ion <i>gate</i></title></entry></feed>',
    "a.html": "<title>Ion</title><style>p {}</style><p hidden>gate</p><p>bone",
    "a.mbox": "From a Wed Jan  1 10:00:00 2020\nSubject: =?utf-8?q?Ion?=\nDate: 1 Jan 2020 10:00 +0100\n"
    'Content-Type: multipart/mixed; boundary="b"\n\n--b\nContent-Type: text/html; charset=latin-1\n\n<p>gate\n--b--\n',
    "answers.jsonl": '{"results": [{"id": 1, "title": "Ion", "abstract_inverted_index": {"gate": [0, 1]}}]}\n',
}


@pytest.mark.parametrize("name", SOUND)
@settings(max_examples=40)
@given(at=st.floats(0, 1), cut=st.integers(0, 50), inserted=st.lists(st.sampled_from(b'\0\xff\n\r "9:,-[{#')))
def test_damage_gives_a_corpus_or_a_refusal(save, name, at, cut, inserted):
    content = SOUND[name].encode()
    start = int(at * len(content))
    path = save(name, content[:start] + bytes(inserted[:4]) + content[start + cut :])
    account = None
    with contextlib.suppress(InputError):
        account = split(path, path.with_name("corpus"))
    assert sorted(left.name for left in path.parent.iterdir()) == [name] + ["corpus"] * bool(account)


@pytest.mark.parametrize(
    ("name", "start", "line", "options"),
    [
        ("a.ris", "TY  - JOUR\nAB  - ", "x" * 999, {}),
        ("a.xml", "<PubmedArticleSet><PubmedArticle>", f"<a>{'x' * 999}</a>", {}),
        ("a.csv", 'id,text\n1,"', "x" * 999, {}),
        ("a.txt", "", "x" * 999, {"format": "files"}),
    ],
    ids=["ris", "xml", "csv", "files"],
)
def test_size_limit_on_a_record_of_many_lines(refusal, save, name, start, line, options):
    path = save(name, start + f"{line}\n" * 70_000)
    assert "limit" in refusal(path, **options).removeprefix(str(path))
    path.unlink()
