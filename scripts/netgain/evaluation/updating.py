"""Should a model be updated for this sample, and how far? The closed test of Vergouwe et al. (2017).

With L the model's log odds, the methods are `none`; `intercept`, a + L; `recalibration`, a + bL; and `refit`, which
estimates every coefficient anew. Each of the first three is tested against the last, and the simplest that is not
rejected is chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg import null_space

from netgain.core.arrays import Floats
from netgain.errors import InputError
from netgain.evaluation.calibration import calibration_intercepts
from netgain.evaluation.estimate import tidy
from netgain.evaluation.scores import Scores
from netgain.evaluation.verdicts import Standard, decision_counts
from netgain.imputation.pooling import WaldTest
from netgain.outcomes.risks import Risks
from netgain.prediction.equation import Equation, Line
from netgain.prediction.predictor import Predictor
from netgain.prediction.sandwich import sandwich_root
from netgain.prediction.wald import squared_distance
from netgain.regression.fit import Fit, Refits, Regression
from netgain.sample.cells import Cells

COLUMNS = ["model", "method", "intercept", "slope", "deviance", "chi2", "df", "p", "chosen"]
DECISION_COLUMNS = ["model", "method", "threshold", "before", "after", "gain", "lower", "upper"]
METHODS = ["none", "intercept", "recalibration", "refit"]
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Update:
    """One method fitted to some cells: the log odds are `offset` + coefficients[0] + x @ coefficients[1:].

    It is its own predictor and refitter, so that what it gains can be corrected for optimism like any other fit's.
    """

    method: str
    cells: Cells
    offset: Floats | float
    x: Floats
    coefficients: Floats
    regression: Regression | None = None
    fit: Fit | None = None
    calibrated = False

    @property
    def own(self) -> Refits:
        return finite_refits(self.coefficients[None])

    @property
    def deviance(self) -> float:
        signed = self.of_refits(self.own).logit[0] * (1 - 2 * self.cells.outcome.event)
        return float(2 * self.cells.counts @ np.logaddexp(0, signed))

    @cached_property
    def gradients(self) -> Floats:
        """(cells, coefficients): that of one row's log likelihood, in a `recalibration` or `refit`."""
        assert self.regression and self.fit
        return self.regression.gradients(self.fit)

    @property
    def root(self) -> Floats:
        """A root of the covariance of a `recalibration` or `refit`: the sandwich, if patients repeat."""
        assert self.fit
        if not self.cells.repeated:
            return self.fit.root
        return sandwich_root(self.cells, self.x, self.risks(self.cells).risk[0], self.gradients, self.fit.root)

    def refit(self, counts: Floats) -> Refits:
        if self.regression and self.fit:
            return self.regression.refit(counts, self.fit)
        logits = np.atleast_2d(self.offset + self.coefficients[0])
        shifts = [calibration_intercepts(logits, self.cells.outcome.event, own[None]) for own in counts]
        return finite_refits(self.coefficients + np.array(shifts))

    def of_refits(self, refits: Refits) -> Risks:
        return Risks.from_logit(self.offset + refits.coefficients[:, :1] + refits.coefficients[:, 1:] @ self.x.T)

    def risks(self, cells: Cells) -> Risks:
        return self.of_refits(self.own)

    def refitter(self, cells: Cells) -> "Update | None":
        return None if self.method == "none" else self


@dataclass(frozen=True)
class Updating:
    """The closed test's table, the method that it chose, and that method's equation."""

    table: pd.DataFrame
    chosen: Predictor
    equation: Equation

    @property
    def method(self) -> str:
        return METHODS[int(self.table["chosen"].argmax())]


def is_refuted(risks: Risks, cells: Cells) -> bool:
    """Whether a separated model rules out what some row had. Then its deviance is infinite, and so is any line's."""
    is_certain = risks.where_finite(np.ones(len(cells))) == 0
    return bool((is_certain & ((risks.logit[0] > 0) != cells.outcome.event)).any())


def closed_test(cells: Cells, logit: Floats, equation: Equation) -> Updating | None:
    """Update a model whose log odds in these cells are `logit`. None if even a line cannot be fitted.

    For an equation of one term, such as a column of risks, or if the refit has no finite estimate, the test ends at
    `recalibration`. With repeated patients, each likelihood ratio is replaced by a Wald test on the sandwich.
    """
    updates = fit_updates(cells, logit, equation)
    if not updates:
        return None
    *simpler, largest = updates
    chi2 = _wald_tests(largest, logit) if cells.repeated else [own.deviance - largest.deviance for own in simpler]
    tests = [WaldTest(max(own, 0), len(largest.coefficients) - number) for number, own in enumerate(chi2)]
    estimates = [update.coefficients for update in updates]
    table, updated = conclusion(estimates, [update.deviance for update in updates], tests, equation)
    return Updating(table, updates[int(table["chosen"].argmax())], updated)


