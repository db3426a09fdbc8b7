"""The rows that an analysis uses, so that all its models see the same patients."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from netgain.core.arrays import Bools, Ints
from netgain.core.named_arrays import Array, Data, NamedArrays, Values, complete_rows, factorised, is_numeric
from netgain.errors import InputError, listing
from netgain.limits import MAX_LEVELS
from netgain.outcomes.ordinal import Ordinal
from netgain.outcomes.outcome import Outcome
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.sample.cells import Cells
from netgain.sample.follow_up import checked_follow_up
from netgain.sample.imputing import Imputing, with_completeness
from netgain.sample.levels import Levels, Spellings, checked_levels, event_cut
from netgain.sample.repeats import repeat_warnings
from netgain.sample.rows import Coding, Rows
from netgain.tables.cells import as_text

DEVELOPMENT = "development"
BLANK_SUBGROUP = "missing"
_FEW_ROWS = 5


@dataclass(frozen=True)
class Sample:
    """The rows of a table that can be used, with their outcome and patients.

    Attributes
    ----------
    everyone, complete
        Every row of the columns in use, the outcome's included, and which of them are used.
    columns
        The predictors and risk columns of the rows used. `data` is the same as a frame.
    patient
        Each row's patient, numbered from 0. None if no column names them.
    subgroups
        Labels to score by, as ordered categories.
    levels
        The order of each listed factor's levels, the outcome's included, without levels that have no row.
    imputing
        The plan, if `data` has gaps.
    """

    everyone: pd.DataFrame
    complete: Bools
    columns: NamedArrays
    outcome: Outcome
    patient: Ints | None = None
    subgroups: pd.DataFrame | None = None
    levels: dict[str, list[object]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    imputing: Imputing | None = None
    spellings: Spellings = field(default_factory=dict)

    @classmethod
    def of(cls, rows: Rows, coding: Coding, *, like: "Sample | None" = None) -> Self:
        """Drop or impute incomplete rows, and code the outcome. Validation samples are coded `like` the first."""
        frame = rows.values
        stated = {**coding.levels, **rows.levels}
        coding = replace(coding, outcome_levels=stated.pop(coding.outcome, coding.outcome_levels), levels=stated)
        everyone = NamedArrays.of(frame)
        complete = complete_rows(everyone, coding.imputing.required(everyone) if coding.imputing else everyone)
        used = everyone if complete.all() else NamedArrays.of(frame[complete])
        if not len(used):
            raise InputError(f"No row is complete. Leave out {frame.count().idxmin()!r}, which has the fewest values.")
        levels, warnings = _listed_levels(frame, used, coding)
        if like is not None:
            warnings = []  # a validation sample need not have every level
        observed = used[coding.outcome]
        outcome: Outcome
        if timing := rows.timing:
            outcome = TimeToEvent.of(coding.outcome, timing.time[complete], np.asarray(observed), timing.endpoint)
            warnings += checked_follow_up(outcome.follow_up, timing.endpoint, fitted=like is None)
        elif like is None:
            levels[coding.outcome], level = _coded(observed, levels.get(coding.outcome))
            outcome = _ordinal(observed, levels[coding.outcome], level, coding)
        else:
            outcome = _coded_like(used.frame[coding.outcome], like)
        subgroups = None if rows.subgroups is None else _subgroups(rows.subgroups, {**coding.levels, **levels})
        warnings += _rare_levels(used, levels)
        warnings += _vanished_levels(frame, subgroups, complete, levels)
        sample = cls(
            everyone=frame,
            complete=complete,
            columns=used.without([coding.outcome]),
            outcome=outcome,
            patient=None if rows.patient is None else _patient_numbers(rows.patient[complete]),
            subgroups=None if subgroups is None else subgroups[complete],
            levels=levels,
            warnings=warnings,
            spellings=rows.spellings,
        ).imputed_by(coding.imputing)
        if coding.prevalence and sample.cells.repeated:
            raise InputError(
                "decision.prevalence needs one row for each patient, but some have several. Keep one each."
            )
        if rows.patient is None:
            warnings += repeat_warnings(sample.cells, rows.likely_ids, rows.risk_columns)
        return sample

    @classmethod
    def of_complete(cls, data: pd.DataFrame, outcome: Outcome, patient: Ints | None = None) -> Self:
        """Rows that are already typed, coded and complete."""
        return cls(data, np.ones(len(data), dtype=bool), NamedArrays.of(data), outcome, patient)

    @property
    def data(self) -> pd.DataFrame:
        return self.columns.frame

    def with_data(self, data: Data) -> Self:
        return replace(self, columns=NamedArrays.of(data))

    def imputed_by(self, plan: Imputing | None) -> Self:
        """This sample under a plan for its gaps. If its predictors have none, nothing is imputed."""
        if plan is None:
            return self
        columns = plan.copied(self.columns, self.patient)
        incomplete = plan.incomplete(columns)
        if not incomplete.any():
            return replace(self, columns=columns.without(plan.auxiliary))
        subgroups = with_completeness(self.subgroups, incomplete, columns.index)
        return replace(self, columns=columns, subgroups=subgroups, imputing=plan)

    def complete_cases(self) -> Self:
        """Only the rows that have every predictor."""
        if self.imputing is None or self.subgroups is None:
            return self
        rows = np.flatnonzero(~self.imputing.incomplete(self.data))
        if not len(rows):
            raise InputError("No row is complete.")
        complete = np.zeros(len(self.complete), dtype=bool)
        complete[np.flatnonzero(self.complete)[rows]] = True
        return replace(
            self,
            complete=complete,
            columns=NamedArrays.of(self.data.take(rows)).without(self.imputing.auxiliary),
            outcome=self.outcome.take(rows),
            patient=None if self.patient is None else pd.factorize(self.patient[rows])[0],
            subgroups=self.subgroups.iloc[rows, :-1],
            imputing=None,
        )

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def dropped(self) -> int:
        return len(self.everyone) - len(self)

    @cached_property
    def cells(self) -> Cells:
        """The same sample with its equal rows merged. Every fit and every measure works on these."""
        if self.imputing:
            return self.imputing.cells(self.data, self.outcome, self.patient, self.subgroups, self.levels)
        return Cells.of(self.columns, self.outcome, self.patient, self.subgroups)


def _listed_levels(frame: pd.DataFrame, used: NamedArrays, coding: Coding) -> tuple[dict[str, list[object]], list[str]]:
    """The listed levels that some used row has, and a warning about the others."""
    listed = {name: (f"levels.{name}", given) for name, given in coding.levels.items() if name in frame}
    if coding.outcome_levels is not None:
        listed[coding.outcome] = ("outcome_levels", coding.outcome_levels)
    elif not is_numeric(used[coding.outcome]):
        raise InputError(
            f"The outcome {coding.outcome!r} is text, and alphabetical order is never assumed. "
            'List its values in outcome_levels, lowest first, such as ["No", "Yes"].'
        )
    kept = {}
    warnings = []
    for name, (key, given) in listed.items():
        order = checked_levels(frame[name], given, key)
        seen = set(pd.unique(used[name]))
        kept[name] = [value for value in order if value in seen]
        if unused := [repr(as_text(value)) for value in order if value not in seen]:
            warnings.append(f"{key}: no row used has {listing(unused)}, so it was dropped.")
    return kept, warnings


def _coded(values: Values, order: list[object] | None) -> tuple[list[object], Ints]:
    """The `order`, by default ascending, and each value's place in it."""
    codes, distinct = factorised(values)
    seen = distinct.tolist()
    order = order or sorted(seen)
    places = {value: place for place, value in enumerate(order)}
    return order, np.array([places[value] for value in seen]).take(codes)


