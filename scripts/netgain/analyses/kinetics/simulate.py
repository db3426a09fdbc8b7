"""Simulated studies, whose truth is known."""

from dataclasses import astuple, replace

import numpy as np
import pandas as pd

from netgain.analyses.kinetics import curve
from netgain.analyses.kinetics.population import KEYS, CurvePopulation
from netgain.analyses.kinetics.settings_typed import Simulation, TitreColumns
from netgain.errors import InputError
from netgain.tables.table import Stored, Table

COLUMNS = ["subject", "biomarker", "time_days", "value"]
RECOVERY = [*KEYS, "truth", "median", "q2_5", "q97_5", "covered", "lower", "upper", "converged"]


def truth(recipe: Simulation) -> CurvePopulation:
    """The population of a resolved `simulate` block, as a single draw."""
    return CurvePopulation(
        mean=np.array([recipe.mean], dtype=float),
        within_root=np.linalg.cholesky([[recipe.sigma_p]]),
        between_root=np.linalg.cholesky([recipe.sigma_b]),
        noise_sd=np.array([recipe.noise_sd], dtype=float),
    )


def simulate(recipe: Simulation, rng: np.random.Generator, *, t_noise: bool = False) -> pd.DataFrame:
    """A long table with `COLUMNS`: subjects from the `truth`, and noise about their log curves."""
    count = recipe.n_subjects
    biomarkers = np.array(recipe.biomarkers, dtype=object)
    population = replace(truth(recipe), t_noise=t_noise).take(np.zeros(count, dtype=int))
    theta = np.moveaxis(population.new_subjects(rng), -1, 0)
    days = np.sort(recipe.times) * rng.lognormal(0, recipe.time_jitter_sd, (count, 1, len(recipe.times)))
    with np.errstate(all="ignore"):
        logs = curve.log_curve(theta, days)
        values = np.exp(logs + population.noise_sd[..., None] * population.unit_noise(logs.shape, rng))
    if not np.isfinite(values).all():
        raise InputError("simulate gives values too large to hold. Its mean and SDs are on the log scale; check them.")
    subject, biomarker, visit = np.nonzero(rng.random(logs.shape) >= recipe.missing)
    labels = np.array([f"s{i + 1:0{max(3, len(str(count)))}}" for i in range(count)], dtype=object)
    columns = labels[subject], biomarkers[biomarker], days[subject, 0, visit], values[subject, biomarker, visit]
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def as_table(simulated: pd.DataFrame, headers: TitreColumns) -> Table:
    """As if read from a file with the config's `columns`, so that it meets the same limits and checks."""
    names = list(astuple(headers))
    factors = (pd.factorize(simulated[column]) for column in COLUMNS)
    stored: dict[str, Stored] = {
        name: (cells.tolist(), codes) for name, (codes, cells) in zip(names, factors, strict=True)
    }
    positions = {name: position for position, name in enumerate(names)}
    return Table("The simulated table", names, positions, np.arange(len(simulated)) + 2, stored)


def recovery(population: pd.DataFrame, recipe: Simulation, model: str) -> pd.DataFrame:
    """Whether each interval of a fit's `population` table holds the true value."""
    keys, values = truth(recipe).quantities(model, recipe.biomarkers)
    table = population[[*KEYS, "median", "q2_5", "q97_5", "lower", "upper", "converged"]]
    table = keys.assign(truth=values[:, 0]).merge(table, on=KEYS)
    return table.assign(covered=table["truth"].between(table["lower"], table["upper"]))[RECOVERY]
