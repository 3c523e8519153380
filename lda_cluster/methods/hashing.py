"""Random choices among documents that follow their keys, never their shard or worker."""

import numpy as np
from xxhash import xxh3_64_intdigest


def stream(*labels: int | str) -> int:
    """A 64-bit seed that differs for each list of labels."""
    return xxh3_64_intdigest(" ".join(map(str, labels)).encode())


def scramble(keys: np.ndarray, seed: int) -> np.ndarray:
    """A uniform uint64 for each key, by the SplitMix64 generator (Steele, Lea and Flood 2014)."""
    bits = keys * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
