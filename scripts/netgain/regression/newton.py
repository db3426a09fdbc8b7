"""Newton's method on many concave problems at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints

# From parameters (fits, p) and those fits' indices, to the objective, its gradient and its information.
Objective = Callable[[Floats, Ints], tuple[Floats, Floats, Floats]]

RIDGE = 1e-13  # times the trace of the information: keeps the step finite while a separated fit runs off
_MAX_STEPS = 100
_MAX_HALVINGS = 40
_FEW_STEPS = 12
_NEAR_ENOUGH = 3e-7  # a decrement: the step that follows leaves under a ten-thousandth of a standard error
_ROUGH = 1e-6  # the relative error of an information that was summed in single precision
_TINY = 1e-100  # keeps a solve possible where every row's information has underflowed


@dataclass(frozen=True)
class Maximum:
    """One row per problem.

    Attributes
    ----------
    step
        Where the climb was still heading. That is Newton's last step, which `theta` includes, and a little of the
        way that it came along any direction with no information left. One long step can take a separated fit so far
        that the next is too short to show it.
    singular
        Whether the information lacked rank at the start.
    """

    theta: Floats
    step: Floats
    value: Floats
    converged: Bools
    singular: Bools


def maximise(objective: Objective, start: Floats, *, tolerance: float = 1e-10, unique: bool = True) -> Maximum:
    """Climb until the decrement g' H^-1 g is under `tolerance`, halving any step that goes downhill.

    A problem whose information is singular at the start has no unique maximum. It is left there, unless
    `unique` is false: then it climbs to the maximum nearest its start.
    """
    theta = start.copy()
    active = np.arange(len(start))
    last = np.zeros_like(theta)
    values = np.full(len(theta), np.nan)
    converged = np.zeros(len(theta), dtype=bool)
    value, gradient, information = objective(theta, active)
    singular = _singular(information)
    going = ~(singular & unique)
    for _ in range(_MAX_STEPS):
        active = active[going]
        value = value[going]
        gradient = gradient[going]
        information = information[going]
        ridge = RIDGE * np.trace(information, axis1=1, axis2=2)[:, None] + _TINY
        # ridge (I + ridge)^-1 v keeps only the part of v along which I is smaller than the ridge.
        way = (theta - start)[active].clip(-1, 1)
        ridged = information + ridge[..., None] * np.eye(theta.shape[1])
        step, flat_way = np.linalg.solve(ridged, np.stack([gradient, ridge * way], axis=2)).transpose(2, 0, 1)
        decrement = np.vecdot(gradient, step)
        done = decrement < tolerance
        last[active] = step + flat_way
        values[active] = value + decrement / 2
        converged[active] = done
        theta[active[done]] += step[done]
        active = active[~done]
        step = step[~done]
        before = value[~done]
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


def quasi_newton(
    gradient_at: Callable[[Floats, Ints], Floats],
    start: Floats,
    gradient: Floats,
    information: Floats,
    *,
    tolerance: float = _NEAR_ENOUGH,
) -> Floats:
    """Climb from a `start` near each maximum, where the `information` is known, by gradients alone (BFGS).

    After a step s that lowers the gradient by y, the inverse information H becomes
    H + (s'y + y'Hy) ss' / (s'y)^2 - (Hys' + sy'H) / s'y. Single precision is enough for both derivatives.

    A problem is given up, as NaN, if it nearly lacks rank, if a step fails to lower its decrement, or if it takes
    over twelve steps. Those are for `maximise`.
    """
    found = np.full_like(start, np.nan)
    size = start.shape[1]
    typical = np.trace(information, axis1=1, axis2=2)[:, None, None] / size
    inverse = np.linalg.inv(information + (_ROUGH * typical + _TINY) * np.eye(size))
    # The trace is at least the typical eigenvalue over the least, so it is large where a problem nearly lacks rank.
    active = np.flatnonzero(np.abs(np.trace(inverse * typical, axis1=1, axis2=2)) < 0.01 / _ROUGH)
    theta = start[active]
    gradient = gradient[active]
    inverse = inverse[active]
    before = np.full(len(active), np.inf)
    for _ in range(_FEW_STEPS):
        step = np.matvec(inverse, gradient)
        theta = theta + step
        decrement = np.vecdot(gradient, step)
        done = np.abs(decrement) < tolerance
        found[active[done]] = theta[done]
        if not (going := ~done & (decrement > 0) & (decrement < before)).any():
            break
        if not going.all():
            active, theta, step, gradient, inverse = (own[going] for own in (active, theta, step, gradient, inverse))
        before = decrement[going]
        earlier = gradient
        gradient = gradient_at(theta, active)
        fall = earlier - gradient
        curvature = np.maximum(np.vecdot(step, fall), _TINY)[:, None]
        turned = np.matvec(inverse, fall) / curvature
        # The update above, as half s' + s half': one product of (p, 2) by (2, p) for each problem.
        half = step * (1 + np.vecdot(fall, turned)[:, None]) / (2 * curvature) - turned
        inverse += np.stack([half, step], axis=2) @ np.stack([step, half], axis=1)
    return found


def of_active(values: Floats, which: Ints) -> Floats:
    """The rows of the fits still going, copied only if need be. A single row or axis serves every fit."""
    if values.ndim == 1 or len(which) == len(values):
        return values
    return values[which] if values.strides[0] else values[: len(which)]


def _singular(information: Floats) -> Bools:
    spectrum = np.linalg.eigvalsh(information)
    return spectrum[:, 0] <= 1e-12 * spectrum[:, -1] + _TINY
