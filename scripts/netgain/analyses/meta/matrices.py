"""Algebra on many 3×3 matrices at once. Matrices are (3, 3, ...) and vectors (3, ...).

LAPACK's cost per call would exceed the arithmetic many times over, so the factors are written out.
"""

import numpy as np

from netgain.core.arrays import Floats


def times(matrix: Floats, vector: Floats) -> Floats:
    return np.einsum("ij...,j...->i...", matrix, vector)


def transposed_times(matrix: Floats, vector: Floats) -> Floats:
    return np.einsum("ji...,j...->i...", matrix, vector)


def gram(matrix: Floats) -> Floats:
    """MᵀM."""
    return np.einsum("ki...,kj...->ij...", matrix, matrix)


def squared_length(vector: Floats) -> Floats:
    return np.einsum("i...,i...->...", vector, vector)


def diagonal(matrix: Floats) -> Floats:
    return np.einsum("ii...->i...", matrix)


def log_determinant(lower: Floats) -> Floats:
    return np.log(lower[0, 0] * lower[1, 1] * lower[2, 2])


def invert_lower(lower: Floats) -> Floats:
    inverse = np.zeros(lower.shape)
    np.divide(1, diagonal(lower), out=diagonal(inverse))
    return _fill_inverse(inverse, lower[1, 0], lower[2, 0], lower[2, 1])


def whitener(matrix: Floats, added: Floats) -> Floats:
    """The inverse W of the lower Cholesky factor of `matrix` + diag(`added`), whose inverse is then WᵀW."""
    pivots = diagonal(matrix) + added
    inverse = np.zeros((3, *pivots.shape))
    first = np.divide(1, np.sqrt(pivots[0]), out=inverse[0, 0])
    l10 = matrix[1, 0] * first
    l20 = matrix[2, 0] * first
    second = np.divide(1, np.sqrt(pivots[1] - l10 * l10), out=inverse[1, 1])
    l21 = (matrix[2, 1] - l20 * l10) * second
    np.divide(1, np.sqrt(pivots[2] - l20 * l20 - l21 * l21), out=inverse[2, 2])
    return _fill_inverse(inverse, l10, l20, l21)


def _fill_inverse(inverse: Floats, l10: Floats, l20: Floats, l21: Floats) -> Floats:
    """Complete an inverse that has its diagonal, from the entries below the diagonal of the matrix."""
    first = inverse[0, 0]
    second = inverse[1, 1]
    third = -inverse[2, 2]
    np.multiply(l10 * first, -second, out=inverse[1, 0])
    np.multiply(l21 * second, third, out=inverse[2, 1])
    np.multiply(l20 * first + l21 * inverse[1, 0], third, out=inverse[2, 0])
    return inverse
