import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from cohorts import configured, export, refitted
from netgain.analyses.dca.curves import Curves
from netgain.analyses.dca.scenarios import resample_decisions

GRID = np.round(np.arange(0.02, 0.6, 0.002), 10)


def tables(frame, folder, equation, *, resamples=0):
    pd.Series(equation, name="published").to_csv(folder / "model.csv", index_label="term")
    cohort = {"predictors": list(equation)[1:]}
    config = configured(frame, folder, cohort=cohort, baseline={"published": str(folder / "model.csv")})
    cohort, baseline, equations = refitted(config, resamples)
    curves = Curves([0.2], GRID, 0.2, None, 0.9)
    split = curves.tables(resample_decisions(cohort, baseline, [0.2], GRID).curves)
    return split["summary"].set_index("scenario"), split["curves"], equations["refit"]


def with_twins(frame, count):
    return pd.concat([frame, frame[frame["event"] == 1].head(count).assign(event=0)])


def test_each_scenario_matches_a_calculation_on_the_rows(tmp_path):
    frame = export()
    rows = with_twins(frame, 9)
    summary, _, fit = tables(rows, tmp_path, {"intercept": -2.2, "a": 1.0, "b": 0.9})
    beta = fit.coefficients
    refit = expit(beta["intercept"] + beta["a"] * frame.a + beta["b"] * frame.b)
    published, twins = (expit(-2.2 + data.a + 0.9 * data.b) for data in (frame, rows))
    for scenario, (rule, truth) in {
        "baseline": (refit, refit),
        "published": (published, published),
        "published_rule_refit_truth": (published, refit),
        "published_rule_observed": (published, frame.event),
        "with_twins": (twins, twins),
    }.items():
        tp, fp = (truth * (rule >= 0.2)).mean(), ((1 - truth) * (rule >= 0.2)).mean()
        found = summary.loc[scenario, ["net_benefit", "mcid", "treat_all", "standardised"]].astype(float)
        assert_allclose(found, [tp - fp / 4, 0.2 * tp, (truth.mean() - 0.2) / 0.8, (tp - fp / 4) / truth.mean()])


def test_ignoring_patients_narrows_the_interval_when_their_admissions_are_alike(tmp_path):
    frame = export(1500, 100)
    summary, _, _ = tables(frame, tmp_path, {"intercept": -2, "a": 1}, resamples=4000)
    width = summary["net_benefit_upper"] - summary["net_benefit_lower"]
    # Net benefit is linear in the share with `a`, so the widths differ by the root of its design effect.
    centred = frame["a"] - frame["a"].mean()
    effect = np.square(centred.groupby(frame["patient"]).sum()).sum() / np.square(centred).sum()
    assert width["published"] / width["published_by_admission"] == pytest.approx(np.sqrt(effect), rel=0.06)


def test_the_observed_scenario_leads_and_is_corrected_for_optimism(tmp_path):
    frame = export()
    summary, curves, fit = tables(frame, tmp_path, {"intercept": -3, "a": 1, "age": 0.02}, resamples=200)
    flagged = expit(fit.logit(frame)) >= 0.2
    row = summary.iloc[0]
    assert row.name == curves["scenario"].iloc[0] == "observed"
    assert row["apparent"] == pytest.approx((flagged * (frame.event - 0.2) / 0.8).mean())
    assert row["net_benefit"] == pytest.approx(row["apparent"] - row["optimism"])
    assert row["net_benefit_lower"] < row["net_benefit"] < row["net_benefit_upper"]
    assert row["tp_per_1000_lower"] < row["tp_per_1000"] < row["tp_per_1000_upper"]
    assert len(curves) == 7 * len(GRID)
