"""Figures of a sum score's weights."""

from statistics import NormalDist

import pandas as pd
from matplotlib.figure import Figure

from netgain.analyses.models.figures import TOO_FEW
from netgain.figures.forest import forest
from netgain.figures.style import (
    BAND,
    GREY,
    INK,
    REFERENCE,
    legend_below,
    line,
    log_axis,
    nothing_to_show,
    panels,
    words,
)
from netgain.report.parts import number, percent

_MOST_NAMED = 12


def weights(table: pd.DataFrame, interval: float) -> Figure:
    """Each component's own log odds per point, against the common one. A separated estimate is left out."""
    if table["common"].isna().all():
        return nothing_to_show(TOO_FEW)
    margin = NormalDist().inv_cdf((1 + interval) / 2) * table["separate_se"]
    estimate = table["separate"].where(margin.notna())
    common = table["common"].dropna().iloc[0]
    rows = pd.DataFrame({"estimate": estimate, "lower": estimate - margin, "upper": estimate + margin})
    texts = [
        "not available" if pd.isna(own) else f"{number(own, 2)} ({number(lower, 2)} to {number(upper, 2)})"
        for own, lower, upper in rows.itertuples(index=False)
    ]
    return forest(
        rows,
        left={"Component": [name[:40] for name in table["component"]], "Points": list(map(number, table["weight"]))},
        right={f"Own effect ({percent(interval)} CI)": texts},
        xlabel=f"Log odds per point (dotted: common effect, {number(common, 2)})",
        reference=common,
    )


def lasso(path: pd.DataFrame, cv: pd.DataFrame) -> Figure:
    """Deviations along the penalty, the largest of them named, beside the cross-validated deviance."""
    if path.empty:
        return nothing_to_show("The LASSO was not run.")
    if cv["lambda"].isna().all():
        return nothing_to_show(TOO_FEW)
    path = path.dropna(subset="deviation")
    figure, (left, right) = panels(1, 2, height=0.48)
    deviations = {term: rows["deviation"] for term, rows in path.groupby("term", sort=False) if term != "intercept"}
    named = sorted(deviations, key=lambda term: -deviations[term].abs().max())[:_MOST_NAMED]
    for term, values in deviations.items():
        style = line(named.index(term)) | {"label": words(term)} if term in named else {"color": GREY, "linewidth": 0.4}
        left.plot(cv["lambda"], values, **style)
    left.set(title="Path", ylabel="Deviation from the common effect")
    right.plot(cv["lambda"], cv["cv_deviance"], color=INK)
    right.fill_between(
        cv["lambda"], cv["cv_deviance"] - cv["cv_se"], cv["cv_deviance"] + cv["cv_se"], color=GREY, **BAND
    )
    right.set(title="Cross-validation", ylabel="Held-out deviance per patient, ± 1 SE")
    for rule, marker, name in (("is_min", "o", "Minimum"), ("is_1se", "x", "Within 1 SE")):
        for penalty, deviance in cv.loc[cv[rule], ["lambda", "cv_deviance"]].to_numpy():
            right.plot(penalty, deviance, marker, color=INK, fillstyle="none", markersize=7, label=name)
            left.axvline(penalty, **REFERENCE)
    for axes in (left, right):
        axes.set(xlabel="Penalty λ", xlim=(cv["lambda"].min() / 1.2, cv["lambda"].max() * 1.3))
        log_axis(axes, "x")
    legend_below(figure, 4)
    return figure
