"""The cohort's gaps: its imputation, the whole profiles that follow, and the tables of what is missing."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from netgain.analyses.cohort.admissions import Cohort, Imputed, gaps_shared, ranks
from netgain.analyses.cohort.extract import Extract
from netgain.analyses.cohort.samples import cohort_columns, cohort_sample, sites_among
from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.core.frames import Tables
from netgain.errors import InputError
from netgain.imputation.tables import gap_warnings
from netgain.regression.design import Design
from netgain.regression.formula import Term, parse_formula
from netgain.sample.gap_tables import categories_among, flattened, tables_of
from netgain.sample.imputing import Imputing
from netgain.sample.sample import Sample

_MOST_IMPUTED_ROWS = 200_000


def imputed(cohort: Cohort, settings: CohortSettings) -> Cohort:
    """The cohort with its gaps imputed, if it has any."""
    observed = cohort.predictors
    if settings.imputing is None or observed.notna().all(axis=None):
        return cohort
    formula = parse_formula(settings.formula or "1")
    # Given equations and later sections may read any predictor, whether or not the formula has it.
    terms = [
        *formula.terms,
        *formula.offsets,
        *(Term(name) for name in observed.columns if name not in formula.variables),
    ]
    try:
        plan = Imputing.of(settings.imputing, terms, factors=cohort.coded)
        plain = cohort_sample(cohort)
        data = plain.data.assign(**cohort_columns(cohort, plan.auxiliary))
        sample = replace(plain, everyone=data).with_data(data).imputed_by(plan)
        return _with_whole_profiles(cohort, sample)
    except InputError as error:
        raise InputError("\n".join(f"cohort: {line}" for line in str(error).splitlines())) from None


def cohort_gap_tables(extract: Extract, cohort: Cohort, outcome: str) -> Tables:
    """Of the export's rows, once those of one admission have shared their values. `outcome` names that column."""
    if extract.predictors.notna().all(axis=None) and not np.isnan(extract.outcome).any():
        return {}
    extract = gaps_shared(extract)
    frame = extract.predictors.assign(**{outcome: extract.outcome})[[outcome, *extract.predictors]]
    sites = sites_among(extract.kept, extract.coded)
    groups = pd.DataFrame(categories_among(extract.predictors) | categories_among(sites))
    patient = pd.factorize(extract.ids["patient"])[0] if "patient" in extract.ids else None
    return tables_of(frame, extract.outcome, groups, patient, cohort_sample(cohort), fitted=True)


def cohort_gap_warnings(tables: Tables, cohort: Cohort, formula: str | None) -> list[str]:
    warnings = list(gap_warnings(tables))
    if cohort.imputed and formula:
        with suppress(InputError):  # a formula that cannot be built is for the baseline to report
            warnings += flattened(cohort.imputed.sample, [Design.build(parse_formula(formula), cohort.predictors)])
    return warnings


def _with_whole_profiles(cohort: Cohort, sample: Sample) -> Cohort:
    """The profiles become those of the sets imputed with the outcome. A large cohort needs only the first few sets."""
    names = list(cohort.profiles)
    cells = sample.cells
    lacking = np.flatnonzero(cells.data[names].isna().any(axis=1))
    whole = np.setdiff1d(np.arange(len(cells)), lacking)
    sets = islice(cells.completed(), max(1, _MOST_IMPUTED_ROWS // max(len(lacking), 1)))
    drawn = [own.data[names].take(lacking).astype(cohort.profiles.dtypes) for own in sets]
    rows = pd.concat([cells.data[names].take(whole), *drawn], ignore_index=True)
    rank = ranks(rows[names[::-1]])
    profile = np.empty((len(drawn), len(cells)), dtype=np.int32)
    profile[:, whole] = rank[: len(whole)]
    profile[:, lacking] = rank[len(whole) :].reshape(len(drawn), -1)
    profiles = rows.take(np.unique(rank, return_index=True)[1]).reset_index(drop=True)
    flow = cohort.flow | {"imputed": int(cohort.predictors.isna().any(axis=1).sum())}
    found = Imputed(cohort.predictors, sample, profile)
    return replace(cohort, profiles=profiles, profile=profile[0][cells.cell].astype(np.int64), imputed=found, flow=flow)
