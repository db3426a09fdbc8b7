"""Do the risks mean what they say? Logistic fits of the event on the log odds L: an intercept, a line and a curve."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtri, expit, ndtri

from netgain.core.arrays import Bools, Floats, rows_beyond
from netgain.core.net_benefit import rounded_risks
from netgain.core.quantiles import quantiles_at
from netgain.errors import InputError
from netgain.outcomes.outcome import Outcome
from netgain.outcomes.risks import Risks
from netgain.regression.fit import Regression
from netgain.regression.recalibration import recalibrate
from netgain.regression.splines import spline_basis
from netgain.sample.cells import Patients

_MAX_STEPS = 60
_LONGEST_STEP = 2.0
_SETTLED = 1e-4  # Newton's method leaves an error of about the square of its last step
_RUNNING_OFF = 0.01  # a last step this long means that the risks separate the outcomes
_FEW_RISKS = 10
_FEW_EVENTS = 100
_FIVE_KNOTS = (0.05, 0.275, 0.5, 0.725, 0.95)
_THREE_KNOTS = (0.1, 0.5, 0.9)
_POINTS = 50


def calibration_intercepts(logits: Floats, event: Floats, weights: Floats) -> Floats:
    """(fits,) a in F(a + L): the shift at which the expected events equal the observed. NaN with one outcome only."""
    observed = weights @ event
    possible = (observed > 0) & (weights @ (1 - event) > 0)
    # F(a + L) = 1 / (1 + exp(-a) exp(-L)), so each row needs one exponential however many steps follow.
    against = np.exp(-np.clip(logits, -300, 300))
    shift = np.zeros(max(len(logits), len(weights)))
    for taken in range(_MAX_STEPS):
        risk = against * np.exp(-shift)[:, None]
        risk += 1
        np.reciprocal(risk, out=risk)
        weighted = weights * risk
        expected = weighted.sum(axis=1)
        information = np.maximum(expected - np.vecdot(weighted, risk), 1e-300)
        step = np.where(possible, np.clip(observed - expected, -1e6 * information, 1e6 * information), 0) / information
        # Far from the root a full step overshoots. The limit shrinks, so that steps cannot swing to and fro.
        limit = _LONGEST_STEP * 0.95**taken
        shift += np.clip(step, -limit, limit)
        if not (np.abs(step) > _SETTLED).any():
            break
    return np.where(possible & (np.abs(step) <= _SETTLED), shift, np.nan)


def calibration_lines(logits: Floats, event: Floats, weights: Floats) -> Floats:
    """(fits, 2) a and b in F(a + bL). NaN with one outcome only, or risks that are constant or separate them."""
    fits = max(len(logits), len(weights))
    lines = np.full((fits, 2), np.nan)
    possible = np.broadcast_to((weights @ event > 0) & (weights @ (1 - event) > 0), fits)
    if not possible.any():
        return lines
    logits = np.broadcast_to(logits, (fits, len(event)))
    if not possible.all():
        logits = logits[possible]
        weights = weights[possible]
    best = recalibrate(logits, event.astype(np.int64), weights[0] if len(weights) == 1 else weights)
    found = best.converged & (np.abs(best.step).max(axis=1) < _RUNNING_OFF)
    lines[possible] = np.where(found[:, None], best.theta, np.nan)
    return lines


@dataclass(frozen=True)
class CalibrationCurve:
    """The observed risk at each predicted one.

    Attributes
    ----------
    table
        `predicted`, `observed`, `lower` and `upper`. The band holds at each point singly.
    ici
        The rows' mean distance from the curve.
    departs
        The points at which even a band that holds along the whole curve misses the predicted risk.
    """

    table: pd.DataFrame
    ici: float
    departs: Bools


def calibration_curve(
    risks: Risks, outcome: Outcome, counts: Floats, patients: Patients, interval: float
) -> CalibrationCurve:
    """The observed risk as a smooth function of the predicted one, with a band on the sandwich.

    It is a logistic regression on a restricted cubic spline of L, or on L alone where the spline cannot be fitted.
    With ten distinct risks or fewer, it is each one's observed share. The table then also has its counts.
    """
    risk = rounded_risks(risks.risk[0])
    weights = outcome.case_weights(counts)
    row_weights = outcome.row_weights(counts)
    if np.isnan(weights).any():
        return _no_curve()
    if all(len(pd.unique(some)) <= _FEW_RISKS for some in (risk[:100], risk)):  # the first few usually settle it
        return _by_value(risk, outcome.event, counts, weights, row_weights)
    rows = np.repeat(np.arange(len(counts)), risks.where_finite(counts).astype(np.int64))
    scored = np.flatnonzero(risks.where_finite(weights) > 0)
    if not len(scored):
        return _no_curve()
    event = outcome.event[scored]
    enough = min(counts[scored] @ event, counts[scored] @ (1 - event)) >= _FEW_EVENTS
    logit = risks.logit[0]
    knots = np.unique(quantiles_at(logit[rows], _FIVE_KNOTS if enough else _THREE_KNOTS))
    lowest, highest = quantiles_at(risk[rows], [0.01, 0.99])
    grid = np.linspace(lowest, highest, _POINTS)
    grid_logit = Risks.from_risk(grid).logit[0]
    for own in (knots, knots[:0]) if len(knots) >= 3 else (knots[:0],):
        x = _columns(logit, own)
        try:
            slopes = x[1:].take(scored, axis=1).T
            regression = Regression(slopes, event.astype(np.int64), weights[scored], names=["L"] * (len(x) - 1))
            fit = regression.fit()
        except InputError:
            continue
        if fit.infinite.any():
            continue
        # The sandwich is C E'E C, for the model's covariance C and each patient's summed gradients E. A row's gradient
        # is its columns times y - p.
        fitted = expit(fit.coefficients @ x)
        residual = risks.where_finite(weights) / counts * (outcome.event - fitted)
        errors = patients.errors((x * residual).T)
        at = _columns(grid_logit, own).T
        centre = at @ fit.coefficients
        spread = at @ fit.covariance
        se = np.sqrt(np.maximum(np.vecdot(spread @ (errors.T @ errors), spread), 0))
        margin = ndtri((1 + interval) / 2) * se
        limits = {"lower": expit(centre - margin), "upper": expit(centre + margin)}
        beyond = rows_beyond(risk[rows], grid)
        table = pd.DataFrame({"predicted": grid, "observed": expit(centre), **limits, "_beyond": beyond})
        ici = np.average(np.abs(risk - fitted), weights=risks.where_finite(row_weights))
        # Scheffe's band holds at every point at once: its width is the root of a chi-square on all the coefficients.
        departs = np.abs(centre - grid_logit) > np.sqrt(chdtri(len(x), 1 - interval)) * se
        return CalibrationCurve(table, float(ici), departs)
    return _no_curve()


def _no_curve() -> CalibrationCurve:
    empty = pd.DataFrame(columns=["predicted", "observed", "lower", "upper"], dtype=float)
    return CalibrationCurve(empty, np.nan, np.zeros(0, dtype=bool))


def _columns(logit: Floats, knots: Floats) -> Floats:
    """(terms, rows), the intercept first. NumPy is slow along a short last axis."""
    return np.vstack([np.ones(len(logit)), spline_basis(logit, knots).T if len(knots) else logit])


def _by_value(risk: Floats, event: Floats, counts: Floats, weights: Floats, row_weights: Floats) -> CalibrationCurve:
    values, group = np.unique(risk, return_inverse=True)
    size = np.bincount(group, weights)
    observed = np.bincount(group, weights * event) / np.where(size > 0, size, np.nan)
    events = np.bincount(group, counts * event)
    table = pd.DataFrame({"predicted": values, "observed": observed, "lower": np.nan, "upper": np.nan})
    rows = np.bincount(group, counts)
    table = table.assign(_patients=rows, _events=events, _non_events=rows - events, _beyond=np.nan)
    ici = np.average(np.abs(values - observed)[group], weights=row_weights)
    return CalibrationCurve(table, float(ici), np.zeros(len(table), dtype=bool))
