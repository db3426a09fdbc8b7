"""Where the chains start."""

import numpy as np

from netgain.analyses.kinetics.curve import log_curve
from netgain.analyses.kinetics.panel import EXACT, Panel
from netgain.analyses.kinetics.population import evenly
from netgain.analyses.kinetics.priors import Priors, centre_from_data
from netgain.core.arrays import Floats

_SEARCH_SD = np.array([1.0, 1.0, 1.2, 2.0, 0.3])
_SEARCH_ROUNDS = 6
_CANDIDATES = 150
_BEST = 20
_SEARCH_ROWS = 300
_SCATTER_SD = 0.2


def starting_curves(
    panel: Panel, priors: Priors, biomarkers: list[int], chains: int, rng: np.random.Generator
) -> Floats:
    """(chains, biomarkers, parameters): each chain's own rough fit of one curve per biomarker, scattered."""
    centres = centre_from_data(panel, priors.mean.shape[1])
    mean = np.array([[_rough_fit(panel, b, centres[b], priors, rng) for b in biomarkers] for _ in range(chains)])
    return mean + rng.normal(0, _SCATTER_SD, mean.shape)


def _rough_fit(panel: Panel, biomarker: int, centre: Floats, priors: Priors, rng: np.random.Generator) -> Floats:
    """A cross-entropy search. From a fixed start, a peak months late can leave a chain in a false mode."""
    rows = np.flatnonzero(panel.biomarker == biomarker)
    rows = rows[evenly(len(rows), _SEARCH_ROWS)] if len(rows) > _SEARCH_ROWS else rows
    side = panel.side[rows]
    reach = _SEARCH_SD[: len(centre)]
    best = centre + reach * rng.standard_normal((_CANDIDATES, len(centre)))
    for _ in range(_SEARCH_ROUNDS):
        spread = best - best.mean(axis=0)
        fresh = best.mean(axis=0) + 1.3 * rng.standard_normal((_CANDIDATES, len(best))) @ spread / np.sqrt(len(best))
        candidates = np.vstack([best, fresh])
        # loss = Σ squared errors, of a censored row only on the wrong side of its limit, plus both penalties
        errors = log_curve(candidates.T, panel.time_days[rows]) - panel.log_value[rows]
        loss = np.sum(np.where((side == EXACT) | (side * errors < 0), errors, 0) ** 2, axis=1)
        loss += np.sum(((candidates - centre) / reach) ** 2, axis=1)
        loss += (candidates - priors.mean[biomarker]) ** 2 @ priors.mean_precision
        best = candidates[np.argsort(loss, kind="stable")[:_BEST]]
    return best[0]
