import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from scipy.stats import mannwhitneyu

from netgain.analyses.cohort.stand_in import equal_shares
from netgain.core.auc import Ranking, weighted_auc
from netgain.core.mcid import Mcid
from netgain.core.monte_carlo import number_needed_to_test
from netgain.core.net_benefit import Flags, cuts_at, decide, thresholds_passed
from netgain.core.population import Population
from netgain.core.streams import stream
from support import REFERENCE, ROOT

seeds = st.integers(0, 10**6)


def test_decisions_match_a_hand_calculation_with_rule_and_truth_apart():
    found = decide(np.array([6.0, 3, 1]), np.array([0.01, 0.1, 0.5]), np.array([0.02, 0.2, 0.15]), [0.2])
    assert_allclose([found.tp[0], found.fp[0], found.prevalence[0]], [0.03, 0.27, 0.086])
    assert_allclose([found.net_benefit[0], Mcid(0.2).of(found)[0]], [0.03 - 0.27 / 4, 0.006])


@pytest.mark.parametrize("equation", ["refit", "published"])
def test_public_table_gives_the_reference_curve(equation):
    profiles = pd.read_csv(ROOT / "data/profile_admissions.csv")
    weight = equal_shares(profiles.pop("admissions").to_numpy(), 4078).astype(float)
    file = ROOT / "data/published_model.csv" if equation == "published" else None
    beta = pd.read_csv(file or REFERENCE / "baseline/refit_on_patient_data.csv")[equation].to_numpy()
    risk = expit(beta[0] + profiles.to_numpy() @ beta[1:])
    expected = pd.read_csv(REFERENCE / "baseline/decision_curves.csv").query(f"case == 'public_table_{equation}'")
    found = decide(weight, risk, risk, expected["threshold"])
    columns = [found.net_benefit, 1000 * found.tp, 1000 * found.fp, found.flagged, 0.2 * found.tp]
    assert_allclose(np.transpose(columns), expected.iloc[:, 2:], rtol=1e-8)


@given(seeds)
def test_a_rule_runs_from_treat_all_to_treat_none(seed):
    weight, truth, predicted = np.random.default_rng(seed).uniform(0.1, 0.9, (3, 12))
    found = decide(weight, truth, predicted, np.linspace(0.05, 0.95, 19))
    assert (np.diff([found.tp, found.fp]) <= 1e-15).all()
    assert found.net_benefit[0] == pytest.approx(found.treat_all[0])
    assert found.net_benefit[-1] == 0
    assert decide(weight, truth, predicted, found.prevalence).treat_all == pytest.approx(0, abs=1e-14)


@given(seeds)
def test_no_rule_beats_the_true_risks(seed):
    weight, truth, predicted = np.random.default_rng(seed).random((3, 12))
    best, other = (decide(weight, truth, rule, [0.1, 0.5]).net_benefit for rule in (truth, predicted))
    assert (best >= other - 1e-15).all()


@given(seeds, st.integers(1, 9), st.booleans())
def test_flagged_sums_include_a_score_on_the_cut_in_any_order_of_cuts(seed, count, shared):
    rng = np.random.default_rng(seed)
    values, score = rng.random((2, 3, 20)), rng.integers(10, size=20 if shared else (3, 20)) / 10
    cuts = rng.permutation(10)[:count] / 10
    expected = np.stack([(values * (score >= cut)).sum(axis=-1) for cut in cuts], axis=-1)
    assert_allclose(Flags(score, cuts).sums(values), expected, atol=1e-12)


@given(seeds, st.sampled_from([3, 1000]))
def test_auc_is_the_pairwise_concordance_with_ties_at_half(seed, levels):
    rng = np.random.default_rng(seed)
    (weight, truth), scores = rng.random((2, 15)), rng.integers(levels, size=(2, 15)).astype(float)
    pairs = np.outer(weight * truth, weight * (1 - truth))
    expected = [(pairs * (1 + np.sign(s[:, None] - s))).sum() / 2 / pairs.sum() for s in scores]
    assert_allclose(weighted_auc(weight, truth, scores), expected)
    assert weighted_auc(weight, truth, scores[0]) == pytest.approx(expected[0])


def test_a_stream_depends_on_its_seed_and_names_alone():
    draws = [stream(*name).random() for name in [(1, "a", "b"), (1, "ab"), (2, "a", "b"), (1, "b", "a")]]
    assert len(set(draws)) == 4
    assert stream(1, "a", "b").random() == draws[0]


