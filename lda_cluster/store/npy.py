"""A model as a folder of NumPy arrays and lists of words: the names of its files, and what the arrays leave out."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from lda_cluster.errors import DamagedFileError
from lda_cluster.store.files import read_json, write_json

TOPICS, TOPIC_IDS, ALPHA = "topics.npy", "topic_ids.npy", "alpha.npy"
SPELLINGS, TERMS, LABELS, DESCRIPTION = "vocab.txt", "terms.txt", "labels.json", "model.json"
KIND, VERSION = "export", 1


@dataclass(frozen=True)
class Description:
    """With this, `import` gets the same model back from its probabilities."""

    topic_tokens: list[float]
    eta: float
    unit: float
    preprocessing: dict[str, Any]

    def write(self, folder: Path) -> None:
        write_json(folder / DESCRIPTION, KIND, VERSION, asdict(self))

    @classmethod
    def read(cls, folder: Path) -> Description:
        try:
            return cls(**read_json(folder / DESCRIPTION, KIND, VERSION))
        except TypeError as error:
            raise DamagedFileError(f"{folder / DESCRIPTION} is damaged: a field is missing or unknown.") from error
