"""One analysis of biomarker kinetics in the report."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from netgain.analyses.kinetics import report_verdict as verdict
from netgain.analyses.kinetics.convergence import AIM, CONVERGED
from netgain.analyses.kinetics.names import T_DEGREES
from netgain.analyses.kinetics.report_names import parameter_words, quantity_words
from netgain.analyses.kinetics.report_verdict import FEATURES, fails, holds, in_stratum
from netgain.analyses.kinetics.settings import PRESETS
from netgain.analyses.kinetics.settings_typed import CurvePriorSettings
from netgain.analyses.kinetics.study import prior_notes
from netgain.analyses.kinetics.sweep.arrays import SWEEPS
from netgain.core.typed import typed
from netgain.errors import listing
from netgain.labels import label
from netgain.report.answers import Answer
from netgain.report.parts import Listing, Picture, ReportSettings, Results, Section, percent, relabel
from netgain.report.references import CONVERGENCE

_REFERENCES = [
    "Teunis PFM, van Eijkeren JCH, de Graaf WF, Marinović AB, Kretzschmar MEE. Epidemics 2016;16:33-39.",
    CONVERGENCE,
]
_COVARIANCES = {
    "independent": "a covariance for each biomarker and none between them (independent)",
    "shared": "one covariance for all biomarkers and none between them (shared)",
    "kronecker": "the Kronecker product of a covariance of biomarkers and one of parameters (kronecker)",
}
_LABELS = ("stratum", "biomarker")
_ESTIMATE: dict[str, Any] = {"median": "Median", "lower": "Lower", "upper": "Upper"}


@dataclass(frozen=True)
class PresetPriors(CurvePriorSettings):
    """The priors, with the name of the `preset` that they started from."""

    preset: str


@dataclass(frozen=True)
class KineticsReportSettings(ReportSettings):
    """The keys of an analysis that its methods and cautions tell of."""

    decay: str
    noise: str
    below_limit: str
    priors: PresetPriors
    interval: float


SETTINGS = KineticsReportSettings


def _listing(name: str, rows: pd.DataFrame, caption: str, /, *, key: bool = False, **headers: str) -> Listing:
    """Led by the stratum, if there are several, and the model."""
    lead = {"stratum": "Stratum"} if rows["stratum"].nunique(dropna=False) > 1 else {}
    lead |= {"model": "Model"} if "model" in rows else {}
    return Listing(name, relabel(rows, **lead, **headers), caption, key)


def _seed_cautions(priors: CurvePriorSettings, models: set[str]) -> Iterator[str]:
    """Each holds only while the preset's own value is in use."""
    seed = typed(CurvePriorSettings, PRESETS["seed"])
    yield "The `seed` priors were chosen for typhoid ELISA units. Compare the results with those of the default priors."
    if priors.mean_precision[:4] == seed.mean_precision[:4]:
        yield (
            "They give the rise and alpha SDs of 316 and 32 on the log scale, so with no visits after the peak alpha "
            "drifts without bound."
        )
    if "independent" in models and priors.independent.nu == seed.independent.nu:
        yield "Their nu of 20 is strong, and pulls the independent model's SDs towards the prior's own."
    if priors.noise == seed.noise:
        yield "Their Gamma(4, 1) pulls the noise SD towards 0.5."


def _cautions(
    results: Results[KineticsReportSettings], diagnostics: pd.DataFrame, summary: pd.DataFrame
) -> Iterator[str]:
    models = set(diagnostics["model"])
    yield from results.table("notes")["note"]
    yield from verdict.noise_notes(diagnostics, str(results.name), results.settings.noise, rounded=results.rounded)
    if diagnostics.groupby("stratum")["noise"].nunique().max() > 1:
        yield "The models differ in noise as well as covariance, so a gap in prediction may be due to either."
    for fit in diagnostics[holds(diagnostics["converged"]) & fails(diagnostics["reached_aim"])].itertuples():
        yield (
            f"The {fit.model} model{in_stratum(diagnostics, fit.stratum)} has converged, but stopped at "
            f"sampler.max_draws short of the aim of R-hat {AIM.rhat} and bulk ESS {AIM.ess}. More draws would steady "
            "the limits of its intervals."
        )
    yield from prior_notes(results.table("prior_checks"))
    if results.settings.priors.preset == "seed":
        yield " ".join(_seed_cautions(results.settings.priors, models))
    if results.settings.below_limit == "floor" and summary["n_floored"].ne(0).any():
        yield "Any values below the limit were taken as measured at it, which biases the fit."
    if {"independent", "kronecker"} <= models:
        yield (
            "The independent and Kronecker models are not nested, so a gap in prediction is no evidence that the "
            "biomarkers are correlated. The interval of their correlation answers that."
        )


