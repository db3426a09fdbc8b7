"""The priors of one fit, as numbers, and draws from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from netgain.analyses.kinetics.names import PARAMETERS
from netgain.analyses.kinetics.panel import Panel
from netgain.analyses.kinetics.population import CurvePopulation
from netgain.analyses.kinetics.settings_typed import CurvePriorSettings
from netgain.core.arrays import Floats
from netgain.mcmc.wishart import bartlett

# The centre of the default prior, but for the levels, which come from the data.
_LOG_T1 = 2.0
_LOG_K = -0.7
_LOG_RATE_POWER = -3.25
_LOG_RATE_EXPONENTIAL = -5.0


@dataclass(frozen=True)
class Wishart:
    """The Wishart as JAGS has it: density ∝ |T|^((nu - d - 1)/2) exp(-tr(diag(omega) T)/2), mean nu / omega."""

    omega: Floats
    nu: float

    def covariance_roots(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        """Roots of the inverses of draws from the prior. The inverses themselves may be too near singular."""
        triangle = bartlett(len(self.omega), self.nu, shape, rng)
        return np.sqrt(self.omega)[:, None] * np.linalg.inv(triangle.mT)


@dataclass(frozen=True)
class Priors:
    """`mean` is (biomarkers, parameters), `mean_precision` (parameters,). Only `kronecker` has a `between`."""

    model: str
    mean: Floats
    mean_precision: Floats
    noise_shape: float
    noise_rate: float
    within: Wishart
    between: Wishart | None

    @classmethod
    def of(cls, settings: CurvePriorSettings, model: str, panel: Panel) -> Self:
        """Those of one `model`, for the biomarkers of `panel`. Its data give each mean that the settings leave open."""
        given = np.array(settings.mean, dtype=float)
        factors = settings.kronecker
        within = Wishart(np.array(factors.omega_p, dtype=float), factors.nu_p)
        between = None
        if model == "independent":
            within = Wishart(np.array(settings.independent.omega, dtype=float), settings.independent.nu)
        elif model == "kronecker":
            omega_b = factors.omega_b
            scales = [omega_b[name] if isinstance(omega_b, Mapping) else omega_b for name in panel.biomarkers]
            between = Wishart(np.array(scales, dtype=float), factors.nu_b or len(scales) + 1)
        return cls(
            model=model,
            mean=np.where(np.isnan(given), centre_from_data(panel, len(given)), given),
            mean_precision=np.array(settings.mean_precision, dtype=float),
            noise_shape=settings.noise.shape,
            noise_rate=settings.noise.rate,
            within=within,
            between=between,
        )

    @property
    def n_within(self) -> int:
        """How many covariance matrices of the parameters there are."""
        return len(self.mean) if self.model == "independent" else 1

    def draw(self, count: int, rng: np.random.Generator) -> CurvePopulation:
        n_biomarkers = len(self.mean)
        identity = np.tile(np.eye(n_biomarkers), (count, 1, 1))
        noise_precision = rng.gamma(self.noise_shape, 1 / self.noise_rate, (count, n_biomarkers))
        return CurvePopulation(
            self.mean + rng.standard_normal((count, *self.mean.shape)) / np.sqrt(self.mean_precision),
            self.within.covariance_roots((count, self.n_within), rng),
            self.between.covariance_roots((count,), rng) if self.between else identity,
            np.maximum(noise_precision, 1e-300) ** -0.5,
        )

    def table(self, biomarkers: Sequence[str]) -> pd.DataFrame:
        """Every number of the priors, under its config key."""
        rows: list[tuple[str, str | None, str | None, float]] = []
        suffix = "" if self.model == "independent" else "_p"
        for biomarker, means in zip(biomarkers, self.mean, strict=True):
            rows += [("mean", biomarker, name, value) for name, value in zip(PARAMETERS, means, strict=False)]
        for prior, values in (("mean_precision", self.mean_precision), (f"omega{suffix}", self.within.omega)):
            rows += [(prior, None, name, value) for name, value in zip(PARAMETERS, values, strict=False)]
        rows.append((f"nu{suffix}", None, None, self.within.nu))
        if self.between:
            rows += [("omega_b", name, None, value) for name, value in zip(biomarkers, self.between.omega, strict=True)]
            rows.append(("nu_b", None, None, self.between.nu))
        rows += [("noise_shape", None, None, self.noise_shape), ("noise_rate", None, None, self.noise_rate)]
        return pd.DataFrame(rows, columns=["prior", "biomarker", "parameter", "value"])


def centre_from_data(panel: Panel, n_parameters: int) -> Floats:
    """A curve in each biomarker's own units: from its 10th percentile to its 90th within about a week.

    Alpha has the units of value^-k per day, so it is set to give the same rate of decay at the peak in any units.
    The percentiles are rounded because they are published, and each is close to one subject's value.
    """
    centres = []
    for b in range(len(panel.biomarkers)):
        logs = panel.log_value[panel.biomarker == b]
        low, high = np.quantile(logs, [0.1, 0.9]).round(1) if len(logs) else (0.0, 0.0)
        decay = [_LOG_RATE_POWER - np.exp(_LOG_K) * high, _LOG_K] if n_parameters == 5 else [_LOG_RATE_EXPONENTIAL]
        centres.append([low, high, _LOG_T1, *decay])
    return np.round(centres, 1)
