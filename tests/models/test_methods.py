"""Each hand-written method against its definition, or against a library that does the same slowly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.special import expit
from statsmodels.nonparametric.smoothers_lowess import lowess as peer_lowess

from analyses import validated
from netgain.analyses.models.quantile_regression import quantile_regression
from netgain.evaluation.lowess import lowess
from netgain.prediction.indices import gini_weights, rank_indices

SEEDS = st.integers(0, 10_000)


@given(SEEDS)
def test_rank_indices_count_every_pair(seed):
    rng = np.random.default_rng(seed)
    level, score = rng.permutation(np.arange(30) % rng.integers(2, 6)), np.sort(rng.integers(0, 8, 30)).astype(float)
    higher, ahead = level[:, None] > level, np.sign(score[:, None] - score)
    agree, disagree, tied = ((higher & (ahead == sign)).sum() for sign in (1, -1, 0))
    cells, counts = np.unique([score, level], axis=1, return_counts=True)
    found = rank_indices(counts.astype(float), cells[1].astype(int), cells[0])
    lead = agree - disagree
    expected = [lead / (agree + disagree + tied), lead / (agree + disagree), lead / 435]
    np.testing.assert_allclose([found["dxy"], found["gamma"], found["tau_a"]], expected, atol=1e-12)


@given(SEEDS)
def test_ginis_mean_difference_is_the_mean_over_pairs(seed):
    rng = np.random.default_rng(seed)
    values, counts = np.sort(rng.normal(size=12)), rng.integers(0, 4, 12) + (np.arange(12) < 2)
    every = values.repeat(counts)
    expected = np.abs(every[:, None] - every).sum() / (len(every) * (len(every) - 1))
    assert gini_weights(counts.astype(float)) @ values == pytest.approx(expected)


@pytest.mark.parametrize(("size", "tolerance"), [(200, 1e-9), (12_000, 1e-4)])
def test_lowess_is_that_of_statsmodels_on_the_rows_written_out(size, tolerance):
    rng = np.random.default_rng(size)
    x, rows = np.sort(expit(rng.normal(-2, 1.3, size))), rng.integers(1, 4, size)
    events, at = rng.binomial(rows, x), np.linspace(x[0], x[-1], 50)
    smooth = peer_lowess((events / rows).repeat(rows), x.repeat(rows), it=0, delta=0.01 * np.ptp(x))
    np.testing.assert_allclose(lowess(x, rows * 1.0, events * 1.0, at), np.interp(at, *smooth.T), atol=tolerance)


def test_lowess_takes_the_mean_of_tied_rows_and_does_not_extrapolate():
    found = lowess(np.array([0.1, 0.5]), np.array([90.0, 10]), np.array([18.0, 7]), np.array([0, 0.1, 0.3, 0.5]))
    np.testing.assert_allclose(found, [np.nan, 0.2, 0.45, 0.7])


@given(SEEDS, st.sampled_from([0.1, 0.9]), st.booleans())
def test_quantile_regression_reaches_the_linear_programs_minimum(seed, quantile, tied):
    rng = np.random.default_rng(seed)
    risk = rng.integers(0, 3, 60) / 3 if tied else rng.random(60)
    x, y = np.vander(risk, 4), rng.integers(0, 3, 60) / 100 if tied else risk * rng.standard_cauchy(60)
    exact = linprog(-y, A_eq=x.T, b_eq=np.zeros(4), bounds=(quantile - 1, quantile))
    assert quantile_regression(x, y, quantile)[1] == pytest.approx(-exact.fun, rel=1e-8, abs=1e-10)


@pytest.mark.parametrize("formula", ["grade ~ rcs(age, 3) + site", "y ~ sex + site"])
def test_resampling_every_row_once_shows_no_optimism(analyse, patients, formula):
    run = analyse(patients, formula)
    tables = validated(run.models["m"], np.ones((1, 300)))
    indices = tables["validation"].set_index("index")
    np.testing.assert_allclose(indices["corrected"], indices["apparent"], atol=1e-7)
    np.testing.assert_allclose(tables["calibration"]["corrected"], tables["calibration"]["apparent"], atol=1e-9)
    shared = ["dxy", "r2", "brier", "g", "gp"]
    np.testing.assert_allclose(indices.loc[shared, "apparent"], run["fit"].loc[0, shared].astype(float))
    assert indices.loc["u", "apparent"] == pytest.approx(-(run.models["m"].cuts + 1) / 300)


def test_a_yes_no_variables_odds_ratio_and_limits_are_woolfs(analyse, patients):
    patients["old"] = (patients["age"] > 55).astype(int)
    (a, b), (c, d) = patients.groupby(["old", "y"]).size().unstack().to_numpy()
    row = analyse(patients, "y ~ old")["effects"].iloc[1]
    limits = a * d / (b * c) * np.exp(np.array([0, -1, 1]) * 1.959963985 * np.sqrt(1 / a + 1 / b + 1 / c + 1 / d))
    assert row[["reference", "value", "risk"]].tolist() == [0, 1, pytest.approx(d / (c + d))]
    np.testing.assert_allclose(row[["odds_ratio", "odds_ratio_lower", "odds_ratio_upper"]].astype(float), limits)
