"""One named analysis, step by step: its data, its priors, and the tables of all its fits."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from netgain.analyses.kinetics import simulate
from netgain.analyses.kinetics.comparison import compare
from netgain.analyses.kinetics.kept import CurveFit
from netgain.analyses.kinetics.names import MAX_CHAIN_CELLS
from netgain.analyses.kinetics.panel import Panel
from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.reading import Measurements, Note, measurements, open_table, unknown_biomarkers
from netgain.analyses.kinetics.settings_typed import (
    CurvePriorSettings,
    CurveTableSettings,
    MeasurementSettings,
    PriorTableSettings,
)
from netgain.analyses.kinetics.subjects import labelled
from netgain.analyses.kinetics.summaries import PRIOR_DRAWS, Predictions, default_times
from netgain.core.arrays import Floats
from netgain.core.frames import Tables
from netgain.core.streams import stream
from netgain.errors import InputError, listing
from netgain.tables.table import Reader

MIN_PLAUSIBLE = 0.5


def prepare(settings: MeasurementSettings, read: Reader, name: str) -> tuple[Measurements, pd.DataFrame, pd.DataFrame]:
    """The measurements, read or simulated; whose row is which; and the simulated table, if any."""
    simulated = pd.DataFrame(columns=simulate.COLUMNS)
    if settings.simulate:
        rng = stream(settings.seed, "kinetics", name, "simulate")
        simulated = simulate.simulate(settings.simulate, rng, t_noise=settings.noise == "t")
    table = simulate.as_table(simulated, settings.columns) if settings.simulate else open_table(settings, read)
    return *measurements(table, settings, key=f"kinetics.{name}"), simulated


def check_priors(data: Measurements, priors: CurvePriorSettings, name: str) -> None:
    """Refuse what only the data's biomarkers show to be wrong."""
    key = f"kinetics.{name}"
    factors = priors.kronecker
    problems = list(unknown_biomarkers(factors.omega_b, data.biomarkers, f"{key}.priors.kronecker.omega_b"))
    if isinstance(factors.omega_b, Mapping) and (absent := sorted(set(data.biomarkers) - set(factors.omega_b))):
        problems.append(f"{key}.priors.kronecker.omega_b lacks {listing(absent)}. Give every biomarker, or one number.")
    most = max(len(panel.biomarkers) for panel in data.panels)
    if factors.nu_b and factors.nu_b <= most - 1:
        problems.append(
            f"{key}.priors.kronecker.nu_b is {factors.nu_b:g}, which makes the prior improper. "
            f"With {most} biomarkers it must be above {most - 1}."
        )
    if problems:
        raise InputError("\n".join(problems))


def check_models(data: Measurements, models: list[str], name: str) -> None:
    if not any(panel.models(models) for panel in data.panels):
        raise InputError(f"kinetics.{name}.models has only kronecker, which needs two biomarkers. Add independent.")


def check_size(data: Measurements, chains: int, name: str) -> None:
    cells = max(len(panel) + 10 * panel.n_subjects * len(panel.biomarkers) for panel in data.panels)
    if chains * cells > MAX_CHAIN_CELLS:
        raise InputError(
            f"kinetics.{name}.sampler.chains is {chains}; for data of this size the limit is "
            f"{MAX_CHAIN_CELLS // cells}. Use fewer chains."
        )


def prior_tables(data: Measurements, settings: PriorTableSettings, name: str) -> Tables:
    """The priors as used, and what they say of a new subject before any fit."""
    found = []
    for panel in data.panels:
        for model in panel.models(settings.models):
            rng = stream(settings.seed, "kinetics", name, panel.stratum, model, "prior")
            priors = Priors.of(settings.priors, model, panel)
            with np.errstate(all="ignore"):  # the tails of a barely proper prior overflow, and count as implausible
                population = replace(priors.draw(PRIOR_DRAWS, rng), t_noise=settings.noise == "t")
                predictions = Predictions(population, panel.biomarkers, rng)
                tables = {
                    "priors": priors.table(panel.biomarkers),
                    "prior_curves": _dated(predictions.log_curves, data, settings.predict_times),
                    "prior_checks": predictions.checks(),
                }
            tables["prior_curves"] = tables["prior_curves"].drop(columns=["lower", "upper"])
            found.append((panel.stratum, model, _sized(tables, panel)))
    return _stacked(found)


def prior_notes(prior_checks: pd.DataFrame) -> Iterator[str]:
    least = prior_checks[prior_checks["check"] == "plausible"].groupby("model", sort=False)["share"].min()
    for model, share in least[least < MIN_PLAUSIBLE].items():
        yield (
            f"Only {share:.1%} of the curves that the {model} model's priors allow are plausible (prior_checks.csv). "
            "Where the data are thin, the results will reflect that."
        )


