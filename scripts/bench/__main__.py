"""Time ldacluster beside the other tools that are installed, and print the results as Markdown tables.

The parts:
  quality   how soon each tool has a good model, on the speeches
  features  every feature through the command and through Python, on the speeches and the synthetic documents
  scaling   more threads and more local workers, on the synthetic documents
  hdp       the HDP's number of topics under its paper's settings, on the speeches; it runs only when it is named

Examples:
  python -m scripts.bench
  python -m scripts.bench quality --corpus abstracts.jsonl --topics 20 100 --limit 300
"""

import argparse
import logging
import platform
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import psutil

import lda_cluster
from scripts.bench import features, hdp, quality, scaling
from scripts.bench.inputs import Input, open_input
from scripts.bench.peers import ALPHA_SUM, PEERS
from scripts.bench.timing import CORES

INPUTS_OF_PARTS = {
    "quality": ["speeches"],
    "features": ["speeches", "synthetic"],
    "scaling": ["synthetic"],
    "hdp": ["speeches"],
}


def marks(text: str) -> quality.Marks:
    perplexity, npmi = text.split(",")
    return quality.Marks(float(perplexity), float(npmi))


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("parts", nargs="*", choices=INPUTS_OF_PARTS, default=["quality", "features", "scaling"])
    add("--corpus", help="run on this input alone: speeches, synthetic, or the path of anything that `split` reads")
    add("--test", type=Path, help="the documents that `quality` scores on (default: every tenth is held out)")
    add("--topics", type=int, nargs="+", default=[50], help="only `quality` uses more than the first (default: 50)")
    add("--marks", type=marks, nargs="+", metavar="PERPLEXITY,NPMI", help="a good model, for each number of topics")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="use only these (default: all that are found)")
    add("--limit", type=float, default=30, help="stop a peer after so many seconds of training (default: 30)")
    add("--documents", type=int, default=100_000, help="the size of the synthetic corpus (default: 100,000)")
    add("--plot", type=Path, metavar="FILE.png", help="draw the perplexities of `quality` against time")
    options = parser.parse_args()
    if options.marks and len(options.marks) != len(options.topics):
        parser.error("Give one pair of --marks for each number of --topics.")
    if min(options.topics) < ALPHA_SUM:
        parser.error(f"--topics must be at least {ALPHA_SUM:.0f}, since scikit-learn takes no prior above 1.")
    for path in (options.corpus, options.test):
        if path not in (None, "speeches", "synthetic") and not Path(path).exists():
            parser.error(f"There is no file or folder {path}.")
    return options


def processor() -> str:
    with suppress(OSError, KeyError):
        lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
        facts = {name.strip(): value.strip() for name, _, value in lines}
        vectors = [name for name in ("avx2", "avx512f") if name in facts["flags"].split()]
        return ", ".join([facts["model name"], f"family {facts['cpu family']}", *vectors])
    return platform.processor() or platform.machine()


def introduce(wanted: list[str]) -> list[str]:
    """Print the machine and the peers, and return the names of those that were found."""
    found = {name: label for name in wanted if (label := PEERS[name].find())}
    print("<!-- TABLE machine -->")
    print(f"- Machine: {CORES} cores ({processor()}) and {psutil.virtual_memory().total / 1e9:.0f} GB of memory.")
    print(f"- Software: ldacluster {version('ldacluster')}, Python {platform.python_version()}, {platform.system()}.")
    print(f"- Peers found: {', '.join(found.values()) or 'none'}.")
    for name in wanted:
        if name not in found:
            print(f"- {name} was not found. To include it, {PEERS[name].advice}.")
    print(flush=True)
    return list(found)


def run(options: argparse.Namespace, work: Path) -> None:
    peers, topics = introduce(options.peers), options.topics[0]
    cases = list(zip(options.topics, options.marks or [None] * len(options.topics), strict=True))

    @cache
    def opened(name: str) -> Input:
        return open_input(name, Path(tempfile.mkdtemp(dir=work)), options.documents)

    for part in dict.fromkeys(options.parts):
        for source in map(opened, [options.corpus] if options.corpus else INPUTS_OF_PARTS[part]):
            match part:
                case "quality":
                    races = quality.measure(source, options.test, cases, peers, options.limit)
                    if options.plot:
                        quality.plot(races, options.plot)
                case "features":
                    features.measure(source, topics, peers)
                case "scaling":
                    scaling.measure(source, topics)
                case "hdp":
                    hdp.measure(source)


if __name__ == "__main__":
    # Advice about the documents would come between the tables.
    logging.getLogger("lda_cluster").setLevel(logging.ERROR)
    try:
        with tempfile.TemporaryDirectory(prefix="ldacluster-bench-") as folder:
            run(parse(), Path(folder))
    except lda_cluster.LdaClusterError as error:
        sys.exit(str(error))
