"""Power against whole studies, in short; `benchmarks/layer_power.py` has the long form."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from layer.whole_studies import CASES, blood_test, observed_power, rare_outcome
from netgain.analyses.layer.plan import power_variants
from netgain.analyses.layer.power import size_needed
from netgain.analyses.layer.report_power import answer


def test_power_is_that_of_whole_studies_whose_intervals_cover_the_predicted_gain(tmp_path):
    case, count = blood_test(1.1, (800,), tests_per_case=40), 60
    power, studies = case.power(tmp_path), case.studies(count)
    observed = observed_power(studies)
    expected = power[list(observed)]
    assert (np.abs(expected - observed) < 3 * np.sqrt(expected * (1 - expected) / count)).all(axis=None)
    predicted = studies["threshold"].map(case.predicted(tmp_path))
    assert predicted.between(studies["lower"], studies["upper"]).mean() > 0.86


def test_power_allows_for_the_verdicts_that_few_cases_withhold(tmp_path):
    """Against 1,600 whole studies of each size. Without the score test and `no_target`, both are over 6 points off."""
    power = rare_outcome((1000, 4000)).power(tmp_path)
    # Three standard errors of those studies.
    assert power.loc[(0.05, 1000), "power_gain"] == pytest.approx(0.125, abs=0.025)
    assert power.loc[(0.2, 4000), "power_worthwhile"] == pytest.approx(0.041, abs=0.015)


def test_a_large_study_has_the_power_of_a_test_of_the_mean_gain(tmp_path):
    case = blood_test(0.35, (30_000,))
    profile, _, risk = case.truth.patients(2_000_000, np.random.default_rng(1))
    for t, found in case.power(tmp_path)["power_gain"].droplevel("n").items():
        change = 1.0 * (risk >= t) - (case.truth.clinical[profile] >= t)
        gain = np.mean(change * (risk - t) / (1 - t))
        square = np.mean(change**2 * (risk + (1 - risk) * (t / (1 - t)) ** 2))
        assert found == pytest.approx(norm.cdf(gain / np.sqrt(square / 30_000) - 1.96), abs=0.03)


def answered(scenario):
    variants = power_variants(scenario.plan)
    table = pd.concat(pd.DataFrame(scenario.power(variant)).assign(truth=variant.truth) for variant in variants)
    return table, answer(table, variants[0].truth, scenario.plan.power)


def test_no_size_shows_the_gain_of_a_useless_marker_but_some_size_rules_it_out(tmp_path):
    table, said = answered(
        CASES["a useless one"].scenario(tmp_path, thresholds=[0.1], power={"sizes": [50, 300, 9000]})
    )
    assert table["power_gain"][1:].max() < 0.03
    assert table["power_gain"].isna().tolist() == [True, False, False]  # 50 admissions have too few events
    assert said.sentence.startswith("No study of up to 9,000 admissions has 80% power to show a gain")
    assert "for 80% power to settle whether the gain is enough" in said.numbers.split(". ")[0]


def test_uncertain_effects_ask_for_a_larger_study(tmp_path):
    layer = {"terms": {"m": {"normal": True}}, "effects": {"e": {"fixed": {"m": {"mu": 0.6, "se": 0.25}}}}}
    scenario = blood_test(0.6, (2000, 8000, 32000)).scenario(tmp_path, thresholds=[0.1], n_draws=300, **layer)
    table, said = answered(scenario)
    needed = table.groupby("truth")["n_for_gain"].first()
    assert needed["mean"] > 1.5 * needed["median"]
    assert said.sentence.startswith(f"It takes about {needed['mean']:,.0f} admissions")
    assert f"At their medians it takes about {needed['median']:,.0f} to show a gain" in said.numbers


def test_the_size_needed_is_where_power_stays_at_the_target():
    sizes = np.array([100.0, 400, 1600, 6400])
    assert size_needed(sizes, norm.cdf(0.08 * np.sqrt(sizes) - 1.96), 0.8) == 1300  # (2.8 / 0.08)^2 is 1,226
    assert size_needed(sizes, np.array([0.9, 0.5, 0.9, 0.99]), 0.8) > 400
    assert np.isnan(size_needed(sizes, np.array([0.1, 0.2, 0.4, 0.79]), 0.8))


def test_a_marker_that_nobody_in_the_study_has_shows_nothing_and_no_target_settles_nothing(tmp_path):
    layer = {"terms": {"m": {"prevalence": 1e-6, "effect": 2}}, "thresholds": [0.95, 0.1]}
    table, said = answered(blood_test(0, (500, 20_000)).scenario(tmp_path, **layer))
    assert table["power_gain"].max() < 0.03
    assert table["power_settled"].isna().tolist() == [True, True, False, False]
    assert "settle" not in str(said)
