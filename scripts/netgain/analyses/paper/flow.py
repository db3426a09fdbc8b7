"""The boxes of a flow diagram, from the table that counts the rows."""

import pandas as pd

from netgain import labels
from netgain.core.stages import Stage

_REMOVED = {
    "twins_removed": "Another row of the same admission",
    "duplicates_removed": "Exact duplicate",
}


def cohort_stages(flow: pd.DataFrame, *, by_patient: bool, imputes: bool) -> list[Stage]:
    """From the cohort's flow.csv."""
    count = flow.set_index("step")["count"]
    reasons = {"incomplete": "Outcome missing" if imputes else "Outcome or a predictor missing", **_REMOVED}
    removed = [(reason, count[step]) for step, reason in reasons.items() if count[step] != 0]
    details = [("Patients", count["patients"])] * by_patient + [("Events", count["events"])]
    if count.get("imputed", 0) != 0:
        details.append(("With a predictor imputed", count["imputed"]))
    unit = labels.capital(labels.rows("admissions" if by_patient else "rows"))
    return [
        Stage("Export", "Rows read", count["rows_read"], [], removed),
        Stage("Cohort", f"{unit} analysed", count["admissions"], details),
    ]


def sample_stages(samples: pd.DataFrame) -> list[Stage]:
    """From an analysis's samples.csv: a separate flow for each sample."""
    unit = labels.capital(labels.rows())
    stages = []
    for _, row in samples.iterrows():
        phase = labels.capital(labels.bare(labels.sample(row["sample"])))
        removed = [("A needed value is missing", row["n_dropped"])] * bool(row["n_dropped"] != 0)
        details = [("Patients", row["patients"])] * bool(row["repeated"]) + [("Events", row["events"])]
        stages.append(Stage(phase, f"{unit} available", row["rows_read"], [], removed))
        stages.append(Stage(phase, f"{unit} analysed", row["n"], details, is_last=True))
    return stages
