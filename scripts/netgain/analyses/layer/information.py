"""What it would be worth to know the true effects before choosing between the marker and the clinical score."""

from collections.abc import Sequence

import numpy as np

from netgain.core.arrays import Floats
from netgain.core.monte_carlo import Columns, long_form, means, ratio
from netgain.regression.splines import spline_basis

_KNOTS = (0.02, 0.15, 0.38, 0.62, 0.85, 0.98)
_WORLDS_PER_KNOT = 20


def information_table(advantage: Floats, effects: Floats, terms: Sequence[str], thresholds: Floats) -> Columns:
    """The expected value of perfect information (EVPI) on all effects, and on each term's alone.

    The partial value needs the expected advantage given one effect, which is estimated by regression on a
    natural spline (Strong, Oakley and Brennan 2014). Errors come from each world's influence.

    Parameters
    ----------
    advantage : (worlds, thresholds)
        The realised score's gain less the harm of testing.
    effects : (worlds, terms)
    """
    perfect = _value(advantage, advantage, np.zeros_like(advantage))
    partial = []
    explained = []
    for effect in effects.T:
        basis = _smooth_functions(effect)
        expected = basis @ (basis.T @ advantage) if basis.shape[1] > 1 else 0 * advantage + advantage.mean(axis=0)
        partial.append(_value(advantage, expected, basis @ (basis.T @ (expected > 0))))
        explained.append(ratio((expected - advantage.mean(axis=0)) ** 2, advantage.var(axis=0)))
    columns = means(mean_advantage=advantage[..., None], p_worth_testing=advantage[..., None] > 0)
    columns |= {"evpi": perfect[0][:, None], "evpi_mcse": perfect[1][:, None]}
    value, error = np.stack(partial, axis=-1)
    columns |= {"partial_evpi": np.minimum(value, columns["evpi"]), "partial_evpi_mcse": error}
    columns |= means(variance_share=np.stack(explained, axis=-1))
    choice = np.where(columns["mean_advantage"] > 0, "realised", "clinical")
    return long_form({"threshold": thresholds, "term": terms}, {"best_choice": choice} | columns)


def _value(advantage: Floats, expected: Floats, leverage: Floats) -> Floats:
    """Value of choosing by `expected`, and its error. `leverage` is how a world's residual moves the value."""
    tests_now = advantage.mean(axis=0) > 0
    value = np.maximum(np.where(tests_now, -expected, expected), 0).mean(axis=0)
    influence = np.maximum(expected, 0) + (advantage - expected) * leverage - tests_now * advantage
    return np.array([value, np.where(value > 0, influence.std(axis=0) / np.sqrt(len(advantage)), 0)])


def _smooth_functions(effect: Floats) -> Floats:
    """Orthonormal columns that span a natural cubic spline; a line for few worlds, a constant for no spread."""
    columns = np.ones((len(effect), 1))
    if np.ptp(effect) > 0:
        scaled = (effect - effect.mean()) / effect.std()
        knots = np.unique(np.quantile(scaled, _KNOTS))
        curved = len(knots) > 2 and len(effect) >= _WORLDS_PER_KNOT * len(knots)
        columns = np.column_stack([columns, spline_basis(scaled, knots) if curved else scaled])
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > 1e-9 * lengths[0]]
