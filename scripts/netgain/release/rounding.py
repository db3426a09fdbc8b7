"""Rounded counts, significant digits, and the thresholds of a released curve."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from netgain.core.arrays import Bools, Floats

DIGITS = 3
CURVE_POINTS = 30
RISK_TOLERANCE = 0.002
_EXACT_DIGITS = 10
_WIDEST_STEP = 0.02


def rounded_counts(counts: ArrayLike, min_cell: int) -> Floats:
    """The nearest multiples of `min_cell`; a half goes up.

    >>> rounded_counts([0, 2, 3, 12, 13], 5)
    array([ 0.,  0.,  5., 10., 15.])
    """
    return min_cell * np.floor(np.asarray(counts, dtype=float) / min_cell + 0.5)


def significant(values: ArrayLike, digits: int = DIGITS) -> Floats:
    """Rounded in decimal, so that the written number has no more digits than that.

    >>> significant([0.012345, 1234.5]).tolist()
    [0.0123, 1230.0]
    """
    distinct, index = np.unique(np.asarray(values, dtype=float), return_inverse=True)
    return np.array([float(f"{value:.{digits}g}") for value in distinct])[index]


def round_multiples(low: float, high: float, finest: float) -> Floats:
    """The multiples in the range of the smallest step, 1, 2 or 5 times a power of ten, that is at least `finest`.

    >>> round_multiples(3, 21, 4).tolist()
    [5.0, 10.0, 15.0, 20.0]
    """
    steps = 10.0 ** np.floor(np.log10(finest)) * np.array([1, 2, 5, 10])
    step = steps[steps >= finest * (1 - 1e-9)][0]
    return significant(step * np.arange(np.ceil(low / step), np.floor(high / step) + 1), 12)


def rounded_down(p_values: ArrayLike) -> Floats:
    """To three digits, so that one under 0.05, or any other round level, stays under it.

    >>> rounded_down([0.04999, 0.05, 0]).tolist()
    [0.0499, 0.05, 0.0]
    """
    digits = (f"{value:.12e}".partition("e") for value in np.asarray(p_values, dtype=float))
    return np.array([float(front[: DIGITS + 1] + e + exponent) for front, e, exponent in digits])


def fewest_digits(risk_error: Callable[[int], float]) -> int:
    """For an equation, given the largest change in a risk as a function of its digits."""
    enough = (digits for digits in range(DIGITS, _EXACT_DIGITS) if risk_error(digits) <= RISK_TOLERANCE)
    return next(enough, _EXACT_DIGITS)


def on_even_grid(thresholds: ArrayLike) -> Bools:
    """Which thresholds a released curve keeps: every k-th and the last, so as to leave 30 or else every 2%.

    A curve with a row at every step of a fine grid would show the very risks at which its counts change.
    """
    thresholds = np.asarray(thresholds, dtype=float)
    distinct = np.unique(thresholds)
    if len(distinct) <= CURVE_POINTS:
        return np.ones(len(thresholds), dtype=bool)
    # The median step is the grid's own, whatever named thresholds lie between its points.
    step = np.median(np.diff(distinct))
    widest = min((distinct[-1] - distinct[0]) / (CURVE_POINTS - 1), _WIDEST_STEP)
    spacing = step * max(1, np.floor(widest / step + 1e-6))
    wanted = np.arange(distinct[0], distinct[-1], spacing)
    nearest = np.searchsorted((distinct[1:] + distinct[:-1]) / 2, wanted)
    kept = np.append(distinct[nearest], distinct[-1])
    if len(np.unique(kept)) < CURVE_POINTS:  # an uneven grid of the user's own
        kept = distinct
    return np.isin(thresholds, kept)
