"""Weighted logistic and proportional-odds fits: one, or a batch of reweighted or penalised ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints, batches
from netgain.errors import InputError, listing
from netgain.regression.likelihood import (
    Derivatives,
    Trials,
    binary_gradient,
    binary_part,
    firth_part,
    trial_terms,
    with_gaps,
)
from netgain.regression.newton import RIDGE, Maximum, Objective, chord, maximise

_RUNAWAY = 0.1  # at a finite maximum the last Newton step moves no row's logit this far
_CHORD_TRIALS = 5_000  # from here on, a resample's information hardly changes on the way to its maximum


@dataclass(frozen=True)
class Fit:
    """Intercepts first, then slopes.

    Attributes
    ----------
    root
        A square root of the covariance. The variance of c'b is |c' root|^2, which loses no digits to collinearity.
    infinite, separated
        Which coefficients have no finite estimate, and the names of the slopes among them.
    max_gradient
        The largest first derivative at the estimate, on the whitened columns.
    settled
        False for a separated fit whose steps ran out first, as a spline's can: its deviance is an upper bound.
    """

    coefficients: Floats
    root: Floats
    deviance: float
    infinite: Bools
    separated: list[str]
    max_gradient: float
    settled: bool

    @property
    def covariance(self) -> Floats:
        return self.root @ self.root.T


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
        self._signed = self.trials.signed(whitener.T @ (x - centre).T)
        self._reach = np.sqrt(np.einsum("ij,ij->i", self._signed, self._signed).max())
        self._back = np.eye(cuts + len(centre))
        self._back[cuts:, cuts:], self._back[:cuts, cuts:] = whitener, -centre @ whitener
        # A separated fit must stop before Newton's ridge outweighs its information, or it would seem to settle.
        self._tolerance = max(1e-10, 2 * RIDGE * self.weights.sum() * len(self._back))

    def fit(self) -> Fit:
        """Maximum likelihood from zero slopes. Separation is reported; not converging is an error."""
        cuts, weights = self.trials.cuts, self.weights[None]
        tolerance = 1e-16 if self.firth else self._tolerance
        best = maximise(self._objective(weights, self.firth), self._null()[None], tolerance=tolerance)
        value, gradient, information = self._objective(weights, firth=False)(best.theta, np.arange(1))
        runaway = self._runaway(best, weights)
        if not best.converged[0] and (self.firth or not runaway[0]):
            raise InputError("The fit did not converge. Look for extreme values, or use fewer terms.")
        move = np.abs(self._back @ best.step[0])
        drift = move[cuts:] * self._spread
        infinite = np.r_[move[:cuts] > _RUNAWAY, drift > 1e-3 * drift.max(initial=0)] & runaway
        spectrum, axes = np.linalg.eigh(information[0])
        return Fit(
            coefficients=self._back @ best.theta[0],
            root=self._back @ axes / np.sqrt(np.maximum(spectrum, 1e-16 * spectrum[-1])),
            deviance=-2 * value[0],
            infinite=infinite,
            separated=[self.names[i] for i in np.flatnonzero(infinite[cuts:])],
            max_gradient=np.abs(gradient).max(),
            settled=bool(best.converged[0]),
        )

    def refit(self, weights: Floats, start: Fit) -> Floats:
        """Coefficients (fits, p) under each row of `weights`; NaN where there is no finite, unique estimate."""
        theta = np.full((len(weights), len(self._back)), np.nan)
        origin = np.linalg.solve(self._back, start.coefficients)
        complete = np.flatnonzero(self.trials.totals(weights).all(axis=1))
        for part in batches(len(complete), max(min(len(self._signed), 1_000), len(origin) ** 2 // 50)):
            chosen = complete[part]
            if len(self._signed) >= _CHORD_TRIALS and not self.firth:
                theta[chosen] = self._by_chord(weights if len(chosen) == len(weights) else weights[chosen], origin)
                chosen = chosen[np.isnan(theta[chosen, 0])]
            if len(chosen):
                own, tolerance = weights[chosen], 1e-10 if self.firth else max(1e-6, self._tolerance)
                best = maximise(self._objective(own, self.firth), np.tile(origin, (len(own), 1)), tolerance=tolerance)
                finite = best.converged & ~self._runaway(best, own)
                theta[chosen[finite]] = best.theta[finite]
        return theta @ self._back.T

    def penalised(self, penalties: Floats, start: Fit) -> tuple[Floats, Floats]:
        """Maximise log L - b'Pb / 2 for each P in `penalties` (fits, slopes, slopes).

        Returns
        -------
        deviance, df : (fits,)
            The unpenalised deviance at each estimate, and the slopes' effective degrees of freedom (Gray 1992).
        """
        slopes = self._back[self.trials.cuts :]
        # Each fit works along its penalty's own axes, shortened so that a heavy penalty cannot swamp the likelihood.
        strength, axes = np.linalg.eigh(slopes.T @ penalties @ slopes)
        strength[strength < 1e-14 * strength[:, -1:]] = 0
        length = 1 / np.sqrt(1 + strength / self.weights.sum())
        basis, stiffness = axes * length[:, None, :], strength * length**2
        penalty = stiffness[:, :, None] * np.eye(len(self._back))
        unpenalised = self._objective(np.broadcast_to(self.weights, (len(basis), len(self.weights))), firth=False)

        def likelihood(phi: Floats, which: Ints) -> Derivatives:
            own = basis[which]
            value, gradient, information = unpenalised(np.matvec(own, phi), which)
            return value, np.vecmat(gradient, own), own.mT @ information @ own

        def objective(phi: Floats, which: Ints) -> Derivatives:
            value, gradient, information = likelihood(phi, which)
            pull = stiffness[which] * phi
            return value - np.vecdot(pull, phi) / 2, gradient - pull, information + penalty[which]

        origin = self._null() if start.separated else np.linalg.solve(self._back, start.coefficients)
        best = maximise(objective, origin @ axes / length, tolerance=1e-7)
        if not (best.converged.all() or start.separated):
            raise InputError("A penalised fit did not converge. Look for extreme values, or use fewer terms.")
        value, _, information = likelihood(best.theta, np.arange(len(basis)))
        lost = np.linalg.pinv(information + penalty, rcond=1e-16, hermitian=True) @ penalty
        return -2 * value, len(slopes) - np.trace(lost, axis1=1, axis2=2)

    def _null(self) -> Floats:
        above = np.cumsum(self.trials.totals(self.weights)[::-1])[::-1]
        return np.r_[np.log(above[1:] / (above[0] - above[1:])), np.zeros(len(self.names))]

    def _objective(self, weights: Floats, firth: bool) -> Objective:
        trial_weights, totals = self.trials.weights(weights), self.trials.totals(weights)
        part = firth_part if firth else binary_part

        def objective(theta: Floats, which: Ints) -> Derivatives:
            return with_gaps(part(theta, self._signed, _some(trial_weights, which)), theta, totals[which])

        return objective

    def _by_chord(self, weights: Floats, origin: Floats) -> Floats:
        trial_weights, totals = self.trials.weights(weights), self.trials.totals(weights)
        start = np.tile(origin, (len(weights), 1))
        _, gradient, information = with_gaps(binary_part(start, self._signed, trial_weights), start, totals)

        def gradient_at(theta: Floats, which: Ints) -> Floats:
            binary = binary_gradient(theta, self._signed, _some(trial_weights, which))
            return with_gaps((np.zeros(len(which)), binary, information[which]), theta, totals[which])[1]

        return chord(gradient_at, start, gradient, information)

    def _runaway(self, best: Maximum, weights: Floats) -> Bools:
        """Fits that are still moving, and go on doing so: a far outlier's logit settles one step after the rest."""
        runaway = self._moving(best.step, weights)
        if runaway.any():
            again = maximise(self._objective(weights[runaway], self.firth), best.theta[runaway], tolerance=np.inf)
            runaway[runaway] = again.singular | self._moving(again.step, weights[runaway])
        return runaway

    def _moving(self, step: Floats, weights: Floats) -> Bools:
        moving = np.linalg.norm(step, axis=1) * self._reach > _RUNAWAY
        moves = np.abs(step[moving] @ self._signed.T) * (self.trials.weights(weights[moving]) > 0)
        moving[moving] = moves.max(axis=1) > _RUNAWAY
        return moving


