"""Special functions on arrays. Importing SciPy's would take longer than a small run does."""

import math

import numpy as np

# Arguments are raised by this much through the recurrences, where the asymptotic series are good to 1e-12.
SHIFT = 10
_STEPS = np.arange(SHIFT)


def digamma(x: np.ndarray | float) -> np.ndarray:
    y = np.add(x, SHIFT)
    u = 1 / y**2
    series = np.log(y) - 0.5 / y - u * (1 / 12 - u * (1 / 120 - u * (1 / 252 - u / 240)))
    return series - (1 / np.add.outer(x, _STEPS)).sum(axis=-1)


def trigamma(x: np.ndarray | float) -> np.ndarray:
    y = np.add(x, SHIFT)
    u = 1 / y**2
    series = (1 + 0.5 / y + u * (1 / 6 - u * (1 / 30 - u * (1 / 42 - u / 30)))) / y
    return series + (1 / np.add.outer(x, _STEPS) ** 2).sum(axis=-1)


def log_gamma(x: np.ndarray | float) -> np.ndarray:
    y = np.add(x, SHIFT)
    u = 1 / y**2
    series = (1 / 12 - u * (1 / 360 - u * (1 / 1260 - u / 1680))) / y
    stirling = (y - 0.5) * np.log(y) - y + 0.5 * math.log(2 * math.pi) + series
    return stirling - np.log(np.add.outer(x, _STEPS).prod(axis=-1))
