"""The compiled arithmetic against NumPy and SciPy, through the one function that Python calls."""

import numpy as np
import pytest
from scipy import stats

from netgain.analyses.kinetics.curve import log_curve
from netgain.analyses.kinetics.group import ChainGroup
from netgain.analyses.kinetics.layout import in_blocks
from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.sweep.arrays import NO_SHAPE
from netgain.core.streams import stream

DAYS = np.array([0, 2, 9, 40, 40, 700])
CELLS = ["2", "<3", "30", ">4", "11", "0.5"]
SIDES = np.array([0, -1, 0, 1, 0, 0])
LOGS = np.log([2, 3, 30, 4, 11, 0.5])
COUNT = 203


def at(load, theta, t_noise, tau=4.0):
    """Each subject's log likelihood and its curvature. Subject i has the first 1 + i % 6 rows."""
    rows = [f"s{i:03},A,{DAYS[j]},{CELLS[j]}" for i in range(COUNT) for j in range(1 + i % 6)]
    settings, data = load("\n".join(["subject,biomarker,time_days,value", *rows]))
    panel = data.panels[0]
    own = ChainGroup(panel, Priors.of(settings.priors, "shared", panel), [0], 1, t_noise, stream(1))
    own.chains.theta[0] = in_blocks(theta[None, :, np.argsort(own.places)])
    own.chains.tau[:] = tau
    tallies = own.measure()
    return own.in_order(tallies.log_likelihood)[0, 0], own.in_order(tallies.information)[0, 0].T


def curves(spread):
    centre = np.array([0.5, 3, 2, -5, -0.7])[:, None]
    return (centre + spread * stream(2).standard_normal((5, COUNT))).astype(np.float32).astype(float)


@pytest.mark.parametrize("t_noise", [False, True])
@pytest.mark.parametrize(("spread", "log_k"), [(0.5, None), (4, None), (0.5, NO_SHAPE), (0.5, -200)])
def test_the_compiled_likelihood_is_scipys(load, t_noise, spread, log_k):
    theta = curves(spread)
    if log_k:
        theta[4] = log_k
    law = stats.t(4) if t_noise else stats.norm()
    z = 2 * (log_curve(theta[:4] if log_k else theta, DAYS) - LOGS)
    terms = np.where(SIDES == 0, law.logpdf(z) - law.logpdf(0), law.logcdf(SIDES * z))
    expected = np.cumsum(terms, axis=1)[np.arange(COUNT), np.arange(COUNT) % 6]
    np.testing.assert_allclose(at(load, theta, t_noise)[0], expected, rtol=2e-4, atol=1e-5)  # single precision


def test_the_curvature_is_that_of_the_curves_slopes(load):
    theta = curves(0.5)
    nudges = 1e-6 * np.eye(5)[..., None]
    slopes = np.array([log_curve(theta + nudge, DAYS) - log_curve(theta - nudge, DAYS) for nudge in nudges]) / 2e-6
    margins = 2 * SIDES * (log_curve(theta, DAYS) - LOGS)
    weights = 4 * np.where(SIDES == 0, 1, 0.7 * (margins < 1)) * (np.arange(6) <= np.arange(COUNT)[:, None] % 6)
    expected = np.einsum("pij,qij,ij->ipq", slopes, slopes, weights)
    np.testing.assert_allclose(at(load, theta, False)[1], expected, rtol=1e-3, atol=1e-3)
