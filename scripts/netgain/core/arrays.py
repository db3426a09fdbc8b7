"""Array types, and the batching that keeps memory flat."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]

_WORTH_PACKING = 2_000  # values in a row
_NARROWEST = 1e-200


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """top / bottom, and NaN where the bottom is 0."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def square_root(errors: Floats) -> Floats:
    """A square matrix R with RR' = E'E, for `errors` E (draws, k). It keeps the digits that E'E itself would lose."""
    triangle = np.zeros((errors.shape[1], errors.shape[1]))
    triangle[: len(errors)] = np.linalg.qr(errors, mode="r")
    return triangle.T


def batches(count: int, item_size: int, cells: int = 50_000) -> Iterator[slice]:
    """Cut `count` items of `item_size` cells into slices of about `cells` cells (by default, cache-sized)."""
    step = max(1, cells // max(item_size, 1))
    for start in range(0, count, step):
        yield slice(start, min(start + step, count))


def ascending_order(values: Floats) -> Ints:
    """`np.argsort` along the last axis, in half its time for long rows.

    NumPy sorts whole numbers three times as fast as it finds an order. So each value becomes a whole number whose high
    bits are its place in the range and whose low bits are its position, and the positions are read off after sorting.
    """
    size = values.shape[-1]
    if size < _WORTH_PACKING:
        return np.argsort(values, axis=-1)
    lowest = values.min(axis=-1, keepdims=True)
    span = values.max(axis=-1, keepdims=True) - lowest if np.isfinite(lowest).all() else lowest
    if not (np.isfinite(span) & (span > _NARROWEST)).all():
        return np.argsort(values, axis=-1)
    low_bits = size.bit_length()
    keys = ((values - lowest) * (2.0 ** (62 - low_bits) / span)).astype(np.int64)
    keys <<= low_bits
    keys |= np.arange(size)
    keys.sort(axis=-1)
    keys &= (1 << low_bits) - 1
    # Values too close for the high bits to tell apart may be out of order. A merge sort mends that in one pass.
    for order, own in zip(keys.reshape(-1, size), values.reshape(-1, size), strict=True):
        ordered = own.take(order)
        if (ordered[1:] < ordered[:-1]).any():
            order[:] = order.take(np.argsort(ordered, kind="stable"))
    return keys


def rows_beyond(values: ArrayLike, points: ArrayLike) -> Ints:
    """For each point, how many `values` lie at or below it, or at or above it, whichever is fewer.

    >>> rows_beyond([1, 2, 3, 4, 5], [0, 2, 4.5])
    array([0, 2, 1])
    """
    ordered = np.sort(values)
    return np.minimum(np.searchsorted(ordered, points, "right"), len(ordered) - np.searchsorted(ordered, points))
