"""The tables that describe the cohort."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from netgain.analyses.cohort.admissions import Cohort
from netgain.core.profiles import all_profiles, profile_index
from netgain.limits import MAX_ENUMERATED_PREDICTORS
from netgain.tables.table import Table

_TOP_CATEGORY = 8


def flow_table(flow: Mapping[str, int]) -> pd.DataFrame:
    table = pd.DataFrame({"step": list(flow), "count": list(flow.values())})
    return table.assign(_non_events=np.where(table["step"] == "events", flow["admissions"] - flow["events"], np.nan))


def columns_table(table: Table, treatments: Mapping[str, str]) -> pd.DataFrame:
    used = {table.positions[column]: treatment for column, treatment in treatments.items()}
    rows = [(header, used.get(i, "dropped")) for i, header in enumerate(table.headers) if header]
    return pd.DataFrame(rows, columns=["column", "treatment"])


def predictors_table(cohort: Cohort) -> pd.DataFrame:
    """How each predictor was read."""
    kinds = {name: "number" if values.dtype == float else "factor" for name, values in cohort.profiles.items()}
    kinds |= dict.fromkeys(cohort.yes_no_predictors, "yes_no")
    return pd.DataFrame(
        {"predictor": list(kinds), "kind": list(kinds.values()), "distinct": cohort.profiles.nunique().array}
    )


def _tabulated(cohort: Cohort) -> bool:
    return len(cohort.yes_no_predictors) == cohort.profiles.shape[1] <= MAX_ENUMERATED_PREDICTORS


def profiles_table(cohort: Cohort) -> pd.DataFrame:
    """Admissions in every yes/no profile. Finer profiles would be patients' rows, so they get no table."""
    names = list(cohort.profiles.columns)
    if not _tabulated(cohort):
        return pd.DataFrame(columns=[*names, "admissions", "suppressed"])
    table = all_profiles(names)
    counts = np.zeros(len(table), dtype=float if cohort.imputed else np.int64)
    counts[profile_index(cohort.profiles)] = cohort.per_profile()
    return table.assign(admissions=counts, suppressed=False)


def admissions_per_patient(cohort: Cohort) -> pd.DataFrame:
    """Patients by their number of admissions, with one row for eight or more."""
    sizes = np.bincount(cohort.patient)
    counts = np.bincount(np.minimum(sizes, _TOP_CATEGORY))[1:]
    labels = [str(size) for size in range(1, len(counts) + 1)]
    if sizes.max() > _TOP_CATEGORY:
        labels[-1] += "+"
    return pd.DataFrame({"admissions": labels, "patients": counts})
