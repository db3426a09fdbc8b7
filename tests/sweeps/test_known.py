"""Known weights: exact sums, against independent figures and plain enumeration."""

import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from netgain.analyses.sweeps.clinical import ClinicalRule, ClinicalRules
from netgain.analyses.sweeps.frontiers import frontiers, summary
from netgain.analyses.sweeps.genotypes import Linkage, dosage_law
from netgain.core.mcid import Mcid
from sweeps.scenarios import as_variants, enumerated_gain, population, reference, sweep

LOCI = {"from": 1, "to": 20}
RATIOS = [1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 2, 2.5, 3]


@pytest.fixture(scope="module")
def ceiling():
    ratios, frequencies = {"from": 1.1, "to": 3, "by": 0.1}, {"from": 0.05, "to": 0.5, "by": 0.05}
    return sweep({"n_loci": LOCI, "odds_ratio": ratios, "raf": frequencies, "scheme": ["profile", "global"]})


@pytest.mark.parametrize("cohort", ["public", "toy"])
def test_every_figure_matches_the_independent_implementation(cohort):
    expected = reference("known_weights").query("cohort == @cohort")
    found = as_variants(expected.assign(estimation="joint"), cohort)
    for column in expected.loc[:, "mcid":]:
        tolerance = 1e-6 if column.endswith("per_1000") else 1e-9
        np.testing.assert_allclose(found[column], expected[column], rtol=0, atol=tolerance, err_msg=column)
    assert (found["gain"] == found["gain_known"]).all()


def test_cells_are_close_to_those_published_from_the_private_cohort():
    expected = reference("published_cells")
    found = as_variants(expected)
    for column, tolerance in {"gain": 1.5e-4, "auc": 1.5e-4, "baseline_auc": 1.5e-4, "score_log_or": 1e-3}.items():
        published = expected[column].notna()
        assert abs(found[column] - expected[column])[published].max() < tolerance, column


def test_frontiers_equal_the_public_ones_and_are_within_one_locus_of_the_published():
    expected = reference("published_frontiers")
    found = as_variants(expected.assign(estimation="joint"), n_loci=LOCI, frontier="known")["value"].fillna(21)
    assert (found == expected["public_min_loci"].fillna(21)).all()
    assert (found - expected["published_min_loci"].fillna(21)).abs().max() <= 1


def test_shares_of_the_ceiling_that_reach_the_mcid(ceiling):
    expected, found = reference("published_shares").query("grid == 'ceiling'"), summary(ceiling)
    assert list(found["architectures"]) == [4000] * 4
    np.testing.assert_allclose(found["share_reaching_mcid"], expected["public_share"], rtol=0, atol=1e-12)
    np.testing.assert_allclose(found["share_reaching_mcid"], expected["published_share"], rtol=0, atol=0.002)


def test_verdicts_lost_and_gained_make_up_the_difference_between_the_schemes(ceiling):
    found = summary(ceiling).set_index("scheme")
    profile, whole = found.loc["profile"], found.loc["global"]
    difference = 4000 * (profile["share_reaching_mcid"].to_numpy() - whole["share_reaching_mcid"].to_numpy())
    np.testing.assert_allclose(profile["verdicts_gained"] - profile["verdicts_lost"], difference)
    assert whole["verdicts_lost"].isna().all()


def test_the_ceiling_grows_with_loci_and_odds_ratio(ceiling):
    gain = ceiling.query("scheme == 'profile'")["gain"].to_numpy().reshape(20, 20, -1)
    assert gain.min() > -1e-15
    assert np.diff(gain, axis=0).min() > -1e-15
    assert np.diff(gain, axis=1).min() > -1e-15


def test_the_marginal_risk_is_the_best_rule_without_genotype(ceiling):
    excess = (ceiling["gain"] - ceiling["gain_vs_marginal"]).groupby(ceiling["scheme"])
    assert excess.get_group("profile").abs().max() < 1e-15
    assert excess.get_group("global").min() > -1e-15
    assert excess.get_group("global").max() > 1e-3


