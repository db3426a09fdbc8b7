"""What is kept of a fit. It stands apart from `fit` so that the steps that only read one need not load numba."""

from dataclasses import dataclass

import pandas as pd

from netgain.analyses.kinetics.comparison import LeftOut
from netgain.analyses.kinetics.design import Seen
from netgain.analyses.kinetics.population import CurvePopulation


@dataclass(frozen=True)
class CurveFit:
    """Tables are by output name. The subjects' draws are summarised in `subject_tables`, and not kept.

    `features` has the diagnostics of the typical curve's parameters, and `seen` what the visits show of each biomarker.
    """

    stratum: str
    model: str
    biomarkers: tuple[str, ...]
    population: CurvePopulation
    left_out: LeftOut
    converged: bool
    features: pd.DataFrame
    seen: dict[str, Seen]
    tables: dict[str, pd.DataFrame]
    subject_tables: dict[str, pd.DataFrame]
