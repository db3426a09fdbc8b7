"""The closed test in a sample with gaps: each method is fitted to every imputed set, and the tests are D1."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.evaluation.calibration import calibration_intercepts
from netgain.evaluation.updating import METHODS, Updating, allowed, conclusion, finite_refits, fit_updates
from netgain.outcomes.risks import Risks
from netgain.prediction.equation import Equation
from netgain.prediction.pooled import FitsAcrossSets, ImputingRefitter
from netgain.regression.fit import Fit, Refits, Regression
from netgain.sample.cells import Cells


@dataclass(frozen=True)
class PooledUpdate:
    """A method of updating `equation`, as a predictor. `start` is its fit to one set, for refits to begin from."""

    method: str
    equation: Equation
    coefficients: Floats
    start: Fit | None

    def risks(self, cells: Cells) -> Risks:
        return cells.risks(
            self.equation.variables, lambda data: self._risks(finite_refits(self.coefficients[None]), data)
        )

    def refitter(self, cells: Cells) -> ImputingRefitter | None:
        if self.method == "none":
            return None
        return ImputingRefitter(
            cells=cells,
            variables=self.equation.variables,
            own=finite_refits(self.coefficients[None]),
            refit_to=lambda data, counts: self._refit(cells, data, counts),
            risks_in=self._risks,
        )

    def _columns(self, data: pd.DataFrame) -> tuple[Floats, Floats]:
        """The offset, and the columns whose slopes the method estimates."""
        if self.method == "refit":
            free = replace(self.equation, products=self.equation.free_products())
            return np.zeros(len(data)), np.column_stack([*free.columns(data)])
        logit = self.equation.logit(data)
        if self.method == "recalibration":
            return np.zeros(len(data)), logit[:, None]
        return logit, np.empty((len(data), 0))

    def _risks(self, refits: Refits, data: pd.DataFrame) -> Risks:
        offset, x = self._columns(data)
        return Risks.from_logit(offset + refits.coefficients[:, :1] + refits.coefficients[:, 1:] @ x.T)

    def _refit(self, cells: Cells, data: pd.DataFrame, counts: Floats) -> Refits:
        offset, x = self._columns(data)
        event = cells.outcome.event
        if self.start is None:
            return finite_refits(calibration_intercepts(offset[None], event, counts)[None])
        return Regression(x, event.astype(np.int64), cells.counts, names=["x"] * x.shape[1]).refit(counts, self.start)


def pooled_closed_test(cells: Cells, equation: Equation) -> Updating | None:
    """As `closed_test`. It ends at the last method that every set allows; None if a set allows no line."""
    estimates: list[list[Floats]] = [[] for _ in METHODS]
    deviances: list[list[float]] = [[] for _ in METHODS]
    fits = [FitsAcrossSets(cells) for _ in METHODS]
    methods = len(METHODS)
    for completed in cells.completed():
        logit = equation.logit(completed.data)
        updates = fit_updates(completed, logit, equation)[:methods]
        methods = len(updates)
        if not methods:
            return None
        for position, update in enumerate(updates):
            estimates[position].append(update.coefficients)
            deviances[position].append(update.deviance)
            if update.fit:
                fits[position].add(update.fit, update.gradients, update.root)

    largest = fits[methods - 1].by_sandwich() if cells.repeated else fits[methods - 1].by_model()
    old, contrasts = allowed(updates[-1], logit)
    tests = [largest.test(own, own @ old) for own in contrasts]
    means = [np.mean(own, axis=0) for own in estimates[:methods]]
    table, updated = conclusion(means, [float(np.mean(own)) for own in deviances[:methods]], tests, equation)
    position = int(table["chosen"].argmax())
    return Updating(table, PooledUpdate(METHODS[position], equation, means[position], updates[position].fit), updated)
