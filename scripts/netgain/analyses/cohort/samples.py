"""The cohort as the rows and samples that fits and measures work on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from netgain.analyses.cohort.admissions import Cohort
from netgain.core.named_arrays import is_numeric
from netgain.errors import InputError
from netgain.limits import MAX_LEVELS
from netgain.outcomes.ordinal import Ordinal
from netgain.sample.follow_up import Timing
from netgain.sample.gap_tables import categories_among
from netgain.sample.reading import Wanted
from netgain.sample.rows import Rows
from netgain.sample.sample import Sample


def cohort_sample(cohort: Cohort, *, by_patient: bool = True) -> Sample:
    """The admissions with their predictors. Without `by_patient`, each counts as a patient of its own."""
    if cohort.imputed:
        return cohort.imputed.sample if by_patient else replace(cohort.imputed.sample, patient=None)
    outcome = cohort.timed or Ordinal("outcome", cohort.outcome)
    return Sample.of_complete(cohort.predictors, outcome, cohort.patient if by_patient else None)


def sample_with_twins(cohort: Cohort) -> Sample:
    """The export's rows before twins and duplicates were merged."""
    if cohort.timed:  # its twins are no rows of their own, but other accounts of one follow-up
        return cohort_sample(cohort)
    admission, event = np.divmod(np.repeat(np.arange(cohort.rows.size), cohort.rows.ravel()), 2)
    merged = cohort_sample(cohort)
    data = merged.data.take(admission).reset_index(drop=True)
    return Sample.of_complete(data, Ordinal("outcome", event), cohort.patient[admission]).imputed_by(merged.imputing)


def cohort_rows(cohort: Cohort, wanted: Wanted) -> Rows:
    """The columns that an analysis on the cohort names: predictors, flags or kept columns, after the outcome."""
    outcome, *variables = wanted.values
    status = cohort.timed.follow_up.status if cohort.timed else cohort.outcome
    values = pd.DataFrame({outcome: status.astype(float)} | cohort_columns(cohort, variables))
    for name in wanted.risks:
        if not is_numeric(values[name]) or not values[name].dropna().between(0, 1).all():
            raise InputError(f"{name!r} is not a risk from 0 to 1 in every row of the cohort. For 5%, write 0.05.")
    subgroups = pd.DataFrame(cohort_columns(cohort, wanted.subgroups), index=values.index)
    timing = Timing(cohort.timed.follow_up.time, cohort.timed.endpoint) if cohort.timed else None
    return Rows(
        values,
        pd.Series(cohort.patient),
        subgroups,
        wanted.risks,
        sites=sites_among(cohort.kept, cohort.coded),
        timing=timing,
        origin=cohort.origin,
    )


def cohort_columns(cohort: Cohort, names: Sequence[str]) -> dict[str, pd.Series]:
    predictors = cohort.predictors
    columns = {}
    for name in names:
        if name in cohort.profiles:
            columns[name] = predictors[name]
        else:
            columns[name] = cohort.flags[name].astype(float) if name in cohort.flags else cohort.kept[name]
    return columns


def sites_among(kept: pd.DataFrame, coded: Sequence[str]) -> pd.DataFrame:
    """The kept columns that put rows in groups. A code is never shown, so its groups go by their rank in size."""
    names = {}
    for name in (name for name in coded if kept[name].nunique() <= MAX_LEVELS):
        ranked = kept[name].value_counts().index
        names[name] = kept[name].map({code: f"group {rank} by size" for rank, code in enumerate(ranked, 1)})
    return pd.DataFrame(categories_among(kept.drop(columns=list(coded)).assign(**names)))
