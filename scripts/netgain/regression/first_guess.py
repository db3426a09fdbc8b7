"""Where a fit to many rows begins: nearly at its maximum, for the cost of about two of Newton's steps.

A 16th of the rows are fitted first. If that fit is plainly finite, so is the fit to all, and gradients alone lead
there.
"""

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints
from netgain.regression.likelihood import Trials, binary_gradient, binary_part, gap_gradient, with_gaps
from netgain.regression.newton import Objective, maximise, quasi_newton
from netgain.regression.problem import THINNING, TRIALS_TO_THIN, Problem

_ROUGHLY = 0.1  # a decrement: a third of a standard error of the fit to the few
_STILL_RUNNING = 0.9  # under separation, each of Newton's steps moves some logit by 1 or more


def first_guess(problem: Problem) -> Floats:
    """Whitened parameters. With few rows, or signs of separation, they have no slopes."""
    trials = problem.trials
    null = problem.null()
    if problem.firth or len(problem.signed) < TRIALS_TO_THIN:
        return null
    is_kept, strides = _few_rows(trials)
    few = Trials.of(trials.level[is_kept])
    few_weights = problem.weights[is_kept]
    chosen = np.flatnonzero(is_kept.take(trials.row))
    signed = problem.signed.T.take(chosen, axis=1).T
    offset = None if problem.offset is None else problem.offset[chosen]

    def weighted(per_level: Floats) -> Objective:
        weights = (few_weights * per_level[few.level])[None]
        totals = few.totals(weights)
        return lambda theta, _: with_gaps(binary_part(theta, signed, few.weights(weights), offset), theta, totals)

    # Sampling a yes/no outcome by its value moves only the intercept. Left unweighted, it is fitted in fewer steps.
    per_level = np.ones(2) if trials.cuts == 1 else strides / THINNING
    start = problem.null(problem.totals * per_level / strides)
    best = maximise(weighted(per_level), start[None], tolerance=_ROUGHLY)
    if not best.converged[0] or np.abs(signed @ best.step[0]).max() > _STILL_RUNNING:
        return null
    theta = best.theta + null - start
    _, _, information = weighted(strides)(theta, np.arange(1))
    return _closer(problem, theta, information)


def _few_rows(trials: Trials) -> tuple[Bools, Floats]:
    """Which rows are kept; and for each level of the outcome, how many rows one of them stands for.

    Each level gives about as many rows, since a fit to a handful of events is worse than none.
    """
    is_kept = np.zeros(len(trials.level), dtype=bool)
    strides = np.empty(trials.cuts + 1)
    rows_per_level = len(is_kept) / THINNING / len(strides)
    for level in range(len(strides)):
        rows = np.flatnonzero(trials.level == level)
        stride = max(1, round(len(rows) / rows_per_level))
        is_kept[rows[::stride]] = True
        strides[level] = stride
    return is_kept, strides


def _closer(problem: Problem, start: Floats, information: Floats) -> Floats:
    """Where gradients lead from `start` (1, p), given roughly the information there; or else to no slopes.

    The few may lack an extreme row, whose outcome `start` then gets so wrong that no search could recover from it.
    """

    def gradient_at(theta: Floats, _: Ints) -> Floats:
        binary = binary_gradient(theta, problem.signed, problem.trial_weights[None], problem.offset)
        return binary + gap_gradient(theta, problem.totals[None])

    found = quasi_newton(gradient_at, start, gradient_at(start, np.arange(1)), information, tolerance=1e-11)
    return problem.null() if np.isnan(found).any() else found[0]
