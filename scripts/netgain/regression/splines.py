"""Restricted cubic splines, with the basis and default knots that users of rms expect (Harrell 2015)."""

import numpy as np

from netgain.core.arrays import Floats, batches
from netgain.core.quantiles import sorted_quantiles
from netgain.errors import InputError

_HEAPED = 0.05


def spline_basis(x: Floats, knots: Floats) -> Floats:
    """x itself, then one column per knot but the last two, scaled to the units of x.

    With c_j = max(x - t_j, 0)^3 for the knots t_1 to t_k, the column of knot j is
    (c_j - c_{k-1} (t_k - t_j) / (t_k - t_{k-1}) + c_k (t_{k-1} - t_j) / (t_k - t_{k-1})) / (t_k - t_1)^2.
    """
    inner = knots[:-2]
    penultimate, last = knots[-2:]
    mixture = np.eye(len(inner), len(knots))
    mixture[:, -2] = (inner - last) / (last - penultimate)
    mixture[:, -1] = (penultimate - inner) / (last - penultimate)
    mixture /= (last - knots[0]) ** 2
    basis = np.empty((1 + len(inner), len(x)))
    basis[0] = x
    for rows in batches(len(x), len(knots)):
        beyond = (x[rows] - knots[:, None]).clip(0, np.inf)
        beyond *= np.square(beyond)
        np.matmul(mixture, beyond, out=basis[1:, rows])
    return basis.T


def place_knots(x: Floats, count: int, name: str = "x") -> Floats:
    """About `count` knots at quantiles of x. Ties can give another number; fewer than 3 is an error."""
    x = np.sort(x)
    edges = np.flatnonzero(np.concatenate([[True], x[1:] > x[:-1], [True]]))  # of the runs of equal values
    values = x[edges[:-1]]
    few = len(values) <= count + 2
    knots = values[1:-1] if few else _quantile_knots(x, values, edges[1:] - edges[:-1], count)
    if len(x) < 6 or len(knots) < 3:
        raise InputError(
            f"{name!r} has too few distinct values for a spline. Use a linear term, a factor or explicit knots."
        )
    return knots


def _quantile_knots(x: Floats, values: Floats, sizes: np.ndarray, count: int) -> Floats:
    """For ascending x, whose distinct `values` have these `sizes`. The rules are those of rms.

    A heap is a value that 5% of the rows share. If only the ends have one, each heaped end gets a knot at the value
    next to it, and the other knots go at evenly spaced quantiles of the remaining rows. If ties leave too few distinct
    knots, twice as many quantiles are tried. With under 100 rows, the outer knots are the fifth value from each end.
    """
    outer = 0.10 if count == 3 else 0.05 if count <= 6 else 0.025
    heaped = sizes / len(x) >= _HEAPED
    low, high = (heaped[end] and not heaped[1:-1].any() for end in (0, -1))
    fixed = [value for value, used in ((values[1], low), (values[-2], high)) if used]
    rest = x[low * sizes[:2].sum() : len(x) - high * sizes[-2:].sum()]
    free = count - len(fixed)
    if not len(rest):
        return np.unique(fixed)
    if free == 1:
        return np.unique([*fixed, np.median(rest)])
    levels = np.array([0.5, 1 - outer]) if free == 2 else np.linspace(outer, 1 - outer, free)
    knots = sorted_quantiles(rest, levels)
    if len(set(knots)) < min(free, 3):
        knots = sorted_quantiles(rest, np.linspace(outer, 1 - outer, 2 * free))
        if not fixed and len(set(knots)) < 3:
            return np.unique(knots)
    if 5 <= len(rest) < 100:
        if not low:
            knots[0] = rest[4]
        if not high:
            knots[free - 1] = rest[-5]
    return np.unique([*fixed, *knots])
