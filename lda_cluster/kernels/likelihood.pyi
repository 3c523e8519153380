import numpy as np

from lda_cluster.core.rows import Rows

UNIT: float

def sum_of_cells(rows: Rows, eta: float) -> int: ...
def pair_gains(rows: Rows, eta: float) -> np.ndarray: ...
