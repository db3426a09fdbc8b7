"""Draws of the population of settings, N(μ, Σ) on the logits of prevalence, sensitivity and specificity."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from netgain.analyses.meta.matrices import gram, times
from netgain.core.arrays import Floats

RATES = ("prevalence", "sensitivity", "specificity")
_PAIRS = ((0, 1), (0, 2), (1, 2))


@dataclass(frozen=True)
class LogitPopulation:
    """`mean` is (3, chains, draws), and `factor` (3, 3, chains, draws) is the lower Cholesky factor of Σ."""

    mean: Floats
    factor: Floats

    def select(self, *index: slice | int) -> Self:
        """The draws at `index` on the last axes."""
        return type(self)(self.mean[..., *index], self.factor[..., *index])

    def flat(self) -> Self:
        """The chains end to end."""
        return type(self)(self.mean.reshape(3, -1), self.factor.reshape(3, 3, -1))

    def parameters(self) -> dict[str, Floats]:
        """The three means, variances and correlations by name."""
        covariance = gram(self.factor.swapaxes(0, 1))
        return {
            **{f"mean_logit_{rate}": self.mean[i] for i, rate in enumerate(RATES)},
            **{f"var_{rate}": covariance[i, i] for i, rate in enumerate(RATES)},
            **{
                f"corr_{RATES[i]}_{RATES[j]}": covariance[i, j] / np.sqrt(covariance[i, i] * covariance[j, j])
                for i, j in _PAIRS
            },
        }

    def setting(self, scores: Floats) -> Floats:
        """The logits of the setting with these (3, ...) standard normal scores."""
        return self.mean + times(self.factor, scores)

    def prevalence_score(self, logit: Floats | float) -> Floats:
        """The first score of a setting whose prevalence has this logit."""
        return (logit - self.mean[0]) / self.factor[0, 0]

    def accuracy_given(self, score: Floats) -> list[tuple[Floats, Floats]]:
        """Mean and SD of logit sensitivity, then of logit specificity, given the prevalence's score."""
        sds = (self.factor[1, 1], np.hypot(self.factor[2, 1], self.factor[2, 2]))
        return [(self.mean[j] + self.factor[j, 0] * score, sd) for j, sd in enumerate(sds, 1)]
