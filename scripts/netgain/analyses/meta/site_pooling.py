"""The sites' AUC, calibration and gain, pooled by random effects.

A site's own standard error rises and falls with its estimate, most of all with few events, and weights from it would
bias the mean. So the weights use the variance that a site of its size typically has.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from netgain.analyses.meta.pooling import PooledSites, pool
from netgain.analyses.meta.settings_typed import FromCohort
from netgain.core.arrays import Floats, ratio
from netgain.core.mcid import NO_TARGET
from netgain.evaluation.scores import Scores
from netgain.evaluation.verdicts import Standard

_FEW_EVENTS = 5  # or non-events; with fewer, a site's AUC and slope are too wild to pool
_VALUE_COLUMNS = [
    *["threshold", "sites", "estimate", "lower", "upper", "tau", "new_lower", "new_upper"],
    *["harm", "mcid", "perfect_gain", "mcid_rule", "tests_per_case", "verdict", "direction", "new_direction"],
]


def _typical_errors(errors: Floats, sizes: Floats) -> Floats:
    """√(c / size), where c is the mean of size × variance over the sites that have one, weighted by their size."""
    known = np.isfinite(errors)
    return np.sqrt(ratio(ratio(np.sum((sizes * errors)[known] ** 2), sizes[known].sum()), sizes))


def pooled_measures(performance: pd.DataFrame, interval: float) -> Iterator[dict[str, object]]:
    """The AUC is pooled on the logit scale and the ratio on the log scale. `tau` stays on that scale."""
    for (model, measure), rows in performance.groupby(["model", "measure"], sort=False):
        estimate = rows["for_pooling"].to_numpy(float)
        error = rows["se"].to_numpy(float)
        size = rows["n"].to_numpy(float)
        events = rows["events"].to_numpy(float)
        expected = rows["expected"].to_numpy(float)
        back: Callable[[float], float] = float
        if measure == "oe_ratio":
            # The log of a ratio R with relative error e is too low by e²/2. Adding R·e²/2 first, which is about half
            # an event, mends that and keeps a site that has none.
            overall = np.nansum(estimate * expected) / expected.sum()
            errors = ratio(_typical_errors(np.where(estimate == 0, 0, error), expected), overall)
            with np.errstate(divide="ignore"):
                values = np.log(estimate + overall * errors**2 / 2)
            back = np.exp
        else:
            enough = np.minimum(events, size - events) >= _FEW_EVENTS
            values = np.where(enough, estimate, np.nan)
            error = np.where(enough, error, np.nan)
            errors = _typical_errors(error, events * (size - events) / size)
            if measure == "auc" and np.isfinite(values).any():
                # The logit of an AUC A with error e on that scale is too high by (A − ½)e². Drawing the AUC a little
                # towards ½ first mends that, and keeps a site whose AUC is 1.
                spread = np.nanmean(values) * (1 - np.nanmean(values))
                errors = ratio(errors, spread)
                values = logit(0.5 + (values - 0.5) / (1 + spread * errors**2))
                back = expit
        found = asdict(pool(values, errors, interval))
        found |= {name: back(value) for name, value in found.items() if name not in ("sites", "tau")}
        yield {"model": model, "measure": measure, **found}


def added_value(gain: pd.DataFrame, everyone: Scores, source: FromCohort, standard: Standard) -> pd.DataFrame:
    """The mean gain over sites is judged as on a single sample: by its interval, less the harm, against the MCID."""
    if not source.base:
        return pd.DataFrame(columns=_VALUE_COLUMNS)
    before = everyone.decisions(source.base, np.array(standard.thresholds))
    mcids = standard.mcid.of(before)
    rules = standard.mcid.rule_in_sample(before, everyone.group.counts.sum())
    harm = source.harm
    rows = []
    for threshold, mcid, rule in zip(standard.thresholds, mcids, rules, strict=True):
        found = _pooled_gain(gain[gain["threshold"] == threshold], standard.interval)
        above = "uncertain" if rule == NO_TARGET else "worthwhile"
        verdict = _side(found.lower - harm, found.upper - harm, mcid, (above, "too_small", "uncertain"))
        directions = ("gain", "loss", "unclear")
        rows.append(
            {
                "threshold": threshold,
                **asdict(found),
                "harm": harm,
                "mcid": mcid,
                "tests_per_case": 1 / found.estimate if found.estimate > 0 else np.nan,
                "verdict": verdict,
                "direction": _side(found.lower, found.upper, harm, directions),
                "new_direction": _side(found.new_lower, found.new_upper, harm, directions),
            }
        )
    return pd.DataFrame(rows).assign(perfect_gain=before.perfect_gain, mcid_rule=rules)[_VALUE_COLUMNS]


def _pooled_gain(rows: pd.DataFrame, interval: float) -> PooledSites:
    estimate, error, size = rows[["estimate", "se", "n"]].to_numpy(float).T
    if len(rows) > 1 and not estimate.any() and not np.nansum(error):  # the marker moved no one across the threshold
        return PooledSites(len(rows), 0, 0, 0, 0, 0, 0)
    return pool(estimate, _typical_errors(error, size), interval)


def _side(lower: float, upper: float, mark: float, words: Sequence[str]) -> str:
    """The first word if the interval is above the mark, the second if below, and else the third."""
    return words[0] if lower > mark else words[1] if upper < mark else words[2]
