"""The arithmetic under the moves: exp and log of `Lanes`, and small matrices of `Lanes` or of plain numbers.

The C library's exp and log take one number at a time. The polynomials here are as accurate as single precision allows.
"""

import math

from netgain.analyses.kinetics.sweep.arrays import SIZE, Lanes
from netgain.analyses.kinetics.sweep.lanes import polynomial, power_of_two, split_exponent, where
from netgain.core.arrays import Floats
from netgain.core.compiled import inlined, inner

_LOG_2 = math.log(2)
_LARGEST_LOG = 80.0
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(6, -1, -1))
_ATANH_SERIES = (2 / 7, 2 / 5, 2 / 3, 2.0)  # of 2 atanh(s)/s, in powers of s²


@inlined
def exp(x: Lanes) -> Lanes:
    """e^x = 2^n e^r with |r| <= log(2)/2. The argument is held within ±80."""
    x = where(x > _LARGEST_LOG, _LARGEST_LOG, x)
    x = where(x < -_LARGEST_LOG, -_LARGEST_LOG, x)
    n = math.floor(x / _LOG_2 + 0.5)
    return power_of_two(n) * polynomial(x - n * _LOG_2, _EXP_SERIES)


@inlined
def _log(x: Lanes, less_one: Lanes) -> Lanes:
    """log x = n log 2 + 2 atanh((m - 1)/(m + 1)), where x = 2^n m. Near 1, `less_one` has more digits than m - 1."""
    m, n = split_exponent(x)
    excess = where(abs(n) > 0.0, m - 1.0, less_one)
    s = excess / (2.0 + excess)
    return n * _LOG_2 + s * polynomial(s * s, _ATANH_SERIES)


@inlined
def log1p(x: Lanes) -> Lanes:
    """For a finite x > -1."""
    return _log(1.0 + x, x)


@inlined
def log(x: Lanes) -> Lanes:
    """For a finite x > 0."""
    return _log(x, x - 1.0)


@inlined
def dot(first: Floats, second: Floats) -> Lanes:
    """first @ second, for five parameters."""
    result = 0.0
    for p in range(SIZE):
        result += first[p] * second[p]
    return result


@inner
def cholesky(matrix: Floats, size: int) -> None:
    """Replace the lower triangle of the leading `size` rows by L, where L L' was there."""
    for j in range(size):
        for i in range(j, size):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = math.sqrt(rest) if i == j else rest / matrix[j, j]


@inner
def solve_lower(lower: Floats, size: int, vector: Floats) -> None:
    """vector = inv(L) vector."""
    for i in range(size):
        rest = vector[i]
        for k in range(i):
            rest -= lower[i, k] * vector[k]
        vector[i] = rest / lower[i, i]


@inner
def solve_upper(lower: Floats, size: int, vector: Floats) -> None:
    """vector = inv(L') vector. Of standard normals, that makes a draw whose precision is L L'."""
    for i in range(size - 1, -1, -1):
        rest = vector[i]
        for k in range(i + 1, size):
            rest -= lower[k, i] * vector[k]
        vector[i] = rest / lower[i, i]
