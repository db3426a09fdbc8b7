import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats
from scipy.special import logsumexp

from netgain.analyses.kinetics.comparison import (
    POINTS,
    LeftOut,
    Marginal,
    _log_mean_exp,
    compare,
    leave_subjects_out,
    pareto_k,
)
from netgain.analyses.kinetics.curve import log_curve
from netgain.analyses.kinetics.population import CurvePopulation
from netgain.core.streams import stream


@pytest.mark.parametrize(("model", "known"), [("kronecker", -218), ("shared", -249), ("independent", -277)])
def test_elpd_is_that_of_a_separate_implementation(seed_fit, model, known):
    found = leave_subjects_out(*seed_fit("sim_dense", model), model, stream(1))
    assert found.elpd.sum() == pytest.approx(known, abs=3 * np.sqrt(2))  # either is good to 3
    assert found.n_unreliable <= 6


@pytest.mark.parametrize("t_noise", [False, True])
def test_the_marginal_likelihood_is_the_average_over_new_subjects(load, t_noise):
    """With rows censored on both sides, and a noise SD that differs threefold between the population's draws."""
    rows = "p,A,0,1.2\np,A,9,<7\np,A,60,2\np,B,5,>4\np,B,200,<1\nq,B,0,1\n"
    (panel,) = load("subject,biomarker,time_days,value\n" + rows)[1].panels
    mean, noise = np.array([0, 2, 2, -4, -0.7]) + np.array([0, 0.1, -0.1])[:, None, None], np.array([0.25, 0.4, 0.75])
    roots = (
        np.tile(np.linalg.cholesky(0.05 * (np.eye(5) + 0.4)), (3, 1, 1, 1)),
        np.tile([[1, 0], [0.7, 0.9]], (3, 1, 1)),
    )
    population = CurvePopulation(np.repeat(mean, 2, axis=1), *roots, np.outer(noise, [1, 1.5]), t_noise)
    law = stats.t(4) if t_noise else stats.norm()
    expected = []
    for draw in range(3):
        theta = population.take(np.full(100_000, draw)).new_subjects(stream(draw)).T
        (a, b), sd = log_curve(theta, np.array([0, 9, 60, 5, 200])), population.noise_sd[draw]
        logs = np.sum(law.logpdf((np.log([1.2, 2]) - a[:, [0, 2]]) / sd[0]) - np.log(sd[0]), axis=1)
        logs += law.logcdf((np.log(7) - a[:, 1]) / sd[0])
        logs += law.logsf((np.log(4) - b[:, 3]) / sd[1]) + law.logcdf(-b[:, 4] / sd[1])
        expected.append(logsumexp(logs) - np.log(len(logs)))
    marginal, draws = Marginal(population, [0, 1]), population.take(np.arange(3000) % 3).new_subjects(stream(5))
    repeats = np.array([marginal(panel, 0, draws, stream(i))[0] for i in range(30)])
    np.testing.assert_allclose(logsumexp(repeats, axis=0) - np.log(30), expected, atol=0.04)  # 4 SEs


@pytest.mark.parametrize("shape", [0.2, 0.9])
def test_pareto_k_is_arvizs(shape):
    ratios = stream(1).random(800) ** -shape
    assert pareto_k(ratios) == pytest.approx(float(array_stats.psislw(-np.log(ratios))[1]), abs=1e-6)


def left_out(elpd, unreliable=0):
    return LeftOut(np.array(elpd, dtype=float), np.where(np.arange(5) < unreliable, 0.8, 0.1), np.full(5, 100))


@pytest.mark.parametrize(
    ("other", "converged", "preferred"),
    [
        (left_out([-3, -2, -3, -2, -3], 1), True, True),
        (left_out([-3, -2, -3, -2, -3], 2), True, False),
        (left_out([-3, -2, -3, -2, -3]), False, False),
        (left_out([-9, 2, -3, 1, -3]), True, False),
    ],
    ids=["clear", "unreliable", "not converged", "within 2 SEs"],
)
def test_a_winner_is_named_only_when_it_is_clear_and_trustworthy(other, converged, preferred):
    table = compare({"a": other, "b": left_out([-1] * 5)}, {"a": converged, "b": True})
    assert table["preferred"].tolist() == [False, preferred]
    assert table["elpd_diff"].tolist() == [other.elpd.sum() + 5, 0]
    assert table["diff_se"].tolist() == pytest.approx([np.sqrt(5) * other.elpd.std(ddof=1), 0])


def test_a_model_alone_is_not_a_winner():
    assert not compare({"a": left_out([-1] * 5)}, {"a": True})["preferred"].any()


def test_single_precision_loses_nothing_where_the_terms_are_large():
    rng = stream(1)
    left = 1e4 + rng.standard_normal((50, 30)) / 3
    right = 100 + rng.standard_normal((30, POINTS)) / 1e4
    left -= (left - 1e4).mean(axis=1, keepdims=True)
    logs, _ = _log_mean_exp(left, right)
    np.testing.assert_allclose(logs, logsumexp(left @ right, axis=1) - np.log(POINTS), rtol=0, atol=1e-3)
