"""Each study's estimate and interval for the forest plots: as reported, else from its counts, else from the model."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from netgain.analyses.meta.names import METRICS
from netgain.analyses.meta.settings_typed import MetaSettings
from netgain.analyses.meta.studies import Studies
from netgain.core.arrays import Floats
from netgain.core.net_benefit import net_benefit


def wilson(successes: Floats, trials: Floats, z: float) -> Floats:
    """(3, studies) proportions and their Wilson limits, with no continuity correction; NaN without trials.

    Importing statsmodels for this would take longer than the whole fit.
    """
    size = np.where(trials > 0, trials, np.nan)
    share = successes / size
    # limits = (x + z²/2 ± z √(n p (1 − p) + z²/4)) / (n + z²), for x of n and p = x/n
    reach = z * np.sqrt(size * share * (1 - share) + z**2 / 4)
    lower, upper = (successes + z**2 / 2 + np.array([-reach, reach])) / (size + z**2)
    return np.array([share, np.where(share == 0, 0, lower), np.where(share == 1, 1, upper)])


def observed(cells: Floats, threshold: float, interval: float) -> dict[str, Floats]:
    """By metric, (3, studies) estimates and limits from `Studies.cells`. Net benefit follows Sande et al. (2020)."""
    tp, fp, events, non_events = cells
    z = ndtri((1 + interval) / 2)
    size = np.where(events + non_events > 0, events + non_events, np.nan)
    estimate = net_benefit(tp / size, fp / size, threshold)
    # var = (mean squared benefit − estimate²)/n, where a true positive gains 1 and a false one loses t/(1 − t)
    variance = np.maximum((tp + (threshold / (1 - threshold)) ** 2 * fp) / size - estimate**2, 0) / size
    return {
        "net_benefit": estimate + z * np.sqrt(variance) * np.array([[0], [-1], [1]]),
        "relative_utility": np.full((3, len(size)), np.nan),
        "sensitivity": wilson(tp, events, z),
        "specificity": wilson(non_events - fp, non_events, z),
    }


def forest_table(studies: Studies, shrunken: pd.DataFrame, settings: MetaSettings) -> pd.DataFrame:
    """A row for each metric and study. `shrunken` is the table of the studies' posteriors."""
    forest = settings.forest
    counted = observed(studies.cells, settings.threshold, settings.interval)
    size, events, _ = studies.trials
    tables = []
    for metric in METRICS:
        model = shrunken.loc[shrunken["quantity"] == metric, [forest.center, "lower", "upper"]].to_numpy().T
        reported = studies.reported.get(metric, np.full_like(model, np.nan))
        own = counted[metric]
        estimate, estimate_source = _first_complete(reported=reported[:1], observed=own[:1], model=model[:1])
        fallbacks = {"frequentist": own[1:], "model": model[1:]}
        preferred = {forest.interval_fallback: fallbacks[forest.interval_fallback]}
        limits, interval_source = _first_complete(reported=reported[1:], **preferred | fallbacks)
        columns = {
            "metric": metric,
            "row": np.arange(len(studies)) + 1,
            "estimate": estimate[0],
            "lower": limits[0],
            "upper": limits[1],
            "estimate_source": estimate_source,
            "interval_source": interval_source,
            "n": size,
            "prevalence": events / size,
            "_threshold": settings.threshold,
            "_interval": settings.interval,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _first_complete(**sources: Floats) -> tuple[Floats, np.ndarray]:
    """Study by study, the values of the first source that lacks none, and its name. The model's are complete."""
    complete = [~np.isnan(values).any(axis=0) for values in sources.values()]
    return np.select(complete, list(sources.values()), np.nan), np.select(complete, list(sources), "model")
