"""What each site's held-out risks show: counts for the meta-analysis, AUC and calibration, and a marker's gain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.meta.cross_validation import HeldOut, cross_validate
from netgain.analyses.meta.names import COUNTS, SITE_MEASURES
from netgain.analyses.meta.settings_typed import FromCohort
from netgain.analyses.meta.site_pooling import added_value, pooled_measures
from netgain.analyses.meta.studies import Studies, with_labels
from netgain.core.arrays import Ints
from netgain.core.mcid import Mcid
from netgain.core.streams import stream
from netgain.errors import InputError
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.measures import CalibrationSlope, Discrimination, MeanRisk, NetBenefit
from netgain.evaluation.performance import MEASURES
from netgain.evaluation.resamples import bootstrap
from netgain.evaluation.scores import Scores, each_group
from netgain.evaluation.scoring import Measure, Scoring
from netgain.evaluation.verdicts import Standard
from netgain.prediction.predictor import RiskColumn
from netgain.regression.fit import Regression
from netgain.tables.table import Reader

_FLAT = 1e-9
_RESAMPLES = 200  # for the errors of a censored outcome, which have no formula
_GAIN_COLUMNS = ["threshold", "row", "n", "estimate", "lower", "upper"]


@dataclass(frozen=True)
class SiteSettings:
    """For judging a cohort's sites. The first of the `thresholds` leads."""

    from_cohort: FromCohort
    thresholds: Sequence[float]
    interval: float
    mcid: Mcid
    seed: int


@dataclass(frozen=True)
class SiteScores:
    """The result tables by name, and the sites as the studies of a meta-analysis at each threshold."""

    tables: dict[str, pd.DataFrame]
    studies: list[Studies]


def judge_sites(cohort: Cohort, settings: SiteSettings, read: Reader) -> SiteScores:
    """From the cohort to its sites' tables. `read` opens the file of a given equation."""
    source = settings.from_cohort
    standard = Standard(tuple(settings.thresholds), settings.interval, settings.mcid)
    return _scored(cross_validate(cohort, source, read), source, standard, settings.seed)


def _scored(held_out: HeldOut, source: FromCohort, standard: Standard, seed: int) -> SiteScores:
    """Score the held-out risks as fixed, site by site, with errors that allow for a patient's repeated rows."""
    cells = held_out.cells
    sites = held_out.sites
    models = {name: RiskColumn(name) for name in cells.data.columns}
    resamples = bootstrap(cells, _RESAMPLES * cells.outcome.weighted, stream(seed, "meta", "sites"))
    measures: list[Measure] = [Discrimination(), MeanRisk(), CalibrationSlope(), NetBenefit(standard.thresholds)]
    groups = each_group(evaluate(cells, models, resamples, measures))
    everyone = next(groups)
    counts = []
    measured = []
    gains = []
    for row, scores in enumerate(groups, 1):
        counts.append(_counts(scores, source, standard))
        measured += [{"model": name, "row": row, **own} for name in models for own in _measures(scores, name, standard)]
        # Where the marker was never measured, its gain is the imputation's, and would dilute the others'.
        if source.base and not sites.never_recorded.loc[row - 1, source.markers].all():
            gains.append(_gain(scores, source, standard).assign(row=row))

    def of_each(table: pd.DataFrame) -> pd.DataFrame:
        return with_labels(table.join(sites.patients.set_axis(sites.patients.index + 1), on="row"), sites.labels)

    studies = []
    for own in np.swapaxes(counts, 0, 1):
        table = pd.DataFrame(own, columns=list(COUNTS)).assign(site=sites.values[: len(sites)])
        studies.append(Studies(table, sites.labels[: len(sites)], notes=held_out.notes, patients=sites.patients))
    performance = pd.DataFrame(measured)
    gain = pd.concat(gains) if gains else pd.DataFrame(columns=[*_GAIN_COLUMNS, "se"])
    tables = {
        "sites": sites.table(),
        "performance": of_each(performance.drop(columns=["se", "for_pooling", "expected"])),
        "pooled_performance": studies[0].of_all(pd.DataFrame(pooled_measures(performance, standard.interval))),
        "gain": of_each(gain.drop(columns="se")),
        "added_value": studies[0].of_all(added_value(gain, everyone, source, standard)),
    }
    return SiteScores(tables, studies)


def _counts(scores: Scores, source: FromCohort, standard: Standard) -> Ints:
    """(thresholds, 4) the `COUNTS`. Under censoring they are shares of the site's effective size."""
    counts = scores.group.counts
    weights = scores.scoring(source.model).weights[0]
    if not np.isfinite(weights).all() or not weights.any():
        raise InputError(
            f"{source.key}.by is {source.by!r}, and in one of its values no one is followed up to the horizon, so the "
            "risk there is unknown. Choose an earlier horizon, or leave those rows out of the export."
        )
    size = weights.sum() ** 2 / (weights**2 / counts).sum()  # Kish's; without weights, the number of rows
    done = scores.decisions(source.model, np.array(standard.thresholds))
    events = np.rint(size * done.prevalence)
    non_events = np.rint(size) - events
    tp = np.minimum(np.rint(size * done.tp), events)
    tn = np.maximum(non_events - np.rint(size * done.fp), 0)
    return np.column_stack(np.broadcast_arrays(tp, tn, events, non_events)).astype(np.int64)


def _measures(scores: Scores, model: str, standard: Standard) -> Iterator[dict[str, object]]:
    size = scores.group.counts.sum()
    sizes = {"n": size, "events": scores.group.counts @ scores.group.outcome.event}
    for name in SITE_MEASURES:
        kind = MEASURES[name]
        found = scores.estimate(model, name)
        lower, upper = np.clip(found.limits(standard.interval, kind.scale), kind.lowest, kind.highest)[:, 0]
        yield {
            "measure": name,
            **sizes,
            "estimate": found.value[0],
            "lower": lower,
            "upper": upper,
            "se": found.se[0],
            "for_pooling": _unbiased_slope(scores.scoring(model)) if name == "calibration_slope" else found.value[0],
            "expected": size * scores.value(model, "mean_risk")[0],
        }


def _unbiased_slope(scoring: Scoring) -> float:
    """Firth's calibration slope. The usual one is too steep in a small site, and an average of many would be too."""
    used = scoring.weights[0] > 0
    logit = scoring.risks.logit[0, used]
    event = scoring.outcome.event[used].astype(np.int64)
    if len(np.unique(event)) < 2 or np.ptp(logit) < _FLAT:
        return np.nan
    return (
        Regression(logit[:, None], event, scoring.weights[0, used], names=["logit"], firth=True).fit().coefficients[1]
    )


def _gain(scores: Scores, source: FromCohort, standard: Standard) -> pd.DataFrame:
    assert source.base
    size = scores.group.counts.sum()
    found = scores.difference(source.base, source.model, "net_benefit")
    table = {"threshold": standard.thresholds, "row": 0, "n": size}
    table |= {name: values for name, values in found.columns(standard.interval).items() if name in _GAIN_COLUMNS}
    for prefix, model in (("_base", source.base), ("", source.model)):
        done = scores.decisions(model, np.array(standard.thresholds))
        table |= {f"{prefix}_tp": np.rint(size * done.tp), f"{prefix}_fp": np.rint(size * done.fp)}
    return pd.DataFrame(table | {"se": found.se})
