"""The small-cell rule: no published count, or simple difference of counts, from 1 to `min_cell` - 1."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netgain.core.arrays import Bools


def is_small(counts: ArrayLike, min_cell: int) -> Bools:
    size = np.abs(np.rint(np.asarray(counts, dtype=float)))
    return (size > 0) & (size < min_cell)


def cells_to_hide(counts: ArrayLike, min_cell: int) -> Bools:
    """The small cells of a table whose total is known, and the next smallest if the total gives them away.

    >>> cells_to_hide([40, 3, 0, 9], 5)
    array([False,  True, False,  True])
    """
    counts = np.asarray(counts)
    hidden = is_small(counts, min_cell)
    cells, total = int(hidden.sum()), counts[hidden].sum()
    exposed = cells == 1 or (cells > 1 and total in (cells, cells * (min_cell - 1)))
    shown = np.flatnonzero(~hidden & (counts > 0))
    if exposed and len(shown):
        hidden[shown[np.argmin(counts[shown])]] = True
    return hidden


def blank(counts: ArrayLike, hidden: ArrayLike) -> pd.arrays.IntegerArray:
    """Whole counts, with the hidden ones empty."""
    return pd.arrays.IntegerArray(np.rint(np.asarray(counts)).astype(np.int64), np.array(hidden, dtype=bool))


def safe_thresholds(flagged: ArrayLike, totals: ArrayLike, min_cell: int, fixed: ArrayLike = False) -> Bools:
    """The thresholds of a curve that can be shown, so that no step between them is a small count.

    Parameters
    ----------
    flagged : (series, thresholds)
        Every kind of count that the curve reveals (admissions, events, non-events) at ascending thresholds.
    totals : (series,)
        The same counts with everyone flagged. The steps from there, and down to nobody, count too.
    fixed : (thresholds,)
        Thresholds that are published whatever their steps.
    """
    flagged = np.atleast_2d(np.asarray(flagged, dtype=float))
    keep = np.broadcast_to(np.asarray(fixed, dtype=bool), flagged.shape[1]).copy()
    anchors = np.flatnonzero(keep)
    ahead = np.column_stack([flagged[:, anchors], np.zeros(len(flagged))])
    last = np.atleast_1d(np.asarray(totals, dtype=float))
    for index, counts in enumerate(flagged.T):
        following = ahead[:, np.searchsorted(anchors, index)]
        if keep[index] or not is_small([last - counts, counts - following], min_cell).any():
            keep[index], last = True, counts
    return keep
