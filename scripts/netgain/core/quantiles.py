"""Quantiles of many series at once."""

from collections.abc import Iterable

import numpy as np

from netgain.core.arrays import Floats


def quantiles_at(draws: Floats, levels: Iterable[float]) -> Floats:
    """(levels, ...) over the last axis, as `np.quantile` gives them. One sort is several times faster than that.

    A series that holds a NaN has NaN for every quantile.
    """
    return sorted_quantiles(np.sort(draws, axis=-1), levels)


def sorted_quantiles(ordered: Floats, levels: Iterable[float]) -> Floats:
    """`quantiles_at` for series that are already in ascending order."""
    position = np.fromiter(levels, float) * (ordered.shape[-1] - 1)
    low = ordered[..., np.floor(position).astype(int)]
    high = ordered[..., np.ceil(position).astype(int)]
    found = low + (position % 1) * (high - low)
    return np.moveaxis(np.where(np.isnan(ordered[..., -1:]), np.nan, found), -1, 0)


def central_interval(draws: Floats, level: float) -> Floats:
    """Lower and upper percentile limits over the first axis; NaN when there are no draws."""
    if not len(draws):
        return np.full((2, *draws.shape[1:]), np.nan)
    return quantiles_at(np.ascontiguousarray(np.moveaxis(draws, 0, -1)), [(1 - level) / 2, (1 + level) / 2])
