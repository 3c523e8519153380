"""Replays a month of updates.

python -m scripts.bench.rerun abstracts.jsonl.gz [--method M] [--work FOLDER]

The file's objects have `id`, `text` and `label`. With --work, an interrupted benchmark carries on where it stopped.
"""

import argparse
import json
import re
import shutil
import statistics
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
from xopen import xopen

from lda_cluster.analysis.align import similarity
from lda_cluster.analysis.perplexity import complete_corpus
from lda_cluster.analysis.topics import describe, search
from lda_cluster.store.home import Home
from lda_cluster.store.run import Run
from scripts.bench import timing

DAYS, THEME_DAY = 30, 10
ADDED, REVISED, DELETED = 500, 100, 50  # each day
ARTICLE = (
    "<PubmedArticle><MedlineCitation><PMID>{}</PMID><Article><Abstract><AbstractText>{}</AbstractText></Abstract>"
    "</Article></MedlineCitation></PubmedArticle>\n"
)


def ldacluster(work, *arguments):
    """Seconds, and the result."""
    return timing.ldacluster(*arguments, cwd=work)[::2]


def configure(work, options):
    (work / "input").mkdir(parents=True, exist_ok=True)
    train = f"{{topics: {options.topics}, method: {options.method}, seed: {options.seed}}}"
    (work / "ldacluster.yaml").write_text(f"inputs: input\ntrain: {train}\nrerun: {{out: home}}\n")


def megabytes(folder):
    return sum({path.stat().st_ino: path.stat().st_size for path in folder.rglob("*")}.values()) / 1e6


def month(records, theme, random):
    """PubMed files: a baseline, then each day's update. No document mentions the theme before its day."""
    about = [record for record in records if re.search(theme, record["text"], re.IGNORECASE)]
    others = [record for record in records if not re.search(theme, record["text"], re.IGNORECASE)]
    shares = np.array_split(about, DAYS - THEME_DAY + 1)
    arriving, living = others[-DAYS * ADDED :], {record["id"]: record["text"] for record in others[: -DAYS * ADDED]}
    for day in range(DAYS + 1):
        changed, deleted = dict(living), []
        if day:
            chosen = random.choice(list(living), REVISED + DELETED, replace=False).tolist()
            changed = {id_: living[id_].rpartition(". ")[0] + ". Corrected." for id_ in chosen[:REVISED]}
            new = [*arriving[(day - 1) * ADDED : day * ADDED], *(shares[day - THEME_DAY] if day >= THEME_DAY else [])]
            changed |= {record["id"]: record["text"] for record in new}
            deleted = chosen[REVISED:]
            living = {id_: text for id_, text in (living | changed).items() if id_ not in deleted}
        articles = "".join(ARTICLE.format(escape(id_), escape(" ".join(text.split()))) for id_, text in changed.items())
        deletions = "".join(f"<PMID>{escape(id_)}</PMID>" for id_ in deleted)
        yield f"<PubmedArticleSet>{articles}<DeleteCitation>{deletions}</DeleteCitation></PubmedArticleSet>"


def replay(records, work, options):
    home = Home(work / "home")
    for day, content in enumerate(month(records, options.theme, np.random.default_rng(options.seed))):
        path = work / "input" / f"day-{day:02}.xml"
        if day < max(home.numbers(), default=0):
            continue
        path.write_text(content, "utf-8")
        seconds, result = ldacluster(work, "rerun")
        if not day:
            shutil.copytree(home.link, work / "first")
        worsening = result.get("gate", {}).get("worsening") or 0
        print(f"day {day:2}: {seconds:.2f} s, {megabytes(home.folder):.0f} MB, held out {worsening:+.2%}", flush=True)
        for kind in ("appeared", "ended", "drifted"):
            for topic in result.get("topics", {}).get(kind, [])[:5]:
                print(f"  {kind} {topic['id']}, {topic['share']:.2%}: {' '.join(topic['words'])}")

    current = Run(home.link)
    first, last, corpus = Run(work / "first").model(), current.model(), current.corpus()
    if not (work / "corpus").exists():
        ldacluster(work, "split", "--out", "corpus")
    print(f"{corpus.manifest.documents:,} documents; a fresh split takes {megabytes(work / 'corpus'):.0f} MB")
    seeds = range(options.scratch_runs)
    for seed in seeds:
        ldacluster(work, "train", "corpus", "--out", f"scratch-{seed}", "--seed", seed, "--holdout", corpus.holdout)
    models = [last, *(Run(work / f"scratch-{seed}").model() for seed in seeds)]
    ours, *scratch = (score.perplexity for score in complete_corpus(models, corpus, "held_out"))
    shown = ", ".join(f"{value:.1f}" for value in scratch)
    print(f"perplexity {ours:.1f}; from scratch {shown}; {ours / statistics.mean(scratch) - 1:+.2%} on their mean")
    _, before, after = np.intersect1d(first.topic_ids, last.topic_ids, return_indices=True)
    table = similarity(first, last)
    alike = table[before, after]
    kept = (table[before].argmax(axis=1) == after) & (alike >= 0.7)
    print(
        f"{kept.sum()} of {first.model.n_topics} topics keep id and theme; similarity {np.sort(alike)[:4].round(2)}..."
    )
    host = next(iter(search(last, options.theme.split("|")[0])))
    words = next(topic.words for topic in describe(last) if topic.id == host)
    print(f"the theme is topic {host} ({'old' if host in first.topic_ids else 'new'}): {' '.join(words)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--work", type=Path)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--topics", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--theme", default="migraine|triptan", help="a pattern that starts with one of its words")
    parser.add_argument("--scratch-runs", type=int, default=3)
    options = parser.parse_args()
    with xopen(options.source, encoding="utf-8") as file:
        records = list(map(json.loads, file))
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        configure(work, options)
        replay(records, work, options)


if __name__ == "__main__":
    main()
