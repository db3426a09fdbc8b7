"""What a calculator needs of a model with a competing cause: two equations, and how the two hazards run together.

Let u be the share of the event's baseline hazard that has passed, from 0 at the start to 1 at the horizon, and G(u) the
competing hazard's share by then. With r1 and r2 the exponentials of the two equations,

    risk = integral over u from 0 to 1 of r1 exp(-r1 u - r2 G(u)).

So no time enters. `cause_hazards` holds G as straight pieces, which `survival.absolute_risk` calls steps.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.core.frames import stacked, with_first
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.prediction.digits import shortened, supported_equation_table
from netgain.prediction.equation import Equation
from netgain.prediction.hazard_equation import HazardEquation
from netgain.prediction.model import Model
from netgain.survival.absolute_risk import Steps
from netgain.survival.fits import CoxFit

HAZARD_COLUMNS = ["event_before", "competing_before", "event_step", "competing_step"]
_MOST_STEPS = 1000
_GRID = 4096  # values of u, a multiple of every number of pieces


def steps_table(steps: Steps) -> pd.DataFrame:
    return pd.DataFrame(np.vstack([steps.before, steps.size]).T, columns=HAZARD_COLUMNS)


def table_steps(table: pd.DataFrame) -> Steps:
    """The reverse of `steps_table`."""
    values = table[HAZARD_COLUMNS].to_numpy(dtype=float).T
    return Steps(size=values[2:], before=values[:2])


@dataclass(frozen=True)
class TwoCauses:
    """A Cox model with a competing cause."""

    model: Model

    @cached_property
    def _equation(self) -> HazardEquation:
        assert isinstance(self.model.equation, HazardEquation)
        return self.model.equation

    @cached_property
    def _steps(self) -> Steps:
        assert self._equation.steps
        return self._equation.steps

    @cached_property
    def _risk(self) -> Floats:
        return self._equation.risks(self.model.sample.cells).risk

    def equations(self) -> pd.DataFrame:
        """Each cause's equation. Their digits may use half of what a risk may move, and the pieces the other half."""
        cells = self.model.sample.cells
        tables = [
            with_first(supported_equation_table(own.equation, cells, own.support), "cause", own.cause)
            for own in self.model.causes
        ]
        table = stacked(tables)
        return table.assign(_risk_error=np.array([lambda digits: 2 * self.error_of_digits(digits)] * len(table)))

    def hazards(self) -> pd.DataFrame:
        """Every step, or a thousand runs of them. `_causes` lets the policy put coarser pieces in their place."""
        table = steps_table(self._steps.merged(_MOST_STEPS))
        return table.assign(_causes=np.array([self] * len(table)))

    def error_of_digits(self, digits: int) -> float:
        """The largest change in a risk if both equations have this many digits."""
        assert self._equation.competing
        both = replace(self._equation, competing=shortened(self._equation.competing, digits))
        return self._error(shortened(both, digits))

    def error_of_steps(self, steps: Steps) -> float:
        """The largest change in a risk with these steps in place of the model's own."""
        return self._error(replace(self._equation, steps=steps))

    def _error(self, equation: Equation) -> float:
        with np.errstate(all="ignore"):
            return float(np.abs(equation.risks(self.model.sample.cells).risk - self._risk).max())

    def pieces(self, count: int) -> Steps:
        """G as a least-squares line over each of `count` equal stretches of u."""
        steps = self._steps
        corners = np.stack([steps.before, steps.before + steps.size], axis=2).reshape(2, -1)  # (causes, 2 steps)
        u = (np.arange(_GRID) + 0.5) / _GRID
        g = np.interp(u, np.maximum.accumulate(corners[0]), corners[1]).reshape(count, -1)
        # Along a stretch, w runs from -1/2 to 1/2, and G = mean + rise * w. It must not start below 0.
        w = np.linspace(-0.5, 0.5, 2 * g.shape[1] + 1)[1::2]
        mean = g.mean(axis=1)
        rise = np.clip(g @ w / (w @ w), 0, 2 * mean).round(12)
        before = np.stack([np.arange(count) / count, (mean - rise / 2).round(12)])
        return Steps(size=np.stack([np.full(count, 1 / count), rise]), before=before)

    def events_in_pieces(self, count: int) -> Floats:
        """(causes, count) how many met each cause in each of those stretches."""
        outcome = self.model.sample.outcome
        assert isinstance(self.model.fit, CoxFit) and isinstance(outcome, TimeToEvent)
        hazard = self.model.fit.hazard
        reached = np.r_[0, np.cumsum(hazard.shares)]
        counts = []
        for own in self.model.causes:
            times = outcome.follow_up.time[own.modelled(outcome).event > 0]
            u = reached[np.searchsorted(hazard.times, times)]
            counts.append(np.bincount(np.minimum(u * count, count - 1).astype(int), minlength=count))
        return np.array(counts, dtype=float)
