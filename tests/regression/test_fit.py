import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from netgain.errors import InputError
from netgain.regression.fit import Regression
from netgain.regression.likelihood import row_deviances
from netgain.regression.recalibration import recalibrate
from netgain.regression.splines import place_knots, spline_basis


def simulated(rows, cuts, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 3))
    latent = x @ [1, -0.5, 0] + rng.logistic(size=rows)
    return x, (latent[:, None] > np.linspace(-1, 1, cuts)).sum(axis=1), rng


def prepared(x, level, weights=None, **options):
    return Regression(x, level, weights, names=list("abcd")[: x.shape[1]], **options)


def test_a_binary_fit_is_that_of_statsmodels():
    x, level, _ = simulated(300, 1)
    fit, peer = prepared(x, level).fit(), Logit(level, np.column_stack([np.ones(300), x])).fit(disp=0, tol=1e-12)
    np.testing.assert_allclose(fit.coefficients, peer.params, atol=1e-9)
    np.testing.assert_allclose(fit.covariance, peer.cov_params(), atol=1e-9)


def test_an_ordinal_fit_maximises_the_likelihood_of_statsmodels():
    x, level, _ = simulated(300, 3)
    fit, peer = prepared(x, level).fit(), OrderedModel(level, x, distr="logit")
    thresholds = -fit.coefficients[:3]
    parameters = np.r_[fit.coefficients[3:], thresholds[0], np.log(np.diff(thresholds))]
    assert -2 * peer.loglike(parameters) == pytest.approx(fit.deviance, abs=1e-9)
    np.testing.assert_allclose(peer.score(parameters), 0, atol=1e-5)  # its score is numerical
    deviances = row_deviances((x @ fit.coefficients[3:])[None], fit.coefficients[None, :3], level)
    np.testing.assert_allclose(deviances[0], -2 * peer.loglikeobs(parameters), atol=1e-10)


def test_each_rows_gradient_is_that_of_its_own_likelihood():
    x, level, _ = simulated(60, 3)
    regression = prepared(x, level)
    fit = regression.fit()

    def log_likelihoods(b):
        return -row_deviances((x @ b[3:])[None], b[None, :3], level)[0] / 2

    slopes = [
        (log_likelihoods(fit.coefficients + h) - log_likelihoods(fit.coefficients - h)) / 2e-6 for h in 1e-6 * np.eye(6)
    ]
    np.testing.assert_allclose(regression.gradients(fit), np.transpose(slopes), atol=1e-7)


@given(st.integers(0, 1000), st.integers(1, 3))
def test_a_weight_is_a_repeated_row(seed, cuts):
    x, level, rng = simulated(80, cuts, seed)
    counts = rng.integers(1, 4, 80)
    weighted, repeated = prepared(x, level, counts).fit(), prepared(x.repeat(counts, 0), level.repeat(counts)).fit()
    np.testing.assert_allclose(weighted.coefficients, repeated.coefficients, atol=1e-8)


@pytest.mark.parametrize(("rows", "cuts"), [(300, 1), (300, 3), (6_000, 1), (6_000, 3)])
def test_refits_equal_fresh_fits_and_are_marked_without_a_finite_unique_one(rows, cuts):
    x, level, rng = simulated(rows, cuts)
    rare = np.r_[np.flatnonzero(level == 0)[:3], np.flatnonzero(level == cuts)[:3]]
    x[:, 2] = np.isin(np.arange(rows), rare)
    counts = rng.poisson(1, (8, rows)).astype(float)
    counts[:, rare] = 1
    counts[5, rare], counts[6, rare[:3]], counts[7, level == 1] = 0, 0, 0
    regression = prepared(x, level)
    found = regression.refit(counts, regression.fit())
    assert found.finite.tolist() == [True] * 5 + [False] * 3
    assert found.usable.tolist() == [True] * 7 + [False]
    assert found.infinite[5:7, cuts:].tolist() == [[False, False, True]] * 2
    # Whether the rare rows are absent or separated, the other coefficients are those of the other rows.
    for own, coefficients in zip(counts[5:7] * (x[:, 2] == 0), found.coefficients[5:7], strict=True):
        rest = prepared(x[own > 0, :2], level[own > 0], own[own > 0]).fit()
        np.testing.assert_allclose(coefficients[:-1], rest.coefficients, atol=1e-5)
    for own, coefficients in zip(counts[:5], found.coefficients, strict=False):
        fresh = prepared(x[own > 0], level[own > 0], own[own > 0]).fit()
        assert (np.abs(coefficients - fresh.coefficients) < 1e-4 * np.sqrt(np.diag(fresh.covariance))).all()


