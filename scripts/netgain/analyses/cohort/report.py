"""The cohort in the report."""

from dataclasses import dataclass

import pandas as pd

from netgain.analyses.cohort.report_join import Joins
from netgain.labels import capital, rows, the_outcome
from netgain.report.missing import AT_RANDOM, Missing
from netgain.report.parts import Listing, ReportSettings, Results, Section, number, percent, relabel

_STEPS = {
    "rows_read": "Rows read",
    "incomplete": "Removed: outcome or a predictor missing",
    "twins_removed": "Removed: a row without the event, of an admission that had it",
    "duplicates_removed": "Removed: exact duplicate",
    "patients": "Patients",
    "events": "Events",
    "imputed": "Analysed with a predictor imputed",
}


@dataclass(frozen=True)
class CohortReportSettings(ReportSettings):
    """The columns of ids, and what is done with `incomplete` rows."""

    patient: str | None
    admission: str | None
    incomplete: str


SETTINGS = CohortReportSettings


def _verdict(count: pd.Series, about: str, horizon: str | None, *, by_patient: bool) -> str:
    if pd.isna(count["patients"]):
        return "Too few patients remain for their number to be shown."
    whose = f" of {number(count['patients'])} patients" if by_patient else ""
    size = f"{about}{number(count['admissions'])} {rows('admissions' if by_patient else 'rows')}{whose} remain."
    if pd.isna(count["events"]):
        return f"{size} Too few had the outcome, or were free of it, for their number to be shown."
    if horizon:  # a share would count those who were lost as event-free
        return f"{size} {about}{number(count['events'])} were seen to have {the_outcome()} by {horizon}."
    share = percent(count["events"] / count["admissions"], 2)
    return f"{size} {about}{number(count['events'])} ({share}) had {the_outcome()}."


def section(results: Results[CohortReportSettings]) -> Section:
    flow = results.table("flow")
    count = flow.set_index("step")["count"]
    cautions = ["Pseudonymised is not anonymous. Have the results checked before they leave your institution."]
    warnings = results.table("warnings", text=["warning"])
    is_alarm = warnings["alarm"].astype(bool)
    missing = Missing(results)
    imputes = "imputed" in count
    cautions[:0] = [*warnings["warning"][~is_alarm], *[AT_RANDOM] * len(missing.summary)]
    if results.settings.incomplete == "impute":
        flow = flow.replace({"step": {"incomplete": "Removed: outcome missing"}})
    by_patient = bool(results.settings.patient)
    if (lost := count["incomplete"]) > 0:
        share = percent(lost / count["rows_read"], 2)
        cautions.insert(
            0, f"{number(lost)} rows ({share}) were incomplete and left out; they may differ from the rest."
        )
    if results.horizon:
        flow = flow.replace({"step": {"twins_removed": "Removed: another account of an admission's follow-up"}})
    if not by_patient:
        cautions.append("No patient column is set, so every row counts as a different patient.")
        flow = flow[flow["step"] != "patients"]
    unit = rows("admissions" if by_patient else "rows")
    flow = flow.replace({"step": {"admissions": f"{capital(unit)} analysed"}})
    joins = Joins(results)
    used = results.table("columns", text=["column"]).query("treatment != 'dropped'")
    return Section(
        title="Cohort",
        verdict=_verdict(count, "About " * results.rounded, results.horizon, by_patient=by_patient),
        exhibits=[
            Listing(
                "flow",
                relabel(flow.replace({"step": _STEPS}), step="Step", count="Count"),
                f"From the export to the cohort. {results.rounding_note}".strip(),
                key=True,
            ),
            Listing(
                "admissions_per_patient",
                relabel(
                    results.table("admissions_per_patient", text=["admissions"])[: None if by_patient else 0],
                    admissions=capital(unit),
                    patients="Patients",
                ),
                f"Patients by their number of {unit}.",
            ),
            Listing(
                "predictors",
                relabel(
                    results.table("predictors", text=["predictor"]).replace({"kind": {"yes_no": "yes/no"}}),
                    predictor="Predictor",
                    kind="Read as",
                    distinct="Distinct values",
                ),
                "How each predictor was read.",
            ),
            Listing(
                "columns",
                relabel(used, column="Column", treatment="Treatment"),
                "The only columns that left the reading step.",
                verbatim=["Column"],
            ),
            *joins.exhibits(),
            *missing.exhibits(),
        ],
        paper=[results.picture("flow", f"From the export to the cohort. {results.rounding_note}".strip())],
        cautions=[*joins.cautions(), *cautions],
        alarms=list(warnings["warning"][is_alarm]),
        methods=_methods(set(used["treatment"]), merged=bool(results.settings.admission), imputes=imputes)
        + joins.methods()
        + "".join(f" {sentence}" for sentence in missing.how_imputed()),
    )


def _methods(treatments: set[str], *, merged: bool, imputes: bool) -> str:
    """Only what this run did."""
    text = f"Rows with the outcome{'' if imputes else ' and every predictor'} were included."
    if merged and "follow-up time" in treatments:
        text += " Of the rows of one admission, that with the earliest event or else the longest follow-up was kept."
    elif merged:
        text += " Rows of one admission were collapsed into one, counted as an event if any was."
    if "code" in treatments:
        text += " Identifiers were replaced by keyed hashes (HMAC-SHA-256)."
    if "year" in treatments:
        text += " Dates were reduced to their year."
    return text
