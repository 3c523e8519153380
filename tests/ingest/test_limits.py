"""A small file that stands for a huge one is refused at a stated limit, and a failing machine is named as such."""

import errno
import gzip
import io
import tarfile
import zipfile
from compression import zstd
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from lda_cluster.errors import LdaClusterError
from lda_cluster.ingest import contents, limits, unpacking
from lda_cluster.ingest.formats import parquet
from lda_cluster.ingest.source import Source
from lda_cluster.ingest.split import split
from tests.ingest.test_counts import written
from tests.ingest.test_files import tarred
from tests.ingest.test_text_formats import batches, read, zipped

MB = 1 << 20


def repeated(start, unit, megabytes, end=""):
    """A gzip file may be many of them, end to end."""
    middle = gzip.compress(unit.encode() * (MB // len(unit)))
    return gzip.compress(start.encode()) + middle * megabytes + gzip.compress(end.encode())


@pytest.fixture
def small_allowance(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", MB)


@pytest.mark.parametrize(
    ("name", "parts", "message"),
    [
        ("a.xml", ("<PubmedArticleSet><PubmedArticle>", "<i>a</i>", 20), "1,000,000 tags"),
        ("a.xml", ("<PubmedArticleSet><PubmedArticle>", '<i a="" b="" c="" d=""/>', 20), "1,000,000 tags"),
        ("a.ris", ("TY  - JOUR\nER  - \nTY  - JOUR\n", f"N1  - {'x' * 99}\n", 70), "line 3: this record is over"),
        ("a.ris", ("TY  - JOUR\nAB  - ion\n", " x\n", 20), "4,000,000 lines"),
        ("a.nbib", ("PMID- 1\nAD  - ion\n", f"      {'x' * 99}\n", 70), "line 1: this record is over"),
        ("a.csv", ("id,text\n1,", f'"{"x" * 999}\n",', 70), "line 2: this record is over"),
        ("a.txt", ("ion\n", "\n", 20, "gate\n"), "blank lines"),
        ("a.txt", ("ion\n", " " * 9 + "\n", 20, "gate\n"), "blank lines"),
        ("a.csv", ("id,text\n1,ion\n", " \r\n", 20), "blank lines"),
        ("a.jsonl", ('"ion"\n{"text": [', "[],", 20, "[]]}"), "line 2: this record is over the limit of 8,000,000"),
        ("a.jsonl", ('{"text": [', "1,", 20, "1]}"), "8,000,000 commas"),
        ("a.json", ('{"text": [', "{},", 20, "{}]}"), "2,000,000 opening brackets"),
        ("a.ldac", ("1 16777215:1", " ", 0), "0 to 2097151. Higher ids need a --vocab"),
        ("a.svm", ("1 0:1 16777215:1", " ", 0), "0 to 2097151. Higher ids need a --vocab"),
        ("a.uci", ("1\n16777216\n1\n1 1 1\n", " ", 0), "2,097,152 without a --vocab"),
        ("a.uci", ("900000000\n2\n900000000\n899999999 1 1\n", " ", 0), "10,000,000 empty documents"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_compressed_text(refusal, save, name, parts, message):
    assert message in refusal(save(f"{name}.gz", repeated(*parts)))


def test_many_short_records_and_blank_lines_are_within_the_limits(save, monkeypatch):
    monkeypatch.setattr("lda_cluster.ingest.source.BATCH_BYTES", 100)
    for name in "RECORD_LIMIT", "RECORD_LINE_LIMIT", "BLANK_LIMIT":
        monkeypatch.setattr(f"lda_cluster.ingest.source.{name}", 1000)
    monkeypatch.setattr("lda_cluster.ingest.source.HEAD_BYTES", 100)
    assert len(read(save("a.ris", "TY  - JOUR\nTI  - Ion\nER  - \n\n" * 2000))) == 2000
    assert len(read(save("a.csv", "id,text\n" + "1,ion\n\n" * 2000))) == 2000


@pytest.mark.parametrize(("name", "filled", "empty"), [("a.jsonl", '"ion"\n', "{}\n"), ("a.ldac", "1 0:1\n", "0\n")])
def test_empty_documents(corpus_of, refusal, save, monkeypatch, name, filled, empty):
    monkeypatch.setattr(contents, "EMPTY_LIMIT", 10)
    assert corpus_of(save(name, filled * 5 + empty * 15)).account.empty == 15
    assert "empty documents outnumber" in refusal(save(name, filled * 5 + empty * 16))


def test_a_matrix_may_be_as_wide_as_its_entries_justify(corpus_of, refusal, save, monkeypatch):
    monkeypatch.setattr("lda_cluster.ingest.counts.UNNAMED_WORD_LIMIT", 10)
    assert corpus_of(sparse.eye_array(30)).account.words == 30
    wide = written(lambda file: sparse.save_npz(file, sparse.eye_array(1, 30).tocsr()))
    assert "without a --vocab" in refusal(save("a.npz", wide))
    assert corpus_of(save("a.npz", wide), vocab=[f"w{word}" for word in range(30)]).bags == [{"w0": 1}]


def parquet_of(column, **options):
    return written(lambda file: pq.write_table(pa.table({"text": column}), file, compression="zstd", **options))


def one_value(rows, value):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [value])


@pytest.mark.parametrize("categories", [False, True])
@pytest.mark.parametrize("nested", [False, True])
def test_parquet_that_repeats_a_long_value(refusal, save, small_allowance, categories, nested):
    column = one_value(100_000, "ion " * (MB // 8))
    if nested:
        column = pa.ListArray.from_arrays([0, len(column)], column)
    path = save("a.parquet", parquet_of(column, store_schema=categories, write_statistics=False))
    assert "unpacks to over the limit" in refusal(path)


def test_parquet_cell(refusal, save):
    path = save("a.parquet", parquet_of(["ion", "x" * 70 * MB]))
    assert "in row 2, this record is over the limit of 64 MB" in refusal(path)


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int32(), pa.string())])
def test_parquet_with_one_long_cell_is_still_read_in_full_batches(save, monkeypatch, kind):
    monkeypatch.setattr(parquet, "PIECE_BYTES", 1000)
    texts = ["gate " * 100, *(f"ion{number}" for number in range(2500))]
    path = save("a.parquet", parquet_of(pa.array(texts, kind), row_group_size=1500))
    found = batches(path)
    assert len(found) <= 2 and [text for batch in found for text in batch.texts] == texts


def test_workbook_with_a_far_cell(refusal, save):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CA1048576"] = "text", "ion"
    assert "MB of memory, the limit for a file of its size" in refusal(save("a.xlsx", written(book.save)))


def test_containers_that_unpack_too_far(refusal, save, small_allowance):
    zeros = sparse.csr_array((np.ones(2 * MB), np.zeros(2 * MB, np.int32), [0, 2 * MB]))
    packed = {
        "a.tar.gz": gzip.compress(tarred({"a.txt": "\0" * 8 * MB})),
        "a.parquet.gz": repeated("PAR1", "\0", 8),
        "a.zip": zipped({"a.parquet": "\0" * 8 * MB}),
        "a.npz": written(lambda file: sparse.save_npz(file, zeros)),
    }
    for name, content in packed.items():
        assert "unpacks to over the limit" in refusal(save(name, content)), name


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named_and_a_plain_tar_needs_none(corpus_of, save, monkeypatch, tmp_path):
    monkeypatch.setattr(unpacking, "TemporaryFile", lambda **options: Path("/dev/full").open("r+b", **options))  # noqa: SIM115
    content = tarred({"a.txt": "ion"})
    assert corpus_of(save("a.tar", content)).bags == [{"ion": 1}]
    with pytest.raises(LdaClusterError, match=r"a\.tgz to a temporary file .*No space left.*TMPDIR") as error:
        split(save("a.tgz", gzip.compress(content)), tmp_path / "corpus")
    assert error.value.exit_status == 1


def test_a_failing_disk_is_not_a_damaged_file():
    class Failing(io.RawIOBase):
        def read(self, size):
            raise OSError(errno.EIO, "Input/output error")

    with pytest.raises(OSError, match=r"Input/output error: 'a\.txt'"):
        Source("a.txt", Failing())


def test_zstandard(corpus_of, refusal, save):
    lines = b'{"text": "ion"}\n'
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_ZSTANDARD) as file:
        file.writestr("a.jsonl", lines * 2)
    files = {
        "a.jsonl.zst": zstd.compress(lines) * 2,
        "no suffix": zstd.compress(lines * 2),
        "a.tar.zst": zstd.compress(tarred({"a.jsonl": lines.decode() * 2})),
        "a.zip": archive.getvalue(),
    }
    for name, content in files.items():
        assert corpus_of(save(name, content)).bags == [{"ion": 1}] * 2, name
    assert "cut short" in refusal(save("a.jsonl.zst", zstd.compress(lines * 99)[:-3]))


def test_a_tar_that_is_cut_short(refusal, save):
    content = tarred({"a.txt": "ion " * 999, "b.txt": "gate"})
    for length in 100, tarfile.BLOCKSIZE + 100, 4608, 4608 + 100:
        assert "cut short" in refusal(save("a.tar", content[:length])), length
