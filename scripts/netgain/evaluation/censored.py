"""The measures that only a time-to-event outcome has, and its rows of `validation.csv`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.core.net_benefit import flagged, rounded_risks
from netgain.evaluation.lowess import lowess
from netgain.evaluation.scoring import Measure, Scoring
from netgain.outcomes.outcome import Outcome
from netgain.outcomes.time_to_event import HazardRisks, TimeToEvent
from netgain.prediction.indices import nagelkerke, tie_starts, tied_ranks
from netgain.sample.sample import Sample
from netgain.survival.follow_up import COMPETING
from netgain.survival.summaries import net_benefit_km

CONCORDANCES = ("harrell_c", "uno_c")


@dataclass(frozen=True)
class Concordances:
    """`harrell_c` and `uno_c`; see `survival.concordance`."""

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        outcome = scoring.outcome
        assert isinstance(outcome, TimeToEvent)
        shape = (scoring.fits, scoring.counts.shape[1])
        ranks = np.array(list(map(tied_ranks, scoring.risks.order, scoring.risks.ascending_logit)))
        fits = (np.broadcast_to(values, shape) for values in (ranks, scoring.counts, scoring.weights))
        found = np.array([outcome.concordance(*map(np.array, fit)) for fit in zip(*fits, strict=True)])
        return {"harrell_c": found[:, 0], "uno_c": found[:, 1]}


@dataclass(frozen=True)
class CoxSlope:
    """`cox_slope` is the event's Cox coefficient on the model's log hazard, and `cox_r2` Nagelkerke's R2 of that fit.

    For risks that come with no hazard, the log hazard is log(-log(1 - risk)). That holds only with no competing
    cause; with one, both are empty.
    """

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        from netgain.survival.cox import slope_fits  # loads numba

        outcome = scoring.outcome
        assert isinstance(outcome, TimeToEvent)
        if isinstance(scoring.risks, HazardRisks):
            scores = scoring.risks.log_hazard
        elif COMPETING in outcome.follow_up.causes:
            return {name: np.full(scoring.fits, np.nan) for name in ("cox_slope", "cox_r2")}
        else:
            scores = np.log(np.logaddexp(0, scoring.risks.logit))
        shape = (scoring.fits, scoring.counts.shape[1])
        counts = np.array(np.broadcast_to(scoring.risks.where_finite(scoring.counts), shape))
        slope, deviance = slope_fits(outcome.risk_sets, np.broadcast_to(scores, shape), counts)
        # The risks of a refit without a finite estimate have a limit, but their log hazards do not.
        known = ~np.isnan(scoring.weights[:, 0]) & (True if scoring.refits is None else scoring.refits.finite)
        null = np.array([outcome.risk_sets.null_deviance(own) for own in scoring.counts])
        with np.errstate(invalid="ignore", divide="ignore"):
            r2 = nagelkerke(null - deviance, null, scoring.total)
        return {"cox_slope": np.where(known, slope, np.nan), "cox_r2": np.where(known, r2, np.nan)}


@dataclass(frozen=True)
class WeightedLowess:
    """`lowess`: the smoothed event rate at the risks `grid`. Windows count every row, and the lines use the weights."""

    grid: Floats

    def __call__(self, scoring: Scoring) -> dict[str, Floats]:
        risks = scoring.risks
        weights = scoring.ranked_weights
        events = risks.ranked(scoring.outcome.event)
        fits = zip(
            risks.ascending_risk, risks.ascending_logit, risks.ranked(scoring.counts), weights, events, strict=True
        )
        return {"lowess": np.array([self._smooth(*fit) for fit in fits])}

    def _smooth(self, risk: Floats, logit: Floats, counts: Floats, weights: Floats, event: Floats) -> Floats:
        if np.isnan(weights[0]):
            return np.full(len(self.grid), np.nan)
        drawn = np.flatnonzero(counts)
        starts = tie_starts(logit[drawn])
        sums = np.array([counts[drawn], weights[drawn], weights[drawn] * event[drawn]])
        if len(starts) < len(drawn):
            sums = np.add.reduceat(sums, starts, axis=1)
        return lowess(risk[drawn[starts]], sums[0], sums[2], self.grid, weights=sums[1])


def measures_of(outcome: Outcome) -> tuple[Measure, ...]:
    """What this outcome adds to the measures that every model gets."""
    return (Concordances(), CoxSlope()) if isinstance(outcome, TimeToEvent) else ()


def with_net_benefit_km(
    curves: pd.DataFrame, sample: Sample, risks: Mapping[str, Floats], marks: Sequence[float]
) -> pd.DataFrame:
    """For a time to an event, the table `decision` gains `net_benefit_km` in its opt-in rows at the `marks`.

    `risks` are each strategy's, for the sample's cells.
    """
    if not isinstance(sample.outcome, TimeToEvent):
        return curves
    found = np.full(len(curves), np.nan)
    marked = (curves["policy"] == "opt_in") & curves["threshold"].isin(rounded_risks(marks)) & (curves["threshold"] < 1)
    for row in np.flatnonzero(marked):
        name, threshold = curves[["strategy", "threshold"]].iloc[row]
        treated = np.full(len(sample), name == "all")
        if name in risks:
            treated = flagged(risks[name], [threshold])[sample.cells.cell, 0]
        found[row] = net_benefit_km(sample.outcome.follow_up, treated, threshold)
    return curves.assign(net_benefit_km=found)