def _count(results: Results, counts: pd.DataFrame) -> str:
    """The total with a space after it, or nothing if a part of it is blank."""
    if counts.isna().any(axis=None):
        return ""
    return f"{'about ' * results.rounded}{int(counts.sum().sum()):,} "


def _noise(diagnostics: pd.DataFrame, asked: str) -> str:
    heavy = diagnostics[diagnostics["noise"] == "t"]
    student = f"Student's t with {T_DEGREES} degrees of freedom"
    if asked == "t":
        return student
    if heavy.empty:
        return "normal"
    fits = [f"the {fit.model} model{in_stratum(diagnostics, fit.stratum)}" for fit in heavy.itertuples()]
    return f"normal (or, in {listing(fits)}, after late rises were found, as {student})"


def _methods(results: Results[KineticsReportSettings], diagnostics: pd.DataFrame, summary: pd.DataFrame) -> str:
    settings = results.settings
    priors = settings.priors
    first = diagnostics.iloc[0]
    censored = summary.loc[summary["n_rows"].gt(0), ["n_left_censored", "n_right_censored"]]
    censoring = f", with {_count(results, censored) or 'some '}censored at the assay's limits"
    return (
        f"The logs of {_count(results, summary[['n_rows']]) or 'the '}{'simulated ' * results.synthetic}measurements "
        f"were modelled as {_noise(diagnostics, settings.noise)} about "
        f"each subject's curve{censoring * bool(censored.ne(0).any(axis=None))}. "
        "The curve rises exponentially to a peak and then decays "
        f"{'by a power law' if settings.decay == 'power' else 'exponentially'} (Teunis et al. 2016). Subjects' log "
        "parameters were taken as multivariate normal, with "
        f"{'; or '.join(_COVARIANCES[model] for model in diagnostics['model'].unique())}. "
        f"{'Each stratum was fitted separately. ' * (diagnostics['stratum'].nunique() > 1)}"
        f"Priors were normal for the means, Wishart for the precision matrices and Gamma({priors.noise.shape:g}, "
        f"{priors.noise.rate:g}) for the precision of the noise, starting from the preset `{priors.preset}`; "
        f"the table of priors gives every value used. A Metropolis-within-Gibbs sampler ran {first['chains']} chains "
        f"for up to {diagnostics['warmup'].max():,} warm-up draws and {diagnostics['draws'].max():,} further draws "
        f"each, of {SWEEPS} sweeps a draw, stopping "
        f"early if every population quantity had R-hat at most {AIM.rhat} and a bulk effective sample size (ESS) of at "
        f"least {AIM.ess} (Vehtari et al. 2021). A quantity counted as converged with R-hat at most {CONVERGED.rhat} "
        f"and bulk ESS at least {CONVERGED.ess}. Intervals are central {percent(settings.interval)} credible "
        "intervals. Prediction was measured by the leave-one-subject-out log density (elpd), with the subject's "
        "parameters integrated out by importance sampling."
    )


