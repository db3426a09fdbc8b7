from functools import cache
from types import SimpleNamespace

import pandas as pd
import pytest

from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.sampler import sample
from netgain.analyses.kinetics.settings_typed import (
    ChainSettings,
    CurveFitSettings,
    CurveTableSettings,
    MeasurementSettings,
)
from netgain.analyses.kinetics.study import prepare
from netgain.core.streams import stream
from netgain.core.typed import typed
from support import REFERENCE, ROOT, checked, read

DATA = {
    "sim_censored": (ROOT / "data/kinetics/sim_censored.csv", {"lower_limit": 0.6}),
    **{name: (REFERENCE / f"kinetics/{name}.csv", {}) for name in ("sim_dense", "sim_sparse", "sim_seed")},
}


def resolved(**analysis):
    """The fields of every step's settings in one object, which therefore serves any step."""
    values = checked({"kinetics": {"a": analysis}})["kinetics"]["a"] | {"seed": 1}
    steps = (MeasurementSettings, CurveFitSettings, CurveTableSettings)
    return SimpleNamespace(**{key: value for step in steps for key, value in vars(typed(step, values)).items()})


@pytest.fixture(scope="session")
def settings_of():
    """An analysis's settings, with their defaults."""
    return resolved


@pytest.fixture
def load(tmp_path):
    """The settings and measurements of a frame, CSV text or file, read as the workflow reads it."""

    def load(table, **analysis):
        path = table
        if isinstance(table, str | pd.DataFrame):
            path = tmp_path / "titres.csv"
            path.write_text(table if isinstance(table, str) else table.to_csv(index=False))
        settings = resolved(data=str(path), **analysis)
        return settings, prepare(settings, read, "a")[0]

    return load


@pytest.fixture(scope="session")
def seed_fit():
    """The panel and posterior of a reference data set under the `seed` priors, sampled once."""

    @cache
    def seed_fit(name, model, draws=600, max_draws=2400, noise="normal"):
        path, limits = DATA[name]
        settings = resolved(data=str(path), priors="seed", **limits)
        (panel,) = prepare(settings, read, "a")[0].panels
        priors, rng = Priors.of(settings.priors, model, panel), stream(1, name, model)
        return panel, sample(panel, priors, rng, ChainSettings(4, 150, draws, max_draws), noise=noise)

    return seed_fit