def _some(values: Floats, which: Ints) -> Floats:
    """The rows of the fits still going, copied only if need be. A single row or axis serves every fit."""
    if values.ndim == 1 or len(which) == len(values):
        return values
    return values[which] if values.strides[0] else values[: len(which)]


def recalibrate(logit: Floats, level: Ints, weights: Floats, intercepts: Floats | None = None) -> Maximum:
    """Fit the outcome on each row of `logit` (fits, rows) alone: `theta` holds the intercepts, then the slope.

    A constant score is `singular`. `weights` is (rows,) or (fits, rows). The search starts from slope 1 and
    `intercepts` (fits, cuts), if given.
    """
    cuts = int(level.max())
    members = [np.flatnonzero(level == j) for j in range(cuts + 1)]
    scores, masses = ([np.take(values, rows, axis=-1) for rows in members] for values in (logit, weights))
    totals = np.broadcast_to(np.stack([mass.sum(axis=-1) for mass in masses], axis=-1), (len(logit), cuts + 1))
    trials = [(cut, cut + passed, 2.0 * passed - 1) for cut in range(cuts) for passed in (0, 1)]

    def objective(theta: Floats, which: Ints) -> Derivatives:
        value, gradient = np.zeros(len(theta)), np.zeros_like(theta)
        information = np.zeros((len(theta), cuts + 1, cuts + 1))
        for cut, j, sign in trials:
            score, mass = _some(scores[j], which), _some(masses[j], which)
            for rows in batches(score.shape[1], min(len(theta), 50), cells=30_000):
                x = score[:, rows]
                margin = x * (sign * theta[:, cuts:])
                margin += sign * theta[:, cut, None]
                part, slope, curvature = trial_terms(margin, mass[..., rows])
                value += part
                gradient[:, cut] += sign * slope.sum(axis=1)
                gradient[:, cuts] += sign * np.vecdot(slope, x)
                information[:, cut, cut] += curvature.sum(axis=1)
                curvature *= x
                information[:, cuts, cut] += curvature.sum(axis=1)
                information[:, cuts, cuts] += np.vecdot(curvature, x)
        information[:, :cuts, cuts] = information[:, cuts, :cuts]
        return with_gaps((value, gradient, information), theta, totals[which])

    start = np.ones((len(logit), cuts + 1))
    start[:, :cuts] = (cuts - 1) / 2 - np.arange(cuts) if intercepts is None else intercepts
    return maximise(objective, start, tolerance=1e-6)


def _whiten(x: Floats, weights: Floats, names: list[str]) -> tuple[Floats, Floats, Floats]:
    """Means, SDs, and the matrix that makes the centred columns orthonormal under the weights."""
    if constant := [name for name, width in zip(names, np.ptp(x, axis=0), strict=True) if width == 0]:
        raise InputError(f"{listing(map(repr, constant))} has the same value in every row used. Leave it out.")
    share = weights / weights.sum()
    centre = share @ x
    triangle = np.zeros((len(names), len(names)))
    for rows in batches(len(x), min(len(names), 25)):
        scaled = (x[rows] - centre) * np.sqrt(share[rows])[:, None]
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, scaled]), mode="r"))
    spread = np.linalg.norm(triangle, axis=0)
    triangle /= spread
    for last in np.flatnonzero(np.abs(np.diag(triangle)) < 1e-7)[:1]:
        parts = np.linalg.solve(triangle[:last, :last], triangle[:last, last])
        others = listing(repr(names[i]) for i in np.flatnonzero(np.abs(parts) > 1e-6))
        raise InputError(f"{names[last]!r} is collinear with {others}. Leave one of them out.")
    return centre, spread, np.linalg.inv(triangle) / spread[:, None]
