"""What the report says of how the model was made, and of what the page gives away."""

from typing import Any

from lda_cluster.analysis.description import methods_paragraph
from lda_cluster.analysis.description.facts import Facts, counted, listed
from lda_cluster.analysis.description.reproduction import Reproduction
from lda_cluster.analysis.description.sources import cited_in
from lda_cluster.ingest.scanning import EXCERPT_CHARACTERS


def methods_data(facts: Facts) -> dict[str, Any]:
    paragraph = methods_paragraph(facts)
    return {
        "paragraph": paragraph,
        "citations": cited_in(paragraph, facts),
        "config": Reproduction(facts).config_for_others(),
        "release": facts.info.release,
    }


def _quoted(names: list[str]) -> str:
    return listed([f"“{name}”" for name in names])


def contents_of(data: dict[str, Any]) -> list[str]:
    """All that a reader can get out of the page, shown or not."""
    kind, words = data["kind"], counted(len(data["words"]["spellings"]), "word")
    contents = [f"All of the model's {words}, with their forms and how often each {kind} uses them."]
    if shown := {(document["id"], document["passage"]) for best in data["best"] for document in best}:
        texts = counted(len(shown), "passage" if data["passages"] else "document")
        columns = f", with their {_quoted(data['kept_columns'])}" if data["kept_columns"] else ""
        contents.append(f"The ids and first {EXCERPT_CHARACTERS} characters of {texts}{columns}.")
    for column in data["columns"]:
        values = counted(len(column["values"]), "period" if column["is_date"] else "value")
        contents.append(f"{values} of the column “{column['name']}”, each with its size and its shares of {kind}s.")
    return [*contents, "The labels, the methods paragraph, the settings and the record of training, without any path."]
