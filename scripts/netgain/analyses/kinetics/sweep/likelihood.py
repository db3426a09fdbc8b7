"""The likelihood of a curve's rows, up to terms in the noise's precision alone. `curve.py` has the curve in NumPy."""

import math

import numpy as np

from netgain.analyses.kinetics.names import T_DEGREES
from netgain.analyses.kinetics.sweep.arithmetic import HALF, ONE, ZERO, exp, inlined, inner, log1p, single
from netgain.analyses.kinetics.sweep.arrays import (
    LOG_ALPHA,
    LOG_K,
    LOG_RISE,
    LOG_T1,
    LOG_Y0,
    NO_SHAPE,
    SIZE,
    SlottedRows,
)
from netgain.core.arrays import Floats

# The log of the peak, the slope of the rise, t1, the speed of decay, 1/k, and the log speed's excess.
Curve = tuple[float, float, float, float, float, float]

_LARGEST_LOG_SPEED = single(60)
_NO_SHAPE = single(NO_SHAPE)
_T_POWER = single((T_DEGREES + 1) / 2)
_T_SHRINK = single(1 / T_DEGREES)
_HUGE = single(1e30)
_FAR_TAIL = -30.0
_CENSORED_WEIGHT = 0.7


@inlined
def _curve(log_y0: float, log_rise: float, log_t1: float, log_alpha: float, log_k: float) -> Curve:
    """Vague priors reach speeds that overflow, so the excess is kept apart as a log."""
    top = (log_y0 if log_y0 > log_rise else log_rise) + log1p(exp(-abs(log_y0 - log_rise)))
    log_k = log_k if log_k > _NO_SHAPE else _NO_SHAPE  # the same curve, without k underflowing
    k = exp(log_k)
    log_speed = log_k + log_alpha + k * top
    capped = log_speed if log_speed < _LARGEST_LOG_SPEED else _LARGEST_LOG_SPEED
    t1 = exp(log_t1)
    return top, (top - log_y0) / t1, t1, exp(capped), ONE / k, log_speed - capped


@inlined
def _level(curve: Curve, time_days: float) -> float:
    """f(t) = top + slope (t - t1) before the peak, and top - log(1 + speed (t - t1))/k after it."""
    top, slope, t1, speed, inverse_k, excess = curve
    after = time_days - t1
    fall = (log1p(speed * abs(after)) + excess) * inverse_k
    return top - fall if after > ZERO else top + slope * after


@inlined
def _stored(curves: Floats, i: int) -> Curve:
    return curves[0, i], curves[1, i], curves[2, i], curves[3, i], curves[4, i], curves[5, i]


@inlined
def _log_density(square: float, t_noise: bool) -> float:
    """Of a residual whose square, in units of the noise's scale, is `square`."""
    return -_T_POWER * log1p(square * _T_SHRINK) if t_noise and square < _HUGE else -HALF * square


@inner
def _log_tail(margin: float, t_noise: bool) -> float:
    """The log chance of a censored row, if the curve lies `margin` scales of the noise on its side of the limit."""
    if t_noise:  # with 4 degrees of freedom F = u² (3 - u)/4, where u = 1 + z/r and r² = 4 + z²
        r = math.sqrt(4 + margin * margin)
        u = 1 + margin / r if margin > 0 else 4 / (r * (r - margin))
        return math.log(u * u * (3 - u) / 4)
    if margin < _FAR_TAIL:
        return -margin * margin / 2 - math.log(-margin * math.sqrt(2 * math.pi)) - 1 / (margin * margin)
    return math.log(math.erfc(-margin / math.sqrt(2)) / 2)


@inner
def log_likelihoods(rows: SlottedRows, b: int, theta: Floats, tau: float, curves: Floats, out: Floats) -> None:
    """Fill `out` for every subject's curve of biomarker `b`. `theta` is (5, width), and `curves` is spare room."""
    for i in range(len(out)):
        curve = _curve(theta[0, i], theta[1, i], theta[2, i], theta[3, i], theta[4, i])
        curves[0, i], curves[1, i], curves[2, i], curves[3, i], curves[4, i], curves[5, i] = curve
        out[i] = ZERO
    precision = single(tau)
    for slot in range(rows.first_slot[b], rows.first_slot[b + 1]):
        start = rows.slot_start[slot]
        times = rows.time_days[start : rows.slot_start[slot + 1]]
        values = rows.log_value[start:]
        errors = curves[6]
        for i in range(len(times)):
            error = _level(_stored(curves, i), times[i]) - values[i]
            errors[i] = error if times[i] >= ZERO else ZERO
        if rows.censored[slot]:
            for i in range(len(times)):
                if times[i] >= ZERO:
                    out[i] += _log_tail(errors[i] * rows.side[start + i] * math.sqrt(tau), rows.t_noise)
        elif rows.t_noise:
            for i in range(len(times)):
                out[i] += _log_density(precision * errors[i] * errors[i], True)
        else:
            for i in range(len(times)):
                out[i] += _log_density(precision * errors[i] * errors[i], False)


@inner
def linearise(
    rows: SlottedRows, b: int, subject: int, theta: Floats, tau: float, slope: Floats, curvature: Floats
) -> float:
    """One curve's log likelihood. Also fills in its `slope` (5,) and Gauss-Newton `curvature` (5, 5).

    Those two only shape proposals, so they may be rough: under t noise a far row counts for less, and a censored row
    counts as a measurement one scale inside its limit, unless the curve is further inside than that.
    """
    for p in range(SIZE):
        slope[p] = 0.0
        for q in range(SIZE):
            curvature[p, q] = 0.0
    log_rise = single(theta[LOG_RISE])
    curve = _curve(
        single(theta[LOG_Y0]), log_rise, single(theta[LOG_T1]), single(theta[LOG_ALPHA]), single(theta[LOG_K])
    )
    top, rate, t1, speed, inverse_k, _ = curve
    share = exp(log_rise - top)  # of the peak that the rise makes up, which is d top / d log_rise
    scale = 1 / math.sqrt(tau)
    total = 0.0
    for slot in range(rows.first_slot[b], rows.first_slot[b + 1]):
        row = rows.slot_start[slot] + subject
        if row >= rows.slot_start[slot + 1] or rows.time_days[row] < ZERO:
            continue
        time_days = rows.time_days[row]
        level = _level(curve, time_days)
        error = np.float64(level - rows.log_value[row])
        weight = tau
        if rows.censored[slot]:
            margin = error * rows.side[row] / scale
            total += _log_tail(margin, rows.t_noise)
            error -= rows.side[row] * scale
            weight = _CENSORED_WEIGHT * tau if margin < 1 else 0.0
        else:
            total += _log_density(single(tau * error * error), rows.t_noise)
        if rows.t_noise:
            weight *= (T_DEGREES + 1) / (T_DEGREES + tau * error * error)
        if time_days > t1:
            pace = speed / (1.0 + speed * (time_days - t1))
            spent = pace * (time_days - t1)
            by_shape = top - level - spent * (inverse_k + top)
            jacobian = (
                (1 - spent) * (1 - share),
                (1 - spent) * share,
                pace * t1 * inverse_k,
                -spent * inverse_k,
                by_shape,
            )
        else:
            risen = np.float64(time_days / t1)
            jacobian = 1 - risen * share, risen * share, -np.float64(rate * time_days), 0.0, 0.0
        for p in range(SIZE):
            slope[p] -= weight * error * jacobian[p]
            for q in range(SIZE):
                curvature[p, q] += weight * jacobian[p] * jacobian[q]
    return total
