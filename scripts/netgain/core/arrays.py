"""Array types, and the batching that keeps memory flat."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]

_WORTH_PACKING = 2_000  # values in a row
_VERY_MANY = 500_000
_NARROWEST = 1e-200
_ALLOCATOR_BLOCK = 4_000_000

# Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise every batch of a calculation
# maps and zeroes fresh pages, which can double its time.
np.empty(_ALLOCATOR_BLOCK)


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
    if count >= _VERY_MANY:  # threads share such work, and each call makes them wait for one another
        cells *= 3
    step = max(1, cells // max(item_size, 1))
    for start in range(0, count, step):
        yield slice(start, min(start + step, count))


def capped_exp(values: Floats) -> Floats:
    """exp in place, kept finite in the precision of `values`."""
    largest = 80 if values.dtype == np.float32 else 700
    return np.exp(values.clip(-np.inf, largest, out=values), out=values)  # twice as fast as np.minimum


def sort_with_order(values: Floats) -> tuple[Floats, Ints]:
    """`np.sort` and `np.argsort` along the last axis, in half the latter's time for long rows.

    NumPy sorts whole numbers three times as fast as it finds an order. So each value becomes a whole number whose high
    bits are its place in the range and whose low bits are its position, and the positions are read off after sorting.
    """
    size = values.shape[-1]
    if size < _WORTH_PACKING:
        return _plainly_sorted(values)
    lowest = values.min(axis=-1, keepdims=True)
    span = values.max(axis=-1, keepdims=True) - lowest if np.isfinite(lowest).all() else lowest
    if not (np.isfinite(span) & (span > _NARROWEST)).all():
        return _plainly_sorted(values)
    low_bits = size.bit_length()
    scale = 2.0 ** (62 - low_bits) / span
    keys = np.empty(values.shape, dtype=np.int64)
    for part in batches(size, 1):
        places = ((values[..., part] - lowest) * scale).astype(np.int64)
        np.bitwise_or(places << low_bits, np.arange(part.start, part.stop), out=keys[..., part])
    keys.sort(axis=-1)
    keys &= (1 << low_bits) - 1
    ascending = np.empty(values.shape, dtype=values.dtype)
    for own, order, ordered in zip(*(array.reshape(-1, size) for array in (values, keys, ascending)), strict=True):
        own.take(order, out=ordered, mode="clip")
        # Values too close for the high bits to tell apart may be out of order. A merge sort mends that in one pass.
        if (ordered[1:] < ordered[:-1]).any():
            mended = np.argsort(ordered, kind="stable")
            order[:] = order.take(mended)
            ordered[:] = ordered.take(mended)
    return ascending, keys


def _plainly_sorted(values: Floats) -> tuple[Floats, Ints]:
    order = np.argsort(values, axis=-1)
    row_starts = values.shape[-1] * np.arange(math.prod(values.shape[:-1])).reshape(*values.shape[:-1], 1)
    return values.take(order + row_starts), order


def rows_beyond(values: ArrayLike, points: ArrayLike) -> Ints:
    """For each point, how many `values` lie at or below it, or at or above it, whichever is fewer.

    >>> rows_beyond([1, 2, 3, 4, 5], [0, 2, 4.5])
    array([0, 2, 1])
    """
    ordered = np.sort(values)
    return np.minimum(np.searchsorted(ordered, points, "right"), len(ordered) - np.searchsorted(ordered, points))
