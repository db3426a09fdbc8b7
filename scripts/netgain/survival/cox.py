"""Cox regression for one cause: one fit, or many under the counts of resamples."""

from collections.abc import Sequence

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints
from netgain.errors import InputError
from netgain.regression.fit import Refits
from netgain.regression.newton import RIDGE, Maximum, Objective, maximise
from netgain.regression.whitening import whiten
from netgain.survival.fits import CoxFit, Hazard
from netgain.survival.likelihood import PartialLikelihood, RiskSets

_RUNAWAY = 0.1  # at a finite maximum, the last Newton step moves no two rows' scores this far apart


class Cox:
    """A design and one cause's risk sets, prepared once for any number of fits.

    Parameters
    ----------
    x : (rows, columns)
        Columns are centred and whitened inside, so their units never matter.
    counts : (rows,)
        Above 0.
    horizon
        Hazards are kept up to this time.
    offset : (rows,), optional
        Enters the log hazard with a coefficient of 1.
    """

    def __init__(
        self,
        x: Floats,
        sets: RiskSets,
        counts: Floats,
        *,
        horizon: float,
        names: Sequence[str],
        offset: Floats | None = None,
    ) -> None:
        self._offset = 0.0 if offset is None else offset
        self.sets = sets
        self.counts = counts
        self.names = list(names)
        self._kept = int(np.searchsorted(sets.times, horizon, side="right"))
        self._centre, self._spread, self._whitener = whiten(x, counts, self.names)
        self._x = np.ascontiguousarray((x - self._centre) @ self._whitener)
        # A separated fit must stop before Newton's ridge outweighs its information, or it would seem to settle.
        self._tolerance = max(1e-10, 2 * RIDGE * counts.sum() * len(self.names))

    def fit(self) -> CoxFit:
        """Maximum partial likelihood from zero slopes. Separation is reported; not converging is an error."""
        best = self._maximise(self.counts[None], np.zeros(len(self.names)), self._tolerance)
        if best.singular[0]:
            raise InputError("The terms do not vary enough among the rows at risk of an event. Use fewer terms.")
        runaway = self._runaway(best.theta[0], best.step[0], self.counts)
        if not best.converged[0] and not runaway:
            raise InputError("The fit did not converge. Look for extreme values, or use fewer terms.")
        at_best = self._at(best.theta[0], self.counts)
        gradient, information = at_best.derivatives()
        spectrum, axes = np.linalg.eigh(information)
        root = self._whitener @ axes / np.sqrt(np.maximum(spectrum, 1e-16 * spectrum.max(initial=1)))
        infinite = self._moved_by(best.step[0]) & runaway
        coefficients, hazard = self._hazard(best.theta[0], at_best)
        return CoxFit(
            coefficients=coefficients,
            root=np.vstack([np.zeros(len(root)), root]),
            deviance=-2 * at_best.value,
            infinite=np.r_[False, infinite],
            separated=[self.names[column] for column in np.flatnonzero(infinite)],
            max_gradient=np.abs(gradient).max(initial=0),
            settled=bool(best.converged[0]),
            cause=self.sets.cause,
            events=float(at_best.failures.sum()),
            null_deviance=self.sets.null_deviance(self.counts),
            hazard=hazard,
        )

    def refit(self, counts: Floats, start: CoxFit) -> tuple[Refits, list[Hazard]]:
        """One fit under each row of `counts` (fits, rows), and its baseline hazard.

        A fit that lacks rank, as when no row of a level was drawn, starts from no effect at all, so that it owes
        nothing to the rows that were left out. With no failures by the horizon, the intercept is minus infinity.
        """
        zero = np.zeros(len(self.names))
        tolerance = max(1e-6, self._tolerance)
        # A separated fit has run off to where there is no information left.
        origin = zero if start.separated else np.linalg.solve(self._whitener, start.coefficients[1:])
        together = self._maximise(counts, origin, tolerance)
        coefficients = np.empty((len(counts), 1 + len(zero)))
        infinite = np.zeros(coefficients.shape, dtype=bool)
        hazards = []
        for index, own in enumerate(counts):
            best = together
            row = index
            if together.singular[index]:
                best = self._maximise(own[None], zero, tolerance, unique=False)
                row = 0
                infinite[index, 1:] = self._undetermined(own)
            runaway = self._runaway(best.theta[row], best.step[row], own)
            infinite[index, 1:] |= self._moved_by(best.step[row]) & runaway
            coefficients[index], hazard = self._hazard(best.theta[row], self._at(best.theta[row], own))
            hazards.append(hazard)
            if not (best.converged[row] or runaway):
                coefficients[index] = np.nan
        return Refits(coefficients, infinite), hazards

    def at(self, slopes: Floats) -> PartialLikelihood:
        """The likelihood at these slopes. Its derivatives are on the whitened columns."""
        return self._at(np.linalg.solve(self._whitener, slopes), self.counts)

    def row_scores(self, slopes: Floats) -> Floats:
        """(rows, columns): what one copy of each row adds to the gradient, on the columns as given."""
        return self.at(slopes).row_scores() @ np.linalg.inv(self._whitener)

    def drift_tests(self, slopes: Floats, terms: Sequence[Sequence[int]]) -> list[float]:
        """For each set of columns, the score test that their effects are constant in time, as R's `cox.zph`.

        It tests adding x g(t), where g is 1 minus the cause's Kaplan-Meier curve just before t (Grambsch and
        Therneau 1994). With u the gradient weighted by g, and H_j the information weighted by g^j,

            W = H_2 - H_1 H_0^-1 H_1,    chi2 = u_s' W_ss^-1 u_s  for the columns s.

        NaN where there is nothing to test, as when all failures share one time.
        """
        likelihood = self.at(slopes)
        survival = np.cumprod(1 - likelihood.failures / likelihood.at_risk)
        g = 1 - np.r_[1, survival[:-1]]
        g -= np.average(g, weights=likelihood.failures)  # changes no test, and saves digits in W
        information = likelihood.derivatives()[1]
        score, crossed = likelihood.derivatives(g)
        variance = likelihood.derivatives(g * g)[1] - crossed @ np.linalg.solve(information, crossed)
        columns_as_given = np.linalg.inv(self._whitener)
        found = []
        for columns in terms:
            basis = np.linalg.qr(columns_as_given[:, columns]).Q
            spectrum, axes = np.linalg.eigh(basis.T @ variance @ basis)
            testable = spectrum[0] > 1e-12 * np.trace(information)
            found.append(float(np.sum((score @ basis @ axes) ** 2 / spectrum)) if testable else np.nan)
        return found

    def _at(self, theta: Floats, counts: Floats) -> PartialLikelihood:
        return PartialLikelihood(self.sets, self._x, self._x @ theta + self._offset, counts)

    def _hazard(self, theta: Floats, likelihood: PartialLikelihood) -> tuple[Floats, Hazard]:
        """The coefficients on the columns as given, and the shape of the hazard.

        The intercept is the log of the cumulative hazard by the horizon of a row with x = 0. The shape sums to 1.
        """
        slopes = self._whitener @ theta
        steps = likelihood.hazard[: self._kept]
        total = steps.sum()
        intercept = np.log(total) - likelihood.shift - self._centre @ slopes if total else -np.inf
        return np.r_[intercept, slopes], Hazard(self.sets.times[: self._kept], steps / (total or 1))

    def _maximise(self, counts: Floats, origin: Floats, tolerance: float, *, unique: bool = True) -> Maximum:
        start = np.tile(origin, (len(counts), 1))
        if len(origin) and (unique or not self._undetermined(counts[0]).all()):
            objective = _objective(self.sets, [self._x] * len(counts), counts, self._offset)
            return maximise(objective, start, tolerance=tolerance, unique=unique)
        nothing_to_fit = np.ones(len(counts), dtype=bool)
        return Maximum(start, 0 * start, np.full(len(counts), np.nan), nothing_to_fit, singular=~nothing_to_fit)

    def _moved_by(self, step: Floats) -> Bools:
        """The slopes that a whitened step changes."""
        drift = np.abs(self._whitener @ step) * self._spread
        return drift > 1e-3 * drift.max(initial=0)

    def _undetermined(self, counts: Floats) -> Bools:
        """The slopes about which these rows say nothing."""
        spectrum, axes = np.linalg.eigh(self._at(np.zeros(len(self.names)), counts).derivatives()[1])
        flat = axes.T[spectrum <= 1e-10 * max(spectrum[-1], 1)]
        return np.any([np.zeros(len(self.names), dtype=bool), *map(self._moved_by, flat)], axis=0)

    def _runaway(self, theta: Floats, step: Floats, counts: Floats) -> bool:
        """Whether the estimates are heading for infinity, by the test of `regression.problem.Problem.runaway`."""

        def moving(step: Floats) -> bool:
            return bool(np.ptp((self._x @ step)[counts > 0]) > _RUNAWAY)

        if not moving(step):
            return False
        again = self._maximise(counts[None], theta, np.inf)
        return bool(again.singular[0]) or moving(again.step[0])


