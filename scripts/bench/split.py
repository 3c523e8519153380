"""Times whole `ldacluster split` commands on a JSON Lines file whose objects have `id` and `text`.

python -m scripts.bench.split peer|formats|scale|similarity|pubmed abstracts.jsonl.gz [--only FORMAT...] [--work FOLDER]
"""

import argparse
import csv
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
import textwrap
from itertools import batched
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import psutil
from xopen import xopen

from lda_cluster.ingest.split import split
from lda_cluster.store.corpus import Corpus
from scripts.bench.data import data_folder
from scripts.bench.timing import ldacluster, timed

RECORDS_IN_FILE, PUBMED_COPIES = 3600, 2  # a real file has 30,000, but 30 workers need a file each
PEER = """
import gzip, json, sys
from sklearn.feature_extraction.text import CountVectorizer
with gzip.open(sys.argv[1], "rt") as file:
    CountVectorizer().fit_transform(json.loads(line)["text"] for line in file)
"""


def time_split(path, work, *options):
    shutil.rmtree(work / "corpus", ignore_errors=True)
    return ldacluster("split", path, "--out", work / "corpus", *options)[:2]


def records_in(path):
    with xopen(path, encoding="utf-8") as file:
        return [(str(record["id"]), " ".join(record["text"].split())) for record in map(json.loads, file)]


def peer(source, work, only):
    runs = [(time_split(source, work), timed(sys.executable, "-c", PEER, source)[:2]) for _ in range(3)]
    ours, theirs = np.median(runs, axis=0)
    print(f"split {ours[0]:.2f} s, {ours[1]:.0f} MB; CountVectorizer {theirs[0]:.2f} s, {theirs[1]:.0f} MB")
    print(f"{theirs[0] / ours[0]:.1f} times faster")


def scale(source, work, only):
    """Copies under new ids, so the vocabulary stays the same."""
    for copies in (1, 10):
        path = work / f"copies-{copies}.jsonl.gz"
        if not path.exists():
            records = records_in(source)
            with xopen(path, "w") as file:
                for copy in range(copies):
                    file.writelines(json.dumps({"id": f"{copy}-{id_}", "text": text}) + "\n" for id_, text in records)
        seconds, megabytes = np.median([time_split(path, work, *only) for _ in range(1 if only else 3)], axis=0)
        print(f"{Corpus(work / 'corpus').manifest.documents:>9,} documents: {seconds:.2f} s, {megabytes:.0f} MB")


def write_pubmed(folder, records):
    """Real records, with all their authors and references, under the ids and texts of the source."""
    real = b"".join(path.read_bytes() for path in sorted((data_folder() / "formats/pubmed").glob("*.xml"))).decode()
    templates = re.findall(r"<PubmedArticle>.*?</PubmedArticle>", real, re.DOTALL)
    folder.mkdir()
    for index, part in enumerate(batched(enumerate(records, 1), RECORDS_IN_FILE, strict=False)):
        with xopen(folder / f"{index}.xml.gz", "w", compresslevel=6, format="gz", threads=0, encoding="utf-8") as file:
            file.write('<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>\n')
            for pmid, (_, text) in part:
                record = re.sub(r"(<PMID[^>]*>)\d+", rf"\g<1>{pmid}", templates[pmid % len(templates)], count=1)
                before, *after = re.split(r"(?s)<Abstract>.*?</Abstract>", record, maxsplit=1)
                file.write(f"<Abstract><AbstractText>{escape(text)}</AbstractText></Abstract>".join([before, *after]))
            file.write("</PubmedArticleSet>\n")


def pubmed(source, work, only):
    """A folder of gzipped PubMed XML, on one core, on all, and on 30 workers."""
    if not (folder := work / "pubmed-xml").exists():
        write_pubmed(folder, records_in(source) * PUBMED_COPIES)
    for options in (["--threads", 1], []):
        print(f"{options or 'default'}: {time_split(folder, work, *options)[0]:.1f} s", flush=True)
    shutil.rmtree(work / "corpus")
    command = [sys.executable, "-m", "lda_cluster", "split", folder, "--out", work / "corpus", "--quiet"]
    before = psutil.cpu_times()
    master = psutil.Popen([*command, "--launcher", "local", "--nodes", "30", "--threads", "1"])
    os.waitid(os.P_PID, master.pid, os.WEXITED | os.WNOWAIT)
    # The workers' readers are not waited for, so the whole machine is counted. It must be idle otherwise.
    own, after = sum(master.cpu_times()[:2]), psutil.cpu_times()
    total = after.user + after.system - before.user - before.system
    assert master.wait() == 0
    print(f"30 workers: the master takes {own:.1f} of {total:.1f} s of processor time, or 1/{total / own:.0f}")


