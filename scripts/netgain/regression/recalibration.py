"""Many fits of an outcome on one score each, which differ in their score and so cannot share a design."""

import numpy as np

from netgain.core.arrays import Floats, Ints, batches
from netgain.regression.likelihood import Derivatives, trial_terms, with_gaps
from netgain.regression.newton import Maximum, maximise, of_active


def recalibrate(logit: Floats, level: Ints, weights: Floats, intercepts: Floats | None = None) -> Maximum:
    """Fit the outcome on each row of `logit` (fits, rows) alone: `theta` holds the intercepts, then the slope.

    A constant score is `singular`. `weights` is (rows,) or (fits, rows). The search starts from slope 1 and
    `intercepts` (fits, cuts), if given.

    A trial's margin is sign * (intercept of its cut + b x). Its slope s and curvature c add sign * s * (1, x) to the
    gradient, and c * (1, x)'(1, x) to the information, in the places of that intercept and of b.
    """
    cuts = int(level.max())
    members = [np.flatnonzero(level == j) for j in range(cuts + 1)]
    scores = [_in_rows(logit, rows) for rows in members]
    masses = [_in_rows(weights, rows) for rows in members]
    totals = np.broadcast_to(np.stack([mass.sum(axis=-1) for mass in masses], axis=-1), (len(logit), cuts + 1))
    # At each cut, the level below fails (-1) and the level above passes (+1): (cut, level, sign).
    trials = [(cut, cut + passed, 2.0 * passed - 1) for cut in range(cuts) for passed in (0, 1)]

    def objective(theta: Floats, which: Ints) -> Derivatives:
        value = np.zeros(len(theta))
        gradient = np.zeros_like(theta)
        information = np.zeros((len(theta), cuts + 1, cuts + 1))
        for cut, j, sign in trials:
            score = of_active(scores[j], which)
            mass = of_active(masses[j], which)
            for rows in batches(score.shape[1], min(len(theta), 50), cells=30_000):
                x = score[:, rows]
                margin = x * (sign * theta[:, cuts:])
                margin += sign * theta[:, cut, None]
                part, slope, curvature = trial_terms(margin, mass[..., rows])
                value += part
                gradient[:, cut] += sign * slope.sum(axis=1)
                gradient[:, cuts] += sign * np.vecdot(slope, x)
                information[:, cut, cut] += curvature.sum(axis=1)
                curvature *= x
                information[:, cuts, cut] += curvature.sum(axis=1)
                information[:, cuts, cuts] += np.vecdot(curvature, x)
        information[:, :cuts, cuts] = information[:, cuts, :cuts]
        return with_gaps((value, gradient, information), theta, totals[which])

    start = np.ones((len(logit), cuts + 1))
    start[:, :cuts] = (cuts - 1) / 2 - np.arange(cuts) if intercepts is None else intercepts
    # The decrement is a squared step times the information, which grows with the rarest level. So does the tolerance,
    # and a large sample's line is found to as many digits as that of 100 events.
    return maximise(objective, start, tolerance=1e-6 * max(1, totals.min(initial=1e12) / 100))


def _in_rows(values: Floats, rows: Ints) -> Floats:
    """Those rows, from the last axis. A sample's cells stand in the order of their outcome, and need no copy."""
    if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
        return values[..., rows[0] : rows[-1] + 1]
    return values.take(rows, axis=-1)
