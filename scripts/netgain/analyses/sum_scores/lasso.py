"""The LASSO on each component's deviation from the score's common effect.

Deviations are not standardised: the components share the score's unit, and standardising would shrink the
rarest, least reliable ones least.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats, Ints
from netgain.errors import InputError
from netgain.prediction.model import Model
from netgain.regression.fit import Regression
from netgain.regression.likelihood import binary_part, row_deviances
from netgain.sample.sample import Sample

STEPS = 50
_SMALLEST_SHARE = 1e-3
_MAX_STEPS = 200
_MAX_SWEEPS = 10_000
_NOT_CONVERGED = "The LASSO did not converge. Look for components that nearly repeat each other, or set lasso: false."


@dataclass(frozen=True)
class Shrinkage:
    """`path` is (steps, 1 + components), intercept first. `cv` is the table lasso_cv."""

    path: Floats
    cv: pd.DataFrame


def stratified_folds(sample: Sample, folds: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. Patients are shuffled within their highest outcome and dealt out in turn, whole."""
    patient = np.arange(len(sample)) if sample.patient is None else sample.patient
    highest = np.zeros(patient.max() + 1, dtype=np.int64)
    np.maximum.at(highest, patient, sample.outcome.strata)
    fold = np.empty(len(highest), dtype=np.int64)
    fold[np.lexsort((rng.random(len(highest)), highest))] = np.arange(len(highest)) % folds
    return fold[patient]


def largest_penalty(model: Model, z: Floats) -> float:
    """The smallest penalty at which every deviation is 0."""
    return float(np.abs((model.sample.outcome.event - model.risk) @ (z - z.mean(axis=0))).max() / len(z))


def shrink_deviations(model: Model, z: Floats, fold: Ints) -> Shrinkage:
    """The path beside the offset of the score's binary `model`, and its cross-validation over `fold` (from 0).

    The offset is refitted in each training fold, so that no held-out row informs it. If one of those fits has no
    finite estimate, the cross-validated columns are NaN.
    """
    event = model.sample.outcome.strata
    x = np.column_stack([np.ones(len(z)), model.design.matrix(model.sample.data)])
    fixed = model.design.offset(model.sample.data)
    penalties = largest_penalty(model, z) * np.geomspace(1, _SMALLEST_SHARE, STEPS)
    # Equal rows are merged into cells, and a fold is then a count of rows in each cell.
    rows = pd.DataFrame(np.column_stack([event, x, z, fixed]))
    groups = rows.groupby(list(rows.columns), sort=True).ngroup()
    _, first, cell = np.unique(groups, return_index=True, return_inverse=True)
    event = event[first]
    x = x[first]
    z = z[first]
    fixed = fixed[first]
    held = np.array([np.bincount(cell[fold == k], minlength=len(first)) for k in range(fold.max() + 1)], dtype=float)
    counts = held.sum(axis=0)
    path = lasso_path(x @ model.fit.coefficients + fixed, z, event, counts, penalties)
    regression = Regression(x[:, 1:], event, counts, names=model.design.names, offset=fixed)
    refits = regression.refit(counts - held, model.fit)
    means = np.full((len(held), STEPS), np.nan)
    for k in range(len(held)) if refits.finite.all() else ():
        offset = x @ refits.coefficients[k] + fixed
        training = np.flatnonzero(counts > held[k])
        out = np.flatnonzero(held[k])
        own = lasso_path(offset[training], z[training], event[training], (counts - held[k])[training], penalties)
        deviances = row_deviances(offset[out] + own[:, 1:] @ z[out].T, own[:, :1], event[out])
        means[k] = deviances @ held[k, out] / held[k].sum()
    return Shrinkage(path, _cv_table(penalties, path, means, held.sum(axis=1) / len(fold)))


def _cv_table(penalties: Floats, path: Floats, means: Floats, shares: Floats) -> pd.DataFrame:
    deviance = shares @ means
    step = np.arange(STEPS)
    se = np.sqrt(shares @ (means - deviance) ** 2 / (len(shares) - 1))
    best = np.argmin(deviance.round(12))
    sparse = np.argmax(deviance <= deviance[best] + se[best] + 1e-12)
    known = np.isfinite(deviance)
    return pd.DataFrame(
        {
            "step": step + 1,
            "lambda": penalties,
            "nonzero": np.count_nonzero(path[:, 1:], axis=1),
            "cv_deviance": deviance,
            "cv_se": se,
            "is_min": (step == best) & known,
            "is_1se": (step == sparse) & known,
        }
    )


def lasso_path(offset: Floats, z: Floats, event: Ints, weights: Floats, penalties: Floats) -> Floats:
    """Minimise -log L / n + penalty * sum |deviation| over a free intercept, each penalty from the one before.

    Proximal Newton steps, halved if they go uphill. Returns (penalties, 1 + components).
    """
    centre = np.average(z, axis=0, weights=weights)
    share = (weights / weights.sum())[None]
    # (cells, offset + intercept + components), negated for non-events, so that log L = Σ w log expit(signed (1, θ))
    signed = (np.vstack([offset, np.ones(len(z)), (z - centre).T]) * (2.0 * event - 1)).T

    def derivatives(theta: Floats) -> tuple[float, Floats, Floats]:
        value, gradient, information = binary_part(np.r_[1, theta][None], signed, share)
        return value[0], gradient[0, 1:], information[0, 1:, 1:]

    theta = np.zeros(1 + z.shape[1])
    path = []
    value, gradient, information = derivatives(theta)
    for penalty in penalties:
        for _ in range(_MAX_STEPS):
            target = _quadratic_minimum(theta, gradient, information, penalty)
            step = target - theta
            before = penalty * np.abs(theta[1:]).sum() - value
            if step @ information @ step < 1e-13:
                path.append(np.r_[round(target[0] - centre @ target[1:], 12), target[1:]])
                break
            while True:
                value, gradient, information = derivatives(theta + step)
                if penalty * np.abs((theta + step)[1:]).sum() - value <= before + 1e-14:
                    break
                step /= 2
            theta = theta + step
        else:
            raise InputError(_NOT_CONVERGED)
    return np.array(path)


def _quadratic_minimum(theta: Floats, gradient: Floats, information: Floats, penalty: float) -> Floats:
    """The LASSO on the quadratic model at `theta`. Coordinate descent finds the signs, which give the exact answer."""
    # With the intercept profiled out, minimise d' curvature d / 2 − linear' d + penalty |d|₁ over the deviations d.
    lean = information[0, 1:] / information[0, 0]
    curvature = information[1:, 1:] - np.outer(lean, information[0, 1:])
    linear = gradient[1:] - lean * gradient[0] + curvature @ theta[1:]
    deviation = theta[1:].copy()
    limit = penalty * (1 + 1e-7)
    for _ in range(_MAX_SWEEPS):
        signs = np.sign(deviation)
        on = np.flatnonzero(deviation)
        exact = np.zeros_like(deviation)
        exact[on] = np.linalg.lstsq(curvature[np.ix_(on, on)], (linear - penalty * signs)[on])[0]
        if (np.sign(exact) == signs).all() and (np.abs(linear - curvature @ exact) <= limit).all():
            return np.r_[theta[0] + gradient[0] / information[0, 0] - lean @ (exact - theta[1:]), exact]
        for j, row in enumerate(curvature):
            pull = linear[j] - row @ deviation + row[j] * deviation[j]
            deviation[j] = (pull - np.copysign(penalty, pull)) / row[j] if abs(pull) > limit else 0
    raise InputError(_NOT_CONVERGED)
