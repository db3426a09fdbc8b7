"""The arithmetic under the moves: exp and log of eight numbers at once, and small matrices.

numba calls the C library's exp and log one number at a time, which keeps a whole loop from being vectorised. The
polynomials here are inlined instead, and are as accurate as single precision allows.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from netgain.core.arrays import Floats
from netgain.core.linking import ForCallers

# Sums may be reordered, but NaN and infinity keep their meaning, so that a proposal that overflows is rejected.
# Without reference counts (`_nrt`) nothing can be allocated, and both compiling and slicing are much faster. numba's
# rewrites serve array expressions, of which there are none here.
OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "_nrt": False,
    "no_rewrites": True,
}
_NOT_FOR_PYTHON: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "pipeline_class": ForCallers}

single: Callable[[Any], Any] = np.float32
ZERO = single(0)
HALF = single(0.5)
ONE = single(1)
TWO = single(2)
_LOG_2 = single(math.log(2))
_LOG2_E = single(1 / math.log(2))
_LARGEST_LOG = single(80)
_ROOT_HALF_BITS = int(single(math.sqrt(0.5)).view(np.int32))
_E2, _E3, _E4, _E5, _E6 = (single(1 / math.factorial(power)) for power in range(2, 7))
_L3, _L5, _L7 = (single(1 / power) for power in (3, 5, 7))


def inner(function: Callable[..., Any]) -> Any:
    """Compiled for other compiled functions to call."""
    return numba.njit(**_NOT_FOR_PYTHON, **OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Compiled into the body of its caller's loop."""
    return numba.njit(forceinline=True, **_NOT_FOR_PYTHON, **OPTIONS)(function)


@inlined
def exp(x: float) -> float:
    """e^x = 2^n e^r with |r| <= log(2)/2. The argument is held within ±80."""
    x = _LARGEST_LOG if x > _LARGEST_LOG else x
    x = -_LARGEST_LOG if x < -_LARGEST_LOG else x
    n = np.floor(x * _LOG2_E + HALF)
    r = x - n * _LOG_2
    power_of_two = np.int32((np.int32(n) + 127) << 23).view(np.float32)
    return power_of_two * (ONE + r * (ONE + r * (_E2 + r * (_E3 + r * (_E4 + r * (_E5 + r * _E6))))))


@inlined
def _log(x: float, less_one: float) -> float:
    """log x = n log 2 + 2 atanh((m - 1)/(m + 1)), where x = 2^n m and m is within a factor √2 of 1."""
    bits = single(x).view(np.int32)
    n = np.int32(bits - _ROOT_HALF_BITS) >> 23
    excess = less_one if n == 0 else np.int32(bits - (n << 23)).view(np.float32) - ONE
    s = excess / (TWO + excess)
    square = s * s
    return single(np.int32(n)) * _LOG_2 + TWO * s * (ONE + square * (_L3 + square * (_L5 + square * _L7)))


@inlined
def log1p(x: float) -> float:
    """For a finite x >= 0."""
    return _log(ONE + x, x)


@inlined
def log(x: float) -> float:
    """For a finite x > 0."""
    return _log(x, x - ONE)


@inner
def combine(out: Floats, weights: Floats, vectors: Floats) -> None:
    """out = weights @ vectors, for five vectors."""
    a = single(weights[0])
    b = single(weights[1])
    c = single(weights[2])
    d = single(weights[3])
    e = single(weights[4])
    for i in range(len(out)):
        out[i] = a * vectors[0, i] + b * vectors[1, i] + c * vectors[2, i] + d * vectors[3, i] + e * vectors[4, i]


@inner
def add_scaled(out: Floats, factor: float, vector: Floats) -> None:
    """out += factor * vector."""
    scale = single(factor)
    for i in range(len(out)):
        out[i] += scale * vector[i]


@inner
def fill(out: Floats, value: float) -> None:
    for i in range(len(out)):
        out[i] = value


@inner
def copy(out: Floats, vector: Floats) -> None:
    for i in range(len(out)):
        out[i] = vector[i]


@inner
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += np.float64(first[i] * second[i])
    return total


@inner
def total_gain(new: Floats, old: Floats) -> float:
    """sum(new - old)."""
    total = 0.0
    for i in range(len(new)):
        total += np.float64(new[i] - old[i])
    return total


@inner
def cholesky(matrix: Floats, size: int) -> float:
    """Replace the lower triangle of the leading `size` rows by L, where L L' was there. Returns log det L."""
    log_determinant = 0.0
    for j in range(size):
        for i in range(j, size):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = math.sqrt(rest) if i == j else rest / matrix[j, j]
        log_determinant += math.log(matrix[j, j])
    return log_determinant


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
