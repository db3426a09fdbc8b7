"""One chain of imputation, on one bootstrap resample of patients.

The resample carries the uncertainty of the imputation models, and keeps a patient's rows together. The models are
fitted to the resample, and the gaps are drawn in all rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from netgain.core.arrays import Floats, Ints
from netgain.imputation.draws import Multinomial, linear_slopes, matched
from netgain.imputation.gaps import Gaps, Variable


@dataclass(frozen=True)
class State:
    """Where a chain stands: each variable's index into its values at each gap, and its latest slopes."""

    drawn: dict[str, Ints]
    slopes: dict[str, Floats]


@dataclass(frozen=True)
class _Task:
    """A variable within one chain. A unit is a row, or a patient where the variable is `per_patient`.

    Attributes
    ----------
    own, others
        Its columns in the chain's matrix, and the rest.
    code, weights
        For the units of the resample, which come first: the observed value's index, and how often the unit was
        drawn, or 0 at a gap.
    donors, wanting
        The units with a weight, and those with a gap.
    rows, source, slots
        For each gap: its row in the chain's matrix, its unit's place in `wanting`, and its place in `State.drawn`.
    """

    variable: Variable
    own: slice
    others: Ints
    code: Ints
    weights: Floats
    donors: Ints
    wanting: Ints
    rows: Ints
    source: Ints | slice
    slots: Ints


class Chain:
    """Chained equations on a resample.

    Parameters
    ----------
    known : (columns, rows)
        The complete columns: those of `gaps`, with the outcome's or without.
    counts : (rows,)
        How often the resample holds each row.
    start
        The values to begin with, and slopes to start Newton's method from.
    everyone
        Whether to impute rows outside the resample too. If not, they keep their values from `start`.
    """

    def __init__(self, gaps: Gaps, known: Floats, counts: Floats, start: State, *, everyone: bool = True) -> None:
        self._drawn = {name: codes.copy() for name, codes in start.drawn.items()}
        self._regressions = {name: Multinomial(slopes) for name, slopes in start.slopes.items()}

        # Rows of the resample come first, so that the regressions read one unbroken block.
        is_drawn = counts > 0
        self._order = np.concatenate([np.flatnonzero(is_drawn), np.flatnonzero(~is_drawn & everyone)])
        self._counts = counts[self._order]
        width = len(known) + sum(len(variable.columns) for variable in gaps.variables)
        self._x = np.empty((width, len(self._order)))
        self._x[: len(known)] = known.take(self._order, axis=1)

        if gaps.patient is not None:
            self._group_patients(gaps.patient[self._order])
        self._tasks = []
        first = len(known)
        for variable in gaps.variables:
            own = slice(first, first + len(variable.columns))
            first = own.stop
            code = variable.code.copy()
            code[variable.gaps] = self._drawn[variable.name]
            self._x[own] = variable.columns.take(code[self._order], axis=1)
            self._tasks.append(self._task(variable, own))

    def run(self, iterations: int, rng: np.random.Generator) -> State:
        """Redraw every variable in turn, that many times. One that has no donor in the resample stays as it is."""
        for _ in range(iterations):
            for task in self._tasks:
                if len(task.donors) and len(task.rows):
                    codes = self._draw(task, rng)[task.source]
                    self._drawn[task.variable.name][task.slots] = codes
                    for column, values in zip(self._x[task.own], task.variable.columns, strict=True):
                        column[task.rows] = values[codes]
        drawn = {name: codes.copy() for name, codes in self._drawn.items()}
        return State(drawn, {name: fit.slopes for name, fit in self._regressions.items()})

    def _group_patients(self, ids: Ints) -> None:
        """Number the patients in the order of their first rows, and build the matrix that averages their rows."""
        _, first, patient, sizes = np.unique(ids, return_index=True, return_inverse=True, return_counts=True)
        self._first_rows = np.sort(first)
        self._unit = np.searchsorted(self._first_rows, first)[patient]
        shares = 1 / sizes[patient]
        self._averaging = csr_array((shares, (self._unit, np.arange(len(patient)))))

    def _task(self, variable: Variable, own: slice) -> _Task:
        code = variable.code[self._order]
        counts = self._counts
        rows = np.flatnonzero(code < 0)
        wanting = rows
        source: Ints | slice = slice(None)
        if variable.per_patient:
            code = code[self._first_rows]
            counts = counts[self._first_rows]
            wanting, source = np.unique(self._unit[rows], return_inverse=True)
        resampled = np.count_nonzero(counts)
        weights = (counts * (code >= 0))[:resampled]
        return _Task(
            variable=variable,
            own=own,
            others=np.r_[: own.start, own.stop : len(self._x)],
            code=code[:resampled],
            weights=weights,
            donors=np.flatnonzero(weights > 0),
            wanting=wanting,
            rows=rows,
            source=source,
            slots=(np.cumsum(variable.code < 0) - 1)[self._order[rows]],
        )

    def _draw(self, task: _Task, rng: np.random.Generator) -> Ints:
        """A value's index for each unit that lacks one."""
        x = np.asarray(self._averaging @ self._x.T).T if task.variable.per_patient else self._x
        resampled = x[:, : len(task.weights)]
        if task.variable.method == "matching":
            predicted = linear_slopes(resampled, task.weights, task.own.start) @ x
            counts = task.weights[task.donors].astype(np.int64)
            return task.code[task.donors[matched(predicted[task.donors], counts, predicted[task.wanting], rng)]]
        name = task.variable.name
        blank = Multinomial(np.zeros((len(task.variable.columns), len(task.others))))
        fit = self._regressions.get(name, blank).fitted(resampled[task.others], resampled[task.own], task.weights)
        self._regressions[name] = fit
        return fit.drawn(x.take(task.wanting, axis=1)[task.others], rng)


def random_start(gaps: Gaps, slopes: Mapping[str, Floats], rng: np.random.Generator) -> State:
    """Every gap filled with an observed value, drawn at random."""
    drawn = {}
    for variable in gaps.variables:
        codes = rng.choice(np.repeat(np.arange(len(variable.values)), variable.seen.astype(int)), len(variable.gaps))
        if variable.per_patient and gaps.patient is not None:
            codes = codes[np.unique(gaps.patient[variable.gaps], return_inverse=True)[1]]
        drawn[variable.name] = codes.astype(np.min_scalar_type(len(variable.values)))
    return State(drawn, dict(slopes))
