"""Indices of a model's discrimination and overall fit (Harrell 2015, chapters 10 and 13)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import chdtrc, expit, xlogy

from netgain.core.arrays import Floats, Ints, ratio, sort_with_order
from netgain.core.auc import TIE, ranked_auc
from netgain.outcomes.ordinal import Ordinal
from netgain.outcomes.risks import Risks
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.prediction.model import Model
from netgain.prediction.wald import wald_test
from netgain.regression.design import Design
from netgain.survival.fits import CoxFit

_FURTHER_INDICES = """
    r2_n r2_n_adjusted n_effective r2_effective r2_effective_adjusted brier c dxy gamma tau_a g gr gp risk_variance
"""


def null_deviance(totals: Floats | Ints) -> Floats:
    """Deviance of the intercepts alone, from the count at each level (last axis)."""
    return -2 * xlogy(totals, totals / totals.sum(axis=-1, keepdims=True)).sum(axis=-1)


def nagelkerke(lr: ArrayLike, null: ArrayLike, n: ArrayLike) -> Floats:
    return np.expm1(-np.divide(lr, n)) / np.expm1(-np.divide(null, n))


def lr_p_value(lr: float, df: int) -> float:
    """NaN unless the larger model has more parameters and fits no worse, rounding apart."""
    return float(chdtrc(df, max(lr, 0))) if df > 0 and lr > -1e-7 else np.nan


def gini_weights(weights: Floats) -> Floats:
    """Their product with ascending values is Gini's mean difference: the mean of |a - b| over distinct pairs."""
    upto = np.cumsum(weights, axis=-1)
    n = upto[..., -1:]
    return (2 * upto - weights - n) * weights * (2 / (n * (n - 1)))


def tie_starts(ascending: Floats) -> Ints:
    """Where each run of tied logits begins."""
    return np.flatnonzero(np.append(True, np.diff(ascending) > TIE))


def tied_ranks(order: Ints, ascending: Floats) -> Ints:
    """1 for the rows with the lowest logit, 2 for the next, and so on, from their `order` and the sorted logits."""
    rank = np.empty(len(order), dtype=np.intp)
    rank[order] = np.cumsum(np.diff(ascending, prepend=-np.inf) > TIE)
    return rank


def concordance(weights: Floats, level: Ints, logit: Floats) -> tuple[Floats, Floats]:
    """Somers' Dxy, and the number of pairs with different outcomes, for each row of `weights` (samples, rows).

    `logit` is in ascending order. It and `level` are (rows,), or have a row for each sample. Each level is compared
    with all those below it, by the area under the ROC curve.
    """
    lead = np.zeros(len(weights))
    pairs = np.zeros(len(weights))
    for j in range(1, level.max() + 1):
        own = weights * (level <= j)
        truth = (level == j).astype(float)
        above = np.vecdot(own, truth)
        count = above * (own.sum(axis=-1) - above)
        with np.errstate(invalid="ignore", divide="ignore"):  # a resample may lack the level
            lead += np.where(count > 0, count * (2 * ranked_auc(own, truth, logit) - 1), 0)
        pairs += count
    return ratio(lead, pairs), pairs


def rank_indices(counts: Floats, level: Ints, logit: Floats) -> dict[str, float]:
    """c, Dxy, Goodman and Kruskal's gamma and Kendall's tau-a, for cells in ascending order of `logit`."""
    n = counts.sum()
    dxy, pairs = (float(value[0]) for value in concordance(counts[None], level, logit))
    untied = pairs - _tied_pairs(counts, level, logit)
    return {
        "c": (1 + dxy) / 2,
        "dxy": dxy,
        "gamma": dxy * pairs / untied if untied else np.nan,
        "tau_a": dxy * pairs / (n * (n - 1) / 2),
    }


def _tied_pairs(counts: Floats, level: Ints, logit: Floats) -> float:
    """The pairs of rows that have one logit and different outcomes.

    A run of n tied rows, of which n_j are at level j, has (n^2 - the sum of n_j^2) / 2 such pairs.
    """
    tied = np.diff(logit) <= TIE
    if not tied.any():
        return 0.0
    cells = np.flatnonzero(np.append(tied, False) | np.append(False, tied))
    run = tied_ranks(np.arange(len(cells)), logit[cells])
    sizes = np.bincount(run, counts[cells])
    sizes_by_level = np.bincount(pd.factorize(run + len(logit) * level[cells])[0], counts[cells])
    return float(sizes @ sizes - sizes_by_level @ sizes_by_level) / 2


