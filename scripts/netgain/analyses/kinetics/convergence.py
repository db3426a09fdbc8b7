"""When sampling stops, and when a quantity may be quoted (Vehtari et al. 2021)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from netgain.core.arrays import Bools, Floats


@dataclass(frozen=True)
class Limits:
    """The largest R-hat and the least bulk effective sample size that pass."""

    rhat: float
    ess: int

    def shortfall(self, rhat: ArrayLike, ess_bulk: ArrayLike) -> Floats:
        """How far each quantity is from passing, on a scale where 1 or less passes."""
        return np.maximum(np.subtract(rhat, 1) / (self.rhat - 1), np.divide(self.ess, ess_bulk))

    def met(self, rhat: ArrayLike, ess_bulk: ArrayLike) -> Bools:
        return self.shortfall(rhat, ess_bulk) <= 1


AIM = Limits(1.01, 400)  # sampling goes on until every population quantity is here, or `max_draws` is reached
CONVERGED = Limits(1.05, 200)  # the Monte Carlo error of a mean is then at most 7% of its posterior SD
