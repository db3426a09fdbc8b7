"""From a formula and data to model columns, and from new data to the same columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from math import prod
from typing import Any, Self

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.core.named_arrays import Data, Values, complete_rows, factorised, is_numeric
from netgain.errors import InputError, listing, nearest
from netgain.limits import MAX_COEFFICIENTS, MAX_LEVELS
from netgain.regression.expression import Node, transform_tree, written
from netgain.regression.formula import Formula, Term
from netgain.regression.splines import place_knots, spline_basis
from netgain.tables.cells import as_text

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negate": np.negative,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "&": np.logical_and,
    "|": np.logical_or,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "logit": lambda p: np.log(p) - np.log1p(-p),
    "abs": np.abs,
    "pmin": np.minimum,
    "pmax": np.maximum,
}
_OUTSIDE_DOMAIN = {
    **dict.fromkeys(("log", "log2", "log10"), "is 0 or less, so it has no log,"),
    "sqrt": "is negative, so it has no square root,",
    "logit": "is not above 0 and below 1, so it has no logit,",
}


@dataclass(frozen=True)
class Encoding:
    """A main term with what the data settled: a spline's knots, or a factor's levels (reference first)."""

    term: Term
    knots: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()

    @cached_property
    def names(self) -> list[str]:
        if self.levels:
            return [f"{self.term.variable}={level}" for level in self.levels[1:]]
        if self.knots:
            return [self.term.label + "'" * primes for primes in range(len(self.knots) - 1)]
        return [part.label for part in self.term.parts]

    def columns(self, values: Values) -> Floats:
        if self.knots:
            return spline_basis(transformed(self.term, values), np.array(self.knots))
        if not self.levels:
            parts = [transformed(part, values) for part in self.term.parts]
            return parts[0][:, None] if len(parts) == 1 else np.column_stack(parts)
        codes, distinct = factorised(values)
        places = {level: place for place, level in enumerate(self.levels)}
        level = np.array([places.get(as_text(value), -1) for value in distinct.tolist()], dtype=int)[codes]
        if unknown := int((level < 0).sum()):
            raise InputError(f"{self.term.variable!r} has {unknown:,} rows whose value is not among its levels.")
        return (level == np.arange(1, len(self.levels))[:, None]).astype(float).T


@dataclass(frozen=True)
class ModelColumn:
    """One model column: the product of `parts`, each a variable and an index into its main term's columns."""

    name: str
    parts: tuple[tuple[str, int], ...]

    @property
    def variables(self) -> set[str]:
        return {variable for variable, _ in self.parts}


@dataclass(frozen=True)
class Design:
    """The columns of a model, without intercepts.

    Attributes
    ----------
    offsets
        Terms that are added to the log odds as they are; see `offset`.
    omitted
        Products of factors that cannot be estimated, because no row has some combination of their levels.
    """

    encodings: dict[str, Encoding]
    interactions: tuple[tuple[str, ...], ...] = ()
    offsets: tuple[Term, ...] = ()
    omitted: tuple[str, ...] = ()

    @classmethod
    def build(cls, formula: Formula, data: Data, levels: Mapping[str, Sequence[object]] | None = None) -> Self:
        """Settle knots and levels on the observed cells. Text, categoricals and columns in `levels` are factors."""
        for variable in formula.variables:
            if variable not in data:
                hint = nearest(variable, map(str, data))
                raise InputError(f"The formula names {variable!r}, which is no column.{hint}")
        given = levels or {}
        encodings = {t.variable: _encode(t, _observed(data[t.variable]), given.get(t.variable)) for t in formula.terms}
        widths = {variable: len(encoding.names) for variable, encoding in encodings.items()}
        size = sum(widths.values()) + sum(prod(widths[v] for v in group) for group in formula.interactions)
        if size > MAX_COEFFICIENTS:
            raise InputError(f"The formula has {size:,} coefficients; the limit is {MAX_COEFFICIENTS}.")
        design = cls(encodings, formula.interactions, formula.offsets)
        for group in formula.interactions:
            design = replace(design, omitted=(*design.omitted, *_inestimable(design, group, data)))
        return design

    @property
    def variables(self) -> list[str]:
        """The columns of the data that the model needs."""
        return list(dict.fromkeys([*self.encodings, *(term.variable for term in self.offsets)]))

    @property
    def warnings(self) -> list[str]:
        if not self.omitted:
            return []
        return [
            f"no row has some combination of levels, so {listing(map(repr, self.omitted))} cannot be estimated and is "
            "left out. A risk for that combination would rest on the other terms alone."
        ]

    @cached_property
    def columns(self) -> list[ModelColumn]:
        columns = []
        for group in [*((variable,) for variable in self.encodings), *self.interactions]:
            # As in R, the first variable's columns change fastest.
            for choice in product(*(enumerate(self.encodings[v].names) for v in reversed(group))):
                indices, names = zip(*reversed(choice), strict=True)
                columns.append(ModelColumn(":".join(names), tuple(zip(group, indices, strict=True))))
        return [column for column in columns if column.name not in self.omitted]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def curved(self, column: ModelColumn) -> set[str]:
        """The variables that enter `column` through a spline's nonlinear part, or a term after their first."""
        return {variable for variable, index in column.parts if index and not self.encodings[variable].levels}

    def matrix(self, data: Data) -> Floats:
        """(rows, columns) for complete `data`."""
        blocks = {variable: encoding.columns(data[variable]) for variable, encoding in self.encodings.items()}
        matrix = np.empty((len(data), len(self.columns)), order="F")
        for position, column in enumerate(self.columns):
            matrix[:, position] = reduce(np.multiply, (blocks[variable][:, index] for variable, index in column.parts))
        return matrix

    def offset(self, data: Data) -> Floats:
        """(rows,): the sum of the offsets for complete `data`; 0 if there are none. Every log odds needs it."""
        return sum((transformed(term, data[term.variable]) for term in self.offsets), np.zeros(len(data)))


