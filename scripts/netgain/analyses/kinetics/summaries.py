"""Tables of a population: its quantities, its covariance, its curves, and checks of its prior.

Quantiles are always taken of curves, on the log scale. The curve of summarised parameters is nobody's curve.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from netgain.analyses.kinetics.curve import log_curve, log_features, natural
from netgain.analyses.kinetics.names import PARAMETERS
from netgain.analyses.kinetics.population import CurvePopulation, evenly
from netgain.core.arrays import Floats, batches
from netgain.core.quantiles import quantiles_at

QUANTILES = {"q2_5": 0.025, "q25": 0.25, "median": 0.5, "q75": 0.75, "q97_5": 0.975}
COLUMNS = [*QUANTILES, "lower", "upper"]
PRIOR_DRAWS = 4000
CURVE_DRAWS = 8000
EXPORTED_DRAWS = 1000
_WILDEST_LOG = 100
_HIGHEST_PEAK = 1e6
_LEAST_RISE = 1.1
_HALF_TIMES = (1, 36_500)
_LATEST_PEAK = 365


def grid(**labels: Sequence[object] | np.ndarray) -> pd.DataFrame:
    """Every combination of the labels, the last varying fastest."""
    return pd.DataFrame(product(*labels.values()), columns=list(labels))


def quantiles(draws: Floats, interval: float = 0.95) -> Floats:
    """Over the last axis: the `QUANTILES`, and then the two limits of the central `interval`."""
    return quantiles_at(draws, [*QUANTILES.values(), *np.round([(1 - interval) / 2, (1 + interval) / 2], 12)])


def with_quantiles(labels: pd.DataFrame, found: Floats) -> pd.DataFrame:
    return labels.assign(**dict(zip(COLUMNS, found.reshape(len(COLUMNS), -1), strict=True)))


def default_times(last_day: float) -> Floats:
    """Day 0, and 100 log-spaced days from 1 to the last observed."""
    return np.append(0, np.geomspace(1 if last_day > 1 else last_day / 100, last_day, 100) if last_day else [])


def covariance(
    population: CurvePopulation, model: str, biomarkers: Sequence[str], interval: float = 0.95
) -> pd.DataFrame:
    """The whole covariance of a subject's parameters and, where the model has them, its rescaled factors."""

    def rows(matrix: str, down: Sequence[str], across: Sequence[str], draws: Floats) -> pd.DataFrame:
        labels = grid(matrix=[matrix], row=down, column=across).assign(mean=draws.mean(axis=0).ravel())
        return with_quantiles(labels, quantiles(np.moveaxis(draws, 0, -1), interval))

    names = PARAMETERS[: population.mean.shape[-1]]
    stacked = [[f"{biomarker}:{name}" for name in names] for biomarker in biomarkers]
    everything = [name for block in stacked for name in block]
    parts = []
    for b, block in enumerate(stacked):
        strip = np.concatenate([population.covariance(b, c) for c in range(len(biomarkers))], axis=-1)
        parts.append(rows("total", block, everything, strip))
    if model != "independent":
        within, between = population.factors()
        parts.append(rows("sigma_p", names, names, within))
        if model == "kronecker":
            parts.append(rows("sigma_b", biomarkers, biomarkers, between))
    return pd.concat(parts, ignore_index=True)


class Predictions:
    """The typical subject, a new subject and a new measurement, once for each draw of a population."""

    def __init__(
        self, population: CurvePopulation, biomarkers: Sequence[str], rng: np.random.Generator, interval: float = 0.95
    ) -> None:
        self._interval = interval
        self._biomarkers = biomarkers
        self._typical = population.mean.T  # (parameter, biomarker, draw)
        self._new = population.new_subjects(rng).T
        self._new[2::2] = self._new[2::2].clip(-_WILDEST_LOG, _WILDEST_LOG)  # t1 and k: a vague prior's would overflow
        self._noise = population.noise_sd.T * population.unit_noise(self._new.shape[1:], rng)

    def log_curves(self, times: Floats) -> pd.DataFrame:
        found = np.empty((len(COLUMNS), 3, len(self._biomarkers), len(times)))
        for part in batches(len(times), self._noise.size, cells=500_000):
            typical, new = (log_curve(theta, times[part]).mT for theta in (self._typical, self._new))
            found[..., part] = quantiles(np.array([typical, new, new + self._noise[:, None]]), self._interval)
        kinds = ["typical", "new_subject", "new_measurement"]
        return with_quantiles(grid(kind=kinds, biomarker=self._biomarkers, time_days=times), found)

    def curves(self, times: Floats) -> pd.DataFrame:
        table = self.log_curves(times)
        return table.assign(**{name: natural(table[name].to_numpy()) for name in COLUMNS})

    def curve_parameters(self) -> pd.DataFrame:
        """Quantiles only: on the natural scale a few draws would dominate a mean."""
        features = log_features(np.stack([self._typical, self._new], axis=1))
        labels = grid(kind=["typical", "new_subject"], biomarker=self._biomarkers, parameter=list(features))
        return with_quantiles(labels, natural(quantiles(np.stack(list(features.values()), axis=2), self._interval)))

    def new_subject_draws(self) -> pd.DataFrame:
        """Joint draws, as seroincidence tools take them. Exponential decay has rho 1."""
        count = min(EXPORTED_DRAWS, self._new.shape[-1])
        features = log_features(self._new[..., evenly(self._new.shape[-1], count)].mT)
        columns = {name: natural(features[name]).ravel() for name in features if name != "half_time"}
        rho = columns.pop("rho", 1.0)
        return grid(draw=range(1, count + 1), biomarker=self._biomarkers).assign(**columns, rho=rho)

    def checks(self) -> pd.DataFrame:
        """The share of new subjects with each implausible feature, and with none."""
        logs = log_features(self._new)
        shortest, longest = np.log(_HALF_TIMES)
        faults = {
            "peak_too_high": logs["y1"] > np.log(_HIGHEST_PEAK),
            "no_rise": logs["y1"] - logs["y0"] < np.log(_LEAST_RISE),
            "decay_implausible": ~((logs["half_time"] >= shortest) & (logs["half_time"] <= longest)),
            "late_peak": logs["t1"] > np.log(_LATEST_PEAK),
        }
        faults["plausible"] = ~np.any(list(faults.values()), axis=0)
        shares = np.mean(list(faults.values()), axis=-1)
        return grid(biomarker=self._biomarkers, check=list(faults)).assign(share=shares.T.ravel())
