"""The forest plot of each term's studies, and the review's PRISMA flow diagram."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import ndtri

from netgain.analyses.evidence.options import PRIMARY
from netgain.analyses.evidence.prisma import stages
from netgain.figures.flow import flow_diagram
from netgain.figures.forest import forest
from netgain.figures.style import nothing_to_show

MAX_STUDY_LINES = 60
_FEWEST_LINES = 3  # fewer would be stretched to fill the figure, and push the header off it
_LABEL_WIDTH = 36
_AXIS_LIMITS = (0.05, 20)


def terms_in_full(pooled: pd.DataFrame) -> list[str]:
    """The terms whose studies fit on the plot, those with the fewest first."""
    ordered = pooled.sort_values("k", kind="stable")
    return list(ordered["term"][ordered["k"].cumsum() <= MAX_STUDY_LINES])


def forest_plot(study_effects: pd.DataFrame, pooled: pd.DataFrame, interval: float) -> Figure:
    """For each term of the primary scenario, its pooled odds ratio per copy above those of its studies."""
    pooled, studies = (table[table["scenario"] == PRIMARY] for table in (pooled, study_effects))
    if not pooled["k"].any():
        return nothing_to_show("No study is eligible in the primary scenario.")
    spread = ndtri((1 + interval) / 2) * np.array([0, -1, 1])
    shown = terms_in_full(pooled)
    lines = []
    for term in pooled.to_dict("records"):
        count = f"{term['k'] or 'no'} stud{'y' if term['k'] == 1 else 'ies'}"
        lines.append((f"{_cut(term['term'])}: {count}", "", "pooled", term["or"], term["or_lower"], term["or_upper"]))
        for study in studies[(studies["term"] == term["term"]) & (term["term"] in shown)].itertuples():
            label = f"    {_cut(study.label)}{' (HR)' * (study.measure == 'HR')}"
            ratio, lower, upper = np.exp(np.clip(study.beta + spread * study.se_beta, -30, 30))
            lines.append((label, _cut(study.rsid), "study", ratio, lower, upper))
    lines += [("", "", "study", np.nan, np.nan, np.nan)] * (_FEWEST_LINES - len(lines))
    rows = pd.DataFrame(lines, columns=["label", "snp", "kind", "estimate", "lower", "upper"])
    numbers = [
        "" if np.isnan(estimate) else f"{_ratio(estimate)} ({_ratio(lower)} to {_ratio(upper)})"
        for estimate, lower, upper in rows[["estimate", "lower", "upper"]].to_numpy()
    ]
    # The axis holds every estimate and diamond; a study's very wide interval is cut.
    whole = [1, *rows["estimate"], *pooled["or_lower"], *pooled["or_upper"]]
    low = np.nanmin([max(rows["lower"].min(), _AXIS_LIMITS[0]), *whole])
    high = np.nanmax([min(rows["upper"].max(), _AXIS_LIMITS[1]), *whole])
    figure = forest(
        rows,
        left={"Term and study": list(rows["label"]), "SNP": list(rows["snp"])},
        right={f"Odds ratio ({100 * interval:.4g}%)": numbers},
        xlabel="Odds ratio per copy",
        reference=1,
        log=True,
        limits=(low / 1.1, high * 1.1),
    )
    for row in np.flatnonzero(rows["kind"] == "pooled")[1:]:
        figure.axes[0].axhline(row - 0.5, color=mpl.rcParams["grid.color"], linewidth=0.8, zorder=0)
    return figure


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LABEL_WIDTH else f"{text[: _LABEL_WIDTH - 1]}…"


def _ratio(value: float) -> str:
    return "<0.01" if value < 0.01 else f"{value:.2f}" if value < 100 else ">100"


def prisma_flow(flow: pd.DataFrame) -> Figure:
    return nothing_to_show("The table of the flow has no lines.") if flow.empty else flow_diagram(stages(flow))
