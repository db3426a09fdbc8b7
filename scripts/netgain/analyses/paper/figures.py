"""The forest plot of odds or hazard ratios, and the flow diagrams."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from netgain.analyses.paper.flow import cohort_stages, sample_stages
from netgain.analyses.paper.ratios import step_words
from netgain.figures.flow import flow_diagram
from netgain.figures.forest import forest
from netgain.figures.style import nothing_to_show, words

_MOST_ROWS = 60
_WIDEST_RATIO = 100
_CAUSES = {"event": "Event", "competing": "Competing"}


def ratios(table: pd.DataFrame, interval: float) -> Figure:
    """Of every model and cause, or of the first 60 rows."""
    column = "hazard_ratio" if "hazard_ratio" in table else "odds_ratio"
    if table[column].isna().all():
        return nothing_to_show(f"There is no {words(column)} to show.")
    rows = table[:_MOST_ROWS].rename(columns={column: "estimate"})
    left = {}
    if rows["model"].nunique() > 1:
        left["Model"] = rows["model"].map(words).where(~rows["model"].duplicated(), "").tolist()
    if "cause" in rows and rows["cause"].nunique() > 1:
        left["Cause"] = rows["cause"].map(_CAUSES).where(~rows.duplicated(["model", "cause"]), "").tolist()
    left["Variable"] = [f"{words(row.variable, 200)}: {step_words(row)}" for row in rows.itertuples()]
    shown = [
        "–" if np.isnan(estimate) else f"{estimate:.3g} ({lower:.3g} to {upper:.3g})"
        for estimate, lower, upper in rows[["estimate", "lower", "upper"]].to_numpy(dtype=float)
    ]
    low = max(min(0.9, 0.9 * rows["lower"].min()), 1 / _WIDEST_RATIO)
    high = min(max(1.1, 1.1 * rows["upper"].max()), _WIDEST_RATIO)
    return forest(
        rows,
        left=left,
        right={f"Ratio ({100 * interval:g}% interval)": shown},
        xlabel=words(column).capitalize(),
        reference=1,
        log=True,
        limits=(low, high),
    )


def cohort_flow(flow: pd.DataFrame, *, by_patient: bool, imputes: bool) -> Figure:
    return flow_diagram(cohort_stages(flow, by_patient=by_patient, imputes=imputes))


def sample_flow(samples: pd.DataFrame) -> Figure:
    return flow_diagram(sample_stages(samples))
