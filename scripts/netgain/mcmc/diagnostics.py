"""Rank-normalised split R-hat and effective sample sizes (Vehtari et al. 2021).

Draws have shape (..., chains, draws); results have the leading shape. A constant series passes: its R-hat is
1 and its effective size is the number of draws. A series that holds a NaN fails.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from netgain.core.arrays import Bools, Floats, batches

MANY_CHAINS = 20


@dataclass(frozen=True)
class Diagnostics:
    """One value per quantity."""

    rhat: Floats
    ess_bulk: Floats
    ess_tail: Floats

    def passed(self, rhat_max: float, ess_min: float) -> Bools:
        return (self.rhat <= rhat_max) & (np.minimum(self.ess_bulk, self.ess_tail) >= ess_min)


def diagnose(draws: Floats) -> Diagnostics:
    """R-hat (the larger of bulk and folded), bulk ESS and tail ESS (5% and 95%) of each quantity."""
    series = draws.reshape(-1, *draws.shape[-2:])
    found = np.empty((3, len(series)))
    for part in batches(len(series), series[0].size, cells=500_000):
        halves = _split(series[part])
        low, middle, high = np.quantile(series[part], [0.05, 0.5, 0.95], axis=(1, 2), keepdims=True)
        scores = _normal_scores(halves)
        found[0, part] = np.maximum(_rhat(scores), _rhat(_normal_scores(np.abs(halves - middle))))
        found[1, part] = _ess(scores)
        found[2, part] = np.minimum(_ess((halves <= low).astype(float)), _ess((halves <= high).astype(float)))
    found[:, np.isnan(series).any(axis=(1, 2))] = np.nan
    return Diagnostics(*found.reshape(3, *draws.shape[:-2]))


def ess_mean(draws: Floats) -> Floats:
    """Effective size for the mean of the draws as they are, such as an indicator's."""
    return _ess(_split(np.asarray(draws, dtype=float)))


def mcse_mean(draws: Floats) -> Floats:
    """Monte Carlo standard error of the mean, allowing for autocorrelation."""
    return draws.std(axis=(-2, -1), ddof=1) / np.sqrt(ess_mean(draws))


def mcse_by_chain(draws: Floats) -> Floats:
    """The same error from the spread of the chains' means, which is far cheaper, if there are enough of them."""
    chains = draws.shape[-2]
    error = draws.mean(axis=-1).std(axis=-1, ddof=1) / np.sqrt(chains) if chains >= MANY_CHAINS else mcse_mean(draws)
    return np.where(np.ptp(draws, axis=(-2, -1)) == 0, 0.0, error)


def _split(draws: Floats) -> Floats:
    half = draws.shape[-1] // 2
    return np.concatenate([draws[..., :half], draws[..., -half:]], axis=-2)


def _normal_scores(draws: Floats) -> Floats:
    """Φ⁻¹((rank − 3/8)/(n + 1/4)) within each series, ties taking their mean rank."""
    scores = np.empty_like(draws)
    for out, values in zip(scores, draws, strict=True):
        _, group, size = np.unique(values, return_inverse=True, return_counts=True)
        mid_rank = np.cumsum(size) - (size - 1) / 2
        out[:] = ndtri((mid_rank - 0.375) / (values.size + 0.25))[group]
    return scores


def _variances(draws: Floats) -> tuple[Floats, Floats, Bools]:
    """Within-chain and pooled variance, and which series are constant."""
    length = draws.shape[-1]
    within = draws.var(axis=-1, ddof=1).mean(axis=-1)
    pooled = within * (length - 1) / length + draws.mean(axis=-1).var(axis=-1, ddof=1)
    constant = np.ptp(draws, axis=(-2, -1)) == 0
    return within, np.where(constant, 1.0, pooled), constant


def _rhat(draws: Floats) -> Floats:
    within, pooled, constant = _variances(draws)
    with np.errstate(divide="ignore"):
        return np.where(constant, 1.0, np.sqrt(pooled / within))


def _ess(draws: Floats) -> Floats:
    """Geyer's initial monotone sequence on the autocorrelations of all chains together."""
    chains, length = draws.shape[-2:]
    within, pooled, constant = _variances(draws)
    # Autocovariances c_t by FFT, padded against wrapping round. Then ρ_t = 1 − (W − c_t)/V, for W within and V pooled.
    size = 1 << (2 * length - 1).bit_length()
    spectrum = np.fft.rfft(draws - draws.mean(axis=-1, keepdims=True), size)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=-2)
    covariance = np.fft.irfft(power, size)[..., :length] / length
    rho = 1 - (within[..., None] - covariance) / pooled[..., None]
    rho[..., 0] = 1
    # τ = −1 + 2 Σ_k P_k, with P_k = ρ_2k + ρ_2k+1 made non-increasing and cut before the first that is not positive.
    # The even term that follows the cut is added, as in Stan. ESS = draws / τ.
    n_pairs = max((length - 1) // 2, 1)
    even = rho[..., 0 : 2 * n_pairs : 2]
    pairs = even + rho[..., 1 : 2 * n_pairs : 2]
    kept = np.logical_and.accumulate(pairs > 0, axis=-1)
    kept[..., -1] = False
    closing = np.where(pairs >= 0, even, np.maximum(even, 0))
    following = np.take_along_axis(closing, kept.sum(axis=-1, keepdims=True), axis=-1)[..., 0]
    time = 2 * (np.minimum.accumulate(pairs, axis=-1) * kept).sum(axis=-1) - 1 + following
    total = chains * length
    return np.where(constant, total, total / np.maximum(time, 1 / np.log10(total)))
