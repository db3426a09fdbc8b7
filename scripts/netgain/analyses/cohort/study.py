"""The cohort section from end to end, shared by its step and by `netgain check`."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from netgain.analyses.cohort import checks, tables
from netgain.analyses.cohort.admissions import Cohort, include
from netgain.analyses.cohort.doubts import warnings_table
from netgain.analyses.cohort.extract import Extract, extract
from netgain.analyses.cohort.gaps import cohort_gap_tables, cohort_gap_warnings, imputed
from netgain.analyses.cohort.join import read_joined
from netgain.analyses.cohort.settings_typed import CohortSettings, SecondFile
from netgain.core.frames import Tables
from netgain.imputation.tables import by_sample
from netgain.sample.follow_up import checked_follow_up
from netgain.sample.reading import likely_ids
from netgain.sample.sample import DEVELOPMENT
from netgain.tables.table import Reader


@dataclass(frozen=True)
class Prepared:
    """Every row of the export without its identifiers, the admissions that are analysed, and the tables by name."""

    extract: Extract
    cohort: Cohort
    tables: Tables


def prepare_cohort(settings: CohortSettings, read: Reader, key: bytes) -> Prepared:
    """Read, pseudonymise, include, impute and check the export.

    Parameters
    ----------
    key
        The secret behind the pseudonyms. Nothing in the cohort or its tables depends on it.

    Raises
    ------
    InputError
        For a cell that could be misread, or a failed check of `settings.expect` or `settings.reconcile`.
    """
    joined = read_joined(settings, read)
    extracted = extract(joined.table, settings, key)
    ids = [] if settings.patient else likely_ids(settings.data, joined.table, read)
    joined = replace(joined, table=replace(joined.table, stored={}))  # the cells take more memory than all the rest
    cohort = include(extracted)
    doubts = checked_follow_up(cohort.timed.follow_up, cohort.timed.endpoint, fitted=True) if cohort.timed else []
    checked = [checks.check_counts(checks.counted_flow(extracted, cohort.flow, settings.expect), settings.expect)]
    if settings.reconcile:
        checked.append(_reconciled(settings, settings.reconcile, joined.columns, read, key))
    cohort = imputed(cohort, settings)
    gaps = cohort_gap_tables(extracted, cohort, settings.outcome)
    doubts = [*doubts, *cohort_gap_warnings(gaps, cohort, settings.formula)]
    published = {
        **by_sample({DEVELOPMENT: gaps}),
        "warnings": warnings_table(extracted, cohort, ids, doubts),
        "flow": tables.flow_table(cohort.flow),
        "columns": tables.columns_table(joined.table, settings.treatments),
        "predictors": tables.predictors_table(cohort),
        "profiles": tables.profiles_table(cohort),
        "admissions_per_patient": tables.admissions_per_patient(cohort),
        "checks": pd.concat(checked),
        "joins": joined.counts,
        "genotypes": joined.genotypes,
    }
    return Prepared(extracted, cohort, published)


def _reconciled(
    settings: CohortSettings, second: SecondFile, joined: Collection[str], read: Reader, key: bytes
) -> pd.DataFrame:
    """Both files are read for their ids, outcome and predictors alone, less the columns that were `joined`."""
    predictors = {name: column for name, column in settings.predictors.items() if column not in joined}
    bare = replace(settings, date=None, flags={}, keep={}, predictors=predictors, incomplete="drop")
    if second.id:
        bare = replace(bare, patient=None, admission=second.id)
    files = (read(path, list(bare.treatments)) for path in (settings.data, second.data))
    return checks.reconcile(*(extract(file, bare, key) for file in files))