@pytest.mark.parametrize("thresholds", [[0.05], [0.05, 0.1, 0.2, 0.3, 0.4]])
@pytest.mark.parametrize(("below", "flagged"), [(0, 1), (1e-14, 1), (1e-9, 0)])
def test_every_section_flags_a_risk_that_is_at_the_threshold_but_for_rounding(thresholds, below, flagged):
    weight, risk = np.array([0.8, 0.2]), np.array([0.05 - below, 0.5])
    found = [
        0.2 * decide(weight, risk, risk, thresholds).tp,
        0.2 * Population.of(logit(risk), weight).decisions(thresholds).tp[0],
    ]
    assert_allclose(np.array(found)[:, 0], 0.2 * (0.1 + 0.04 * flagged))
    assert (logit(risk[0]) >= cuts_at(thresholds)[0]) == flagged


def test_a_gain_that_is_only_rounding_has_no_number_needed_to_test():
    tests = number_needed_to_test(np.array([0.002, 3e-18, -0.001]), np.zeros(3))["number_needed_to_test"]
    assert_allclose(tests, [500, np.nan, np.nan])


@given(st.integers(0, 1000), st.sampled_from([2, 30, 1001]))
def test_slots_place_scores_among_the_thresholds_as_a_search_does(seed, count):
    rng = np.random.default_rng(seed)
    cuts = np.sort(rng.choice(1001, count, replace=False)) / 1000
    near = rng.choice(cuts, 1500) + rng.choice([0, 4e-13, -4e-13, -6e-13, 1e-9], 1500)
    scores = np.r_[near, rng.uniform(-0.2, 1.2, 1500), np.inf, -np.inf]
    assert np.array_equal(thresholds_passed(scores, cuts), (scores[:, None] >= cuts - 5e-13).sum(axis=1))


def test_a_few_ties_among_many_scores_count_half():
    rng = np.random.default_rng(0)
    score = np.arange(1_000.0)
    score[[1, 500, 501, 503, 999]] = [0, 499, 499, 502, 998]
    event = (rng.random(1_000) < 0.5).astype(float)
    event[[0, 1, 499, 500, 501, 502, 503, 998, 999]] = [0, 1, 1, 0, 0, 1, 0, 1, 0]
    weights = rng.poisson(3, (2, 1_000)).astype(float)
    wins = (np.sign(score[:, None] - score) + 1) / 2
    expected = [(own * event) @ wins @ (own * (1 - event)) / (own @ event * (own @ (1 - event))) for own in weights]
    np.testing.assert_allclose(weighted_auc(weights, event, score), expected, rtol=1e-12)


@pytest.mark.parametrize("count", [2, 30])
def test_decisions_on_long_rows_are_plain_sums(count):
    rng = np.random.default_rng(0)
    risk = rng.random(60_001)
    weights = rng.poisson(1, (2, 60_001)).astype(float)
    thresholds = np.linspace(0.1, 0.7, count)
    expected = (weights * risk) @ (risk[:, None] >= thresholds) / weights.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(decide(weights, risk, risk, thresholds).tp, expected, rtol=1e-10)


@pytest.mark.parametrize("cells", [300, 60_000])
@pytest.mark.parametrize("prevalence", [0, 0.05, 0.6])
@pytest.mark.parametrize("cuts", [[0.3, 0.1], [0.5, 0.1, 0.2, 0.3, 0.4]])
def test_one_set_of_flags_serves_several_weights_and_truths(cells, prevalence, cuts):
    rng = np.random.default_rng(cells)
    risk = rng.random(cells).round(2)
    event = (rng.random(cells) < prevalence).astype(float)
    treated = risk[:, None] >= np.array(cuts)
    flags = Flags(risk, cuts)
    for weight in rng.poisson(1, (2, 3, cells)).astype(float):
        share = weight / weight.sum(axis=1, keepdims=True)
        for truth in (event, risk):
            done = flags.decisions(weight, truth)
            assert_allclose(done.tp, (share * truth) @ treated, atol=1e-12)
            assert_allclose(done.fp, (share * (1 - truth)) @ treated, atol=1e-12)
            assert_allclose(done.at([0.1]).tp[:, 0], done.tp[:, 1])


@pytest.mark.parametrize("digits", [4, 15])
def test_merging_stretches_of_non_cases_keeps_the_auc_of_repeated_rows(digits):
    rng = np.random.default_rng(digits)
    score = np.sort(rng.normal(size=6000).round(digits))
    event = rng.random(6000) < expit(score - 3)
    ranking = Ranking.of(event, score)
    assert len(ranking.score) < 3000
    counts = rng.poisson(1, (2, 6000))
    for own, found in zip(counts, ranking.auc(counts.astype(float)), strict=True):
        cases, others = (np.repeat(score[side], own[side]) for side in (event, ~event))
        assert found == pytest.approx(mannwhitneyu(cases, others).statistic / len(cases) / len(others), abs=1e-12)
