"""The population of curves, and the quantities of it that the data can identify.

A subject's parameters are stacked biomarker by biomarker, so the Kronecker covariance is kron(between, within).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from netgain.analyses.kinetics.names import PARAMETERS, T_DEGREES
from netgain.core.arrays import Floats, Ints

KEYS = ["quantity", "biomarker", "parameter"]


@dataclass(frozen=True)
class CurvePopulation:
    """Draws of the population's parameters. A covariance is held as a root R, with covariance R R'.

    Attributes
    ----------
    mean : (draws, biomarkers, parameters)
    within_root : (draws, 1 or biomarkers, parameters, parameters)
        One per biomarker under `independent`, else one for all.
    between_root : (draws, biomarkers, biomarkers)
        The identity unless the model is `kronecker`.
    noise_sd : (draws, biomarkers)
        With `t_noise`, the scale of a Student's t.
    """

    mean: Floats
    within_root: Floats
    between_root: Floats
    noise_sd: Floats
    t_noise: bool = False

    def __len__(self) -> int:
        return len(self.mean)

    def take(self, draws: Ints) -> Self:
        parts = (self.mean, self.within_root, self.between_root, self.noise_sd)
        mean, within_root, between_root, noise_sd = (part[draws] for part in parts)
        return type(self)(mean, within_root, between_root, noise_sd, self.t_noise)

    def thinned(self, most: int) -> Self:
        return self.take(evenly(len(self), min(most, len(self))))

    @cached_property
    def within(self) -> Floats:
        return self.within_root @ self.within_root.mT

    @cached_property
    def between(self) -> Floats:
        return self.between_root @ self.between_root.mT

    def new_subjects(self, rng: np.random.Generator) -> Floats:
        """One fresh subject per draw: (draws, biomarkers, parameters)."""
        mixed = self.between_root @ rng.standard_normal(self.mean.shape)
        return self.mean + (self.within_root @ mixed[..., None])[..., 0]

    def unit_noise(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        """Noise of scale 1."""
        return rng.standard_t(T_DEGREES, shape) if self.t_noise else rng.standard_normal(shape)

    def covariance(self, first: int, second: int) -> Floats:
        """Between the parameters of two biomarkers: (draws, parameters, parameters)."""
        return self.between[:, first, second, None, None] * self.within[:, first % self.within.shape[1]]

    def factors(self) -> tuple[Floats, Floats]:
        """Within and between, rescaled so that between has a mean diagonal of 1: only their product is identified."""
        scale = _diagonal(self.between).mean(axis=-1)[:, None, None]
        return self.within[:, 0] * scale, self.between / scale

    def quantities(self, model: str, biomarkers: Sequence[str]) -> tuple[pd.DataFrame, Floats]:
        """The `KEYS` of every quantity that `model` estimates, and its draws: (quantities, draws)."""
        names = PARAMETERS[: self.mean.shape[-1]]
        sd = np.sqrt(_diagonal(self.between)[..., None] * _diagonal(self.within))
        found: dict[tuple[str, str | None, str | None], Floats] = {}
        for quantity, values in (("mean", self.mean), ("sd", sd)):
            for b, biomarker in enumerate(biomarkers):
                found |= {(quantity, biomarker, name): values[:, b, p] for p, name in enumerate(names)}
        found |= {("noise_sd", biomarker, None): self.noise_sd[:, b] for b, biomarker in enumerate(biomarkers)}
        for b, owner in enumerate(biomarkers if model == "independent" else [None]):
            pairs = _correlations(self.within[:, b % self.within.shape[1]], names)
            found |= {("cor_parameter", owner, pair): values for pair, values in pairs.items()}
        if model == "kronecker":
            pairs = _correlations(self.between, biomarkers)
            found |= {("cor_biomarker", pair, None): values for pair, values in pairs.items()}
        return pd.DataFrame(list(found), columns=KEYS), np.array(list(found.values()))


def evenly(available: int, count: int) -> Ints:
    """`count` indices spread over `available` draws."""
    return np.arange(count) * available // count


def quantity_names(keys: pd.DataFrame) -> list[str]:
    """Such as "sd bm1 log_t1"."""
    return [" ".join(part for part in row if isinstance(part, str)) for row in keys[KEYS].to_numpy()]


def _diagonal(matrices: Floats) -> Floats:
    return np.diagonal(matrices, axis1=-2, axis2=-1)


def _correlations(covariance: Floats, labels: Sequence[str]) -> dict[str, Floats]:
    sd = np.sqrt(_diagonal(covariance))
    return {
        f"{labels[i]}:{labels[j]}": covariance[:, i, j] / sd[:, i] / sd[:, j]
        for i, j in combinations(range(len(labels)), 2)
    }
