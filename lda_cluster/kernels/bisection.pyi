import numpy as np

def move(
    offsets: np.ndarray, words: np.ndarray, documents: np.ndarray, sides: np.ndarray, holders: np.ndarray, leave: int
) -> None: ...
def pulls(
    offsets: np.ndarray, words: np.ndarray, sides: np.ndarray, holders: np.ndarray, worth: np.ndarray
) -> np.ndarray: ...
