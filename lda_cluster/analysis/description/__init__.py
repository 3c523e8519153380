"""How a run was made: a paper's methods paragraph, what to cite, and a config that repeats it."""

from dataclasses import dataclass
from pathlib import Path

from lda_cluster.analysis.description import corpus_sentences, model_sentences
from lda_cluster.analysis.description.facts import Facts
from lda_cluster.analysis.description.sources import cited_in
from lda_cluster.store.run import Run


@dataclass(frozen=True)
class Description:
    paragraph: str
    citations: list[str]
    config: str | None  # YAML. None for a model that was imported
    files: dict[str, str]  # the content of each file that must lie beside the config, by its name
    caveats: list[str]  # on what else it takes to get the same model


def methods_paragraph(facts: Facts) -> str:
    """It holds no path, and needs no corpus."""
    return " ".join([*corpus_sentences.sentences(facts), *model_sentences.sentences(facts)])


def describe_run(run: Run, out: Path | None = None) -> Description:
    """`out` is a YAML file for the config. The files that it names are written beside it."""
    from lda_cluster.analysis.description.reproduction import Reproduction

    facts = Facts.of(run)
    paragraph, recipe = methods_paragraph(facts), Reproduction(facts)
    if out:
        recipe.write(out)
    return Description(paragraph, cited_in(paragraph, facts), recipe.config, recipe.files, recipe.caveats)