def slope_fits(sets: RiskSets, scores: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Regress the hazard on each row of `scores` (fits, rows) alone, under the same row of `counts`.

    Returns
    -------
    slope, deviance : (fits,)
        NaN where the score is constant or the slope is not finite.
    """
    columns = [(score - score.mean())[:, None] for score in scores]
    spread = np.array([np.ptp(score[own > 0]) if own.any() else 0 for score, own in zip(scores, counts, strict=True)])
    best = maximise(_objective(sets, columns, counts), np.ones((len(scores), 1)), tolerance=1e-6)
    found = best.converged & (spread > 1e-9) & (np.abs(best.step[:, 0]) * spread < _RUNAWAY)
    return np.where(found, best.theta[:, 0], np.nan), np.where(found, -2 * best.value, np.nan)


def _objective(sets: RiskSets, designs: Sequence[Floats], counts: Floats, offset: Floats | float = 0.0) -> Objective:
    def objective(theta: Floats, which: Ints) -> tuple[Floats, Floats, Floats]:
        value = np.empty(len(theta))
        gradient = np.empty(theta.shape)
        information = np.empty((*theta.shape, theta.shape[1]))
        for index, fit in enumerate(which):
            score = np.dot(designs[fit], theta[index]) + offset
            likelihood = PartialLikelihood(sets, designs[fit], score, counts[fit])
            value[index] = likelihood.value
            gradient[index], information[index] = likelihood.derivatives()
        return value, gradient, information

    return objective