def fit_updates(cells: Cells, logit: Floats, equation: Equation) -> list[Update]:
    """The methods in order, as far as they can be fitted; none if even a line cannot."""
    nothing = np.empty((len(cells), 0))
    intercept = calibration_intercepts(logit[None], cells.outcome.event, cells.counts[None])
    line = _fitted("recalibration", cells, logit[:, None])
    if line is None or np.isnan(intercept[0]):
        return []
    updates = [
        Update("none", cells, logit, nothing, np.zeros(1)),
        Update("intercept", cells, logit, nothing, intercept),
        line,
    ]
    free = replace(equation, products=equation.free_products())
    if len(free.products) < 2:
        return updates
    refit = _fitted("refit", cells, np.column_stack([*free.columns(cells.data)]))
    return [*updates, refit] if refit else updates


def conclusion(
    estimates: Sequence[Floats], deviances: Sequence[float], tests: Sequence[WaldTest], equation: Equation
) -> tuple[pd.DataFrame, Equation]:
    """The table and the chosen equation, from each method's coefficients, deviance and test against the last."""
    lines = np.array([(0, 1), (estimates[1][0], 1), estimates[2], (np.nan, np.nan)])[: len(estimates)]
    table = pd.DataFrame({"method": METHODS[: len(estimates)], "intercept": lines[:, 0], "slope": lines[:, 1]})
    table["deviance"] = deviances
    table[["chi2", "df", "p"]] = [*((test.chi2, test.df, test.p) for test in tests), (np.nan,) * 3]
    position = int(np.argmax(~(table["p"] < _SIGNIFICANCE)))
    table["chosen"] = table.index == position
    if METHODS[position] != "refit":
        return table, equation.recalibrated(Line(*lines[position]))
    intercept, *slopes = estimates[position]
    return table, replace(equation, products=equation.free_products(), intercept=intercept, slopes=np.array(slopes))


def before_and_after(scores: Scores, method: str, standard: Standard) -> pd.DataFrame:
    """Net benefit of the predictors `before` and `after`, the second corrected for having been fitted to these rows.

    The refits repeat the chosen method, and not the choice.
    """
    gain = scores.difference("before", "after", "net_benefit").columns(standard.interval)
    thresholds = np.array(standard.thresholds)
    table = {"method": method, "threshold": thresholds}
    table |= {name: tidy(scores.estimate(name, "net_benefit").corrected) for name in ("before", "after")}
    table |= {"gain": gain["corrected"], "lower": gain["lower"], "upper": gain["upper"], "_optimism": gain["optimism"]}
    table |= decision_counts(scores, scores.decisions("after", thresholds))
    return pd.DataFrame(table | decision_counts(scores, scores.decisions("before", thresholds), prefix="_base"))


def finite_refits(coefficients: Floats) -> Refits:
    """From (fits, coefficients), all of which are estimates."""
    return Refits(coefficients, np.zeros(coefficients.shape, dtype=bool))


def _fitted(method: str, cells: Cells, x: Floats) -> Update | None:
    try:
        regression = Regression(x, cells.outcome.event.astype(np.int64), cells.counts, names=["x"] * x.shape[1])
        fit = regression.fit()
    except InputError:
        return None
    return None if fit.infinite.any() else Update(method, cells, 0.0, x, fit.coefficients, regression, fit)


def allowed(largest: Update, logit: Floats) -> tuple[Floats, list[Floats]]:
    """The largest fit's coefficients that give L, and each simpler method's contrasts of the change from those.

    With c those coefficients and e those of a constant, `none` allows c, `intercept` c + ae, and `recalibration`
    ae + bc. A method's contrasts vanish on what it leaves free.
    """
    x = np.column_stack([np.ones(len(logit)), largest.x])
    size = np.linalg.norm(x, axis=0)
    old = np.linalg.lstsq(x / size, logit, rcond=None)[0]
    constant = np.eye(len(old))[0]
    contrasts = [np.eye(len(old)), null_space([constant]).T, null_space([constant, old]).T]
    return old / size, [own * size for own in contrasts if len(own)]


def _wald_tests(largest: Update, logit: Floats) -> list[float]:
    """For each simpler method, the least squared distance from the largest fit to the coefficients that it allows."""
    old, contrasts = allowed(largest, logit)
    root = largest.root
    return [squared_distance(own @ (largest.coefficients - old), own @ root) for own in contrasts]
