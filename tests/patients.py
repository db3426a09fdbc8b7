"""A simulated clinic with the small groups that a real one has, and its tables in both copies."""

from importlib import import_module

import numpy as np
import pandas as pd
from scipy.special import expit

from analyses import Run
from cohorts import configured
from netgain.analyses.baseline.settings import BaselineSettings
from netgain.analyses.baseline.study import fit_baseline
from netgain.analyses.baseline.tables import calibration_table, coefficients_table, performance_tables
from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import prepare_cohort
from netgain.analyses.dca.curves import Curves
from netgain.analyses.dca.scenarios import resample_decisions
from netgain.core.typed import typed
from netgain.release.policy import released
from support import checked, read


def clinic(n, seed=0):
    """Site C has three patients, and so has the predictor `rare`. One of each had the event."""
    rng = np.random.default_rng(seed)
    a, b, c = (rng.random((3, n)) < [[0.4], [0.3], [0.5]]).astype(int)
    age = rng.uniform(20, 95, n).round(2)
    marker = rng.normal(size=n).round(4)
    logit = -1.7 + a + 0.5 * b - 0.7 * c + 0.02 * (age - 60) + 0.7 * marker
    frame = pd.DataFrame({"patient": np.arange(n) + 7_310_001, "stay": np.arange(n) + 9_420_001})
    frame = frame.assign(a=a, b=b, c=c, age=age, marker=marker, rare=0, site=rng.choice(["A", "B"], n))
    frame["event"] = (rng.random(n) < expit(logit)).astype(int)
    frame.loc[:2, ["site", "event"]] = [["C", 1], ["C", 0], ["C", 0]]
    frame.loc[3:5, ["rare", "event"]] = [[1, 1], [1, 0], [1, 0]]
    return frame


def shared(section, name, table, min_cell=5):
    return released(table, import_module(f"netgain.analyses.{section}.release").TABLES[name], min_cell)


def models_run(frame, folder, **settings):
    frame.to_csv(folder / "clinic.csv", index=False)
    return Run({"data": str(folder / "clinic.csv"), "bootstrap": 30, **settings})


def cohort_tables(frame, folder, predictors, thresholds=(0.05, 0.1, 0.2), incomplete="impute", **baseline):
    """The exact tables of the sections cohort, baseline and dca, by section and name."""
    sections = {"baseline": {"bootstrap": 30, **baseline}, "dca": {"thresholds": list(thresholds)}}
    config = checked(configured(frame, folder, cohort={"predictors": predictors, "incomplete": incomplete}, **sections))
    prepared = prepare_cohort(typed(CohortSettings, config["cohort"]), read, bytes(32))
    fitted = fit_baseline(prepared.cohort, BaselineSettings(**config["baseline"]), read, seed=1)
    curves = Curves(**config["dca"], interval=0.95)
    decisions = resample_decisions(prepared.cohort, fitted, curves.thresholds, curves.grid)
    return {
        "cohort": prepared.tables,
        "baseline": {
            "coefficients": coefficients_table(fitted),
            "calibration": calibration_table(fitted),
            **performance_tables(fitted, thresholds, decisions.net_benefit),
        },
        "dca": {"verdict": decisions.verdict, **curves.tables(decisions.curves)},
    }
