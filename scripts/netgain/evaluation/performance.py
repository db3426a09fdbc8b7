"""The tables of discrimination, calibration and overall error: each model's, and each pair's difference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betainc, logit

from netgain.core.arrays import Bools
from netgain.core.net_benefit import rounded_risks, thresholds_passed
from netgain.errors import listing
from netgain.evaluation.calibration import CalibrationCurve, calibration_curve
from netgain.evaluation.censored import CONCORDANCES
from netgain.evaluation.evaluate import ALL
from netgain.evaluation.scores import Scores
from netgain.evaluation.verdicts import has_few_outcomes
from netgain.outcomes.time_to_event import TimeToEvent

COLUMNS = ["model", "subgroup", "level", "measure", "estimate", "lower", "upper", "optimism", "corrected", "finding"]
DIFFERENCE_COLUMNS = ["base", *COLUMNS[:-1]]
CURVE_COLUMNS = ["model", "predicted", "observed", "lower", "upper", "finding"]
SPREAD_COLUMNS = ["model", "bin_lower", "bin_upper", "events", "non_events"]
CALIBRATED = (0.8, 1.25)
_NEGLIGIBLE = (0.9, 1 / 0.9)
_TOPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0)
_BINS = 20
_FEWEST_TO_RANK = 5


@dataclass(frozen=True)
class _Kind:
    """A measure's possible range, the scale of its interval for fixed risks, and whether it should be 1."""

    lowest: float = -np.inf
    highest: float = np.inf
    scale: str = "plain"
    ideally_one: bool = False


MEASURES = {
    "auc": _Kind(0, 1, "logit"),
    "brier": _Kind(0, 1),
    "scaled_brier": _Kind(highest=1),
    "oe_ratio": _Kind(0, scale="log", ideally_one=True),
    "calibration_intercept": _Kind(),
    "calibration_slope": _Kind(ideally_one=True),
    # Only a time-to-event outcome has these.
    "harrell_c": _Kind(0, 1),
    "uno_c": _Kind(0, 1),
    "cox_slope": _Kind(),
}


def _measures(scores: Scores) -> dict[str, _Kind]:
    is_timed = isinstance(scores.group.outcome, TimeToEvent)
    return {name: kind for name, kind in MEASURES.items() if is_timed or name not in (*CONCORDANCES, "cox_slope")}


def curve_of(scores: Scores, model: str, interval: float) -> CalibrationCurve:
    group = scores.group
    return calibration_curve(scores.scoring(model).risks, group.outcome, group.counts, scores.patients, interval)


def performance(
    scores: Scores, model: str, curve: CalibrationCurve, interval: float, *, looks: int = 1
) -> pd.DataFrame:
    """One row for each measure of the model in this group.

    `finding` judges the ratio of observed to expected events, and the slope. Since it reads two measures in each of
    `looks` groups, it widens their intervals for that many (Bonferroni), or some subgroup would always look wrong.
    With few events or non-events the intervals are too narrow to go by, and only an exact test can find a fault.
    """
    events = scores.sizes["_events"]
    rows: list[dict[str, object]] = [
        {"measure": "n", "estimate": events + scores.sizes["_non_events"]},
        {"measure": "events", "estimate": events},
    ]
    everyone = scores.group.counts > 0
    has_few = has_few_outcomes(scores, everyone[:, None])[0]
    # One event that ranks first has an AUC of 1, and no spread to show how little that means.
    too_few_to_rank = has_few and has_few_outcomes(scores, everyone[:, None], _FEWEST_TO_RANK)[0]
    strict = interval if looks == 1 else 1 - (1 - interval) / (2 * looks)
    for name, kind in _measures(scores).items():
        estimate = scores.estimate(model, name)
        found = {key: value[0] for key, value in estimate.columns(interval, kind.scale).items()}
        found |= {end: np.clip(found[end], kind.lowest, kind.highest) for end in ("corrected", "lower", "upper")}
        if name in ("auc", *CONCORDANCES) and too_few_to_rank:
            found |= {"lower": np.nan, "upper": np.nan}
        lower, upper = estimate.limits(strict, kind.scale)
        finding = _finding(lower[0], upper[0]) if kind.ideally_one else None
        if finding and has_few:
            is_fault = name == "oe_ratio" and finding in ("above", "below")
            finding = finding if is_fault and _is_count_off(scores, model, everyone, finding, strict) else "unclear"
        rows.append({"measure": name, **found, "finding": finding})
    corrected = np.nan if scores.runs[model].fitted else curve.ici
    rows.append({"measure": "ici", "estimate": curve.ici, "corrected": corrected})
    about = {"model": model, "subgroup": scores.group.subgroup, "level": scores.group.level}
    return pd.DataFrame([about | row | scores.sizes for row in rows], columns=[*COLUMNS, *scores.sizes])


