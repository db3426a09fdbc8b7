"""What the road from a table to a verdict needs of an outcome.

Every outcome can be read as a yes/no event with weights. Measures, decision curves and verdicts use that reading
alone; only the fit knows more.
"""

from collections.abc import Sequence
from typing import Protocol, Self

import numpy as np

from netgain.core.arrays import Floats, Ints
from netgain.outcomes.risks import Risks
from netgain.regression.fit import Fit, Refits


class Fitter(Protocol):
    """A design and an outcome, prepared once for any number of fits."""

    def fit(self) -> Fit: ...

    def refit(self, weights: Floats, start: Fit) -> Refits:
        """One fit under each row of `weights` (fits, rows)."""

    def gradients(self, fit: Fit) -> Floats:
        """(rows, coefficients): the gradient of each row's own log likelihood."""


class Outcome(Protocol):
    """The outcome of each row. `counts` are frequency weights, with rows on the last axis."""

    @property
    def label(self) -> str:
        """The event, for a reader: `grade >= 2`."""

    @property
    def event(self) -> Floats:
        """1 for the event, else 0."""

    @property
    def strata(self) -> Ints:
        """The classes that stratified resampling keeps apart. A patient is in the highest of their rows."""

    @property
    def weighted(self) -> bool:
        """Whether case weights differ from counts. Errors then come from resampling, not from influence formulas."""

    @property
    def intercepts(self) -> list[str]:
        """The names of the coefficients that stand before the slopes."""

    def content(self) -> list[np.ndarray]:
        """The values, besides the `strata`, in which two rows must agree to be merged."""

    def take(self, rows: Ints) -> Self: ...

    def for_scoring(self) -> Self:
        """With the same `event` and weights, and no detail that only a fit needs, so that more rows merge."""

    def row_weights(self, counts: Floats) -> Floats:
        """How much of the population each row stands for. For what does not involve the outcome, such as mean risk."""

    def case_weights(self, counts: Floats) -> Floats:
        """The weights under which `event` is the population's. They sum to what `row_weights` sum to."""

    def imputation_columns(self, counts: Floats) -> Floats:
        """(rows, k): what the outcome puts into the models that impute predictors."""

    def fitter(
        self, x: Floats, counts: Floats, *, names: Sequence[str], firth: bool, offset: Floats | None = None
    ) -> Fitter:
        """`offset` (rows,) enters the linear predictor with a coefficient of 1."""

    def risks(self, fits: Refits, x: Floats, offset: Floats | None = None) -> Risks:
        """Each fit's risk of the event for each row of the model's columns `x`, which may be any rows."""
