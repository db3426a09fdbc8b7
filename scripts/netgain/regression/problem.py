"""A design and an outcome in whitened columns: the likelihood, and where a climb is heading.

Whitened parameters are called theta. The user's coefficients are `back @ theta`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints
from netgain.regression.likelihood import Derivatives, Trials, binary_part, firth_part, with_gaps
from netgain.regression.newton import RIDGE, Maximum, Objective, maximise, of_active
from netgain.regression.sparse import SparseDesign
from netgain.regression.whitening import whiten

_RUNAWAY = 0.1  # at a finite maximum the last Newton step moves no row's logit this far


@dataclass(frozen=True)
class Summit:
    """Where a climb ended: theta, and there the log likelihood with its derivatives."""

    back: Floats
    theta: Floats
    value: float
    gradient: Floats
    information: Floats


def null_intercepts(totals: Floats) -> Floats:
    """Those of a model without slopes: intercept j = log(weight at level j or above / weight below it)."""
    above = np.cumsum(totals[::-1])[::-1]
    return np.log(above[1:] / (above[0] - above[1:]))


class Problem:
    """One weighted likelihood, and any reweighting of it.

    Parameters
    ----------
    x, trials, weights, names, firth, offset
        As for `Regression`, with the outcome as its `Trials`.
    near
        Weights that are 0 for far rows. The columns are then whitened under these, and not under `weights`.

    Attributes
    ----------
    signed : (trials, p)
        The whitened columns after the cuts' indicators, times each trial's sign. `offset` is signed too.
    totals
        `weights` summed in each level of the outcome.
    centre, spread, whitener
        The mean and SD of each column of `x` in the rows that it was whitened on, and the matrix that makes the
        centred columns orthonormal there.
    """

    def __init__(
        self,
        x: Floats,
        trials: Trials,
        weights: Floats,
        *,
        names: Sequence[str],
        firth: bool,
        offset: Floats | None,
        near: Floats | None = None,
    ) -> None:
        self.trials = trials
        self.weights = weights
        self.firth = firth
        self.offset = trials.signed_offset(offset)
        self._x = x
        self.totals = trials.totals(weights)
        self._mean_offset = 0.0 if offset is None else float(np.average(offset, weights=weights))
        self._past_far_rows = near is not None
        self.centre, self.spread, self.whitener = whiten(x, weights if near is None else near, list(names))
        self.signed = trials.signed(x, (self.centre, self.whitener))
        self.back = np.eye(trials.cuts + len(self.centre))
        self.back[trials.cuts :, trials.cuts :] = self.whitener
        self.back[: trials.cuts, trials.cuts :] = -self.centre @ self.whitener
        # A separated fit must stop before Newton's ridge outweighs its information, or it would seem to settle.
        self.tolerance = max(1e-10, 2 * RIDGE * weights.sum() * len(self.back))

    @cached_property
    def reach(self) -> float:
        """The most that a step of length 1 can move any logit."""
        return float(np.sqrt(np.einsum("ij,ij->i", self.signed, self.signed).max()))

    @cached_property
    def sparse(self) -> SparseDesign | None:
        """The quicker form of a design that is nearly all zeros."""
        if self.firth or self._past_far_rows:
            return None
        return SparseDesign.of(self._x, self.trials, self.weights, self.back)

    @cached_property
    def single(self) -> Floats:
        """`signed` in single precision."""
        return self.signed.astype(np.float32)

    def whitened(self, coefficients: Floats) -> Floats:
        return np.linalg.solve(self.back, coefficients)

    def margins(self, theta: Floats) -> Floats:
        """(..., trials): each trial's log odds of what was observed."""
        return theta @ self.signed.T + (0 if self.offset is None else self.offset)

    def objective(self, weights: Floats, *, firth: bool = False) -> Objective:
        """The log likelihood under each row of `weights` (fits, rows)."""
        trial_weights = self.trials.weights(weights)
        totals = self.trials.totals(weights)
        part = firth_part if firth else binary_part

        def objective(theta: Floats, which: Ints) -> Derivatives:
            binary = part(theta, self.signed, of_active(trial_weights, which), self.offset)
            return with_gaps(binary, theta, totals[which])

        return objective

    def climb(self, weights: Floats, start: Floats, *, tolerance: float, unique: bool = True) -> Maximum:
        """`maximise` under each row of `weights`, from that row of `start`."""
        if len(weights) > 1 and self.sparse:
            return self.sparse.climb(weights, self.offset, start, tolerance=tolerance, unique=unique)
        return maximise(self.objective(weights, firth=self.firth), start, tolerance=tolerance, unique=unique)

    def summit(self, start: Floats) -> tuple[Maximum, Summit]:
        """The one climb under the rows' own weights. The `Summit` leaves out Firth's penalty."""
        weights = self.weights[None]
        best = self.climb(weights, start[None], tolerance=1e-16 if self.firth else self.tolerance)
        value, gradient, information = self.objective(weights)(best.theta, np.arange(1))
        return best, Summit(self.back, best.theta[0], value[0], gradient[0], information[0])

    def null(self) -> Floats:
        """No slopes, and the intercepts of the outcome's shares, less the mean offset."""
        return np.append(null_intercepts(self.totals) - self._mean_offset, np.zeros(len(self.spread)))

    def runaway(self, best: Maximum, weights: Floats) -> Bools:
        """The fits whose estimates are heading for infinity, as under separation.

        Those are the fits that their last step still moved, and that one more step moves too. The second step is
        needed because an extreme outlier's logit settles one step after the others.
        """
        runaway = self._moving(best, weights)
        if runaway.any():
            again = self.climb(weights[runaway], best.theta[runaway], tolerance=np.inf)
            runaway[runaway] = again.singular | self._moving(again, weights[runaway])
        return runaway

    def moved_by(self, steps: Floats) -> Bools:
        """(fits, p): the coefficients that each whitened step changes."""
        cuts = self.trials.cuts
        move = np.abs(steps @ self.back.T)
        drift = move[:, cuts:] * self.spread
        return np.hstack([move[:, :cuts] > _RUNAWAY, drift > 1e-3 * drift.max(axis=1, initial=0, keepdims=True)])

    def _moving(self, best: Maximum, weights: Floats) -> Bools:
        moving = np.linalg.norm(best.step, axis=1) * self.reach > _RUNAWAY
        moves = np.abs(best.step[moving] @ self.signed.T) * (self.trials.weights(weights[moving]) > 0)
        # A far row's logit is in the millions, and has settled once it keeps its first three digits.
        limit = np.maximum(_RUNAWAY, 1e-3 * self.margins(best.theta[moving])) if self._past_far_rows else _RUNAWAY
        moving[moving] = (moves > limit).any(axis=1)
        return moving
