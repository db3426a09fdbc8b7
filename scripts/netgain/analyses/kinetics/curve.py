"""The two-phase curve of Teunis et al. (2016): exponential rise to a peak, then power-law or exponential decay.

`theta` has the parameters on its first axis: log y0, log(y1 - y0), log t1, log alpha and, unless the decay is
exponential, log(rho - 1). Below, k is rho - 1.
"""

import numpy as np

from netgain.core.arrays import Floats

_LARGEST_LOG = 600.0


def log_peak(theta: Floats) -> Floats:
    # np.logaddexp is not vectorised, and this runs in the sampler's inner loop.
    return np.maximum(theta[0], theta[1]) + np.log1p(np.exp(-np.abs(theta[0] - theta[1])))


def coefficients(theta: Floats) -> Floats:
    """What `evaluate` needs of each curve, stacked on the first axis, so that it is computed once per curve.

    They are top = log y1, t1, the slope of the rise and the speed of decay; with a shape, also k, and then whatever
    of the log speed would overflow. The speed is k alpha y1^k, or alpha for exponential decay. The log level is

        top + slope (t - t1)                  before the peak
        top - log(1 + speed (t - t1)) / k     after it, or top - speed (t - t1) without a shape
    """
    top = log_peak(theta)
    t1 = np.exp(theta[2])
    rise = [top, t1, (top - theta[0]) / t1]
    if len(theta) == 4:
        return np.array([*rise, np.exp(theta[3])])
    k = np.exp(theta[4])
    log_speed = theta[4] + theta[3] + k * top
    if log_speed.max() <= _LARGEST_LOG:
        return np.array([*rise, np.exp(log_speed), k])
    capped = np.minimum(log_speed, _LARGEST_LOG)  # vague priors reach speeds that overflow
    return np.array([*rise, np.exp(capped), k, log_speed - capped])


def evaluate(curve: Floats, time_days: Floats) -> Floats:
    """The log level at `time_days`, which broadcasts against each of the `coefficients`."""
    top, t1, slope, speed, *shape = curve
    before = time_days - t1
    after = np.maximum(before, 0.0)
    before -= after
    before *= slope
    before += top
    after *= speed
    if shape:  # the textbook form, a power 1 / (1 - rho), cancels as rho nears 1
        np.log1p(after, out=after)
        if len(shape) == 2:
            after += shape[1] * (after > 0)
        after /= shape[0]
    before -= after
    return before


def log_curve(theta: Floats, time_days: Floats) -> Floats:
    """The log level of each curve at each time.

    Parameters
    ----------
    theta : (parameters, ...)
    time_days : (times,), or (..., times) if they differ by curve

    Returns
    -------
    (..., times)

    Examples
    --------
    >>> np.exp(log_curve(np.log([1, 5, 30, 0.02, 1.5]), np.array([0, 30]))).round(9)
    array([1., 6.])
    """
    return evaluate(coefficients(theta[..., None]), time_days)


def log_features(theta: Floats) -> dict[str, Floats]:
    """The logs of y0, y1, t1, alpha, rho (if the decay has a shape) and the days from the peak to half of it."""
    features = {"y0": theta[0], "y1": log_peak(theta), "t1": theta[2], "alpha": theta[3]}
    if len(theta) == 4:
        return features | {"half_time": np.log(np.log(2)) - theta[3]}
    k = np.exp(theta[4])
    halving = k * np.log(2)
    log_expm1 = halving + np.log(-np.expm1(-halving))
    half_time = log_expm1 - theta[4] - theta[3] - k * features["y1"]
    return features | {"rho": np.logaddexp(0, theta[4]), "half_time": half_time}


def natural(logs: Floats) -> Floats:
    """exp, kept finite: where the data say nothing, a vague prior's tail is beyond any float."""
    return np.exp(np.clip(logs, -_LARGEST_LOG, _LARGEST_LOG))
