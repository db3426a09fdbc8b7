"""A table with gaps, laid out for the imputation models."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats, Ints
from netgain.core.named_arrays import is_numeric
from netgain.errors import InputError, Problems
from netgain.limits import MAX_LEVELS
from netgain.regression.design import Encoding, transformed

_FEWEST_OBSERVED = 10
_MOST_LEVELS = 20
_SCALES = ("log", "log2", "log10", "log1p", "sqrt", "logit")
_OR_DROP = "or set `incomplete: drop` to use complete rows only"


@dataclass(frozen=True)
class Variable:
    """An incomplete column.

    Attributes
    ----------
    values, seen
        Its distinct observed values, in order, and the number of rows with each. Only these are ever imputed.
    code : (rows,)
        Each row's index into `values`, or -1 at a gap.
    columns : (width, values)
        What each value puts into the other variables' regressions: its standardised number, or an indicator of
        each level but the first.
    """

    name: str
    values: np.ndarray
    seen: Floats
    code: Ints
    columns: Floats
    is_factor: bool
    per_patient: bool

    @cached_property
    def gaps(self) -> Ints:
        return np.flatnonzero(self.code < 0)

    @cached_property
    def _labels(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(pd.Index(self.values))

    def decoded(self, code: Ints) -> pd.Categorical | Floats:
        """The values with these indices. Text comes as categories, which a design reads many times faster."""
        if self.values.dtype == object:
            return pd.Categorical.from_codes(code, dtype=self._labels, validate=False)
        return self.values[code]

    @property
    def method(self) -> str:
        if len(self.values) == 2:
            return "logistic"
        return "multinomial" if self.is_factor and len(self.values) > 2 else "matching"


@dataclass(frozen=True)
class Gaps:
    """The variables that one sample is imputed from.

    Attributes
    ----------
    counts : (rows,)
        How many equal rows each stands for. A row with a gap stands for itself alone.
    patient : (rows,)
        Numbered from 0. Needed only where a variable is `per_patient`.
    known : (columns, rows)
        An intercept and the complete variables' columns.
    sources
        The variable behind each of those; None for the intercept.
    """

    counts: Floats
    patient: Ints | None
    known: Floats
    sources: tuple[str | None, ...]
    variables: tuple[Variable, ...]

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        encodings: Sequence[Encoding] = (),
        *,
        counts: Floats | None = None,
        factors: Collection[str] = (),
        patient: Ints | None = None,
        per_patient: Collection[str] = (),
    ) -> Self:
        """Lay out every column of `frame`.

        Parameters
        ----------
        frame
            Numbers or text, with NaN at the gaps.
        encodings
            The models' terms. A complete variable enters with every column that they give it; an incomplete one
            enters linearly, on the scale of its log or square root if a term takes one.
        factors
            Columns of numbers that are categories, besides those that `encodings` treat so.
        per_patient
            Columns that have one value, or else a gap, in all the rows of a `patient`.
        """
        counts = np.ones(len(frame)) if counts is None else counts
        known: list[Floats] = [np.ones((1, len(frame)), dtype=np.float32)]
        sources: list[str | None] = [None]
        variables = []
        problems = Problems()
        for name in sorted(frame.columns):
            values = frame[name]
            own = [encoding for encoding in dict.fromkeys(encodings) if encoding.term.variable == name]
            is_number = is_numeric(values)
            is_factor = not is_number or name in factors or any(encoding.levels for encoding in own)
            with problems.noted():
                if values.notna().all():
                    known.append(_complete_columns(values, counts, own, is_factor))
                    sources += [name] * len(known[-1])
                else:
                    variables.append(_variable(values, counts, own, is_factor, name in per_patient))
        problems.raise_any()
        return cls(counts, patient, np.vstack(known, dtype=np.float32), tuple(sources), tuple(variables))

    def without(self, names: Collection[str]) -> Self:
        """As if those columns had never been recorded."""
        kept = [place for place, source in enumerate(self.sources) if source not in names]
        return replace(
            self,
            known=self.known[kept],
            sources=tuple(self.sources[place] for place in kept),
            variables=tuple(variable for variable in self.variables if variable.name not in names),
        )

    def filled(self, drawn: Mapping[str, Ints], rows: Ints | slice = slice(None)) -> dict[str, pd.Categorical | Floats]:
        """Each column of `drawn` in those rows, with its gaps filled by the values that `drawn` indexes."""
        columns = {}
        for variable in (own for own in self.variables if own.name in drawn):
            code = variable.code.copy()
            code[variable.gaps] = drawn[variable.name]
            columns[variable.name] = variable.decoded(code[rows])
        return columns


def centred(columns: Floats, counts: Floats) -> Floats:
    """(columns, rows) with mean 0. Any but an indicator also gets SD 1, unless it is constant."""
    shares = counts / counts.sum()
    deviations = columns - (columns @ shares)[:, None]
    is_scaled = ~np.isin(columns, (0, 1)).all(axis=1) & (np.ptp(columns, axis=1) > 0)
    return deviations / np.where(is_scaled, np.sqrt(deviations**2 @ shares), 1)[:, None]


def _complete_columns(values: pd.Series, counts: Floats, encodings: Sequence[Encoding], is_factor: bool) -> Floats:
    if not is_factor:
        blocks = [encoding.columns(values).T for encoding in encodings] or [values.to_numpy(dtype=float)[None]]
        distinct = {column.tobytes(): column for block in blocks for column in block}
        return centred(np.array(list(distinct.values())), counts)
    code, levels = pd.factorize(values, sort=True)
    if len(levels) > MAX_LEVELS:
        raise InputError(
            f"{values.name!r} has {len(levels):,} levels, and imputation takes at most {MAX_LEVELS}. "
            "Group its values, or leave it out."
        )
    # With no reference level, a site that never recorded a column is imputed like the average site.
    first = 1 if len(levels) <= 2 else 0
    return centred((code == np.arange(first, len(levels))[:, None]).astype(float), counts)


def _variable(
    values: pd.Series, counts: Floats, encodings: Sequence[Encoding], is_factor: bool, per_patient: bool
) -> Variable:
    name = str(values.name)
    code, distinct = pd.factorize(values, sort=True)
    seen = np.bincount(code[code >= 0], counts[code >= 0]).astype(float)
    if seen.sum() < _FEWEST_OBSERVED:
        amount = f"fewer than {_FEWEST_OBSERVED} observed values" if seen.sum() else "no observed value"
        raise InputError(f"{name!r} has {amount}, so it cannot be imputed. Leave it out, {_OR_DROP}.")
    if is_factor and len(distinct) > _MOST_LEVELS:
        raise InputError(
            f"{name!r} has gaps and {len(distinct):,} levels; at most {_MOST_LEVELS} can be imputed. "
            f"Group its values, {_OR_DROP}."
        )
    columns: Floats
    if len(distinct) == 1:
        columns = np.zeros((1, 1))
    elif is_factor or len(distinct) == 2:
        columns = np.eye(len(distinct))[1:]
    else:
        columns = np.empty((1, len(distinct)))
        columns[0, code[code >= 0]] = _on_scale(values.dropna(), encodings)
        columns = centred(columns, seen)
    code = code.astype(np.int32)
    return Variable(name, distinct.to_numpy(), seen, code, columns.astype(np.float32), is_factor, per_patient)


def _on_scale(values: pd.Series, encodings: Sequence[Encoding]) -> Floats:
    scaled = [encoding.term for encoding in encodings if encoding.term.transform in _SCALES]
    return transformed(scaled[0], values) if scaled else values.to_numpy(dtype=float)
