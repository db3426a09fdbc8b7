"""Bayesian random-effects pooling by quadrature: no chain to converge, and no sampling error in a summary."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from netgain.core.arrays import Floats, batches

SUMMARY = (
    *("mu_lower", "mu", "mu_upper", "or_lower", "or", "or_upper", "tau_lower", "tau", "tau_upper"),
    *("pred_lower", "pred_upper", "p_below_zero"),
)
_CELLS = 513
_COARSE = slice(1, None, 3)  # also a midpoint grid, and fine enough for everything but tau's quantiles
_NEGLIGIBLE = 36  # a log weight this far below the peak is lost in rounding
_MAX_STEPS = 100


class Posterior:
    """The posterior of beta_i ~ N(mu, se_i² + tau²), mu ~ N(0, mu_sd²), tau ~ half-normal(tau_scale).

    Given tau, mu is normal, which leaves one integral. It is taken by the midpoint rule in u, where
    tau = c sinh(u): that resolves both the smallest standard error and the prior's tail, and the integrand is
    even and smooth in u, so the rule converges geometrically.

    Parameters
    ----------
    beta, se : (studies,)
        At least one.

    Examples
    --------
    >>> round(Posterior([0.4, -0.4], [0.2, 0.2], mu_sd=1, tau_scale=0.5).summary(0.9)["p_below_zero"], 9)
    0.5
    """

    def __init__(self, beta: ArrayLike, se: ArrayLike, *, mu_sd: float, tau_scale: float) -> None:
        self._beta = np.asarray(beta, dtype=float)
        self._variance = np.square(se, dtype=float)
        self._mu_sd = mu_sd
        self._tau_scale = tau_scale
        self._unit = min(np.sqrt(self._variance.min()), tau_scale)
        reach = 8 * tau_scale + self._beta.max(initial=0) - self._beta.min(initial=0)
        span = np.array([0, np.arcsinh(reach / self._unit)])
        # Many studies pin tau down to a few cells; the grid then closes in on them.
        while True:
            self._edges = np.linspace(span[0], span[1], _CELLS + 1)
            log_weight = self._weigh((self._edges[1:] + self._edges[:-1]) / 2)
            first, last = np.flatnonzero(log_weight > log_weight.max() - _NEGLIGIBLE)[[0, -1]]
            if last - first > _CELLS // 2:
                break
            span = self._edges[[max(first - 1, 0), min(last + 2, _CELLS)]]
        weight = np.exp(log_weight - log_weight.max())
        self._weight = weight / weight.sum()

    def _given(self, tau: Floats) -> tuple[Floats, Floats, Floats]:
        """The studies' weights, and the mean and precision of mu, at each tau."""
        weights = 1 / (self._variance[:, None] + tau * tau)
        precision = weights.sum(axis=0) + self._mu_sd**-2
        return weights, self._beta @ weights / precision, precision

    def _weigh(self, u: Floats) -> Floats:
        """Move the grid to `u`, and return its log posterior density.

        With w = 1 / (se² + tau²), and m and P the mean and precision of mu given tau, that is half of
        Σ (log w - w (beta - m)²) - log P - (m / mu_sd)² - (tau / tau_scale)², plus the Jacobian log cosh(u).
        """
        self._tau = self._unit * np.sinh(u)
        self._mean, self._precision, fit = np.empty((3, len(u)))
        for part in batches(len(u), len(self._beta)):
            weights, self._mean[part], self._precision[part] = self._given(self._tau[part])
            fit[part] = (np.log(weights) - weights * (self._beta[:, None] - self._mean[part]) ** 2).sum(axis=0)
        priors = (self._mean / self._mu_sd) ** 2 + (self._tau / self._tau_scale) ** 2
        return (fit - np.log(self._precision) - priors) / 2 + np.log(np.cosh(u))

    def tau_quantile(self, levels: Floats) -> Floats:
        cumulative = np.concatenate([[0], np.cumsum(self._weight)])
        return self._unit * np.sinh(np.interp(levels, cumulative, self._edges))

    def summary(self, interval: float) -> dict[str, float]:
        """Medians and central limits of mu, exp(mu) and tau, limits for a new study's effect, and P(mu < 0)."""
        levels = np.array([(1 - interval) / 2, 0.5, (1 + interval) / 2])
        weight = self._weight[_COARSE]
        mean = self._mean[_COARSE]
        sd = self._precision[_COARSE] ** -0.5
        weight = weight / weight.sum()
        spreads = np.array([sd] * 3 + [np.hypot(sd, self._tau[_COARSE])] * 2)
        quantiles = _mixture_quantiles(levels[[0, 1, 2, 0, 2]], weight, mean, spreads)
        mu = quantiles[:3]
        below = weight @ ndtr(-mean / sd)
        values = np.concatenate([mu, np.exp(mu), self.tau_quantile(levels), quantiles[3:], [below]])
        return dict(zip(SUMMARY, values.tolist(), strict=True))

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Independent draws of mu and tau. A longer run begins with the draws of a shorter one."""
        for_tau, for_mu = rng.spawn(2)
        tau = self.tau_quantile(for_tau.random(count))
        mu = for_mu.standard_normal(count)
        for part in batches(count, len(self._beta)):
            _, mean, precision = self._given(tau[part])
            mu[part] = mean + mu[part] / np.sqrt(precision)
        return mu, tau


def _mixture_quantiles(levels: Floats, weight: Floats, mean: Floats, sd: Floats) -> Floats:
    """For each level and its row of `sd`, that quantile of a normal mixture: Newton steps kept inside a bracket."""
    own = mean + sd * ndtri(levels)[:, None]
    low = own.min(axis=1)
    x = own @ weight
    high = own.max(axis=1)
    for _ in range(_MAX_STEPS):
        z = (x[:, None] - mean) / sd
        excess = ndtr(z) @ weight - levels
        unsettled = np.abs(excess) > 1e-12
        if not unsettled.any():
            break
        low = np.where(excess < 0, x, low)
        high = np.where(excess > 0, x, high)
        density = (np.exp(-z * z / 2) / sd) @ weight / np.sqrt(2 * np.pi)
        newton = x - excess / np.maximum(density, 1e-300)
        x = np.where(unsettled, np.where((low <= newton) & (newton <= high), newton, (low + high) / 2), x)
    return x
