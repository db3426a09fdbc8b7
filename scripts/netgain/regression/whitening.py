"""Columns without units or correlation, in which a fit loses no digits."""

from collections.abc import Iterator

import numpy as np

from netgain.core.arrays import Floats, batches
from netgain.errors import InputError, listing

WELL_APART = 1e-8  # the least eigenvalue of a correlation matrix that keeps half of its digits
# Shares of a column's SD that the earlier columns leave unexplained.
COLLINEAR = 1e-7
_ROUNDING = 1e-12


def whiten(x: Floats, weights: Floats, names: list[str]) -> tuple[Floats, Floats, Floats]:
    """Means, SDs, and the matrix that makes the centred columns orthonormal under the weights."""
    used = x if weights.all() else x[weights > 0]
    if constant := [name for name, width in zip(names, np.ptp(used, axis=0), strict=True) if width == 0]:
        raise InputError(f"{listing(map(repr, constant))} has the same value in every row used. Leave it out.")
    centre, spread, triangle = _standardised(x, weights)
    if (np.abs(np.diag(triangle)) < COLLINEAR).any():
        # A few far rows can be nearly all of each column's SD, as in a spline of a skewed marker. Weights do not change
        # which columns are truly collinear, so the test is made with those rows weighed down.
        _refuse_collinear(_standardised(x, weights / (1 + distances(x) ** 2))[2], COLLINEAR, names)
        _refuse_collinear(triangle, _ROUNDING, names)
    return centre, spread, np.linalg.inv(triangle) / spread[:, None]


def _standardised(x: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Means, SDs, and the upper triangle R whose R'R is the columns' correlation.

    A diagonal entry of R is the share of its column's SD that the earlier columns leave unexplained.
    """
    share = weights / weights.sum()
    centre = share @ x
    triangle = _triangle(x, centre, share)
    spread = np.linalg.norm(triangle, axis=0)
    return centre, spread, triangle / spread


def distances(x: Floats) -> Floats:
    """How far each row lies from the median in its furthest column, in units of that column's typical distance."""
    furthest = np.zeros(len(x))
    for column in x.T:
        distance = np.abs(column - np.median(column))
        furthest = np.maximum(furthest, distance / np.median(distance[distance > 0]))
    return furthest


def _refuse_collinear(triangle: Floats, least: float, names: list[str]) -> None:
    if len(collinear := np.flatnonzero(np.abs(np.diag(triangle)) < least)):
        last = collinear[0]
        parts = np.linalg.solve(triangle[:last, :last], triangle[:last, last])
        others = listing(repr(names[i]) for i in np.flatnonzero(np.abs(parts) > 1e-6))
        raise InputError(f"{names[last]!r} is collinear with {others}. Leave one of them out.")


def _triangle(x: Floats, centre: Floats, share: Floats) -> Floats:
    """The upper triangle R whose R'R is the columns' covariance.

    Cholesky's factor of the covariance is quickest. Nearly collinear columns need the QR of the columns themselves.
    """
    size = x.shape[1]

    def blocks() -> Iterator[Floats]:
        for rows in batches(len(x), min(size, 25)):
            block = x[rows] - centre
            block *= np.sqrt(share[rows])[:, None]
            yield block

    with np.errstate(all="ignore"):
        covariance = sum((block.T @ block for block in blocks()), np.zeros((size, size)))
    if keeps_digits(covariance):
        return np.linalg.cholesky(covariance).T
    triangle = np.zeros((size, size))
    for block in blocks():
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"))
    return triangle


def keeps_digits(products: Floats) -> bool:
    """Whether the columns with these sums of products are far enough apart for its inverse to keep half its digits."""
    with np.errstate(all="ignore"):
        spread = np.sqrt(np.diag(products))
        correlation = products / np.outer(spread, spread)
    return bool(np.isfinite(correlation).all() and (np.linalg.eigvalsh(correlation) > WELL_APART).all())