def model_null_deviance(model: Model) -> float:
    if isinstance(model.fit, CoxFit):
        return model.fit.null_deviance
    outcome = model.sample.outcome
    assert isinstance(outcome, Ordinal)
    return float(null_deviance(outcome.sizes))


def likelihood_ratio(model: Model) -> float:
    """The chi-square of the model against its intercepts alone."""
    return max(model_null_deviance(model) - model.fit.deviance, 0) if model.design.variables else 0.0


def beyond_offset(model: Model) -> float:
    """The chi-square of the fitted terms: against the intercepts and the offset, as in R's `glm`."""
    if not model.design.offsets:
        return likelihood_ratio(model)
    bare = Model.in_design(model.sample, Design({}, offsets=model.design.offsets))
    return max(bare.fit.deviance - model.fit.deviance, 0) if model.df else 0.0


def fit_indices(model: Model) -> dict[str, object]:
    """A row of fit.csv: what rms prints for `lrm`. With repeated patients or gaps, `p` is that of the Wald test.

    A Cox model's row is that of one cause, and the indices that it lacks are empty.
    """
    sample = model.sample
    n = len(sample)
    df = model.df
    lr = likelihood_ratio(model)
    tested = beyond_offset(model) if model.design.offsets else lr
    p = wald_test(model, np.eye(df)).p if (sample.cells.repeated or model.pooled) and df else lr_p_value(tested, df)
    of_risks = _cox_indices(model) if model.is_cox else _ordinal_indices(model, lr)
    return {
        **({"cause": model.cause, "events": int(model.events)} if model.is_cox else {}),
        "status": model.status,
        "n": n,
        "n_dropped": sample.dropped,
        "lr_chi2": tested,
        "df": df,
        "p": p,
        "deviance": model.fit.deviance,
        "max_gradient": round(model.fit.max_gradient, 9),
        "aic": model.fit.deviance + 2 * (df + (0 if model.is_cox else model.cuts)),
        "r2": nagelkerke(lr, model_null_deviance(model), n),
        **(dict.fromkeys(_FURTHER_INDICES.split(), np.nan) | of_risks),
        "event": sample.outcome.label,
        "separated": "; ".join(model.fit.separated),
        "patients": sample.cells.patients.total,
    }


def _ordinal_indices(model: Model, lr: float) -> dict[str, object]:
    cells = model.sample.cells
    outcome = model.sample.outcome
    assert isinstance(outcome, Ordinal)
    n = len(model.sample)
    effective = n * (1 - np.sum((outcome.sizes / n) ** 3))
    logit, order = sort_with_order(model.cell_logit)
    counts = cells.counts.take(order)
    level = cells.outcome.strata.take(order)
    risk = Risks.from_logit(logit).risk[0]
    above_lowest = risk - risk[0]
    gini = gini_weights(counts)
    g = gini @ (logit - logit[0])
    return {
        "r2_n": -np.expm1(-lr / n),
        "r2_n_adjusted": -np.expm1(-max(lr - model.df, 0) / n),
        "n_effective": effective,
        "r2_effective": -np.expm1(-lr / effective),
        "r2_effective_adjusted": -np.expm1(-max(lr - model.df, 0) / effective),
        "brier": counts @ (risk - (level >= outcome.cut)) ** 2 / n,
        **rank_indices(counts, level, logit),
        "g": g,
        "gr": np.exp(g) if g < 700 else np.nan,
        "gp": gini @ above_lowest,
        "risk_variance": counts @ (above_lowest - counts @ above_lowest / n) ** 2 / (n - 1),
    }


def _cox_indices(model: Model) -> dict[str, object]:
    """Of the risks at the horizon, which are the event's."""
    cells = model.sample.cells
    outcome = cells.outcome
    assert isinstance(outcome, TimeToEvent)
    if model.cause != "event":
        return {}
    weights = outcome.case_weights(cells.counts)
    order = np.argsort(model.cell_logit)
    c, _ = outcome.concordance(tied_ranks(order, model.cell_logit[order]), cells.counts, weights)
    return {
        "brier": np.average((expit(model.cell_logit) - outcome.event) ** 2, weights=weights),
        "c": c,
        "dxy": 2 * c - 1,
        "risk_variance": np.var(model.risk - model.risk[0], ddof=1),
    }


def fit_table(models: Mapping[str, Model]) -> pd.DataFrame:
    rows = [{"model": name, **fit_indices(own)} for name, model in models.items() for own in model.causes]
    return (
        pd.DataFrame(rows)
        if rows
        else pd.DataFrame(columns=["model", "status", "n", "n_dropped", "lr_chi2", "df", "p"])
    )
