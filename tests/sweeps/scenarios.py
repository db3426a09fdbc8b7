"""Populations and scenarios for the sweeps' tests and benchmark."""

from functools import cache

import pandas as pd

from netgain.sweeps.population import Population
from netgain.sweeps.scenario import run_scenario
from support import REFERENCE, checked

THRESHOLDS = (0.05, 0.2)
_COHORT = {"data": "synthetic", "outcome": "y", "predictors": ["x"]}


def reference(name):
    return pd.read_csv(REFERENCE / "sweeps" / f"{name}.csv")


@cache
def population(name="public", thresholds=THRESHOLDS):
    table = reference(f"{name}_cohort")
    return Population.of(table["logit"].to_numpy(), table["admissions"].to_numpy(dtype=float), thresholds, 0.2)


def scenario_settings(axes, seed=1, **section):
    config = checked({"seed": seed, "cohort": _COHORT, "sweeps": {"scenarios": {"test": axes}, **section}})
    return config["derived"]["sweeps"]["scenarios"]["test"]


def sweep(axes, members=None, **section):
    """The cells of one scenario, in the public table or in the given populations."""
    members = members or [population()]
    settings = scenario_settings(axes, thresholds=list(members[0].thresholds), **section)
    return run_scenario(settings, lambda *_: members)