def curve_table(scores: Scores, model: str, curve: CalibrationCurve, interval: float) -> pd.DataFrame:
    """`finding` marks where the whole band lies `above` or `below` the predicted odds by more than a quarter.

    Somewhere along a curve that happens by chance, so a stretch must also have a point that `departs`.
    """
    table = curve.table
    with np.errstate(invalid="ignore"):
        lower, upper = (np.exp(logit(table[end]) - logit(table["predicted"])) for end in ("lower", "upper"))
    finding = np.select([lower > CALIBRATED[1], upper < CALIBRATED[0]], ["above", "below"], "")
    # Where no row had the event, the spline dives and its band follows. So each stretch is set against its own rows.
    risk = scores.scoring(model).risks.risk[0]
    edges = np.r_[-np.inf, table["predicted"].to_numpy(dtype=float), np.inf]
    for stretch in np.split(np.arange(len(finding)), np.flatnonzero(finding[1:] != finding[:-1]) + 1):
        if len(stretch) and finding[stretch[0]]:
            within = (risk > edges[stretch[0]]) & (risk < edges[stretch[-1] + 2])  # up to the points on either side
            is_supported = _is_supported(scores, model, within, finding[stretch[0]], interval)
            if not (is_supported and curve.departs[stretch].any()):
                finding[stretch] = ""
    sizes = {name: size for name, size in scores.sizes.items() if name not in table}
    table = table.assign(model=model, finding=finding, **sizes)
    return table.reindex(columns=[*CURVE_COLUMNS, *scores.sizes, "_beyond"])


def risks_by_outcome(scores: Scores, model: str) -> pd.DataFrame:
    """Events and non-events in 20 bins of risk, up to a round risk that 99% of rows are below, and one above."""
    risk = scores.scoring(model).risks.risk[0]
    counts = scores.group.counts
    top = next(top for top in _TOPS if counts @ (risk <= top) >= 0.99 * counts.sum())
    edges = np.unique([*rounded_risks(np.linspace(0, top, _BINS + 1)), 1])
    place = thresholds_passed(risk, edges[1:-1])
    event = scores.group.outcome.event
    known = counts * (scores.scoring(model).weights[0] > 0)  # a row that was lost to follow-up is neither
    events, non_events = (np.bincount(place, known * own, len(edges) - 1) for own in (event, 1 - event))
    table = {
        "model": model,
        "bin_lower": edges[:-1],
        "bin_upper": edges[1:],
        "events": events,
        "non_events": non_events,
    }
    return pd.DataFrame(table)


def not_estimated(table: pd.DataFrame) -> list[str]:
    """From the table `performance`, what is empty: a line for each sample, and one for its subgroups."""
    # A column of risks has no cox_slope beside a competing cause, and that is no fault of the sample.
    blank = table[table["estimate"].isna() & (table["measure"] != "cox_slope")]
    # What is blank for everyone need not be said of the subgroups again.
    in_whole = blank["subgroup"].eq(ALL).groupby([blank["sample"], blank["model"], blank["measure"]]).transform("any")
    blank = blank[blank["subgroup"].eq(ALL) | ~in_whole.astype(bool)]
    unfollowed = ", or nobody is known to be event-free at the horizon" * bool(table["measure"].eq("uno_c").any())
    return [
        f"Sample {sample}: {listing(rows['measure'].unique(), 8)} cannot be estimated for "
        f"{listing(rows['model'].unique())}"
        f"{' in some subgroups' if is_apart else ''}, where there is one outcome only, or the "
        f"risks are constant or separate the outcomes{unfollowed}."
        for (sample, is_apart), rows in blank.groupby(["sample", blank["subgroup"] != ALL], sort=False)
    ]


def performance_difference(scores: Scores, pair: Sequence[str], interval: float) -> pd.DataFrame:
    """Each measure of the model less the base's, with a paired interval."""
    base, model = pair
    rows = [
        {
            "measure": name,
            **{key: value[0] for key, value in scores.difference(base, model, name).columns(interval).items()},
        }
        for name in _measures(scores)
    ]
    about = {"base": base, "model": model, "subgroup": scores.group.subgroup, "level": scores.group.level}
    return pd.DataFrame(rows).assign(**about)[DIFFERENCE_COLUMNS].assign(**scores.sizes)


def _finding(lower: float, upper: float) -> str | None:
    """Of a ratio that should be 1: `above`, `below`, `close` if no error that matters is possible, or `unclear`."""
    if np.isnan(lower):
        return None
    if _NEGLIGIBLE[0] <= lower and upper <= _NEGLIGIBLE[1]:
        return "close"
    if lower > 1 or upper < 1:
        return "above" if lower > 1 else "below"
    return "close" if CALIBRATED[0] <= lower and upper <= CALIBRATED[1] else "unclear"


def _is_count_off(scores: Scores, model: str, within: Bools, side: str, interval: float) -> bool:
    """Whether the events of the cells `within` lie `above` or `below` any likely binomial count at their mean risk."""
    outcome = scores.group.outcome
    scoring = scores.scoring(model)
    counts = scores.group.counts * within
    weights = scoring.weights[0] * within
    # A case-control sample's events are fixed by design, and are not binomial.
    if not weights.any() or (outcome.weighted and not isinstance(outcome, TimeToEvent)):
        return False
    # One trial for each patient whose outcome is known, since a patient's outcomes may be all alike.
    rows = scores.patients.counts @ (scores.patients.sums(weights) > 0)
    events = rows * np.average(outcome.event, weights=weights)
    risk = np.average(scoring.risks.risk[0], weights=counts)
    # P(at least k of n) = I_risk(k, n - k + 1), which also takes the fractional k that censoring gives.
    if side == "above":
        chance = betainc(events, rows - events + 1, risk)
    else:
        chance = betainc(rows - events, events + 1, 1 - risk)
    return bool(chance < (1 - interval) / 2)


def _is_supported(scores: Scores, model: str, within: Bools, side: str, interval: float) -> bool:
    """With few events or non-events an interval is too narrow to go by, so a fault needs an exact test too."""
    return not has_few_outcomes(scores, within[:, None])[0] or _is_count_off(scores, model, within, side, interval)
