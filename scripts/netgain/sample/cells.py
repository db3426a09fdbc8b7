"""A sample with its equal rows merged, in an order that follows from their content.

A *cell* is all the rows that agree in every value and in the outcome, and a *kind* is all the patients whose rows
fall in the same cells. A million admissions with seven yes/no predictors are a few hundred cells, which is where the
speed comes from. The order makes every result independent of the file's row order, and of the patients' ids.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from netgain.core.arrays import Floats, Ints, sort_with_order
from netgain.core.named_arrays import Data, NamedArrays, Values, factorised, is_numeric
from netgain.errors import InputError
from netgain.imputation.completions import Completions
from netgain.outcomes.outcome import Outcome
from netgain.outcomes.risks import Risks

Result = TypeVar("Result")
_GLANCE = 500  # the values looked at to judge whether most differ
_SMALL = 20_000
_UNITS = (1, 10, 100, 1_000)
_LARGEST_CODE = 200_000
_MANY_CELLS = 20_000  # from here on, transposing a batch costs more than taking its resamples singly


@dataclass(frozen=True)
class Patients:
    """Who the cells' rows belong to.

    Attributes
    ----------
    counts : (kinds,)
        The number of patients of each kind.
    rows : (kinds, cells)
        How many rows one patient of each kind has in each cell. None if every row is a patient, and so every
        cell a kind.
    """

    counts: Ints
    rows: csr_array | None = None

    @property
    def total(self) -> int:
        return int(self.counts.sum())

    def cell_counts(self, drawn: Floats) -> Floats:
        """From (resamples, kinds) patients to (resamples, cells) rows."""
        if self.rows is None:
            return drawn
        if self.rows.shape[1] < _MANY_CELLS:
            return np.ascontiguousarray((self.rows.T @ drawn.T).T)
        counts = np.empty((len(drawn), self.rows.shape[1]))
        first_kind, shared, further_rows = self._by_cell
        for own, patients in zip(counts, drawn, strict=True):
            patients.take(first_kind, out=own, mode="clip")  # clipping spares NumPy a copy
            own[shared] += further_rows @ patients
        return counts

    @cached_property
    def _by_cell(self) -> tuple[Ints, Ints, csr_array]:
        """The kind of each cell's first row; the cells that have further rows; and those rows by kind.

        Among many cells most have one row, and looking up its count is quicker than a sparse product.
        """
        assert self.rows is not None
        further = self.rows.T.tocsr(copy=True)
        starts = further.indptr[:-1]
        first_kind = further.indices[starts].astype(np.intp)
        further.data[starts] -= 1
        further.eliminate_zeros()
        shared = np.flatnonzero(np.diff(further.indptr))
        return first_kind, shared, further[shared]

    def sums(self, values: Floats) -> Floats:
        """From (cells, ...) values of one row to (kinds, ...) sums over one patient's rows."""
        return values if self.rows is None else self.rows @ values

    def highest(self, values: Ints) -> Ints:
        """For each kind, the highest of its cells' `values`."""
        return values if self.rows is None else np.maximum.reduceat(values[self.rows.indices], self.rows.indptr[:-1])

    def take(self, cells: Ints) -> Self:
        """The patients who have a row in those cells, with those rows only."""
        if self.rows is None:
            return replace(self, counts=self.counts[cells])
        rows = self.rows[:, cells]
        present = np.flatnonzero(np.diff(rows.indptr))
        return replace(self, counts=self.counts[present], rows=rows[present])

    def errors(self, influence: Floats) -> Floats:
        """From each row's influence on k estimates (cells, k) to E (kinds, k), where E'E is their covariance.

        For g patients, covariance = g / (g - 1) * the sum over patients of s s', s being the sum of their influences.
        """
        factor = self.total / (self.total - 1) if self.total > 1 else np.nan
        return self.sums(influence) * np.sqrt(factor * self.counts)[:, None]


