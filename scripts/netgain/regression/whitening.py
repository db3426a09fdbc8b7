"""Columns without units or correlation, in which a fit loses no digits."""

from collections.abc import Iterator

import numpy as np

from netgain.core.arrays import Floats, batches
from netgain.errors import InputError, listing

_WELL_APART = 1e-8  # the least eigenvalue of a correlation matrix that keeps half of its digits


def whiten(x: Floats, weights: Floats, names: list[str]) -> tuple[Floats, Floats, Floats]:
    """Means, SDs, and the matrix that makes the centred columns orthonormal under the weights."""
    if constant := [name for name, width in zip(names, np.ptp(x, axis=0), strict=True) if width == 0]:
        raise InputError(f"{listing(map(repr, constant))} has the same value in every row used. Leave it out.")
    share = weights / weights.sum()
    centre = share @ x
    triangle = _triangle(x, centre, share)
    spread = np.linalg.norm(triangle, axis=0)
    triangle /= spread
    # A diagonal entry is the share of its column's SD that the earlier columns leave unexplained.
    if len(collinear := np.flatnonzero(np.abs(np.diag(triangle)) < 1e-7)):
        last = collinear[0]
        parts = np.linalg.solve(triangle[:last, :last], triangle[:last, last])
        others = listing(repr(names[i]) for i in np.flatnonzero(np.abs(parts) > 1e-6))
        raise InputError(f"{names[last]!r} is collinear with {others}. Leave one of them out.")
    return centre, spread, np.linalg.inv(triangle) / spread[:, None]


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
    return bool(np.isfinite(correlation).all() and (np.linalg.eigvalsh(correlation) > _WELL_APART).all())
