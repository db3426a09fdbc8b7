"""Weighted logistic and proportional-odds fits: one, or a batch of reweighted ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints, batches
from netgain.errors import InputError, listing
from netgain.regression.likelihood import Derivatives, Trials, binary_part, firth_part, trial_terms, with_gaps
from netgain.regression.newton import Maximum, Objective, maximise

_RUNAWAY = 0.1  # at a finite maximum the last Newton step moves no row's logit this far


@dataclass(frozen=True)
class Fit:
    """Intercepts first, then slopes. `separated` names the columns that have no finite estimate."""

    coefficients: Floats
    covariance: Floats
    deviance: float
    separated: list[str]


class Regression:
    """A design and an outcome, prepared once for any number of fits.

    Parameters
    ----------
    x : (rows, columns)
        Without an intercept. Columns are centred and whitened inside, so their units never matter.
    level : (rows,)
        The outcome as 0 to K, every level present.
    weights : (rows,), optional
        Frequency weights above 0.
    firth
        Penalise by Jeffreys' prior, which always has a finite maximum. Binary outcomes only.
    """

    def __init__(
        self,
        x: Floats,
        level: Ints,
        weights: Floats | None = None,
        *,
        names: Sequence[str],
        firth: bool = False,
    ) -> None:
        self.names, self.firth = list(names), firth
        self.weights = np.ones(len(x)) if weights is None else np.asarray(weights, dtype=float)
        self.trials = Trials.of(level)
        cuts = self.trials.cuts
        if not cuts or not self.trials.totals(self.weights).all():
            raise InputError("The outcome needs at least two levels, each with rows, for a model to be fitted.")
        centre, self._spread, whitener = _whiten(x, self.weights, self.names)
        white = (x - centre) @ whitener
        self._signed = np.column_stack([self.trials.intercepts(), white[self.trials.row] * self.trials.sign[:, None]])
        self._reach = np.linalg.norm(self._signed, axis=1).max()
        self._back = np.eye(cuts + len(centre))
        self._back[cuts:, cuts:], self._back[:cuts, cuts:] = whitener, -centre @ whitener

    def fit(self) -> Fit:
        """Maximum likelihood from zero slopes. Separation is reported; not converging is an error."""
        cuts = self.trials.cuts
        above = np.cumsum(self.trials.totals(self.weights)[::-1])[::-1]
        start = np.zeros((1, len(self._back)))
        start[0, :cuts] = np.log(above[1:] / (above[0] - above[1:]))
        weights = self.weights[None]
        best = maximise(self._objective(weights, self.firth), start, tolerance=1e-16 if self.firth else 1e-10)
        if not best.converged[0]:
            raise InputError("The fit did not converge. Look for extreme values, or use fewer terms.")
        value, _, information = self._objective(weights, firth=False)(best.theta, np.arange(1))
        drift = np.abs(self._back @ best.step[0])[cuts:] * self._spread
        separated = np.flatnonzero((drift > 1e-3 * drift.max(initial=0)) & self._runaway(best, weights))
        covariance = self._back @ np.linalg.pinv(information[0], rcond=1e-17, hermitian=True) @ self._back.T
        return Fit(self._back @ best.theta[0], covariance, -2 * value[0], [self.names[i] for i in separated])

    def refit(self, weights: Floats, start: Fit) -> Floats:
        """Coefficients (fits, p) under each row of `weights`; NaN where there is no finite, unique estimate."""
        coefficients = np.full((len(weights), len(self._back)), np.nan)
        origin = np.linalg.solve(self._back, start.coefficients)
        complete = np.flatnonzero(self.trials.totals(weights).all(axis=1))
        for part in batches(len(complete), min(len(self._signed), 1_000)):
            chosen = complete[part]
            own = weights[chosen]
            objective = self._objective(own, self.firth)
            best = maximise(objective, np.tile(origin, (len(own), 1)), tolerance=1e-10 if self.firth else 1e-6)
            finite = best.converged & ~self._runaway(best, own)
            coefficients[chosen[finite]] = best.theta[finite] @ self._back.T
        return coefficients

    def _objective(self, weights: Floats, firth: bool) -> Objective:
        trial_weights, totals = self.trials.weights(weights), self.trials.totals(weights)
        part = firth_part if firth else binary_part

        def objective(theta: Floats, which: Ints) -> Derivatives:
            own = trial_weights if len(which) == len(weights) else trial_weights[which]
            return with_gaps(part(theta, self._signed, own), theta, totals[which])

        return objective

    def _runaway(self, best: Maximum, weights: Floats) -> Bools:
        runaway = np.linalg.norm(best.step, axis=1) * self._reach > _RUNAWAY
        moves = np.abs(best.step[runaway] @ self._signed.T) * (self.trials.weights(weights[runaway]) > 0)
        runaway[runaway] = moves.max(axis=1) > _RUNAWAY
        return runaway


def recalibrate(logit: Floats, level: Ints, weights: Floats) -> Maximum:
    """Fit the outcome on each row of `logit` (fits, rows) alone: `theta` holds the intercepts, then the slope.

    A constant score is `singular`. `weights` is (rows,) or (fits, rows).
    """
    trials = Trials.of(level)
    fixed, cuts = trials.intercepts(), trials.cuts
    score = trials.weights(logit) * trials.sign
    own, totals = trials.weights(weights), np.broadcast_to(trials.totals(weights), (len(logit), cuts + 1))

    def objective(theta: Floats, which: Ints) -> Derivatives:
        x = score if len(which) == len(score) else score[which]
        margin = theta[:, :cuts] @ fixed.T + theta[:, cuts:] * x
        value, slope, curvature = trial_terms(margin, own if own.ndim == 1 else own[which])
        information = np.zeros((len(theta), cuts + 1, cuts + 1))
        information[:, range(cuts), range(cuts)] = curvature @ np.abs(fixed)
        curvature *= x
        information[:, cuts, :cuts] = information[:, :cuts, cuts] = curvature @ fixed
        information[:, cuts, cuts] = np.vecdot(curvature, x)
        gradient = np.column_stack([slope @ fixed, np.vecdot(slope, x)])
        return with_gaps((value, gradient, information), theta, totals[which])

    start = np.tile([*(cuts - 1) / 2 - np.arange(cuts), 1.0], (len(logit), 1))
    return maximise(objective, start, tolerance=1e-6)


def _whiten(x: Floats, weights: Floats, names: list[str]) -> tuple[Floats, Floats, Floats]:
    """Means, SDs, and the matrix that makes the centred columns orthonormal under the weights."""
    if constant := [name for name, width in zip(names, np.ptp(x, axis=0), strict=True) if width == 0]:
        raise InputError(f"{listing(map(repr, constant))} has the same value in every row used. Leave it out.")
    share = weights / weights.sum()
    centre = share @ x
    scaled = (x - centre) * np.sqrt(share)[:, None]
    spread = np.linalg.norm(scaled, axis=0)
    triangle = np.zeros((len(names), len(names)))
    triangle[: len(x)] = np.linalg.qr(scaled / spread, mode="r")
    for last in np.flatnonzero(np.abs(np.diag(triangle)) < 1e-7)[:1]:
        parts = np.linalg.solve(triangle[:last, :last], triangle[:last, last])
        others = listing(repr(names[i]) for i in np.flatnonzero(np.abs(parts) > 1e-6))
        raise InputError(f"{names[last]!r} is collinear with {others}. Leave one of them out.")
    return centre, spread, np.linalg.inv(triangle) / spread[:, None]
