"""A risk equation that can be applied to any rows of predictors: log odds = intercept + the sum of its products."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.core.named_arrays import is_numeric
from netgain.errors import InputError
from netgain.outcomes.risks import Risks
from netgain.regression.design import Design, Encoding, transformed
from netgain.regression.formula import Term
from netgain.regression.splines import spline_basis
from netgain.sample.cells import Cells
from netgain.tables.cells import BadCell, as_text, as_yes_no


@dataclass(frozen=True)
class Part:
    """One variable's share of a product. By default its value, on the scale of `term`.

    Attributes
    ----------
    level
        If given, the part is 1 in the rows that have this label, and else 0.
    knots, curve
        If `curve` is above 0, the part is that nonlinear column of the restricted cubic spline with these knots.
    cubic
        If given, the part is max(value - cubic, 0)^3.
    is_offset
        Whether its coefficient was held at 1 and not estimated.
    """

    term: Term
    level: str | None = None
    knots: tuple[float, ...] = ()
    curve: int = 0
    cubic: float | None = None
    is_offset: bool = False

    @classmethod
    def of(cls, encoding: Encoding, index: int) -> Self:
        """The `index`-th column of a main term."""
        if encoding.levels:
            return cls(encoding.term, level=encoding.levels[index + 1])
        if not encoding.knots:
            return cls(encoding.term.parts[index])
        return cls(encoding.term, knots=encoding.knots if index else (), curve=index)

    @property
    def name(self) -> str:
        if self.level is not None:
            return f"{self.term.variable}={self.level}"
        if self.cubic is not None:
            return f"max({self.term.label} - {self.cubic!r}, 0)^3"
        return f"offset({self.term.label})" if self.is_offset else self.term.label + "'" * self.curve

    def values(self, data: pd.DataFrame) -> Floats:
        column = data[self.term.variable]
        if self.level is not None:
            codes, distinct = pd.factorize(column)
            return np.array([is_level(value, self.level) for value in distinct], dtype=float)[codes]
        x = transformed(self.term, column if is_numeric(column) else _yes_no(column))
        if self.cubic is not None:
            return np.maximum(x - self.cubic, 0) ** 3
        return spline_basis(x, np.array(self.knots))[:, self.curve] if self.curve else x


Product = tuple[Part, ...]


@dataclass(frozen=True)
class Line:
    """A recalibration: new log odds = intercept + slope * old log odds."""

    intercept: float
    slope: float


@dataclass(frozen=True)
class Equation:
    """Fixed coefficients.

    Attributes
    ----------
    design
        The formula's columns, if the equation was fitted here.
    recalibration
        What was applied to another equation to give this one, if anything.
    """

    intercept: float
    products: tuple[Product, ...]
    slopes: Floats
    design: Design | None = None
    recalibration: Line | None = None

    @classmethod
    def of(cls, design: Design, intercept: float, slopes: Floats) -> Self:
        return cls(float(intercept), products_of(design), np.r_[slopes, np.ones(len(design.offsets))], design)

    @property
    def names(self) -> list[str]:
        return [product_name(product) for product in self.products]

    @property
    def coefficients(self) -> pd.Series:
        """By term, `intercept` first."""
        return pd.Series([self.intercept, *self.slopes], ["intercept", *self.names])

    @property
    def parts(self) -> list[Part]:
        return [part for product in self.products for part in product]

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(part.term.variable for part in self.parts))

    def columns(self, data: pd.DataFrame) -> Iterator[Floats]:
        """The value of each product in every row of complete `data`."""
        for product in self.products:
            yield np.prod([part.values(data) for part in product], axis=0)

    def logit(self, data: pd.DataFrame) -> Floats:
        """Summed term by term: a matrix product may round two equal rows differently, and they must tie."""
        logit = np.full(len(data), self.intercept)
        for slope, column in zip(self.slopes, self.columns(data), strict=True):
            logit += slope * column
        return logit

    def risks(self, cells: Cells) -> Risks:
        return cells.risks(self.variables, lambda data: Risks.from_logit(self.logit(data)))

    def refitter(self, cells: Cells) -> None:
        return None

    def recalibrated(self, line: Line) -> Self:
        intercept = line.intercept + line.slope * self.intercept
        return replace(self, intercept=intercept, slopes=line.slope * self.slopes, recalibration=line)

    def free_products(self) -> tuple[Product, ...]:
        """The products that a refit may weigh freely. The k cubics of a restricted spline leave only k - 2 free."""
        cubics = [product[0] for product in self.products if product[0].cubic is not None]
        free = [product for product in self.products if product[0].cubic is None]
        for term in dict.fromkeys(part.term for part in cubics):
            knots = knots_of(cubics, term)
            free += [(Part(term, knots=knots, curve=curve),) for curve in range(1, len(knots) - 1)]
        return tuple(free)


def products_of(design: Design) -> tuple[Product, ...]:
    """The design's columns, in its order, and then its offsets."""
    encodings = design.encodings
    columns = (tuple(Part.of(encodings[name], index) for name, index in column.parts) for column in design.columns)
    return (*columns, *((Part(term, is_offset=True),) for term in design.offsets))


def product_name(product: Product) -> str:
    return ":".join(part.name for part in product)


def knots_of(parts: Sequence[Part], term: Term) -> tuple[float, ...]:
    """The knots at which `parts` have a cubic of `term`."""
    return tuple(sorted(part.cubic for part in parts if part.term == term and part.cubic is not None))


def is_level(value: object, level: str) -> bool:
    """Whether a cell has this label. A column that was read as yes/no answers to any word for yes or no."""
    if as_text(value) == level or isinstance(value, str):
        return as_text(value) == level
    try:
        return as_yes_no(level) == value
    except BadCell:
        return False


def _yes_no(column: pd.Series) -> pd.Series:
    try:
        return column.map({value: as_yes_no(value) for value in column.unique()}).astype(float)
    except BadCell:
        raise InputError(
            f"{column.name!r} holds text, but the equation takes it as a number. "
            f"Give each of its levels a term, as in `{column.name}=level`."
        ) from None