def _inestimable(design: Design, group: tuple[str, ...], data: Data) -> list[str]:
    """The products of these factors or yes/no terms that the columns before them already determine."""
    encodings = {name: design.encodings[name] for name in group}
    has_all = complete_rows(data, group)
    if not has_all.any():
        raise InputError(f"No row has both {listing(map(repr, group))}, so their product cannot be estimated.")
    for name, encoding in encodings.items():
        if not encoding.levels and _has_three_values(transformed(encoding.term, data[name][has_all])):
            return []
    combinations = pd.DataFrame({name: data[name][has_all] for name in group}).drop_duplicates()
    within = tuple(other for other in design.interactions if set(other) <= set(group))
    part = Design(encodings, within, omitted=design.omitted)
    cells = np.unique(part.matrix(combinations), axis=0)
    basis = np.full((len(cells), 1), len(cells) ** -0.5)  # orthonormal, and so far the intercept alone
    names = []
    for column, values in zip(part.columns, cells.T, strict=True):
        remainder = values - basis @ (basis.T @ values)
        if np.linalg.norm(remainder) > 1e-9 * np.linalg.norm(values):
            basis = np.column_stack([basis, remainder / np.linalg.norm(remainder)])
        elif len(column.parts) == len(group):
            names.append(column.name)
    return names


def _has_three_values(values: Floats) -> bool:
    return bool(((values > values.min()) & (values < values.max())).any())


def _observed(values: Values) -> Values:
    is_gap = np.asarray(pd.isna(values))
    return values[~is_gap] if is_gap.any() else values


def _encode(term: Term, values: Values, levels: Sequence[object] | None) -> Encoding:
    name = term.variable
    if levels is None and term.kind != "factor" and is_numeric(values):
        if isinstance(term.knots, tuple):
            return Encoding(term, knots=term.knots)
        knots = place_knots(transformed(term, values), term.knots, name).tolist() if term.knots else []
        return Encoding(term, knots=tuple(knots))
    if term.kind == "spline" or term.transform or term.further:
        raise _not_numbers(name)
    if levels is None and isinstance(values.dtype, pd.CategoricalDtype):
        levels = list(values.dtype.categories)
    found = [as_text(value) for value in sorted(pd.unique(values))]
    if not 2 <= len(found) <= MAX_LEVELS:
        size = "the same value in every row used" if len(found) == 1 else f"{len(found):,} levels"
        raise InputError(
            f"{name!r} has {size}; a factor needs from 2 to {MAX_LEVELS}. Group its values, or leave it out."
        )
    ordered = found if levels is None else [text for text in map(as_text, levels) if text in found]
    return Encoding(term, levels=tuple(ordered))


def _not_numbers(name: str) -> InputError:
    return InputError(f"{name!r} is a factor, so it cannot take a spline, a log or other arithmetic. Write it plainly.")


def transformed(term: Term, values: Values) -> Floats:
    """The values on the term's own scale, on which its knots lie."""
    if not is_numeric(values):
        raise _not_numbers(term.variable)
    with np.errstate(all="ignore"):
        return _computed(transform_tree(term.transform), np.asarray(values, dtype=float), term.variable)


def _computed(node: Node, x: Floats, name: str) -> Floats:
    if node.operator == "number":
        return np.broadcast_to(float(node.value), len(x))  # with one exponent for all rows, NumPy squares exactly
    result = x
    if node.operator != "variable":
        arguments = (_computed(argument, x, name) for argument in node.arguments)
        result = np.asarray(_OPERATIONS[node.operator](*arguments), dtype=float)
    if faulty := np.count_nonzero(~np.isfinite(result)):
        reason = _OUTSIDE_DOMAIN.get(node.operator)
        subject = written(node.arguments[0] if reason else node, name)
        raise InputError(
            f"{subject!r} {reason or 'is infinite or missing'} in {faulty:,} rows. Mend them, or change the term."
        )
    return result
