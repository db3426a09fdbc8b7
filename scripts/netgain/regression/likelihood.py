"""The proportional-odds likelihood P(Y >= j) = F(alpha_j + x beta); a binary outcome has one cut.

A row at level j passed cut j and failed cut j + 1, so it counts as one or two rows of a binary regression,
plus log(1 - exp(alpha_{j+1} - alpha_j)) when it has both. That form never subtracts two probabilities.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netgain.core.arrays import Floats, Ints, batches, capped_exp

Derivatives = tuple[Floats, Floats, Floats]


@dataclass(frozen=True)
class Trials:
    """The binary rows of an ordinal outcome: their source row, cut (from 0), and +1 if passed or -1."""

    level: Ints
    cuts: int
    row: Ints
    cut: Ints
    sign: Floats

    @classmethod
    def of(cls, level: Ints) -> Self:
        cuts = int(level.max())
        if cuts == 1:
            return cls(level, cuts, np.arange(len(level)), np.zeros_like(level), 2.0 * level - 1)
        # A row has up to two trials: it passed the cut below its level, and failed the cut above.
        place = np.flatnonzero(np.column_stack([level > 0, level < cuts]))
        row = place // 2
        failed = place - 2 * row
        return cls(level, cuts, row, level[row] - 1 + failed, 1.0 - 2 * failed)

    def weights(self, weights: Floats) -> Floats:
        """From (..., rows) to (..., trials). If every fit shares one broadcast row, so does the result."""
        if self.cuts == 1:
            return weights
        if weights.ndim == 2 and len(weights) and not weights.strides[0]:
            return np.broadcast_to(weights[0, self.row], (len(weights), len(self.row)))
        return np.take(weights, self.row, axis=-1)

    def totals(self, weights: Floats) -> Floats:
        """(..., levels) sums of the rows' weights."""
        return np.stack([weights @ (self.level == j).astype(float) for j in range(self.cuts + 1)], axis=-1)

    def signed(self, x: Floats, whitening: tuple[Floats, Floats] | None = None) -> Floats:
        """(trials, cuts + columns): the cuts' indicators and then the columns, times the sign.

        With a `whitening` (centre, basis), the columns are (x - centre) @ basis.
        """
        signed = np.empty((self.cuts + x.shape[1], len(self.row)))
        np.multiply(self.cut == np.arange(self.cuts)[:, None], self.sign, out=signed[: self.cuts])
        for part in batches(len(self.row), min(x.shape[1], 25), cells=150_000):
            rows = self.row[part]
            columns = x[rows[0] : rows[-1] + 1].T
            if whitening:
                centre, basis = whitening
                columns = basis.T @ (columns - centre[:, None])
            if len(rows) > columns.shape[1]:  # some rows have two trials
                columns = columns.take(rows - rows[0], axis=1)
            np.multiply(columns, self.sign[part], out=signed[self.cuts :, part])
        return signed.T

    def signed_offset(self, offset: Floats | None) -> Floats | None:
        """(trials,): the rows' offset times the sign, or None if it is 0 throughout."""
        return offset[self.row] * self.sign if offset is not None and offset.any() else None


def trial_terms(margin: Floats, weights: Floats) -> Derivatives:
    """For signed logits (fits, trials): each fit's log likelihood, and each trial's slope and curvature.

    With q = 1 / (1 + exp(margin)), the chance of the outcome that was not observed:

        log likelihood = sum of w log(1 - q),    slope = w q,    curvature = w q (1 - q).
    """
    odds = capped_exp(np.negative(margin))
    total = 1 + odds
    # Past the cap a wrong logit must still cost its full size, or a search could give up on a far row.
    value = -np.vecdot(weights, np.maximum(np.log(total), -margin))
    odds /= total
    slope = odds * weights
    return value, slope, np.divide(slope, total, out=total if total.shape == slope.shape else None)


def _margins(theta: Floats, signed: Floats, offset: Floats | None, rows: slice) -> Floats:
    """(fits, rows) signed logits."""
    margins = theta @ signed[rows].T
    if offset is not None:
        margins += offset[rows]
    return margins