def similarity(source, work, only):
    for partition in ("balanced", "similarity"):
        seconds, _ = time_split(source, work, "--partition", partition)
        corpus = Corpus(work / "corpus")
        for nodes in (8, 90):
            spans = ([part.entries()[1] for part in corpus.read(span)] for span in corpus.cut(nodes))
            words = statistics.mean(len(np.unique(np.concatenate(span))) for span in spans)
            print(f"{partition}, {seconds:.2f} s: {words:,.0f} of {corpus.manifest.words:,} words in each of {nodes}")


def write_text(path, records):
    def wrapped(text, indent):
        return f"\n{' ' * indent}".join(textwrap.wrap(text, 80, break_long_words=False, break_on_hyphens=False))

    article = (
        "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><Abstract><AbstractText>{}</AbstractText></Abstract>"
        "</Article></MedlineCitation></PubmedArticle>\n"
    )
    line = {
        ".txt": lambda id_, text: f"{text}\n",
        ".jsonl": lambda id_, text: json.dumps({"id": id_, "text": text}) + "\n",
        ".mallet": lambda id_, text: f"{id_}\tX\t{text}\n",
        ".nbib": lambda id_, text: f"PMID- {id_}\nAB  - {wrapped(text, 6)}\n\n",
        ".ris": lambda id_, text: f"TY  - JOUR\nAN  - {id_}\nAB  - {text}\nER  - \n\n",
        ".ciw": lambda id_, text: f"PT J\nAB {wrapped(text, 3)}\nUT {id_}\nER\n\n",
        ".xml": lambda id_, text: article.format(escape(id_), escape(text)),
    }[path.suffix]
    content = "".join(line(*record) for record in records)
    path.write_text(f"<PubmedArticleSet>{content}</PubmedArticleSet>" if path.suffix == ".xml" else content, "utf-8")


def write_table(path, records):
    objects = [{"id": id_, "text": text} for id_, text in records]
    if path.suffix == ".json":
        path.write_text(json.dumps(objects))
    elif path.suffix == ".parquet":
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(objects), path)
    elif path.suffix == ".xlsx":
        import openpyxl

        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for record in [("id", "text"), *records]:
            sheet.append(record)
        workbook.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows([("id", "text"), *records])


def write_folder(path, records):
    path.mkdir()
    for number, (_, text) in enumerate(records):
        (path / f"{number}.txt").write_text(text, "utf-8")


def write_counts(path, records):
    from scipy import io, sparse

    with tempfile.TemporaryDirectory() as folder:
        split([text for _, text in records], Path(folder, "corpus"), shards=1)
        corpus = Corpus(Path(folder, "corpus"))
        matrix = next(corpus.read()).to_csr(corpus.manifest.words).astype(int)
    if path.suffix == ".npz":
        sparse.save_npz(path, matrix)
    elif path.suffix in (".mtx", ".uci"):
        with path.open("wb") as file:
            io.mmwrite(file, matrix)
        if path.suffix == ".uci":
            path.write_text(path.read_text().split("\n", 2)[2].replace(" ", "\n", 2))
    else:
        first, rows = int(path.suffix == ".svmlight"), matrix.tolil()
        with path.open("w") as file:
            for words, counts in zip(rows.rows, rows.data, strict=True):
                pairs = " ".join(f"{word + first}:{count}" for word, count in zip(words, counts, strict=True))
                file.write(f"{0 if first else len(words)} {pairs}\n")


WRITERS = {
    **dict.fromkeys(["txt", "jsonl", "mallet", "nbib", "ris", "ciw", "xml"], write_text),
    **dict.fromkeys(["csv", "tsv", "json", "parquet", "xlsx"], write_table),
    "folder": write_folder,
    **dict.fromkeys(["ldac", "svmlight", "uci", "mtx", "npz"], write_counts),
}


def formats(source, work, only):
    """The same documents in every format, without compression."""
    records = records_in(source)
    for suffix in only or WRITERS:
        path = work / f"input.{suffix}"
        if not path.exists():
            WRITERS[suffix](path, records)
        seconds, megabytes = time_split(path, work, *(["--format", suffix] if suffix == "svmlight" else []))
        assert Corpus(work / "corpus").manifest.documents == len(records)
        print(f"{suffix:<10}{seconds:6.2f} s{megabytes:6.0f} MB", flush=True)


def main():
    benchmarks = {function.__name__: function for function in (peer, formats, scale, similarity, pubmed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("source", type=Path)
    parser.add_argument("--work", type=Path, help="keep the generated files here, and use them again")
    parser.add_argument("--only", nargs=argparse.REMAINDER, default=[], help="formats; for scale, options of split")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = arguments.work or Path(folder)
        work.mkdir(exist_ok=True)
        benchmarks[arguments.benchmark](arguments.source, work, arguments.only)


if __name__ == "__main__":
    main()
