"""Effects that differ between two strata of the population."""

from dataclasses import dataclass

import numpy as np

from netgain.core.arrays import Floats
from netgain.core.population import Population
from netgain.errors import InputError


@dataclass(frozen=True)
class Modifier:
    """A yes/no trait under which the marker's effect differs: by their `ratio`, or by two given multipliers."""

    name: str
    by: str
    ratio: float | None = None
    inside: float | None = None
    outside: float | None = None

    def multipliers(self, population: Population) -> Floats:
        """(members, 2) multipliers outside and inside. From a ratio, their event-weighted mean is 1."""
        trait = population.traits[self.by]
        events = population.weights * population.risk
        if not (events[:, trait].sum(axis=1).all() and events[:, ~trait].sum(axis=1).all()):
            raise InputError(
                f"layer.modifiers.{self.name}.by is {self.by!r}, which leaves a stratum of this population empty. "
                "Choose another predictor or population."
            )
        if self.ratio is None:
            return np.tile(np.array([self.outside, self.inside], dtype=float), (len(events), 1))
        inside = (events @ trait / events.sum(axis=1))[:, None]
        if self.ratio == np.inf:
            return np.array([0.0, 1.0]) / inside
        mean = self.ratio * inside + 1 - inside
        if (mean <= 0).any():
            raise InputError(
                f"layer.modifiers.{self.name}.ratio is {self.ratio:g}, so that the strata's effects cannot average to "
                f"the pooled one. It must be above {(1 - 1 / inside).max():.3g} here; or give inside and outside."
            )
        return np.array([1.0, self.ratio]) / mean
