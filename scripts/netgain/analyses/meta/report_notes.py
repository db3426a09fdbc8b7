"""A meta-analysis's alarms, cautions and methods. `run` is its settings.csv, as text by key."""

from collections.abc import Iterator, Mapping

import pandas as pd

from netgain.analyses.meta import report_sites
from netgain.analyses.meta.report_exhibits import rhat_text
from netgain.analyses.meta.report_settings import MetaReportSettings
from netgain.errors import listing
from netgain.labels import label
from netgain.report.parts import Results, percent

_FEW_STUDIES = 5
_STOPS = {
    "auto_resample_off": "Set sampler.auto_resample: true, or raise sampler.draws.",
    "max_rounds_reached": "Raise sampler.max_rounds or sampler.draws.",
    "max_draws_reached": "Raise sampler.max_draws or sampler.thin.",
}
_EMPTY_CELLS = {
    "false_negatives": "sensitivity",
    "false_positives": "specificity",
    "true_positives": "sensitivity",
    "true_negatives": "specificity",
}


def alarms(results: Results, run: Mapping[str, str], verdicts: pd.DataFrame) -> Iterator[str]:
    subject = f"The meta-analysis {label(results.name)}"
    further = verdicts.iloc[1:]
    if len(unsettled := further.loc[~further["converged"], "threshold"]):
        yield (
            f"{subject} has not converged at {listing(map(percent, unsettled))}, so do not rely on its numbers there. "
            "Raise sampler.draws."
        )
    if run["needs_more_sampling"] != "True":
        return
    diagnostics = results.table("diagnostics")
    remedy = _STOPS[run["stop_reason"]]
    if diagnostics["passed"].all():
        yield (
            f"{subject} needs more sampling. Its chains have converged, but a value of information, or the choice "
            "between two nearly equal strategies, is still within its Monte Carlo error (see `passed` in voi.csv and "
            f"voi_centers.csv). {remedy} If such a near tie does not matter, raise voi.tolerance."
        )
    else:
        yield (
            f"{subject} has not converged: the largest R-hat is {rhat_text(diagnostics['rhat'].max(), results)} and "
            f"the least effective sample size is {_least_ess(diagnostics):,.0f}, so do not rely on its numbers. "
            f"{remedy}"
        )


def _least_ess(diagnostics: pd.DataFrame) -> float:
    return diagnostics[["ess_bulk", "ess_tail"]].min().min()


def cautions(results: Results[MetaReportSettings], run: Mapping[str, str]) -> Iterator[str]:
    source = results.settings.from_cohort
    yield from report_sites.cautions(results, source, run) if source else _of_table(run)
    yield from _of_model(results, run)
    forest = results.table("forest")
    if withheld := forest.loc[forest["estimate_source"] == "suppressed", "row"].nunique():
        yield (
            f"Estimates of {withheld} of the {run['studies']} settings are withheld, wholly or in part, because they "
            "rest on too few patients or events. Every setting counts in the pooled results."
        )
    if results.rounded:
        yield results.rounding_note


def _of_table(run: Mapping[str, str]) -> Iterator[str]:
    yield "Each study's share of events is taken as its prevalence, which a case-control sample does not give."
    if twins := run["listed_twice"]:
        yield f"Studies {twins} have the same four counts. If that is one study listed twice, it counts twice here."
    if rounded := int(run["counts_rounded"]):
        yield f"{rounded:,} count{'s were' if rounded > 1 else ' was'} rounded to the nearest whole number."
    if metrics := run["reported_as_percentages"]:
        yield f"The reported values of {metrics} were read as percentages, since some exceed 1."


def _of_model(results: Results[MetaReportSettings], run: Mapping[str, str]) -> Iterator[str]:
    if int(run["studies"]) < _FEW_STUDIES:
        yield f"With fewer than {_FEW_STUDIES} studies, the prior largely decides how much settings differ."
    for kind, rate in _EMPTY_CELLS.items():
        if run[f"no_{kind}"] == "True":
            yield f"No study has any {kind.replace('_', ' ')}, so the prior alone bounds the pooled {rate}."
    if run["prior_type"] == "wishart":
        yield (
            "The Wishart prior is informative: its default scale favours small variances, which narrows the "
            "predictions and lowers the value of information. Compare it with the weak prior."
        )
    known = results.settings.known_prevalence
    new = results.table("summary").query("quantity == 'prevalence' and scope == 'predictive'").iloc[0]
    if known and (known < new["lower"] or known > new["upper"]):
        level = percent(results.settings.interval)
        yield f"A prevalence of {percent(known)} is outside the {level} prediction interval: its results extrapolate."


def methods(results: Results[MetaReportSettings], run: Mapping[str, str]) -> str:
    settings = results.settings
    diagnostics = results.table("diagnostics")
    sentences = list(report_sites.methods(results, settings.from_cohort, run)) if settings.from_cohort else []
    prior = "an inverse-Wishart prior" if run["prior_type"] == "wishart" else "a prior of that paper's form"
    keys = list(run)
    values = ", ".join(f"`{key}` {run[key]}" for key in keys[1 : keys.index("threshold")])
    sentences.append(
        f"The logits of prevalence, sensitivity and specificity at a threshold of {percent(settings.threshold)} in "
        f"{run['studies']} settings were modelled as trivariate normal, with binomial counts (Wynants et al. 2018) and "
        f"{prior} ({values}). Net benefit and relative utility were computed for each of "
        f"{int(run['total_draws']):,} Metropolis-Hastings draws from {run['chains']} chains, after {run['warmup']} "
        f"warm-up sweeps. The largest R-hat was {rhat_text(diagnostics['rhat'].max(), results)} and the least "
        f"effective sample size {_least_ess(diagnostics):,.0f} (Vehtari et al. 2021)."
    )
    if further := settings.further_thresholds:
        sentences.append(f"The same model was fitted separately at {listing(map(percent, further), len(further))}.")
    if settings.voi.enabled:
        sentences.append(
            "Expected values of perfect (EVPI) and partial perfect information (EVPPI) are mean opportunity losses, "
            "with the averages over settings taken by Gauss-Hermite quadrature or, for the cluster EVPI, by simulation."
        )
    return " ".join(sentences)
