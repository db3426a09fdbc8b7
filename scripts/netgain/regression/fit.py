"""Weighted logistic and proportional-odds fits: one, or a batch of reweighted or penalised ones."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints
from netgain.core.threads import cached_property
from netgain.errors import InputError
from netgain.regression.likelihood import Derivatives, Trials, trial_terms
from netgain.regression.many_rows import MANY_TRIALS, quick_summit
from netgain.regression.newton import maximise
from netgain.regression.problem import Problem, Summit
from netgain.regression.reweighted import reweighted_fits
from netgain.regression.whitening import distances

_CERTAIN = 12  # a logit from which a row hardly bears on the fit
_FAR = 1_000  # a logit that only a far value reaches in a finite fit
_FAR_VALUE = 1_000  # in typical distances from its column's median


@dataclass(frozen=True)
class Refits:
    """A batch of fits of one design.

    Attributes
    ----------
    coefficients : (fits, p)
        NaN where there is no fit at all, as when an outcome level has no row.
    infinite : (fits, p)
        Coefficients with no finite, unique estimate. Their values stand for the limit, so the risks are right.
    """

    coefficients: Floats
    infinite: Bools

    def __len__(self) -> int:
        return len(self.coefficients)

    def take(self, fits: Ints | slice) -> Self:
        return replace(self, coefficients=self.coefficients[fits], infinite=self.infinite[fits])

    def filled_with(self, other: Self) -> Self:
        """With the single fit of `other` wherever there is no fit."""
        return replace(self, coefficients=np.where(self.usable[:, None], self.coefficients, other.coefficients))

    @property
    def usable(self) -> Bools:
        """The fits that give risks."""
        return ~np.isnan(self.coefficients[:, 0])

    @property
    def finite(self) -> Bools:
        """The fits whose every coefficient is an estimate."""
        return self.usable & ~self.infinite.any(axis=1)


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

    def as_batch(self) -> Refits:
        return Refits(self.coefficients[None], self.infinite[None])


class Regression:
    """A design and an outcome, prepared once for any number of fits.

    Parameters
    ----------
    x : (rows, columns)
        Without an intercept. Columns are centred and whitened inside, so their units never matter. Constant or
        collinear ones are refused by the first method that is called.
    level : (rows,)
        The outcome as 0 to K, every level present.
    weights : (rows,), optional
        Frequency weights above 0.
    firth
        Penalise by Jeffreys' prior, which always has a finite maximum. Binary outcomes only.
    offset : (rows,), optional
        Added to every row's log odds as it is.
    """

    def __init__(
        self,
        x: Floats,
        level: Ints,
        weights: Floats | None = None,
        *,
        names: Sequence[str],
        firth: bool = False,
        offset: Floats | None = None,
    ) -> None:
        self.names = list(names)
        self.firth = firth
        self.weights = np.ones(len(x)) if weights is None else np.asarray(weights, dtype=float)
        self.trials = Trials.of(level)
        self._totals = self.trials.totals(self.weights)
        if not self.trials.cuts or not self._totals.all():
            raise InputError("The outcome needs at least two levels, each with rows, for a model to be fitted.")
        self._x = x
        self._offset = offset
        self._adapted_to: Fit | None = None

    def fit(self) -> Fit:
        """Maximum likelihood. Separation is reported; not converging is an error."""
        if len(self.trials.row) >= MANY_TRIALS and not self.firth:
            top = quick_summit(self._x, self.trials, self.weights, self._totals, names=self.names, offset=self._offset)
            if top:
                return self._fit_at(top, np.zeros(len(top.theta), dtype=bool), settled=True)
        fit = self._fit_from(self._problem, self._problem.null())
        if self.firth or not (fit.separated or self._has_far_rows(fit)):
            return fit
        return self._fit_past_far_rows(fit) or fit

    def refit(self, weights: Floats, start: Fit) -> Refits:
        """One fit under each row of `weights` (fits, rows), in which a weight may be 0."""
        self._adapt_to(start)
        theta, infinite = reweighted_fits(self._problem, weights, self._origin(start))
        return Refits(theta @ self._problem.back.T, infinite)

    def gradients(self, fit: Fit) -> Floats:
        """(rows, p): the gradient of each row's own log likelihood at the estimate, for the sandwich."""
        problem = self._problem
        theta = problem.whitened(fit.coefficients)
        _, slope, _ = trial_terms(problem.margins(theta), np.ones(len(problem.signed)))
        gradient = problem.signed * slope[:, None]
        if (cuts := self.trials.cuts) > 1:
            level = self.trials.level
            gradient = np.add.reduceat(gradient, np.flatnonzero(np.diff(self.trials.row, prepend=-1)))
            # A row at a middle level also has the term log(1 - exp(-gap)) of its two intercepts.
            rows = np.flatnonzero((level > 0) & (level < cuts))
            pull = 1 / np.expm1(theta[level[rows] - 1] - theta[level[rows]])
            gradient[rows, level[rows] - 1] += pull
            gradient[rows, level[rows]] -= pull
        return gradient @ np.linalg.inv(problem.back)

    def penalised(self, penalties: Floats, start: Fit) -> tuple[Floats, Floats]:
        """Maximise log L - b'Pb / 2 for each P in `penalties` (fits, slopes, slopes).

        Returns
        -------
        deviance, df : (fits,)
            The unpenalised deviance at each estimate, and the slopes' effective degrees of freedom (Gray 1992).
        """
        self._adapt_to(start)
        problem = self._problem
        slopes = problem.back[self.trials.cuts :]
        # Each fit works along its penalty's own axes, shortened so that a heavy penalty cannot swamp the likelihood.
        strength, axes = np.linalg.eigh(slopes.T @ penalties @ slopes)
        strength[strength < 1e-14 * strength[:, -1:]] = 0
        length = 1 / np.sqrt(1 + strength / self.weights.sum())
        basis = axes * length[:, None, :]
        stiffness = strength * length**2
        penalty = stiffness[:, :, None] * np.eye(len(problem.back))
        unpenalised = problem.objective(np.broadcast_to(self.weights, (len(basis), len(self.weights))))

        def likelihood(phi: Floats, which: Ints) -> Derivatives:
            own = basis[which]
            value, gradient, information = unpenalised(np.matvec(own, phi), which)
            return value, np.vecmat(gradient, own), own.mT @ information @ own

        def objective(phi: Floats, which: Ints) -> Derivatives:
            value, gradient, information = likelihood(phi, which)
            pull = stiffness[which] * phi
            return value - np.vecdot(pull, phi) / 2, gradient - pull, information + penalty[which]

        best = maximise(objective, self._origin(start) @ axes / length, tolerance=1e-7)
        if not (best.converged.all() or start.separated):
            raise InputError("A penalised fit did not converge. Look for extreme values, or use fewer terms.")
        value, _, information = likelihood(best.theta, np.arange(len(basis)))
        # df = trace((I + P)^-1 I), less the intercepts, which is the number of slopes - trace((I + P)^-1 P).
        lost = np.linalg.pinv(information + penalty, rcond=1e-16, hermitian=True) @ penalty
        return -2 * value, len(slopes) - np.trace(lost, axis1=1, axis2=2)

    @cached_property
    def _problem(self) -> Problem:
        return self._whitened()

    def _whitened(self, near: Floats | None = None) -> Problem:
        return Problem(
            self._x, self.trials, self.weights, names=self.names, firth=self.firth, offset=self._offset, near=near
        )

    def _fit_from(self, problem: Problem, start: Floats) -> Fit:
        weights = problem.weights[None]
        best, top = problem.summit(start)
        runaway = problem.runaway(best, weights)
        if not best.converged[0] and (self.firth or not runaway[0]):
            raise InputError("The fit did not converge. Look for extreme values, or use fewer terms.")
        return self._fit_at(top, problem.moved_by(best.step)[0] & runaway, settled=bool(best.converged[0]))

    def _fit_at(self, top: Summit, infinite: Bools, *, settled: bool) -> Fit:
        spectrum, axes = np.linalg.eigh(top.information)
        return Fit(
            coefficients=top.back @ top.theta,
            root=top.back @ axes / np.sqrt(np.maximum(spectrum, 1e-16 * spectrum[-1])),
            deviance=-2 * top.value,
            infinite=infinite,
            separated=[self.names[i] for i in np.flatnonzero(infinite[self.trials.cuts :])],
            max_gradient=np.abs(top.gradient).max(),
            settled=settled,
        )

    def _margins(self, fit: Fit) -> Floats:
        return self._problem.margins(self._problem.whitened(fit.coefficients))

    def _has_far_rows(self, fit: Fit) -> bool:
        return bool(self._margins(fit).max() > _FAR)

    def _near_weights(self, fit: Fit) -> Floats:
        """The rows' weights, but 0 for those that have a far value and whose outcome the fit takes as certain."""
        in_doubt = np.bincount(self.trials.row, self._margins(fit) < _CERTAIN) > 0
        return self.weights * (in_doubt | (distances(self._x) < _FAR_VALUE))

    def _fit_past_far_rows(self, stalled: Fit) -> Fit | None:
        """The maximum, if the search missed it because a predictor has an extreme value.

        A marker of 9,999,999 squeezes all others into a millionth of the whitened column, where the search stalls as
        if the outcome were separated. If the other rows have a finite fit, their outcomes overlap, and then so do
        those of all rows. The search goes on in columns whitened on them alone. If the other rows are separated, their
        fit stands for all, so long as it is certain of the far rows and right about them.
        """
        weights = self._near_weights(stalled)
        if weights.all() or not self.trials.totals(weights).all():
            return None
        rows = np.flatnonzero(weights)
        offset = None if self._offset is None else self._offset[rows]
        trials = Trials.of(self.trials.level[rows])
        try:
            inner = Problem(self._x[rows], trials, weights[rows], names=self.names, firth=False, offset=offset)
            rest = self._fit_from(inner, inner.null())
            if rest.infinite.any():
                of_far_rows = self._margins(rest)[self.trials.weights(weights) == 0]
                return rest if of_far_rows.min() > _FAR else None
            problem = self._whitened(near=weights)
            starts = problem.whitened(np.column_stack([rest.coefficients, stalled.coefficients])).T
            values = problem.objective(np.tile(self.weights, (2, 1)))(starts, np.arange(2))[0]
            fit = self._fit_from(problem, starts[np.argmax(values)])
        except InputError:  # the other rows lack rank
            return None
        if fit.infinite.any():
            return None
        self._problem = problem
        return fit

    def _adapt_to(self, start: Fit) -> None:
        """If `start` has far rows, whiten without them again, as `_fit_past_far_rows` did to find that fit."""
        if start is self._adapted_to:  # every batch of resamples brings the same one
            return
        self._adapted_to = start
        if not start.separated and self._has_far_rows(start):
            with suppress(InputError):
                self._problem = self._whitened(near=self._near_weights(start))

    def _origin(self, start: Fit) -> Floats:
        """Where refits begin. A separated fit has run off to where there is no information left."""
        return self._problem.null() if start.separated else self._problem.whitened(start.coefficients)
