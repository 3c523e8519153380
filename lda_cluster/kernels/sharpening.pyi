import numpy as np

from lda_cluster.core.rows import Rows

def sharpen(rows: Rows, strength: float, common_count: float) -> np.ndarray: ...
