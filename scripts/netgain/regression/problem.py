"""A design and an outcome in whitened columns: the likelihood, where to start on it, and where a climb is heading.

Whitened parameters are called theta. The user's coefficients are `back @ theta`.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints
from netgain.regression.likelihood import (
    Derivatives,
    Trials,
    binary_gradient,
    binary_part,
    firth_part,
    gap_gradient,
    with_gaps,
)
from netgain.regression.newton import RIDGE, Maximum, Objective, maximise, of_active, quasi_newton
from netgain.regression.sparse import SparseDesign
from netgain.regression.whitening import whiten

_RUNAWAY = 0.1  # at a finite maximum the last Newton step moves no row's logit this far
_IMPERCEPTIBLE = 1e-7  # the most that a step moves any logit, which bounds the relative change in the information
_THINNING = 16
_TRIALS_TO_THIN = 10_000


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
    spread
        The SD of each column of `x`.
    reach
        The most that a step of length 1 can move any logit.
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
        self.offset = offset[trials.row] * trials.sign if offset is not None and offset.any() else None
        self._x = x
        self._mean_offset = 0.0 if offset is None else float(np.average(offset, weights=weights))
        self._past_far_rows = near is not None
        cuts = trials.cuts
        centre, self.spread, whitener = whiten(x, weights if near is None else near, list(names))
        self.signed = trials.signed(x, centre, whitener)
        self.reach = np.sqrt(np.einsum("ij,ij->i", self.signed, self.signed).max())
        self.back = np.eye(cuts + len(centre))
        self.back[cuts:, cuts:] = whitener
        self.back[:cuts, cuts:] = -centre @ whitener
        # A separated fit must stop before Newton's ridge outweighs its information, or it would seem to settle.
        self.tolerance = max(1e-10, 2 * RIDGE * weights.sum() * len(self.back))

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

    def summit(self, start: Floats) -> tuple[Maximum, Derivatives]:
        """The one climb under the rows' own weights, and the plain log likelihood with its derivatives at the top."""
        weights = self.weights[None]
        objective = self.objective(weights)
        if self.firth or len(self.signed) < _TRIALS_TO_THIN:
            best = self.climb(weights, start[None], tolerance=1e-16 if self.firth else self.tolerance)
            return best, objective(best.theta, np.arange(1))
        latest: list[Derivatives] = []

        def remembered(theta: Floats, which: Ints) -> Derivatives:
            latest[:] = [objective(theta, which)]
            return latest[0]

        best = maximise(remembered, start[None], tolerance=self.tolerance)
        if not best.converged[0] or np.linalg.norm(best.step) * self.reach > _IMPERCEPTIBLE:
            return best, objective(best.theta, np.arange(1))
        # With many rows the information is the costly part, and so short a last step has not changed it.
        _, gradient, information = latest[0]
        return best, (best.value, gradient - np.matvec(information, best.step), information)

    def null(self) -> Floats:
        """The intercepts of the outcome's shares, and no slopes."""
        # Intercept j = log(weight at level j or above / weight below it), less the mean offset.
        above = np.cumsum(self.trials.totals(self.weights)[::-1])[::-1]
        return np.r_[np.log(above[1:] / (above[0] - above[1:])) - self._mean_offset, np.zeros(len(self.spread))]

    def first_guess(self) -> Floats:
        """Zero slopes; or for many rows, nearly the maximum, at the cost of about one of Newton's steps.

        A 16th of the rows are fitted first. If that fit is plainly finite, so is the fit to all, and gradients alone
        lead there. Each level of the outcome gives about as many rows, since a fit to a handful of events is worse
        than none.
        """
        trials = self.trials
        if self.firth or len(self.signed) < _TRIALS_TO_THIN:
            return self.null()
        rows_per_level = len(trials.level) / _THINNING / (trials.cuts + 1)
        thinned = np.zeros((1, len(trials.level)))
        for level in range(trials.cuts + 1):
            rows = np.flatnonzero(trials.level == level)
            stride = max(1, round(len(rows) / rows_per_level))
            kept = rows[::stride]
            thinned[0, kept] = self.weights[kept] * stride / _THINNING
        chosen = np.flatnonzero(trials.weights(thinned)[0])
        signed = self.signed[chosen]
        weights = thinned[:, trials.row[chosen]]
        offset = None if self.offset is None else self.offset[chosen]
        totals = trials.totals(thinned)

        def objective(theta: Floats, _: Ints) -> Derivatives:
            return with_gaps(binary_part(theta, signed, weights, offset), theta, totals)

        best = maximise(objective, self.null()[None], tolerance=1e-3)
        if not best.converged[0] or np.abs(self.signed @ best.step[0]).max() > _RUNAWAY:
            return self.null()
        return self._closer(best.theta, _THINNING * objective(best.theta, np.arange(1))[2])

    def _closer(self, start: Floats, information: Floats) -> Floats:
        """Where gradients lead from `start` (1, p), given roughly the information there; or else `start` itself."""
        trial_weights = self.trials.weights(self.weights[None])
        totals = self.trials.totals(self.weights[None])

        def gradient_at(theta: Floats, _: Ints) -> Floats:
            return binary_gradient(theta, self.signed, trial_weights, self.offset) + gap_gradient(theta, totals)

        found = quasi_newton(gradient_at, start, gradient_at(start, np.arange(1)), information, tolerance=1e-11)
        return start[0] if np.isnan(found).any() else found[0]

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
