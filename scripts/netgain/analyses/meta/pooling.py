"""The random-effects mean of one measure over sites, and its range in a new site."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import stdtrit

from netgain.core.arrays import Floats


@dataclass(frozen=True)
class PooledSites:
    """The mean over `sites` with its confidence limits, their SD `tau`, and the prediction limits for a new one."""

    sites: int
    estimate: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    tau: float = np.nan
    new_lower: float = np.nan
    new_upper: float = np.nan


def pool(estimates: Floats, errors: Floats, interval: float) -> PooledSites:
    """Pool estimates that are normal about their sites' own values, which are normal with variance τ².

    τ² is by restricted maximum likelihood. The confidence interval is Hartung and Knapp's on k − 1 degrees of
    freedom, never narrower than its unscaled form. The prediction interval is mean ± t(k − 2)·√(τ² + se²), and so needs
    three sites. Sites without a finite estimate and an error above 0 are left out.

    References
    ----------
    Debray TPA et al. Stat Methods Med Res 2019;28:2768-2786.
    """
    usable = np.isfinite(estimates) & np.isfinite(errors) & (errors > 0)
    values = estimates[usable]
    variances = errors[usable] ** 2
    sites = len(values)
    if sites < 2:
        return PooledSites(sites)
    tau = _between_sites(values, variances)
    weights = 1 / (variances + tau**2)
    mean = float(np.average(values, weights=weights))
    scatter = weights @ (values - mean) ** 2 / (sites - 1)
    error = np.sqrt(max(scatter, 1) / weights.sum())
    margin = stdtrit(sites - 1, (1 + interval) / 2) * error
    reach: float = stdtrit(sites - 2, (1 + interval) / 2) * np.hypot(tau, error) if sites > 2 else np.nan
    return PooledSites(sites, mean, mean - margin, mean + margin, tau, mean - reach, mean + reach)


def _between_sites(values: Floats, variances: Floats) -> float:
    """τ, which minimises log Σw − Σ log w + Σ w (y − mean)², with w = 1/(v + τ²)."""

    def deviance(tau: float) -> float:
        weights = 1 / (variances + tau**2)
        mean = np.average(values, weights=weights)
        return np.log(weights.sum()) - np.log(weights).sum() + weights @ (values - mean) ** 2

    # The deviance may have two minima, and one wild site may make the range huge: find the basin on a grid first.
    grid = np.append(0, np.ptp(values) * np.geomspace(1e-6, 1, 60))
    best = int(np.argmin(list(map(deviance, grid))))
    if best == 0:
        return 0.0
    bounds = (grid[best - 1], grid[min(best + 1, len(grid) - 1)])
    return float(minimize_scalar(deviance, bounds=bounds, options={"xatol": 1e-9 * bounds[1]}).x)
