"""The clinical model's tables: coefficients, performance, calibration by group, and the paper's counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from netgain.analyses.baseline.study import PUBLISHED, REFIT, Baseline
from netgain.analyses.cohort.admissions import Cohort
from netgain.core.arrays import Floats
from netgain.core.frames import Tables, stacked
from netgain.core.net_benefit import rounded_risks
from netgain.core.quantiles import central_interval
from netgain.evaluation.censored import CONCORDANCES
from netgain.evaluation.estimate import Estimate
from netgain.evaluation.measures import NetBenefit
from netgain.evaluation.scores import Scores
from netgain.evaluation.verdicts import decision_counts
from netgain.prediction.causes import for_each_cause
from netgain.prediction.equation import Equation
from netgain.prediction.model import Model
from netgain.survival.fits import CoxRefits

_METRICS = ("auc", "calibration_slope", "mean_risk", "prevalence")
_CALIBRATION_GROUPS = 10
_MOST_INFINITE = 0.02


def coefficients_table(baseline: Baseline) -> pd.DataFrame:
    """Percentile limits from the bootstrap.

    Where over 2% of the resamples leave a coefficient infinite, or enough to reach its limit, percentiles mean
    nothing. That coefficient gets the Wald interval on the sandwich, and `interval_method` says so.
    """
    return for_each_cause(baseline.model, lambda model: _coefficients(baseline, model))


def _coefficients(baseline: Baseline, model: Model) -> pd.DataFrame:
    interval = baseline.settings.interval
    refits = [batch.of_cause(model.cause) if isinstance(batch, CoxRefits) else batch for batch in baseline.refits]
    coefficients = model.equation.coefficients
    estimate = coefficients.iloc[: 1 + model.df]
    se_robust = model.errors_from(model.sandwich_root)
    none = np.empty((0, len(estimate)))
    drawn = np.concatenate([none, *(batch.coefficients[batch.usable] for batch in refits)])
    infinite = np.concatenate([none, *(batch.infinite | ~batch.usable[:, None] for batch in refits)])
    by_wald = infinite.sum(axis=0) > len(infinite) * min(_MOST_INFINITE, (1 - interval) / 2)
    wald = estimate.to_numpy() + np.outer([-1, 1], ndtri((1 + interval) / 2) * se_robust)
    lower, upper = np.where(by_wald, wald, central_interval(drawn, interval))
    published = baseline.predictors.get(PUBLISHED)
    with np.errstate(over="ignore"):
        odds_ratio = np.exp(estimate).where(estimate.index != "intercept")
    columns = {
        "estimate": estimate,
        "se_model": model.errors_from(model.fit.root),
        "se_robust": se_robust,
        "lower": lower,
        "upper": upper,
        "hazard_ratio" if model.is_cox else "odds_ratio": odds_ratio,
        "published": published.coefficients if isinstance(published, Equation) else np.nan,
        "resamples": len(drawn),
        "failed_resamples": int(infinite.any(axis=1).sum()),
        "interval_method": np.where(by_wald, "wald", "percentile") if len(infinite) else None,
    }
    if model.pooled:
        columns |= {name: model.coefficients()[name].to_numpy() for name in ("df", "fmi")}
    table = pd.DataFrame(columns, index=estimate.index).reset_index(names="term").join(model.column_sizes())
    # An offset has a row too, so that the table is the whole equation. It rests on everyone, as the intercept does.
    for term in coefficients.index[len(estimate) :]:
        table.loc[len(table)] = {"term": term, "estimate": 1.0, **table.filter(regex="^_").iloc[0]}
    return table


def performance_tables(baseline: Baseline, thresholds: Sequence[float], net_benefit: Estimate) -> Tables:
    """`performance` of the refit, whose resampled `net_benefit` is given, and `published_performance`."""
    names = [name for name in (REFIT, PUBLISHED) if name in baseline.predictors]
    scores = baseline.scores({name: [NetBenefit(tuple(thresholds))] for name in names}, resampled=False)
    refit = _performance(baseline, scores, REFIT, thresholds, net_benefit)
    published = refit[:0]
    if PUBLISHED in baseline.predictors:
        published = _performance(baseline, scores, PUBLISHED, thresholds, scores.estimate(PUBLISHED, "net_benefit"))
    return {
        "performance": refit,
        "published_performance": published.drop(columns=["optimism", "corrected", "resamples"]),
    }


def _performance(
    baseline: Baseline, scores: Scores, name: str, thresholds: Sequence[float], net_benefit: Estimate
) -> pd.DataFrame:
    metrics = [*_METRICS, *(CONCORDANCES if baseline.model.is_cox else ())]
    rows = [_rows(metric, [np.nan], baseline.estimate(name, metric)) for metric in metrics]
    counts = decision_counts(scores, scores.decisions(name, np.array(thresholds)))
    rows.append(_rows("net_benefit", thresholds, net_benefit).assign(**counts))
    return stacked(rows).assign(**scores.sizes)


def _rows(metric: str, thresholds: Sequence[float], found: Estimate) -> pd.DataFrame:
    figures = {"apparent": found.value, "optimism": found.optimism, "corrected": found.corrected}
    return pd.DataFrame({"metric": metric, "threshold": thresholds, **figures, "resamples": found.draws})


def calibration_table(baseline: Baseline) -> pd.DataFrame:
    """Observed and predicted risk in about ten groups of the refit's risk, with equal numbers of expected events."""
    cells = baseline.cells
    names = [name for name in baseline.predictors if name in (REFIT, PUBLISHED)]
    risks = {name: baseline.predictors[name].risks(cells).risk[0] for name in sorted(names)}
    event = cells.outcome.event
    weights = cells.outcome.case_weights(cells.counts)
    step = np.unique(rounded_risks(risks[REFIT]), return_inverse=True)[1]
    sums = [np.bincount(step, cells.counts * values) for values in (event, 1 - event, risks[REFIT])]
    group = _groups(np.cumsum(sums, axis=1))[step]
    size = np.bincount(group, cells.counts)
    events = np.bincount(group, cells.counts * event)
    observed = np.bincount(group, weights * event) / np.bincount(group, weights)
    table = pd.DataFrame({"group": np.arange(1, len(size) + 1), "admissions": size, "observed": observed})
    for name, risk in risks.items():
        table[f"predicted_{name}"] = np.bincount(group, cells.counts * risk) / size
    return table.assign(_patients=size, _events=events, _non_events=size - events)


