"""Fits of one problem under many sets of weights, each by the quickest way that is safe for it."""

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints, batches
from netgain.regression.likelihood import binary_gradient, binary_part, gap_gradient, with_gaps
from netgain.regression.newton import Maximum, maximise, of_active, quasi_newton
from netgain.regression.problem import Problem

_NEARBY = 6  # in logits
_MANY_TRIALS = 2_500  # from here on, a resample's information hardly changes on the way to its maximum


def reweighted_fits(problem: Problem, weights: Floats, origin: Floats) -> tuple[Floats, Bools]:
    """Whitened estimates under each row of `weights`, and which coefficients have no finite, unique one.

    Every search begins at `origin`. A fit is NaN if its weights leave a level of the outcome without a row.
    """
    trials = len(problem.signed)
    theta = np.full((len(weights), len(origin)), np.nan)
    infinite = np.zeros(theta.shape, dtype=bool)
    totals = problem.trials.totals(weights)
    complete = np.flatnonzero(totals.all(axis=1))
    for part in batches(len(complete), max(min(trials, 1_000), len(origin) ** 2 // 50)):
        chosen = complete[part]
        if trials >= _MANY_TRIALS and not problem.firth and not problem.sparse:
            theta[chosen] = _by_gradients(problem, of_active(weights, chosen), totals[chosen], origin)
            chosen = chosen[np.isnan(theta[chosen, 0])]
        if len(chosen):
            theta[chosen], infinite[chosen] = _by_newton(problem, weights[chosen], origin)
    return theta, infinite


def _by_gradients(problem: Problem, weights: Floats, totals: Floats, origin: Floats) -> Floats:
    """The maxima that lie near `origin`, found quickly and in single precision. NaN for the others."""
    trial_weights = problem.trials.weights(weights.astype(np.float32))
    signed = problem.single
    offset = None if problem.offset is None else problem.offset.astype(np.float32)
    start = np.tile(origin, (len(weights), 1))
    at_start = binary_part(start.astype(np.float32), signed, trial_weights, offset)
    _, gradient, information = with_gaps(at_start, start, totals)

    def gradient_at(theta: Floats, which: Ints) -> Floats:
        binary = binary_gradient(theta.astype(np.float32), signed, of_active(trial_weights, which), offset)
        return gap_gradient(theta, totals[which]) + binary

    theta = quasi_newton(gradient_at, start, gradient, information)
    # A fit that has moved some row's logit this far may be on its way to infinity.
    doubtful = np.flatnonzero(np.linalg.norm(theta - origin, axis=1) * problem.reach > _NEARBY)
    for few in batches(len(doubtful), len(signed), cells=1_000_000):
        moves = (theta[doubtful[few]] - origin).astype(np.float32) @ signed.T
        theta[doubtful[few][np.abs(moves).max(axis=1) > _NEARBY]] = np.nan
    return theta


def _by_newton(problem: Problem, weights: Floats, origin: Floats) -> tuple[Floats, Bools]:
    tolerance = 1e-10 if problem.firth else max(1e-6, problem.tolerance)
    best = problem.climb(weights, np.tile(origin, (len(weights), 1)), tolerance=tolerance)
    theta, infinite = _limits(problem, best, weights)
    if (singular := best.singular).any():
        theta[singular], infinite[singular] = _without_rank(problem, weights[singular])
    return theta, infinite


def _without_rank(problem: Problem, weights: Floats) -> tuple[Floats, Bools]:
    """Fits that lack rank, as when no row of a level was drawn.

    Of all the equally good fits, each gets that with the smallest slopes. So a term that its rows lack has no
    effect, and owes nothing to the outcomes of the rows that were left out.
    """
    objective = problem.objective(weights)
    start = np.tile(problem.null(), (len(weights), 1))
    tolerance = max(1e-6, problem.tolerance)
    if problem.firth:  # Jeffreys' prior is 0 without rank
        best = maximise(objective, start, tolerance=tolerance, unique=False)
    else:
        best = problem.climb(weights, start, tolerance=tolerance, unique=False)
    theta, infinite = _limits(problem, best, weights)
    spectrum, axes = np.linalg.eigh(objective(start, np.arange(len(start)))[2])
    for fit, axis in zip(*np.nonzero(spectrum <= 1e-10 * spectrum[:, -1:]), strict=True):
        infinite[fit] |= problem.moved_by(axes[None, fit, :, axis])[0]
    slopes_per_sd = problem.spread[:, None] * problem.back[problem.trials.cuts :]
    # The likelihood is flat along the `free` axes F. Subtract F c, for the c that minimises |S (theta - F c)|,
    # where S is `slopes_per_sd`.
    for fit in np.flatnonzero(~np.isnan(theta[:, 0])):
        free = axes[fit][:, spectrum[fit] <= 1e-10 * spectrum[fit, -1]]
        theta[fit] -= free @ np.linalg.lstsq(slopes_per_sd @ free, slopes_per_sd @ theta[fit])[0]
    return theta, infinite


def _limits(problem: Problem, best: Maximum, weights: Floats) -> tuple[Floats, Bools]:
    """Where each search ended, if that is a maximum or the way to one at infinity."""
    runaway = problem.runaway(best, weights)
    theta = np.where((best.converged | runaway)[:, None], best.theta, np.nan)
    return theta, problem.moved_by(best.step) & runaway[:, None]
