"""Simulated exports, and the library's path from one to a cohort and its refit."""

import numpy as np
import pandas as pd
from scipy.special import expit

from netgain.analyses.baseline.settings import BaselineSettings
from netgain.analyses.baseline.study import baseline_equations, fit_baseline
from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import prepare_cohort
from netgain.core.typed import typed
from support import checked, read

KEY = bytes(range(32))
COLUMNS = {"patient": "patient", "admission": "stay", "outcome": "event", "predictors": ["a", "b", "c"]}


def export(n=600, patients=250, seed=0, frailty=0.0):
    """Three yes/no predictors and age; the log odds are -2 + a + 0.5 b - 0.7 c, plus a patient's frailty."""
    rng = np.random.default_rng(seed)
    patient = rng.integers(patients, size=n)
    a = (rng.random(patients) < 0.4)[patient]
    b, c = rng.random((2, n)) < [[0.3], [0.5]]
    logit = -2 + a + 0.5 * b - 0.7 * c + frailty * rng.normal(size=patients)[patient]
    columns = {"a": a, "b": b, "c": c, "event": rng.random(n) < expit(logit)}
    ids = {"patient": patient + 7_310_001, "stay": np.arange(n) + 9_420_001}
    return pd.DataFrame(ids | columns, dtype=int).assign(age=rng.uniform(20, 95, n).round(1))


def configured(frame, folder, *, cohort=None, **sections):
    """A config for `frame`, saved as CSV in `folder`."""
    frame.to_csv(folder / "export.csv", index=False)
    return {"cohort": {"data": str(folder / "export.csv"), **COLUMNS, **(cohort or {})}, **sections}


def prepared(config, key=KEY):
    config = checked(config)
    return prepare_cohort(typed(CohortSettings, config["cohort"]), read, key)


def refitted(config, resamples=0, seed=1):
    """The cohort, its baseline and its equations."""
    cohort = prepared(config).cohort
    settings = BaselineSettings(**checked(config)["baseline"] | {"bootstrap": resamples})
    baseline = fit_baseline(cohort, settings, read, seed=seed)
    return cohort, baseline, baseline_equations(cohort, baseline)
