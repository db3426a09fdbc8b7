"""The forest plot of odds or hazard ratios, and the flow diagrams."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from netgain.analyses.paper.flow import cohort_stages, sample_stages
from netgain.analyses.paper.ratios import step_words
from netgain.figures.flow import flow_diagram
from netgain.figures.forest import forest, under_headings, with_limits
from netgain.figures.settings import FigureSettings
from netgain.figures.style import nothing_to_show, words
from netgain.labels import bare, capital, model

_MOST_ROWS = 60
_WIDEST_RATIO = 100
_CAUSES = {"event": "the event", "competing": "the competing cause"}


@dataclass(frozen=True)
class CohortFigureSettings(FigureSettings):
    """The cohort's column of patients, and what is done with `incomplete` rows."""

    patient: str | None
    incomplete: str


def ratios(table: pd.DataFrame, inputs: pd.DataFrame, interval: float) -> Figure:
    """Of every model and cause, or of the first 60 rows."""
    column = "hazard_ratio" if "hazard_ratio" in table else "odds_ratio"
    if table[column].isna().all():
        return nothing_to_show(f"There is no {words(column)} to show.")
    rows = table[:_MOST_ROWS].rename(columns={column: "estimate"})
    steps = zip(rows["variable"], step_words(rows, inputs), strict=True)
    rows = rows.assign(
        step=[f"{capital(words(variable, 200))}: {step}" for variable, step in steps],
        text=[with_limits(*row) or "–" for row in rows[["estimate", "lower", "upper"]].to_numpy(dtype=float)],
    )
    headings = [capital(bare(model(name))) for name in rows["model"]]
    if "cause" in rows and rows["cause"].nunique() > 1:
        headings = [f"{name}: {_CAUSES[cause]}" for name, cause in zip(headings, rows["cause"], strict=True)]
    if len(set(headings)) > 1:
        rows = under_headings(rows, headings)
    low = max(min(0.9, 0.9 * rows["lower"].min()), 1 / _WIDEST_RATIO)
    high = min(max(1.1, 1.1 * rows["upper"].max()), _WIDEST_RATIO)
    return forest(
        rows,
        left={"Variable": rows["step"].tolist()},
        right={f"Ratio ({100 * interval:g}% interval)": rows["text"].tolist()},
        xlabel=words(column).capitalize(),
        reference=1,
        log=True,
        limits=(low, high),
    )


def cohort_flow(flow: pd.DataFrame, *, by_patient: bool, imputes: bool) -> Figure:
    return flow_diagram(cohort_stages(flow, by_patient=by_patient, imputes=imputes))


def sample_flow(samples: pd.DataFrame) -> Figure:
    return flow_diagram(sample_stages(samples))