@pytest.mark.parametrize("cuts", [1, 2])
def test_refits_of_a_factor_with_many_levels_equal_fresh_fits(cuts):
    measured, level, rng = simulated(2_000, cuts)
    site = np.arange(2_000) % 45
    x = np.column_stack([60 + 10 * measured[:, 0], site[:, None] == np.arange(1, 45)])
    offset = 0.3 * measured[:, 1]
    counts = rng.poisson(1, (5, 2_000)).astype(float)
    counts[1:3, site == 7] = 0
    counts[3, (site == 7) & (level > 0)] = 0
    counts[4, (site == 0) & (level > 0)] = 0

    def regression(own, columns=slice(None)):
        used = x[own > 0][:, columns]
        return Regression(used, level[own > 0], own[own > 0], names=["x"] * used.shape[1], offset=offset[own > 0])

    whole = regression(np.ones(2_000))
    found = whole.refit(counts, whole.fit())
    assert whole._problem.sparse is not None
    slopes_lost = [np.flatnonzero(own[cuts:]).tolist() for own in found.infinite]
    assert slopes_lost == [[], [7], [7], [7], list(range(1, 45))]
    np.testing.assert_allclose(found.coefficients[0], regression(counts[0]).fit().coefficients, atol=1e-5)
    # Whether a site is absent or separated, the other coefficients are those of the other sites.
    for own, coefficients in zip(counts[1:4] * (site != 7), found.coefficients[1:4], strict=True):
        rest = regression(own, np.arange(45) != 7).fit()
        np.testing.assert_allclose(np.delete(coefficients, cuts + 7), rest.coefficients, atol=1e-5)


@pytest.mark.parametrize("weight", [1, 10_000])
@pytest.mark.parametrize("cuts", [1, 2])
def test_separation_is_found_however_large_the_cohort(weight, cuts):
    x, level, _ = simulated(200, cuts)
    x[:, 2] = np.arange(200) < 100
    level[:100] = cuts
    fit = prepared(x, level, np.full(200, weight)).fit()
    rest = prepared(x[100:, :2], level[100:], np.full(100, weight)).fit()
    assert fit.separated == ["c"]
    np.testing.assert_allclose(fit.coefficients[:-1], rest.coefficients, atol=1e-7)
    np.testing.assert_allclose(fit.covariance[:-1, :-1], rest.covariance, rtol=1e-4)


@pytest.mark.parametrize("outlier", [1e3, 1e4, 1e5])
def test_a_far_outlier_is_not_taken_for_separation(outlier):
    x, level, rng = simulated(300, 1)
    x[0, 0], level[0] = outlier, 1
    regression = prepared(x, level)
    fit = regression.fit()
    assert not fit.separated
    np.testing.assert_allclose(fit.coefficients, prepared(x[1:], level[1:]).fit().coefficients, atol=1e-8)
    assert regression.refit(rng.poisson(1, (200, 300)).astype(float), fit).finite.all()


@pytest.mark.parametrize("cuts", [1, 2])
def test_separation_is_found_though_one_step_runs_past_all_information(cuts):
    """A skewed marker makes about one in six of these searches leap so far that no further step is needed."""
    for seed in range(40):
        rng = np.random.default_rng(seed)
        x = np.column_stack([rng.normal(size=3_000), rng.lognormal(0, 2, 3_000), rng.random(3_000) < 0.3])
        latent = 0.4 * np.log(x[:, 1]) + rng.logistic(size=3_000)
        level = (latent[:, None] > np.arange(cuts)).sum(axis=1) * (x[:, 2] == 0)
        regression = prepared(x, level)
        fit = regression.fit()
        assert fit.separated == ["c"]
        refits = regression.refit(rng.poisson(1, (5, 3_000)).astype(float), fit)
        assert refits.infinite[:, -1].all()


@pytest.mark.parametrize("outlier", [9_999_999, 1e9])
def test_a_far_outlier_beside_a_separated_level_leaves_its_own_term_finite(outlier):
    x, level, _ = simulated(300, 1)
    x[:, 2] = np.arange(300) >= 280
    level[280:] = 0
    x[0, 0] = outlier
    level[0] = 1
    fit = prepared(x, level).fit()
    rest = prepared(x[1:280, :2], level[1:280]).fit()
    assert fit.separated == ["c"]
    np.testing.assert_allclose(fit.coefficients[:-1], rest.coefficients, atol=1e-7)


