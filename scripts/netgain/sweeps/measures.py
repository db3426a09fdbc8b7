"""What is reported of a gain: its size against the MCID, and its summaries over replicates or members."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.special import betainc

from netgain.core.arrays import Floats

Measures = dict[str, Floats]


def over_positive(top: Floats | float, bottom: Floats) -> Floats:
    """A ratio that is missing unless `bottom` is above 0, as an MCID is not where no one is flagged."""
    return top / np.where(bottom > 0, bottom, np.nan)


def number_needed_to_test(gain: Floats) -> Floats:
    """Tests per extra true positive, net of false positives; missing without a gain."""
    return over_positive(1, gain)


@cache
def _order_chances(count: int, level: float) -> Floats:
    rank = level * (count - 1) + 1
    return np.diff(betainc(rank, count + 1 - rank, np.arange(count + 1) / count))


def quantile_mcse(ordered: Floats, level: float) -> Floats:
    """Standard error of a quantile of draws sorted on the first axis: its exact bootstrap (Maritz and Jarrett 1978)."""
    chances = _order_chances(len(ordered), level)
    apart = ordered - ordered[len(ordered) // 2]
    apart -= np.tensordot(chances, apart, 1)
    return np.sqrt(np.tensordot(chances, apart**2, 1))


def _share_reaching(name: str, ratio: Floats) -> Measures:
    share = np.where(np.isnan(ratio).all(axis=0), np.nan, (ratio >= 1).mean(axis=0))
    return {name: share, f"{name}_mcse": np.sqrt(share * (1 - share) / len(ratio))}


def over_replicates(gain: Floats, gain_vs_marginal: Floats, true_selected: Floats, mcid: Floats) -> Measures:
    """Summaries over the first axis, with Monte Carlo errors.

    The errors are those of independent replicates, which a Latin hypercube does no worse than.
    """
    count, ordered = len(gain), np.sort(gain, axis=0)
    measures = {"gain_mean": gain.mean(axis=0), "gain_vs_marginal": np.median(gain_vs_marginal, axis=0)}
    levels = {"gain": 0.5, "gain_q05": 0.05, "gain_q95": 0.95}
    for (name, level), value in zip(levels.items(), np.quantile(ordered, list(levels.values()), axis=0), strict=True):
        measures |= {name: value, f"{name}_mcse": quantile_mcse(ordered, level)}
    squares, freedom = (gain - measures["gain_mean"]) ** 2, max(count - 1, 1)
    sd = np.sqrt(squares.sum(axis=0) / freedom)
    return measures | {
        "gain_sd": sd,
        "gain_mean_mcse": sd / np.sqrt(count),
        "gain_sd_mcse": np.nan_to_num(over_positive(squares.std(axis=0) / np.sqrt(freedom), 2 * sd)),
        "true_selected": true_selected.mean(axis=0),
        "true_selected_mcse": true_selected.std(axis=0) / np.sqrt(freedom),
        **_share_reaching("share_reaching", over_positive(gain, mcid)),
    }


def over_members(members: Sequence[Measures], mcids: Sequence[Floats]) -> Measures:
    """Adds `mcid` and `ratio`. For an ensemble: medians, and how the members differ, each against its own MCID."""
    members = [
        measures | {"mcid": mcid, "ratio": over_positive(measures["gain"], mcid)}
        for measures, mcid in zip(members, mcids, strict=True)
    ]
    if len(members) == 1:
        return members[0]
    stacked = {name: np.stack([measures[name] for measures in members]) for name in members[0]}
    medians = {name: np.median(values, axis=0) for name, values in stacked.items()}
    ratio = stacked["ratio"]
    return medians | {
        "gain_mcse": np.hypot(medians.get("gain_mcse", 0), quantile_mcse(np.sort(stacked["gain"], axis=0), 0.5)),
        "ratio_min": ratio.min(axis=0),
        "ratio_max": ratio.max(axis=0),
        **_share_reaching("share_members_reaching", ratio),
    }