def _findings(
    results: Results[KineticsReportSettings], typical: pd.DataFrame, comparison: pd.DataFrame
) -> Iterator[Picture | Listing]:
    level = percent(results.settings.interval)
    caption = f"The typical subject's curve with its {level} interval, and the range of 95% of new subjects."
    yield results.picture("curves", caption, key=True)
    yield _listing(
        "typical",
        typical.assign(parameter=typical["parameter"].map(FEATURES)),
        f"The typical subject with {level} intervals, by the model with the highest elpd among any that converged. "
        "What the visits do not show comes mostly from the priors, or lies beyond the last visits.",
        key=True,
        biomarker="Biomarker",
        parameter="Feature",
        **_ESTIMATE,
        converged="Converged",
        seen="Shown by the visits",
    )
    if results.synthetic:
        caption = f"Medians and {level} intervals less the simulated truth. Hollow markers miss it."
        yield results.picture("recovery", caption, key=True)
    yield results.picture(
        "correlation",
        "Correlations of a subject's parameters, grouped by biomarker. Only the Kronecker model estimates those "
        "between biomarkers; the others assume that they are 0.",
    )
    yield _listing(
        "comparison",
        comparison,
        "Prediction of a subject left out; higher is better. A model is preferred if it leads by 2 SEs, every "
        "fit converged, and at most a fifth of the subjects' estimates are unreliable.",
        elpd="elpd",
        elpd_diff="Against the best",
        diff_se="SE",
        n_unreliable="Unreliable",
        preferred="Preferred",
    )


def _checks(
    results: Results[KineticsReportSettings], population: pd.DataFrame, summary: pd.DataFrame
) -> Iterator[Picture | Listing]:
    yield _listing(
        "population",
        population.assign(name=quantity_words(population)),
        f"Every population quantity of the log parameters, with {percent(results.settings.interval)} intervals.",
        name="Quantity",
        **_ESTIMATE,
        ess_bulk="Bulk ESS",
        rhat="R-hat",
        converged="Converged",
    )
    days: dict[str, Any] = {} if results.rounded else {"first_day": "First day", "last_day": "Last day"}
    yield _listing(
        "data",
        summary,
        f"The measurements. {results.rounding_note}".strip(),
        biomarker="Biomarker",
        n_subjects="Subjects",
        n_rows="Rows",
        n_dropped="Left out",
        n_left_censored="Below limit",
        n_right_censored="Above limit",
        **days,
    )
    yield results.picture("convergence", "R-hat and effective sample size of every population quantity.")
    yield results.picture("traces", "The chains of the quantities with the worst diagnostics, and their densities.")
    yield results.picture("prior_curves", "What the priors alone say of a new subject's curve.")
    priors = results.table("priors", text=_LABELS)
    listed = _listing(
        "priors",
        priors.assign(parameter=priors.parameter.map(parameter_words, na_action="ignore")),
        "The priors as used. A Wishart precision has the mean nu / omega.",
        prior="Prior",
        biomarker="Biomarker",
        parameter="Parameter",
        value="Value",
    )
    yield replace(listed, verbatim=["Prior"])


def typical_subject(parameters: pd.DataFrame, comparison: pd.DataFrame) -> pd.DataFrame:
    """The typical subject's features, by each stratum's quoted model. A stratum that is blank has its first."""
    models = comparison[~fails(comparison["quoted"])].drop_duplicates("stratum")[["stratum", "model"]]
    return models.merge(parameters[(parameters["kind"] == "typical") & parameters["parameter"].isin(FEATURES)])


def section(results: Results[KineticsReportSettings]) -> Section:
    level = results.settings.interval
    population = results.table("population", text=_LABELS)
    diagnostics = results.table("diagnostics", text=_LABELS)
    comparison = results.table("comparison", text=_LABELS)
    summary = results.table("data_summary", text=_LABELS)
    typical = typical_subject(results.table("curve_parameters", text=_LABELS), comparison)
    curves = verdict.curve_answer(typical, level)
    answer = Answer(curves.sentence, f"{curves.numbers} {verdict.correlation_sentence(population, level)}".strip())
    others = [verdict.comparison_sentence(comparison), verdict.recovery_sentence(results.table("recovery"), level)]
    return Section(
        title=f"Biomarker kinetics: {label(results.name)}",
        verdict=" ".join(filter(None, [str(answer), *others])),
        answers={f"How do the biomarkers rise and fall ({label(results.name)})?": answer},
        exhibits=[*_findings(results, typical, comparison), *_checks(results, population, summary)],
        cautions=list(_cautions(results, diagnostics, summary)),
        alarms=list(verdict.alarms(diagnostics, population)),
        methods=_methods(results, diagnostics, summary),
        references=_REFERENCES,
    )
