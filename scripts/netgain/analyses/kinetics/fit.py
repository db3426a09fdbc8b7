"""One model fitted to one stratum, and its tables."""

import logging

import numpy as np
import pandas as pd

from netgain.analyses.kinetics import subjects
from netgain.analyses.kinetics.comparison import leave_subjects_out
from netgain.analyses.kinetics.convergence import AIM, CONVERGED
from netgain.analyses.kinetics.curve import log_curve, log_features, natural
from netgain.analyses.kinetics.design import Seen, seen
from netgain.analyses.kinetics.kept import CurveFit
from netgain.analyses.kinetics.names import PARAMETERS
from netgain.analyses.kinetics.panel import Panel
from netgain.analyses.kinetics.population import CurvePopulation, evenly, quantity_names
from netgain.analyses.kinetics.posterior import CurvePosterior
from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.re_exposure import re_exposed
from netgain.analyses.kinetics.sampler import sample
from netgain.analyses.kinetics.settings_typed import CurveFitSettings
from netgain.analyses.kinetics.summaries import CURVE_DRAWS, covariance, grid, quantiles, with_quantiles
from netgain.core.arrays import Ints
from netgain.core.streams import stream
from netgain.mcmc.diagnostics import diagnose, mcse_mean

_TRACED_QUANTITIES = 6
_TRACED_CHAINS = 6
_TRACED_DRAWS = 500
_DIAGNOSED_DAYS = 8

log = logging.getLogger(__name__)


def place(name: str, panel: Panel, model: str) -> str:
    """For messages."""
    return f"kinetics.{name}, stratum {panel.stratum}, {model} model"


def fit(panel: Panel, model: str, settings: CurveFitSettings, name: str) -> CurveFit:
    """Sample one `model` for one stratum of the analysis `name`, and summarise its draws."""
    rng = stream(settings.seed, "kinetics", name, panel.stratum, model)
    priors = Priors.of(settings.priors, model, panel)
    interval = settings.interval
    posterior = sample(panel, priors, rng, settings.sampler, noise=settings.noise, label=place(name, panel, model))
    log.info("%s: summarising, and leaving out each subject in turn", place(name, panel, model))
    features, curves = _curve_diagnostics(panel, posterior)
    suspects = re_exposed(panel, posterior.population, posterior.subjects)
    noise = "t" if posterior.population.t_noise else "normal"
    tables = {
        "population": population_table(posterior, interval),
        "covariance": covariance(posterior.population, model, panel.biomarkers, interval),
        "diagnostics": _diagnostics(posterior).assign(
            **curves, noise=noise, n_re_exposed=suspects["subject"].nunique()
        ),
        "traces": _traces(posterior),
    }
    subject_tables = {
        "subject_parameters": subjects.subject_parameters(panel, posterior, interval),
        "fitted": subjects.fitted(panel, posterior, rng, interval),
        "subject_curves": subjects.subject_curves(panel, posterior, interval),
        "re_exposed": suspects,
    }
    return CurveFit(
        stratum=panel.stratum,
        model=model,
        biomarkers=panel.biomarkers,
        population=posterior.population.thinned(CURVE_DRAWS),
        left_out=leave_subjects_out(panel, posterior, model, rng),
        converged=posterior.converged,
        features=features,
        seen=_seen(panel, priors, posterior.population),
        tables=tables,
        subject_tables=subject_tables,
    )


def population_table(posterior: CurvePosterior, interval: float = 0.95) -> pd.DataFrame:
    """Every population quantity with its diagnostics. `lower` and `upper` are the limits of the `interval`."""
    draws = posterior.quantities.reshape(len(posterior.keys), -1)
    found = posterior.diagnostics
    table = posterior.keys.assign(mean=draws.mean(axis=1), sd=draws.std(axis=1, ddof=1))
    table = with_quantiles(table, quantiles(draws, interval))
    limits = {name: table.pop(name) for name in ("lower", "upper")}
    return table.assign(
        mcse_mean=[float(mcse_mean(chains)) for chains in posterior.quantities],
        ess_bulk=found.ess_bulk,
        ess_tail=found.ess_tail,
        rhat=found.rhat,
        **limits,
        converged=CONVERGED.met(found.rhat, found.ess_bulk),
    )


def _curve_diagnostics(panel: Panel, posterior: CurvePosterior) -> tuple[pd.DataFrame, dict[str, float | bool]]:
    """Of each parameter of the typical curves; and the worst of their levels over the days observed.

    Curves can converge where the parameters that trade off against each other do not.
    """
    chains = posterior.quantities.shape[1]
    theta = posterior.population.mean.T.reshape(-1, len(panel.biomarkers), chains, posterior.quantities.shape[2])
    features = log_features(theta)
    of_features = diagnose(np.stack(list(features.values()), axis=1))
    days = np.expm1(np.linspace(0, np.log1p(panel.time_days.max()), _DIAGNOSED_DAYS + 1)[1:])
    of_levels = diagnose(np.moveaxis(log_curve(theta, days), -1, 0))
    table = grid(biomarker=panel.biomarkers, parameter=list(features)).assign(
        ess_bulk=of_features.ess_bulk.ravel(),
        rhat=of_features.rhat.ravel(),
        converged=CONVERGED.met(of_features.rhat, of_features.ess_bulk).ravel(),
    )
    rhat = of_levels.rhat.max()
    ess = of_levels.ess_bulk.min()
    return table, {
        "curve_max_rhat": rhat,
        "curve_min_ess_bulk": ess,
        "curves_converged": bool(CONVERGED.met(rhat, ess)),
    }


def _seen(panel: Panel, priors: Priors, population: CurvePopulation) -> dict[str, Seen]:
    features = log_features(population.mean.T)
    t1, half_time = (natural(np.median(features[name], axis=-1)) for name in ("t1", "half_time"))
    narrowing = features["t1"].std(axis=-1) * np.sqrt(priors.mean_precision[PARAMETERS.index("log_t1")])
    return {name: seen(panel, b, t1[b], half_time[b], narrowing[b]) for b, name in enumerate(panel.biomarkers)}


def _worst(posterior: CurvePosterior) -> Ints:
    found = posterior.diagnostics
    return np.argsort(-CONVERGED.shortfall(found.rhat, found.ess_bulk), kind="stable")[:_TRACED_QUANTITIES]


def _diagnostics(posterior: CurvePosterior) -> pd.DataFrame:
    found = posterior.diagnostics
    row = {
        "chains": posterior.quantities.shape[1],
        "warmup": posterior.warmup,
        "draws": posterior.draws,
        "max_rhat": found.rhat.max(),
        "min_ess_bulk": found.ess_bulk.min(),
        "min_ess_tail": found.ess_tail.min(),
        "worst_quantity": quantity_names(posterior.keys)[_worst(posterior)[0]],
        "converged": posterior.converged,
        "reached_aim": AIM.met(found.rhat, found.ess_bulk).all(),
    }
    return pd.DataFrame([row])


def _traces(posterior: CurvePosterior) -> pd.DataFrame:
    """Thinned chains of the quantities that are furthest from converged."""
    worst = _worst(posterior)
    stored = posterior.quantities.shape[2]
    shown = evenly(stored, min(stored, _TRACED_DRAWS))
    values = posterior.quantities[worst, :_TRACED_CHAINS][..., shown]
    names = quantity_names(posterior.keys.iloc[worst])
    labels = grid(quantity=names, chain=range(1, values.shape[1] + 1), draw=(shown + 1) * posterior.draws // stored)
    return labels.assign(value=values.ravel())
