"""What a measure is given, and what it must give back."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from netgain.core.arrays import Floats
from netgain.core.net_benefit import Decisions
from netgain.core.threads import cached_property
from netgain.evaluation.calibration import calibration_lines
from netgain.outcomes.outcome import Outcome
from netgain.outcomes.risks import Risks
from netgain.regression.fit import Refits


class Role(Enum):
    APPARENT = "the model itself, on the sample"
    TRAINING = "each refit, on its own resample"
    TEST = "each refit, on its test rows"


@dataclass(frozen=True)
class Scoring:
    """Risks set against outcomes. `risks` and `counts` are (fits, cells), and either may be a single row.

    Attributes
    ----------
    refits
        The fits behind the risks. None if the risks are fixed.
    apparent
        The model's own risks of the same cells.
    calibrated
        Whether the risks are known to have intercept 0 and slope 1 here, as a logistic fit has on its own rows.
    """

    role: Role
    outcome: Outcome
    risks: Risks
    counts: Floats
    apparent: Risks
    refits: Refits | None = None
    calibrated: bool = False

    @property
    def fits(self) -> int:
        return max(len(self.risks), len(self.counts))

    @cached_property
    def weights(self) -> Floats:
        """For whatever involves the outcome."""
        return self.outcome.case_weights(self.counts)

    @cached_property
    def row_weights(self) -> Floats:
        """For whatever involves the risks alone."""
        return self.outcome.row_weights(self.counts)

    @cached_property
    def total(self) -> Floats:
        """(fits,) or (1,). NaN for a resample that drew no row of this subgroup."""
        total = self.row_weights.sum(axis=1)
        return np.where(total > 0, total, np.nan)

    @cached_property
    def prevalence(self) -> Floats:
        return self.weights @ self.outcome.event / self.total

    @cached_property
    def mean_risk(self) -> Floats:
        return np.vecdot(self.row_weights, self.risks.risk) / self.total

    @cached_property
    def ranked_weights(self) -> Floats:
        """In each fit's ascending order of risk."""
        return self.risks.ranked(self.weights)

    @cached_property
    def lines(self) -> Floats:
        """(fits, 2): a and b of the logistic fit F(a + b logit) to the event."""
        if self.calibrated:
            lines = np.where(np.ptp(self.risks.logit, axis=1, keepdims=True) > 0, [0.0, 1.0], np.nan)
        else:
            lines = calibration_lines(self.risks.logit, self.outcome.event, self.risks.where_finite(self.weights))
        # The risks of a refit without a finite estimate have a limit, but their log odds do not.
        if self.refits is not None:
            lines[~self.refits.finite] = np.nan
        return lines

    def decisions(self, thresholds: ArrayLike) -> Decisions:
        """What flagging by these risks does, counted on observed outcomes."""
        for earlier in self._decided:
            if earlier.thresholds is thresholds:
                return earlier
            if np.isin(thresholds, earlier.thresholds).all():
                return earlier.at(thresholds)
        self._decided.append(self.risks.flags(thresholds).decisions(self.weights, self.outcome.event))
        return self._decided[-1]

    @cached_property
    def _decided(self) -> list[Decisions]:
        """A curve that has been counted holds the decisions at each of its thresholds."""
        return []


# From a scoring to named arrays, each (fits,) or (fits, k). A measure leaves out what it does not need in that role.
Measure = Callable[[Scoring], dict[str, Floats]]


@runtime_checkable
class HasInfluence(Protocol):
    """A measure whose errors, for fixed risks, have a formula."""

    def influence(self, scoring: Scoring, values: dict[str, Floats]) -> dict[str, Floats]:
        """For each estimate in `values`, (cells, k): the change that one more row in each cell would make."""
