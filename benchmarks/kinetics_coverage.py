"""Do the default priors' 95% intervals hold the truth? Twenty simulated studies, in five sets of units.

Alpha has the units of value^-k per day and k differs by subject, so other units can mean two things. "Values x 1,000"
multiplies the same measurements, after which log alpha is no longer normal and the truth is its exact mean and
covariance. "Levels x 1,000" simulates from the model with its baseline and rise that much higher.
"""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.timing import Row, cpu
from netgain.analyses.kinetics import simulate
from netgain.analyses.kinetics.comparison import leave_subjects_out
from netgain.analyses.kinetics.fit import population_table
from netgain.analyses.kinetics.population import CurvePopulation
from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.reading import measurements
from netgain.analyses.kinetics.sampler import sample
from netgain.analyses.kinetics.settings_typed import ChainSettings, CurveFitSettings, MeasurementSettings
from netgain.core.streams import stream
from netgain.core.typed import typed
from support import checked, demo_config

SETS = 20
MODELS = ("independent", "kronecker")
SAMPLER = ChainSettings(chains=4, warmup=100, draws=300, max_draws=300)


def design(**changes):
    """The demo's design with 30 subjects, and every other setting at its default."""
    recipe = next(iter(demo_config("kinetics")["kinetics"].values()))["simulate"] | {"n_subjects": 30} | changes
    values = checked({"kinetics": {"study": {"simulate": recipe}}})["kinetics"]["study"] | {"seed": 1}
    return typed(MeasurementSettings, values), typed(CurveFitSettings, values).priors


def panel_of(table, settings):
    data, _ = measurements(simulate.as_table(table, settings.columns), settings, key="study")
    return data.panels[0]


def fitted(panel, priors, model, index):
    return sample(panel, Priors.of(priors, model, panel), stream(index, "coverage", model), SAMPLER, noise="auto")


def in_units(theta, factor):
    """The parameters of the same curves with their values multiplied by `factor`."""
    theta = np.array(theta)
    theta[..., :2] += np.log(factor)
    theta[..., 3] -= np.exp(theta[..., 4]) * np.log(factor)
    return theta


def truth_of_multiplied(recipe, model, factor):
    """From the moments of 400,000 subjects. A correlation that differs by biomarker or parameter is averaged."""
    population = simulate.truth(recipe)
    subjects = in_units(population.take(np.zeros(400_000, dtype=int)).new_subjects(stream(0, "truth")), factor)
    covariances = np.array([np.cov(own.T) for own in subjects.swapaxes(0, 1)])
    moments = CurvePopulation(
        subjects.mean(axis=0)[None], np.linalg.cholesky(covariances)[None], np.eye(2)[None], population.noise_sd
    )
    keys, values = moments.quantities("independent", recipe.biomarkers)
    own = keys.assign(truth=values[:, 0])
    if model == "independent":
        return own["truth"].to_numpy()
    within = own["quantity"] == "cor_parameter"
    between = np.diag(np.corrcoef(subjects.reshape(len(subjects), -1).T), 5).mean()
    return np.r_[own["truth"][~within], own["truth"][within].to_numpy().reshape(2, -1).mean(axis=0), between]


def coverage(model, values=1.0, levels=1.0):
    settings, priors = design()
    recipe = replace(settings.simulate, mean=in_units(settings.simulate.mean, levels))
    truth = truth_of_multiplied(recipe, model, values) if values != 1 else None
    found = []
    for index in range(SETS):
        table = simulate.simulate(recipe, stream(index, "coverage"))
        panel = panel_of(table.assign(value=table["value"] * values), settings)
        recovery = simulate.recovery(population_table(fitted(panel, priors, model, index)), recipe, model)
        if truth is not None:
            recovery["covered"] = (recovery["q2_5"] <= truth) & (truth <= recovery["q97_5"])
        found.append(recovery)
    found = pd.concat(found)
    kinds = found.groupby("quantity", sort=False)["covered"].mean()
    return f"{found['covered'].mean():.1%} of all; " + ", ".join(f"{kind} {share:.0%}" for kind, share in kinds.items())


def unearned_gain():
    """Kronecker's lead where `shared` is true: over that only priors could give one, over the other, pooling."""
    settings, priors = design(sigma_b={"sd": 1.45})
    gaps = []
    for index in range(SETS // 2):
        panel = panel_of(simulate.simulate(settings.simulate, stream(index, "uncorrelated")), settings)
        gaps.append(
            [
                leave_subjects_out(panel, fitted(panel, priors, model, index), model, stream(index)).elpd.sum()
                for model in ("kronecker", "shared", "independent")
            ]
        )
    kronecker, shared, independent = np.transpose(gaps)
    leads = {"shared": pd.Series(kronecker - shared), "independent": pd.Series(kronecker - independent)}
    return "; ".join(f"kronecker less {name}: {lead.mean():+.1f} (SE {lead.sem():.1f})" for name, lead in leads.items())


def run():
    logging.getLogger("netgain").setLevel(logging.ERROR)
    for units in ({}, {"values": 1e3}, {"values": 1e-3}, {"levels": 1e3}, {"levels": 1e-3}):
        for model in MODELS:
            seconds, note = cpu(lambda model=model, units=units: coverage(model, **units))
            scale = "".join(f", {name} x {factor:,g}" for name, factor in units.items())
            yield Row(f"Coverage over {SETS} simulated studies, {model}{scale}", seconds, note=note)
    seconds, note = cpu(unearned_gain)
    yield Row(f"Mean elpd over {SETS // 2} simulated studies of uncorrelated biomarkers", seconds, note=note)
