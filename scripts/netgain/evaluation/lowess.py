"""Cleveland's (1979) lowess without robustness steps, at R's defaults, on rows with counts."""

from bisect import bisect_right

import numpy as np

from netgain.core.arrays import Floats, Ints, batches, ratio

_ANCHOR_GAP = 0.01
_EXACT_UP_TO = 2_000
_BLOCKS = 512
_IN_CACHE = 15_000


def lowess(x: Floats, rows: Floats, events: Floats, at: Floats, weights: Floats | None = None) -> Floats:
    """The smoothed event rate at `at`; NaN outside the range of x.

    Lines are fitted at anchors about 1% of the range apart, to the nearest two thirds of the rows under tricube
    weights, and joined. Above 2,000 values the weights are taken at the means of narrow blocks, which errs by
    about 2e-5.

    Parameters
    ----------
    x, rows, events : (values,)
        Distinct values in ascending order, the whole number of rows at each (above 0), and their events.
    weights : (values,), optional
        Take the place of `rows` in the lines, but not in the windows. `events` are then weighted too.
    """
    inside = (at >= x[0] - 1e-10) & (at <= x[-1] + 1e-10)
    span = x[-1] - x[0]
    weights = rows if weights is None else weights
    if span == 0:
        return np.where(inside, events.sum() / weights.sum(), np.nan)
    anchors = _anchors(x)
    u = (x - x[0]) / span
    centre = u[anchors]
    radius = _radius(u, rows, centre)
    # (7, values): the first two give each block's mean of u, and the others the sums that a weighted line needs.
    moments = np.stack([rows, rows * u, weights, weights * u, weights * u * u, events, events * u])
    if len(x) > _EXACT_UP_TO:
        moments = np.add.reduceat(moments, _block_starts(u, rows), axis=1)
    places = moments[1] / moments[0]
    few_anchors = batches(len(centre), len(places), cells=_IN_CACHE)
    total, *sums = np.vstack([_tricube(places, centre[few], radius[few]) @ moments[2:].T for few in few_anchors]).T
    # The line at each anchor is mean(y) + cov(u, y) / var(u) * (centre - mean(u)), all under the kernel's weights.
    alone = (total == 0) | (radius == 0)
    mean, square, rate, product = np.divide(sums, np.where(alone, 1, total))
    variance = square - mean**2
    slope = np.divide(product - mean * rate, variance, out=np.zeros_like(rate), where=variance > 0.001**2)
    fitted = np.where(alone, ratio(events[anchors], weights[anchors]), rate + slope * (centre - mean))
    return np.where(inside, np.interp(at, x[anchors], fitted), np.nan)


def _tricube(u: Floats, centre: Floats, radius: Floats) -> Floats:
    """(centres, values): (1 - d^3)^3 for d = |u - centre| / radius, and 0 from d = 1 on. Computed in place."""
    kernel = u - centre[:, None]
    np.abs(kernel, out=kernel)
    kernel *= 1 / np.maximum(radius, 1e-30)[:, None]
    np.minimum(kernel, 1, out=kernel)
    cubes = kernel * kernel
    cubes *= kernel
    np.subtract(1, cubes, out=cubes)
    np.multiply(cubes, cubes, out=kernel)
    kernel *= cubes
    return kernel


def _anchors(x: Floats) -> Ints:
    """From the first value on, each is the last value within 1% of the range of the one before, or else the next."""
    values = x.data
    gap = float(_ANCHOR_GAP * (x[-1] - x[0]))
    found = [0]
    while (last := found[-1]) < len(x) - 1:
        found.append(max(bisect_right(values, values[last] + gap, last) - 1, last + 1))
    return np.array(found)


def _radius(x: Floats, rows: Floats, centre: Floats) -> Floats:
    """The distance from each centre to the furthest of its nearest two thirds of the rows."""
    every = np.repeat(x, rows.astype(np.intp))
    near = max(2 * len(every) // 3, 1)
    # The window starts at the first row i that is no further from the centre than row i + near is:
    # centre - x_i <= x_{i + near} - centre.
    first = np.searchsorted(every[:-near] + every[near:], 2 * centre)
    return np.maximum(centre - every[first], every[first + near - 1] - centre)


def _block_starts(u: Floats, rows: Floats) -> Ints:
    """Cuts at even counts and at even values; a value with a block's worth of rows stands alone."""
    upto = np.cumsum(rows)
    steps = np.arange(_BLOCKS) / _BLOCKS
    by_count = np.searchsorted(upto, steps * upto[-1])
    heavy = by_count[(rows[by_count] >= upto[-1] / _BLOCKS) & (by_count < len(u) - 1)]
    return np.unique(np.concatenate([by_count, heavy + 1, np.searchsorted(u, steps)]))
