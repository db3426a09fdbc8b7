"""The bootstrap of units that fall into groups of like ones."""

import numpy as np

from netgain.core.arrays import Ints


def resample_counts(counts: Ints, size: int, rng: np.random.Generator) -> Ints:
    """(size, groups) units drawn with replacement from groups that hold `counts` of them."""
    total = int(counts.sum())
    # A group of NumPy's multinomial costs about as much as drawing ten units.
    if total > 10 * len(counts):
        return rng.multinomial(total, counts / total, size)
    group = np.repeat(np.arange(len(counts)), counts)
    return np.array([np.bincount(group[rng.integers(total, size=total)], minlength=len(counts)) for _ in range(size)])