def binary_part(theta: Floats, signed: Floats, weights: Floats, offset: Floats | None = None) -> Derivatives:
    """Log likelihood, gradient and information of fits `theta` (fits, p) that share the design `signed`.

    `offset` (trials,) carries each trial's sign, as the design does. With Z for `signed` (trials, p), and the slopes
    and curvatures of `trial_terms`:

        gradient (fits, p) = slope @ Z,    information (fits, p, p) = Z' diag(curvature) Z.
    """
    fits, size = theta.shape
    value = np.zeros(fits)
    gradient = np.zeros((fits, size))
    information = np.zeros((fits, size, size))
    pairs = size * (size + 1) // 2
    # With many fits, one product with the block's pairwise column products gives every Hessian.
    pairwise = fits > 3
    packed = np.zeros((fits, pairs if pairwise else 0))
    # Refits all start from one point, whose logits are then computed once.
    distinct = theta[:1] if (theta == theta[:1]).all() else theta
    for rows in batches(len(signed), max(min(fits, 100), min(pairs // 4, 500) if pairwise else size // 3)):
        block = signed[rows].T
        part, slope, curvature = trial_terms(_margins(distinct, signed, offset, rows), weights[:, rows])
        value += part
        gradient += slope @ block.T
        if pairwise:
            packed += curvature @ _pair_products(block).T
        else:
            scaled = block * np.sqrt(curvature)[:, None, :]
            information += scaled @ scaled.mT  # a matrix times its own transpose takes half the work
    if pairwise:
        left, right = np.triu_indices(size)
        information[:, left, right] = information[:, right, left] = packed
    return value, gradient, information


def _pair_products(columns: Floats) -> Floats:
    """Products of every two rows of `columns`, in the order of `np.triu_indices`."""
    size = len(columns)
    end = 0
    products = np.empty((size * (size + 1) // 2, columns.shape[1]), dtype=columns.dtype)
    for first in range(size):
        start = end
        end += size - first
        np.multiply(columns[first], columns[first:], out=products[start:end])
    return products


def binary_gradient(theta: Floats, signed: Floats, weights: Floats, offset: Floats | None = None) -> Floats:
    """The gradient of `binary_part` alone, at a fraction of its cost."""
    gradient = np.zeros(theta.shape)
    for rows in batches(len(signed), max(len(theta), 2), cells=100_000):
        miss = capped_exp(_margins(theta, signed, offset, rows))
        miss += 1
        gradient += np.divide(weights[:, rows], miss, out=miss) @ signed[rows]
    return gradient


def with_gaps(derivatives: Derivatives, theta: Floats, totals: Floats) -> Derivatives:
    """Add, in place, the term of each middle level. Intercepts out of order have likelihood 0.

    A level of total weight n, whose two intercepts are `gap` apart, adds n log(1 - exp(-gap)). Its slope in the gap is
    n exp(-gap) / (1 - exp(-gap)), and its curvature is that slope over 1 - exp(-gap). `totals` is (fits, levels).
    """
    value, gradient, information = derivatives
    cuts = totals.shape[1] - 1
    if cuts == 1:
        return derivatives
    to_gaps = np.eye(cuts - 1, cuts) - np.eye(cuts - 1, cuts, 1)  # each intercept less the next
    value[(np.diff(theta[:, :cuts]) >= 0).any(axis=1)] = -np.inf
    inside, slope = _gap_terms(theta, totals)
    value += np.vecdot(totals[:, 1:-1], np.log(inside))
    gradient[:, :cuts] += slope @ to_gaps
    information[:, :cuts, :cuts] += (to_gaps.T * (slope / inside)[:, None, :]) @ to_gaps
    return value, gradient, information


def gap_gradient(theta: Floats, totals: Floats) -> Floats:
    """What `with_gaps` adds to the gradient."""
    cuts = totals.shape[1] - 1
    gradient = np.zeros(theta.shape)
    if cuts > 1:
        _, slope = _gap_terms(theta, totals)
        gradient[:, : cuts - 1] += slope
        gradient[:, 1:cuts] -= slope
    return gradient


def _gap_terms(theta: Floats, totals: Floats) -> tuple[Floats, Floats]:
    """For each middle level, 1 - exp(-gap) and the slope in the gap. A gap that is not above 0 counts as 1."""
    cuts = totals.shape[1] - 1
    gap = theta[:, : cuts - 1] - theta[:, 1:cuts]
    gap = np.where(gap > 0, gap, 1.0)
    inside = -np.expm1(-gap)
    return inside, totals[:, 1:-1] * np.exp(-gap) / inside


def firth_part(theta: Floats, signed: Floats, weights: Floats, offset: Floats | None = None) -> Derivatives:
    """Binary likelihood times Jeffreys' prior (Firth 1993), as half a leverage added to each outcome.

    With I the information, z a row of `signed`, q as in `trial_terms` and the leverage h = w q (1 - q) z' I^-1 z:

        value = log L + log |I| / 2,    gradient = that of log L + sum of h (q - 1/2) z.

    The information holds the leverages fixed, so it only guides the steps.
    """
    value, gradient, information = binary_part(theta, signed, weights, offset)
    sign, log_determinant = np.linalg.slogdet(information)
    inverse = np.linalg.pinv(information, hermitian=True)
    for rows in batches(len(signed), theta.size, cells=500_000):
        block = signed[rows]
        _, miss, variance = trial_terms(_margins(theta, signed, offset, rows), np.ones(len(block)))
        leverage = weights[:, rows] * variance * np.vecdot(block @ inverse, block)
        gradient += (leverage * (miss - 0.5)) @ block
        information += (block.T * (leverage * variance)[:, None, :]) @ block
    return np.where(sign > 0, value + log_determinant / 2, -np.inf), gradient, information


def row_deviances(logit: Floats, intercepts: Floats, level: Ints) -> Floats:
    """-2 log likelihood of each row, for scores (fits, rows) under `intercepts` (fits, cuts).

    With the intercepts a_1 > ... > a_K, and a_0 = inf and a_{K+1} = -inf, a row at level j with the score s has

        -log L = log(1 + exp(-(s + a_j))) + log(1 + exp(s + a_{j+1})) - log(1 - exp(a_{j+1} - a_j)).
    """
    edges = np.pad(intercepts, [(0, 0), (1, 1)], constant_values=[(0, 0), (np.inf, -np.inf)])
    gaps = np.log(-np.expm1(np.diff(edges, axis=1)))
    deviance = np.empty_like(logit)
    for j in range(intercepts.shape[1] + 1):
        rows = np.flatnonzero(level == j)
        score = np.take(logit, rows, axis=1)
        lost = -gaps[:, j, None]
        for edge, sign in ((j, -1), (j + 1, 1)):
            if 0 < edge <= intercepts.shape[1]:
                against = sign * (score + edges[:, edge, None])  # past the cap it is the loss, as in `trial_terms`
                lost = lost + np.maximum(np.log(1 + capped_exp(against.copy())), against)
        deviance[:, rows] = 2 * lost
    return deviance
