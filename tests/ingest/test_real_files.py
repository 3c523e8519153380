"""Real exports, with their documents counted by other means."""

import csv
import gzip
import json
import re
from itertools import islice

import pytest


def matches(pattern):
    return lambda path: len(re.findall(pattern, path.read_bytes(), re.M))


def lines(path):
    return len((gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).splitlines())


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return len(list(csv.DictReader(file)))


COUNTERS = {
    "formats/biblio/*.csv": rows,
    "formats/biblio/*.ris": matches(rb"^ER  -"),
    "formats/biblio/*.isi": matches(rb"^ER"),
    "formats/biblio/*.txt": matches(rb"^ER"),
    "formats/gensim/*.cor": lines,
    "formats/gensim/*.mallet": lines,
    "formats/ldac/*.ldac": lines,
    "formats/ldac/*.titles": lines,
    "formats/mallet/*": lines,
    "formats/pubmed/*.xml": matches(rb"</PubmedArticle>"),
    "formats/pubmed/*.medline": matches(rb"^PMID-"),
    "formats/pubmed/*.txt": matches(rb"^PMID-"),
    "other/*.jsonl.gz": lines,
}


@pytest.mark.parametrize("pattern", COUNTERS)
def test_every_document_is_read(corpus_of, data, pattern):
    paths = list(data.glob(pattern))
    assert paths
    for path in paths:
        account = corpus_of(path).account
        assert account.documents == COUNTERS[pattern](path), path
        assert account.empty <= 0.3 * account.documents, path


@pytest.mark.parametrize("suffix", ["gz", "bz2"])
def test_a_matrix_that_lacks_some_entries_is_refused(refusal, data, suffix):
    message = refusal(data / f"formats/gensim/test_mmcorpus_no_index.mm.{suffix}")
    assert "announces 28 entries, and the file ends after 22" in message


def test_toy_corpus_is_one_matrix(corpus_of, data):
    toy = data / "formats/gensim/testcorpus"
    mm, svmlight, uci, blei = (
        corpus_of(f"{toy}.{end}", vocab=list(map(str, range(12)))).bags for end in ("mm", "svmlight", "uci", "blei")
    )
    assert len(mm) == 9 and mm == svmlight == uci

    def columns(bags):
        return sorted([bag.get(str(word), 0) for bag in bags] for word in range(12))

    assert columns(blei) == columns(mm)


@pytest.mark.parametrize(
    ("name", "language"), [("de-bundestag", "german"), ("ru-help", "russian"), ("zh-reviews", "chinese")]
)
def test_languages(corpus_of, data, caplog, name, language):
    account = corpus_of(data / f"other/{name}.jsonl.gz").account
    assert account.language == language
    assert not {"the", "und", "die", "для", "的", "我们"} & set(account.commonest)
    assert "stop words" not in caplog.text
    if language != "chinese":
        corpus_of(data / f"other/{name}.jsonl.gz", language="english")
        assert f"--language {language}" in caplog.text


def test_a_pair_does_not_cut_into_a_commoner_one(data, corpus_of):
    with gzip.open(data / "pubmed/abstracts.jsonl.gz", "rt", encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in islice(file, 5000)]
    places = len(re.findall(r"myocardial infarctions?\b", "\n".join(texts), re.I))
    found = sum(bag.get("myocardial_infarction", 0) for bag in corpus_of(texts, phrases=True).bags)
    assert found >= 0.98 * places > 100
