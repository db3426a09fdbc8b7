"""How many patients, events and non-events stand behind each coefficient, and behind a prediction.

A factor or a yes/no variable sorts the rows into groups, and so does each combination of them that interacts. A
coefficient is a contrast between a few such groups, and is no better founded than the smallest.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from netgain.core.arrays import Floats, Ints
from netgain.prediction.equation import Equation, Part, Product
from netgain.sample.cells import Cells

SIZES = ["_patients", "_events", "_non_events"]


def group_sizes(cells: Cells, group: Ints) -> Floats:
    """(groups, 3) the `SIZES` of each group of cells, numbered from 0."""
    member = csr_array((np.ones(len(cells)), (np.arange(len(cells)), group)))
    patients = cells.patients
    of_kind = member if patients.rows is None else patients.rows @ member
    events = cells.counts * cells.outcome.event
    kind, has_group = of_kind.nonzero()
    sizes = np.empty((member.shape[1], len(SIZES)))
    sizes[:, 0] = np.bincount(has_group, patients.counts[kind])
    sizes[:, 1] = np.bincount(group, events)
    sizes[:, 2] = np.bincount(group, cells.counts - events)
    return sizes


def sample_sizes(cells: Cells) -> dict[str, float]:
    """The `SIZES` of all the cells."""
    return dict(zip(SIZES, group_sizes(cells, np.zeros(len(cells), dtype=np.int64))[0], strict=True))


@dataclass(frozen=True)
class _Groups:
    """The combinations of levels that the rows have, in the variables of one term.

    `values` (groups, parts) has each of those variables' two-valued `parts`, and `sizes` is (groups, 3).
    """

    parts: list[Part]
    values: Floats
    sizes: Floats

    def entering(self, product: Product) -> Floats:
        """The sizes of the groups whose own log odds enter the coefficient of `product`.

        Those are the groups at the reference in every variable, or else at the product's own level.
        """
        enters = np.ones(len(self.values), dtype=bool)
        for variable in {part.term.variable for part in self.parts}:
            own = [i for i, part in enumerate(self.parts) if part.term.variable == variable]
            named = [i for i in own if self.parts[i] in product]
            is_reference = ~self.values[:, own].any(axis=1)
            if is_reference.any():  # a variable coded 1 and 2 has no group at 0, so both enter
                enters &= is_reference | self.values[:, named].any(axis=1)
        return self.sizes[enters]

    def holding(self, data: pd.DataFrame) -> Floats:
        """(rows, 3) the sizes of each row's group; infinite for a combination that no row had."""
        known = pd.MultiIndex.from_arrays(list(self.values.T))
        position = known.get_indexer(pd.MultiIndex.from_arrays([part.values(data) for part in self.parts]))
        return np.where(position[:, None] < 0, np.inf, self.sizes[position])


@dataclass(frozen=True)
class Support:
    """The groups that an equation's terms make in the cells that it was fitted to."""

    products: tuple[Product, ...]
    whole: Floats
    two_valued: Collection[Part]
    groups: dict[tuple[frozenset[str], frozenset[str]], _Groups]

    @classmethod
    def of(cls, equation: Equation, cells: Cells) -> Self:
        columns = {part: _observed(part, cells.data) for part in dict.fromkeys(equation.parts)}
        two_valued = {part: x for part, x in columns.items() if not ((x > np.nanmin(x)) & (x < np.nanmax(x))).any()}
        groups = {}
        for term in dict.fromkeys(_variables(product, two_valued) for product in equation.products):
            if parts := [part for part in two_valued if part.term.variable in term[0]]:
                frame = pd.DataFrame(dict(enumerate(two_valued[part] for part in parts)))
                group = np.array(frame.groupby(list(frame), sort=False, dropna=False).ngroup(), dtype=np.int64)
                values = frame.to_numpy()[np.unique(group, return_index=True)[1]]
                known = ~np.isnan(values).any(axis=1)
                groups[term] = _Groups(parts, values[known], group_sizes(cells, group)[known])
        return cls(equation.products, np.array([*sample_sizes(cells).values()]), list(two_valued), groups)

    def of_products(self, products: Collection[Product]) -> pd.DataFrame:
        """The `SIZES` behind the coefficient of each product. The empty product is the intercept."""
        return pd.DataFrame([self._least(self._entering(product)) for product in products], columns=SIZES)

    def of_rows(self, data: pd.DataFrame) -> pd.DataFrame:
        """The `SIZES` of the smallest group that each row of predictors falls in."""
        sizes = [np.tile(self.whole, (len(data), 1)), *(groups.holding(data) for groups in self.groups.values())]
        return pd.DataFrame(np.min(sizes, axis=0), columns=SIZES)

    def least(self, products: Collection[Product] | None = None) -> dict[str, float]:
        """The smallest `SIZES` behind any of these coefficients; by default, any of the equation's."""
        found = (sizes for own in (self.products if products is None else products) for sizes in self._entering(own))
        return dict(zip(SIZES, self._least(found), strict=True))

    def of_likelihood(self) -> dict[str, float]:
        """The `SIZES` behind the fit's likelihood and what follows from it.

        They are the sample's, but a handful of patients with a coefficient of their own move the likelihood by an
        amount that tells their outcomes. So the events count as no more than the patients of the smallest group.
        """
        sizes = self.least([])
        return sizes | {"_events": min(sizes["_events"], self.least()["_patients"])}

    def _entering(self, product: Product) -> Iterator[Floats]:
        grouping, measured = _variables(product, self.two_valued)
        for (own_grouping, own_measured), groups in self.groups.items():
            if grouping <= own_grouping and measured == own_measured:
                yield from groups.entering(product)

    def _least(self, sizes: Iterator[Floats]) -> Floats:
        return np.min([self.whole, *sizes], axis=0)


def _observed(part: Part, data: pd.DataFrame) -> Floats:
    """The part's values, and NaN where its variable is missing: an imputed row is in no group."""
    column = data[[part.term.variable]]
    known = column.notna().to_numpy()[:, 0]
    values = np.full(len(data), np.nan)
    values[known] = part.values(column[known])
    return values


def _variables(product: Product, two_valued: Collection[Part]) -> tuple[frozenset[str], frozenset[str]]:
    """Those of a product that sort the rows into groups, and those that are measurements."""
    grouping = frozenset(part.term.variable for part in product if part in two_valued)
    return grouping, frozenset(part.term.variable for part in product) - grouping
