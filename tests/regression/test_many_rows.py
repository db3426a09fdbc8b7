"""From 10,000 rows, a fit is begun on a 16th of them. That must change no result."""

import numpy as np
import pytest
from statsmodels.discrete.discrete_model import Logit

from netgain.errors import InputError
from netgain.regression import many_rows
from netgain.regression.fit import Regression
from netgain.regression.likelihood import Trials
from netgain.regression.problem import Problem

ROWS = 12_000
PLAINLY_FINITE = [None, "offset", "weights", "near collinearity", "far from 0"]
IN_DOUBT = ["uneven weights", "a level that the few lack", "separation"]
OUTLIERS = [(among_few, value, event) for among_few in (True, False) for value in (1e3, 9_999_999) for event in (0, 1)]


def cohort(cuts, trait=None, *, rare=False):
    """A skewed marker, a normal one and a yes/no column. `rare` thins that column and the higher outcomes."""
    rng = np.random.default_rng(cuts)
    x = np.column_stack([rng.lognormal(size=ROWS), rng.normal(size=ROWS), rng.random(ROWS) < (0.02 if rare else 0.1)])
    offset = rng.normal(size=ROWS) if trait == "offset" else np.zeros(ROWS)
    latent = x @ [0.1, 1, 1.5] + offset + rng.logistic(size=ROWS)
    level = (latent[:, None] > (2 if rare else 1) + np.arange(cuts)).sum(axis=1)
    is_kept, _ = many_rows._few_rows(Trials.of(level))
    weights = np.ones(ROWS)
    if trait == "weights":
        weights += rng.poisson(1, ROWS)
    if trait == "uneven weights":
        weights = np.ceil(rng.pareto(1.2, ROWS))
    if trait == "a level that the few lack":
        x[is_kept, 2] = 0
    if trait == "separation":
        level[x[:, 2] == 1] = 0
    if trait == "near collinearity":
        x[:, 0] = x[:, 1] + 1e-5 * x[:, 0]
    if trait == "far from 0":
        x[:, 1] += 1e5
    if trait in OUTLIERS:
        among_few, value, event = trait
        x[np.argmax((is_kept == among_few) & (level == cuts * event)), 1] = value
    return x, level, weights, offset


def prepared(x, level, weights, offset):
    return Regression(x, level, weights, names=list("abc"), offset=offset)


def assert_as_plain_newton(data, monkeypatch):
    quick = prepared(*data).fit()
    monkeypatch.setattr("netgain.regression.fit.MANY_TRIALS", np.inf)
    plain = prepared(*data).fit()
    assert quick.separated == plain.separated
    finite = ~plain.infinite
    quick_errors, errors = (np.linalg.norm(fit.root, axis=1)[finite] for fit in (quick, plain))
    # Both stop within 1e-5 standard errors of the maximum, and then take one more step.
    assert np.abs((quick.coefficients - plain.coefficients)[finite] / errors).max() < 1e-5
    np.testing.assert_allclose(quick_errors, errors, rtol=1e-6)
    return quick


@pytest.mark.parametrize("rare", [False, True])
def test_a_fit_to_many_rows_is_that_of_statsmodels(rare):
    x, level, weights, offset = cohort(1, "offset", rare=rare)
    fit = prepared(x, level, weights, offset).fit()
    peer = Logit(level, np.column_stack([np.ones(ROWS), x]), offset=offset).fit(disp=0, tol=1e-12)
    np.testing.assert_allclose(fit.coefficients, peer.params, atol=1e-10)
    np.testing.assert_allclose(np.sqrt(np.diag(fit.covariance)), peer.bse, rtol=1e-7)


@pytest.mark.parametrize("cuts", [1, 3])
@pytest.mark.parametrize("trait", PLAINLY_FINITE + IN_DOUBT + OUTLIERS, ids=str)
@pytest.mark.parametrize("rare", [False, True])
def test_beginning_on_few_rows_gives_the_fit_of_plain_newton(cuts, trait, rare, monkeypatch):
    fit = assert_as_plain_newton(cohort(cuts, trait, rare=rare), monkeypatch)
    assert fit.separated == (["c"] if trait == "separation" else [])


@pytest.mark.parametrize("cuts", [1, 3])
@pytest.mark.parametrize("trait", PLAINLY_FINITE, ids=str)
def test_a_plainly_finite_fit_needs_no_plain_newton(cuts, trait, monkeypatch):
    monkeypatch.delattr(Problem, "summit")
    regression = prepared(*cohort(cuts, trait))
    fit = regression.fit()
    assert fit.max_gradient < 1e-9
    # That is the fit's own account. The rows' gradients, summed afresh, put it within 1e-6 standard errors of the top.
    np.testing.assert_allclose(regression.weights @ regression.gradients(fit) @ fit.root, 0, atol=1e-6)


def test_gradients_that_stop_short_of_the_maximum_are_found_out(monkeypatch):
    monkeypatch.setattr(many_rows, "quasi_newton", lambda gradient_at, start, *_, **__: start)
    assert_as_plain_newton(cohort(1), monkeypatch)


def test_columns_that_only_the_few_tell_apart_are_refused_by_the_fit_as_by_its_refits():
    x, level, weights, offset = cohort(1)
    is_kept, _ = many_rows._few_rows(Trials.of(level))
    x[:, 0] = x[:, 1] + np.where(is_kept, 1.15e-7, 5e-8) * np.random.default_rng(0).normal(size=ROWS)
    with pytest.raises(InputError, match="'b' is collinear with 'a'"):
        prepared(x, level, weights, offset).fit()