def test_a_far_row_that_the_fit_gets_wrong_costs_its_whole_log_odds():
    x, level, _ = simulated(300, 1)
    weights = np.full(300, 1_000.0)
    x[0, 0] = 2_000
    level[0] = 0
    weights[0] = 1
    fit = prepared(x, level, weights).fit()
    logit = fit.coefficients[0] + x @ fit.coefficients[1:]
    assert logit[0] > 1_000
    assert not fit.separated
    assert fit.deviance == pytest.approx(2 * weights @ np.logaddexp(0, (1 - 2 * level) * logit), abs=1e-6)
    assert row_deviances(logit[None], np.zeros((1, 1)), level)[0] @ weights == pytest.approx(fit.deviance, abs=1e-6)
    np.testing.assert_allclose((weights * (level - expit(logit))) @ x, 0, atol=1e-6)


def test_a_spline_of_a_very_skewed_marker_is_not_taken_for_collinear():
    rng = np.random.default_rng(0)
    marker = rng.lognormal(0, 3.5, 5_000)
    level = (0.4 * np.log(marker) + rng.logistic(size=5_000) > 3).astype(int)
    x = spline_basis(marker, place_knots(marker, 5))
    assert np.abs(np.diag(np.linalg.qr((x - x.mean(axis=0)) / x.std(axis=0)).R)).min() < 1e-7 * np.sqrt(5_000)
    fit = prepared(x, level).fit()
    residuals = level - expit(fit.coefficients[0] + x @ fit.coefficients[1:])
    in_standard_errors = residuals @ (np.column_stack([np.ones(5_000), x]) @ fit.root)
    np.testing.assert_allclose(in_standard_errors, 0, atol=1e-5)


def test_firth_adds_a_half_to_each_cell_of_a_two_by_two_table():
    fit = prepared(np.array([[0.0], [0], [1]]), np.array([0, 1, 1]), np.array([10.0, 4, 6]), firth=True).fit()
    np.testing.assert_allclose(fit.coefficients, [np.log(4.5 / 10.5), np.log(6.5 / 0.5 * 10.5 / 4.5)], atol=1e-6)


def test_a_penalised_fit_is_the_one_that_scipy_finds():
    x, level, _ = simulated(200, 1)
    penalty, design = np.diag([30.0, 5, 0]), np.column_stack([np.ones(200), x])

    def deviance(b):
        return 2 * np.logaddexp(0, (1 - 2 * level) * (design @ b)).sum()

    best = minimize(lambda b: deviance(b) + b[1:] @ penalty @ b[1:], np.zeros(4), jac="3-point", tol=1e-8).x
    information = (design.T * expit(design @ best) * expit(-design @ best)) @ design
    regression = prepared(x, level)
    found, df = regression.penalised(penalty[None], regression.fit())
    assert found[0] == pytest.approx(deviance(best), abs=1e-5)
    assert df[0] == pytest.approx(np.trace(np.linalg.solve(information + np.diag([0, 30, 5, 0]), information)) - 1)


@pytest.mark.parametrize("cuts", [1, 3])
def test_recalibration_is_a_fit_on_the_score_alone(cuts):
    x, level, rng = simulated(400, cuts)
    scores, weights = np.vstack([3 * x[:, 0], x[:, 1] + 2, np.ones(400)]), rng.integers(1, 4, (3, 400)).astype(float)
    found = recalibrate(scores, level, weights)
    assert found.singular.tolist() == [False, False, True]
    for i in (0, 1):
        np.testing.assert_allclose(
            found.theta[i], prepared(scores[i, :, None], level, weights[i]).fit().coefficients, atol=1e-6
        )


def test_collinear_and_constant_columns_are_named():
    x, level, _ = simulated(50, 1)
    with pytest.raises(InputError, match="'d' is collinear with 'a' and 'c'"):
        prepared(np.column_stack([x, 5 + x[:, 0] - 2 * x[:, 2]]), level).fit()
    with pytest.raises(InputError, match="'d' has the same value"):
        prepared(np.column_stack([x, np.full(50, 0.1)]), level).fit()
    x[0] *= 1e6
    with pytest.raises(InputError, match="'d' is collinear with 'a'"):
        prepared(np.column_stack([x, x[:, 0] / 3]), level).fit()
