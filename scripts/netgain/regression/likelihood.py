"""The proportional-odds likelihood P(Y >= j) = F(alpha_j + x beta); a binary outcome has one cut.

A row at level j passed cut j and failed cut j + 1, so it counts as one or two rows of a binary regression,
plus log(1 - exp(alpha_{j+1} - alpha_j)) when it has both. That form never subtracts two probabilities.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netgain.core.arrays import Floats, Ints, batches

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
        row, failed = np.nonzero(np.column_stack([level > 0, level < cuts]))
        return cls(level, cuts, row, level[row] - 1 + failed, 1.0 - 2 * failed)

    def weights(self, weights: Floats) -> Floats:
        """From (..., rows) to (..., trials)."""
        return weights if self.cuts == 1 else weights[..., self.row]

    def totals(self, weights: Floats) -> Floats:
        """(..., levels) sums of the rows' weights."""
        return weights @ (self.level[:, None] == np.arange(self.cuts + 1)).astype(float)

    def intercepts(self) -> Floats:
        """(trials, cuts) signed indicators."""
        return (self.cut[:, None] == np.arange(self.cuts)) * self.sign[:, None]


def trial_terms(margin: Floats, weights: Floats) -> Derivatives:
    """For signed logits (fits, trials): each fit's log likelihood, and each trial's slope and curvature."""
    odds = np.exp(-np.maximum(margin, -700))
    total = 1 + odds
    value = -np.vecdot(weights, np.log(total))
    odds /= total
    odds *= weights
    return value, odds, np.divide(odds, total, out=total)


def binary_part(theta: Floats, signed: Floats, weights: Floats) -> Derivatives:
    """Log likelihood, gradient and information of fits `theta` (fits, p) that share the design `signed`."""
    fits, size = theta.shape
    value, gradient, information = np.zeros(fits), np.zeros((fits, size)), np.zeros((fits, size, size))
    left, right = np.triu_indices(size)
    # With many fits, one product with the block's pairwise column products gives every Hessian.
    pairwise = fits > 3
    packed = np.zeros((fits, len(left) if pairwise else 0))
    for rows in batches(len(signed), max(min(fits, 100), len(left) // 4 if pairwise else size)):
        block = signed[rows]
        part, slope, curvature = trial_terms(theta @ block.T, weights[:, rows])
        value += part
        gradient += slope @ block
        if pairwise:
            packed += curvature @ (block.T[left] * block.T[right]).T
        else:
            information += (block.T * curvature[:, None, :]) @ block
    if pairwise:
        information[:, left, right] = information[:, right, left] = packed
    return value, gradient, information


def with_gaps(derivatives: Derivatives, theta: Floats, totals: Floats) -> Derivatives:
    """Add, in place, the term of each middle level. Intercepts out of order have likelihood 0."""
    value, gradient, information = derivatives
    for upper in range(1, totals.shape[1] - 1):
        lower, count = upper - 1, totals[:, upper]
        gap = theta[:, lower] - theta[:, upper]
        value[gap <= 0] = -np.inf
        gap = np.where(gap > 0, gap, 1.0)
        inside = -np.expm1(-gap)
        slope = count * np.exp(-gap) / inside
        value += count * np.log(inside)
        gradient[:, lower : upper + 1] += slope[:, None] * [1, -1]
        information[:, lower : upper + 1, lower : upper + 1] += (slope / inside)[:, None, None] * [
            [1, -1],
            [-1, 1],
        ]
    return value, gradient, information


def firth_part(theta: Floats, signed: Floats, weights: Floats) -> Derivatives:
    """Binary likelihood times Jeffreys' prior (Firth 1993), as half a leverage added to each outcome."""
    value, gradient, information = binary_part(theta, signed, weights)
    sign, log_determinant = np.linalg.slogdet(information)
    inverse = np.linalg.pinv(information, hermitian=True)
    for rows in batches(len(signed), theta.size, cells=500_000):
        block = signed[rows]
        _, miss, variance = trial_terms(theta @ block.T, np.ones(len(block)))
        leverage = weights[:, rows] * variance * np.vecdot(block @ inverse, block)
        gradient += (leverage * (miss - 0.5)) @ block
        information += (block.T * (leverage * variance)[:, None, :]) @ block
    return np.where(sign > 0, value + log_determinant / 2, -np.inf), gradient, information
