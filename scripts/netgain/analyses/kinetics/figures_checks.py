"""Figures that say whether a kinetics fit can be trusted."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from netgain.analyses.kinetics.convergence import CONVERGED
from netgain.analyses.kinetics.figures import MODELS, TOO_FEW, facets
from netgain.analyses.kinetics.population import quantity_names
from netgain.analyses.kinetics.report_names import quantity_words, short_words
from netgain.core.frames import named_groups
from netgain.figures.style import REFERENCE, legend_below, line, log_axis, nothing_to_show, panels, point, words
from netgain.labels import capital

_KINDS = {
    "mean": "Means",
    "sd": "SDs",
    "noise_sd": "Noise SDs",
    "cor_parameter": "Parameter correlations",
    "cor_biomarker": "Biomarker correlations",
}


def recovery(table: pd.DataFrame) -> Figure:
    """Each interval less its simulated truth. A hollow marker's interval misses."""
    if table.empty:
        return nothing_to_show("Only an analysis with `simulate` has a known truth to recover.")
    groups = np.select(
        [table["quantity"] == "mean", table["quantity"].str.startswith("cor")], ["Means", "Correlations"], "SDs"
    )
    is_pair = (table["quantity"] == "cor_parameter").to_numpy()  # one line per pair, in whichever biomarker
    parameters = table["parameter"].fillna("noise").map(short_words)
    biomarkers = table["biomarker"].fillna("").str.replace(":", ", ")
    names = np.select(
        [is_pair, table["quantity"] == "cor_biomarker"], [parameters, biomarkers], biomarkers + " " + parameters
    )
    figure, parts = facets(table.assign(group=groups, name=names), ["group"], aspect=1.5)
    for axes, rows in parts:
        position, labels = pd.factorize(rows["name"])
        rows = rows.assign(position=position).sort_values("position", kind="stable")
        beside = rows.groupby("position")["name"]
        rows["position"] = rows["position"] + 0.7 * ((beside.cumcount() + 0.5) / beside.transform("size") - 0.5)
        for model, own in named_groups(rows, "model"):
            style = point(MODELS.index(model))
            errors = own[["lower", "median", "upper"]].sub(own["truth"], axis=0)
            axes.hlines(own["position"], errors["lower"], errors["upper"], color=style["color"], linewidth=0.9)
            hit = own["covered"]
            axes.plot(errors["median"][hit], own["position"][hit], **style, markersize=3, label=model.capitalize())
            axes.plot(errors["median"][~hit], own["position"][~hit], **style, markerfacecolor="white")
        every = slice(None, None, 1 + len(labels) // 36)
        axes.set_yticks(np.arange(len(labels))[every], [name[-28:] for name in labels[every]], fontsize="x-small")
        axes.axvline(0, **REFERENCE)
        axes.set(xlabel="Estimate − truth", ylim=(len(labels) - 0.4, -0.6))
    figure.suptitle("Every parameter is on the log scale", fontsize="small")
    legend_below(figure)
    return figure


def convergence(population: pd.DataFrame) -> Figure:
    """R-hat and bulk ESS of every population quantity, by kind."""
    population = population.dropna(subset="rhat")
    if population.empty:
        return nothing_to_show(TOO_FEW)
    figure, (left, right) = panels(1, 2, height=0.38, sharey=True)
    kinds = [kind for kind in _KINDS if kind in set(population["quantity"])]
    models = list(named_groups(population, "model"))
    for index, (model, rows) in enumerate(models):
        position = rows["quantity"].map(kinds.index) + 0.6 * ((index + 0.5) / len(models) - 0.5)
        for axes, column in ((left, "rhat"), (right, "ess_bulk")):
            axes.plot(rows[column], position, **point(MODELS.index(model)), alpha=0.6, label=model.capitalize())
    left.axvline(CONVERGED.rhat, **REFERENCE, label="Limit")
    right.axvline(CONVERGED.ess, **REFERENCE)
    left.set_yticks(range(len(kinds)), [_KINDS[kind] for kind in kinds])
    left.set(xlabel=f"R-hat (must be at most {CONVERGED.rhat})", ylim=(len(kinds) - 0.5, -0.5))
    left.xaxis.set_major_locator(MaxNLocator(5))
    right.set_xlabel(f"Bulk ESS (must reach {CONVERGED.ess})")
    log_axis(right, "x")
    legend_below(figure, 4)
    return figure


def traces(table: pd.DataFrame, population: pd.DataFrame) -> Figure:
    """The chains, and their densities, for the six quantities of any fit that are furthest from converged."""
    keys = ["stratum", "model", "quantity"]
    ranked = population.assign(
        title=quantity_words(population),
        quantity=quantity_names(population),
        shortfall=CONVERGED.shortfall(population["rhat"], population["ess_bulk"]),
    )
    worst = ranked.merge(table[keys].drop_duplicates()).dropna(subset="rhat").nlargest(6, "shortfall")
    if worst.empty:
        return nothing_to_show(TOO_FEW)
    figure, all_axes = panels(3, 4, height=0.62, width_ratios=[4, 1, 4, 1])
    for axes, side, (_, row) in zip(all_axes[::2], all_axes[1::2], worst.iterrows(), strict=False):
        rows = table[(table[keys] == row[keys]).all(axis=1)]
        levels = np.linspace(rows["value"].min(), rows["value"].max(), 80)
        width = max(np.ptp(levels) / 25, 1e-12)
        for index, (chain, own) in enumerate(rows.groupby("chain")):
            axes.plot(own["draw"], own["value"], color=line(index)["color"], linewidth=0.35, alpha=0.8)
            density = np.exp(-0.5 * ((levels[:, None] - own["value"].to_numpy()) / width) ** 2).mean(axis=1)
            side.plot(density, levels, **line(index), linewidth=0.9, label=f"Chain {chain}")
        fit = [row["stratum"]] * (population["stratum"].nunique() > 1) + [row["model"], f"R-hat {row['rhat']:.2f}"]
        axes.set_title(f"{fill(capital(row['title']), 44)}\n{words(', '.join(fit), 44)}", fontsize="small")
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.margins(x=0)
        side.set_ylim(axes.get_ylim())
        side.set_axis_off()
    for axes in all_axes[-4::2]:
        axes.set_xlabel("Draw")
    for axes in all_axes[2 * len(worst) :]:
        axes.remove()
    legend_below(figure, 6)
    return figure
