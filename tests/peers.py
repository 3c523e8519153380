"""gensim and pyLDAvis have no build for the project's Python, so checks against them run in another."""

from scripts.bench.peers import PEERS_PYTHON, in_peers_python
from tests.conftest import missing


def ask_peers(function, *arguments):
    """The one result that the function yields there."""
    if not PEERS_PYTHON.exists():
        missing("needs gensim and pyLDAvis: make peers")
    (result,) = in_peers_python(function, *arguments)
    return result
