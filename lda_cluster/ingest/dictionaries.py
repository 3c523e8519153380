"""simplemma's dictionaries of inflected forms. A corpus records the checksum of the one that it was made with."""

import lzma
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from lda_cluster.errors import InputError
from lda_cluster.kernels.lemmas import Dictionary

# fmt: off
FILE_NAMES = {
    "arabic": "ar", "armenian": "hy", "catalan": "ca", "czech": "cs", "danish": "da", "dutch": "nl", "english": "en",
    "esperanto": "eo", "estonian": "et", "finnish": "fi", "french": "fr", "german": "de", "greek": "el", "hindi": "hi",
    "hungarian": "hu", "indonesian": "id", "irish": "ga", "italian": "it", "lithuanian": "lt", "norwegian": "nb",
    "persian": "fa", "polish": "pl", "portuguese": "pt", "romanian": "ro", "russian": "ru", "serbian": "hbs",
    "spanish": "es", "swedish": "sv", "turkish": "tr", "ukrainian": "uk",
}
# fmt: on
RELEASE = "2.0.0"  # as pinned in pyproject.toml


def _packed(language: str) -> bytes:
    # Importing the library would take longer than loading the English dictionary.
    package = find_spec("simplemma")
    try:
        folder = Path(package.origin if package and package.origin else "simplemma").parent
        return (folder / "strategies/dictionaries/data" / f"{FILE_NAMES[language]}.plzma").read_bytes()
    except FileNotFoundError:
        raise InputError(f"The dictionary is missing. Install it with: pip install simplemma=={RELEASE}") from None


def edition(language: str) -> str:
    """What a corpus records of the language's dictionary; empty if there is none."""
    return f"simplemma=={RELEASE} {xxh3_64_hexdigest(_packed(language))}" if language in FILE_NAMES else ""


@cache
def load_dictionary(language: str, recorded: str) -> Dictionary:
    """Another edition is refused, because it would turn some forms into other words than the corpus has."""
    requirement, checksum = recorded.split()
    packed = _packed(language)
    if xxh3_64_hexdigest(packed) != checksum:
        raise InputError(
            f"This corpus or model was made with another {language.title()} dictionary than the one installed. "
            f"Install it with: pip install {requirement}"
        )
    return Dictionary(lzma.decompress(packed))