def test_number_needed_to_test_is_the_inverse_of_a_positive_gain():
    cells = sweep({"n_loci": 10, "odds_ratio": [1, 2], "raf": 0.3, "pathway_share": [1, 0.2]})
    assert set(np.sign(cells["gain"])) == {-1, 0, 1}
    expected = 1 / cells["gain"].where(cells["gain"] > 0)
    pd.testing.assert_series_equal(cells["number_needed_to_test"], expected, check_names=False)


@given(
    n_loci=st.integers(1, 4),
    odds_ratio=st.floats(0.1, 12).filter(lambda ratio: abs(ratio - 1) > 1e-3),
    raf=st.floats(0.01, 0.99),
    share=st.floats(0, 1),
    scheme=st.sampled_from(["profile", "global"]),
)
def test_a_cell_equals_the_enumeration_of_its_genotypes(n_loci, odds_ratio, raf, share, scheme):
    toy = population("toy", (0.1, 0.3))
    cells = sweep(
        {"n_loci": n_loci, "odds_ratio": odds_ratio, "raf": raf, "pathway_share": share, "scheme": scheme}, [toy]
    )
    expected = enumerated_gain(toy, scheme, np.log(odds_ratio), share, [raf] * n_loci, [np.log(odds_ratio)] * n_loci)
    np.testing.assert_allclose(cells["gain"], expected, rtol=0, atol=1e-11)


def test_naming_the_other_allele_changes_nothing():
    axes = {"n_loci": 7, "pathway_share": 0.7, "centre": "outcome", "scheme": ["profile", "global"]}
    risky, protective = sweep(axes | {"odds_ratio": 2.5, "raf": 0.2}), sweep(axes | {"odds_ratio": 0.4, "raf": 0.8})
    np.testing.assert_allclose(risky[["gain", "auc"]], protective[["gain", "auc"]], rtol=0, atol=1e-11)
    np.testing.assert_allclose(risky["score_log_or"], -protective["score_log_or"], rtol=0, atol=1e-11)


@pytest.mark.parametrize(
    "axes",
    [{"odds_ratio": 1}, {"odds_ratio": 2, "pathway_share": 0, "centre": "outcome"}, {"odds_ratio": 2, "tag_r": 0}],
)
def test_a_constant_score_gains_exactly_nothing(axes):
    cells = sweep({"n_loci": [1, 9], "raf": 0.3, "scheme": ["profile", "global"], **axes})
    assert (cells["gain"] == 0).all()


def test_dilution_lowers_the_fitted_weight_and_the_gain():
    axes = {"n_loci": 10, "odds_ratio": 2, "raf": 0.3, "pathway_share": [1, 0.999999, 0.8, 0.4], "centre": "outcome"}
    cells = sweep(axes).query("threshold == 0.05")
    np.testing.assert_allclose(cells["score_log_or"].iloc[:2], np.log(2), atol=1e-5)
    assert (np.diff(cells[["score_log_or", "gain"]], axis=0) < 0).all()


def test_a_fit_with_one_intercept_is_attenuated_even_without_dilution():
    cells = sweep({"n_loci": 20, "odds_ratio": 3, "raf": 0.5, "centre": "outcome_offset"})
    assert cells["score_log_or"].iloc[0] == pytest.approx(0.757, abs=5e-4)


def test_linkage_raises_the_ceiling():
    cells = sweep({"n_loci": 9, "odds_ratio": 1.6, "raf": 0.3, "linkage_rho": [0, 0.3, 0.6], "estimation": "joint"})
    assert (np.diff(cells["gain"].to_numpy().reshape(3, 2), axis=0) > 0).all()


@pytest.mark.parametrize(
    ("n_loci", "odds_ratio", "raf"), [(1000, 1.9, 0.5), (9, 1000, 0.5), (1000, 1000, 0.001), (1, 0.001, 1e-6)]
)
def test_the_largest_architectures_that_are_allowed_stay_below_a_perfect_test(n_loci, odds_ratio, raf):
    saturated = ClinicalRule.of(
        np.array([-800.0, -9, -3, -1, 2, 900]), np.array([5.0, 9, 40, 7, 2, 1]), (0.05, 0.2), Mcid()
    )
    axes = {
        "pathway_share": [1, 0.01],
        "centre": ["pathway", "outcome", "outcome_offset"],
        "scheme": ["profile", "global"],
    }
    cells = sweep({"n_loci": n_loci, "odds_ratio": odds_ratio, "raf": raf, **axes}, [saturated])
    assert (cells["baseline_nb"] + cells["gain"] <= saturated.share @ saturated.risk + 1e-12).all()
    assert cells.query("pathway_share == 1 and centre != 'outcome_offset'")["gain"].min() > -1e-15
    assert cells["auc"].between(0.5, 1).all()


