"""A panel's markers as the cohort has them, and their score under the layer's weights."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.cohort.samples import cohort_columns
from netgain.analyses.layer.link import Link
from netgain.analyses.layer.rows import where
from netgain.core.arrays import Floats
from netgain.errors import InputError
from netgain.regression.design import transformed
from netgain.regression.formula import parse_formula


def measured_values(cohort: Cohort, text: str, key: str) -> Floats:
    """A column, or an expression of one, in each admission; NaN where it is missing."""
    (term,) = parse_formula(text).terms
    column = cohort_columns(cohort, [term.variable])[term.variable]
    values = np.full(len(column), np.nan)
    known = column.notna().to_numpy()
    try:
        values[known] = transformed(term, column[known])
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
    return values


def with_score(cohort: Cohort, link: Link, tables: Mapping[str, pd.DataFrame]) -> Cohort:
    """The cohort with the column `link.score`: each marker times its median conditional effect in `tables`.

    A normal marker's effect is per SD, which is that of the admissions that have it.
    """
    terms = where(tables["terms"], **{key: link.variant[key] for key in ("panel", "effects", "population")})
    score = np.zeros(len(cohort.outcome))
    for term in terms.drop_duplicates("term").to_dict("records"):
        key = f"layer.terms.{term['term']}"
        values = measured_values(cohort, link.columns[term["term"]], key)
        known = values[~np.isnan(values)]
        most = {"yes_no": 1, "genotype": 2}.get(term["kind"])
        if not len(known) or (not np.ptp(known) and not most):
            raise InputError(f"{key}: its column is empty or the same in every admission. Check {key}.column.")
        if most and (known.min() < 0 or known.max() > most):
            raise InputError(f"{key}: its column has values outside 0 to {most}, so its weight does not apply to them.")
        score += term["conditional"] * values / (1 if most else known.std(ddof=1))
    return replace(cohort, kept=cohort.kept.assign(**{str(link.score): score}))