def posterior_tables(data: Measurements, fits: Sequence[CurveFit], settings: CurveTableSettings, name: str) -> Tables:
    """Every table of the fits, stratum by stratum."""
    found = []
    for panel in data.panels:
        own = {fit.model: fit for fit in fits if fit.stratum == panel.stratum}
        if not own:
            continue
        comparison = compare({m: fit.left_out for m, fit in own.items()}, {m: fit.converged for m, fit in own.items()})
        for model, fit in own.items():
            rng = stream(settings.seed, "kinetics", name, fit.stratum, model, "new subjects")
            predictions = Predictions(fit.population, fit.biomarkers, rng, settings.interval)
            tables = fit.tables | {
                "curves": _dated(predictions.curves, data, settings.predict_times),
                "curve_parameters": _judged(predictions.curve_parameters(), fit),
                "new_subject_draws": predictions.new_subject_draws(),
                "comparison": comparison[comparison["model"] == model].drop(columns="model"),
            }
            if settings.simulate:
                recovery = simulate.recovery(fit.tables["population"], settings.simulate, model)
                other_noise = fit.population.t_noise != (settings.noise == "t")  # whose scale has no true value
                tables["recovery"] = recovery[recovery["quantity"] != "noise_sd"] if other_noise else recovery
            found.append((fit.stratum, model, _sized(tables, panel) | {"traces": tables["traces"]}))
    return {"recovery": pd.DataFrame(columns=["stratum", "model", *simulate.RECOVERY])} | _stacked(found)


def _judged(parameters: pd.DataFrame, fit: CurveFit) -> pd.DataFrame:
    """With what may be quoted. A new subject's parameters depend on the whole population, so on the whole fit."""
    table = parameters.merge(fit.features.assign(kind="typical"), how="left")
    converged = np.where(table["kind"] == "typical", table["converged"], fit.converged).astype(bool)
    seen = [fit.seen[biomarker].feature(name) for biomarker, name in table[["biomarker", "parameter"]].to_numpy()]
    return table.assign(converged=converged, seen=seen)


def _dated(curves: Callable[[Floats], pd.DataFrame], data: Measurements, days: Sequence[float] | None) -> pd.DataFrame:
    """The `curves` on the `days` that the user named, or else up to the last visit. `_named` says which."""
    times = np.unique(np.array(days, dtype=float)) if days else default_times(data.summary["last_day"].max())
    return curves(times).assign(_named=bool(days))


def _sized(tables: Tables, panel: Panel) -> Tables:
    """With the number of subjects behind each row: its biomarker's, or for a pair those of the rarest biomarker."""
    counts = _subjects_of(panel)
    rarest = min(counts.values())
    sized = {}
    for name, table in tables.items():
        patients: int | pd.Series = rarest if name == "covariance" else panel.n_subjects
        if "biomarker" in table:
            own = table["biomarker"].map(lambda label: counts.get(label, rarest), na_action="ignore")
            patients = own.astype(float).fillna(panel.n_subjects)
        sized[name] = table.assign(_patients=patients)
    return sized


def subject_tables(fits: Sequence[CurveFit], subject_rows: pd.DataFrame) -> Tables:
    """The tables of single subjects, under their labels."""
    tables = _stacked((fit.stratum, fit.model, fit.subject_tables) for fit in sorted(fits, key=lambda f: f.stratum))
    return {name: labelled(table, subject_rows) for name, table in tables.items()}


def design_notes(data: Measurements, fits: Sequence[CurveFit], settings: CurveTableSettings) -> Iterator[Note]:
    """What was not fitted, and what the visits cannot show under some model."""
    for panel in data.panels:
        where = _within(data, panel.stratum)
        if panel.models(settings.models) != settings.models:
            yield Note(f"The kronecker model was skipped{where}: there is only one biomarker.")
        own = [fit for fit in fits if fit.stratum == panel.stratum]
        for name, subjects in _subjects_of(panel).items():
            texts = [text for fit in own for text in fit.seen[name].notes(f"{name}{where}")]
            yield from (Note(text, subjects=subjects) for text in dict.fromkeys(texts))


def notes_table(notes: Sequence[Note]) -> pd.DataFrame:
    rows = [(note.text, note.shared, note.subjects) for note in notes]
    return pd.DataFrame(rows, columns=["note", "_shared", "_patients"]).astype({"_patients": float})


def _subjects_of(panel: Panel) -> dict[str, int]:
    return {name: len(set(panel.subject[panel.biomarker == b])) for b, name in enumerate(panel.biomarkers)}


def _within(data: Measurements, stratum: str) -> str:
    return f" in stratum {stratum}" if len(data.panels) > 1 else ""


def _stacked(found: Iterable[tuple[str, str, Tables]]) -> Tables:
    """Tables of one name end to end, each row led by its stratum and model."""
    parts = defaultdict(list)
    for stratum, model, tables in found:
        for name, table in tables.items():
            parts[name].append(table.assign(stratum=stratum, model=model)[["stratum", "model", *table]])
    return {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}
