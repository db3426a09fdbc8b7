"""A plainly finite fit to many rows, for the cost of about two of Newton's steps.

A 16th of the rows are fitted first. If that fit is finite, so is the fit to all, and gradients alone lead there.
Whatever is in doubt on the way, such as a rare level, separation or an extreme value, is left to Newton's method.
"""

from collections.abc import Sequence

import numpy as np

from netgain.core.arrays import Bools, Floats, Ints
from netgain.errors import InputError
from netgain.regression.likelihood import Trials, binary_gradient, binary_part, gap_gradient, with_gaps
from netgain.regression.newton import maximise, quasi_newton
from netgain.regression.problem import Problem, Summit, null_intercepts
from netgain.regression.whitening import COLLINEAR, WELL_APART, keeps_digits

MANY_TRIALS = 10_000
_THINNING = 16
_ROUGHLY = 0.1  # a decrement: a third of a standard error of the fit to the few
_STILL_RUNNING = 0.9  # under separation, each of Newton's steps moves some logit by 1 or more
_NEWTON_STEPS = 2  # the first is nearly always enough
_IMPERCEPTIBLE = 1e-7  # the most that a step moves any logit, which bounds the relative change in the information


def quick_summit(
    x: Floats, trials: Trials, weights: Floats, totals: Floats, *, names: Sequence[str], offset: Floats | None
) -> Summit | None:
    """The maximum, or None if it is in doubt. `totals` are the `weights` summed in each level of the outcome."""
    is_kept, strides = _few_rows(trials)
    rows = np.flatnonzero(is_kept)
    level = trials.level[rows]
    # Sampling a yes/no outcome by its value moves only the intercept. Left unweighted, it is fitted in fewer steps.
    per_level = np.ones(2) if trials.cuts == 1 else strides / _THINNING
    try:
        few = Problem(
            x.T.take(rows, axis=1).T,
            Trials.of(level),
            weights[rows] * per_level[level],
            names=names,
            firth=False,
            offset=None if offset is None else offset[rows],
        )
    except InputError:  # the few lack rank, as when they miss a rare level
        return None
    if _inflation(few) > (10 * COLLINEAR) ** -2:  # so near to collinear that all rows must decide
        return None
    best = maximise(few.objective(few.weights[None]), few.null()[None], tolerance=_ROUGHLY)
    if not best.converged[0] or np.abs(few.signed @ best.step[0]).max() > _STILL_RUNNING:
        return None
    start = best.theta
    start[:, : trials.cuts] += null_intercepts(totals) - null_intercepts(few.totals)
    as_all_rows = few.objective((weights[rows] * strides[level])[None])
    _, _, information = as_all_rows(start, np.arange(1))
    return _AllRows(x, trials, weights, totals, offset, few).summit(start, information)


def _inflation(problem: Problem) -> float:
    """The sum of the slopes' variance inflation factors, with the intercept counted among the other columns."""
    return float(np.sum((problem.whitener * np.hypot(problem.centre, problem.spread)[:, None]) ** 2))


def _few_rows(trials: Trials) -> tuple[Bools, Floats]:
    """Which rows are kept; and for each level of the outcome, how many rows one of them stands for.

    Each level gives about as many rows, since a fit to a handful of events is worse than none.
    """
    is_kept = np.zeros(len(trials.level), dtype=bool)
    strides = np.empty(trials.cuts + 1)
    rows_per_level = len(is_kept) / _THINNING / len(strides)
    for level in range(len(strides)):
        rows = np.flatnonzero(trials.level == level)
        stride = max(1, round(len(rows) / rows_per_level))
        is_kept[rows[::stride]] = True
        strides[level] = stride
    return is_kept, strides


class _AllRows:
    """The likelihood of all rows, in the whitened parameters of the `few`.

    Whitening every row costs as much as four gradients, so the columns Z stay as they are unless they are nearly
    collinear. With B for `basis`, the logits are Z B theta, the gradient is B' g and the information is B' I B, where
    g and I are those of Z.
    """

    def __init__(
        self, x: Floats, trials: Trials, weights: Floats, totals: Floats, offset: Floats | None, few: Problem
    ) -> None:
        self.back = few.back
        if _inflation(few) < 0.1 / WELL_APART:  # with room to spare, since `summit` needs columns that keep digits
            self.signed = trials.signed(x)
            self.basis = few.back
        else:
            self.signed = trials.signed(x, (few.centre, few.whitener))
            self.basis = np.eye(len(few.back))
        self.weights = trials.weights(weights)[None]
        self.totals = totals[None]
        self.offset = trials.signed_offset(offset)

    def gradient(self, theta: Floats, _: Ints) -> Floats:
        binary = binary_gradient(theta @ self.basis.T, self.signed, self.weights, self.offset)
        return binary @ self.basis + gap_gradient(theta, self.totals)

    def summit(self, start: Floats, rough_information: Floats) -> Summit | None:
        """Follow the gradients from `start` (1, p), and prove the end by one of Newton's steps that moves nothing."""
        first = self.gradient(start, np.arange(1))
        theta = quasi_newton(self.gradient, start, first, rough_information, tolerance=1e-11)
        if np.isnan(theta).any():
            return None
        for _ in range(_NEWTON_STEPS):
            value, gradient, information = binary_part(theta @ self.basis.T, self.signed, self.weights, self.offset)
            if not keeps_digits(information[0]):
                return None
            whitened = (value, gradient @ self.basis, self.basis.T @ information @ self.basis)
            value, gradient, information = (own[0] for own in with_gaps(whitened, theta, self.totals))
            step = np.linalg.solve(information, gradient)
            theta = theta + step
            if np.isfinite(value) and np.abs(self.signed @ (self.basis @ step)).max() < _IMPERCEPTIBLE:
                return Summit(self.back, theta[0], float(value), gradient - information @ step, information)
        return None
