import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.special import expit, logit

from netgain.analyses.meta.assessment import describe
from netgain.analyses.meta.information import Decision, PosteriorMean, prevalence_evppi
from netgain.analyses.meta.population import LogitPopulation
from netgain.analyses.meta.quantities import known_scopes, predicted

shares = st.floats(0.01, 0.99)


@given(shares, shares, shares, shares)
def test_quantities_equal_their_definitions(p, se, sp, threshold):
    found, odds = predicted(logit([[p], [se], [sp]]), threshold), threshold / (1 - threshold)
    model, treat_all = p * se - odds * (1 - p) * (1 - sp), p - odds * (1 - p)
    default = max(treat_all, 0)
    assert found["net_benefit"] == pytest.approx(model, abs=1e-12)
    assert found["net_benefit_gain"] == pytest.approx(model - treat_all, abs=1e-12)
    assert found["relative_utility"] == pytest.approx((model - default) / (p - default), abs=1e-9)
    assert abs(model - default) < 1e-12 or found["prob_useful"] == (model > default)


@given(st.lists(st.floats(-1e4, 1e4), min_size=3, max_size=3))
def test_extreme_logits_give_finite_quantities(logits):
    assert np.isfinite(np.square(list(predicted(np.array(logits)[:, None], 0.1).values()))).all()


@given(st.lists(st.floats(-100, 100), min_size=2, max_size=50))
def test_summaries_equal_numpys(values):
    expected = [np.mean(values), np.std(values, ddof=1), *np.quantile(values, [0.5, 0.025, 0.975])]
    assert describe(np.array(values), 0.95) == pytest.approx(expected, abs=1e-10)


def constant(mean, covariance, draws):
    shape = (20, draws)
    factor = np.linalg.cholesky(covariance)
    return LogitPopulation(np.multiply.outer(mean, np.ones(shape)), np.multiply.outer(factor, np.ones(shape)))


def test_a_known_prevalence_conditions_the_new_settings_accuracy():
    mean, covariance = np.array([-1, 2, 1.0]), np.array([[1, 0.5, -0.4], [0.5, 0.8, -0.5], [-0.4, -0.5, 0.9]])
    scopes = known_scopes(constant(mean, covariance, 2000), 0.5, 0.1, np.random.default_rng(1))
    accuracy = {name: logit([s["sensitivity"], s["specificity"]]).reshape(2, -1) for name, s in scopes.items()}
    assert accuracy["pooled_known"][:, 0] == pytest.approx([2, 1])
    assert accuracy["pooled_known_conditional"][:, 0] == pytest.approx([2.5, 0.6])
    # The standard error of 40,000 draws is 0.005 at most.
    assert accuracy["predictive_known"].mean(axis=1) == pytest.approx([2.5, 0.6], abs=0.02)
    np.testing.assert_allclose(np.cov(accuracy["predictive_known"]), [[0.55, -0.3], [-0.3, 0.74]], atol=0.02)


@pytest.mark.parametrize("sd", [0.002, 0.7, 30])
def test_the_prevalence_grid_suits_any_spread(sd):
    # The model and treating all break even at the mean prevalence.
    mean = np.array([logit(0.1) + np.log(0.8 / 0.1), logit(0.9), logit(0.8)])

    def gain(score):
        prevalence = expit(mean[0] + sd * score)
        return (0.1 * prevalence - 0.8 * (1 - prevalence) / 9) * stats.norm.pdf(score)

    def over_treating_none(score):
        prevalence = expit(mean[0] + sd * score)
        return max(0.2 * (1 - prevalence) / 9 - 0.9 * prevalence, 0) * stats.norm.pdf(score)

    exact = integrate.quad(gain, 0, 9)[0] + integrate.quad(over_treating_none, -9, 0, limit=200)[0]
    found = prevalence_evppi(constant(mean, np.diag([sd**2, 1e-12, 1e-12]), 1), 0.1, winner=1)
    assert found.value == pytest.approx(exact, rel=0.005)


def test_the_gap_is_to_the_runner_up_and_a_tie_goes_to_the_earlier_strategy():
    noise = np.random.default_rng(1).normal(0, 0.01, (64, 100))
    decision = Decision.of(np.array([0 * noise, 0.3 + 0 * noise, 0.299 + noise - noise.mean()]))
    assert (decision.winner, decision.gap.value) == (1, pytest.approx(0.001))
    assert decision.evpi.value == pytest.approx(np.maximum(noise - noise.mean() - 0.001, 0).mean())
    tie = Decision.of(np.array([0 * noise, 0.3 + noise, 0.3 + noise]))
    assert (tie.winner, tie.evpi.value, tie.evpi.sigma) == (1, 0, np.inf)


def test_one_tiny_loss_passes_by_its_error_though_its_sigma_is_1():
    losses = np.zeros((64, 500))
    losses[0, 0] = 0.03
    estimate = PosteriorMean.of(losses)
    assert estimate.sigma == pytest.approx(1)
    assert estimate.passes(2, 1e-5)
    assert not estimate.passes(2, 1e-7)
