"""The likelihood of a curve's rows, up to terms in the noise's precision alone. `curve.py` has the curve in NumPy."""

import math

import numpy as np
from scipy.special import erfcx

from netgain.analyses.kinetics.names import T_DEGREES
from netgain.analyses.kinetics.sweep.arithmetic import exp, log, log1p
from netgain.analyses.kinetics.sweep.arrays import (
    LOG_ALPHA,
    LOG_K,
    LOG_RISE,
    LOG_T1,
    LOG_Y0,
    NO_SHAPE,
    SIDE,
    SIZE,
    TIME,
    VALUE,
    Lanes,
    SlottedRows,
)
from netgain.analyses.kinetics.sweep.lanes import anywhere, polynomial, where
from netgain.core.arrays import Floats
from netgain.core.compiled import inlined, inner

# The log of the peak, the slope of the rise, t1, the speed of decay, 1/k, and the log speed's excess.
Curve = tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]

_LARGEST_LOG_SPEED = 60.0
_T_POWER = (T_DEGREES + 1) / 2
_HUGE = 1e30
_CENSORED_WEIGHT = 0.7
_TAIL_SCALE = 3.0
_TAIL_DEGREE = 12


def _tail_series() -> tuple[float, ...]:
    """For z >= 0, log Φ(-z) = log u - z²/2 + g(2u - 1), where u = 3/(3 + z) and g is so smooth that this fits it."""
    x = np.polynomial.chebyshev.chebpts1(_TAIL_DEGREE + 1)
    u = (x + 1) / 2
    z = _TAIL_SCALE / u - _TAIL_SCALE
    g = np.log(erfcx(z / math.sqrt(2)) / (2 * u))
    return tuple(np.polyfit(x, g, _TAIL_DEGREE).tolist())


_TAIL_SERIES = _tail_series()


@inlined
def _curve(theta: Floats) -> Curve:
    """Vague priors reach speeds that overflow, so the excess is kept apart as a log."""
    log_y0 = theta[LOG_Y0]
    log_rise = theta[LOG_RISE]
    log_k = theta[LOG_K]
    top = where(log_y0 > log_rise, log_y0, log_rise) + log1p(exp(-abs(log_y0 - log_rise)))
    log_k = where(log_k > NO_SHAPE, log_k, NO_SHAPE)  # the same curve, without k underflowing
    k = exp(log_k)
    log_speed = log_k + theta[LOG_ALPHA] + k * top
    capped = where(log_speed < _LARGEST_LOG_SPEED, log_speed, _LARGEST_LOG_SPEED)
    t1 = exp(theta[LOG_T1])
    return top, (top - log_y0) / t1, t1, exp(capped), 1.0 / k, log_speed - capped


@inlined
def _level(curve: Curve, time_days: Lanes) -> Lanes:
    """f(t) = top + slope (t - t1) before the peak, and top - log(1 + speed (t - t1))/k after it."""
    top, slope, t1, speed, inverse_k, excess = curve
    after = time_days - t1
    fall = (log1p(speed * abs(after)) + excess) * inverse_k
    return where(after > 0.0, top - fall, top + slope * after)


@inlined
def _log_density(error: Lanes, side: Lanes, t_noise: bool) -> Lanes:
    """Of a row that the curve passes `error` scales of the noise above."""
    square = error * error
    density = -0.5 * square
    if t_noise:
        density = where(square < _HUGE, -_T_POWER * log1p(square / T_DEGREES), density)
    censored = abs(side) > 0.0
    if anywhere(censored):
        density = where(censored, _log_tail(error * side, t_noise), density)
    return density


@inner
def _log_tail(margin: Lanes, t_noise: bool) -> Lanes:
    """The log chance of a censored row, if the curve lies `margin` scales of the noise on its side of the limit."""
    z = abs(margin)
    square = z * z
    if t_noise:  # with 4 degrees of freedom F(-z) = u² (3 - u)/4, where u = 1 - z/r and r² = 4 + z²
        r = math.sqrt(4.0 + square)
        u = 4.0 / (r * (r + z))
        lesser = where(square < _HUGE, 2.0 * log(u) + log(0.75 - 0.25 * u), -square)
    else:
        u = _TAIL_SCALE / (_TAIL_SCALE + z)
        lesser = log(u) - 0.5 * square + polynomial(2.0 * u - 1.0, _TAIL_SERIES)
    return where(margin > 0.0, log1p(-exp(lesser)), lesser)


@inner
def log_likelihood(rows: SlottedRows, block: int, b: int, theta: Floats, tau: float) -> Lanes:
    """Of one block's curves of biomarker `b`, whose five parameters are `theta`."""
    curve = _curve(theta)
    root_tau = math.sqrt(tau)
    slots = rows.slots
    result = 0.0
    for slot in range(rows.span[block, b, 0], rows.span[block, b, 1]):
        time_days = slots[slot, TIME]
        error = root_tau * (_level(curve, time_days) - slots[slot, VALUE])
        result += where(time_days < 0.0, 0.0, _log_density(error, slots[slot, SIDE], rows.t_noise))
    return result


@inner
def linearise(
    rows: SlottedRows, block: int, b: int, theta: Floats, tau: float, slope: Floats, curvature: Floats
) -> Lanes:
    """The same log likelihood. Also fills in its `slope` (5,) and Gauss-Newton `curvature` (5, 5).

    Those two only shape proposals, so they may be rough: under t noise a far row counts for less, and a censored row
    counts as a measurement one scale inside its limit, unless the curve is further inside than that.
    """
    for p in range(SIZE):
        slope[p] = 0.0
        for q in range(SIZE):
            curvature[p, q] = 0.0
    curve = _curve(theta)
    top, rate, t1, speed, inverse_k, _ = curve
    share = exp(theta[LOG_RISE] - top)  # of the peak that the rise makes up, which is d top / d log_rise
    root_tau = math.sqrt(tau)
    slots = rows.slots
    result = 0.0
    for slot in range(rows.span[block, b, 0], rows.span[block, b, 1]):
        time_days = slots[slot, TIME]
        side = slots[slot, SIDE]
        level = _level(curve, time_days)
        error = root_tau * (level - slots[slot, VALUE])
        result += where(time_days < 0.0, 0.0, _log_density(error, side, rows.t_noise))

        weight = where(abs(side) > 0.0, where(error * side < 1.0, _CENSORED_WEIGHT * tau, 0.0), tau)
        error -= side
        if rows.t_noise:
            weight *= (T_DEGREES + 1) / (T_DEGREES + error * error)
        weight = where(time_days < 0.0, 0.0, weight)

        falling = time_days > t1
        pace = speed / (1.0 + speed * (time_days - t1))
        spent = pace * (time_days - t1)
        by_top = where(falling, 1.0 - spent, time_days / t1)
        jacobian = (
            where(falling, by_top, 1.0) - by_top * share,
            by_top * share,
            where(falling, pace * t1 * inverse_k, -rate * time_days),
            where(falling, -spent * inverse_k, 0.0),
            where(falling, top - level - spent * (inverse_k + top), 0.0),
        )
        for p in range(SIZE):
            weighted = weight * jacobian[p]
            slope[p] -= weighted * error / root_tau
            for q in range(SIZE):
                curvature[p, q] += weighted * jacobian[q]
    return result
