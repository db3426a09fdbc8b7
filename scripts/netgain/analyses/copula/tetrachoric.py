"""The latent correlation of two yes/no variables."""

from itertools import combinations

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

from netgain.core.arrays import Floats, Ints

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(64)


def tetrachoric(both: float, first: float, second: float) -> float:
    """The correlation at which two thresholded normals with these margins are both 1 with chance `both`."""
    h = ndtri(first)
    k = ndtri(second)

    def excess(angle: float) -> float:
        # Plackett's identity, integrated over arcsin(rho), where it is smooth up to rho = 1.
        t = angle * (_NODES + 1) / 2
        density = np.exp(-(h * h + k * k - 2 * h * k * np.sin(t)) / (2 * np.cos(t) ** 2)) / (2 * np.pi)
        return first * second + angle / 2 * float(_WEIGHTS @ density) - both

    limit = np.arcsin(0.9999)
    if excess(-limit) >= 0 or excess(limit) <= 0:
        return float(np.sign(both - first * second))
    return float(np.sin(brentq(excess, -limit, limit, xtol=1e-12)))


def tetrachoric_matrix(has: Ints, counts: Floats) -> tuple[Floats, Floats]:
    """Correlations of the columns of `has` (profiles, K), and the smallest occupied cell of each pair's 2 x 2 table.

    An empty cell, whose estimate would be -1 or 1, is set to a half, keeping the margins.
    """
    size = has.shape[1]
    total = counts.sum()
    ones = counts @ has
    matrix = np.eye(size)
    smallest = np.full((size, size), total)
    for i, j in combinations(range(size), 2):
        both = counts @ (has[:, i] * has[:, j])
        cells = np.array([both, total - ones[i] - ones[j] + both, ones[i] - both, ones[j] - both])
        smallest[i, j] = smallest[j, i] = cells[cells > 0].min()
        if cells.min() == 0:
            both += 0.5 if cells.argmin() < 2 else -0.5
        matrix[i, j] = matrix[j, i] = tetrachoric(both / total, ones[i] / total, ones[j] / total)
    return matrix, smallest
