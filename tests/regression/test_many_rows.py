"""From 10,000 rows, a fit is begun on a 16th of them. That must change no result."""

import numpy as np
import pytest
from statsmodels.discrete.discrete_model import Logit

from netgain.regression.fit import Regression
from netgain.regression.likelihood import Trials
from netgain.regression.many_rows import quick_summit

ROWS = 12_000


def cohort(cuts, trait=None):
    """A skewed marker, a normal one and a rare yes/no column. Rows 1 to 15 are not among the few."""
    rng = np.random.default_rng(cuts)
    x = np.column_stack([rng.lognormal(size=ROWS), rng.normal(size=ROWS), rng.random(ROWS) < 0.02])
    offset = rng.normal(size=ROWS) if trait == "offset" else np.zeros(ROWS)
    latent = x @ [0.1, 1, 1.5] + offset + rng.logistic(size=ROWS)
    level = (latent[:, None] > 2 + np.arange(cuts)).sum(axis=1)
    weights = np.ceil(rng.pareto(1.2, ROWS)) if trait == "uneven weights" else np.ones(ROWS)
    if trait == "a level that the few lack":
        x[:, 2] = 0
        x[1:16, 2] = 1
        level[1:16] = np.arange(15) % (cuts + 1)
    if trait == "separation":
        level[x[:, 2] == 1] = 0
    if trait == "near collinearity":
        x[:, 0] = x[:, 1] + 1e-5 * x[:, 0]
    if trait == "far from 0":
        x[:, 1] += 1e6
    if isinstance(trait, tuple):
        row, x[row, 1], is_event = trait
        level[row] = cuts * is_event
    return x, level, weights, offset


def fitted(x, level, weights, offset):
    return Regression(x, level, weights, names=list("abc"), offset=offset).fit()


def test_a_fit_to_many_rows_is_that_of_statsmodels():
    x, level, weights, offset = cohort(1, "offset")
    fit = fitted(x, level, weights, offset)
    peer = Logit(level, np.column_stack([np.ones(ROWS), x]), offset=offset).fit(disp=0, tol=1e-12)
    np.testing.assert_allclose(fit.coefficients, peer.params, atol=1e-10)
    np.testing.assert_allclose(np.sqrt(np.diag(fit.covariance)), peer.bse, rtol=1e-7)


PLAINLY_FINITE = [None, "offset", "near collinearity", "far from 0"]
TRAITS = [*PLAINLY_FINITE, "uneven weights", "a level that the few lack", "separation"]
OUTLIERS = [(row, value, is_event) for row in (0, 9) for value in (1e3, 9_999_999) for is_event in (0, 1)]


@pytest.mark.parametrize("cuts", [1, 3])
@pytest.mark.parametrize("trait", TRAITS + OUTLIERS, ids=str)
def test_beginning_on_few_rows_gives_the_fit_of_plain_newton(cuts, trait, monkeypatch):
    data = cohort(cuts, trait)
    quick = fitted(*data)
    monkeypatch.setattr("netgain.regression.fit.MANY_TRIALS", np.inf)
    plain = fitted(*data)
    assert quick.separated == plain.separated == (["c"] if trait == "separation" else [])
    finite = ~plain.infinite
    quick_errors, errors = (np.linalg.norm(fit.root, axis=1)[finite] for fit in (quick, plain))
    # Both stop within 1e-5 standard errors of the maximum, and then take one more step.
    assert np.abs((quick.coefficients - plain.coefficients)[finite] / errors).max() < 1e-5
    np.testing.assert_allclose(quick_errors, errors, rtol=1e-6)


@pytest.mark.parametrize("cuts", [1, 3])
@pytest.mark.parametrize("trait", [*PLAINLY_FINITE, "separation"], ids=str)
def test_only_a_fit_in_doubt_is_left_to_plain_newton(cuts, trait):
    x, level, weights, offset = cohort(cuts, trait)
    trials = Trials.of(level)
    top = quick_summit(x, trials, weights, trials.totals(weights), names=list("abc"), offset=offset)
    assert (top is None) == (trait == "separation")
