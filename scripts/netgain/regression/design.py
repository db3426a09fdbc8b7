"""From a formula and data to model columns, and from new data to the same columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import Self

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.errors import InputError, nearest
from netgain.limits import MAX_COEFFICIENTS, MAX_LEVELS
from netgain.regression.formula import Formula, Term
from netgain.regression.splines import place_knots, spline_basis
from netgain.tables.cells import as_text


@dataclass(frozen=True)
class Encoding:
    """A main term with what the data settled: a spline's knots, or a factor's levels (reference first)."""

    term: Term
    knots: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        if self.levels:
            return [f"{self.term.variable}={level}" for level in self.levels[1:]]
        return [self.term.label + "'" * primes for primes in range(max(len(self.knots) - 1, 1))]

    def columns(self, values: pd.Series) -> Floats:
        if not self.levels:
            x = transformed(self.term, values)
            return spline_basis(x, np.array(self.knots)) if self.knots else x[:, None]
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        level = pd.Index(self.levels).get_indexer([as_text(value) for value in distinct])[codes]
        if unknown := int((level < 0).sum()):
            raise InputError(f"{self.term.variable!r} has {unknown:,} rows whose value is not among its levels.")
        return (level[:, None] == np.arange(1, len(self.levels))).astype(float)


@dataclass(frozen=True)
class Column:
    """One model column: the product of `parts`, each a variable and an index into its main term's columns."""

    name: str
    parts: tuple[tuple[str, int], ...]

    @property
    def variables(self) -> set[str]:
        return {variable for variable, _ in self.parts}


@dataclass(frozen=True)
class Design:
    """The columns of a model, without intercepts."""

    encodings: dict[str, Encoding]
    interactions: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def build(cls, formula: Formula, data: pd.DataFrame, levels: Mapping[str, Sequence[object]] | None = None) -> Self:
        """Settle knots and levels on complete `data`. Text columns, and any in `levels`, are factors."""
        for variable in formula.variables:
            if variable not in data:
                raise InputError(f"The formula names {variable!r}, which is no column.{nearest(variable, data)}")
        given = levels or {}
        encodings = {t.variable: _encode(t, data[t.variable], given.get(t.variable)) for t in formula.terms}
        widths = {variable: len(encoding.names) for variable, encoding in encodings.items()}
        size = sum(widths.values()) + sum(prod(widths[v] for v in group) for group in formula.interactions)
        if size > MAX_COEFFICIENTS:
            raise InputError(f"The formula has {size:,} coefficients; the limit is {MAX_COEFFICIENTS}.")
        return cls(encodings, formula.interactions)

    @cached_property
    def columns(self) -> list[Column]:
        columns = []
        for group in [*((variable,) for variable in self.encodings), *self.interactions]:
            # As in R, the first variable's columns change fastest.
            for choice in product(*(enumerate(self.encodings[v].names) for v in reversed(group))):
                indices, names = zip(*reversed(choice), strict=True)
                columns.append(Column(":".join(names), tuple(zip(group, indices, strict=True))))
        return columns

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def curved(self, column: Column) -> set[str]:
        """The variables that enter `column` through a nonlinear part of their spline."""
        return {variable for variable, index in column.parts if index and self.encodings[variable].knots}

    def matrix(self, data: pd.DataFrame) -> Floats:
        """(rows, columns) for complete `data`."""
        blocks = {variable: encoding.columns(data[variable]) for variable, encoding in self.encodings.items()}
        matrix = np.ones((len(data), len(self.columns)), order="F")
        for position, column in enumerate(self.columns):
            for variable, index in column.parts:
                matrix[:, position] *= blocks[variable][:, index]
        return matrix


def _encode(term: Term, values: pd.Series, levels: Sequence[object] | None) -> Encoding:
    name = term.variable
    if levels is None and term.kind != "factor" and pd.api.types.is_numeric_dtype(values):
        if isinstance(term.knots, tuple):
            return Encoding(term, knots=term.knots)
        knots = place_knots(transformed(term, values), term.knots, name).tolist() if term.knots else []
        return Encoding(term, knots=tuple(knots))
    if term.kind == "spline" or term.transform:
        raise InputError(f"{name!r} is a factor, so it cannot take a spline, log or sqrt. Write it plainly.")
    found = [as_text(value) for value in sorted(values.unique())]
    if not 2 <= len(found) <= MAX_LEVELS:
        size = "the same value in every row used" if len(found) == 1 else f"{len(found):,} levels"
        raise InputError(
            f"{name!r} has {size}; a factor needs from 2 to {MAX_LEVELS}. Group its values, or leave it out."
        )
    ordered = found if levels is None else [text for text in map(as_text, levels) if text in found]
    return Encoding(term, levels=tuple(ordered))


def transformed(term: Term, values: pd.Series) -> Floats:
    """The values on the term's own scale, on which its knots lie."""
    x = values.to_numpy(dtype=float)
    faults = {
        "is infinite or missing": ~np.isfinite(x),
        "is 0 or less, so it has no log,": (x <= 0) & (term.transform == "log"),
        "is negative, so it has no square root,": (x < 0) & (term.transform == "sqrt"),
    }
    for fault, where in faults.items():
        if where.any():
            raise InputError(f"{term.variable!r} {fault} in {where.sum():,} rows. Mend them, or change the term.")
    return np.log(x) if term.transform == "log" else np.sqrt(x) if term.transform == "sqrt" else x
