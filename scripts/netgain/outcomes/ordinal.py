"""An outcome with ordered levels. Yes/no is the case of two."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from netgain.core.arrays import Floats, Ints
from netgain.outcomes.risks import Risks
from netgain.regression.fit import Refits, Regression


@dataclass(frozen=True)
class Ordinal:
    """Levels 0 to K, modelled as P(Y >= j) = F(alpha_j + x beta).

    Attributes
    ----------
    name, labels
        The column, and its levels from the lowest.
    cut
        The event is `level >= cut`.
    sampling
        For case-control data, how much of the population a non-event and an event stand for.
    """

    name: str
    level: Ints
    labels: tuple[str, ...] = ("0", "1")
    cut: int = 1
    sampling: tuple[float, float] | None = None

    def at_prevalence(self, prevalence: float) -> Self:
        """These rows as a case-control sample of a population with that share of events."""
        share = self.event.mean()
        return replace(self, sampling=((1 - prevalence) / (1 - share), prevalence / share))

    @property
    def cuts(self) -> int:
        return len(self.labels) - 1

    @property
    def shift(self) -> float:
        """What takes a fitted log odds from the sample's share of events to the population's."""
        return float(np.log(self.sampling[1] / self.sampling[0])) if self.sampling else 0.0

    @property
    def label(self) -> str:
        return f"{self.name} {'=' if self.cut == self.cuts else '>='} {self.labels[self.cut]}"

    @cached_property
    def event(self) -> Floats:
        return (self.level >= self.cut).astype(float)

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows at each level."""
        return np.array([np.count_nonzero(self.level == level) for level in range(len(self.labels))])

    @property
    def strata(self) -> Ints:
        return self.level

    @property
    def weighted(self) -> bool:
        return self.sampling is not None

    @property
    def intercepts(self) -> list[str]:
        return [f"y>={label}" for label in self.labels[1:]]

    def content(self) -> list[np.ndarray]:
        return []

    def take(self, rows: Ints) -> Self:
        return replace(self, level=self.level[rows])

    def for_scoring(self) -> Self:
        return replace(self, level=(self.level >= self.cut).astype(int), labels=("0", "1"), cut=1)

    def row_weights(self, counts: Floats) -> Floats:
        return counts * np.where(self.event, self.sampling[1], self.sampling[0]) if self.sampling else counts

    def case_weights(self, counts: Floats) -> Floats:
        return self.row_weights(counts)

    def imputation_columns(self, counts: Floats) -> Floats:
        return (self.level[:, None] == np.arange(1, len(self.labels))).astype(float)

    def fitter(
        self, x: Floats, counts: Floats, *, names: Sequence[str], firth: bool, offset: Floats | None = None
    ) -> Regression:
        return Regression(x, self.level, counts, names=names, firth=firth, offset=offset)

    def risks(self, fits: Refits, x: Floats, offset: Floats | None = None) -> Risks:
        logits = fits.coefficients[:, self.cuts :] @ x.T
        logits += fits.coefficients[:, self.cut - 1, None] + self.shift
        if offset is not None and offset.any():
            logits += offset
        return Risks.from_logit(logits)
