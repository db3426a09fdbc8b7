"""What the follow-up itself shows: its counts, the incidence in each group of risk, and who was lost."""

import numpy as np
from scipy.special import chdtrc, logit

from netgain.core.arrays import Bools, Floats, Ints
from netgain.errors import InputError
from netgain.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp, LifeTable

_RISK_GROUPS = 4
_TIME_STEPS = 60  # even steps, so that the curve reveals no patient's time of event


def follow_up_row(follow_up: FollowUp) -> dict[str, float]:
    """A row of `follow_up.csv`. Its counts are by the horizon, and add up to `n`."""
    weights = follow_up.case_weights(np.ones(len(follow_up)))
    event = follow_up.ended_by(EVENT)
    return {
        "n": len(follow_up),
        "events": int(event.sum()),
        "competing": int(follow_up.ended_by(COMPETING).sum()),
        "censored": int(follow_up.lost.sum()),
        "event_free": int(follow_up.event_free.sum()),
        "observed_risk": float(weights @ event / len(follow_up)),
        "median_follow_up": follow_up.median_follow_up(),
        "max_weight": float(weights.max()),
    }


def risk_groups(risk: Floats) -> Ints:
    """Each row's quarter of the risks, from 0. Equal risks stay together, so there may be fewer than four."""
    cuts = np.quantile(risk, np.arange(1, _RISK_GROUPS) / _RISK_GROUPS)
    # A cut at the highest risk would leave nobody above it.
    cuts = np.where(cuts == risk.max(), np.nextafter(risk.max(), 0), cuts)
    return np.unique(np.searchsorted(cuts, risk), return_inverse=True)[1]


def incidence_over_time(follow_up: FollowUp) -> dict[str, Floats]:
    """`time` in even steps up to the horizon, with the rows `at_risk` and the event's `incidence` by then."""
    times = np.linspace(0, follow_up.horizon, _TIME_STEPS + 1)
    table = LifeTable.of(follow_up)
    return {"time": times, "at_risk": table.still_followed(times), "incidence": table.incidence(times)}


def net_benefit_km(follow_up: FollowUp, flagged: Bools, threshold: float) -> float:
    """Net benefit from the Kaplan-Meier or Aalen-Johansen risk F among the flagged, as Vickers et al. (2008) have it.

    It is share flagged * (F - (1 - F) * odds of the threshold), and NaN if their follow-up runs out too soon.
    """
    if not flagged.any():
        return 0.0
    observed = LifeTable.of(follow_up.take(flagged)).incidence(np.array([follow_up.horizon]))[0]
    return float(flagged.mean() * (observed - (1 - observed) * threshold / (1 - threshold)))


def censoring_p_value(follow_up: FollowUp, risk: Floats) -> float:
    """Does being lost before the horizon depend on the risk? A Cox fit's likelihood-ratio test; NaN if it has none."""
    from netgain.survival.cox import Cox  # loads numba
    from netgain.survival.likelihood import RiskSets

    if not follow_up.lost.any():
        return np.nan
    sets = RiskSets.of(follow_up, CENSORED, until=np.nextafter(follow_up.horizon, 0))
    x = logit(np.clip(risk, 1e-8, 1 - 1e-8))[:, None]
    try:
        fit = Cox(x, sets, np.ones(len(x)), horizon=follow_up.horizon, names=["risk"]).fit()
    except InputError:  # the risk is constant
        return np.nan
    return float(chdtrc(1, max(fit.null_deviance - fit.deviance, 0)))