@dataclass(frozen=True)
class Cells:
    """One row of `columns`, `subgroups` and `outcome` for each cell.

    Attributes
    ----------
    counts : (cells,)
        The number of rows in each cell.
    cell : (rows,)
        The cell of each row of the sample.
    completions
        The imputations, if `data` has gaps.
    """

    columns: NamedArrays
    subgroups: NamedArrays
    outcome: Outcome
    counts: Floats
    patients: Patients
    cell: Ints
    completions: Completions | None = None

    @classmethod
    def of(
        cls,
        data: Data,
        outcome: Outcome,
        patient: Ints | None = None,
        subgroups: pd.DataFrame | None = None,
        *,
        merge: bool = True,
    ) -> Self:
        """Merge the equal rows. `patient` numbers them from 0. With `merge` false, every row stays a cell."""
        columns = NamedArrays.of(data)
        labels = NamedArrays({}, data.index) if subgroups is None else NamedArrays.of(subgroups)
        by_name = (own[name] for own in (columns, labels) for name in sorted(own))
        cell = _ranks(chain([outcome.strata], outcome.content(), by_name), len(data))
        kind = None if patient is None or patient.max() + 1 == len(patient) else _kinds(cell, patient)
        if not merge:
            ties = [] if patient is None or kind is None else [patient, kind[patient]]
            cell = np.argsort(np.lexsort([*ties, cell]))
        # One row of each cell stands for it. Any will do, since they are equal.
        first = np.empty(cell.max() + 1, dtype=np.int64)
        first[cell] = np.arange(len(cell))
        counts = np.bincount(cell)
        if patient is None or kind is None:
            patients = Patients(counts)
        else:
            patients = _patients(cell, patient, kind if merge else _kinds(cell, patient))
        return cls(columns.take(first), labels.take(first), outcome.take(first), counts.astype(float), patients, cell)

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def data(self) -> pd.DataFrame:
        return self.columns.frame

    def with_data(self, data: Data) -> Self:
        return replace(self, columns=NamedArrays.of(data))

    def apply(self, function: Callable[[NamedArrays], Result]) -> Result:
        """`function(columns)`. If that refuses some values it is tried on the rows, so that its message counts rows."""
        try:
            return function(self.columns)
        except InputError:
            function(self.columns.take(self.cell))
            raise

    @property
    def repeated(self) -> bool:
        """Whether some patient has several rows."""
        return self.patients.rows is not None

    def lacks(self, variables: Collection[str]) -> bool:
        return self.completions is not None and len(self.completions.lacking(variables)) > 0

    def risks(self, variables: Collection[str], risks_of: Callable[[pd.DataFrame], Risks]) -> Risks:
        """`risks_of` the data, which reads those `variables`. Where they have gaps, its mean over imputations."""
        if self.completions:
            return self.completions.mean_risks(variables, risks_of)
        return self.apply(lambda columns: risks_of(columns.frame))

    def completed(self) -> Iterator[Self]:
        """The cells to fit to: each set that was imputed with the outcome, or else these alone. Never score on them."""
        if self.completions is None:
            yield self
        else:
            for state in self.completions.fitting.states:
                yield replace(self.with_data(self.completions.frame(state)), completions=None)


def _ranks(columns: Iterable[Values], rows: int) -> Ints:
    """Each row's rank among the distinct rows, sorted column by column. A change of units changes no rank."""
    rank = np.zeros(rows, dtype=np.int64)
    size = 1
    bound = 1
    for column in columns:
        # Every row may well be distinct by now, and ranks must not overflow.
        if bound == rows or size >= min(rows**2, 2**40):
            rank, size = _dense(rank)
            if size == rows:
                return rank
        codes, bound = value_codes(column)
        rank *= bound
        rank += codes
        size *= bound
    return _dense(rank)[0]


def value_codes(column: Values) -> tuple[Ints, int]:
    """Whole numbers from 0 in the order of the values, gaps last, and a bound above them all."""
    if not is_numeric(column):
        codes, distinct = factorised(column, sort=True)
        return codes, len(distinct)
    values = np.asarray(column, dtype=None if column.dtype == np.int64 else float)
    lowest = values.min()
    highest = values.max()
    # Yes/no columns, counts and measurements with a few decimals are their own codes, which needs no sorting.
    for unit in _UNITS:
        if not (lowest > -_LARGEST_CODE / unit and highest < _LARGEST_CODE / unit):
            break
        if (whole := _in_whole_units(values, unit)) is not None:
            first = round(lowest * unit)
            return whole - first if first else whole, round(highest * unit) - first + 1
    return _dense(values)


def _in_whole_units(values: np.ndarray, unit: int) -> Ints | None:
    """The values times `unit`, if all are then whole numbers."""
    if values.dtype == np.int64:
        return values
    for part in (values[:_GLANCE], values):
        whole = np.rint(part * unit)
        if not np.array_equal(whole / unit, part):
            return None
    return whole.astype(np.int64)


def _dense(values: np.ndarray) -> tuple[Ints, int]:
    """Each value's place among the distinct values, and their number."""
    many_repeats = len(values) > _SMALL and len(pd.unique(values[:_GLANCE])) <= _GLANCE // 2
    if many_repeats or np.isnan(values).any():
        codes, distinct = factorised(values, sort=True)
        return codes, len(distinct)
    # Sorting beats hashing when the values are few, or most differ.
    ordered, order = sort_with_order(values)
    places = np.empty(len(values), dtype=np.int64)
    places[order] = np.cumsum(np.append(False, ordered[1:] != ordered[:-1]))
    return places, int(places[order[-1]]) + 1


def _kinds(cell: Ints, patient: Ints) -> Ints:
    """Each patient's kind, from the sum of a 64-bit hash of each of their cells, which ignores the order of rows."""
    signature = np.zeros(patient.max() + 1, dtype=np.uint64)
    np.add.at(signature, patient, pd.util.hash_array(cell + 1))
    return np.unique(signature, return_inverse=True)[1]


def _patients(cell: Ints, patient: Ints, kind: Ints) -> Patients:
    """The kinds of patients. One `typical` patient of each kind gives its rows in each cell."""
    typical = np.empty(kind.max() + 1, dtype=np.int64)
    typical[kind] = np.arange(len(kind))
    is_typical = typical[kind[patient]] == patient
    places = (kind[patient[is_typical]], cell[is_typical])
    rows = csr_array((np.ones(is_typical.sum()), places), shape=(len(typical), cell.max() + 1))
    return Patients(np.bincount(kind), rows)
