"""How the samplers behave: the HDP under its paper's settings on AP, and two plots on the PubMed set.

python -m scripts.bench.chains paper|plots [--work FOLDER] [--plot FILE]
"""

import argparse
from pathlib import Path

import numpy as np
import yaml

from scripts.bench.data import Task, load_task

PAPER = Path(__file__).parents[2] / "configs/terenin-2020.yaml"
RARE_WORD_LIMIT = SHORTEST_DOCUMENT = 10
SEEDS_BY_ITERATIONS = {100: 5, 1000: 5, 100_000: 1}


def paper(work: Path) -> None:
    whole = load_task("ap", work).whole
    counts = whole[:, np.asarray(whole.sum(axis=0)).ravel() >= RARE_WORD_LIMIT]
    counts = counts[np.asarray(counts.sum(axis=1)).ravel() >= SHORTEST_DOCUMENT]
    task = Task("ap-paper", counts, counts[:0], work / "ap-paper")
    task.work.mkdir(exist_ok=True)
    print(f"{counts.shape[1]:,} words, {counts.shape[0]:,} documents, {task.tokens:,} tokens")
    settings = yaml.safe_load(PAPER.read_text("utf-8"))["train"]
    options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items() if name != "out"]
    for iterations, seeds in SEEDS_BY_ITERATIONS.items():
        for seed in range(seeds):
            seconds, result, run = task.run_ours(*options, "--iterations", iterations, "--seed", seed, "--threads", 1)
            sizes = run.model().model.topic_tokens
            largest = f"{sizes.max() / sizes.sum():.1%} of tokens in the largest"
            print(f"{iterations:,} iterations: {result['topics']} topics, {largest}, {seconds:.0f} s", flush=True)


def plots(work: Path, path: Path) -> None:
    import matplotlib.pyplot as plt

    task = load_task("pubmed", work)
    figure, (sizes, traces) = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    hdp = task.run_ours("--method", "hdp")[2].model().model
    lda = task.run_ours("--topics", hdp.n_topics)[2].model().model
    for name, model in (("HDP", hdp), ("LDA", lda)):
        sizes.plot(np.arange(model.n_topics) + 1, np.sort(model.topic_tokens)[::-1], label=name)
    sizes.set(title=f"Sizes of {hdp.n_topics} topics", xlabel="rank", ylabel="tokens", yscale="log")
    for method, style in (("gibbs", "-"), ("polya-urn", "--")):
        textbook = ("--warmup", 0, "--tolerance", 0, "--iterations", 200, "--alpha", 0.1, "--alpha-mode", "fixed")
        trace = task.run_ours("--method", method, "--topics", 50, *textbook)[1]["iterations"]
        traces.plot([record["objective"] / task.tokens for record in trace], style, label=method)
    traces.set(title="50 topics, from a random start", xlabel="iteration", ylabel="log-likelihood a token")
    for panel in (sizes, traces):
        panel.legend()
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["paper", "plots"])
    parser.add_argument("--work", type=Path, default=Path("build/bench"))
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    if arguments.part == "paper":
        paper(arguments.work)
    else:
        plots(arguments.work, arguments.plot or arguments.work / "samplers.png")
