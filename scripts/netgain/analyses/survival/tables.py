"""The tables that only a time-to-event outcome has, and the warnings that follow from them."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from netgain.analyses.paper.ratios import ratio_columns, ratios
from netgain.core.arrays import Floats
from netgain.core.frames import Tables, by_model, stacked, with_first
from netgain.core.net_benefit import rounded_risks
from netgain.errors import listing
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.prediction.causes import HAZARD_TEST_COLUMNS, baseline_hazard_table, proportional_hazards_table
from netgain.prediction.model import Model
from netgain.prediction.predictor import Predictor
from netgain.prediction.wald import hypotheses
from netgain.sample.sample import Sample
from netgain.survival.follow_up import FollowUp
from netgain.survival.summaries import censoring_p_value, follow_up_row, incidence_over_time, risk_groups

_EVENTS_PER_COEFFICIENT = 10
_HEAVY_WEIGHT = 10
_DOUBT = 0.01


def follow_up_tables(
    samples: Mapping[str, Sample], models: Mapping[str, Model], predictors: Mapping[str, Predictor], interval: float
) -> Tables:
    """`follow_up`, `incidence`, `proportional_hazards`, `hazard_ratios`, `follow_up_warnings` and `baseline_hazard`.

    `models` were fitted to the first sample, and `predictors` are judged in all.
    """
    follow_up = pd.DataFrame([{"sample": name, **_follow_up(sample)} for name, sample in samples.items()])
    curves = []
    warnings: list[str] = []
    for name, sample in samples.items():
        risks = {
            model: rounded_risks(own.risks(sample.cells).risk[0][sample.cells.cell])
            for model, own in predictors.items()
        }
        incidence = by_model({model: _incidence(sample, risk) for model, risk in risks.items()}, [])
        curves.append(with_first(incidence, "sample", name))
        warnings += _censoring_warnings(name, follow_up_of(sample), risks)
    tests = by_model({name: proportional_hazards_table(own) for name, own in models.items()}, HAZARD_TEST_COLUMNS)
    hazard_ratios = {name: ratios(model, interval) for name, model in models.items()}
    hazards = {name: baseline_hazard_table(model) for name, model in models.items()}
    sizes = follow_up.iloc[0][["_patients", "_events", "_non_events"]]
    return {
        "follow_up": follow_up,
        "incidence": stacked(curves),
        "proportional_hazards": tests.assign(**sizes).assign(_patients=_patients_behind(tests, models)),
        "hazard_ratios": by_model(hazard_ratios, ["cause", *ratio_columns("hazard_ratio")]),
        "follow_up_warnings": pd.DataFrame({"warning": [*_fit_warnings(models, tests), *warnings]}, dtype=object),
        "baseline_hazard": by_model(hazards, ["cause", "time", "hazard"]),
    }


def _patients_behind(tests: pd.DataFrame, models: Mapping[str, Model]) -> list[float]:
    """For each test, the patients of its term's smallest group."""
    least = {
        (name, term): model.support.least([model.equation.products[column] for column in columns])["_patients"]
        for name, model in models.items()
        for term, (columns, _) in hypotheses(model.design, {})
    }
    return [least[name, term] for name, term in zip(tests["model"], tests["term"], strict=True)]


def follow_up_of(sample: Sample) -> FollowUp:
    assert isinstance(sample.outcome, TimeToEvent)
    return sample.outcome.follow_up


def _follow_up(sample: Sample) -> dict[str, float]:
    row = follow_up_row(follow_up_of(sample))
    sizes = _sizes(sample, np.ones(len(sample), dtype=bool))
    return row | sizes | {"_cases": row["observed_risk"] * row["n"]}


def _sizes(sample: Sample, rows: np.ndarray) -> dict[str, float]:
    """The counts by which the release policy judges what is said of these rows."""
    events = sample.outcome.event[rows].sum()
    patients = rows.sum() if sample.patient is None else len(np.unique(sample.patient[rows]))
    return {"_patients": patients, "_events": events, "_non_events": rows.sum() - events}


def _incidence(sample: Sample, risk: Floats) -> pd.DataFrame:
    """For each quarter of the risks: its mean risk at the horizon, and what was observed over time."""
    group = risk_groups(risk)
    curves = []
    for number in range(group.max() + 1):
        rows = group == number
        about = {"group": number + 1, "n": rows.sum(), "predicted": risk[rows].mean()}
        curve = incidence_over_time(follow_up_of(sample).take(rows))
        curves.append(pd.DataFrame(about | curve | _sizes(sample, rows) | {"_cases": curve["incidence"] * rows.sum()}))
    return stacked(curves)


def _fit_warnings(models: Mapping[str, Model], tests: pd.DataFrame) -> Iterator[str]:
    for cause, words in (("event", "events"), ("competing", "competing events")):
        fits = {name: own for name, model in models.items() for own in model.causes if own.cause == cause}
        if few := [name for name, own in fits.items() if own.events < _EVENTS_PER_COEFFICIENT * own.df]:
            yield (
                f"There are under {_EVENTS_PER_COEFFICIENT} {words} for each coefficient of {listing(few)}: "
                "expect overfitting."
            )
        totals = tests[(tests["cause"] == cause) & (tests["term"] == "TOTAL")]
        if len(drifting := totals["model"][totals["p"] < _DOUBT]):
            yield (
                f"The hazard ratios of {listing(drifting)} for {words} change over time (p < {_DOUBT}), so each is an "
                "average. Judge the risks by their calibration at the horizon."
            )


def _censoring_warnings(sample: str, follow_up: FollowUp, risks: Mapping[str, Floats]) -> Iterator[str]:
    if follow_up.case_weights(np.ones(len(follow_up))).max() > _HEAVY_WEIGHT:
        yield (
            f"Sample {sample}: so many were lost before the horizon that some rows each stand for over "
            f"{_HEAVY_WEIGHT}, and every measure is unsteady. An earlier horizon would be safer."
        )
    if linked := [name for name, risk in risks.items() if censoring_p_value(follow_up, risk) < _DOUBT]:
        yield (
            f"Sample {sample}: being lost before the horizon depends on the risk from {listing(linked)} "
            f"(p < {_DOUBT}). The weights assume that it does not, so performance and net benefit may be biased."
        )
