"""Restricted cubic splines, with the basis and default knots that users of rms expect (Harrell 2015)."""

import numpy as np

from netgain.core.arrays import Floats
from netgain.errors import InputError

_HEAPED = 0.05


def spline_basis(x: Floats, knots: Floats) -> Floats:
    """x itself, then one column per knot but the last two, scaled to the units of x."""
    cubes = np.maximum(x - knots[:, None], 0)
    cubes *= cubes * cubes
    inner, penultimate, last = knots[:-2, None], knots[-2], knots[-1]
    tails = (cubes[-1] * (penultimate - inner) - cubes[-2] * (last - inner)) / (last - penultimate)
    return np.vstack([x, (cubes[:-2] + tails) / (last - knots[0]) ** 2]).T


def place_knots(x: Floats, count: int, name: str = "x") -> Floats:
    """About `count` knots at quantiles of x. Ties can give another number; fewer than 3 is an error."""
    values, sizes = np.unique(x, return_counts=True)
    knots = (
        values[1:-1] if len(values) <= count + 2 else _quantile_knots(np.repeat(values, sizes), values, sizes, count)
    )
    if len(x) < 6 or len(knots) < 3:
        raise InputError(
            f"{name!r} has too few distinct values for a spline. Use a linear term, a factor or explicit knots."
        )
    return knots


def _quantile_knots(x: Floats, values: Floats, sizes: np.ndarray, count: int) -> Floats:
    outer = 0.10 if count == 3 else 0.05 if count <= 6 else 0.025
    heaped = sizes / len(x) >= _HEAPED
    low, high = (heaped[end] and not heaped[1:-1].any() for end in (0, -1))
    fixed = [value for value, used in ((values[1], low), (values[-2], high)) if used]
    rest = x[(x > values[1] if low else True) & (x < values[-2] if high else np.ones(len(x), dtype=bool))]
    free = count - len(fixed)
    if not len(rest):
        return np.unique(fixed)
    if free == 1:
        return np.unique([*fixed, np.median(rest)])
    levels = np.array([0.5, 1 - outer]) if free == 2 else np.linspace(outer, 1 - outer, free)
    knots = np.quantile(rest, levels)
    if len(np.unique(knots)) < min(free, 3):
        knots = np.quantile(rest, np.linspace(outer, 1 - outer, 2 * free))
        if not fixed and len(np.unique(knots)) < 3:
            return np.unique(knots)
    if 5 <= len(rest) < 100:
        if not low:
            knots[0] = rest[4]
        if not high:
            knots[free - 1] = rest[-5]
    return np.unique([*fixed, *knots])
