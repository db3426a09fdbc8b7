"""Checks of the API's arguments, and its warnings."""

import warnings
from collections.abc import Collection, Iterable
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from netgain.core.arrays import Floats
from netgain.core.net_benefit import rounded_risks
from netgain.errors import InputError, listing, nearest
from netgain.limits import MAX_GRID_POINTS


def threshold_grid(thresholds: ArrayLike | None) -> Floats:
    """The thresholds of a curve, ascending. By default 0 to 1 in steps of 0.001."""
    grid = np.unique(rounded_risks(np.linspace(0, 1, 1001) if thresholds is None else thresholds))
    if not (0 < len(grid) <= MAX_GRID_POINTS and grid[0] >= 0 and grid[-1] <= 1):
        raise InputError(f"thresholds are up to {MAX_GRID_POINTS:,} probabilities from 0 to 1. For 5%, write 0.05.")
    return grid


def require_known(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"{name!r} is not one of {listing(map(repr, known), 10)}.{nearest(name, known)}")


def require_probabilities(**values: float | None) -> None:
    for name, value in values.items():
        if value is not None and not 0 < value < 1:
            raise InputError(f"{name} is {value}; it must lie between 0 and 1. For 95%, write 0.95.")


def require_count(bootstrap: object) -> None:
    if not isinstance(bootstrap, Integral) or not 0 <= int(bootstrap) <= 10_000:
        raise InputError(f"bootstrap is {bootstrap!r}; it must be a whole number from 0 to 10,000.")


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)
