"""The two priors, as densities of the sampler's coordinates.

The covariance Σ of the three logits has six coordinates: one for each standard deviation, and the inverse
hyperbolic tangents of r12 (within its bounds), of r13 and of the partial correlation of 2 and 3 given 1.
They cover the positive definite matrices exactly. Arrays have the chains last.
"""

from typing import NamedTuple

import numpy as np

from netgain.analyses.meta.matrices import diagonal, gram, invert_lower, log_determinant, whitener
from netgain.analyses.meta.settings_typed import WeakPriorSettings, WishartPriorSettings
from netgain.core.arrays import Floats
from netgain.mcmc.wishart import bartlett


class Heterogeneity(NamedTuple):
    """Σ = `factor` `factor`ᵀ with its log prior, and the prior of the mean given Σ: exp(-|`root` μ - `centre`|²/2)."""

    factor: Floats
    inverse: Floats
    log_prior: Floats
    root: Floats
    centre: Floats


def _column(*values: float) -> Floats:
    return np.array(values, dtype=float)[:, None]


def _correlation_factor(angles: Floats, middle: float = 0.0, reach: float = 1.0) -> tuple[Floats, Floats]:
    """The Cholesky factor (3, 3, chains) of the correlations, and the log Jacobian from `angles` to them.

    With the angles a, b and c, and r12 = middle + reach tanh a, its rows are

        (1, 0, 0),  (r12, √(1 − r12²), 0),  (tanh b, sech b tanh c, sech b sech c)
    """
    tanh = np.tanh(angles)
    sech = 1 / np.cosh(angles)
    factor = np.zeros((3, *angles.shape))
    factor[0, 0] = 1
    factor[1, 0] = middle + reach * tanh[0]
    factor[2, 0] = tanh[1]
    factor[1, 1] = sech[0] if reach == 1 else np.sqrt(1 - factor[1, 0] ** 2)
    factor[2, 1] = sech[1] * tanh[2]
    factor[2, 2] = sech[1] * sech[2]
    return factor, np.log(factor[1, 1] * sech[1] * (sech[0] * factor[2, 2]) ** 2)


class WeakPrior:
    """The weakly informative prior of Wynants et al. (2018), zero where the correlations are impossible.

    The normal priors are on the mean logit prevalence and on the *intercepts* of sensitivity and specificity
    regressed on the logits before them. The half-normal ones are on the *variances*. Every tau is a precision.

    The coordinate of a standard deviation is its square root. Under this prior the posterior of its logarithm has a
    long left tail, which a symmetric proposal covers badly.
    """

    def __init__(self, settings: WeakPriorSettings) -> None:
        self._root = np.sqrt(_column(settings.tau_etap, settings.tau_lambdasens0, settings.tau_lambdaspec0))
        self._centre = self._root * _column(settings.mu_etap, settings.mu_lambdasens0, settings.mu_lambdaspec0)
        self._variance_tau = np.array([settings.tau_varprev, settings.tau_varsens, settings.tau_varspec], dtype=float)
        self._z_mean = _column(settings.mu_zsp, settings.mu_zss)
        self._z_tau = _column(settings.tau_zsp, settings.tau_zss)
        self._middle = (settings.b_csp + settings.a_csp) / 2
        self._reach = (settings.b_csp - settings.a_csp) / 2

    def start(self, sd: Floats, jitter: Floats) -> Floats:
        """Coordinates scattered about these standard deviations, pulled within the prior's reach."""
        sd = np.minimum(sd, self._variance_tau[:, None] ** -0.25)
        r13, r23 = np.tanh(self._z_mean + jitter[4:] / np.sqrt(np.maximum(self._z_tau, 1)))
        r12 = self._middle + self._reach * np.tanh(jitter[3])
        partial = np.clip((r23 - r12 * r13) / np.sqrt((1 - r12**2) * (1 - r13**2)), -0.9, 0.9)
        return np.vstack([np.sqrt(sd * np.exp(jitter[:3])), jitter[3], np.arctanh(r13), np.arctanh(partial)])

    def __call__(self, coordinates: Floats) -> Heterogeneity:
        # log prior = −Σ τ σ⁴/2 − Σ τ_z (atanh r − μ_z)²/2, with the log Jacobians 3 log x for each σ² = x⁴,
        # and −log(1 − r²) for each of Fisher's z.
        correlation, log_jacobian = _correlation_factor(coordinates[3:], self._middle, self._reach)
        sd = coordinates[:3] ** 2
        factor = correlation * sd[:, None]
        inverse = invert_lower(factor)
        r = correlation[2, 0] * correlation[:2, 0] + correlation[2, 1] * correlation[:2, 1]  # r13 and r23
        fisher = self._z_tau * (np.arctanh(r) - self._z_mean) ** 2 / 2 + np.log1p(-r * r)
        variances = 3 * np.log(coordinates[:3]).sum(axis=0) - self._variance_tau @ (sd * sd) ** 2 / 2
        # The intercepts are diag(L) L⁻¹ μ, for Σ = L Lᵀ.
        root = inverse * (self._root * diagonal(factor))[:, None]
        return Heterogeneity(factor, inverse, log_jacobian + variances - fisher[0] - fisher[1], root, self._centre)


