"""What the sampler returns."""

from dataclasses import dataclass

import pandas as pd

from netgain.analyses.kinetics.convergence import CONVERGED
from netgain.analyses.kinetics.population import CurvePopulation
from netgain.core.arrays import Floats
from netgain.mcmc.diagnostics import Diagnostics


@dataclass(frozen=True)
class CurvePosterior:
    """One fit.

    Attributes
    ----------
    population
        The stored draws, chain after chain.
    keys, quantities : (quantities, chains, stored draws)
        What `diagnostics` judges.
    subjects : (draws, biomarkers, parameters, subjects)
        About 1,000 draws, with the `subject_noise_sd` (draws, biomarkers) of the same iterations.
    warmup, draws
        Per chain: those discarded, and the others before thinning.
    """

    population: CurvePopulation
    keys: pd.DataFrame
    quantities: Floats
    diagnostics: Diagnostics
    subjects: Floats
    subject_noise_sd: Floats
    warmup: int
    draws: int

    @property
    def converged(self) -> bool:
        return bool(CONVERGED.met(self.diagnostics.rhat, self.diagnostics.ess_bulk).all())
