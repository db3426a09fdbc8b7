"""The tables and warnings about one sample's gaps."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats, Ints
from netgain.core.frames import Tables
from netgain.core.named_arrays import complete_rows, is_numeric
from netgain.errors import InputError, listing
from netgain.imputation.tables import imputation_tables, missing_tables
from netgain.regression.design import Design
from netgain.sample.rows import Coding, Rows
from netgain.sample.sample import Sample

_FEW_VALUES = 12


def gap_tables(rows: Rows, coding: Coding, sample: Sample, *, fitted: bool) -> Tables:
    """Of the `sample` that was made from `rows`. Unless models are `fitted` to it, its scoring sets are described."""
    if complete_rows(rows.values, rows.values.columns).all():
        return {}
    predictors = rows.values.drop(columns=coding.outcome)
    groups = categories_among(predictors, coding.levels)
    for further in (rows.subgroups, rows.sites):
        groups |= {} if further is None else {name: values.array for name, values in further.items()}
    patient = None if rows.patient is None else pd.factorize(rows.patient)[0]
    return tables_of(rows.values, _events(rows, coding, sample), pd.DataFrame(groups), patient, sample, fitted=fitted)


def tables_of(
    frame: pd.DataFrame, event: Floats, groups: pd.DataFrame, patient: Ints | None, sample: Sample, *, fitted: bool
) -> Tables:
    """`frame` has every row that was read, and `event`, `groups` and `patient` describe those."""
    patient = np.arange(len(frame)) if patient is None else patient
    tables = missing_tables(frame, event, _methods(sample), groups, patient)
    if sample.imputing and (completions := sample.cells.completions):
        sets = completions.fitting if fitted else completions.scoring(completions.read)
        tables |= imputation_tables(completions, sets, sample.imputing.incomplete(sample.data))
    return tables


def categories_among(frame: pd.DataFrame, factors: Collection[str] = ()) -> dict[object, object]:
    """The columns that put rows in a few groups."""
    return {
        name: values.array
        for name, values in frame.items()
        if name in factors or not is_numeric(values) or values.nunique() <= _FEW_VALUES
    }


def flattened(sample: Sample, designs: Iterable[Design]) -> Iterator[str]:
    """Imputation is linear, so it pulls an incomplete variable's curves and interactions towards none."""
    if sample.imputing is None:
        return
    shaped = [
        variable
        for design in designs
        for column in design.columns
        for variable in sorted(column.variables if len(column.parts) > 1 else design.curved(column))
    ]
    if names := [repr(name) for name in dict.fromkeys(shaped) if sample.data[name].isna().any()]:
        yield f"Imputation is linear, so the curve or interaction of {listing(names)} may come out too flat."


def _methods(sample: Sample) -> dict[str, str]:
    """A column that needs no chain, though rows with its gaps were used, got them from the patient's other rows."""
    completions = sample.cells.completions if sample.imputing else None
    methods = {variable.name: variable.method for variable in completions.gaps.variables} if completions else {}
    used = sample.everyone[sample.complete]
    return {
        name: "copied" if name in sample.data else "not_needed" for name in used.columns if used[name].isna().any()
    } | methods


def _events(rows: Rows, coding: Coding, sample: Sample) -> Floats:
    """Each row's event, where its outcome is known, whether or not the row is used."""
    known = sample
    if rows.values[coding.outcome].count() > len(sample):
        alone = replace(rows, values=rows.values[[coding.outcome]], patient=None, subgroups=None, risk_columns=())
        with suppress(InputError):  # a level of the outcome that only dropped rows have
            known = Sample.of(alone, replace(coding, imputing=None, prevalence=None), like=sample)
    event = np.full(len(rows.values), np.nan)
    event[known.complete] = known.outcome.event
    return event
