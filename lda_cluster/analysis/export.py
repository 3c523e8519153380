"""A model in the files of other tools."""

from pathlib import Path

import numpy as np

from lda_cluster.analysis.words import TopicWords
from lda_cluster.store.files import atomic_folder
from lda_cluster.store.run import Run
from lda_cluster.store.trained import TrainedModel


def export(run: Run, format: str, out: Path) -> list[str]:
    """Write the new folder `out`. Returns the names of its files."""
    trained = run.model()
    with atomic_folder(out) as folder:
        _write_npy(trained, folder)
        return sorted(path.name for path in folder.iterdir())


def _write_npy(trained: TrainedModel, folder: Path) -> None:
    model = trained.model
    with (folder / "topics.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (model.n_topics, model.n_words)}
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(row.data for row in TopicWords(model).dense_rows())
    np.save(folder / "topic_ids.npy", trained.topic_ids)
    np.save(folder / "alpha.npy", model.alpha)
    (folder / "vocab.txt").write_text("".join(f"{term}\n" for term in trained.terms.tolist()), "utf-8")
