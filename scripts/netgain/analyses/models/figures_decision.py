"""Decision curves of an analysis, and its gains against what would matter."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from netgain.analyses.models.figures import (
    MOST_ROWS,
    NO_COMPARISON,
    grid,
    model_words,
    pair_words,
    sample_words,
    title_width,
    where,
)
from netgain.analyses.models.settings_typed import CurveDisplay
from netgain.figures.decision import Curve, draw_curve, draw_decision_curves, threshold_axis
from netgain.figures.forest import forest, under_headings, with_limits
from netgain.figures.style import (
    TREAT_ALL,
    TREAT_NONE,
    VERMILION,
    legend_below,
    line,
    nothing_to_show,
    panels,
    percent_label,
)
from netgain.labels import group
from netgain.report.verdicts import targets

_POLICIES = {
    "opt_in": ("Against treating no one", "Net cases treated per 1,000"),
    "opt_out": ("Against treating everyone", "Net treatments avoided per 1,000"),
}
_DEFAULTS = {"all": TREAT_ALL, "none": TREAT_NONE}
_NO_CURVES = "Decision curves are off, or there are too few patients or events to show them."
_MOST_BANDS = 3
_MOST_SAMPLES = 4


def _span(table: pd.DataFrame, settings: CurveDisplay) -> tuple[float, float]:
    """`show`, or else up to the threshold at which no strategy finds a tenth of the events."""
    if settings.show:
        return settings.show[0], settings.show[1]
    useful = table["threshold"][(table["strategy"] != "all") & (table["sensitivity"] >= 0.1)]
    low = table["threshold"].min()
    return low, min(max(1.2 * max(settings.mark, default=0), low + 0.01, *useful), 1)


def _corrected(rows: pd.DataFrame, measure: str, style: Mapping[str, Any], *, band: bool) -> Curve:
    """The band of the apparent curve moves with the correction. Without resamples there is none to make."""
    optimism = rows["optimism"].fillna(0)
    limits = (rows["lower"] - optimism, rows["upper"] - optimism) if band else None
    return Curve(rows["threshold"], rows[measure] - optimism, style, limits)


def curves(table: pd.DataFrame, settings: CurveDisplay | None) -> Figure:
    """Net benefit under both policies, a row for each sample. With over three models, only the first has its band."""
    if settings is None or table["net_benefit"].isna().all():
        return nothing_to_show(_NO_CURVES)
    span = _span(table, settings)
    samples = list(table[table["threshold"].between(*span)].groupby("sample", sort=False))[:_MOST_SAMPLES]
    if not samples:
        return nothing_to_show(_NO_CURVES)
    names = [name for name in table["strategy"].unique() if name not in _DEFAULTS]
    styles = {
        name: line(i) | {"label": model_words(name), "linewidth": 1.1} for i, name in enumerate(names)
    } | _DEFAULTS
    banded = names if len(names) <= _MOST_BANDS else names[:1]
    figure, all_axes = panels(len(samples), 2, height=0.12 + 0.4 * len(samples))
    drawn = [(sample, rows, policy) for sample, rows in samples for policy in _POLICIES]
    for axes, (sample, rows, policy) in zip(all_axes, drawn, strict=True):
        strategies = rows[rows["policy"] == policy].groupby("strategy", sort=False)
        lines = {name: _corrected(own, "net_benefit", styles[name], band=name in banded) for name, own in strategies}
        models = [lines[name] for name in names]
        draw_decision_curves(axes, models, [lines[name] for name in _DEFAULTS], span, settings.mark)
        title, unit = _POLICIES[policy]
        axes.set(title=f"{sample_words(sample)}\n{title}" if len(samples) > 1 else title, ylabel=unit)
    legend_below(figure, 4 if max(len(model_words(name)) for name in names) < 20 else 3)
    return figure


def gains(differences: pd.DataFrame, table: pd.DataFrame, settings: CurveDisplay | None) -> Figure:
    """Each model's opt-in net benefit less its base's, with the paired band."""
    if settings is None or differences["difference"].isna().all():
        return nothing_to_show(_NO_CURVES if table["net_benefit"].isna().all() else NO_COMPARISON)
    span = _span(table, settings)
    pairs = list(differences[differences["policy"] == "opt_in"].groupby(["sample", "base", "model"], sort=False))
    figure, all_axes = grid(len(pairs))
    for axes, ((sample, base, model), rows) in zip(all_axes, pairs, strict=False):
        shown = rows[rows["threshold"].between(*span)]
        draw_curve(axes, _corrected(shown, "difference", line(0) | {"linewidth": 1.0}, band=True))
        axes.axhline(0, **TREAT_NONE)
        axes.set_title(pair_words(base, model, title_width(len(pairs))) + where(sample, differences))
        threshold_axis(axes, span, settings.mark)
    figure.supylabel("Net gain per 1,000")
    return figure


def added_value(table: pd.DataFrame, subgroup_verdicts: pd.DataFrame) -> Figure:
    """Each corrected gain with its interval, beside the gain that would matter. Subgroups are at the first threshold.

    With no pair to compare, it shows each model's gain over the better default in each subgroup.
    """
    if table.empty and subgroup_verdicts.empty:
        return nothing_to_show(NO_COMPARISON)
    rows = table
    if table.empty:
        rows = subgroup_verdicts.rename(columns={"gain": "corrected"}).assign(mcid=np.nan, mcid_rule="", harm=0)
    rows = rows[(rows["subgroup"] == "all") | (rows["threshold"] == rows["threshold"].iloc[0])][:MOST_ROWS]
    shown = 1000 * rows[["corrected", "lower", "upper"]].astype(float).rename(columns={"corrected": "estimate"})
    if shown["estimate"].isna().all():
        return nothing_to_show("No gain can be shown: there were no resamples, or too few patients or events.")
    shown = shown.assign(
        text=[with_limits(*row) or "–" for row in shown.to_numpy()],
        group=list(map(group, rows["subgroup"], rows["level"])),
        threshold=list(map(percent_label, rows["threshold"])),
        matters=1000 * (targets(rows) + rows["harm"]),
    )
    shown = under_headings(shown, [_compared(row, rows) for _, row in rows.iterrows()])
    left = {"Group": shown["group"].tolist()} if (rows["subgroup"] != "all").any() else {}
    has_standard = shown["matters"].notna().any()
    figure = forest(
        shown,
        with_legend=bool(has_standard),
        left=left | {"Threshold": shown["threshold"].tolist()},
        right={"Gain (interval)": shown["text"].tolist()},
        xlabel="Net cases gained per 1,000",
        reference=0,
    )
    if has_standard:
        style: dict[str, Any] = {"color": VERMILION, "markersize": 9, "markeredgewidth": 1.6}
        figure.axes[0].plot(shown["matters"], np.arange(len(shown)), "|", label="The gain that would matter", **style)
        legend_below(figure)
    return figure


def _compared(row: pd.Series, table: pd.DataFrame) -> str:
    alone = f"{model_words(row['model'], 200)} against the better default"
    pair = pair_words(row["base"], row["model"], 200) if "base" in row else alone
    return pair + where(row["sample"], table).replace("\n", ", ")
