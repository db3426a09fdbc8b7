"""Simulated studies with censoring and a competing cause. Hazards are constant, so every truth has a closed form."""

import numpy as np
import pandas as pd

from netgain.core.auc import ranked_auc
from simulated_studies import compared

BY_ONE = {"time": "t", "horizon": 1, "event": 1, "competing": 2}
THRESHOLDS = [0.2, 0.4]
FORMULAS = {"base": "status ~ x", "model": "status ~ x + marker"}


def followed(rows, effect, rng, *, clinical=0.7):
    """`truth` is the risk of the event by time 1, about 30%. About a third of the rows are lost before then."""
    x, marker = rng.normal(size=(2, rows))
    own = 0.4 * np.exp(clinical * x + effect * marker)
    other = 0.3 * np.exp(clinical * 5 / 7 * x)
    times = rng.exponential(1 / np.array([np.full(rows, 0.7), own, other]))
    truth = own / (own + other) * -np.expm1(-own - other)
    return pd.DataFrame({"x": x, "marker": marker, "t": times.min(0), "status": times.argmin(0), "truth": truth})


def net_benefit(risk, population):
    """At each threshold, what flagging by `risk` is expected to give."""
    cuts = np.array(THRESHOLDS)
    return np.mean((np.asarray(risk)[:, None] >= cuts) * (population[["truth"]].to_numpy() - cuts) / (1 - cuts), axis=0)


def marker_study(rows, effect, seed, population, resamples=100):
    """One study's added value, with the `truth` of its own two fits; and whether each coefficient's interval covers."""
    data = followed(rows, effect, np.random.default_rng([8, rows, seed]))
    found = compared(data, FORMULAS, survival=BY_ONE, thresholds=THRESHOLDS, bootstrap=resamples, seed=seed)
    base, model = (net_benefit(found.models[name].predict(population), population) for name in FORMULAS)
    table = found.added_value.assign(truth=model - base, p=found.comparisons["p"].iloc[0])
    slopes = found.models["model"].coefficients.query("term != 'intercept'")
    covers = np.abs(slopes["estimate"] - [0.7, effect, 0.5, 0]) < 1.96 * slopes["se"]
    useful = found.verdict.query("model == 'model'")["verdict"].eq("useful").to_numpy()
    return table.assign(covered=table["truth"].between(table["lower"], table["upper"]), useful=useful), covers


def noise_is_called_useful(seed, resamples=100):
    """Two predictors of nothing in 400 patients, at thresholds beside and at the risk of 29% that all have."""
    data = followed(400, 0, np.random.default_rng([9, seed]), clinical=0)
    options = {"thresholds": [0.25, 0.29, 0.35], "bootstrap": resamples, "seed": seed}
    return (
        compared(data, {"m": FORMULAS["model"]}, survival=BY_ONE, **options).verdict["verdict"].eq("useful").to_numpy()
    )


def true_measures(population):
    """What the true risks score in the population."""
    risk = np.sort(population["truth"].to_numpy())
    measures = {"auc": ranked_auc(np.ones((1, len(risk))), risk, risk)[0], "brier": np.mean(risk * (1 - risk))}
    return pd.Series(measures | {"oe_ratio": 1, "calibration_intercept": 0, "calibration_slope": 1})


def validation_covers(rows, seed, population, resamples=100):
    """The true risks in a new sample: does each interval hold its truth, and is a fault of calibration found?"""
    data = followed(rows, 0.7, np.random.default_rng([10, rows, seed]))
    options = {"thresholds": THRESHOLDS, "bootstrap": resamples, "seed": seed}
    found = compared(data, None, outcome="status", risk_columns="truth", survival=BY_ONE, **options)
    truth = true_measures(population)
    measured = found.performance.set_index("measure").loc[truth.index]
    covers = truth.between(measured["lower"], measured["upper"])
    verdict = found.verdict
    default = np.where(verdict["default"] == "treat_all", net_benefit(np.ones(len(population)), population), 0)
    gain = pd.Series(net_benefit(population["truth"], population) - default)
    for threshold, is_held in zip(THRESHOLDS, gain.between(verdict["lower"], verdict["upper"]), strict=True):
        covers[f"gain at {threshold:.0%}"] = is_held
    covers["a stretch is named"] = found.tables["calibration_curve"]["finding"].isin(["above", "below"]).any()
    return covers
