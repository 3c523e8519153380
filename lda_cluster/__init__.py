"""Topic models for large document collections. docs/python.md describes these names."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lda_cluster.api import TopicModel, import_model, load, split, status, sweep, train, vocab
    from lda_cluster.errors import InputError, LdaClusterError
    from lda_cluster.estimator import LDA as LDA

# LDA is left out, so that `import *` does not need scikit-learn.
__all__ = [
    "InputError",
    "LdaClusterError",
    "TopicModel",
    "import_model",
    "load",
    "split",
    "status",
    "sweep",
    "train",
    "vocab",
]
_MODULES = dict.fromkeys(__all__, "api") | {"InputError": "errors", "LdaClusterError": "errors", "LDA": "estimator"}


def __getattr__(name: str) -> Any:
    # Each name is imported on first use, so that `--help` and workers start quickly.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
