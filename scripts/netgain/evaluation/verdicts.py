"""The two verdicts: is a model useful, and does one model add enough to another?

Both rest on observed outcomes, corrected for optimism, with an interval that includes the fit's uncertainty.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from netgain.core.arrays import Bools, Floats, ratio
from netgain.core.mcid import NO_TARGET, Mcid
from netgain.core.net_benefit import Decisions, flagged
from netgain.evaluation.scores import Scores
from netgain.outcomes.time_to_event import TimeToEvent

VERDICT_COLUMNS = ["model", "threshold", "net_benefit", "default", "gain", "lower", "upper", "verdict", "flags"]
ADDED_VALUE_COLUMNS = [
    *["base", "model", "subgroup", "level", "threshold", "estimate", "optimism", "corrected", "lower", "upper"],
    *["harm", "mcid", "tests_per_case", "evpi", "verdict", "perfect_gain", "mcid_rule", "direction"],
]
FEW_OUTCOMES = 10
_UNSEEN = 3  # the rule of three: what no row of a sample shows, up to 3 rows of the next one may


@dataclass(frozen=True)
class Standard:
    """What a gain is judged by.

    Attributes
    ----------
    thresholds
        Those of the evaluation's `NetBenefit`, in the user's order.
    harm
        For each model, the harm of obtaining its predictors, in true positives per patient.
    """

    thresholds: tuple[float, ...]
    interval: float = 0.95
    mcid: Mcid = field(default_factory=Mcid)
    harm: Mapping[str, float] = field(default_factory=dict)


def usefulness(scores: Scores, model: str, standard: Standard) -> pd.DataFrame:
    """The model against treating everyone and treating no one, at each threshold.

    It is `useful` if its lower limit is above 0 against both, `harmful` if its upper limit is below 0 against either,
    and otherwise `uncertain`. The gain shown is that over the better of the two. `flags` says whether the model flags
    `everyone`, `no_one` or `some`.
    """
    own = scores.estimate(model, "net_benefit")
    treat_all = scores.estimate(model, "treat_all")
    treated = _treated(scores, model, standard)
    over_none = _allowing_for_few(own.columns(standard.interval), treated, scores, standard)
    over_all = _allowing_for_few((own - treat_all).columns(standard.interval), ~treated, scores, standard)
    all_is_better = treat_all.value > 0
    useful = (over_none["lower"] > 0) & (over_all["lower"] > 0)
    harmful = (over_none["upper"] < 0) | (over_all["upper"] < 0)
    done = scores.decisions(model, np.array(standard.thresholds))
    shown = {name: np.where(all_is_better, over_all[name], over_none[name]) for name in over_none}
    table = {
        "model": model,
        "threshold": standard.thresholds,
        "net_benefit": over_none["corrected"],
        "default": np.where(all_is_better, "treat_all", "treat_none"),
        "gain": shown["corrected"],
        "lower": shown["lower"],
        "upper": shown["upper"],
        "verdict": np.select([useful, harmful], ["useful", "harmful"], "uncertain"),
        "flags": np.select([done.flagged > 1 - 1e-12, done.flagged < 1e-12], ["everyone", "no_one"], "some"),
    }
    frame = pd.DataFrame(table | scores.sizes | {"_optimism": over_none["optimism"]} | decision_counts(scores, done))
    return _blank_where(np.isnan(own.value), frame, "default", "verdict", "flags")


def added_value(scores: Scores, pair: Sequence[str], standard: Standard) -> pd.DataFrame:
    """The gain in net benefit of the model over the base, at each threshold, in this group.

    It is `worthwhile` if its lower limit, less the harm, is above the MCID; `too_small` if its upper limit, less the
    harm, is below it; and otherwise `uncertain`. `direction` says whether the interval shows a `gain` beyond the
    harm, a `loss`, or is `unclear`. Where the standard sets no target, no gain is called `worthwhile`.
    """
    base, model = pair
    gain = scores.difference(base, model, "net_benefit")
    changed = _treated(scores, base, standard) != _treated(scores, model, standard)
    found = _allowing_for_few(gain.columns(standard.interval), changed, scores, standard)
    harm = standard.harm.get(model, 0.0) - standard.harm.get(base, 0.0)
    before = scores.decisions(base, np.array(standard.thresholds))
    after = scores.decisions(model, np.array(standard.thresholds))
    mcid = standard.mcid.of(before)
    rule = standard.mcid.rule_in_sample(before, scores.group.counts.sum())
    lower = found["lower"] - harm
    upper = found["upper"] - harm
    corrected = found["corrected"]
    # If no row changes side the interval has no width, which in a small group rules nothing out.
    is_blind = (lower == upper) & (_UNSEEN / _effective_rows(scores) > mcid + harm) & (before.perfect_gain > mcid)
    is_enough = (lower > mcid) & (rule != NO_TARGET)
    table = {
        "base": base,
        "model": model,
        "subgroup": scores.group.subgroup,
        "level": scores.group.level,
        "threshold": standard.thresholds,
        **found,
        "harm": harm,
        "mcid": mcid,
        "tests_per_case": 1 / np.where(corrected > 0, corrected, np.nan),
        "evpi": expected_loss(corrected - harm, gain.se),
        "verdict": np.select([is_enough, (upper < mcid) & ~is_blind], ["worthwhile", "too_small"], "uncertain"),
        "perfect_gain": before.perfect_gain,
        "mcid_rule": rule,
        "direction": np.select([lower > 0, upper < 0], ["gain", "loss"], "unclear"),
    }
    counts = decision_counts(scores, after) | decision_counts(scores, before, prefix="_base")
    frame = pd.DataFrame(table | scores.sizes | counts | {"_se": gain.se})
    return _blank_where(np.isnan(gain.value), frame, "verdict", "mcid_rule", "direction")


def _treated(scores: Scores, model: str, standard: Standard) -> Bools:
    """(cells, thresholds): whom the model flags."""
    return flagged(scores.scoring(model).risks.risk[0], standard.thresholds)


def _allowing_for_few(gain: dict[str, Floats], changed: Bools, scores: Scores, standard: Standard) -> dict[str, Floats]:
    """Keep 0 within the limits of a gain that rests on too few outcomes to show its sign.

    A gain comes from the rows that two strategies treat differently, `changed` (cells, thresholds). If ten such rows
    have no event, they all agree and their spread is 0, though at a threshold of 5% no event is the likeliest result.
    So where few patients among them had the event, or few did not, the score test must agree too. It takes their risk
    to be t, and a patient's outcomes to be all alike. With w the weight of one patient's changed rows, that gives

        se = sqrt(sum of w^2 * t / (1 - t)) / rows.
    """
    outcome = scores.group.outcome
    if outcome.weighted and not isinstance(outcome, TimeToEvent):
        return gain  # a case-control sample's events are fixed by design, and are not binomial
    patients = scores.patients
    thresholds = np.array(standard.thresholds)
    squares = patients.counts @ patients.sums(_weight_of_a_row(scores)[:, None] * changed) ** 2
    se = np.sqrt(squares * thresholds / (1 - thresholds)) / scores.group.counts.sum()
    margin = ndtri((1 + standard.interval) / 2) * se
    centre = gain["corrected"]
    shows_sign = (gain["lower"] > 0) | (gain["upper"] < 0)
    widen = shows_sign & has_few_outcomes(scores, changed) & (np.abs(centre) < margin)
    lower = np.where(widen, centre - margin, gain["lower"])
    upper = np.where(widen, centre + margin, gain["upper"])
    return gain | {"lower": lower, "upper": upper}


def has_few_outcomes(scores: Scores, within: Bools, fewest: int = FEW_OUTCOMES) -> Bools:
    """For each column of `within` (cells, k): did under `fewest` patients have the event there, or so few not?

    An interval from the spread of so few is too narrow to go by. A row that was lost to follow-up counts as neither.
    """
    event = scores.group.outcome.event[:, None]
    weights = _weight_of_a_row(scores)[:, None] * within
    patients = scores.patients
    sizes = [patients.counts @ (patients.sums(weights * side) > 0) for side in (event, 1 - event)]
    return np.minimum(*sizes) < fewest


def _weight_of_a_row(scores: Scores) -> Floats:
    """(cells,): 1 unless the outcome has weights. A row that was lost to follow-up has 0."""
    return scores.group.outcome.case_weights(scores.group.counts) / scores.group.counts


def _effective_rows(scores: Scores) -> float:
    """So many independent rows of equal weight would tell as much, if a patient's rows are all alike."""
    weights = scores.patients.sums(_weight_of_a_row(scores))
    return float((scores.patients.counts @ weights) ** 2 / (scores.patients.counts @ weights**2))


def _blank_where(unknown: Bools, table: pd.DataFrame, *names: str) -> pd.DataFrame:
    """There is no net benefit to judge in a group in which nobody was followed to the horizon."""
    return table.assign(**{name: table[name].mask(unknown) for name in names})


def expected_loss(mean: Floats, se: Floats) -> Floats:
    """The mean loss of acting on the sign of a normal estimate: se (phi(v) - v Phi(-v)), v = |mean| / se."""
    v = np.minimum(ratio(np.abs(mean), se), 30)
    loss = se * (np.exp(-(v**2) / 2) / np.sqrt(2 * np.pi) - v * ndtr(-v))
    return np.where(se == 0, 0.0, loss)


def decision_counts(scores: Scores, done: Decisions, prefix: str = "") -> dict[str, Floats]:
    """The rows flagged, with and without the event, from which the release policy derives its figures."""
    rows = scores.group.counts.sum()
    cases = np.broadcast_to(done.prevalence * rows, done.tp.shape)
    weighted = np.full(done.tp.shape, scores.group.outcome.weighted)
    return {f"{prefix}_tp": done.tp * rows, f"{prefix}_fp": done.fp * rows, "_cases": cases, "_weighted": weighted}