def _ordinal(column: Array, order: list[object], level: Ints, coding: Coding) -> Ordinal:
    if not 2 <= len(order) <= MAX_LEVELS:
        raise InputError(
            f"The outcome {coding.outcome!r} has {len(order):,} level{'s' * (len(order) > 1)} in the rows used; it "
            f"needs from 2 to {MAX_LEVELS}. Check the column, or group its values."
        )
    outcome = Ordinal(coding.outcome, level, tuple(map(as_text, order)), event_cut(order, coding.event_level, column))
    return outcome.at_prevalence(coding.prevalence) if coding.prevalence else outcome


def _coded_like(column: pd.Series, like: Sample) -> Outcome:
    assert isinstance(like.outcome, Ordinal)
    order = checked_levels(column, like.levels[like.outcome.name], "the development data's outcome")
    return replace(like.outcome, level=_coded(column, order)[1])


def _patient_numbers(ids: pd.Series) -> Ints:
    if len(blank := ids.index[ids.isna()]):
        raise InputError(
            f"The patient column {ids.name!r} is empty in row{'s' * (len(blank) > 1)} {listing(blank)}. "
            "Every row used needs its patient's id."
        )
    return pd.factorize(ids)[0]


def _subgroups(columns: pd.DataFrame, levels: Levels) -> pd.DataFrame:
    """Each column as labels: in their listed order, or else ascending, and blank cells last."""
    labelled = {}
    for name, column in columns.items():
        codes, values = pd.factorize(column, sort=True)
        if len(values) > MAX_LEVELS:
            raise InputError(
                f"The subgroup column {name!r} has {len(values):,} values; the limit is {MAX_LEVELS}. Group them."
            )
        labels = [*map(as_text, values), BLANK_SUBGROUP]
        order = list(dict.fromkeys([*map(as_text, levels.get(str(name), ())), *labels]))
        positions = pd.Index(order).get_indexer(pd.Index(labels))
        labelled[name] = pd.Categorical.from_codes(positions[codes], pd.Index(order))
    return pd.DataFrame(labelled, index=columns.index)


def _rare_levels(used: NamedArrays, listed: Levels) -> Iterator[str]:
    for name in used:
        if name not in listed and not is_numeric(used[name]) and _fewest_rows(used[name]) < _FEW_ROWS:
            yield f"{name!r} has a level with very few rows. Check it for a misspelling, or merge it with another."


def _fewest_rows(column: Array) -> float:
    codes, distinct = factorised(column)
    return np.bincount(codes)[~pd.isna(distinct)].min(initial=_FEW_ROWS)


def _vanished_levels(
    frame: pd.DataFrame, subgroups: pd.DataFrame | None, complete: Bools, listed: Levels
) -> Iterator[str]:
    """A whole hospital may go with the incomplete rows, if it never recorded some column."""
    if complete.all():
        return
    columns = {name: column for name, column in frame.items() if name not in listed and not is_numeric(column)}
    columns |= {} if subgroups is None else dict(subgroups.items())
    for name, column in columns.items():
        lost = set(column[~complete].dropna().unique()) - set(column[complete].unique()) - {BLANK_SUBGROUP}
        if lost:
            yield f"{name!r}: no row used has {listing(map(repr, sorted(lost)), 12)}; all such rows are incomplete."
