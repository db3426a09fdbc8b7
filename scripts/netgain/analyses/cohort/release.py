"""What the columns of the cohort's tables are."""

import numpy as np
import pandas as pd

from netgain.release.declaration import Declaration
from netgain.release.missing import GAP_TABLES
from netgain.release.recipes import distinct_values_rounded
from netgain.release.rounding import rounded_counts, significant


def _mark_blanks(profiles: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    return profiles.assign(suppressed=profiles["admissions"].between(0, min_cell, inclusive="neither"))


def _pool_the_top(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """The last row would show the most admissions that anyone has, so it is pooled downwards until it is large."""
    at_least = np.cumsum(table["patients"].to_numpy()[::-1])[::-1]
    rows = max(1, int(np.sum(at_least >= min_cell)))
    if rows == len(table):
        return table
    top = pd.DataFrame({"admissions": [f"{rows}+"], "patients": at_least[rows - 1]})
    return pd.concat([table[: rows - 1], top], ignore_index=True)


def _coarse_genotypes(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """A frequency gives the count of alleles, and with it three digits of the exact test give those of genotypes."""
    called = rounded_counts(table["called"], min_cell)
    alleles = rounded_counts(2 * table["called"] * table["frequency"], min_cell)
    return table.assign(
        call_rate=called / np.maximum(rounded_counts(table["patients"], min_cell), min_cell),
        frequency=np.minimum(alleles / np.maximum(2 * called, min_cell), 1),
        hwe_p=significant(table["hwe_p"], 1),
        _patients=table["called"],
    )


TABLES = {
    "flow": Declaration(labels="step", counts="count", by="step", event_rows="events"),
    **GAP_TABLES,
    "warnings": Declaration(notes="warning", labels="alarm"),
    "columns": Declaration(labels="column treatment"),
    "predictors": Declaration(labels="predictor kind distinct", prepare=distinct_values_rounded),
    "profiles": Declaration(labels="*", counts="admissions", prepare=_mark_blanks),
    "admissions_per_patient": Declaration(labels="admissions", counts="patients", prepare=_pool_the_top),
    "checks": Declaration(labels="check passed", counts="expected found", by="check", event_rows="events"),
    "joins": Declaration(labels="join by", counts="*_ids matched unmatched_*"),
    "genotypes": Declaration(
        labels="join term snp *_allele expected_frequency",
        counts="patients called",
        descriptives="call_rate frequency hwe_p",
        findings="strand concern",
        prepare=_coarse_genotypes,
    ),
}
