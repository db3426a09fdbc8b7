"""Simulated studies with a known truth, put through `netgain.compare`. The tests run a few, the benchmarks many."""

import warnings

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri
from scipy.stats import binom

import netgain
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.performance import curve_of, curve_table
from netgain.evaluation.scores import Scores
from netgain.outcomes.ordinal import Ordinal
from netgain.prediction.predictor import RiskColumn
from netgain.sample.sample import Sample

THRESHOLDS = [0.1, 0.2, 0.3]
CLINICAL = "y ~ x1 + x2 + x3 + x4"
KNOTS = ", ".join(f"{knot:.4f}" for knot in ndtri([0.05, 0.275, 0.5, 0.725, 0.95]))


def at_most(studies, rate):
    """More than this many would happen in under 1% of seeds, if the true rate were `rate`."""
    return binom.ppf(0.99, studies, rate)


def compared(data, formulas, **options):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return netgain.compare(data, formulas, **options)


def normal_columns(rng, rows, names):
    return pd.DataFrame(rng.normal(size=(rows, len(names))), columns=names)


def marker_study(rows, effect, rng):
    """Four clinical predictors, and a marker `m` that correlates 0.3 with the first. `risk` is the truth."""
    data = normal_columns(rng, rows, ["x1", "x2", "x3", "x4"])
    data["m"] = 0.3 * data["x1"] + np.sqrt(0.91) * rng.normal(size=rows)
    data["risk"] = expit(-1.7 + 0.8 * data["x1"] + 0.5 * data["x2"] + 0.3 * data["x3"] + effect * data["m"])
    return data.assign(y=(rng.random(rows) < data["risk"]).astype(int))


def noise_is_called_useful(seed):
    """Eight predictors of nothing in 600 patients with 10% events: for 5%, 10% and 20%, is the verdict `useful`?"""
    rng = np.random.default_rng([1, seed])
    names = [f"x{i}" for i in range(8)]
    data = normal_columns(rng, 600, names).assign(y=(rng.random(600) < 0.1).astype(int))
    verdict = compared(data, {"m": f"y ~ {' + '.join(names)}"}, thresholds=[0.05, 0.1, 0.2], seed=seed).verdict
    return (verdict["verdict"] == "useful").to_numpy()


def true_model_is_called_useful(seed):
    """An AUC of 0.8 in 2,000 patients, at a threshold equal to the prevalence of 20%."""
    rng = np.random.default_rng([2, seed])
    event = (rng.random(2000) < 0.2).astype(int)
    data = pd.DataFrame({"y": event, "x": rng.normal(size=2000) + np.sqrt(2) * ndtri(0.8) * event})
    return compared(data, {"m": "y ~ x"}, thresholds=[0.2], seed=seed).verdict["verdict"].item() == "useful"


def noise_markers_show_a_gain(seed):
    """Ten markers of nothing, added in 500 patients: at each threshold, is the lower limit above 0?"""
    rng = np.random.default_rng([3, seed])
    names = [f"z{i}" for i in range(10)]
    data = marker_study(500, 0, rng).join(normal_columns(rng, 500, names))
    formulas = {"base": CLINICAL, "model": " + ".join([CLINICAL, *names])}
    return (compared(data, formulas, thresholds=THRESHOLDS, seed=seed).added_value["lower"] > 0).to_numpy()


def null_marker_is_significant(seed):
    """250 patients with four rows each. The marker and a frailty belong to the patient, and are unrelated."""
    rng = np.random.default_rng([4, seed])
    patient = np.arange(250).repeat(4)
    data = pd.DataFrame({"id": patient, "x": rng.normal(size=1000), "m": rng.normal(size=250)[patient]})
    data["y"] = (rng.logistic(size=1000) < -1.2 + 0.7 * data["x"] + 1.5 * rng.normal(size=250)[patient]).astype(int)
    return compared(data, {"base": "y ~ x", "model": "y ~ x + m"}, patient="id").comparisons["p"].item() < 0.05


def small_level_is_significant(seed, patients=3):
    """100 patients with six correlated outcomes each. A few of them have a level that makes no difference."""
    rng = np.random.default_rng([6, seed])
    patient = np.arange(100).repeat(6)
    data = pd.DataFrame({"id": patient, "x": rng.normal(size=600), "rare": 1 * (patient < patients)})
    luck = np.sqrt(0.5) * (rng.normal(size=100)[patient] + rng.normal(size=600))
    data["y"] = (ndtr(luck) < expit(-0.5 + 0.6 * data["x"])).astype(int)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return netgain.fit(data, "y ~ x + rare", patient="id").coefficients["p"].iloc[-1] < 0.05


def stretch_is_named(seed, rows, shift=0.0):
    """Is a stretch of the calibration curve named, if the true log odds are the given ones plus `shift`?"""
    rng = np.random.default_rng([7, seed])
    logit = -1 + rng.normal(size=rows)
    outcome = Ordinal("y", (rng.random(rows) < expit(logit + shift)).astype(int))
    cells = Sample.of_complete(pd.DataFrame({"p": expit(logit)}), outcome).cells
    scores = Scores(evaluate(cells, {"p": RiskColumn("p")}, (), ()))
    return curve_table(scores, "p", curve_of(scores, "p", 0.95), 0.95)["finding"].isin(["above", "below"]).any()


def gain_and_its_truth(rows, effect, seed, population):
    """One study's added value, with `truth`: what its two fitted equations gain in the `population`."""
    data = marker_study(rows, effect, np.random.default_rng([5, rows, seed]))
    result = compared(
        data, {"base": CLINICAL, "model": f"{CLINICAL} + rcs(m, c({KNOTS}))"}, thresholds=THRESHOLDS, seed=seed
    )
    base, model = (
        result.models[name].predict(population).to_numpy()[:, None] >= THRESHOLDS for name in ("base", "model")
    )
    benefit = (population["risk"].to_numpy()[:, None] - THRESHOLDS) / (1 - np.array(THRESHOLDS))
    table = result.added_value.assign(truth=((model * 1.0 - base) * benefit).mean(axis=0))
    return table.assign(covered=table["truth"].between(table["lower"], table["upper"]))