def test_identical_loci_are_binomial():
    law = dosage_law(np.full((12, 1), 0.3), Linkage())
    np.testing.assert_allclose(law.probability[0], binom.pmf(law.dosage[0], 24, 0.3), rtol=1e-12)


def test_unequal_loci_match_enumeration():
    frequencies, expected = [0.1, 0.45, 0.8], np.zeros(7)
    for genotype in itertools.product(range(3), repeat=3):
        expected[sum(genotype)] += binom.pmf(genotype, 2, frequencies).prod()
    np.testing.assert_allclose(dosage_law(np.array(frequencies)[:, None], Linkage()).probability[0], expected)


@given(n_loci=st.integers(1, 20), raf=st.floats(0.02, 0.98), rho=st.floats(0, 0.95), size=st.integers(1, 8))
def test_linked_loci_have_the_moments_of_correlated_blocks(n_loci, raf, rho, size):
    law = dosage_law(np.full((n_loci, 1), raf), Linkage(rho, size))
    blocks = np.diff([*range(0, n_loci, size), n_loci])
    mean = law.probability[0] @ law.dosage[0]
    assert mean == pytest.approx(2 * n_loci * raf)
    variance = 2 * raf * (1 - raf) * (blocks * (1 + (blocks - 1) * rho)).sum()
    assert law.probability[0] @ (law.dosage[0] - mean) ** 2 == pytest.approx(variance)


def test_a_threshold_that_no_one_reaches_has_no_verdict():
    cells = sweep({"n_loci": [5, 20], "odds_ratio": 3, "raf": 0.3}, [population("toy", (0.2, 0.95))])
    unreached = cells.query("threshold == 0.95")
    assert (unreached["mcid"] == 0).all()
    assert (unreached["gain"] > 0).all()
    assert unreached[["ratio", "reaches_mcid"]].isna().all(axis=None)
    assert list(summary(cells)["share_reaching_mcid"].isna()) == [False, True]
    assert frontiers(cells, None).query("threshold == 0.95")["value"].isna().all()


def test_an_ensemble_gives_medians_with_each_member_against_its_own_mcid():
    toy, rng = population("toy"), np.random.default_rng(3)
    ensemble = SimpleNamespace(profiles=toy.logit, members=rng.dirichlet(20 * toy.share, 6))
    equations = {"baseline": SimpleNamespace(logit=lambda profiles: profiles)}
    members = ClinicalRules(None, equations, ensemble, toy.thresholds, Mcid())("baseline", "copula_ensemble")
    mcids = 0.2 * (ensemble.members * toy.risk) @ (toy.risk[:, None] >= toy.thresholds)
    risk, odds = toy.risk[:, None], toy.thresholds / (1 - toy.thresholds)
    perfect = ensemble.members @ np.where(risk >= toy.thresholds, (1 - risk) * odds, risk)
    np.testing.assert_allclose([member.mcid for member in members], np.minimum(mcids, perfect / 2))
    axes = {"n_loci": [1, 2, 4], "odds_ratio": 2.2, "raf": 0.3, "scheme": ["profile", "global"], "sigma": [0, 0.2]}
    found = sweep(axes, members, replicates=4)
    each = pd.concat([sweep(axes, [member], replicates=4) for member in members]).groupby(level=0)
    for column in ("gain", "gain_known", "mcid", "ratio", "auc", "gain_sd"):
        np.testing.assert_allclose(found[column], each[column].median(), rtol=1e-12, err_msg=column)
    np.testing.assert_allclose(found[["ratio_min", "ratio_max"]], each["ratio"].agg(["min", "max"]), rtol=1e-12)
    np.testing.assert_allclose(found["share_members_reaching"], each["reaches_mcid"].mean().astype(float))
    assert found["share_members_reaching"].between(0.1, 0.9).any()
