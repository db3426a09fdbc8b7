"""All 2^K orthant probabilities of a multivariate normal at once.

Genz's (1992) sequential conditioning is run as a binary tree that branches on both outcomes of each variable,
so the orthants share their first conditions. The points are fixed, so the result is smooth in the correlations.
"""

import math
from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats.qmc import Sobol

from netgain.core.arrays import Floats, Ints
from netgain.core.compiled import inner, kernel

_REACH = 9  # SDs, beyond which a tail has no chance to speak of
_PIECES_PER_SD = 256
_LEAST_CHANCE = 2.0**-64
_FRACTION_BITS = 45  # of a float's 52, which leaves 128 pieces between one power of 2 and the next
_FIRST_PIECE = int(np.float64(_LEAST_CHANCE).view(np.int64)) >> _FRACTION_BITS


@cache
def _points(dimensions: int, count: int) -> Floats:
    """(dimensions, count) scrambled Sobol points, each moved to the middle of its stratum."""
    points = Sobol(max(dimensions, 1), rng=np.random.default_rng(0)).random(count).T
    return np.ascontiguousarray(np.floor(points * count) + 0.5) / count


def orthants(correlation: Floats, margins: Floats, points: int = 8192) -> Floats:
    """Probabilities of the profiles of `all_profiles`, where variable k is 1 with chance `margins[k]`.

    Parameters
    ----------
    correlation : (..., K, K)
        Positive definite latent correlations.
    points
        A power of 2. The error falls almost as 1 / points.

    Returns
    -------
    (..., 2^K), summing to 1.
    """
    size = len(margins)
    # The first dimensions are integrated best, and evenly split variables matter most to the others.
    order = np.argsort(np.abs(margins - 0.5), kind="stable")
    factors = np.linalg.cholesky(correlation.reshape(-1, size, size)[:, order[:, None], order])
    total = np.zeros((len(factors), 2**size))
    work = np.empty((size + 2, 2**size))
    _tree(factors, -ndtri(margins[order]), _points(size - 1, points), _normal_tables(), work, total)
    has = np.arange(2**size)[:, None] >> np.arange(size) & 1
    found = _raked(total[:, has[:, order] @ (1 << np.arange(size))] / points, has, margins)
    return found.reshape(*correlation.shape[:-2], -1)


def _raked(probabilities: Floats, has: Ints, margins: Floats) -> Floats:
    """The margins are known, so their error is a control variate: one Newton step of raking removes it."""
    found = probabilities @ has
    centred = has - found[:, None, :]
    covariance = (centred * probabilities[..., None]).transpose(0, 2, 1) @ centred
    tilt = np.linalg.solve(covariance, (margins - found)[..., None])
    return probabilities * np.maximum(1 + (centred @ tilt)[..., 0], 0)


def _cubics(values: Floats, left_slopes: Floats, right_slopes: Floats) -> Floats:
    """(pieces, 4) coefficients of the cubics in a fraction from 0 to 1 that join `values` with those slopes."""
    rise = np.diff(values)
    square = 3 * rise - 2 * left_slopes - right_slopes
    return np.column_stack([values[:-1], left_slopes, square, left_slopes + right_slopes - 2 * rise])


@cache
def _normal_tables() -> tuple[Floats, Floats]:
    """Φ(-|x|) and, below a half, Φ⁻¹ as cubics, good to 1e-12 and 1e-10. SciPy's own take five times as long."""
    x = np.arange(_REACH * _PIECES_PER_SD + 2) / _PIECES_PER_SD
    slope = -np.exp(-(x**2) / 2) / math.sqrt(2 * math.pi) / _PIECES_PER_SD
    chance = (np.arange(_FIRST_PIECE, (np.float64(0.5).view(np.int64) >> _FRACTION_BITS) + 2) << _FRACTION_BITS).view(
        float
    )
    quantile = ndtri(chance)
    steepness = math.sqrt(2 * math.pi) * np.exp(quantile**2 / 2)
    width = np.diff(chance)
    return _cubics(ndtr(-x), slope[:-1], slope[1:]), _cubics(quantile, steepness[:-1] * width, steepness[1:] * width)


@inner
def _cubic(table: Floats, piece: int, fraction: float) -> float:
    row = np.uint64(piece)
    return table[row, 0] + fraction * (table[row, 1] + fraction * (table[row, 2] + fraction * table[row, 3]))


@inner
def _below(table: Floats, limit: float) -> float:
    """Φ(limit)"""
    place = min(abs(limit), _REACH) * _PIECES_PER_SD
    tail = _cubic(table, int(place), place - int(place))
    return 0.5 + math.copysign(0.5 - tail, limit)


@inner
def _quantile(table: Floats, chance: float) -> float:
    """Φ⁻¹(chance). A float's leading bits name its piece, so the pieces narrow towards 0, where the curve is steep."""
    bits = np.float64(max(min(chance, 1 - chance), _LEAST_CHANCE)).view(np.int64)
    fraction = (bits & ((1 << _FRACTION_BITS) - 1)) / (1 << _FRACTION_BITS)
    return math.copysign(_cubic(table, (bits >> _FRACTION_BITS) - _FIRST_PIECE, fraction), chance - 0.5)


@kernel
def _tree(
    factors: Floats, cuts: Floats, uniform: Floats, tables: tuple[Floats, Floats], work: Floats, total: Floats
) -> None:
    """Add to `total`, (matrices, orthants), each orthant's weight summed over the points of `uniform`.

    With L a Cholesky factor and e the normals drawn so far, variable k is 0 with chance Φ((cut_k - Σ L_kj e_j) / L_kk).
    Each branch splits on that, and draws e_k within either side. Bit k of a branch's number is its side.
    `work`, (variables + 2, orthants), holds every branch's cut_k - Σ L_kj e_j, then its weight and its last draw.
    """
    size = len(cuts)
    weight = work[size]
    drawn = work[size + 1]
    for matrix in range(len(factors)):
        factor = factors[matrix]
        for point in range(uniform.shape[1]):
            weight[0] = 1
            for k in range(size):
                work[k, 0] = cuts[k]
            for k in range(size):
                branches = np.uint64(1 << k)
                for branch in range(branches):
                    below = _below(tables[0], work[k, branch] / factor[k, k])
                    weight[branches + branch] = weight[branch] * (1 - below)
                    weight[branch] *= below
                    drawn[branch] = below
                for branch in range(branches if k < size - 1 else np.uint64(0)):
                    drawn[branches + branch] = -_quantile(tables[1], (1 - drawn[branch]) * uniform[k, point])
                    drawn[branch] = _quantile(tables[1], drawn[branch] * uniform[k, point])
                for later in range(k + 1, size):
                    for branch in range(branches):
                        work[later, branches + branch] = (
                            work[later, branch] - factor[later, k] * drawn[branches + branch]
                        )
                        work[later, branch] -= factor[later, k] * drawn[branch]
            for orthant in range(len(weight)):
                total[matrix, orthant] += weight[orthant]
