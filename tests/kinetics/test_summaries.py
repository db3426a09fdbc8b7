import numpy as np
import pytest
from scipy.stats import norm

from netgain.analyses.kinetics import subjects, summaries
from netgain.analyses.kinetics.curve import log_curve
from netgain.analyses.kinetics.population import CurvePopulation
from netgain.analyses.kinetics.summaries import QUANTILES, Predictions
from netgain.core.streams import stream

MEAN = np.log([[1, 5, 30, 0.02, 1.5], [2, 50, 7, 0.01, 0.5]])
WITHIN, BETWEEN = 0.04 * (np.eye(5) + 0.5), np.array([[1, 0.9], [0.9, 2.25]])


def population(count, scale=1.0):
    roots = np.linalg.cholesky(WITHIN / scale)[None, None], np.linalg.cholesky(BETWEEN * scale)[None]
    return CurvePopulation(MEAN[None], *roots, np.array([[0.2, 0.3]])).take(np.zeros(count, dtype=int))


@pytest.mark.parametrize("count", [1, 2, 41, 1000])
def test_quantiles_are_numpys(count):
    draws = stream(1).normal(size=(3, count))
    np.testing.assert_allclose(
        summaries.quantiles(draws, 0.8), np.quantile(draws, [*QUANTILES.values(), 0.1, 0.9], axis=-1)
    )


def test_nothing_reported_depends_on_how_the_factors_share_their_scale():
    one, other = (summaries.covariance(population(2, scale), "kronecker", "ab") for scale in (1, 37))
    np.testing.assert_allclose(one["mean"], other["mean"])
    total, within, between = (one.query("matrix == @m")["mean"].to_numpy() for m in ("total", "sigma_p", "sigma_b"))
    np.testing.assert_allclose(total, np.kron(BETWEEN, WITHIN).ravel())
    np.testing.assert_allclose(total, np.kron(between.reshape(2, 2), within.reshape(5, 5)).ravel())
    assert between[0] + between[3] == pytest.approx(2)
    assert one.loc[6, ["row", "column"]].tolist() == ["a:log_y0", "b:log_rise"]
    assert population(1, 37).quantities("kronecker", "ab")[1][-1, 0] == pytest.approx(0.6)


def test_the_three_kinds_of_curve_have_their_own_spread():
    table = Predictions(population(40_000), "ab", stream(1)).curves(np.array([0, 20.0])).query("biomarker == 'b'")
    at_start = np.log(table.query("time_days == 0").set_index("kind")[list(QUANTILES)])
    for kind, variance in {"typical": 0, "new_subject": 0.135, "new_measurement": 0.135 + 0.09}.items():
        expected = np.log(2) + np.sqrt(variance) * norm.ppf(list(QUANTILES.values()))
        np.testing.assert_allclose(at_start.loc[kind], expected, atol=0.026)  # 4 SEs of the widest tail
    assert np.log(table["median"].iloc[1]) == pytest.approx(log_curve(MEAN[1], np.array([20]))[0])


def test_curve_parameters_and_draws_are_on_the_natural_scale():
    predictions = Predictions(population(3000), "ab", stream(1))
    typical = predictions.curve_parameters().query("kind == 'typical' and biomarker == 'b'")
    half_time = (26**-0.5 - 52**-0.5) / (0.5 * 0.01)
    expected = {"y0": 2, "y1": 52, "t1": 7, "alpha": 0.01, "rho": 1.5, "half_time": half_time}
    assert dict(zip(typical["parameter"], typical["median"], strict=True)) == pytest.approx(expected)
    baselines = np.log(predictions.new_subject_draws().pivot(index="draw", columns="biomarker", values="y0"))
    assert len(baselines) == 1000
    assert baselines.corr().iloc[0, 1] == pytest.approx(0.6, abs=0.08)


def test_subject_tables_belong_to_their_subjects_and_rows(seed_fit):
    panel, posterior = seed_fit("sim_censored", "independent")
    fitted = subjects.fitted(panel, posterior, stream(1))
    assert fitted["censored"].sum() == fitted["log_residual"].isna().sum() == 129
    exact = fitted[~fitted["censored"]]
    np.testing.assert_allclose(exact["fitted"] * np.exp(exact["log_residual"]), exact["value"])
    assert exact["log_residual"].std() < 0.18  # the simulated noise, some of which the fit absorbs
    assert exact["value"].between(exact["predicted_lower"], exact["predicted_upper"]).mean() > 0.95
    keys, at_start = ["subject", "biomarker"], fitted.query("time_days == 0")
    baselines = subjects.subject_parameters(panel, posterior).query("parameter == 'y0'")
    for table in (baselines, subjects.subject_curves(panel, posterior).query("time_days == 0")):
        both = at_start.merge(table, on=keys)
        assert len(both) > 20
        np.testing.assert_allclose(both[["fitted", "fitted_upper"]], both[["median", "q97_5"]])
