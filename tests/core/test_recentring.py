import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from layer.plain import shifted
from netgain.core.recentring import offset_for, recentre
from netgain.errors import InputError


def problem(seed, profiles, spread=1.0, worlds=3):
    rng = np.random.default_rng(seed)
    term = spread * rng.normal(size=(worlds, 7))
    return rng.uniform(-8, 3, profiles), rng.random(profiles), term, rng.dirichlet(np.ones(7))


@pytest.mark.parametrize("profiles", [1, 5, 90])
@pytest.mark.parametrize("spread", [0.3, 5])
def test_profile_shifts_match_a_bracketing_root_finder(profiles, spread):
    logit, weight, term, probability = problem(1, profiles, spread)
    found = logit + recentre(logit, weight, term, probability, scheme="profile")
    np.testing.assert_allclose(found, [shifted(logit, own, probability) for own in term], rtol=0, atol=1e-11)


@given(st.integers(0, 10_000), st.integers(1, 60), st.floats(0.01, 40))
def test_each_scheme_holds_what_it_promises(seed, profiles, spread):
    logit, weight, term, probability = problem(seed, profiles, spread)

    def mean_risk(scheme):
        shift = recentre(logit, weight, term, probability, scheme=scheme)
        return expit((logit + shift)[..., None] + term[:, None]) @ probability, shift

    np.testing.assert_allclose(mean_risk("profile")[0] / expit(logit), 1, rtol=1e-10)
    risk, shift = mean_risk("global")
    np.testing.assert_allclose(risk @ weight, expit(logit) @ weight, rtol=1e-10)
    assert not np.ptp(shift, axis=1).any()


@pytest.mark.parametrize("scheme", ["profile", "global"])
def test_no_term_is_exactly_no_shift_and_a_constant_one_is_undone(scheme):
    logit, weight, _, probability = problem(2, 40)
    shift = recentre(logit, weight, np.array([[0.0], [1.5]]).repeat(7, axis=1), probability, scheme=scheme)
    assert not shift[0].any()
    np.testing.assert_allclose(shift[1], -1.5, atol=1e-12)


def test_each_problem_may_have_its_own_weights():
    logit, _, term, probability = problem(3, 6)
    weights = np.random.default_rng(0).random((3, 6))
    apart = [
        recentre(logit, weight, own, probability, scheme="global") for weight, own in zip(weights, term, strict=True)
    ]
    np.testing.assert_allclose(recentre(logit, weights, term, probability, scheme="global"), apart, atol=1e-12)


def test_saturated_profiles_and_a_span_of_370_converge():
    logit, term, probability = np.array([-45.0, -3, 45]), np.array([-185.0, 0, 185]), np.array([0.3, 0.6, 0.1])
    cells = (logit + recentre(logit, np.ones(3), term, probability, scheme="profile"))[:, None] + term
    np.testing.assert_allclose(np.log(expit(cells) @ probability / (expit(-cells) @ probability)), logit, atol=1e-9)


def test_an_offset_gives_the_mean_risk_asked_for():
    logit, weight, *_ = problem(4, 30)
    assert np.average(expit(logit + offset_for(0.4, logit, weight)), weights=weight) == pytest.approx(0.4, abs=1e-12)


def test_absurd_effects_and_unknown_schemes_are_refused():
    with pytest.raises(InputError, match="effects are too large"):
        recentre(np.zeros(1), np.ones(1), np.array([0.0, 900]), np.full(2, 0.5), scheme="profile")
    with pytest.raises(InputError, match="'profile' or 'global'"):
        recentre(np.zeros(1), np.ones(1), np.ones(2), np.full(2, 0.5), scheme="stratum")


def test_one_shift_is_found_where_every_risk_is_nearly_0_or_1():
    logit, (_, _, term, probability) = np.array([31.0, -40, 37, 41, -37]), problem(5, 1, worlds=200)
    shift = recentre(logit, np.ones(5), term, probability, scheme="global")
    assert (expit((logit + shift)[..., None] + term[:, None]) @ probability).mean(axis=1) == pytest.approx(0.6)
