"""Correlation structures: named parameters with bounds, each adding to some pairs of predictors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from netgain.analyses.copula.settings import CorrelationRule
from netgain.core.arrays import Bools, Floats
from netgain.errors import InputError, nearest

LEAST_EIGENVALUE = 1e-3


@dataclass(frozen=True)
class Structure:
    """The matrix is `base` plus each free parameter times its 0/1 pattern (parameters, K, K)."""

    base: Floats
    names: list[str]
    patterns: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def fixed(cls, matrix: Floats) -> Self:
        return cls(matrix, [], np.empty((0, *matrix.shape)), np.empty(0), np.empty(0))

    @classmethod
    def of(cls, parameters: Mapping[str, CorrelationRule], predictors: Sequence[str], key: str) -> Self:
        """From a structure of the config, whose `key` errors name."""
        patterns = {name: _pattern(rule, predictors, f"{key}.{name}") for name, rule in parameters.items()}
        free = [name for name, rule in parameters.items() if rule.value is None]
        base = np.eye(len(predictors))
        for name, rule in parameters.items():
            base += (rule.value or 0) * patterns[name]
        lower = np.array([parameters[name].lower for name in free], dtype=float)
        upper = np.array([parameters[name].upper for name in free], dtype=float)
        return cls(base, free, np.array([patterns[name] for name in free]).reshape(-1, *base.shape), lower, upper)

    def matrix(self, theta: Floats) -> Floats:
        """(..., parameters) to (..., K, K); not always positive definite."""
        return self.base + np.tensordot(theta, self.patterns, axes=1)


def _pattern(rule: CorrelationRule, predictors: Sequence[str], key: str) -> Floats:
    sides = []
    for group in rule.between or [rule.within or []] * 2:
        for name in group:
            if name not in predictors and group != ["all"]:
                raise InputError(f"{key} names {name!r}, which baseline.published lacks.{nearest(name, predictors)}")
        sides.append(np.isin(predictors, group) | (group == ["all"]))
    pairs = (np.outer(*sides) | np.outer(*sides).T) & ~np.eye(len(predictors), dtype=bool)
    if not pairs.any():
        raise InputError(f"{key} covers no pair of predictors. Name at least two different ones.")
    return pairs.astype(float)


def smallest_eigenvalue(matrix: Floats) -> Floats:
    return np.linalg.eigvalsh(matrix)[..., 0]


def is_sound(matrix: Floats) -> Bools:
    """Whether the smallest eigenvalue is above 0.001, which elimination tells several times as fast as finding it.

    It is if every pivot of R - 0.001 I is positive.

    >>> is_sound(np.array([[[1, 0.99], [0.99, 1]], [[1, 0.9999], [0.9999, 1]]]))
    array([ True, False])
    """
    rest = np.moveaxis(matrix - LEAST_EIGENVALUE * np.eye(matrix.shape[-1]), (-2, -1), (0, 1)).copy()
    sound = np.ones(matrix.shape[:-2], dtype=bool)
    while len(rest):
        sound &= rest[0, 0] > 0
        rest = rest[1:, 1:] - rest[1:, :1] * (rest[0, 1:] / np.where(sound, rest[0, 0], np.inf))
    return sound


def repaired(matrix: Floats) -> tuple[Floats, Floats]:
    """(R + sI)/(1 + s), and the s that lifts R's smallest eigenvalue to 0.001; s is 0 for a sound matrix."""
    lift = np.maximum(LEAST_EIGENVALUE - smallest_eigenvalue(matrix), 0)
    return (matrix + lift[..., None, None] * np.eye(matrix.shape[-1])) / (1 + lift[..., None, None]), lift
