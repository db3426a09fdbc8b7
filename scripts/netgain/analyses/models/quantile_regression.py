"""Quantile regression by the Frisch-Newton interior point method (Portnoy and Koenker 1997).

A general linear program solver finds the same minimum, but takes minutes on a large cohort.
"""

import numpy as np

from netgain.core.arrays import Floats
from netgain.errors import InputError

_MAX_STEPS = 500
_GAP = 1e-11
_SHORT_OF_BOUNDARY = 0.9995


def quantile_regression(x: Floats, y: Floats, quantile: float) -> tuple[Floats, float]:
    """Coefficients that minimise the check loss, and that loss. `x` holds its own constant, and may lack rank."""
    size = np.maximum(np.abs(x).max(axis=0), np.finfo(float).tiny)
    basis, spectrum, axes = np.linalg.svd(x / size, full_matrices=False)
    kept = spectrum > 1e-11 * spectrum[0]
    scale = np.abs(y).mean()
    rotated = (
        scale * _solve(np.ascontiguousarray(basis.T[kept]), y / scale, quantile) if scale else np.zeros(kept.sum())
    )
    slopes = axes[kept].T @ (rotated / spectrum[kept]) / size
    residual = y - x @ slopes
    return slopes, float(residual @ (quantile - (residual < 0)))


def _solve(basis: Floats, y: Floats, quantile: float) -> Floats:
    """Maximise y'a over 0 <= a <= 1 with basis (a - 1 + quantile) = 0; the multipliers are the coefficients.

    `bound` holds a and 1 - a, and `price` their multipliers: the negative and positive parts of the residual.
    """
    coefficients = basis @ y
    residual = y - coefficients @ basis
    bound = np.repeat([[1 - quantile], [quantile]], len(y), axis=1)
    price = np.maximum([-residual, residual], 0) + 0.1 * np.abs(residual).mean()
    target = basis @ bound[0]
    for _ in range(_MAX_STEPS):
        gap = np.vdot(bound, price)
        if gap < _GAP * len(y):
            return coefficients
        system = _NewtonSystem(basis, bound, price, target - basis @ bound[0])
        _, move, price_move = system.solve(-price)
        length = _reach(bound, move)
        price_length = _reach(price, price_move)
        # Mehrotra's corrector: aim for a gap that is smaller the further the predictor could go.
        aim = gap * (np.vdot(bound + length * move, price + price_length * price_move) / gap) ** 3 / bound.size
        change, move, price_move = system.solve((aim - move * price_move) / bound - price)
        length = _reach(bound, move)
        price_length = _reach(price, price_move)
        bound += length * move
        price += price_length * price_move
        coefficients += price_length * change
    raise InputError("The quantile regression of risk differences did not converge. Leave this comparison out.")


class _NewtonSystem:
    """The linearised optimality conditions at one point, for the predictor and the corrector."""

    def __init__(self, basis: Floats, bound: Floats, price: Floats, shortfall: Floats) -> None:
        self.basis = basis
        self.ratio = price / bound
        self.shortfall = shortfall
        self.weight = 1 / self.ratio.sum(axis=0)
        self.normal = (basis * self.weight) @ basis.T

    def solve(self, pull: Floats) -> tuple[Floats, Floats, Floats]:
        """Moves of the coefficients, bounds and prices for which price_move + ratio * move = pull."""
        net = pull[0] - pull[1]
        change = np.linalg.lstsq(self.normal, self.basis @ (self.weight * net) - self.shortfall, rcond=1e-15)[0]
        move = self.weight * (net - change @ self.basis) * np.array([[1.0], [-1.0]])
        return change, move, pull - self.ratio * move


def _reach(values: Floats, move: Floats) -> float:
    """The longest step, up to 1, that keeps `values` above 0."""
    return _SHORT_OF_BOUNDARY / max(-(move / values).min(), _SHORT_OF_BOUNDARY)
