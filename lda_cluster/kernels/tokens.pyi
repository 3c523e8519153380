import numpy as np

BREAK: int
SPACE: int
HYPHEN: int
DIGIT: int
LETTER: int
LONGEST_TOKEN: int

class Scanner:
    def __init__(self, classes: bytes, verbatim: bool, detailed: bool) -> None: ...
    def scan(
        self, offsets: np.ndarray, utf8: np.ndarray, breaks: bool = False
    ) -> tuple[np.ndarray, np.ndarray, list[str]]: ...
    def number(self, offsets: np.ndarray, utf8: np.ndarray) -> tuple[np.ndarray, list[str]]: ...

def look_up(tokens: np.ndarray, shape_of: np.ndarray, id_of: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...
def renumber(
    offsets: np.ndarray, ids: np.ndarray, numbers: np.ndarray, next_number: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
def count(
    offsets: np.ndarray,
    tokens: np.ndarray,
    weights: np.ndarray | None,
    word_of: np.ndarray,
    uses: np.ndarray,
    n_words: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
def add_frequencies(words: np.ndarray, counts: np.ndarray, documents: np.ndarray, tokens: np.ndarray) -> None: ...
