"""A design and an outcome in whitened columns: the likelihood, and where a climb is heading.

Whitened parameters are called theta. The user's coefficients are `back @ theta`.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints
from netgain.errors import InputError
from netgain.regression.likelihood import Derivatives, Trials, binary_part, firth_part, with_gaps
from netgain.regression.newton import RIDGE, Maximum, Objective, maximise, of_active
from netgain.regression.sparse import SparseDesign
from netgain.regression.whitening import whiten

_RUNAWAY = 0.1  # at a finite maximum the last Newton step moves no row's logit this far
_IMPERCEPTIBLE = 1e-7  # the most that a step moves any logit, which bounds the relative change in the information
THINNING = 16
TRIALS_TO_THIN = 10_000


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
    trial_weights, totals
        `weights` for each trial, and summed in each level of the outcome.
    spread
        The SD of each column of `x`, in the rows that it was whitened on.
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
        offset = offset if offset is not None and offset.any() else None
        self.offset = None if offset is None else offset[trials.row] * trials.sign
        self._x = x
        self.trial_weights = trials.weights(weights)
        self.totals = trials.totals(weights)
        self._mean_offset = 0.0 if offset is None else float(np.average(offset, weights=weights))
        self._past_far_rows = near is not None
        if near is not None or not self._whiten_on_few(list(names)):
            self._whiten(x, weights if near is None else near, list(names))
        # A separated fit must stop before Newton's ridge outweighs its information, or it would seem to settle.
        self.tolerance = max(1e-10, 2 * RIDGE * weights.sum() * len(self.back))

    def _whiten(self, x: Floats, weights: Floats, names: list[str]) -> Floats:
        """Set the columns that are white in these rows of x. Returns the squared length of each trial's row."""
        cuts = self.trials.cuts
        centre, self.spread, whitener = whiten(x, weights, names)
        self.signed = self.trials.signed(self._x, centre, whitener)
        squares = np.einsum("ij,ij->i", self.signed, self.signed)
        self.reach = np.sqrt(squares.max())
        self.back = np.eye(cuts + len(centre))
        self.back[cuts:, cuts:] = whitener
        self.back[:cuts, cuts:] = -centre @ whitener
        return squares

    def _whiten_on_few(self, names: list[str]) -> bool:
        """Whiten many rows as a 16th of them suggest, and say whether that made them white enough.

        What varies in the few varies in all, so no direction can be much too short. And none is much too long if the
        rows' mean squared length is near that of white rows, which is their number of columns.
        """
        if len(self._x) < TRIALS_TO_THIN:
            return False
        with suppress(InputError):  # the few may lack a rare level
            squares = self._whiten(np.asfortranarray(self._x[::THINNING]), self.weights[::THINNING], names)
            return bool(self.trial_weights @ squares < 2 * (1 + len(names)) * self.trial_weights.sum())
        return False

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

    def _moves_beyond(self, step: Floats, limit: float) -> bool:
        """Whether `step` (p,) changes some logit by more than `limit`. Most steps are too short to need a look."""
        return bool(np.linalg.norm(step) * self.reach > limit and np.abs(self.signed @ step).max() > limit)

    def objective(self, weights: Floats, *, firth: bool = False) -> Objective:
        """The log likelihood under each row of `weights` (fits, rows)."""
        return self._objective(self.trials.weights(weights), self.trials.totals(weights), firth=firth)

    def _objective(self, trial_weights: Floats, totals: Floats, *, firth: bool = False) -> Objective:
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
        objective = self._objective(self.trial_weights[None], self.totals[None])
        if self.firth or len(self.signed) < TRIALS_TO_THIN:
            best = self.climb(weights, start[None], tolerance=1e-16 if self.firth else self.tolerance)
            return best, objective(best.theta, np.arange(1))
        latest: list[Derivatives] = []

        def remembered(theta: Floats, which: Ints) -> Derivatives:
            latest[:] = [objective(theta, which)]
            return latest[0]

        best = maximise(remembered, start[None], tolerance=self.tolerance)
        if not best.converged[0] or self._moves_beyond(best.step[0], _IMPERCEPTIBLE):
            return best, objective(best.theta, np.arange(1))
        # With many rows the information is the costly part, and so short a last step has not changed it.
        _, gradient, information = latest[0]
        return best, (best.value, gradient - np.matvec(information, best.step), information)

    def null(self, totals: Floats | None = None) -> Floats:
        """No slopes, and the intercepts of the outcome's shares: its own, or those of other `totals`."""
        # Intercept j = log(weight at level j or above / weight below it), less the mean offset.
        above = np.cumsum((self.totals if totals is None else totals)[::-1])[::-1]
        intercepts = np.log(above[1:] / (above[0] - above[1:])) - self._mean_offset
        return np.append(intercepts, np.zeros(len(self.spread)))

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
