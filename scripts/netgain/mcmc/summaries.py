"""Summaries of posterior draws."""

from collections.abc import Iterable

import numpy as np

from netgain.core.arrays import Floats


def quantiles_at(draws: Floats, levels: Iterable[float]) -> Floats:
    """(levels, ...) over the last axis, as `np.quantile` gives them. One sort is several times faster than that."""
    ordered = np.sort(draws, axis=-1)
    whole, part = np.divmod(np.fromiter(levels, float) * (draws.shape[-1] - 1), 1)
    low, high = ordered[..., whole.astype(int)], ordered[..., np.ceil(whole + part).astype(int)]
    return np.moveaxis(low + part * (high - low), -1, 0)
