import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from netgain.evaluation.decision_curves import DecisionCurves
from netgain.outcomes.ordinal import Ordinal
from netgain.sample.sample import Sample

GRID = np.linspace(0, 1, 11).round(12)


def curves(event, risks, bootstrap=0, prevalence=None):
    outcome = Ordinal("y", np.asarray(event, dtype=int))
    data = pd.DataFrame(risks, index=range(len(event)))
    sample = Sample.of_complete(data, outcome.at_prevalence(prevalence) if prevalence else outcome)
    by_cell = {name: sample.cells.data[name].to_numpy() for name in risks}
    return DecisionCurves(sample, by_cell, {}, GRID, bootstrap, 0.95, seed=1)


@given(st.integers(0, 1000), st.sampled_from([None, 0.05]))
def test_both_policies_follow_from_sensitivity_and_specificity(seed, prevalence):
    risk, event = np.random.default_rng(seed).integers(0, 11, 40) * 0.1, np.arange(40) < 15
    table = curves(event, {"m": risk}, prevalence=prevalence).table().query("strategy == 'm'")
    share = prevalence or 15 / 40
    tables = dict(list(table.groupby("policy")))
    flagged = risk.round(1)[:, None] >= GRID
    sensitivity, specificity, odds = flagged[event].mean(0), 1 - flagged[~event].mean(0), GRID[1:-1] / (1 - GRID[1:-1])
    opt_in = share * sensitivity[1:-1] - (1 - share) * (1 - specificity[1:-1]) * odds
    opt_out = (opt_in - (share - (1 - share) * odds)) / odds
    np.testing.assert_allclose(tables["opt_in"]["specificity"], specificity, atol=1e-12)
    np.testing.assert_allclose(tables["opt_in"]["net_benefit"], [share, *opt_in, np.nan], atol=1e-12)
    np.testing.assert_allclose(
        tables["opt_out"]["standardised"] * (1 - share), [np.nan, *opt_out, (1 - share) * specificity[-1]], atol=1e-12
    )


@pytest.mark.parametrize("rows", [16, 400])
def test_the_band_of_treating_all_at_zero_is_the_binomials(rows):
    table = curves(np.arange(rows) % 4 == 0, {}, 10_000).table()
    band = table.iloc[0][["lower", "upper"]].astype(float) * rows
    np.testing.assert_allclose(band, binom.ppf([0.025, 0.975], rows, 0.25), atol=1.001)
    assert (table.query("strategy == 'none'")["sensitivity"] == 0).all()


def test_a_paired_band_is_that_of_resampling_rows_and_is_empty_for_equal_risks():
    rng = np.random.default_rng(0)
    base = rng.random(500)
    model, event = np.clip(base + rng.normal(0, 0.1, 500), 0, 1), rng.random(500) < base
    risks = {"base": base, "model": model, "twin": base}
    table = curves(event, risks, 4000).differences([["base", "model"], ["base", "twin"]])
    gain = ((model >= 0.3) * 1.0 - (base >= 0.3)) * np.where(event, 1, -3 / 7)
    band = np.quantile(rng.choice(gain, (4000, 500)).mean(axis=1), [0.025, 0.975])
    row = table.query("model == 'model' and policy == 'opt_in' and threshold == 0.3").iloc[0]
    assert row["difference"] == pytest.approx(gain.mean())
    np.testing.assert_allclose([row["lower"], row["upper"]], band, atol=0.07 * np.ptp(band))  # 4 SD of the two runs
    assert (table.query("model == 'twin'")[["difference", "lower", "upper"]].dropna() == 0).all(axis=None)


def test_a_fitted_risk_on_a_threshold_is_flagged(analyse, patients):
    run = analyse(patients[:20].assign(y=[1] * 3 + [0] * 7 + [1] * 6 + [0] * 4, x=[0] * 10 + [1] * 10), "y ~ x")
    curve = run["decision"].query("strategy == 'm' and policy == 'opt_in'").set_index("threshold")["sensitivity"]
    np.testing.assert_allclose(curve[[0.3, 0.301, 0.6, 0.601]], [1, 2 / 3, 2 / 3, 0])