class WishartPrior:
    """A normal mean, and an inverse-Wishart covariance. The coordinate of a standard deviation is its logarithm."""

    def __init__(self, settings: WishartPriorSettings) -> None:
        root = np.linalg.cholesky(settings.precision).T
        self._root = root[..., None]
        self._centre = (root @ settings.mean)[:, None]
        self._scale = np.array(settings.scale, dtype=float)
        self._df = settings.df

    def start(self, sd: Floats, jitter: Floats) -> Floats:
        """Coordinates scattered about these standard deviations."""
        return np.vstack([np.log(sd) + jitter[:3], jitter[3:]])

    def __call__(self, coordinates: Floats) -> Heterogeneity:
        correlation, log_jacobian = _correlation_factor(coordinates[3:])
        factor = correlation * np.exp(coordinates[:3])[:, None]
        inverse = invert_lower(factor)
        # log prior = −(df + 4)/2 log det Σ − tr(scale Σ⁻¹)/2, with the log Jacobian 4 Σ log σ
        trace = np.einsum("ij,ijc->c", self._scale, gram(inverse))
        density = 4 * coordinates[:3].sum(axis=0) - (self._df + 4) * log_determinant(factor) - trace / 2
        return Heterogeneity(factor, inverse, log_jacobian + density, self._root, self._centre)

    def draw_given(self, deviations: Floats, rng: np.random.Generator) -> Floats:
        """Coordinates of an exact draw of Σ given the studies' (3, studies, chains) deviations from the mean."""
        _, studies, chains = deviations.shape
        scatter = self._scale[..., None] + gram(deviations.swapaxes(0, 1))
        # Flipped, so that it is A'A that is Wishart; the chains go last.
        triangle = bartlett(3, self._df + studies, (chains,), rng)[:, ::-1, ::-1].transpose(2, 1, 0)
        factor = invert_lower(np.einsum("ikc,kjc->ijc", triangle, whitener(scatter, np.zeros((3, 1)))))
        rest = np.hypot(factor[2, 1], factor[2, 2])
        angles = np.arcsinh([factor[1, 0] / factor[1, 1], factor[2, 0] / rest, factor[2, 1] / factor[2, 2]])
        return np.vstack([np.log(np.linalg.norm(factor, axis=1)), angles])


Prior = WeakPrior | WishartPrior


def make_prior(settings: WeakPriorSettings | WishartPriorSettings) -> Prior:
    return WeakPrior(settings) if isinstance(settings, WeakPriorSettings) else WishartPrior(settings)
