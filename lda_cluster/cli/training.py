"""The settings of a command that trains."""

from pathlib import Path
from typing import Any

from lda_cluster.cli.config import read_yaml
from lda_cluster.errors import InputError
from lda_cluster.methods.settings import Settings
from lda_cluster.options import take


def settings_of(values: dict[str, Any]) -> Settings:
    """Make the settings from these options, and ignore any others. The seed words are read from their file."""
    path = values.get("seed_words")
    return take(Settings, values | {"seed_words": path and _read_seed_words(Path(path))})


def _read_seed_words(path: Path) -> dict[str, list[str]]:
    content = read_yaml(path)
    try:
        return Settings.declared()["seed_words"].checked(content or None)
    except InputError:
        raise InputError(f"{path} must give each topic a name and words, such as: heart: [artery, cardiac]") from None
