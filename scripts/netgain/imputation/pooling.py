"""Rubin's rules, and the pooled Wald test D1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import chdtrc, fdtrc

from netgain.core.arrays import Floats, square_root


@dataclass(frozen=True)
class WaldTest:
    """F on `df` and `df2` degrees of freedom. `chi2` is df * F, and a chi-square if `df2` is infinite."""

    chi2: float
    df: int
    df2: float = np.inf

    @property
    def p(self) -> float:
        if np.isinf(self.df2):
            return float(chdtrc(self.df, self.chi2))
        return float(fdtrc(self.df, self.df2, self.chi2 / self.df))


@dataclass(frozen=True)
class Pooled:
    """One model's estimates from m completed sets.

    With Q their mean, U the mean of their covariances and B their covariance between sets, the covariance of Q
    is T = U + (1 + 1/m) B (Rubin 1987). Covariances are kept as roots, V = root @ root.T, because a spline's V
    has the square of its root's condition number.

    Attributes
    ----------
    estimates : (m, coefficients)
    within_root : (coefficients, coefficients)
        A root of U.
    complete_df
        The degrees of freedom without gaps: patients less coefficients.
    """

    estimates: Floats
    within_root: Floats
    complete_df: float

    @classmethod
    def of(cls, estimates: Sequence[Floats], roots: Sequence[Floats], patients: int) -> Self:
        """Pool each set's coefficients, and the root of their covariance."""
        within = _triangular(np.hstack(roots) / np.sqrt(len(roots)))
        return cls(np.array(estimates), within, max(patients - len(within), 1))

    def widened(self, root: Floats) -> Self:
        """With the covariance of this root added to U."""
        return replace(self, within_root=_triangular(np.hstack([self.within_root, root])))

    @property
    def estimate(self) -> Floats:
        # Averaging differences keeps equal estimates exactly as they are.
        return self.estimates[0] + (self.estimates - self.estimates[0]).mean(axis=0)

    @cached_property
    def between_root(self) -> Floats:
        """A root of (1 + 1/m) B."""
        m = len(self.estimates)
        return (self.estimates - self.estimate).T * np.sqrt((1 + 1 / m) / (m - 1))

    @cached_property
    def root(self) -> Floats:
        """A root of T."""
        return _triangular(np.hstack([self.within_root, self.between_root]))

    def share_missing(self, contrasts: Floats | None = None) -> Floats:
        """The share of each coefficient's variance that is due to the gaps, or that of each row of `contrasts`."""
        rows = np.eye(len(self.root)) if contrasts is None else contrasts
        between = np.sum((rows @ self.between_root) ** 2, axis=1)
        total = between + np.sum((rows @ self.within_root) ** 2, axis=1)
        return np.divide(between, total, out=np.zeros(len(rows)), where=total > 0)

    def df(self, contrasts: Floats | None = None) -> Floats:
        """The degrees of freedom of t, for each coefficient or contrast (Barnard and Rubin 1999)."""
        share = self.share_missing(contrasts)
        complete = self.complete_df
        observed = (complete + 1) / (complete + 3) * complete * (1 - share)
        return observed / (1 + observed * share**2 / (len(self.estimates) - 1))

    @property
    def fmi(self) -> Floats:
        """Each coefficient's fraction of missing information."""
        share = self.share_missing()
        return share + 2 * (1 - share) / (self.df() + 3)

    def test(self, contrasts: Floats, null: Floats | float = 0.0) -> WaldTest:
        """D1 (Li, Raghunathan and Rubin 1991) for `contrasts` @ coefficients = `null`, with k independent rows.

        r = trace((1 + 1/m) B / U) / k is the mean rise in variance, and F = Q' U^-1 Q / (k (1 + r)).
        """
        k = len(contrasts)
        within = _triangular(contrasts @ self.within_root)
        if np.any(np.abs(np.diag(within)) <= 1e-12 * np.linalg.norm(within, axis=1)):
            return WaldTest(np.nan, k)  # as with fewer patients than contrasts
        rise = np.sum(np.linalg.solve(within, contrasts @ self.between_root) ** 2) / k
        distance = np.sum(np.linalg.solve(within, contrasts @ self.estimate - null) ** 2)
        t = k * (len(self.estimates) - 1)
        if rise < 1e-12:
            df2 = np.inf
        elif t > 4:
            df2 = 4 + (t - 4) * (1 + (1 - 2 / t) / rise) ** 2
        else:
            df2 = t * (1 + 1 / k) * (1 + 1 / rise) ** 2 / 2
        return WaldTest(float(distance / (1 + rise)), k, float(df2))


def pooled_chi2(chi2: Floats, df: Floats) -> tuple[Floats, Floats]:
    """D2, for tests that give only their statistics (m, tests): F, and its second degrees of freedom.

    With r = (1 + 1/m) var(sqrt(chi2)), F = (mean chi2 / df - r (m + 1)/(m - 1)) / (1 + r).
    """
    m = len(chi2)
    rise = np.maximum((1 + 1 / m) * np.sqrt(chi2).var(axis=0, ddof=1), 1e-4)
    f = (chi2.mean(axis=0) / df - rise * (m + 1) / (m - 1)) / (1 + rise)
    return np.maximum(f, 0), df ** (-3 / m) * (m - 1) * (1 + 1 / rise) ** 2


def _triangular(root: Floats) -> Floats:
    """A square, triangular root of the same covariance."""
    return square_root(root.T)
