"""Newton's method on many concave problems at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints

# From parameters (fits, p) and those fits' indices, to the objective, its gradient and its information.
Objective = Callable[[Floats, Ints], tuple[Floats, Floats, Floats]]

_MAX_STEPS, _MAX_HALVINGS = 100, 40


@dataclass(frozen=True)
class Maximum:
    """One row per problem. `step` is the last Newton step, already added to `theta`."""

    theta: Floats
    step: Floats
    value: Floats
    converged: Bools
    singular: Bools


def maximise(objective: Objective, start: Floats, *, tolerance: float = 1e-10) -> Maximum:
    """Climb until the decrement g' H^-1 g is under `tolerance`, halving any step that goes downhill.

    A problem whose information is singular at the start has no unique maximum and is left there.
    """
    theta, active = start.copy(), np.arange(len(start))
    last, values = np.zeros_like(theta), np.full(len(theta), np.nan)
    converged = np.zeros(len(theta), dtype=bool)
    value, gradient, information = objective(theta, active)
    spectrum = np.linalg.eigvalsh(information)
    singular = spectrum[:, 0] <= 1e-12 * spectrum[:, -1]
    going = ~singular
    for _ in range(_MAX_STEPS):
        active, value, gradient, information = active[going], value[going], gradient[going], information[going]
        # The ridge keeps the step finite while a separated fit runs off to infinity.
        ridge = 1e-13 * np.trace(information, axis1=1, axis2=2)[:, None, None] * np.eye(theta.shape[1])
        step = np.linalg.solve(information + ridge, gradient[..., None])[..., 0]
        decrement = np.vecdot(gradient, step)
        done = decrement < tolerance
        last[active], values[active], converged[active] = step, value + decrement / 2, done
        theta[active[done]] += step[done]
        active, step, before = active[~done], step[~done], value[~done]
        if not len(active):
            break
        value, gradient, information = objective(theta[active] + step, active)
        for _ in range(_MAX_HALVINGS):
            going = value >= before - 1e-12 * np.abs(before)
            if going.all():
                break
            worse = ~going
            step[worse] /= 2
            retry = objective(theta[active[worse]] + step[worse], active[worse])
            value[worse], gradient[worse], information[worse] = retry
        theta[active[going]] += step[going]
    return Maximum(theta, last, values, converged, singular)
