import numpy as np

from lda_cluster.core.rows import Rows

_Block = tuple[np.ndarray, np.ndarray, np.ndarray]

def poisson_rows(rows: Rows, *, first_word: int, width: int, eta: float, seed: int) -> _Block: ...
def gamma_rows(rows: Rows, *, first_word: int, width: int, eta: float, seed: int, unit: float) -> _Block: ...
