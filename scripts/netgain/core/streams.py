"""Named random streams."""

import hashlib
import json

import numpy as np


def stream(seed: int, *names: str | int) -> np.random.Generator:
    """Return the generator that belongs to `seed` and `names`.

    It depends on nothing else, so adding an analysis, reordering jobs or changing the number of cores
    moves no result.

    >>> stream(1, "bootstrap").random() == stream(1, "bootstrap").random()
    True
    """
    label = json.dumps([int(seed), *map(str, names)])
    return np.random.default_rng(int.from_bytes(hashlib.sha256(label.encode()).digest()))