def _groups(running: Floats) -> np.ndarray:
    """The group of each distinct risk, from running sums (3, risks) of events, non-events and expected events.

    A group ends once it has an event, a non-event and its share of the expected events, if the rest has those too.
    """
    least = np.array([1, 1, running[2, -1] / (_CALIBRATION_GROUPS + 1)])
    starts = np.zeros(running.shape[1], dtype=np.int64)
    before: Floats = np.zeros(len(least))
    while True:
        end = max(np.searchsorted(series, need) for series, need in zip(running, before + least, strict=True))
        if end >= len(starts) or (running[:, -1] - running[:, end] < least).any():
            return np.cumsum(starts)
        starts[end + 1] = 1
        before = running[:, end]


def published_counts(cohort: Cohort, published: pd.DataFrame | None) -> pd.DataFrame:
    """The paper's cases and non-cases with each predictor, against the rows before twin removal."""
    rows = []
    if published is not None and "cases" in published:
        has = cohort.profiles[cohort.yes_no_predictors].assign(intercept=1)
        for term in published.index.intersection(has.columns, sort=False):
            for group, outcome in (("cases", 1), ("non_cases", 0)):
                found = cohort.per_profile(cohort.rows[:, outcome]) @ has[term]
                rows.append((term, group, published.loc[term, group], found))
    table = pd.DataFrame(rows, columns=["term", "group", "published", "found"])
    return table.assign(difference=table["found"] - table["published"])
