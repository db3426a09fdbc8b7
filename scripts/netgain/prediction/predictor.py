"""What evaluation needs of a source of risks, and the simplest such source."""

from dataclasses import dataclass
from typing import Protocol

from netgain.core.arrays import Floats
from netgain.outcomes.outcome import Fitter, Outcome
from netgain.outcomes.risks import Risks
from netgain.regression.fit import Fit, Refits
from netgain.sample.cells import Cells


class Refitter(Protocol):
    """A model prepared to be fitted again to its own cells, under other counts."""

    @property
    def own(self) -> Refits:
        """The fit to the cells as they are."""

    @property
    def calibrated(self) -> bool:
        """Whether every fit has calibration intercept 0 and slope 1 on its own counts, as a logistic fit has."""

    def refit(self, counts: Floats) -> Refits:
        """One fit for each row of `counts` (resamples, cells)."""

    def of_refits(self, refits: Refits) -> Risks:
        """Each refit's risk for every cell."""


class Predictor(Protocol):
    def risks(self, cells: Cells) -> Risks:
        """The risk of every cell, as one fit."""

    def refitter(self, cells: Cells) -> Refitter | None:
        """None unless the predictor was fitted to these very cells: anywhere else its risks are fixed."""


@dataclass(frozen=True)
class DesignRefitter:
    """The `Refitter` of a regression on the columns `x`, which have no gaps."""

    x: Floats
    fit: Fit
    fitter: Fitter
    outcome: Outcome
    calibrated: bool
    offset: Floats | None

    @property
    def own(self) -> Refits:
        return self.fit.as_batch()

    def refit(self, counts: Floats) -> Refits:
        return self.fitter.refit(counts, self.fit)

    def of_refits(self, refits: Refits) -> Risks:
        return self.outcome.risks(refits, self.x, self.offset)


@dataclass(frozen=True)
class RiskColumn:
    """Risks that the data already hold, such as a machine-learning model's. They are used as given."""

    column: str

    def risks(self, cells: Cells) -> Risks:
        return Risks.from_risk(cells.data[self.column].to_numpy(dtype=float))

    def refitter(self, cells: Cells) -> None:
        return None
